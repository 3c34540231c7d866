"""What lint makes of a file that git saw go, by how it went and how the rule speaks of it."""

import pytest

from tests.test_lint_precision import checks, commit, delete, lint


@pytest.mark.parametrize(
    ("rule", "is_a_finding"),
    [
        ("Never import from a stray path (e.g. `lib/old.py`, `lib/cache.py`).", False),
        ("Follow our modules (e.g. `lib/cache.py`).", True),
        ("The script generates `lib/cache.py`.", False),
        ("Save the result to `lib/cache.py`.", False),
        ("Create entries with `lib/cache.py`.", True),
        ("# Recent changes\n\n## May\n\n- Sped up `lib/cache.py`.", False),
        ("# Logging\n\n- Goes through `lib/cache.py`.", True),
    ],
)
def test_a_deleted_file_is_a_finding_where_the_rule_counts_on_it(project, rule, is_a_finding):
    commit(project, {"AGENTS.md": rule, "lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    assert checks(project) == ["stale-reference"] * is_a_finding
    assert checks(project, with_advice=True) == ["stale-reference"]


def test_files_that_moved_together_are_one_finding(project):
    rule = "`refs/a.md`\n\n[b](refs/b.md)\n\n`refs/c.md`\n"
    commit(project, {"AGENTS.md": rule, **{f"refs/{name}.md": f"All about {name}\n" for name in "abc"}})
    (project.root / "docs").mkdir()
    project.git("mv", "refs/c.md", "docs/see.md")
    project.git("mv", "refs", "docs/pages")
    project.commit()
    found = [(finding.cause, finding.fix) for finding in lint(project)]
    assert found == [
        ("refs/a.md was renamed (likewise at AGENTS.md:3)", "Write docs/pages/a.md"),
        ("refs/c.md was renamed", "Write docs/see.md"),
    ]


def test_a_backup_is_not_a_new_name(project):
    commit(project, {"AGENTS.md": "See `src/app.js`.", "src/app.js": "x = 1\n"})
    project.git("mv", "src/app.js", "src/app.js.bak")
    project.commit()
    assert [finding.cause for finding in lint(project)] == ["src/app.js was deleted"]


def test_a_module_that_is_imported_as_before_is_advice(project):
    commit(project, {"AGENTS.md": "See `lib/cache.py`.", "lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    assert checks(project, {"lib/cache/__init__.py": "y = 2\n"}) == []
    assert checks(project, with_advice=True) == ["stale-reference"]
