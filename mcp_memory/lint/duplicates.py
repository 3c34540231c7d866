"""The check on text that one client is given twice. Copies that are kept for different clients are no fault."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.repo.scope import Target, holds, match, parent
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.text.plurals import counted
from mcp_memory.tuples import NamedTuple

_BLOCK_MARK = re.compile(r"(?im)^<!--[^>\n]{0,80}\b(start|begin|end)\b")
_MIN_PASSAGE_CHARS = 120
# Less than both of these is an opening or a reminder. The share is of the longer file.
_MIN_REPEATED_SHARE = 0.5
_MIN_REPEATED_CHARS = 4000


class _Copy(NamedTuple):
    """A passage that an earlier rule holds too."""

    line: int
    original: str
    original_line: int
    chars: int


def duplicates(checkout: Checkout) -> Iterator[Fault]:
    """The file nearest the root is taken for the original, and all its copies are one fault."""
    for dialect in DIALECTS:
        loaded = {rule.file.real: rule for rule in checkout.rules if rule.dialect is dialect and rule.file.is_automatic}
        rules = sorted(loaded.values(), key=lambda rule: (len(rule.base), rule.file.real))
        for path, copies in _copies_by_file(checkout, rules).items():
            copy, first = loaded[path], min(copies)
            original = loaded[first.original]
            is_generated = _is_in_a_managed_block(copy, first.line)
            is_idle = is_generated or _is_slight(copy, original, copies) or _stands_alone(checkout, copy, original)
            yield _fault(copy, copies)._replace(is_advice=is_idle)


def _is_slight(copy: Rule, original: Rule, copies: list[_Copy]) -> bool:
    longer = max(len(copy.head.body), len(original.head.body))
    return sum(each.chars for each in copies) < min(_MIN_REPEATED_SHARE * longer, _MIN_REPEATED_CHARS)


def _is_in_a_managed_block(rule: Rule, line: int) -> bool:
    """A tool keeps its text between two comments, and would write a deleted copy again."""
    marks = _BLOCK_MARK.findall("\n".join(rule.text.split("\n")[:line]))
    return bool(marks) and marks[-1].lower() != "end"


def _stands_alone(checkout: Checkout, copy: Rule, original: Rule) -> bool:
    """A copy in a tool's hidden folder is for that tool. One in an inner project or a kit may be used by itself."""
    is_apart = copy.base.startswith(".") or checkout.is_project(copy.base) or copy.is_in_rule_folder
    return copy.base != original.base and is_apart


def _fault(rule: Rule, copies: list[_Copy]) -> Fault:
    first = min(copies)
    cause = f"{rule.dialect.client} loads this passage from {first.original}:{first.original_line} too"
    if len(copies) > 1:
        cause += f"; the file repeats {counted(len(copies), 'passage')} in all"
    # Rules that overlap within one folder were made from one mould.
    is_a_neighbour = parent(first.original) == parent(rule.file.real)
    subject = f"{parent(first.original)}/" if is_a_neighbour else first.original
    return Fault(rule.file.real, first.line, cause, "Keep one copy", subject, named=f"text of {first.original}")


def _copies_by_file(checkout: Checkout, rules: list[Rule]) -> dict[str, list[_Copy]]:
    by_path = {rule.file.real: rule for rule in rules}
    overlaps: dict[tuple[str, str], bool] = {}
    copies: defaultdict[str, dict[int, _Copy]] = defaultdict(dict)
    for words, line_in in _places_by_text(rules).items():
        for pair in combinations(line_in, 2):
            original, other = pair
            if pair not in overlaps:
                overlaps[pair] = _overlap(checkout, by_path[original], by_path[other])
            if overlaps[pair]:
                copies[other].setdefault(line_in[other], _Copy(line_in[other], original, line_in[original], len(words)))
    return {path: list(by_line.values()) for path, by_line in copies.items()}


def _places_by_text(rules: list[Rule]) -> dict[str, dict[str, int]]:
    """The first line of each long passage, in each file that holds it."""
    places: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for rule in rules:
        for passage in rule.file.passages:
            if len(passage.text) >= _MIN_PASSAGE_CHARS:
                words = " ".join(passage.text.split())
                places[words].setdefault(rule.file.real, passage.start)
    return places


def _overlap(checkout: Checkout, wider: Rule, other: Rule) -> bool:
    if not holds(wider.base, other.base):
        return False
    for pattern in other.file.scope:
        if pattern.negated:
            continue
        if any(match(wider.file.scope, Target(path)) for path in checkout.files_of(pattern)):
            return True
    return False
