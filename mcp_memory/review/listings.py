"""The whole of the code that a note cites, old against new where it has changed."""

from mcp_memory.notes import evidence
from mcp_memory.notes.line_runs import Span
from mcp_memory.repo.repo import Repo
from mcp_memory.review.results import CitedCode, Dossier, Listing
from mcp_memory.search import old_code
from mcp_memory.search.old_code import OldCode, Wanted
from mcp_memory.search.results import Citation
from mcp_memory.text import differences
from mcp_memory.text.characters import spelled_out


def of(repo: Repo, dossier: Dossier) -> list[Listing]:
    note = dossier.record.entry.note
    wanted = {}
    for position, cited in enumerate(dossier.code):
        if cited.change and not cited.change.withheld:
            wanted[position] = Wanted(note.evidence[position], note.source.commit, note.created)
    olds = old_code.find(repo, list(wanted.values()))
    old_by_position = {position: olds.get(each) for position, each in wanted.items()}
    found = []
    for position, (cited, citation) in enumerate(zip(dossier.code, dossier.citations, strict=True)):
        found.append(_listing(repo, cited, citation, old_by_position.get(position)))
    return found


def _listing(repo: Repo, cited: CitedCode, citation: Citation, old: OldCode | None) -> Listing:
    path = citation.now.path
    new_file = []
    # Whatever stands at the old numbers of lost code has nothing to do with the note.
    if citation.is_placed:
        new_file = _lines(evidence.read(repo, path))
    new_first, new_lines = _within(new_file, evidence.span_of(citation.now))
    if old is None:
        return Listing(cited, path, differences.numbered(new_lines, new_first), (), new_file)
    old_file = _lines(old.text)
    old_first, old_lines = _within(old_file, old.span)
    return Listing(cited, path, differences.compared(old_lines, new_lines, old_first, new_first), old_file, new_file)


def _lines(text: str | None) -> list[str]:
    if not text:
        return []
    # Line by line, since nearly all are plain ASCII, which is quick.
    return list(map(spelled_out, text.split("\n")))


def _within(lines: list[str], span: Span | None) -> tuple[int, list[str]]:
    """The first line's number, and the lines."""
    first, last = span or (1, len(lines))
    return first, lines[first - 1 : last]
