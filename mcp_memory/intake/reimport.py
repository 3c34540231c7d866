"""What earlier imports made of a file, so that an edit there replaces its note instead of adding a second."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from mcp_memory.errors import Unreadable, WrongCall
from mcp_memory.index.entries import NoteEntry
from mcp_memory.intake import drafting
from mcp_memory.intake.duplicates import runs_of_sentences
from mcp_memory.intake.similarity import Likeness, compare, gist
from mcp_memory.intake.sources.record import ForeignMemory, SourceFile
from mcp_memory.notes.ids import derived_id
from mcp_memory.notes.record import Note, Origin, Place, Scoper, Setter, Status
from mcp_memory.repo.repo import Repo
from mcp_memory.workspace import Workspace

_SAME_TEXT = 0.6
_REPEATED_TEXT = 0.7
_SAME_TEXT_UNDER_ONE_TITLE = 0.25
_COPIED_RULE = 0.8


def id_of(item: ForeignMemory) -> str:
    return derived_id("import", item.title, " ".join(item.body.split()), *filter(None, [item.symptom]))


class Earlier:
    """The notes that were there when this import began."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_id = {entry.id: entry for entry in workspace.index.notes().notes}
        self._by_source = defaultdict(list)
        for entry in self._by_id.values():
            if entry.note.source.origin == Origin.IMPORT and entry.note.status.is_live:
                self._by_source[entry.note.source.imported_from].append(entry)

    def has(self, note_id: str) -> bool:
        known = self._workspace.index.note(note_id, even_if_deleted=True)
        return bool(known.notes or known.problems)

    def has_a_successor(self, note_id: str) -> bool:
        return any(note_id in entry.note.supersedes and entry.note.status.is_live for entry in self._by_id.values())

    def live(self, note_ids: Sequence[str]) -> list[NoteEntry]:
        entries = [self._by_id[note_id] for note_id in dict.fromkeys(note_ids) if note_id in self._by_id]
        return [entry for entry in entries if entry.note.status.is_live]

    def ids_for(self, item: ForeignMemory) -> list[str]:
        """A text that was replaced and is back needs a new id. The last is the one that it has, or would get."""
        ids = [id_of(item)]
        while ids[-1] in self._by_id and self._by_id[ids[-1]].note.has_status_from(Setter.SUCCESSOR):
            ids.append(derived_id("import", ids[-1]))
        return ids

    def repeats(self, piece: ForeignMemory, source: str) -> bool:
        """Whether a rule or an imported note says nearly the same. The first release left such a piece out."""
        return (
            self._repeats_another_file(piece, source)
            or self._repeats_its_file(piece, source)
            or self._copies_a_rule(piece)
        )

    def _repeats_its_file(self, piece: ForeignMemory, source: str) -> bool:
        """Stricter, since the note may be this very piece before an edit."""
        own = gist(f"{piece.title}\n{piece.body}")
        for entry in self._by_source[source]:
            known = gist(f"{entry.note.title}\n{entry.note.body}")
            if own.terms <= known.terms and compare(own, known) == Likeness.SIMILAR:
                return True
        return False

    def _copies_a_rule(self, piece: ForeignMemory) -> bool:
        own = gist(piece.body)
        for body, terms in self._rule_terms.items():
            is_covered = len(own.terms & terms) >= _COPIED_RULE * len(own.terms)
            if is_covered and any(compare(own, gist(run)) == Likeness.SIMILAR for run in runs_of_sentences(body)):
                return True
        return False

    @cached_property
    def _rule_terms(self) -> dict[str, frozenset[str]]:
        return {rule.body: gist(rule.body).terms for rule in self._workspace.index.rules()}

    def _repeats_another_file(self, piece: ForeignMemory, source: str) -> bool:
        words = _words(piece.body)
        others = (entry for other, entries in self._by_source.items() if other != source for entry in entries)
        texts = (_words(entry.note.body) for entry in others)
        # A long note holds the words of many a short one by chance.
        return any(len(words & text) >= _REPEATED_TEXT * len(words) for text in texts if len(text) <= 2 * len(words))

    def bundles(self, file: SourceFile, items: list[ForeignMemory]) -> "EarlierBundles":
        """By the file's name, since the first release gave some files another kind and no folder."""
        name = _file_name(file.source)
        ids = {note_id for item in items for note_id in self.ids_for(item)}
        sources = [source for source in self._by_source if _file_name(source or "") == name]
        entries = [entry for source in sources for entry in self._by_source[source] if entry.id not in ids]
        return EarlierBundles(entries, file.text, items)

    def outdated(self, source: str, current_ids: set[str]) -> list[NoteEntry]:
        """The live notes from a file whose text it no longer holds."""
        return [entry for entry in self._by_source[source] if entry.id not in current_ids]


class EarlierBundles:
    """Notes that an earlier version cut more coarsely, and whose text the file still has. They stay as they are."""

    def __init__(self, entries: list[NoteEntry], file_text: str, items: list[ForeignMemory]) -> None:
        whole = _on_one_line(file_text)
        bodies = [_on_one_line(item.body) for item in items]
        longest_lines = [max(_lines_of(item), key=len) for item in items]
        self._texts: dict[str, str] = {}
        for entry in entries:
            text = _on_one_line(entry.note.body)
            # A note that lies within one item is that item before an edit.
            is_coarser = not any(text in body for body in bodies) and any(line in text for line in longest_lines)
            if is_coarser and text in whole:
                self._texts[entry.id] = text
        self.ids = set(self._texts)

    def holder_of(self, item: ForeignMemory) -> str | None:
        """The first of them, if between them they have every line of the item."""
        holders = [[key for key, text in self._texts.items() if line in text] for line in _lines_of(item)]
        return holders[0][0] if all(holders) else None


def _file_name(source: str) -> str:
    return re.split(r"[:/]", source)[-1]


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _lines_of(item: ForeignMemory) -> list[str]:
    return [_on_one_line(line).removeprefix("- ") for line in item.body.split("\n") if line.strip()] or [item.title]


def versions_of(item: ForeignMemory, outdated: list[NoteEntry], is_one_file: bool) -> list[NoteEntry]:
    """Unless `is_one_file`, two workspaces may each have a file of this name, so a title alone proves nothing."""
    words = _words(item.body)
    found = []
    for entry in outdated:
        old = _words(entry.note.body)
        needed = _SAME_TEXT
        if entry.note.title == item.title:
            needed = 0 if is_one_file else _SAME_TEXT_UNDER_ONE_TITLE
        if len(words & old) >= needed * min(len(words), len(old)):
            found.append(entry)
    return found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower())) or {text}


def replace(workspace: Workspace, note: Note, old: list[NoteEntry]) -> None:
    """What a person has approved stays until they approve its successor."""
    proposals = [entry for entry in old if entry.is_a_local_proposal]
    inherited = [old_id for entry in proposals for old_id in entry.note.supersedes]
    note = note._replace(supersedes=tuple(dict.fromkeys([*(entry.id for entry in old), *inherited])))
    with workspace.writing():
        try:
            workspace.store.check(note)
        except Unreadable as error:
            raise WrongCall(f"Not saved: the note {error}.") from None
        workspace.store.add(Place.LOCAL, note)
        for entry in proposals:
            archive(workspace, entry, f"superseded by {note.id}")


def as_successor(repo: Repo, note: Note, old: list[NoteEntry]) -> Note:
    """An edit to the source opens a note to no more readers, and keeps the scope that somebody chose for it."""
    privacies = [note.privacy, *(entry.note.privacy for entry in old)]
    note = note._replace(privacy=max(privacies, key=lambda privacy: privacy.strictness))
    for entry in old:
        is_a_persons = entry.is_reviewed or entry.note.scope_by == Scoper.PERSON
        if (is_a_persons or entry.note.scope_by) and not drafting.without_files(repo, entry.note.scope):
            # An agent chose by the old text, so it is asked again.
            return note._replace(scope=entry.note.scope, scope_by=Scoper.PERSON if is_a_persons else None)
    return note


def archive(workspace: Workspace, entry: NoteEntry, reason: str) -> None:
    with workspace.writing():
        written = workspace.store.read(entry.place, entry.path)
        archived = written.with_status(Status.ARCHIVED, reason, Setter.SUCCESSOR)
        workspace.store.update(entry.place, entry.path, archived._replace(updated=workspace.today))
