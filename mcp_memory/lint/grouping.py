"""One finding for one fault, however many places show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mcp_memory.lint.checkout import Fault
from mcp_memory.text.plurals import counted

_MAX_FILES_NAMED = 8
# A file that is gone is one fault, whether rules link to it or name it.
_SAME_KIND = {"stale-reference": "broken-link"}
_OF_DEAD_PATHS = ("stale-reference", "broken-link")
_Group = list[tuple[Fault, str]]


def grouped(faults: Iterable[tuple[Fault, str]]) -> Iterator[tuple[Fault, str]]:
    """Each comes with its check. Faults with one subject become the first of them, which names the other places."""
    by_subject = defaultdict(list)
    for fault, check in sorted(set(faults)):
        if fault.subject:
            by_subject[_SAME_KIND.get(check, check), fault.subject, fault.is_advice].append((fault, check))
        else:
            yield fault, check
    for (first, check), *others in _with_lists_joined(by_subject.values()):
        places = {(other.path, other.line) for other, _ in others} - {(first.path, first.line)}
        if places:
            yield first._replace(cause=f"{first.cause} (likewise at {_listed(places)})"), check
        else:
            yield first, check


def _with_lists_joined(groups: Iterable[_Group]) -> list[_Group]:
    """Dead entries that follow each other in a list, and take the same fix, are mended in one edit."""
    joined: list[_Group] = []
    for group in groups:
        if joined and _goes_on(joined[-1], group):
            joined[-1] += group
        else:
            joined.append(group)
    return joined


def _goes_on(earlier: _Group, later: _Group) -> bool:
    (one, check), (other, other_check) = earlier[0], later[0]
    is_alike = (check, one.fix, one.is_advice) == (other_check, other.fix, other.is_advice)
    is_next = any((fault.path, fault.line + 1) == (other.path, other.line) for fault, _ in earlier)
    return check in _OF_DEAD_PATHS and is_alike and is_next


def _listed(places: set[tuple[str, int]]) -> str:
    lines_by_path = defaultdict(list)
    for path, line in sorted(places):
        lines_by_path[path].append(str(line))
    named = [f"{path}:{','.join(lines)}" for path, lines in lines_by_path.items()]
    text = ", ".join(named[:_MAX_FILES_NAMED])
    if len(named) > _MAX_FILES_NAMED:
        text += f" and in {counted(len(named) - _MAX_FILES_NAMED, 'more file')}"
    return text
