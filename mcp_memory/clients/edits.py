"""The arguments of the clients' edit tools. They differ in their names, and hardly in their meaning."""

from collections.abc import Iterator

from mcp_memory.clients.base import Json
from mcp_memory.guards.changes import FileEdit, How

_WHOLE = ("content", "contents", "file_text")
_OLD = ("old_string", "oldString", "old_str")
_NEW = ("new_string", "newString", "new_str", "insert_text")
_CELL = ("new_source", "newCode")


def changes_of(path: str, given: Json) -> Iterator[FileEdit]:
    edits = given.get("edits")
    for edit in edits if isinstance(edits, list) else [given]:
        if isinstance(edit, dict) and (change := _change(path, edit)):
            yield change


def _change(path: str, edit: Json) -> FileEdit | None:
    if (cell := _text(edit, _CELL)) is not None:
        return _in_a_notebook(path, edit, cell)
    if (whole := _text(edit, _WHOLE)) is not None:
        return FileEdit(path, How.WRITE, whole)
    if (sketch := _text(edit, ("code",))) is not None:
        return FileEdit(path, How.SKETCH, sketch)
    new, old = _text(edit, _NEW), _text(edit, _OLD)
    if new is None and old is None:
        return None
    if not old and "insert_line" in edit:
        return FileEdit(path, How.INSERT, new or "", at=str(edit["insert_line"]))
    return FileEdit(path, How.REPLACE_ALL if _is_for_all(edit) else How.REPLACE, new or "", old or "")


def _is_for_all(edit: Json) -> bool:
    if edit.get("expected_replacements") not in (None, 1):
        return True
    return any(edit.get(key) in (True, "true") for key in ("replace_all", "replaceAll", "allow_multiple"))


def _in_a_notebook(path: str, edit: Json, source: str) -> FileEdit | None:
    mode = edit.get("edit_mode") or edit.get("editType")
    if mode == "delete" or "markdown" in (edit.get("cell_type"), edit.get("language")):
        return None
    if mode == "insert":
        return FileEdit(path, How.CELL, source)
    return FileEdit(path, How.CELL, source, at=str(edit.get("cell_id") or edit.get("cellId") or "cell-0"))


def _text(edit: Json, keys: tuple[str, ...]) -> str | None:
    for value in map(edit.get, keys):
        if isinstance(value, list):
            return "\n".join(map(str, value))
        if value is not None:
            return str(value)
    return None
