"""Narrowing the citation of a whole file to the lines of what the note names, so that other edits do not flag it."""

import re
from collections.abc import Iterable

from mcp_memory.intake.outline import Outline
from mcp_memory.intake.receipt import WholeFile
from mcp_memory.notes import evidence
from mcp_memory.notes.line_runs import Span
from mcp_memory.notes.record import Evidence, Note
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple

_MAX_NAMES = 200
_MAX_PLACES_OF_A_NAME = 3  # one that stands in more points at none of them
_MAX_CITATIONS = 6
_MAX_ADDED = 50  # to one note, whose frontmatter has a limit
_LONG_BLOCK = 60
_WORD = re.compile(r"(?:@|--)?[^\W\d](?:[\w:./-]{0,100}\w)?")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_QUOTED_WORD = re.compile(r"""(?<!\w)["'“‘]([\w@:./-]{1,100})["'”’](?!\w)""")
_PROGRAM = re.compile(r"^[a-z][\w-]* (?=[a-z-])")
_SPELLED_LIKE_CODE = re.compile(r"[a-z][A-Z]|_|\w[:./]\w|^@|^--")
_KIND = r"(?:script|target|task|job|key|setting|option|field|section|function|method|class|variable|constant)s?"
_CALLED_A_NAME = re.compile(rf"([\w-]{{1,100}})(?:[\"']? {_KIND}\b|\(\))")


class _Names(NamedTuple):
    code: list[str]  # written as code, so any line that has one is about it
    labelled: list[str]  # plain words that the note calls a script, a function or the like
    in_title: list[str]
    plain: list[str]


def narrowed(repo: Repo, note: Note) -> tuple[Note, tuple[WholeFile, ...]]:
    """The note, and what became of each whole file that it cited."""
    cited: list[Evidence] = []
    outcomes = []
    for citation in note.evidence:
        text = _text_if_whole(repo, citation)
        if text is None:
            cited.append(citation)
            continue
        places = _places(_names(note, citation.path), Outline(text))
        if len(cited) + len(places) > _MAX_ADDED:
            places = {}
        parts = [evidence.cite(repo, f"{repo.absolute(citation.path)}:{first}-{last}") for first, last in places]
        names = dict.fromkeys(name for found in places.values() for name in found)
        outcomes.append(WholeFile(citation.path, tuple(part.lines or "" for part in parts), tuple(names)))
        cited += parts or [citation]
    return note._replace(evidence=tuple(dict.fromkeys(cited))), tuple(outcomes)


def _text_if_whole(repo: Repo, citation: Evidence) -> str | None:
    """A citation without a digest is only checked to exist, which makes no noise."""
    if citation.lines or not citation.digest or repo.tree.ignored([citation.path]):
        return None
    return evidence.read(repo, citation.path)


def _names(note: Note, path: str) -> _Names:
    text = f"{note.title}\n{note.body}"
    # In `pnpm run build`, the note is about the script rather than the program.
    spans = [_PROGRAM.sub("", span) for span in _CODE_SPAN.findall(text)]
    prose = _CODE_SPAN.sub(" ", text)
    spans += _QUOTED_WORD.findall(prose)
    words = _WORD.findall(prose)
    code = _WORD.findall(" ".join(spans)) + list(filter(_SPELLED_LIKE_CODE.search, words))
    code = [name for name in code if not f"/{path}".endswith(f"/{name}")]
    labelled = _CALLED_A_NAME.findall(prose)
    return _Names(*map(_distinct, (code, labelled, _WORD.findall(note.title), words)))


def _distinct(names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if len(name) > 1][:_MAX_NAMES]


def _places(names: _Names, outline: Outline) -> dict[Span, list[str]]:
    """The runs of lines to cite, in order, each with the names that led to it. Empty if the whole is best."""
    found = {name: _of_code(name, outline) for name in names.code}
    found |= {name: outline.definitions(name) for name in names.labelled if name not in found}
    if outline.is_settings:
        # The outermost keys are everyday words, such as "name" and "version".
        # So are some inner ones, so a word of the body counts only where nothing better was found.
        words = names.in_title if any(found.values()) else names.plain
        found |= {
            name: outline.definitions(name) for name in words if not found.get(name) and outline.nested_keys(name)
        }
    places: dict[Span, list[str]] = {}
    for name, spans in found.items():
        if outline.is_settings and len(spans) > _MAX_PLACES_OF_A_NAME:
            spans = outline.outermost(spans)
        if len(spans) <= _MAX_PLACES_OF_A_NAME:
            for span in spans:
                places.setdefault(span, []).append(name)
    places = _joined({span: places[span] for span in places if not _only_groups(span, places, outline)})
    if len(places) > _MAX_CITATIONS or (1, outline.height) in places:
        return {}
    return places


def _of_code(name: str, outline: Outline) -> list[Span]:
    """Where it is defined; else where the last part of `Pool.acquire` is; else where it is used."""
    last_part = name.rpartition(".")[2]
    if spans := outline.definitions(name):
        return spans
    if last_part != name and (spans := outline.definitions(last_part, within=name.split(".")[-2])):
        return spans
    if _SPELLED_LIKE_CODE.search(name):
        return outline.uses(name) or outline.uses(last_part, if_called=True)
    return []


def _only_groups(span: Span, others: Iterable[Span], outline: Outline) -> bool:
    """Whether it is a table or a long class, named to say where something more exact is."""
    first, last = span
    if not outline.is_settings and last - first < _LONG_BLOCK:
        return False
    return any(other != span and first <= other[0] and other[1] <= last for other in others)


def _joined(places: dict[Span, list[str]]) -> dict[Span, list[str]]:
    """Those that overlap become one. Neighbours stay apart, so that a line added between them flags nothing."""
    joined: dict[Span, list[str]] = {}
    for (first, last), names in sorted(places.items()):
        previous = next(reversed(joined), None)
        if previous and first <= previous[1]:
            earlier = joined.pop(previous)
            joined[previous[0], max(last, previous[1])] = earlier + names
        else:
            joined[first, last] = names
    return joined
