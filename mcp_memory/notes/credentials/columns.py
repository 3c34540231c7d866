"""Values under the name of a secret: in a Markdown table, in CSV or in an SQL insert."""

import re
from collections.abc import Iterator

from mcp_memory.notes.credentials import named
from mcp_memory.notes.credentials.values import Holds, Sureness, Suspect

_INSERT = r"(?i)\(([\w\s,`\"]{1,300})\)\s{0,9}values\s{0,9}\(([^\n]{1,600}?)\)\s{0,9}(?:[;,\"`]|$)"
_CSV_HEADINGS = r"\w{1,30}(?:,\w{1,30}){1,30}"
_MAX_HEADING_CHARS = 30


def candidates(text: str, lowered: str) -> Iterator[Suspect]:
    if "values" in lowered:
        for found in re.finditer(_INSERT, text):
            yield from _in_row(_secret_columns(found[1].split(",")), found[2].split(","), found.start(2))
    if "\n" in text:
        yield from _in_tables(text)


def _in_tables(text: str) -> Iterator[Suspect]:
    separator = None
    columns: dict[int, Holds] = {}
    start = 0
    for line in text.split("\n"):
        if separator and separator in line:
            yield from _in_row(columns, line.split(separator), start)
        elif separator := _separator_of_headings(line):
            columns = _secret_columns(line.split(separator))
        start += len(line) + 1


def _separator_of_headings(line: str) -> str | None:
    if "|" in line:
        return "|"
    if "," in line and re.fullmatch(_CSV_HEADINGS, line):
        return ","
    return None


def _secret_columns(headings: list[str]) -> dict[int, Holds]:
    columns = {}
    for position, heading in enumerate(map(_bare, headings)):
        if len(heading) <= _MAX_HEADING_CHARS and (holds := named.held_under(heading)):
            columns[position] = holds
    return columns


def _in_row(columns: dict[int, Holds], cells: list[str], start: int) -> Iterator[Suspect]:
    for position, cell in enumerate(map(_bare, cells)):
        if position not in columns or " " in cell:
            continue
        holds = columns[position]
        # Tables of tokens and keys are more often about a tokenizer or a theme.
        sureness = Sureness.LITERAL if holds == Holds.PASSWORD else Sureness.LOOSE
        yield Suspect("secret in a table", start, cell, holds, sureness)


def _bare(cell: str) -> str:
    return cell.strip().strip("`'\"").removeprefix("**").removesuffix("**")
