"""Finding one memory by its id or reference. Only what is in view can be found."""

import re
from collections.abc import Callable

from mcp_memory.disk import files
from mcp_memory.errors import Refusal, Unreadable, WrongCall
from mcp_memory.repo import paths
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Scope, Target, describe
from mcp_memory.rules.discovery import header_of
from mcp_memory.rules.passages import Document
from mcp_memory.search.results import Section
from mcp_memory.search.shown import ShownNote, ShownRule, View
from mcp_memory.search.visibility import Viewer
from mcp_memory.tuples import NamedTuple

_PLACE_IN_FILE = r"(?::(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?|#(?P<heading>.+))?"
_LAST_LINE = 10**9
_CHOICES_NAMED = 10
_HEADINGS_CHARS = 600
_Trail = tuple[str, ...]


class Reference(NamedTuple):
    """A place in a rule file, as a caller writes it."""

    path: str
    lines: tuple[int, int] | None = None
    heading: str | None = None


def note(viewer: Viewer, view: View, note_id: str) -> ShownNote:
    [target] = view.targets
    if shown := view.note(note_id) or viewer.note(note_id, target):
        return shown
    if scope := viewer.scope_of_note(note_id):
        raise _out_of_scope(note_id, scope, target)
    raise Refusal(f"No note {note_id} is available. Use an id from a memory_search reply.")


def parse_reference(text: str, view: View) -> Reference:
    # A path can hold a `#` of its own.
    odd_paths = {shown.entry.file.path for shown in view.rules if "#" in shown.entry.file.path}
    known = [re.escape(path) for path in sorted(odd_paths, reverse=True)]
    any_path = "|".join([*known, ".+?"])
    parts = re.fullmatch(rf"(?s)(?P<path>{any_path}){_PLACE_IN_FILE}", text)
    if not parts:
        raise WrongCall("id is empty. Give a note id, or a rule reference such as CLAUDE.md:12-18.")
    if not parts["first"]:
        return Reference(parts["path"], heading=parts["heading"])
    first, last = sorted([int(parts["first"]), int(parts["last"] or parts["first"])])
    return Reference(parts["path"], (first, last))


def section(repo: Repo, viewer: Viewer, view: View, reference: Reference) -> Section:
    file = paths.resolve(repo, reference.path)
    passages = [shown for shown in view.rules if shown.entry.file.path == file.path]
    passages = passages or [shown for shown in view.rules if shown.entry.file.real in file.names]
    if not passages:
        raise _no_rule(viewer, view, file)
    passages.sort(key=lambda shown: shown.entry.position)
    if reference.heading:
        return _by_heading(repo, passages, reference.heading)
    if reference.lines:
        return _by_lines(repo, passages, *reference.lines)
    return _read(repo, _under(passages[0], ()), 1, _LAST_LINE)


def _by_lines(repo: Repo, passages: list[ShownRule], first: int, last: int) -> Section:
    inside = [shown for shown in passages if shown.entry.passage.end >= first and shown.entry.passage.start <= last]
    # The lines may be a heading, or blank.
    inside = inside or [shown for shown in passages if shown.entry.passage.section_end >= first][:1]
    if not inside:
        final = passages[-1].entry
        raise Refusal(f"{final.file.path} has no line {first}; its text ends at {final.passage.end}. Search again.")
    return _whole_sections(repo, inside[0], inside)


def _by_heading(repo: Repo, passages: list[ShownRule], heading: str) -> Section:
    trails = _trails(passages)
    found = _ending_in(trails, heading, str.casefold) or _ending_in(trails, heading, _slug)
    if len(found) > 1:
        choices = "; ".join(" > ".join(trail) for trail in found[:_CHOICES_NAMED])
        raise WrongCall(f"Several headings match. After the #, give one of: {choices}.")
    if not found:
        known = ", ".join(dict.fromkeys(trail[-1] for trail in trails))[:_HEADINGS_CHARS]
        raise Refusal(f"{passages[0].entry.file.path} has no such heading. Its headings: {known or 'none'}.")
    [trail] = found
    below = [shown for shown in passages if shown.entry.passage.headings[: len(trail)] == trail]
    return _whole_sections(repo, _under(below[0], trail), below)


def _trails(passages: list[ShownRule]) -> list[_Trail]:
    """Each heading, with those above it."""
    trails: list[_Trail] = []
    for shown in passages:
        headings = shown.entry.passage.headings
        trails += [headings[:depth] for depth in range(1, len(headings) + 1)]
    return list(dict.fromkeys(trails))


def _ending_in(trails: list[_Trail], heading: str, plain: Callable[[str], str]) -> list[_Trail]:
    found = []
    for trail in trails:
        endings = {plain(" > ".join(trail[start:])) for start in range(len(trail))}
        if plain(heading) in endings:
            found.append(trail)
    return found


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold()) or heading


def _under(shown: ShownRule, headings: _Trail) -> ShownRule:
    passage = shown.entry.passage._replace(headings=headings)
    return shown._replace(entry=shown.entry._replace(passage=passage))


def _whole_sections(repo: Repo, first: ShownRule, passages: list[ShownRule]) -> Section:
    end = max(shown.entry.passage.section_end for shown in passages)
    return _read(repo, first, first.entry.passage.section_start, end)


def _read(repo: Repo, shown: ShownRule, start: int, end: int) -> Section:
    file = shown.entry.file
    try:
        head = header_of(file, files.read_text(repo.absolute(file.real)))
    except Unreadable as error:
        raise Refusal(str(error.in_file(file.path))) from None
    return Section(shown, *Document(head.body, head.body_line).lines(start, end))


def _no_rule(viewer: Viewer, view: View, file: Target) -> Refusal:
    for problem in view.problems:
        if problem.path == file.path:
            return Refusal(str(problem))
    scope = viewer.scope_of_rule(file.path)
    if scope is not None:
        return _out_of_scope(file.path, scope, view.targets[0])
    return Refusal(f"{file} is not a rule or note. memory_get reads only what memory_search lists.")


def _out_of_scope(name: str, scope: Scope, target: Target) -> Refusal:
    where = describe(scope)
    base = min((pattern.prefix for pattern in scope), key=len, default="")
    if base not in where:
        where += f" (in {base})"
    return Refusal(f"{name} is out of scope for {target}: it applies to {where}. Ask with a file there.")
