"""Rules about the code itself that neither ruff nor import-linter can state."""

import ast
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

from mcp_memory.cli import COMMANDS, GROUPS, cli
from mcp_memory.guards import protection

ROOT = Path(__file__).parents[1]
SOURCES = {file: ast.parse(file.read_text(encoding="utf-8")) for file in (ROOT / "mcp_memory").rglob("*.py")}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def imported_packages():
    for tree in SOURCES.values():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def plain(name):
    return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")


def test_every_imported_package_is_declared_and_every_declared_one_is_imported():
    loaded_by_name = {"tree_sitter_bash", "tree_sitter_pwsh"}
    outside = {*imported_packages(), *loaded_by_name} - sys.stdlib_module_names - {"mcp_memory"}
    installed = packages_distributions()
    used = {plain(installed.get(package, [package])[0]) for package in outside}
    only_held_back = {"cryptography"}  # another dependency's, bounded so that Intel Macs get a build
    assert used == set(map(plain, PROJECT["project"]["dependencies"])) - only_held_back


def test_every_module_of_the_index_is_either_public_or_protected():
    [contract] = [each for each in PROJECT["tool"]["importlinter"]["contracts"] if "one door" in each["name"]]
    protected = {name.rpartition(".")[2] for name in contract["protected_modules"]}
    modules = {file.stem for file in (ROOT / "mcp_memory/index").glob("[a-z]*.py")}
    assert modules - protected == {"entries", "index", "keywords", "policy", "selection", "terms"}


def test_no_two_public_classes_share_a_name():
    nodes = [node for tree in SOURCES.values() for node in tree.body]
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_each_command_has_its_own_name():
    assert [cli.get_command(None, name).name for name in COMMANDS] == list(COMMANDS)


def test_the_built_in_guard_names_real_commands_and_flags():
    assert set(GROUPS["Decide about notes"]) <= set(protection.DECIDING_COMMANDS) <= set(COMMANDS)
    for name, flags in protection.DECIDING_FLAGS.items():
        assert set(flags) <= {flag for option in cli.get_command(None, name).params for flag in option.opts}
