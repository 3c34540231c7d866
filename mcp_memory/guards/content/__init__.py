"""What a change adds that a guard forbids. What the file already held is never held against it."""

from difflib import SequenceMatcher

from mcp_memory.guards.content import notebooks
from mcp_memory.guards.content.finds import Find, Undecided, without
from mcp_memory.guards.content.languages import has_parser, language_of
from mcp_memory.guards.definitions import Guard
from mcp_memory.tuples import NamedTuple

_MAX_COMPARED_LINES = 5000


class Breach(NamedTuple):
    line: int  # in the new text, from 1
    text: str  # of that line


class _Hunk(NamedTuple):
    old: range
    new: range


def breaches(guard: Guard, path: str, before: str, after: str) -> list[Breach]:
    """Raises `Undecided`."""
    if not path.endswith(notebooks.EXTENSION):
        return _breaches(guard, path, before, after)
    found = _breaches(guard, path, notebooks.code_of(before), notebooks.code_of(after))
    return [Breach(notebooks.line_in_file(after, text) or line, text) for line, text in found]


def _breaches(guard: Guard, path: str, before: str, after: str) -> list[Breach]:
    found = _finds(guard, path, after)
    if not found:
        return []
    held = _finds(guard, path, before)
    lines = after.split("\n")
    if held:
        hunks = _hunks(before.split("\n"), lines)
        held = _touched(held, [hunk.old for hunk in hunks])
        found = _unmatched(held, _touched(found, [hunk.new for hunk in hunks]), hunks)
    return [Breach(number + 1, lines[number].strip()) for number in sorted({find.line for find in found})]


def _finds(guard: Guard, path: str, text: str) -> list[Find]:
    """Each library is loaded only when a guard that needs it covers the file."""
    found = []
    if guard.adds and text:
        from mcp_memory.guards.content import expressions

        found += expressions.finds(guard.adds, text)
    if guard.adds_code and text and language_of(path):
        if not has_parser():
            raise Undecided("its adds_code needs ast-grep-py, which is not installed")
        from mcp_memory.guards.content import code

        found += code.finds(guard.adds_code, path, text)
    return found


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    start = _same_at_start(old, new)
    end = _same_at_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return [_Hunk(range(start, start + len(old)), range(start, start + len(new)))]
    hunks = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            hunks.append(_Hunk(range(start + old_start, start + old_end), range(start + new_start, start + new_end)))
    return hunks


def _same_at_start(old: list[str], new: list[str]) -> int:
    differing = (number for number, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _touched(finds: list[Find], changed: list[range]) -> list[Find]:
    return [find for find in finds if any(map(find.meets, changed))]


def _unmatched(held: list[Find], found: list[Find], hunks: list[_Hunk]) -> list[Find]:
    """Without those that were only moved or laid out anew, and those that were edited where they stood."""
    held, found = _without(held, found), _without(found, held)
    for hunk in hunks:
        edited = zip(_touched(held, [hunk.old]), _touched(found, [hunk.new]), strict=False)
        for was, now in list(edited):
            held.remove(was)
            found.remove(now)
    return found


def _without(finds: list[Find], others: list[Find]) -> list[Find]:
    return without(finds, others, lambda find: find.essence)
