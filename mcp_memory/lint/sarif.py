"""Findings as SARIF 2.1.0, with each field that GitHub's code scanning requires."""

import json
from typing import Any
from urllib.parse import quote

from mcp_memory import __version__
from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.lint import CHECKS, Finding
from mcp_memory.lint.places import from_git_root
from mcp_memory.repo.repo import Repo

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# GitHub's upload action computes this hash too, and warns of each result whose own differs.
_HASHED_UNITS = 100
_HASH_BASE = 37
_HASH_MODULUS = 2**64
_END_OF_FILE = 0xFFFF


def as_sarif(findings: list[Finding], repo: Repo) -> str:
    names = [*CHECKS, *sorted({finding.check for finding in findings} - CHECKS.keys())]
    driver = {"name": "mcp-memory", "version": __version__, "rules": [_rule(name) for name in names]}
    sources = {path: _Source(repo, path) for path in {finding.path for finding in findings}}
    run = {
        "tool": {"driver": driver},
        "columnKind": "utf16CodeUnits",
        "results": [_result(finding, sources[finding.path]) for finding in findings],
    }
    return json.dumps({"version": "2.1.0", "$schema": _SCHEMA, "runs": [run]}, indent=2)


def _rule(name: str) -> dict[str, Any]:
    if name in CHECKS:
        about = CHECKS[name].about
        why = "`mcp-memory lint` checks what coding agents are told. Each result gives its cause and a fix."
        way_out = f'To switch this check off, add "{name}" to lint_ignore in .memory/config.toml.'
    else:
        about = f"A breach of the guard {name}."
        why = "`mcp-memory check` found something in the change that this repository forbids."
        way_out = "The guard and its reason are in .memory/guards.toml."
    return {
        "id": name,
        "shortDescription": {"text": about},
        "fullDescription": {"text": f"{about} {why}"},
        "help": {"text": f"{why} {way_out}"},
        "defaultConfiguration": {"level": _level(name)},
    }


def _level(name: str) -> str:
    if name == "secret" or name not in CHECKS:
        return "error"
    return "warning"


class _Source:
    """The file that a finding lies in."""

    def __init__(self, repo: Repo, path: str) -> None:
        self.uri = quote(from_git_root(repo, path), errors="surrogateescape")
        self._lines = _text_of(repo, path).split("\n")

    def region(self, line: int) -> dict[str, int]:
        text = "".join(self._lines[line - 1 : line])
        return {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": len(_utf16_units(text)) + 1}

    def fingerprint(self, line: int) -> str:
        """It stays the same when lines come or go above. The count tells equal places in one file apart."""
        window = self._window(line)
        earlier = sum(self._window(above) == window for above in range(1, line))
        units = [*_utf16_units(window), _END_OF_FILE, *[0] * _HASHED_UNITS]
        value = 0
        for unit in units[:_HASHED_UNITS]:
            value = (value * _HASH_BASE + unit) % _HASH_MODULUS
        return f"{value:x}:{earlier + 1}"

    def _window(self, line: int) -> str:
        """The text that is hashed for a line: what follows its start, without spaces and tabs."""
        following = "\n".join(self._lines[line - 1 : line + _HASHED_UNITS])
        return following.replace(" ", "").replace("\t", "")[:_HASHED_UNITS]


def _text_of(repo: Repo, path: str) -> str:
    """Empty for a file that is gone, is not text, or lies outside the project."""
    if repo.real(path) is None:
        return ""
    try:
        return files.read_text(repo.absolute(path))
    except Unreadable:
        return ""


def _utf16_units(text: str) -> list[int]:
    return list(memoryview(text.encode("utf-16", errors="replace")).cast("H"))[1:]  # less the byte order mark


def _result(finding: Finding, source: _Source) -> dict[str, Any]:
    line = max(finding.line, 1)
    place = {"artifactLocation": {"uri": source.uri}, "region": source.region(line)}
    return {
        "ruleId": finding.check,
        "level": _level(finding.check),
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": source.fingerprint(line)},
    }
