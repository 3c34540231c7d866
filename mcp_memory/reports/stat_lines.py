"""What `stats` reports. It is plain data, and the field names of its lines are public JSON keys."""

from enum import StrEnum

from mcp_memory.tuples import NamedTuple


class PushedFile(NamedTuple):
    file: str
    characters: int
    deliveries: int
    path: str  # the latest file that it was sent for


class HeldFolder(NamedTuple):
    folder: str
    writes: int
    path: str


class GuardOrigin(StrEnum):
    FILE = "file"
    BUILT_IN = "built-in"
    UNCHECKED = "unchecked"  # the guards could not read the call, and so asked


class FiredGuard(NamedTuple):
    guard: str
    origin: GuardOrigin
    blocked: int
    asked: int
    warned: int  # after a script had changed its files
    path: str


class RecalledNote(NamedTuple):
    note: str
    title: str
    is_current: bool
    failures: int
    next_passed: int
    next_failed: int
    next_unknown: int


class UnknownError(NamedTuple):
    error: str
    command: str
    failures: int
    conversations: int
    last_day: str
    path: str


class OpenQuestion(NamedTuple):
    question: str
    times: int
    last_day: str
    path: str
    other_scope: str | None  # where a note may match


class UnshownNote(NamedTuple):
    note: str
    title: str
    days: int  # since it was written


class Stats(NamedTuple):
    since: str
    until: str
    is_counting: bool
    full_days: list[str]  # on which counting stopped early
    pushed: list[PushedFile]
    turned_back: list[HeldFolder]
    guards: list[FiredGuard]
    recalls: list[RecalledNote]
    errors: list[UnknownError]
    questions: list[OpenQuestion]
    never_shown: list[UnshownNote]
