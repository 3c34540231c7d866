"""Hook events and answers, apart from any client's spelling."""

from enum import Enum, auto

from mcp_memory.guards.changes import FileEdit, Writing
from mcp_memory.guards.definitions import Action
from mcp_memory.shell.calls import Script, Shell
from mcp_memory.tuples import NamedTuple


class Moment(Enum):
    START = auto()
    COMPACTED = auto()
    LOADED = auto()  # the client has loaded a rule file by itself
    PROMPT = auto()  # the person has written, and `output` holds it
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    AFTER_BATCH = auto()
    DELEGATED = auto()  # the events that follow are a subagent's, though they do not say so
    RETURNED = auto()
    STOP = auto()


class Event(NamedTuple):
    moment: Moment
    session: str
    cwd: str
    agent: str = ""  # set for a subagent
    call: str = ""  # the same before and after one tool call
    command: str = ""
    shell: Shell = Shell.BASH  # in which `command` is written
    parsed: dict[tuple[str, str], Script] | None = None  # by folder and root; copies of an event share it
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    new_text: str = ""  # what a write puts into its files
    changes: tuple[FileEdit, ...] = ()  # enough to work out what the files will hold
    succeeded: bool | None = None  # None where the client does not say
    output: str = ""
    takes_context: bool = True  # False where the client drops any text for the agent
    may_fail_unseen: bool = False  # before a command: only a pass is sure to be reported
    shares_terminal: bool = False  # the command begins where the last one ended, and `cwd` does not show it
    proposes: bool = False  # the tool call was a proposal of a lesson
    receipt: str = ""  # after any proposal: what came back
    is_fresh: bool = False  # at a start: the agent's context is empty, as after compaction
    last_cut: str = ""  # changes when the agent's context is compacted, where no event says so
    is_repeat: bool = False  # at a stop: a hook has already made the agent go on
    reports_batches: bool = False  # the client will say when the calls of one turn have all run
    batch: str = ""  # or it names the model's reply that made this call
    project: str = ""  # the folder that the client was started in, if it says
    identity: str = ""  # where the client tells events apart: the same only in copies of this one
    payload: str = ""  # as it was sent, by which a second copy is known

    @property
    def writing(self) -> Writing:
        return Writing(self.cwd, self.changes, self.command)


class Answer(NamedTuple):
    decision: Action | None = None
    reason: str = ""  # for the decision
    context: str = ""  # for the agent
    notice: str = ""  # for the person
    request: str = ""  # at a stop: makes the agent go on, and says what for
    news: str = ""  # one quiet line for the person, which must never reach the model

    @property
    def for_the_person(self) -> str:
        return "\n".join(filter(None, (self.notice, self.news)))
