import base64
import json
import random

import pytest

from mcp_memory.curator import Curator
from mcp_memory.intake import proposals, write_ups
from mcp_memory.notes.ids import derived_id
from mcp_memory.replies import imports
from mcp_memory.repo.repo import Repo
from tests.support import Agent, Project

PATH = "docs/solutions/lock.md"
SOLUTION = (
    "---\ntitle: The job hangs\nsymptoms: [deadlock detected]\n---\n## Problem\nIt hangs in `take_rows`.\n\n"
    "## Cause\nTwo workers take rows in opposite order.\n\n## Fix\nSort by id before updating.\n"
)


def run(project, path=None):
    return Curator(Repo(str(project.root))).import_from(path and str(path), None, False)


def outcomes(project, path=None):
    return [result.outcome for result in run(project, path)]


def live(project):
    notes = json.loads(project.cli("list", "--json").stdout)["notes"]
    return [note for note in notes if note["status"] in ("candidate", "active", "stale")]


def test_an_edit_flags_a_write_ups_note_and_importing_again_replaces_it(project):
    project.write(PATH, SOLUTION)
    project.commit()
    [first] = run(project)
    before = Agent(project).get(first.id, PATH)
    assert "deadlock detected" in before and "Sort by id" in before and "evidence changed" not in before
    for text in (SOLUTION.replace("Sort by id before updating.", "Lock the table."), SOLUTION):
        project.write(PATH, text)
        assert "evidence changed" in Agent(project).get(live(project)[0]["id"], PATH)
        [result] = run(project)
        assert [note["id"] for note in live(project)] == [result.id]
        assert outcomes(project) == ["known"]


def test_approving_a_replacement_retires_the_approved_note(project):
    project.write(PATH, SOLUTION)
    project.cli("approve", run(project)[0].id)
    project.write(PATH, SOLUTION.replace("by id", "by key"))
    [second] = run(project)
    project.cli("approve", second.id)
    assert [note["id"] for note in live(project)] == [second.id]


def test_a_superseded_decision_is_named_and_its_proposal_withdrawn(project):
    text = "# Use queues\n\n## Status\n\n{}\n\n## Decision\nWrites go through a queue.\n"
    project.write("docs/adr/0001-queues.md", text.format("Accepted"))
    assert write_ups.found_in(Repo(str(project.root))) == ["docs/adr/0001-queues.md"]
    assert outcomes(project) == ["new"]
    project.write("docs/adr/0001-queues.md", text.format("Superseded by 0002"))
    done = project.cli("import")
    assert done.returncode == 0 and "0001-queues.md: It is superseded" in done.stdout
    assert not live(project)


def test_what_the_first_release_cut_up_does_not_come_in_again(project):
    for title, body in {"Problem": "It hangs.", "Fix": "Sort by id."}.items():
        project.note(".", body, title, id=derived_id("import", title, body))
    assert outcomes(project, project.write(PATH, "## Problem\nIt hangs.\n\n## Fix\nSort by id.\n")) == ["known"]


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("The pool in services/api/app/db.py must stay small.", "services/api"),
        ("Close each pool, e.g. the one in services/api/app/db.py.", "."),
        ("Indent with two spaces. The formatter skips apps/web/build.", "."),
    ],
)
def test_only_what_a_lesson_is_about_sets_its_scope(monorepo, text, scope):
    [result] = run(monorepo, monorepo.write("tasks/lessons.md", f"# Lessons\n\n## A lesson\n{text}\n"))
    assert result.scope == (scope,)


def test_a_daily_log_goes_to_the_journal_once(project, tmp_path):
    source = Project(tmp_path / "source")
    source.write("memory/2026-03-02.md", "## Done\n- Header colour\n- Footer link\n")
    assert outcomes(project, source.root) == ["logged"]
    assert "Footer link" in (project.local / "journal/2026-03-02.md").read_text("utf-8")
    assert outcomes(project, source.root) == ["known"]


def test_the_newest_come_first_at_the_limit(project, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_WAITING", 51)
    for name, day in {"a": "2024-01-01", "b": "2026-01-01", "c": "2025-01-01"}.items():
        project.write(f"docs/adr/{name}.md", f"# Use {name}\nDate: {day}\n")
    assert [result.title for result in run(project) if result.outcome == "new"] == ["Use b"]


def test_the_folder_set_for_claude_code_is_read(project, home):
    Project(home).write("kept/build.md", "Build with ninja.")
    project.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/kept"}))
    assert outcomes(project) == ["new"]


@pytest.mark.parametrize(("line", "outcome"), [("Mail relay setup (pending)", "known"), ("Buy a domain", "logged")])
def test_what_the_first_release_took_for_a_repeat_does_not_come_in(project, tmp_path, line, outcome):
    source = Project(tmp_path / "source")
    source.write("MEMORY.md", "## Plans\nMail relay setup (later, another project)\n")
    run(project, source.root)
    project.note(
        ".", "Fix the footer", "Todo: Fix the footer", id=derived_id("import", "Todo: Fix the footer", "Fix the footer")
    )
    source.write("memory/2026-03-02.md", f"## Todo\n- Fix the footer\n- {line}\n")
    assert sorted(outcomes(project, source.root)) == ["known", outcome]


@pytest.mark.parametrize(
    ("fact", "outcome"),
    [
        ("SQLite embedded database with WAL mode and foreign keys", "known"),
        ("Depends on ObjectStore", "known"),
        ("Never depends on ObjectStore", "new"),
        ("Listens on port 9090", "new"),
    ],
)
def test_a_fact_that_the_first_release_refused_as_a_repeat_replaces_nothing(project, fact, outcome):
    project.write("CLAUDE.md", "- SQLite is the embedded database (WAL mode, foreign keys on).\n")
    kept = "Depends on ObjectStore already present"
    source = {"origin": "import", "imported_from": "jsonl:memory.jsonl"}
    project.note(".", kept, "Backend", id=derived_id("import", "Backend", kept), source=source)
    entity = {"type": "entity", "name": "Backend", "observations": [kept, fact]}
    assert outcomes(project, project.write("memory.jsonl", json.dumps(entity))) == [outcome]


def test_the_totals_count_files_and_notes_apart(project):
    project.write(PATH, SOLUTION)
    project.write("docs/solutions/empty.md", "")
    assert imports.of_notes(run(project), dry_run=False).splitlines()[-6:-4] == [
        "Files: 1 left out on purpose.",
        "Notes: 1 proposed, 0 already known.",
    ]


def test_a_dated_write_up_keeps_its_words_for_days(project):
    text = "The forecast starts today, and nothing beyond tomorrow is stored."
    project.write("docs/adr/0001-plans.md", f"# Plans\n\nDate: 2026-08-07\n\n## Decision\n\n{text}\n")
    [result] = run(project)
    assert text in Agent(project).get(result.id, PATH)


def test_an_encrypted_write_up_is_named_and_one_with_an_embedded_image_is_read(project):
    encoded = base64.encodebytes(random.Random(0).randbytes(3000)).decode()
    project.write("docs/adr/0001-secret.md", f"-----BEGIN PGP MESSAGE-----\n\n{encoded}-----END PGP MESSAGE-----\n")
    image = "".join(encoded.split())
    project.write(PATH, f"{SOLUTION * 2}\n![The locks](data:image/png;base64,{image})\n")
    results = {result.source: result for result in run(project)}
    assert "encrypted" in results["markdown:docs/adr/0001-secret.md"].reason
    assert results[f"markdown:{PATH}"].outcome != "omitted"


@pytest.mark.parametrize(
    "index",
    [
        "- [project] pool: How big the pool is, and why it must stay so. See pool.md\n- [project] locks.md, on order\n",
        "| File | Summary |\n|---|---|\n| pool.md | How big the pool is |\n| locks.md | The order of locks |\n",
    ],
)
def test_an_index_is_left_out_however_it_names_its_pages(project, index):
    folder = ".claude/agent-memory/reviewer"
    project.write(f"{folder}/MEMORY.md", f"# Memory\n\n{index}")
    project.write(f"{folder}/pool.md", "The pool holds ten connections, since the database allows forty in all.")
    project.write(f"{folder}/locks.md", "Take rows in the order of their ids, since two workers would deadlock.")
    assert sorted(outcomes(project)) == ["new", "new", "omitted"]
