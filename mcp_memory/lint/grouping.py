"""One finding for one fault, however many places show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mcp_memory.lint.checkout import Fault
from mcp_memory.text.plurals import counted, first_few

_MAX_FILES_NAMED = 8
_MAX_THINGS_NAMED = 5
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
        yield _standing_for(first, [other for other, _ in others]), check


def _standing_for(first: Fault, others: list[Fault]) -> Fault:
    """It names what else is wrong, so that nobody applies its own fix to another file's place."""
    places = {(other.path, other.line) for other in others} - {(first.path, first.line)}
    unlike = [other for other in others if other.named not in ("", first.named)]
    words = []
    if unlike:
        names = list(dict.fromkeys(other.named for other in unlike))
        words.append(first_few(names, _MAX_THINGS_NAMED))
    if places:
        words.append(f"at {_listed(places)}")
    if not words:
        return first
    fix = first.fix
    if any(other.fix != fix for other in unlike):
        fix += ". Mend the others in the same way"
    return first._replace(cause=f"{first.cause} (likewise {' '.join(words)})", fix=fix)


def _with_lists_joined(groups: Iterable[_Group]) -> list[_Group]:
    """Dead paths on lines that follow each other, as in a list, and that take the same fix, are one edit."""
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
