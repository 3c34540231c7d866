"""What can go wrong, in words that name the cause and the fix."""

from enum import StrEnum
from typing import Any

from mcp_memory.tuples import NamedTuple


class UserError(Exception):
    """A failure whose message is written for the caller."""

    exit_code = 1


class WrongCall(UserError):
    """The arguments make no sense; the message says how to correct them."""

    exit_code = 2


class Refusal(UserError):
    """A well-formed request that cannot be granted."""


class NotSaved(Refusal):
    """A write that did not happen."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"Not saved: {reason}")
        self.reason = reason


class OutOfTime(Exception):
    """A deadline passed. It is no `GitFailed`, after which callers turn to slower ways."""


class GitFailed(Refusal):
    """git gave no answer."""


class GitUnavailable(GitFailed):
    """git could not be started or took too long, which says nothing about the repository."""


class ProblemCode(StrEnum):
    """What is wrong with a file. Code tells problems apart by this, never by their words."""

    MALFORMED = "malformed"
    NOT_TEXT = "not-text"
    INACCESSIBLE = "inaccessible"
    TOO_LARGE = "too-large"
    MERGE_CONFLICT = "merge-conflict"
    NEWER_FORMAT = "newer-format"
    BAD_LINK = "bad-link"
    BAD_IMPORT = "bad-import"
    CREDENTIAL = "credential"
    DUPLICATE_ID = "duplicate-id"
    OTHER_REPOSITORY = "other-repository"


class Trouble(StrEnum):
    """A state in which the product goes on, with less than it should have."""

    CACHE_BUSY = "cache-busy"
    CACHE_UNWRITABLE = "cache-unwritable"
    CACHE_DAMAGED = "cache-damaged"
    GIT_REFUSES = "git-refuses"
    NO_MODEL = "no-model"
    INDEXING = "indexing"


class Problem(NamedTuple):
    """A fault in one file, reported while all other files are still served."""

    path: str
    line: int
    cause: str  # completes "The file ..."
    fix: str
    code: ProblemCode = ProblemCode.MALFORMED

    @classmethod
    def from_row(cls, row: list[Any]) -> "Problem":
        path, line, cause, fix, code = row
        return cls(path, line, cause, fix, ProblemCode(code))

    @property
    def message(self) -> str:
        return f"{self.cause}; {self.fix}"

    def as_sentences(self) -> tuple[str, str]:
        """The cause and the fix, each able to stand alone, without full stops."""
        return f"It {self.cause}", self.fix[:1].upper() + self.fix[1:]

    def as_data(self) -> dict[str, Any]:
        return {"path": self.path, "line": self.line, "message": self.message, "code": self.code}

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"


class Unreadable(UserError):
    """A file's content cannot be used. The message never quotes that content."""

    def __init__(self, cause: str, fix: str, line: int = 1, code: ProblemCode = ProblemCode.MALFORMED) -> None:
        super().__init__(f"{cause}; {fix}")
        self.cause = cause
        self.fix = fix
        self.line = line
        self.code = code

    def on_line(self, line: int) -> "Unreadable":
        return Unreadable(self.cause, self.fix, line, self.code)

    def in_file(self, path: str) -> Problem:
        return Problem(path, self.line, self.cause, self.fix, self.code)
