"""The recipe for a new dialect, followed on a copy of the package: one module, and its row in the table."""

import json

import pytest

from tests.support.extension import PackageCopy

TABLE = "rules/dialects/__init__.py"
SCOPED = """
    from mcp_memory.rules.dialects.base import Dialect, Location, SizeCap, Template

    DIALECT = Dialect(
        name="quince",
        locations=(Location(".quince/rules", suffixes=(".md",)),),
        scope_key="onlyFor",
        misnamed={r"\\.quince/rules/.+\\.txt": "Quince loads only .md files"},
        size_cap=SizeCap("Quince", 100),
        template=Template(".quince/rules/{name}.md", "onlyFor: {list}"),
    )
"""
PLAIN = """
    from mcp_memory.rules.dialects.base import Dialect, Location

    DIALECT = Dialect(name="quince", locations=(Location(".quince/rules", suffixes=(".md",)),))
"""


def package_with(module, folder):
    package = PackageCopy(folder)
    package.write_module("rules/dialects/quince.py", module)
    package.insert_row(TABLE, '"mcp_memory.rules.dialects.quince",', before="dialects.kiro")
    return package.env


@pytest.fixture(scope="module")
def scoped(tmp_path_factory):
    return package_with(SCOPED, tmp_path_factory.mktemp("scoped"))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return package_with(PLAIN, tmp_path_factory.mktemp("plain"))


@pytest.fixture
def orchard(project):
    project.write("src/a.py", "")
    project.write("src/b.ts", "")
    project.write(".quince/rules/jam.md", "---\nonlyFor: src/*.py\n---\nmarmalade\n")
    return project


def findings(project, env):
    found = json.loads(project.cli("lint", "--json", env=env).stdout)["findings"]
    return [(finding["path"], finding["check"], finding["fix"]) for finding in found]


def test_search_serves_its_rules_in_their_scope(orchard, scoped):
    assert "marmalade" in orchard.cli("search", "src/a.py", env=scoped).stdout
    assert "marmalade" not in orchard.cli("search", "src/b.ts", env=scoped).stdout


def test_explain_names_it(orchard, scoped):
    [rule] = json.loads(orchard.cli("explain", "src/a.py", "--json", env=scoped).stdout)["rules"]
    assert rule["dialect"] == "quince"
    assert rule["applies"]


def test_lint_checks_its_files(orchard, scoped):
    orchard.write(".quince/rules/borrowed.md", "---\npaths: src/*.py\n---\nText\n")
    orchard.write(".quince/rules/dead.md", "---\nonlyFor: srcs/*.py\n---\nText\n")
    orchard.write(".quince/rules/long.md", "word " * 30)
    orchard.write(".quince/rules/plain.txt", "Text\n")
    assert findings(orchard, scoped) == [
        (".quince/rules/borrowed.md", "misread", "Write `onlyFor:`"),
        (".quince/rules/dead.md", "dead-glob", "Correct or remove it; src exists"),
        (".quince/rules/long.md", "size-cap", "Split the file"),
        (".quince/rules/plain.txt", "never-loaded", "Rename or move it"),
    ]


def test_promote_writes_its_template(orchard, scoped):
    orchard.cli("promote", orchard.note("src/*.ts", "Keep it small.", title="Pool"), "--yes", env=scoped)
    assert orchard.read(".quince/rules/pool.md") == '---\nonlyFor: ["src/*.ts"]\n---\n\n## Pool\n\nKeep it small.\n'


def test_a_name_and_a_location_are_enough(orchard, plain):
    orchard.write(".quince/rules/borrowed.md", "---\npaths: src/*.py\n---\nText\n")
    assert "marmalade" in orchard.cli("search", "src/b.ts", env=plain).stdout
    assert [check for _, check, _ in findings(orchard, plain)] == ["misread"]
    promoted = orchard.cli("promote", orchard.note("src/*.ts", "Keep it small.", title="Pool"), "--yes", env=plain)
    assert ".claude/rules/pool.md" in promoted.stdout
