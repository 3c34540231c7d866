"""`import --from conversations`: adding what is new in each transcript to the journal, exactly once."""

import contextlib
import hashlib
import itertools
import os
from collections.abc import Iterator
from datetime import datetime

from filelock import FileLock, Timeout

from mcp_memory.clients.past.records import MAX_RECORD_BYTES
from mcp_memory.conversation.past.entries import Entry, entries_of
from mcp_memory.conversation.past.logged_fixes import LoggedFixes
from mcp_memory.conversation.past.story import Story
from mcp_memory.disk import files
from mcp_memory.embeddings.model_files import NoModel
from mcp_memory.errors import Refusal, Unreadable, UserError, WrongCall
from mcp_memory.intake import admission, conversations, drafting
from mcp_memory.intake.conversations import Doubtful, Past, Unopened
from mcp_memory.intake.receipt import Imported, ImportOutcome, ImportUnit, Proposal
from mcp_memory.notes import import_ledger, journal
from mcp_memory.notes.ids import derived_id
from mcp_memory.notes.import_ledger import ImportLedger
from mcp_memory.notes.record import Kind, Note, Place, Source, Status
from mcp_memory.repo import paths
from mcp_memory.reports.indexing import Progress
from mcp_memory.text.plurals import counted
from mcp_memory.workspace import Workspace


def import_conversations(workspace: Workspace, path: str | None, dry_run: bool, progress: Progress) -> list[Imported]:
    found = list(conversations.find(workspace.repo, path))
    if not found:
        place = f"in {path}" if path else "in the clients' usual places"
        raise WrongCall(f"No conversation about this repository was found {place}. Give a folder of transcripts.")
    results = [_unread(one.path, one.error) for one in found if isinstance(one, Unopened)]
    results += [_left_out(one) for one in found if isinstance(one, Doubtful)]
    pasts = [one for one in found if isinstance(one, Past)]
    with _alone(workspace, dry_run), import_ledger.opened(workspace.repo, dry_run) as ledger:
        importer = _Importer(workspace, ledger, dry_run)
        # What a killed run began comes first, since another transcript may hold copies of its turns.
        pasts.sort(key=lambda past: ledger.standing(_mark_of(past)).cut is None)
        with progress(iter(range(len(pasts))), len(pasts)) as positions:
            for position in positions:
                results += importer.take(pasts[position])
    return results


def embed_entries(workspace: Workspace, progress: Progress) -> None:
    """So that the first search finds them by meaning. Without the model, words still do."""
    with contextlib.suppress(NoModel):
        if embedder := workspace.index.text.load_model():
            workspace.index.journal_since("")
            count, batches = workspace.index.text.embed_everything(embedder)
            with progress(batches, count) as steps:
                sum(steps)


@contextlib.contextmanager
def _alone(workspace: Workspace, dry_run: bool) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if not dry_run:
            with workspace.store.locked():
                lock = FileLock(f"{import_ledger.ledger_path(workspace.repo)}.lock")
            try:
                stack.enter_context(lock.acquire(timeout=0))
            except Timeout:
                raise Refusal("Another import of conversations is running. Try again when it has ended.") from None
        yield


class _Importer:
    def __init__(self, workspace: Workspace, ledger: ImportLedger, dry_run: bool) -> None:
        self._workspace = workspace
        self._ledger = ledger
        self._dry_run = dry_run
        self._modules: dict[str, str] = {}
        self._logged_fixes = LoggedFixes(workspace)

    def take(self, past: Past) -> list[Imported]:
        standing = self._ledger.standing(_mark_of(past))
        results = []
        try:
            if standing.cut is not None:
                results += self._take_up_to(past, standing.cut)
            if standing.stamp != past.transcript.stamp:
                results += self._take_up_to(past, None)
        except OSError as error:
            results.append(_unread(past.transcript.path, error))
        if all(result.unit == ImportUnit.PART for result in results):
            results.append(Imported(ImportOutcome.KNOWN, _name_of(past), unit=ImportUnit.CONVERSATION))
        return results

    def _take_up_to(self, past: Past, cut: int | None) -> list[Imported]:
        story = Story(self._workspace, past, self._modules)
        too_large = itertools.count()
        all_turns = past.reader.turns(past.transcript, too_large.__next__)
        turns = (turn for turn in all_turns if turn.text or any(turn.files))
        at = datetime.fromtimestamp(os.path.getmtime(past.transcript.path)).astimezone()
        count = first_new = 0
        self._ledger.begin_reading()
        for count, turn in enumerate(itertools.islice(turns, cut), 1):
            at = turn.at or at
            when = turn.at.timestamp() if turn.at else f"{past.transcript.id} {count}"
            mark = _mark(past.client, turn.act, turn.id, when)
            is_new = self._ledger.is_new(mark)
            if is_new and not first_new:
                first_new = mark
            story.follow(turn, at, is_new)
        story.end()

        self._ledger.begin_writing(_mark_of(past), count)
        results = []
        for position, entry in enumerate(entries_of(story)):
            result = self._write(past, entry, derived_id("conversation", str(first_new), str(position)))
            results.append(result._replace(unit=ImportUnit.ENTRY))
        if cut is None and (passed_over := next(too_large)):
            results.append(_too_large(past, passed_over))
        self._ledger.finish(_mark_of(past), past.transcript.stamp if cut is None else "")
        return results

    def _write(self, past: Past, entry: Entry, entry_id: str) -> Imported:
        source = _name_of(past)
        try:
            note = self._screened(past, entry, entry_id)
        except UserError as error:
            return Imported(ImportOutcome.SKIPPED, source, reason=str(error))
        if self._ledger.is_forgotten(entry_id) or self._is_in_the_journal(note):
            return Imported(ImportOutcome.KNOWN, source, entry_id)
        if logged := self._logged_fixes.twin_of(note, entry.at):
            return Imported(ImportOutcome.KNOWN, source, logged.id)
        if not self._dry_run:
            self._workspace.store.log(note, entry.at.strftime("%H:%M"))
        reason = note.reason and f"Quarantined: {note.reason}."
        return Imported(ImportOutcome.NEW, source, entry_id, note.title, note.scope, reason)

    def _screened(self, past: Past, entry: Entry, entry_id: str) -> Note:
        repo = self._workspace.repo
        proposal = Proposal(entry.title, entry.body, Kind.LOG, entry.symptom, entry.scope)
        note = drafting.draft(self._workspace, paths.resolve(repo, entry.scope[0]), proposal)
        source = Source(entry.origin, past.client, imported_from=_name_of(past))
        note = note._replace(id=entry_id, created=entry.at.date().isoformat(), status=Status.ACTIVE, source=source)
        return admission.admit(repo, note)[0]

    def _is_in_the_journal(self, note: Note) -> bool:
        day = self._workspace.folders.absolute(Place.JOURNAL, f"{note.created}.md")
        try:
            return f'"id": "{note.id}"'.encode() in files.read_bytes(day, journal.MAX_DAY_BYTES)
        except Unreadable:
            return False


def _name_of(past: Past) -> str:
    return f"{past.client} conversation {past.transcript.id[:40]}"


def _unread(path: str, error: OSError) -> Imported:
    return Imported(ImportOutcome.SKIPPED, path, reason=f"It cannot be read ({error.strerror}).", unit=ImportUnit.FILE)


def _left_out(doubtful: Doubtful) -> Imported:
    return Imported(
        ImportOutcome.OMITTED, _name_of(doubtful.past), reason=doubtful.reason, unit=ImportUnit.CONVERSATION
    )


def _too_large(past: Past, count: int) -> Imported:
    size = f"{MAX_RECORD_BYTES // 2**20} MB"
    reason = f"Left out {counted(count, 'record')} of over {size}, from {_name_of(past)}. The rest was read."
    return Imported(ImportOutcome.OMITTED, past.transcript.path, reason=reason, unit=ImportUnit.PART)


def _mark_of(past: Past) -> int:
    return _mark(past.transcript.path, past.transcript.id)


def _mark(*parts: object) -> int:
    digest = hashlib.sha256("\n".join(map(str, parts)).encode("utf-8", "replace")).digest()
    return int.from_bytes(digest[:8], signed=True)
