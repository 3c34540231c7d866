"""The check on AGENTS.md files that a client skips for one of its own, as its dialect's `Hiding` says."""

from collections import defaultdict
from collections.abc import Iterator

from mcp_memory.clients.commands import HOOK_PROGRAM
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.notes import evidence
from mcp_memory.repo.scope import Target, join, lineage, match
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.rules.dialects.base import Hiding
from mcp_memory.rules.record import RuleFile

_MAX_LISTED = 5
_EXAMPLES = 3
# A file that repeats all but this share of the passages is taken for a copy.
_MAX_UNSEEN_SHARE = 0.25


def hidden_agents_md(checkout: Checkout) -> Iterator[Fault]:
    for dialect in DIALECTS:
        if dialect.hiding and not _gets_them_anyway(checkout, dialect.hiding):
            own_files = [rule.file for rule in checkout.rules if rule.dialect is dialect]
            for hider, rules in _hidden_by(checkout, dialect.hiding, own_files).items():
                yield from _faults(dialect.hiding, hider, rules)


def _gets_them_anyway(checkout: Checkout, hiding: Hiding) -> bool:
    """Our hook sends these files, and a setting can make the client load them."""
    settings = evidence.read(checkout.repo, hiding.settings) or ""
    return HOOK_PROGRAM in settings or hiding.unless in settings


def _faults(hiding: Hiding, hider: str, rules: list[Rule]) -> Iterator[Fault]:
    if len(rules) > _MAX_LISTED:
        examples = ", ".join(rule.file.path for rule in rules[:_EXAMPLES])
        cause = f"This file keeps {hiding.client} from loading {len(rules)} {hiding.hidden} files, such as {examples}"
        fix = f"Run `mcp-memory init`, or put a {hiding.hider} that says {hiding.import_line} beside each"
        yield Fault(hider, 1, cause, fix)
        return
    for rule in rules:
        fix = f"Add the line {hiding.import_line} to {join(rule.base, hiding.hider)}, or run `mcp-memory init`"
        yield Fault(rule.file.path, 1, f"{hiding.client} does not load this file, because {hider} exists", fix)


def _hidden_by(checkout: Checkout, hiding: Hiding, own_files: list[RuleFile]) -> dict[str, list[Rule]]:
    """Each hidden rule, under the path of the nearest file that hides it."""
    hiders = {}
    for rule in checkout.rules:
        if rule.file.path.endswith(hiding.hider) and rule.text.strip():
            hiders[rule.base] = rule.file.path

    hidden = defaultdict(list)
    for rule in checkout.rules:
        if rule.file.path != join(rule.base, hiding.hidden):
            continue
        above = [hiders[folder] for folder in lineage(rule.base) if folder in hiders]
        if above and not _is_repeated(rule, own_files):
            hidden[above[-1]].append(rule)
    return hidden


def _is_repeated(rule: Rule, own_files: list[RuleFile]) -> bool:
    """Whether the client gets the text anyway, by an import, a link or a copy."""
    folder = Target(rule.base, is_folder=True)
    told: set[str] = set()
    for file in own_files:
        if match(file.scope, folder):
            told.update(passage.text for passage in file.passages)
    unseen = [passage for passage in rule.file.passages if passage.text not in told]
    return len(unseen) <= _MAX_UNSEEN_SHARE * len(rule.file.passages)
