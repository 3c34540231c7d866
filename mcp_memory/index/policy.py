"""How much time each kind of process may spend on keeping the index true."""

from enum import Enum, auto

from mcp_memory.tuples import NamedTuple


class Scan(Enum):
    """How changes are noticed in notes that are filed away from the files of a call."""

    EVERY_CALL = auto()
    WATCHED = auto()
    NEVER = auto()


class Policy(NamedTuple):
    scan: Scan
    lock_seconds: float  # how long to wait for another process, before going on without the shared cache
    model_seconds: float | None  # how long to wait for the embedding model; None never loads it
    is_resident: bool = False  # it outlives a call, so work can be left to the background
    looks_for_renames: bool = True  # else it goes by what another process has found
    evidence_seconds: float | None = None  # for the evidence of one reply; 0 never asks git, and None checks it all
    may_answer_early: bool = False  # before a large store is all indexed


FOR_COMMANDS = Policy(Scan.EVERY_CALL, lock_seconds=3, model_seconds=10)
FOR_AGENT_COMMANDS = FOR_COMMANDS._replace(may_answer_early=True)
FOR_SERVERS = Policy(
    Scan.WATCHED, lock_seconds=2, model_seconds=2, is_resident=True, evidence_seconds=0.8, may_answer_early=True
)
FOR_HOOKS = Policy(Scan.NEVER, lock_seconds=1, model_seconds=None, looks_for_renames=False, evidence_seconds=0)
