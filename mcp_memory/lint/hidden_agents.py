"""The check on AGENTS.md files that a client skips for one of its own, as its dialect's `Hiding` says."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mcp_memory.clients.commands import HOOK_PROGRAM
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.notes import evidence
from mcp_memory.repo.scope import Target, holds, join, lineage, match
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.rules.dialects.base import Dialect, Hiding
from mcp_memory.rules.record import RuleFile

_EXAMPLES = 3
# A file that repeats all but this share of the passages is taken for a copy.
_MAX_UNSEEN_SHARE = 0.25
# A hider that says more than this is taken for the client's own guide.
_MAX_STUB_CHARS = 500


def hidden_agents_md(checkout: Checkout) -> Iterator[Fault]:
    for dialect in DIALECTS:
        if dialect.hiding and not _gets_them_anyway(checkout, dialect.hiding):
            yield from _hidden_from(checkout, dialect, dialect.hiding)


def _hidden_from(checkout: Checkout, dialect: Dialect, hiding: Hiding) -> Iterator[Fault]:
    own = [rule for rule in checkout.rules if rule.dialect is dialect]
    own_files = [rule.file for rule in own]
    pointed_to = _pointed_to(checkout, hiding, own)
    for hider, rules in _hidden_by(checkout, hiding, own_files).items():
        meant = rules
        base = next(rule.base for rule in checkout.rules if rule.file.path == hider)
        if _is_a_stub(hiding, base, own):
            meant = [rule for rule in rules if rule.file.path in pointed_to or _is_meant(checkout, hiding, rule, own)]
        if overlooked := [rule for rule in rules if rule not in meant]:
            yield _fault(hiding, hider, overlooked)._replace(subject=hiding.hidden)
        if meant:
            yield _fault(hiding, hider, meant)._replace(is_advice=True)


def _hideable(checkout: Checkout, hiding: Hiding) -> dict[str, Rule]:
    return {rule.file.path: rule for rule in checkout.rules if rule.file.path == join(rule.base, hiding.hidden)}


def _pointed_to(checkout: Checkout, hiding: Hiding, own: list[Rule]) -> set[str]:
    """The hidden files that the client's rules send the agent to, directly or by way of one another."""
    unread = _hideable(checkout, hiding)
    found: set[str] = set()
    waiting = list(own)
    while waiting:
        for path in _named_by(waiting.pop(), hiding, list(unread)):
            found.add(path)
            waiting.append(unread.pop(path))
    return found


def _named_by(rule: Rule, hiding: Hiding, paths: list[str]) -> set[str]:
    """The bare name means the file beside the rule. In that file itself, or without one, it means all below."""
    beside = join(rule.base, hiding.hidden)
    # A title or an import sends nobody anywhere.
    text = re.sub(rf"(?m)^#.*|@(?:\.*/)*{re.escape(hiding.hidden)}", "", rule.text)
    named: set[str] = set()
    for written in re.findall(rf"(?<![\w./-])(?:[\w./-]*/)?{re.escape(hiding.hidden)}", text):
        if written == hiding.hidden and beside not in paths:
            named.update(path for path in paths if holds(rule.base, path))
        named.update(missing.readings(rule, written))
    return named.intersection(paths)


def _is_a_stub(hiding: Hiding, base: str, own: list[Rule]) -> bool:
    """Whether the folder's hider, with what it imports, says next to nothing of its own."""
    guides = [rule for rule in own if rule.base == base and (rule.file.is_folder_rule or rule.file.importer)]
    own_chars = sum(len(rule.text) for rule in guides if not rule.file.real.endswith(hiding.hidden))
    return own_chars <= _MAX_STUB_CHARS


def _is_meant(checkout: Checkout, hiding: Hiding, rule: Rule, own: list[Rule]) -> bool:
    """Whether it is a skill's or a sample's, or only sends other tools to the client's file."""
    if checkout.is_in_a_skill(rule.file.path) or checkout.is_set_aside(f"{rule.base}/"):
        return True
    has_own_file = any(other.base == rule.base and other.file.is_folder_rule for other in own)
    return has_own_file and hiding.hider in rule.text and len(rule.text) <= _MAX_STUB_CHARS


def _gets_them_anyway(checkout: Checkout, hiding: Hiding) -> bool:
    """Our hook sends these files, and a setting can make the client load them."""
    settings = evidence.read(checkout.repo, hiding.settings) or ""
    return HOOK_PROGRAM in settings or hiding.unless in settings


def _fault(hiding: Hiding, hider: str, rules: list[Rule]) -> Fault:
    if len(rules) == 1:
        [rule] = rules
        beside = join(rule.base, hiding.hider)
        fix = f"Add the line {hiding.import_line} to {beside}, or run `mcp-memory init`"
        if beside != hider:
            fix = f"Create {beside} with the line {hiding.import_line}, or run `mcp-memory init`"
        return Fault(rule.file.path, 1, f"{hiding.client} does not load this file, because {hider} exists", fix)
    examples = ", ".join(rule.file.path for rule in rules[:_EXAMPLES])
    cause = f"This file keeps {hiding.client} from loading {len(rules)} {hiding.hidden} files, such as {examples}"
    fix = f"Run `mcp-memory init`, or put a {hiding.hider} that says {hiding.import_line} beside each"
    return Fault(hider, 1, cause, fix)


def _hidden_by(checkout: Checkout, hiding: Hiding, own_files: list[RuleFile]) -> dict[str, list[Rule]]:
    """Each hidden rule, under the path of the nearest file that hides it."""
    hiders = {}
    for rule in checkout.rules:
        if rule.file.path.endswith(hiding.hider) and rule.text.strip():
            hiders[rule.base] = rule.file.path

    hidden = defaultdict(list)
    for rule in _hideable(checkout, hiding).values():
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
