"""One finding for one fault, however many places show it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mcp_memory.lint.checkout import Fault
from mcp_memory.text.plurals import counted

_MAX_FILES_NAMED = 8
# A file that is gone is one fault, whether rules link to it or name it.
_SAME_KIND = {"stale-reference": "broken-link"}


def grouped(faults: Iterable[tuple[Fault, str]]) -> Iterator[tuple[Fault, str]]:
    """Each comes with its check. Faults with one subject become the first of them, which names the other places."""
    by_subject = defaultdict(list)
    for fault, check in sorted(set(faults)):
        if fault.subject:
            by_subject[_SAME_KIND.get(check, check), fault.subject, fault.is_advice].append((fault, check))
        else:
            yield fault, check
    for (first, check), *others in by_subject.values():
        places = {(other.path, other.line) for other, _ in others} - {(first.path, first.line)}
        if places:
            yield first._replace(cause=f"{first.cause} (likewise at {_listed(places)})"), check
        else:
            yield first, check


def _listed(places: set[tuple[str, int]]) -> str:
    lines_by_path = defaultdict(list)
    for path, line in sorted(places):
        lines_by_path[path].append(str(line))
    named = [f"{path}:{','.join(lines)}" for path, lines in lines_by_path.items()]
    text = ", ".join(named[:_MAX_FILES_NAMED])
    if len(named) > _MAX_FILES_NAMED:
        text += f" and in {counted(len(named) - _MAX_FILES_NAMED, 'more file')}"
    return text
