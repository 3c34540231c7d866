"""What the reports hold. It is plain data, and its field names are the public JSON keys."""

from enum import StrEnum

from mcp_memory.errors import Problem
from mcp_memory.guards.objections import Objection
from mcp_memory.index.entries import NoteEntry
from mcp_memory.repo.scope import Target
from mcp_memory.review.results import StatedGuard
from mcp_memory.tuples import NamedTuple


class Applicability(NamedTuple):
    name: str  # a rule file's path, or a scope of notes
    applies: bool
    reason: str
    dialect: str | None = None
    chars: int = 0
    notes: tuple[str, ...] = ()


class Explanation(NamedTuple):
    target: Target
    rules: list[Applicability]
    notes: list[Applicability]
    problems: list[Problem]


class BranchRow(NamedTuple):
    path: str
    title: str  # a note's title, or a rule file's first heading
    files: list[str]  # the changed ones that it bears on
    remark: str = ""


class BranchReport(NamedTuple):
    changed: list[str]
    rules: list[BranchRow]
    notes: list[BranchRow]
    stale: list[BranchRow]
    breaches: list[Objection]


class Checked(NamedTuple):
    objections: list[Objection]
    summary: str  # what was looked at


class Timeline(NamedTuple):
    first_day: str
    last_day: str
    entries: list[NoteEntry]  # oldest first
    problems: list[Problem]


class Extent(StrEnum):
    """How a rule or a note comes to bear on a folder."""

    INHERITED = "inherited"
    OWN = "own"
    PARTIAL = "partial"  # it covers only some of the folder's files


class RuleShare(NamedTuple):
    file: str
    extent: Extent
    chars: int  # without text that another of the folder's rule files has too
    example: str | None = None  # for a partial one: a file that it covers


class FolderLoad(NamedTuple):
    """The memory that an agent gets unasked in one folder."""

    path: str
    rules: list[RuleShare]
    notes: int


class IndexReport(NamedTuple):
    passages: int
    rule_files: int
    notes: int
    problems: list[Problem]
    model: str | None = None  # set if search is by meaning too
    model_fault: str | None = None
    new_embeddings: int = 0


class Health(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


class Diagnosis(NamedTuple):
    status: Health
    subject: str
    finding: str
    fix: str = ""


class FixCount(NamedTuple):
    explained: int = 0
    commits: int = 0  # how many were read
    folder: str = "."  # where most of the latest belong


class TrialSearch(NamedTuple):
    file: str
    query: str
    rule: str  # the id of the passage that it should find


class StartingPoint(NamedTuple):
    """What a repository has to start from."""

    rule_files: int
    write_ups: int
    conversations: int
    fixes: FixCount
    guards: list[StatedGuard]
    searches: list[TrialSearch]  # the likeliest to give a good answer first
