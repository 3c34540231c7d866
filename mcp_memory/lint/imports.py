"""The check on `@path` imports."""

import posixpath
import re
from collections.abc import Iterator

from mcp_memory.errors import ProblemCode
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.repo.scope import parent
from mcp_memory.rules.locations import LOCATIONS

_LOOKS_LIKE_A_FILE = re.compile(r"\.\.?/.+|[\w./ -]+\.(?:md|mdc|txt|json|ya?ml|toml)")


def broken_imports(checkout: Checkout) -> Iterator[Fault]:
    for problem in checkout.problems:
        if problem.code == ProblemCode.BAD_IMPORT:
            yield Fault.of(problem)
    for rule in missing.prose_rules(checkout):
        if rule.dialect.imports is None:
            continue
        for written, line in rule.document.imports():
            if fault := _import_fault(checkout, rule, written, line):
                yield fault


def _import_fault(checkout: Checkout, rule: Rule, written: str, line: int) -> Fault | None:
    path = rule.file.real
    if written.startswith("~/"):
        # Teams do this on purpose, to give each member a file of their own.
        cause = f"The import @{written} exists on one machine only"
        return Fault(path, line, cause, _personal_fix(rule), is_advice=True)

    target, *other_readings = missing.readings(rule, written)
    if not _is_meant_as_a_file(checkout, written, target) or missing.may_exist(checkout, target):
        return None
    cause = "names no file from this folder"
    if target.startswith("../"):
        cause = "lies outside the repository"
    fix = "Correct or remove it"
    for reading in other_readings:
        if checkout.has(reading):
            fix = f"Write @{posixpath.relpath(reading, parent(path) or '.')}"
            break
    return Fault(path, line, f"The import @{written} {cause}, so it is skipped", fix, subject=target)


def _personal_fix(rule: Rule) -> str:
    for location in (*rule.dialect.locations, *LOCATIONS):
        if location.is_personal:
            return f"Move it to {location.path}"
    return "Remove it"


def _is_meant_as_a_file(checkout: Checkout, written: str, target: str) -> bool:
    """Without a known ending or a real folder, it is more likely a package or a handle."""
    if _LOOKS_LIKE_A_FILE.fullmatch(written):
        return True
    return "/" in written and "." in posixpath.basename(target) and checkout.has(parent(target))
