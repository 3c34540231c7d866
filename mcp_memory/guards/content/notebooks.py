"""The code in a Jupyter notebook, which its file holds as JSON."""

import json

from mcp_memory.tuples import NamedTuple

EXTENSION = ".ipynb"


class Cell(NamedTuple):
    names: tuple[str, str]  # its id, and the name that its position gives it
    is_code: bool
    source: str


def cells_of(text: str) -> list[Cell]:
    try:
        return [_cell(number, cell) for number, cell in enumerate(json.loads(text)["cells"])]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _cell(number: int, cell: dict[str, str]) -> Cell:
    names = (str(cell.get("id")), f"cell-{number}")
    return Cell(names, cell.get("cell_type") == "code", "".join(cell["source"]))


def code_of(text: str) -> str:
    """Text that is no notebook is taken for the code of one cell."""
    cells = cells_of(text)
    if not cells:
        return text
    return "\n".join(cell.source for cell in cells if cell.is_code)


def line_in_file(text: str, code: str) -> int | None:
    """The first line of the notebook's file that holds this line of code."""
    for is_ascii in (False, True):
        position = text.find(json.dumps(code, ensure_ascii=is_ascii)[1:-1])
        if position >= 0:
            return text.count("\n", 0, position) + 1
    return None
