"""A branch's report as Markdown. Titles and paths stay text: they link nowhere and mention nobody."""

import re

from mcp_memory.guards.objections import Objection
from mcp_memory.replies import data
from mcp_memory.reports.results import BranchReport, BranchRow
from mcp_memory.text.characters import one_line
from mcp_memory.text.plurals import counted, first_few

_FILES_NAMED = 3
_MAX_ROWS = 50


def render(report: BranchReport) -> str:
    total = len(report.changed)
    parts = [
        f"### Memory for {counted(total, 'changed file')}",
        _section("Notes that this change makes stale", report.stale, total),
        _section("Rules that apply", report.rules, total),
        _section("Notes that apply", report.notes, total),
    ]
    if report.breaches:
        parts.insert(1, _listed("Breaches of guards", list(map(_breach, report.breaches))))
    return "\n\n".join(parts)


def as_data(report: BranchReport) -> data.Json:
    return {
        "changed": report.changed,
        "rules": data.records(report.rules),
        "notes": data.records(report.notes),
        "stale": data.records(report.stale),
        "breaches": data.records(report.breaches),
    }


def _section(heading: str, rows: list[BranchRow], total: int) -> str:
    return _listed(heading, [_row(row, total) for row in rows])


def _listed(heading: str, rows: list[str]) -> str:
    lines = rows[:_MAX_ROWS]
    if len(rows) > _MAX_ROWS:
        lines.append(f"- and {len(rows) - _MAX_ROWS} more")
    return f"**{heading}**\n\n" + ("\n".join(lines) or "None.")


def _breach(breach: Objection) -> str:
    place = _code(f"{breach.path}:{breach.line}")
    explanation = _code(f"{breach.cause}. {breach.reason}".strip())
    return f"- {place} ({_code(breach.guard)}): {explanation}"


def _row(row: BranchRow, total: int) -> str:
    text = f"- {_code(row.path)}"
    if remark := re.sub(r"[^\w ,().-]", "", row.remark):
        text += f" ({_code(row.title)}, {remark})"
    return f"{text}: {_files(row.files, total)}"


def _files(files: list[str], total: int) -> str:
    if len(files) == total > 1:
        return "every changed file"
    return first_few([_code(file) for file in files], _FILES_NAMED)


def _code(text: str) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    if not longest_run:
        return f"`{one_line(text)}`"
    fence = "`" * (longest_run + 1)
    return f"{fence} {one_line(text)} {fence}"
