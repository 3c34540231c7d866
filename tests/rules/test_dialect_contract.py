"""What every dialect in the table must honour."""

import pkgutil
import subprocess
import sys

import pytest

from mcp_memory.notes.record import Note
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.repo import Repo
from mcp_memory.review.draft_rule import draft_rule
from mcp_memory.rules import dialects, locations
from mcp_memory.rules.dialects import DIALECTS
from mcp_memory.rules.discovery import read_folders

FILES = ["top.py", "pkg/src/a.py", "pkg/src/b.ts", "pkg/src/deep/c.py", "pkg/src-2/a.py", "other/a.py"]


def each_dialect(having="name"):
    chosen = [dialect for dialect in DIALECTS if getattr(dialect, having)]
    return pytest.mark.parametrize("dialect", chosen, ids=lambda dialect: dialect.name)


def each_location(having="path"):
    cases = []
    for dialect in DIALECTS:
        for location in dialect.locations:
            if getattr(location, having):
                cases.append(pytest.param(dialect, location, id=f"{dialect.name}:{paths_at(location)[0]}"))
    return pytest.mark.parametrize(("dialect", "location"), cases)


def paths_at(location):
    return [f"{location.path}/deep/x{suffix}" for suffix in location.suffixes] or [location.path]


def rules_in(project, base=""):
    return read_folders(Repo(str(project.root)), [base])[base]


def promote(project, dialect, scope):
    """Write a rule as `promote` does in a repository that uses `dialect`, and return its path."""
    seed = project.write(paths_at(dialect.locations[0])[0], "Text")
    rule_files = rules_in(project).files
    seed.unlink()
    note = Note("n-0123456789", "Jam", "marmalade", tuple(scope), "2026-01-01")
    patch, _ = draft_rule(Repo(str(project.root)), note, note_scope(scope), rule_files)
    patch.apply()
    return patch.name


@pytest.fixture
def sources(project):
    for path in FILES:
        project.write(path, "")
    return project


@each_location()
def test_a_location_is_served_in_its_base_and_not_next_door(project, agent, dialect, location):
    paths = [f"pkg/{path}" for path in paths_at(location)]
    for path in paths:
        project.write(path, f"marmalade from {path}")
    inside = agent.search("pkg/src/a.py", "marmalade")
    assert [path for path in paths if f"from {path}" in inside] == paths
    assert "marmalade from" not in agent.search("pkg-2/a.py", "marmalade")
    assert {file.dialect for file in rules_in(project, "pkg").files} == {dialect.name}


@each_location()
def test_a_location_is_known_by_its_path_alone(dialect, location):
    for path in paths_at(location):
        assert locations.holds_rules(f"pkg/{path}")
        assert locations.rule_folders([f"pkg/{path}"]) == {"pkg"}
        assert locations.is_personal(f"pkg/{path}") == location.is_personal


@each_location()
def test_a_plain_rule_is_lint_clean(project, agent, dialect, location):
    project.write(paths_at(location)[0], "Be kind.\n")
    assert agent.person.lint() == []


@each_location()
def test_an_ignored_file_is_served_as_personal(project, dialect, location):
    project.write(".gitignore", location.path)
    project.write(paths_at(location)[0], "Text")
    assert [file.personal for file in rules_in(project).files] == [True]


@each_location()
def test_imports_are_followed_as_far_as_the_dialect_says(project, dialect, location):
    project.write(paths_at(location)[0], f"@{project.root.as_posix()}/1.md")
    for hop in range(1, 10):
        project.write(f"{hop}.md", f"@{hop + 1}.md")
    imported = [file for file in rules_in(project).files if file.importer]
    if dialect.imports is None:
        assert imported == []
        return
    assert len(imported) == dialect.imports.hops
    assert sum(file.native for file in imported) == dialect.imports.client_hops


@each_location(having="suffixes")
def test_a_scope_that_cannot_be_read_withholds_the_rule(project, dialect, location):
    path = paths_at(location)[0]
    project.write(path, f"---\n{dialect.scope_key or 'paths'}: src/{{a,b\n---\nText")
    found = rules_in(project)
    assert found.files == ()
    assert [problem.path for problem, _ in found.problems] == [path]


@each_location(having="replaces")
def test_a_file_replaces_another_only_while_it_holds_text(project, dialect, location):
    project.write(location.replaces, "usual")
    path = paths_at(location)[0]
    project.write(path, "special")
    assert [file.path for file in rules_in(project).files] == [path]
    project.write(path, "")
    assert location.replaces in [file.path for file in rules_in(project).files]


@each_dialect(having="template")
@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (["pkg/src/*.py"], ["pkg/src/a.py"]),
        (["pkg/src/**"], ["pkg/src/a.py", "pkg/src/b.ts", "pkg/src/deep/c.py"]),
        (["top.py", "**/*.ts"], ["top.py", "pkg/src/b.ts"]),
    ],
)
def test_its_template_reads_back_as_the_scope_and_is_lint_clean(sources, agent, dialect, scope, expected):
    assert promote(sources, dialect, scope) == dialect.template.path.format(name="jam")
    assert [path for path in FILES if "marmalade" in agent.search(path)] == expected
    assert agent.person.lint() == []


@each_dialect(having="lone_file")
def test_its_lone_file_takes_a_rule_for_a_folder(sources, agent, dialect):
    assert promote(sources, dialect, ["other"]) == f"other/{dialect.lone_file}"
    assert [path for path in FILES if "marmalade" in agent.search(path)] == ["other/a.py"]


@each_dialect(having="size_cap")
def test_a_file_past_its_size_cap_is_reported(project, agent, dialect):
    file = project.write(paths_at(dialect.locations[0])[0], "x" * dialect.size_cap.limit)
    project.write(f"we-use-{dialect.size_cap.client}.txt", "")
    assert agent.person.lint() == []
    file.write_text("x" * (dialect.size_cap.limit + 1))
    assert [finding.check for finding in agent.person.lint()] == ["size-cap"]


def test_the_table_lists_each_module_once_under_its_name():
    modules = [module.name for module in pkgutil.iter_modules(dialects.__path__) if module.name != "base"]
    assert sorted(dialect.name for dialect in DIALECTS) == sorted(modules)


def test_the_table_can_be_imported_without_a_parser():
    code = "import sys, mcp_memory.rules.locations, mcp_memory.rules.record; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"markdown_it", "pathspec", "yaml", "pydantic", "mcp_memory.rules.header", "mcp_memory.repo.globs"}
    assert heavy.intersection(loaded) == set()
