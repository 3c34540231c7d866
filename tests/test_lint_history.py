"""What lint makes of a file that git saw go, by how it went and how the rule speaks of it."""

import pytest

from tests.test_lint_precision import checks, commit, delete, lint

LIKEWISE = "Mend the others in the same way"


@pytest.mark.parametrize(
    ("rule", "is_a_finding"),
    [
        ("Never import from a stray path (e.g. `lib/old.py`, `lib/cache.py`).", False),
        ("Follow our modules (e.g. `lib/cache.py`).", True),
        ("The script generates `lib/cache.py`.", False),
        ("Save the result to `lib/cache.py`.", False),
        ("Create entries with `lib/cache.py`.", True),
        ("# Recent changes\n\n## May\n\n- Sped up `lib/cache.py`.", False),
        ("# Files modified\n\n- `lib/cache.py`", False),
        ("# Changelog generator\n\nIt starts in `lib/cache.py`.", True),
        ("# Before marking a task completed\n\nRun `lib/cache.py`.", True),
        ("Don't write raw SQL, use a store like `lib/cache.py`.", True),
        ("- Generate: `lib/cache.py`", True),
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
        ("refs/a.md was renamed (likewise refs/b.md at AGENTS.md:3)", f"Write docs/pages/a.md. {LIKEWISE}"),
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


def rename(project, old, new):
    (project.root / new).parent.mkdir(exist_ok=True)
    project.git("mv", old, new)
    project.commit()


def test_a_line_that_came_before_its_file_is_stale_once_the_file_goes(project):
    commit(project, {"AGENTS.md": "Run `lib/cache.py`."})
    commit(project, {"lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    assert checks(project) == ["stale-reference"]


def test_a_link_to_a_file_that_has_existed_is_not_planned(project):
    commit(project, {"AGENTS.md": "See [the API](docs/api.md) for the todo routes.", "docs/api.md": "Routes\n"})
    delete(project, "docs/api.md")
    assert checks(project) == ["broken-link"]


def test_a_page_that_became_a_folder_is_a_finding(project):
    commit(project, {"AGENTS.md": "Read `docs/api.md`.", "docs/api.md": "Routes\n"})
    delete(project, "docs/api.md")
    assert [finding.fix for finding in lint(project, {"docs/api/index.md": "All routes"})] == ["Write docs/api/"]


def test_files_that_moved_together_are_all_named_even_on_one_line(project):
    commit(project, {"AGENTS.md": "Read `src/a.py` and `src/b.py`.", "src/a.py": "a = 1\n", "src/b.py": "b = 2\n"})
    rename(project, "src", "lib")
    assert [finding.cause for finding in lint(project)] == ["src/a.py was renamed (likewise src/b.py)"]


@pytest.mark.parametrize(
    ("rule", "text", "old", "new", "fix"),
    [
        ("AGENTS.md", "Run `bin/setup`.", "bin/setup", "bin/setup.sh", "Write bin/setup.sh"),
        ("web/AGENTS.md", "[It](a.md)", "web/a.md", "web/b.md", "It is now web/b.md (b.md from here)"),
        ("web/AGENTS.md", "[It](mdc:web/a.md)", "web/a.md", "web/b.md", "It is now web/b.md"),
        ("AGENTS.md", "See `src/game.c`.", "src/game.c", "src/game/game.c", "Write src/game/game.c"),
        ("web/CLAUDE.md", "@a.md", "web/a.md", "b.md", "It was renamed. Write @../b.md"),
    ],
)
def test_the_fix_gives_the_new_name_as_the_rule_must_write_it(project, rule, text, old, new, fix):
    commit(project, {rule: text, old: "Some text\n"})
    rename(project, old, new)
    assert [finding.fix for finding in lint(project)] == [fix]


def test_a_rule_that_lost_its_capitals_is_to_be_renamed_back(project):
    commit(project, {"AGENTS.md": "See `web/AGENTS.md`.", "web/AGENTS.md": "Use pnpm.\n"})
    rename(project, "web/AGENTS.md", "web/agents.md")
    fixes = [finding.fix for finding in lint(project)]
    assert fixes == ["Rename web/agents.md back, since clients skip it", "Rename it to AGENTS.md"]


@pytest.mark.parametrize(("namesake", "hint"), [("docs/guides/setup.md", True), ("web/setup.md", False)])
def test_a_deleted_files_namesake_is_offered_if_it_is_near(project, namesake, hint):
    commit(project, {"AGENTS.md": "See `docs/setup.md`.", "docs/setup.md": "Old\n"})
    delete(project, "docs/setup.md")
    [finding] = lint(project, {namesake: "New"})
    assert (namesake in finding.fix) == hint
