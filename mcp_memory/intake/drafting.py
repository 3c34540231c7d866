"""From an agent's arguments to a well-formed note. Nothing is written here."""

import os
import re
from collections.abc import Sequence

from mcp_memory.errors import Unreadable, WrongCall
from mcp_memory.intake.receipt import Proposal
from mcp_memory.intake.relative_dates import end_of_term
from mcp_memory.notes import evidence
from mcp_memory.notes.ids import new_id
from mcp_memory.notes.record import MAX_BODY_CHARS, Kind, Note, Origin, Priority, Privacy, Source, Status
from mcp_memory.repo import paths
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Scope, Target, match
from mcp_memory.text.characters import REPLACEMENT
from mcp_memory.text.dates import add_days, day_argument
from mcp_memory.workspace import Workspace

MAX_ENTRIES = 50
_MAX_CHARS = {"title": 200, "body": MAX_BODY_CHARS, "symptom": 2000, "violates": 500}
_CLIENT_CHARS = 60
_COMMIT_CHARS = 7
_PASSING_KINDS = (Kind.TASK, Kind.PREFERENCE)
_PASSING_DAYS = 30
_CONFIDENCE_OF_A_GUESS = 0.5
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def draft(workspace: Workspace, target: Target, given: Proposal) -> Note:
    proposal = given._replace(title=_line(given.title), body=_text(given.body), symptom=_text(given.symptom))
    _check(proposal)
    today = workspace.today
    note = Note(
        id=new_id(),
        title=proposal.title,
        body=proposal.body,
        expires=_expiry(proposal, today),
        scope=_scope(workspace, target, proposal.scope),
        created=today,
        kind=Kind(proposal.kind),
        symptom=proposal.symptom or None,
        status=Status.CANDIDATE,
        privacy=Privacy(proposal.privacy),
        review_by=Priority.P1.next_review(today),
        confidence=proposal.confidence,
        source=_source(workspace.repo, target, proposal),
        evidence=tuple(
            dict.fromkeys(evidence.cite(workspace.repo, cited, proposal.cwd) for cited in proposal.evidence)
        ),
        supersedes=(proposal.supersedes.strip(),) if proposal.supersedes else (),
        closes=proposal.closes.strip() if proposal.closes else None,
        violates=_text(proposal.violates) or None,
    )
    if note.kind == Kind.PREFERENCE and not proposal.stated_by_user:
        return _as_a_guess(note)
    return note


def _as_a_guess(note: Note) -> Note:
    """A guess about the user is theirs, not the team's."""
    if note.privacy.is_shareable:
        note = note._replace(privacy=Privacy.PERSONAL)
    if note.confidence is None:
        note = note._replace(confidence=_CONFIDENCE_OF_A_GUESS)
    return note


def _source(repo: Repo, target: Target, proposal: Proposal) -> Source:
    branch, commit = repo.head()
    origin = Origin.USER_STATED if proposal.stated_by_user else Origin.AGENT
    client = _line(proposal.client)[:_CLIENT_CHARS] or None
    file = None if target.is_folder else target.path
    return Source(origin, client, branch, commit and commit[:_COMMIT_CHARS], file=file)


def _expiry(proposal: Proposal, today: str) -> str | None:
    if stated := day_argument("expires", proposal.expires, today):
        if stated < today:
            raise WrongCall(f"expires is in the past. Give {today} or later, or leave it out.")
        return stated
    if proposal.kind == Kind.PREFERENCE and (implied := end_of_term(f"{proposal.title}. {proposal.body}", today)):
        return implied
    return default_expiry(proposal.kind, today)


def default_expiry(kind: str, created: str) -> str | None:
    """It holds until a person approves the note."""
    if kind in _PASSING_KINDS:
        return add_days(created, _PASSING_DAYS)
    return None


def _line(given: str | None) -> str:
    return " ".join(_text(given).split())


def _text(given: str | None) -> str:
    """Text as a file will give it back: LF line ends, and no terminal colours or control characters."""
    text = (given or "").replace("\r\n", "\n").replace("\r", "\n")
    text = _UNWRITABLE.sub(REPLACEMENT, _TERMINAL_COLOUR.sub("", text))
    return text.rstrip().lstrip("\n")


def _check(proposal: Proposal) -> None:
    if not proposal.title or not proposal.body:
        raise WrongCall("title and body must both hold text: one line that names the lesson, then the lesson.")
    for name, limit in _MAX_CHARS.items():
        if len(getattr(proposal, name) or "") > limit:
            raise WrongCall(f"{name} is longer than the limit of {limit:,} characters. Keep only what matters.")
    if proposal.kind not in list(Kind):
        raise WrongCall(f"kind must be one of {', '.join(Kind)}.")
    if proposal.privacy not in list(Privacy):
        raise WrongCall(f"privacy must be one of {', '.join(Privacy)}.")
    if max(len(proposal.scope or ()), len(proposal.evidence)) > MAX_ENTRIES:
        raise WrongCall(f"scope and evidence each have a limit of {MAX_ENTRIES} entries. Give fewer.")
    if proposal.confidence is not None and not 0 <= proposal.confidence <= 1:
        raise WrongCall("confidence must be a number from 0 to 1.")
    if (proposal.kind == Kind.VIOLATION) != bool(proposal.violates):
        raise WrongCall('kind="violation" and violates go together. Give the rule\'s reference, such as CLAUDE.md:12.')
    if proposal.kind == Kind.LOG and (proposal.supersedes or proposal.closes):
        raise WrongCall("A journal entry retires nothing. Use supersedes or closes with another kind.")
    if proposal.supersedes and proposal.closes:
        raise WrongCall("Give supersedes to replace a note, or closes to retire one, but not both.")


def _scope(workspace: Workspace, target: Target, given: Sequence[str] | None) -> tuple[str, ...]:
    if not given:
        module = default_scope(workspace, target)
        if not module:
            raise WrongCall('Name the file that the note is about, or give scope=["."] for the whole repository.')
        return (module,)
    entries = scope_entries(workspace.repo, given)
    if not match(note_scope(entries), target):
        raise WrongCall(
            f"scope does not cover {target}. Give root-relative paths that hold that file, "
            "or leave scope out to use the file's module."
        )
    return entries


def default_scope(workspace: Workspace, target: Target) -> str:
    return paths.module_of(workspace.repo, target, workspace.index.has_rules_based_in)


def without_files(repo: Repo, entries: Sequence[str]) -> list[str]:
    """The entries of a scope that cover no file."""
    # The disk is asked first, since git lists no ignored file and no empty folder.
    unseen = [entry for entry in entries if not os.path.lexists(repo.absolute(entry))]
    return [entry for entry in unseen if not _covers_a_file(repo, note_scope([entry]))]


def _covers_a_file(repo: Repo, scope: Scope) -> bool:
    ignore_case = repo.ignore_case
    return any(match(scope, Target(file, ignore_case=ignore_case)) for file in repo.tree.files())


def scope_entries(repo: Repo, given: Sequence[str]) -> tuple[str, ...]:
    entries = tuple(dict.fromkeys(str(paths.resolve(repo, entry)) for entry in given))
    try:
        note_scope(entries)
    except Unreadable as error:
        raise WrongCall(f"The note {error}.") from None
    return entries
