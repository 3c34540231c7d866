"""A past conversation, apart from any client's spelling."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from mcp_memory.tuples import NamedTuple


class Act(StrEnum):
    ASKED = "asked"  # by the person
    SAID = "said"  # by the agent
    RAN = "ran"
    EDITED = "edited"
    READ = "read"


class Turn(NamedTuple):
    act: Act
    id: str  # with `at`, the same in every copy of this turn and in no other
    at: datetime | None
    text: str = ""  # the words, or the command
    cwd: str = ""  # where it differs from the conversation's folder
    files: tuple[str, ...] = ()
    output: str = ""
    succeeded: bool | None = None


class Transcript(NamedTuple):
    path: str
    id: str
    folder: str  # where the conversation began
    stamp: str  # changes when it grows
    is_delegated: bool = False  # a subagent's, whose prompts no person wrote
    commit: str = ""  # that was checked out, if the client says


Tally = Callable[[], object]


class TranscriptReader(Protocol):
    def usual_files(self) -> Iterable[str]:
        """Where the client keeps its transcripts, for all projects."""

    def transcripts_in(self, path: str) -> Iterable[Transcript]:
        """Nothing if the file is not this client's. Reads only as much as it takes to tell."""

    def turns(self, transcript: Transcript, too_large: Tally) -> Iterator[Turn]:
        """In order, in bounded memory, and passing over any record that it does not know.

        Calls `too_large` for each record that it cannot hold.
        """
