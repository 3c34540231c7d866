"""A note's old text against its new: since its approval, and where one note replaces another."""

import contextlib
from collections.abc import Iterator

from mcp_memory.disk import files
from mcp_memory.errors import GitFailed, Refusal, Unreadable
from mcp_memory.index.selection import Record
from mcp_memory.notes import reading
from mcp_memory.notes.digests import approval_digest
from mcp_memory.notes.folders import TRACKED_FOLDER
from mcp_memory.notes.record import Note, Review
from mcp_memory.review.results import Difference, Revision, Transition
from mcp_memory.text.characters import spelled_out
from mcp_memory.text.differences import compared
from mcp_memory.workspace import Workspace

_TEXT = "Text"


def of(workspace: Workspace, record: Record) -> list[Revision]:
    note = record.entry.note
    found = []
    if record.entry.review == Review.EDITED:
        found.append(_from(Transition.EDITED, _as_approved(workspace, record), note))
    for old_id in note.supersedes:
        found.append(_from(Transition.REPLACES, _named(workspace, old_id), note))
    if note.closes:
        found.append(Revision(Transition.CLOSES, _named(workspace, note.closes)))
    for retirer in record.relatives.retirers:
        if retirer.note.status.is_barred:
            continue
        if retirer.note.closes == note.id:
            found.append(Revision(Transition.CLOSED_BY, retirer.note))
        else:
            found.append(Revision(Transition.REPLACED_BY, retirer.note, differences(note, retirer.note)))
    # A note may lie in two places, and so retire this one twice.
    return list({(each.step, each.other and each.other.id): each for each in found}.values())


def _from(step: Transition, old: Note | None, new: Note) -> Revision:
    if old is None:
        return Revision(step, None)
    return Revision(step, old, differences(old, new))


def _named(workspace: Workspace, note_id: str) -> Note | None:
    for record in workspace.index.note(note_id, even_if_deleted=True).records(workspace.today):
        return record.entry.note
    return None


def of_text(old: Note, new: Note) -> list[Difference]:
    return [each for each in differences(old, new) if each.field == _TEXT]


def differences(old: Note, new: Note) -> list[Difference]:
    """For each field that differs, of those that an approval covers."""
    old_fields, new_fields = _fields(old), _fields(new)
    # That a successor names the note that it replaces is no news.
    if old.id != new.id:
        del old_fields["Replaces"]
    found = []
    for field, old_text in old_fields.items():
        if old_text != new_fields[field]:
            found.append(Difference(field, compared(_lines(old_text), _lines(new_fields[field]))))
    return found


def _fields(note: Note) -> dict[str, str]:
    return {
        "Title": note.title,
        "Symptom": note.symptom or "",
        _TEXT: note.body,
        "Scope": ", ".join(note.scope),
        "Kind": note.kind,
        "Priority": note.priority,
        "Privacy": note.privacy,
        "Cited files": ", ".join(sorted({cited.path for cited in note.evidence})),
        "Replaces": ", ".join(note.supersedes),
        "Closes": note.closes or "",
    }


def _lines(text: str) -> list[str]:
    return spelled_out(text).splitlines()


def _as_approved(workspace: Workspace, record: Record) -> Note | None:
    """No text is trusted unless the approval's digest is its own."""
    approval = record.entry.note.approved
    for earlier in _earlier_versions(workspace, record):
        if approval and approval_digest(earlier) == approval.digest:
            return earlier
    return None


def _earlier_versions(workspace: Workspace, record: Record) -> Iterator[Note]:
    entry = record.entry
    for copy in record.copies:
        with contextlib.suppress(Refusal):
            yield workspace.store.read(copy.place, copy.path)
    name = entry.path.rpartition("/")[2]
    for content in _contents_in_git(workspace, record):
        with contextlib.suppress(Unreadable):
            earlier = reading.parse(files.decode(content), name, lambda: entry.note.created)
            yield earlier._replace(id=entry.id)


def _contents_in_git(workspace: Workspace, record: Record) -> list[bytes]:
    """A new title or scope moves a note's file, so it is also looked for by its id."""
    git = workspace.repo.git
    path = f"{TRACKED_FOLDER}/{record.entry.path}"
    staged = f":./{path}"
    try:
        blobs = git.versions_anywhere(path, f"{TRACKED_FOLDER}/**/{record.entry.id}*")
        return [*git.contents(blobs).values(), *(content for _, content in git.blobs_named([staged]).values())]
    except GitFailed:
        return []
