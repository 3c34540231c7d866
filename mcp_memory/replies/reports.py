"""The text and data of `explain`, `journal`, `index` and `doctor`."""

from mcp_memory.errors import Problem
from mcp_memory.replies import data
from mcp_memory.reports.results import Diagnosis, Explanation, IndexReport, Timeline
from mcp_memory.text.characters import one_line, spelled_out
from mcp_memory.text.plurals import counted

_COLUMN = 8


def explanation(found: Explanation) -> str:
    lines = [f"Memory for {found.target}"]
    for heading, applies in (("Applies, nearest first", True), ("Does not apply", False)):
        rows = [f"{rule.name}: {rule.reason}" for rule in found.rules if rule.applies == applies]
        for scope in found.notes:
            if scope.applies == applies:
                rows.append(f"{counted(len(scope.notes), 'note')} on {scope.name}: {scope.reason}")
        lines += _indented(heading, rows or ["nothing"])
    if found.problems:
        lines += _indented("Problems", list(map(str, found.problems)))
    return "\n".join(lines)


def _indented(heading: str, rows: list[str]) -> list[str]:
    return ["", heading, *(f"  {one_line(row)}" for row in rows)]


def explanation_as_data(found: Explanation) -> data.Json:
    return {
        "file": str(found.target),
        "rules": data.records(found.rules),
        "notes": data.records(found.notes),
        "problems": data.problems(found.problems),
    }


def timeline(found: Timeline) -> str:
    lines = []
    day = ""
    for entry in found.entries:
        note = entry.note
        if note.day != day:
            day = note.day
            lines.append(day)
        lines.append(f"  {entry.time}  {note.id}  {', '.join(note.scope)}: {note.title}")
        text = f"{note.symptom or ''}\n{note.body}".strip()
        lines += [f"{'':9}{line}" for line in text.splitlines()]
    if not lines:
        lines.append(f"No entries from {found.first_day} to {found.last_day}.")
    return spelled_out("\n".join(lines + _problem_lines(found.problems)))


def timeline_as_data(found: Timeline) -> data.Json:
    entries = [data.note(entry) | {"time": entry.time, "content": entry.body} for entry in found.entries]
    return {"entries": entries, "problems": data.problems(found.problems)}


def _problem_lines(problems: list[Problem]) -> list[str]:
    return [one_line(f"Problem: {problem}") for problem in problems]


def indexed(report: IndexReport) -> str:
    passages = counted(report.passages, "passage")
    first = f"Indexed {passages} from {counted(report.rule_files, 'rule file')}, and {counted(report.notes, 'note')}."
    return "\n".join([first, _how_search_works(report), *_problem_lines(report.problems)])


def indexed_as_data(report: IndexReport) -> data.Json:
    return {
        "passages": report.passages,
        "rule_files": report.rule_files,
        "notes": report.notes,
        "embeddings": _how_search_works(report),
        "problems": data.problems(report.problems),
    }


def _how_search_works(report: IndexReport) -> str:
    if report.model:
        new = counted(report.new_embeddings, "new embedding")
        return f"Search is by keywords and meaning ({report.model}); {new}."
    if report.model_fault:
        return f"Search is by keywords alone. {report.model_fault}"
    return "Search is by keywords alone: embeddings are switched off."


def diagnoses(found: list[Diagnosis]) -> str:
    lines = []
    for diagnosis in found:
        lines.append(f"{diagnosis.status:{_COLUMN}}" + one_line(f"{diagnosis.subject}: {diagnosis.finding}"))
        if diagnosis.fix:
            lines.append(" " * _COLUMN + one_line(diagnosis.fix))
    return "\n".join(lines)
