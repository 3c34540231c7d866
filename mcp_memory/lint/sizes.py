"""The check on rules that are longer than their client reads."""

from collections.abc import Iterator

from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.repo.scope import join, lineage
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.rules.dialects.base import SizeCap
from mcp_memory.text.plurals import counted

_MIN_SHARE_CUT = 0.25  # a shorter tail is seldom missed


def size_caps(checkout: Checkout) -> Iterator[Fault]:
    for dialect in DIALECTS:
        cap = dialect.size_cap
        if cap is None:
            continue
        rules = [rule for rule in checkout.rules if rule.dialect is dialect]
        if cap.shared_by:
            yield from _past_shared_cap(checkout, rules, cap)
        else:
            yield from _past_own_cap(checkout, rules, cap)


def _past_own_cap(checkout: Checkout, rules: list[Rule], cap: SizeCap) -> Iterator[Fault]:
    for rule in rules:
        if len(rule.text) > cap.limit:
            line = rule.text.count("\n", 0, cap.limit) + 1
            cause = f"{cap.client} stops reading here, at {counted(cap.limit, 'character')}"
            is_slight = rule.is_in_rule_folder and len(rule.text) - cap.limit < _MIN_SHARE_CUT * len(rule.text)
            is_idle = is_slight or not checkout.is_project(rule.base)
            yield Fault(rule.file.path, line, cause, "Split the file", f"{cause}/{rule.base}", is_idle)


def _past_shared_cap(checkout: Checkout, rules: list[Rule], cap: SizeCap) -> Iterator[Fault]:
    by_base = {}
    for rule in rules:
        if not rule.file.importer and any(rule.file.path == join(rule.base, name) for name in cap.shared_by):
            by_base[rule.base] = rule

    for base, rule in by_base.items():
        own = rule.text.encode()
        total = sum(len(by_base[folder].text.encode()) for folder in lineage(base) if folder in by_base)
        above = total - len(own)
        # Below the file that crosses the cap, nothing is read at all; that one is the place to mend.
        if above <= cap.limit < total:
            line = own[: cap.limit - above].count(b"\n") + 1
            cause = (
                f"{cap.client} stops reading here: the {cap.shared_by[0]} files down to this one "
                f"hold {counted(total, 'byte')}, past its default of {cap.limit:,}"
            )
            fix = "Shorten them, or move text to the folders that it is about"
            # A folder's file is cut only in a session that starts there, as few do.
            is_idle = bool(base) or not _shows_use_of(checkout, cap.client)
            # Files that the same ones above crowd out are one fault.
            crowding = [folder for folder in lineage(base)[:-1] if folder in by_base] or [base]
            yield Fault(rule.file.path, line, cause, fix, subject=f"/{crowding[-1]}", is_advice=is_idle)


def _shows_use_of(checkout: Checkout, client: str) -> bool:
    """Many clients read these files, and the others have no such cap."""
    name = client.lower()
    texts = [*checkout.paths, *(rule.text for rule in checkout.texts)]
    return any(name in text.lower() for text in texts)
