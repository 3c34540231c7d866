"""The check on `@path` imports."""

import os
import posixpath
import re
from collections.abc import Iterator

from mcp_memory.errors import ProblemCode
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.lint.places import from_git_root
from mcp_memory.repo.scope import folder_scope, lineage, parent
from mcp_memory.rules.locations import LOCATIONS
from mcp_memory.rules.passages import Mention

_LOOKS_LIKE_A_FILE = re.compile(r"\.\.?/.+|[\w./ -]+\.(?:md|mdc|txt|json|ya?ml|toml)")


def broken_imports(checkout: Checkout) -> Iterator[Fault]:
    for problem in checkout.problems:
        if problem.code == ProblemCode.BAD_IMPORT:
            yield Fault.of(problem)
    for rule in missing.prose_rules(checkout):
        if rule.dialect.imports is None:
            continue
        for mention in rule.document.mentions():
            if _is_a_folder_or_glob(checkout, rule, mention):
                continue
            if fault := _import_fault(checkout, rule, mention.path, mention.line):
                yield fault


def _is_a_folder_or_glob(checkout: Checkout, rule: Rule, mention: Mention) -> bool:
    """It only points somewhere. Nobody expects it to be loaded."""
    if mention.path.endswith("/") or mention.word.removeprefix(mention.path).startswith(("*.", "-*")):
        return True
    return any(os.path.isdir(checkout.repo.absolute(path)) for path in missing.readings(rule, mention.path))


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
    if missing.is_outside(from_git_root(checkout.repo, target)):
        cause = "lies outside the repository"
    cause = f"The import @{written} {cause}, so it is skipped"
    fault = Fault(path, line, cause, "Correct or remove it", subject=target, named=f"@{written}")
    if missing.once_tracked(checkout, [target]) and (new := missing.new_name(checkout, target)):
        return fault._replace(fix=f"It was renamed. Write @{missing.from_rule(rule, new)}")
    meant = next(filter(checkout.has, other_readings), None)
    if meant is None:
        return fault
    if _is_loaded_with(checkout, rule, meant):
        return fault._replace(fix=f"Remove the @, since {meant} is loaded anyway", is_advice=True)
    # All that one file writes as if from another folder are one mistake.
    fix = f"Write @{missing.from_rule(rule, meant)}, or drop the @ if it need not be loaded each time"
    return fault._replace(fix=fix, subject=f"/{path}")


def _is_loaded_with(checkout: Checkout, rule: Rule, path: str) -> bool:
    """Whether the rule's client loads `path` wherever it loads the rule, or by globs of its own."""
    wide_enough = [rule.file.scope, *map(folder_scope, lineage(rule.base))]
    for other in checkout.rules:
        is_loaded = other.dialect is rule.dialect and other.file.is_automatic and other.file.native
        is_beside_it = other.is_in_rule_folder and other.base == rule.base
        if is_loaded and other.file.real == path and (is_beside_it or other.file.scope in wide_enough):
            return True
    return False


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
