"""Findings as text, JSON, SARIF and GitHub annotations."""

import json
from collections.abc import Callable

from mcp_memory.lint import Finding
from mcp_memory.lint.places import from_git_root
from mcp_memory.lint.sarif import as_sarif
from mcp_memory.repo.repo import Repo
from mcp_memory.text.ci_logs import escaped_for_github, inert_in_a_log


def _text(findings: list[Finding], _repo: Repo) -> str:
    lines = []
    for finding in findings:
        lines.append(inert_in_a_log(f"{finding.path}:{finding.line}: {finding.check}: {finding.message}"))
    lines.append(_total(len(findings)))
    return "\n".join(lines)


def _total(count: int) -> str:
    if count == 1:
        return "1 finding."
    return f"{count or 'No'} findings."


def _json(findings: list[Finding], _repo: Repo) -> str:
    return json.dumps({"findings": [finding._asdict() for finding in findings]}, indent=2, ensure_ascii=False)


def _github(findings: list[Finding], repo: Repo) -> str:
    lines = []
    for finding in findings:
        path = escaped_for_github(from_git_root(repo, finding.path), also=":,")
        message = escaped_for_github(finding.message)
        title = escaped_for_github(finding.check, also=":,")
        lines.append(f"::error file={path},line={finding.line},title={title}::{message}")
    return "\n".join(lines)


FORMATS: dict[str, Callable[[list[Finding], Repo], str]] = {
    "text": _text,
    "json": _json,
    "sarif": as_sarif,
    "github": _github,
}
