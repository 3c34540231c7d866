"""Playing a client's part, so that its wiring can be tried where the client is not run."""

from mcp_memory.clients.events import Moment
from mcp_memory.tuples import NamedTuple


class Step(NamedTuple):
    """The start of a conversation, or one side of a tool call that runs, reads or writes."""

    moment: Moment
    session: str
    cwd: str
    call: str = ""
    command: str = ""
    reads: str = ""  # absolute, like `writes`
    writes: str = ""


class Heard(NamedTuple):
    """What a client makes of a hook's reply."""

    is_stopped: bool = False
    text: str = ""  # what reaches the model
    is_asked: bool = False  # it is stopped until the person answers
