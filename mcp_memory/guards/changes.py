"""What an edit tool does to a file, apart from any client's spelling."""

import os
from enum import Enum, auto

from mcp_memory.tuples import NamedTuple


class How(Enum):
    WRITE = auto()  # `new` is the whole file
    APPEND = auto()
    INSERT = auto()  # after the line numbered `at`
    REPLACE = auto()
    REPLACE_ALL = auto()
    HUNK = auto()  # whole lines, below the hunk before it and below the lines in `at`
    MOVE = auto()  # from the path `at`
    CELL = auto()  # `new` replaces the notebook's cell `at`, or is a new cell
    SKETCH = auto()  # parts of the new file, which the client fits in by itself


class FileEdit(NamedTuple):
    path: str
    how: How
    new: str = ""
    old: str = ""
    at: str = ""

    def starting_in(self, folder: str) -> "FileEdit":
        """With absolute paths."""
        placed = self._replace(path=os.path.normpath(os.path.join(folder, self.path)))
        if self.how == How.MOVE:
            return placed._replace(at=os.path.join(folder, self.at))
        return placed


class Writing(NamedTuple):
    """What a tool call shows of the text that it writes."""

    cwd: str = ""
    changes: tuple[FileEdit, ...] = ()
    command: str = ""
