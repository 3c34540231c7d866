"""What a proposal repeats, and what it only resembles.

Only the same text is a repeat. A correction can share every word with what it corrects, so no guess drops one.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from mcp_memory.index.entries import NoteEntry, RuleEntry
from mcp_memory.intake.receipt import Like
from mcp_memory.intake.similarity import Gist, Likeness, compare, gist, shared_terms, terms_in
from mcp_memory.notes.record import Kind, Note
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.scope import covers
from mcp_memory.workspace import Workspace

_EVENTS = (Kind.VIOLATION, Kind.LOG)  # each is one of its own, however alike
_MIN_RULE_WORDS = 4
_MAX_SENTENCES = 3
_COMPARED = 8
_LEAST_OVERLAP = 0.3
_LIKES_NAMED = 3
# Case matters in a code span, a flag or an identifier: `-r` is not `-R`.
_CASED = re.compile(r"(`[^`\n]+`|(?<!\S)-[\w-]+|\b(?=\w*(?:_|[a-z][A-Z]))\w+)")
_CLOSING_PUNCTUATION = re.compile(r"(?<=[\w)\]\"'])[.,;:!]+(?=\s|$)|。")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?:^|\n)\s*(?:[-*|]|\d+\.)\s|\n\n")


def normalised(text: str | None) -> str:
    """Without what says nothing: layout, the case of prose, the style of quotes, and stops and commas."""
    pieces = _CASED.split(unicodedata.normalize("NFKC", text or ""))
    pieces[0::2] = map(str.casefold, pieces[0::2])
    plain = "".join(pieces).translate(str.maketrans("‘’“”", "''\"\"", "`"))
    return " ".join(_CLOSING_PUNCTUATION.sub("", plain).split())


def repeated_note(note: Note, others: Iterable[NoteEntry]) -> NoteEntry | None:
    for entry in _with_the_same_text(note, others):
        if not _reaches_further(note, entry):
            return entry
    return None


def repeated_rejection(note: Note, rejected: Iterable[NoteEntry]) -> NoteEntry | None:
    return next(_with_the_same_text(note, rejected), None)


def _with_the_same_text(note: Note, others: Iterable[NoteEntry]) -> Iterator[NoteEntry]:
    title = normalised(note.title)
    body = normalised(note.body)
    longest_word = max(re.findall(r"[a-z0-9]+", title.casefold()), key=len, default="")
    suspects = (entry for entry in others if _may_hold(entry.note.title, longest_word))
    for entry in _comparable(note, suspects):
        if normalised(entry.note.title) == title and normalised(entry.note.body) == body:
            yield entry


def _may_hold(title: str, word: str) -> bool:
    """Once normalised, which costs too much to do to a whole scope."""
    return not title.isascii() or word in title.lower().replace("`", "")


def _comparable(note: Note, others: Iterable[NoteEntry]) -> Iterator[NoteEntry]:
    if note.kind in _EVENTS:
        return
    kinds = set(Kind).difference([Kind.TASK, *_EVENTS])
    if note.kind == Kind.TASK:
        kinds = {Kind.TASK}
    retired = note.retires
    for entry in others:
        if entry.note.kind in kinds and entry.note.id not in retired:
            yield entry


def _reaches_further(note: Note, known: NoteEntry) -> bool:
    """The same lesson is still news if it has a new symptom, a wider scope or a wider audience."""
    if note.symptom and normalised(note.symptom) not in normalised(known.note.text):
        return True
    if not all(covers(known.scope, pattern) for pattern in note_scope(note.scope)):
        return True
    return note.privacy.is_shareable and not known.note.privacy.is_shareable


def repeated_rule(note: Note, rules: Iterable[RuleEntry]) -> RuleEntry | None:
    """The rule whose passage, or a few sentences in a row of it, are the note's whole body."""
    body = normalised(note.body)
    words = body.split()
    if note.kind in (*_EVENTS, Kind.TASK) or len(words) < _MIN_RULE_WORDS:
        return None
    longest_word = max(words, key=len).casefold()
    for rule in rules:
        if longest_word in rule.body.casefold() and body in map(normalised, runs_of_sentences(rule.body)):
            return rule
    return None


def runs_of_sentences(text: str) -> Iterator[str]:
    yield text
    sentences = _SENTENCE_BREAK.split(text)
    for start in range(len(sentences)):
        for size in range(1, _MAX_SENTENCES + 1):
            yield " ".join(sentences[start : start + size])


def likes(workspace: Workspace, note: Note, others: Sequence[NoteEntry]) -> list[Like]:
    """The notes that resemble `note`, the closest first."""
    own = _gist_of(note)
    shares = []
    for entry in _comparable(note, others):
        share = shared_terms(own.terms, terms_in(entry.note.title, entry.note.body))
        if share >= _LEAST_OVERLAP:
            shares.append((share, entry))
    shares.sort(key=lambda pair: -pair[0])
    close = [entry for _, entry in shares[:_COMPARED]]
    if not close:
        return []
    cosines = workspace.index.text.similarities(note.text, close) or [0.0] * len(close)
    found = []
    for entry, cosine in zip(close, cosines, strict=True):
        of_whole = compare(own, _gist_of(entry.note), cosine)
        of_bodies = compare(gist(note.body), gist(entry.note.body))
        if of_whole or of_bodies:
            found.append(Like(entry.id, entry.note.day, conflicts=Likeness.CONFLICT in (of_whole, of_bodies)))
    return found[:_LIKES_NAMED]


def _gist_of(note: Note) -> Gist:
    return gist(f"{note.title}\n{note.body}")
