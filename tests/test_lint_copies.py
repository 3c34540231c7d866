"""Rules that one tool wrote for many clients, or that come from outside the repository."""

import pytest

from tests.test_lint_precision import checks, lint

NAMES = (".claude/rules/api.md", ".cursor/rules/api.mdc", ".windsurf/rules/api.md")
HEADERS = ("---\nglobs: src/**\n---\n", "---\nalwaysApply: true\n---\n", "---\ntrigger: always_on\n---\n")


@pytest.mark.parametrize(
    ("folders", "bodies", "expected"),
    [
        (("", "", ""), ("Same", "Same", "Same"), []),
        (("", "", ""), ("One", "Two", "Three"), ["misread"]),
        (("", "web/", "api/"), ("Same", "Same", "Same"), ["misread"]),
    ],
)
def test_one_clients_fault_is_advice_only_among_true_copies(project, folders, bodies, expected):
    parts = zip(folders, NAMES, HEADERS, bodies, strict=True)
    files = {folder + name: header + body for folder, name, header, body in parts}
    assert checks(project, {**files, "src/a.py": ""}) == expected
    assert checks(project, with_advice=True) == ["misread"]


def test_a_fault_in_every_copy_is_a_finding(project):
    files = dict.fromkeys(NAMES, "\n---\nglobs: src/**\n---\nSame")
    found = lint(project, {**files, "src/a.py": ""})
    assert {finding.path for finding in found} == set(NAMES)


def test_a_stock_link_is_advice_unless_a_near_spelling_exists(project):
    assert checks(project, dict.fromkeys(NAMES, "See [it](docs/gide.md).")) == []
    fixes = {finding.fix for finding in lint(project, {"docs/guide.md": ""})}
    assert fixes == {"Correct or remove it; docs/guide.md (../../docs/guide.md from here) exists"}


def test_a_symlink_to_a_persons_own_rules_is_advice(project, tmp_path_factory):
    own = tmp_path_factory.mktemp("home") / "mine.md"
    own.write_text("Be brief.")
    (project.root / "CLAUDE.md").symlink_to(own)
    assert checks(project) == []
    assert checks(project, with_advice=True) == ["unreadable"]


def test_globs_that_count_on_one_absent_folder_are_one_finding(project):
    files = {f".claude/rules/{name}.md": f"---\npaths: ['src/{name}/*.ts']\n---\nText" for name in ("db", "ui")}
    [finding] = lint(project, {**files, "web/src/db/a.ts": "", "web/src/ui/a.ts": ""})
    assert finding.cause == "src/db/*.ts matches no file (likewise src/ui/*.ts at .claude/rules/ui.md:2)"
