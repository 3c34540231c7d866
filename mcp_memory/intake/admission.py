"""What happens to a new note before anything is written."""

from mcp_memory.errors import NotSaved, WrongCall
from mcp_memory.intake.receipt import Admission
from mcp_memory.intake.relative_dates import pinned
from mcp_memory.notes.record import Kind, Note, Status
from mcp_memory.notes.screening import Screened, screen
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.repo import Repo
from mcp_memory.search import names
from mcp_memory.search.name_batch import NameBatch

_CLAIM_NOTHING_OF_CODE = (Kind.LOG, Kind.TASK, Kind.VIOLATION)


def screened(note: Note) -> Screened:
    """Raises `NotSaved`, without echoing it, if the note holds a credential."""
    result = screen(note)
    if result.credential:
        raise NotSaved(
            f"the note seems to hold a credential ({result.credential}). "
            "Name the variable or store that holds it instead."
        )
    return result


def admit(repo: Repo, proposed: Note, batch: NameBatch | None = None) -> tuple[Note, Admission]:
    """The note as it will be kept, and what its author should know about the difference."""
    result = screened(proposed)
    if _is_emptied(proposed.title, result.note.title) or _is_emptied(proposed.body, result.note.body):
        raise WrongCall("title and body must both hold text that can be seen.")
    day = proposed.created
    note = result.note._replace(title=pinned(result.note.title, day), body=pinned(result.note.body, day))
    admission = Admission(result.suspicion, result.redacted, has_dates_written_out=note != result.note)
    if result.suspicion:
        return note.with_status(Status.QUARANTINED, result.suspicion), admission
    if note.closes or note.kind in _CLAIM_NOTHING_OF_CODE:
        return note, admission
    return with_anchors(repo, note, batch), admission


def _is_emptied(given: str, kept: str) -> bool:
    return kept != given and not kept.strip()


def with_anchors(repo: Repo, note: Note, batch: NameBatch | None = None) -> Note:
    """Record which of the names that the note uses are in the code today."""
    wanted = names.named_in(note)
    batch = batch or NameBatch(repo, [])
    found = batch.near(wanted, note_scope(note.scope), [cited.path for cited in note.evidence])
    anchors = [name for name in wanted if name in found]
    return note._replace(anchors=tuple(anchors[: names.MAX_ANCHORS]))
