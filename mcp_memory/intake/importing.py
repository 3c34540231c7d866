"""Bringing other tools' memory and a team's write-ups in as proposals, and daily logs into the journal."""

import contextlib
import datetime
import os
from collections import defaultdict
from collections.abc import Iterator

from mcp_memory.errors import GitFailed, NotSaved, Problem, Refusal, Unreadable, UserError
from mcp_memory.index.entries import NoteEntry
from mcp_memory.intake import admission, drafting, journaling, proposals, reimport
from mcp_memory.intake.receipt import Imported, ImportKind, ImportOutcome, ImportUnit, Outcome, Proposal
from mcp_memory.intake.relative_dates import pinned
from mcp_memory.intake.sources import finding, first_release, graph
from mcp_memory.intake.sources.finding import Reading
from mcp_memory.intake.sources.record import ForeignMemory, Omission
from mcp_memory.intake.subjects import Subjects
from mcp_memory.notes.ids import derived_id
from mcp_memory.notes.record import Kind, Note, Origin, Privacy, Source, Status
from mcp_memory.repo import paths
from mcp_memory.search.name_batch import NameBatch
from mcp_memory.search.visibility import Audience, Viewer
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

_LEFT_FOR_AGENTS = 50


class _Pending(NamedTuple):
    reading: Reading
    item: ForeignMemory
    id: str
    replaces: list[NoteEntry]


def import_from(workspace: Workspace, path: str | None, kind: ImportKind | None, dry_run: bool) -> list[Imported]:
    return _Import(workspace, dry_run).run(list(finding.read(workspace.repo, path, kind)))


class _Import:
    def __init__(self, workspace: Workspace, dry_run: bool) -> None:
        self._workspace = workspace
        self._dry_run = dry_run
        self._earlier = reimport.Earlier(workspace)
        self._subjects = Subjects(workspace)
        self._room = proposals.MAX_WAITING - _LEFT_FOR_AGENTS - workspace.index.waiting_count()
        self._taken: set[str] = set()
        self._names: NameBatch | None = None

    def run(self, readings: list[Reading]) -> list[Imported]:
        steps = [step for reading in readings for step in self._plan(reading)]
        pending = [step for step in steps if isinstance(step, _Pending)]
        if len(pending) > self._room:
            pending = _newest_first(self._workspace, pending)
        texts = [f"{step.item.title}\n{step.item.body}" for step in pending if step.item.kind != Kind.LOG]
        self._names = NameBatch(self._workspace.repo, texts)
        results = [self._try(step)._replace(unit=_unit_of(step.item)) for step in pending]
        return [*results, *(step for step in steps if isinstance(step, Imported))]

    def _plan(self, reading: Reading) -> Iterator[_Pending | Imported]:
        source = reading.file.source
        items = []
        unit = ImportUnit.FILE if len(reading.found) == 1 else ImportUnit.PART
        for found in reading.found:
            if isinstance(found, Problem):
                place = f"{found.path}:{found.line}"
                yield Imported(ImportOutcome.SKIPPED, place, reason=f"It {found.message}.", unit=unit)
            elif isinstance(found, Omission):
                yield Imported(ImportOutcome.OMITTED, source, title=found.title, reason=found.reason, unit=unit)
            else:
                items += self._by_module(found)
        if any(isinstance(found, Problem) for found in reading.found) and not items:
            return

        pieces = self._first_release_pieces(reading)
        current = {self._ids(item)[-1] for item in items}.union(map(reimport.id_of, pieces))
        bundles = self._earlier.bundles(reading.file, items)
        outdated = self._earlier.outdated(source, current | bundles.ids)
        unclaimed = {entry.id: entry for entry in outdated}
        is_own = _is_a_write_up(reading)
        for item in items:
            versions = reimport.versions_of(item, list(unclaimed.values()), is_own)
            if is_own and len(items) == 1:
                versions = outdated
            if item.kind == Kind.LOG:
                versions = []
            step = self._step(reading, item, versions, pieces, bundles)
            if isinstance(step, _Pending):
                unclaimed = {key: entry for key, entry in unclaimed.items() if entry not in step.replaces}
                yield step
            else:
                yield step._replace(unit=_unit_of(item))
        if is_own:
            yield from (self._withdraw(source, entry) for entry in unclaimed.values())

    def _ids(self, item: ForeignMemory) -> list[str]:
        if item.kind == Kind.LOG:
            return [derived_id(reimport.id_of(item), item.day or "")]
        return self._earlier.ids_for(item)

    def _step(
        self,
        reading: Reading,
        item: ForeignMemory,
        versions: list[NoteEntry],
        pieces: list[ForeignMemory],
        bundles: reimport.EarlierBundles,
    ) -> _Pending | Imported:
        *replaced, note_id = self._ids(item)
        source = reading.file.source
        if self._earlier.has(note_id):
            return Imported(ImportOutcome.KNOWN, source, note_id)
        if holder := bundles.holder_of(item):
            return Imported(ImportOutcome.KNOWN, source, holder)
        if replaced and not versions and self._earlier.has_a_successor(replaced[-1]):
            return Imported(ImportOutcome.KNOWN, source, replaced[-1])
        own_pieces = [piece for piece in pieces if _overlap(piece, item)]
        present = list(filter(self._earlier.has, map(reimport.id_of, own_pieces)))
        missing = [piece for piece in own_pieces if reimport.id_of(piece) not in present]
        # A log that only repeated another day's has no note of its own.
        was_read = present or (own_pieces and item.kind == Kind.LOG)
        if was_read and not any(self._is_news(reading, piece, bool(versions)) for piece in missing):
            return Imported(ImportOutcome.KNOWN, source, next(iter(present), None))
        # A bundle holds other lessons too, which would go with it.
        superseded = self._earlier.live([piece_id for piece_id in present if piece_id not in bundles.ids])
        return _Pending(reading, item, note_id, versions + superseded)

    def _first_release_pieces(self, reading: Reading) -> list[ForeignMemory]:
        """Empty unless that release imported this file."""
        siblings = set(map(os.path.basename, reading.file.siblings))
        try:
            cuts = first_release.cuts(reading.file, siblings)
        except Unreadable:
            return []
        for pieces in cuts:
            if any(self._earlier.has(reimport.id_of(piece)) for piece in pieces):
                return pieces
        return []

    def _is_news(self, reading: Reading, piece: ForeignMemory, is_edited: bool) -> bool:
        """A piece may be missing only because it was refused, or repeated another. An edit repeats its old self."""
        if not is_edited and self._earlier.repeats(piece, reading.file.source):
            return False
        try:
            note = self._note(_Pending(reading, piece, reimport.id_of(piece), []))
            return self._propose(note, dry_run=True).outcome == ImportOutcome.NEW
        except UserError:
            return False

    def _by_module(self, item: ForeignMemory) -> list[ForeignMemory]:
        """Statements that each name their own module go their own ways."""
        groups = defaultdict(list)
        for fact in item.facts:
            scope = self._subjects.scope_by_paths(item._replace(body=fact))
            if scope == ["."]:
                return [item]
            groups[tuple(scope)].append(fact)
        return [item._replace(body=graph.listed(tuple(facts))) for facts in groups.values()] or [item]

    def _withdraw(self, source: str, entry: NoteEntry) -> Imported:
        reason = "Its source no longer says this. Archive the note if it no longer holds."
        if entry.is_a_local_proposal:
            reason = "Its source no longer says this, so the proposal is archived."
            if not self._dry_run:
                reimport.archive(self._workspace, entry, "its source no longer says this")
        return Imported(ImportOutcome.OMITTED, source, entry.id, entry.note.title, reason=reason)

    def _try(self, pending: _Pending) -> Imported:
        source = pending.reading.file.source
        if pending.id in self._taken:
            return Imported(ImportOutcome.KNOWN, source, pending.id)
        try:
            result = self._take(pending)
        except NotSaved as error:
            return Imported(ImportOutcome.SKIPPED, source, reason=error.reason + _where(pending.item))
        except UserError as error:
            return Imported(ImportOutcome.SKIPPED, source, reason=str(error))
        self._taken.add(pending.id)
        return result

    def _take(self, pending: _Pending) -> Imported:
        if pending.item.kind == Kind.LOG:
            note = self._note(pending)
            if not self._dry_run:
                journaling.log(self._workspace, note)
            return _result(ImportOutcome.LOGGED, note)
        makes_room = any(entry.is_a_local_proposal for entry in pending.replaces)
        if self._room <= 0 and not makes_room:
            limit = proposals.MAX_WAITING
            raise Refusal(f"Near the limit of {limit} waiting proposals. Review some, then import again.")
        note = self._note(pending)
        if pending.replaces and note.status != Status.QUARANTINED:
            result = self._replace(note, pending.replaces)
        else:
            result = self._propose(note, self._dry_run)
        if result.outcome == ImportOutcome.NEW and not makes_room:
            self._room -= 1
        return result

    def _replace(self, note: Note, old: list[NoteEntry]) -> Imported:
        if not self._dry_run:
            reimport.replace(self._workspace, note, old)
        when = "" if all(entry.is_a_local_proposal for entry in old) else ", once approved"
        reason = f"Replaces {', '.join(entry.id for entry in old)}{when}."
        return _result(ImportOutcome.NEW, note)._replace(reason=reason)

    def _propose(self, note: Note, dry_run: bool) -> Imported:
        workspace = self._workspace
        target = paths.resolve(workspace.repo, note.scope[0])
        receipt = proposals.take_in(workspace, Viewer(workspace, Audience()), target, note, dry_run)
        outcome = ImportOutcome.KNOWN if receipt.outcome == Outcome.DUPLICATE else ImportOutcome.NEW
        return _result(outcome, note)._replace(id=receipt.id)

    def _note(self, pending: _Pending) -> Note:
        """It skips `narrowing`: a write-up is cited for all that it says."""
        item, file, repo = pending.item, pending.reading.file, self._workspace.repo
        cited = file.path if _is_a_write_up(pending.reading) else None
        scope = ["."] if item.kind == Kind.PREFERENCE else self._subjects.scope_of(item, cited)
        proposal = Proposal(item.title, item.body, item.kind, item.symptom, scope)
        # In a document, "today" is as often the program's as the author's.
        day = item.day if item.kind == Kind.LOG or not cited else None
        if day:
            proposal = proposal._replace(title=pinned(item.title, day), body=pinned(item.body, day))
        if cited:
            lines = ""
            if item.lines:
                lines = f":{item.lines[0]}-{item.lines[1]}"
            proposal = proposal._replace(evidence=[repo.absolute(cited) + lines])
        # An assistant's workspace is about its owner's whole life. Only what names this code is the team's.
        if scope == ["."] and item.is_from_an_assistant:
            proposal = proposal._replace(privacy=Privacy.PERSONAL)
        note = drafting.draft(self._workspace, paths.resolve(repo, scope[0]), proposal)
        note = note._replace(id=pending.id, source=Source(Origin.IMPORT, imported_from=file.source))
        note = reimport.as_successor(repo, note, pending.replaces)
        if item.kind == Kind.LOG and item.day:
            note = note._replace(created=item.day)
        admitted, changes = admission.admit(repo, note, self._names)
        if changes.has_dates_written_out and not day:
            # Its "today" is not the day of the import.
            as_written = admission.screened(note).note
            return admitted._replace(title=as_written.title, body=as_written.body)
        return admitted


def _unit_of(item: ForeignMemory) -> ImportUnit:
    return ImportUnit.ENTRY if item.kind == Kind.LOG else ImportUnit.NOTE


def _is_a_write_up(reading: Reading) -> bool:
    return reading.kind == ImportKind.MARKDOWN and reading.file.path is not None


def _overlap(piece: ForeignMemory, item: ForeignMemory) -> bool:
    old, new = (" ".join(each.body.split()) for each in (piece, item))
    longest_line = " ".join(max(piece.body.split("\n"), key=len).split())
    return longest_line.lstrip("-*+ ") in new or new in old


def _where(item: ForeignMemory) -> str:
    """Not by its title, which may hold what it was refused for."""
    return f" It starts at line {item.lines[0]}." if item.lines else ""


def _result(outcome: ImportOutcome, note: Note) -> Imported:
    reason = note.reason and f"Quarantined: {note.reason}."
    return Imported(outcome, note.source.imported_from or "", note.id, note.title, note.scope, reason)


def _newest_first(workspace: Workspace, pending: list[_Pending]) -> list[_Pending]:
    """By the date that a text gives, else its file's. A clone gives all files one time, so git is asked first."""
    committed: dict[str, str] = {}
    for top in {step.reading.file.path.split("/")[0] for step in pending if step.reading.file.path}:
        with contextlib.suppress(GitFailed):
            committed |= workspace.repo.git.days_first_committed(top)

    def day(step: _Pending) -> str:
        file = step.reading.file
        modified = datetime.datetime.fromtimestamp(os.path.getmtime(file.location), datetime.UTC)
        return step.item.day or committed.get(file.path or "") or modified.isoformat()

    # Of two from one day, the later in its file or folder is taken for the newer.
    return sorted(pending, key=day)[::-1]
