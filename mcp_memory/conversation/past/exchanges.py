"""A conversation's requests, and which of them to keep when there are too many."""

from dataclasses import dataclass, field
from datetime import datetime

_MAX_KEPT = 40


@dataclass(eq=False)
class Exchange:
    """A prompt, and all that followed until the next."""

    at: datetime
    prompt: str = ""
    is_a_correction: bool = False
    is_new: bool = False  # it has a turn that no earlier import has seen
    reply: str = ""
    worked_in: dict[str, None] = field(default_factory=dict)
    read_in: dict[str, None] = field(default_factory=dict)
    has_edited: bool = False
    has_failed: bool = False
    was_corrected: bool = False


@dataclass
class Shortlist:
    """In the order in which they were made."""

    kept: list[Exchange] = field(default_factory=list)
    left_out: int = 0

    def add(self, exchange: Exchange) -> None:
        self.kept.append(exchange)
        if len(self.kept) > _MAX_KEPT:
            dropped = least_telling(self.kept)
            self.kept.remove(dropped)
            self.left_out += bool(dropped.prompt)


def least_telling(exchanges: list[Exchange]) -> Exchange:
    """The first names the task, and the last and the last to do work say how it ended, so those go last."""
    ends = [exchanges[0], exchanges[-1], *[one for one in exchanges if one.worked_in][-1:]]

    def worth(one: Exchange) -> tuple[bool, int, int]:
        signs = one.has_edited + one.has_failed + one.was_corrected + one.is_a_correction
        return one in ends, signs, len(one.prompt)

    return min(exchanges, key=worth)
