"""Working out what files will hold once a tool call's changes are made."""

import os

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.guards.changes import FileEdit, How
from mcp_memory.guards.content import notebooks
from mcp_memory.tuples import NamedTuple

_MAX_BYTES = 16 * 2**20


class EditedText(NamedTuple):
    before: str
    after: str
    is_whole: bool = True  # False for fragments, whose lines are not the file's


def outcomes(path: str, changes: list[FileEdit]) -> list[EditedText]:
    """For the file at `path`. A change that cannot be placed in it is judged by its own old and new text."""
    own = [_with_plain_line_ends(change) for change in changes if change.path == path]
    source = next((change.at for change in own if change.how == How.MOVE), path)
    before = _text_of(source)
    draft = _Draft(before)
    fragments = []
    for change in own:
        if change.how == How.CELL:
            fragments += _of_a_cell(before, change)
        elif change.how == How.SKETCH:
            fragments.append(_of_a_sketch(before, change))
        elif not draft.apply(change):
            fragments.append(EditedText(change.old, change.new, is_whole=False))
    if draft.text == before:
        return fragments
    return [EditedText(before, draft.text), *fragments]


def _with_plain_line_ends(change: FileEdit) -> FileEdit:
    old, new = (text.lstrip("\ufeff").replace("\r\n", "\n") for text in (change.old, change.new))
    return change._replace(old=old, new=new)


def _text_of(path: str) -> str:
    try:
        return files.read_text(path, _MAX_BYTES) if os.path.isfile(path) else ""
    except Unreadable:
        return ""


def _of_a_cell(notebook: str, change: FileEdit) -> list[EditedText]:
    cells = notebooks.cells_of(notebook)
    for cell in cells:
        if change.at in cell.names:
            return [EditedText(cell.source, change.new, is_whole=False)] if cell.is_code else []
    if change.at:
        # An editor may have names of its own for the cells.
        return [_of_a_sketch(notebooks.code_of(notebook), change)]
    return [EditedText("", change.new, is_whole=False)]


def _of_a_sketch(text: str, change: FileEdit) -> EditedText:
    """The lines that it shares with the file are there to show the place."""
    known = {line.strip() for line in text.split("\n")}
    shared = [line for line in change.new.split("\n") if line.strip() in known]
    return EditedText("\n".join(shared), change.new, is_whole=False)


class _Draft:
    def __init__(self, text: str) -> None:
        self.text = text
        self._next_line = 0  # where the search for a hunk begins

    def apply(self, change: FileEdit) -> bool:
        """False if its place is not found."""
        match change.how:
            case How.WRITE:
                self.text = change.new
            case How.APPEND:
                self.text += change.new
            case How.INSERT:
                return self._insert(change)
            case How.HUNK:
                return self._patch(change)
            case How.REPLACE | How.REPLACE_ALL:
                return self._replace(change)
        return True

    def _insert(self, change: FileEdit) -> bool:
        if not change.at.isdecimal():
            return False
        lines = self.text.split("\n")
        lines.insert(min(int(change.at), len(lines)), change.new.removesuffix("\n"))
        self.text = "\n".join(lines)
        return True

    def _replace(self, change: FileEdit) -> bool:
        # An empty old text stands for a new file.
        if change.old not in self.text or (self.text and not change.old):
            return False
        self.text = self.text.replace(change.old, change.new, -1 if change.how == How.REPLACE_ALL else 1)
        return True

    def _patch(self, change: FileEdit) -> bool:
        if not change.old:
            self.text = self.text.removesuffix("\n") + "\n" * bool(self.text) + change.new
            return True
        lines = self.text.split("\n")
        old, new = change.old.split("\n")[:-1], change.new.split("\n")[:-1]
        start = self._next_line
        for landmark in filter(None, change.at.split("\n")):
            start = _position(lines, [landmark], start) or start
        position = _position(lines, old, start)
        if position is None:
            return False
        lines[position : position + len(old)] = new
        self.text = "\n".join(lines)
        self._next_line = position + len(new)
        return True


def _position(lines: list[str], wanted: list[str], start: int) -> int | None:
    """As in the clients, spaces at the ends of lines count only if they can be matched."""
    for tidied in (str, str.rstrip, str.strip):
        text, sought = ("\n".join(["", *map(tidied, part), ""]) for part in (lines[start:], wanted))
        if (offset := text.find(sought)) >= 0:
            return start + text.count("\n", 0, offset)
    return None
