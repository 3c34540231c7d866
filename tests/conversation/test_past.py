"""`import --from conversations`, and the matching of a pass to a failure."""

import contextlib
import json
import re
import shutil
import sqlite3
from datetime import timedelta

import pytest
from click.testing import CliRunner

from bench.transcripts import call, record
from mcp_memory.cli import cli
from mcp_memory.conversation.fixes import telling_calls
from mcp_memory.conversation.past.words import typed
from mcp_memory.conversation.runs import is_same_work, run_of
from mcp_memory.embeddings import model_files
from mcp_memory.intake import conversations
from mcp_memory.notes.import_ledger import ImportLedger
from mcp_memory.repo.repo import Repo
from mcp_memory.shell.parser import parse
from tests.support import Hooks

ERROR = "TimeoutError: QueuePool limit of size 20 overflow 0 reached"
WORK = [
    ("user", "<system-reminder>INJECTED</system-reminder>\nCustomers are charged twice for one order."),
    *call("Bash", {"command": "cd api && pytest -x"}, ERROR, 1),
    *call("Edit", {"file_path": "api/db.py"}),
    *call("Bash", {"command": "cd api && timeout 60 uv run pytest db.py"}, "1 passed"),
    ("assistant", "Retried payments now carry an idempotency key."),
]
MORE = [("user", "No, always run the migrations before the tests."), ("assistant", "Understood.")]


@pytest.fixture
def talk(project, agent, home):
    project.write("api/db.py", "")
    project.write("web/app.ts", "")
    project.commit()

    def write(messages, name="one", days_ago=200, folder=project.root):
        start = agent.clock() - timedelta(days=days_ago)
        lines = [record(folder, name, start + timedelta(seconds=n), *message) for n, message in enumerate(messages)]
        path = home / f".claude/projects/some/{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('[1]\n{"type": "user", "message": 3}\n{"cut\n' + "".join(lines))

    return write


def added(agent, dry_run=False):
    results = agent.person.import_conversations(None, dry_run, lambda steps, _: contextlib.nullcontext(steps))
    return [result for result in results if result.outcome == "new"]


def test_it_is_found_from_its_file_on_its_own_date(talk, agent):
    talk(WORK)
    assert len(added(agent, dry_run=True)) == len(added(agent)) == 2
    found = agent.search("api/db.py", "charged twice", source="journal")
    assert agent.clock.day(-200) in found
    assert "INJECTED" not in found
    assert "charged" not in agent.search("web/app.ts", source="journal")
    assert "charged" not in agent.prompt("brief", "api/db.py")


def test_only_what_is_new_comes_in(talk, agent, project):
    talk(WORK)
    agent.person.forget(added(agent)[0].id)
    agent.close()
    shutil.rmtree(project.local / "cache")
    talk(WORK + MORE)
    assert [(one.title, one.scope) for one in added(agent)] == [(MORE[0][1], ("api",))]
    assert added(agent) == []


def test_a_killed_run_adds_nothing_twice(talk, agent, monkeypatch):
    talk(WORK)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ImportLedger, "finish", lambda *_: 1 / 0)
        added(agent)
    talk(WORK + MORE)
    assert [one.title for one in added(agent)] == [MORE[0][1]]


def test_worktrees_and_subfolders_count_and_other_projects_do_not(talk, agent, project, tmp_path):
    project.git("worktree", "add", tmp_path / "other")
    talk(WORK, "worktree", 1, tmp_path / "other")
    talk(WORK, "removed", 2, project.root / ".claude/worktrees/gone")
    talk(MORE, "subfolder", 3, project.root / "api")
    talk(WORK, "stranger", 4, tmp_path / "project-two")
    assert conversations.count(Repo(str(project.root))) == 3
    assert [one.scope for one in added(agent)] == [("api",)] * 5


def test_tidy_drafts_lessons_from_fixes_and_corrections_that_recur(talk, agent, project):
    for days_ago in (100, 110, 120):
        talk(WORK + MORE, f"day-{days_ago}", days_ago)
    added(agent)
    project.cli("tidy")
    drafts = [path.read_text() for path in (project.local / "notes").rglob("*.md")]
    assert sorted((ERROR in draft, MORE[0][1] in draft) for draft in drafts) == [(False, True), (True, False)]


def test_it_is_found_by_meaning_in_a_long_journal(talk, agent, project, monkeypatch):
    monkeypatch.setenv("MCP_MEMORY_SEMANTIC", "on")
    monkeypatch.setattr("mcp_memory.index.text_search._JOURNAL_PAGE", 1)
    try:
        model_files.find("Xenova/all-MiniLM-L6-v2", str(project.root))
    except model_files.NoModel:
        pytest.skip("the embedding model is not on this machine")
    talk(WORK + MORE)
    assert project.cli("import", "--from", "conversations", "--json", env={}).returncode == 0
    found = project.cli("search", "api/db.py", "duplicate billing of buyers", "--source", "journal", env={})
    assert "charged twice" in found.stdout


@pytest.mark.parametrize(
    ("failed", "passed", "is_same"),
    [
        ("pytest tests/a.py::test_x", "uv run python -m pytest -q tests/ | tail", True),
        ("cd api && pytest", "pytest api/tests -k pool", True),
        ("go test ./...", "go test ./store/...", True),
        ("npm run test", "npm test -- src/a.ts", True),
        ("pytest tests/a.py", "pytest tests/b.py", False),
        ("npm run build", "npm run lint", False),
        ("make", "make clean", False),
        ("python a.py", "python -c 'print(1)'", False),
        ("pnpm --filter web test", "pnpm --filter api test", False),
    ],
)
def test_a_pass_is_matched_by_what_it_ran(tmp_path, failed, passed, is_same):
    [first], [second] = (telling_calls(parse(one, str(tmp_path), str(tmp_path))).values() for one in (failed, passed))
    assert is_same_work(run_of(first), run_of(second)) == is_same


def test_only_a_closed_tag_is_taken_for_the_clients_text():
    assert typed("<my-button> crashes on click") == "<my-button> crashes on click"
    assert typed("<system-reminder>Be brief.</system-reminder>\nFix it.") == "Fix it."


def printed(project, *options):
    done = CliRunner().invoke(cli, ["import", "--from", "conversations", "--repo", str(project.root), *options])
    assert done.exit_code == 0, done.output
    return done.stdout


def journal_of(project):
    return "".join(path.read_text("utf-8") for path in (project.local / "journal").glob("*.md"))


def test_records_too_large_to_read_are_counted_and_their_file_is_named(talk, project, monkeypatch):
    monkeypatch.setattr("mcp_memory.clients.past.records.MAX_RECORD_BYTES", 2000)
    talk([("user", "x" * 5000), *WORK, ("user", "y" * 2000)])
    text = printed(project)
    assert "one.jsonl: Left out 2 records of over 8 MB" in text
    assert "Journal entries: 2 added" in text


def test_so_are_those_of_opencode(project, home, monkeypatch):
    monkeypatch.setattr("mcp_memory.clients.past.opencode.MAX_RECORD_BYTES", 100)
    with contextlib.closing(sqlite3.connect(home / "opencode.db")) as database, database:
        database.execute(
            "CREATE TABLE session AS SELECT 's' id, ? directory, NULL parent_id, 1 time_updated, 1 time_created",
            [str(project.root)],
        )
        database.execute("CREATE TABLE message AS SELECT 'm' id, 's' session_id, '{}' data, 1 time_created")
        database.execute(
            "CREATE TABLE part AS SELECT 'p' id, 's' session_id, 'm' message_id, ? data, 1 time_created", ["x" * 100]
        )
    assert "opencode.db: Left out 1 record of" in printed(project, str(home / "opencode.db"))


def test_the_totals_count_conversations_and_entries_apart(talk, project):
    talk(WORK)
    printed(project)
    talk(WORK + MORE, "two", 100)
    assert printed(project).splitlines()[-2:] == [
        "Conversations: 1 with something new, 1 with nothing new.",
        "Journal entries: 3 added, 0 already known.",
    ]


@pytest.mark.parametrize(("error", "hours_later", "fixes"), [(ERROR, 0, 1), (ERROR, 3, 2), ("KeyError: 'total'", 0, 2)])
def test_a_fix_that_the_hooks_logged_is_not_added_again(talk, agent, project, error, hours_later, fixes):
    talk(WORK, days_ago=0)
    agent.clock.now += timedelta(hours=hours_later)
    hooks = Hooks(project, clock=agent.clock)
    hooks.failed("cd api && pytest -x", error)
    hooks.passed("cd api && timeout 60 uv run pytest db.py")
    added(agent)
    assert journal_of(project).count("failed, then passed") == fixes
    assert "charged twice" in journal_of(project)


@pytest.mark.parametrize("padding", ["", " Take the whole of the billing flow into account." * 5])
def test_a_long_day_keeps_the_requests_that_mattered_and_counts_the_rest(talk, agent, project, padding):
    after = {
        20: call("Edit", {"file_path": "api/db.py"}),
        30: call("Bash", {"command": "cd api && pytest"}, ERROR, 1),
        40: MORE,
    }
    talk([one for n in range(90) for one in [("user", f"Request {n}.{padding}"), *after.get(n, [])]])
    added(agent)
    text = journal_of(project)
    kept = [int(number) for number in re.findall(r"Asked: Request (\d+)", text)]
    assert {0, 20, 30, 40, 89} < set(kept) and kept == sorted(kept)
    assert f"Left out: {90 - len(kept)} more requests." in text


def test_a_deleted_clone_is_left_out_and_a_deleted_folder_of_ours_is_not(talk, project):
    project.git("rm", "-r", "web")
    project.commit()
    talk(MORE, "ours", 1, project.root / "web")
    talk(WORK, "cloned", 2, project.root / "vendor/lib")
    text = printed(project)
    assert "conversation cloned: It began in vendor/lib, which is gone" in text
    assert "Conversations: 1 with something new, 0 with nothing new, 1 left out." in text
    assert "charged" not in journal_of(project)
    assert conversations.count(Repo(str(project.root))) == 1
    (project.root / "vendor/lib").mkdir(parents=True)
    printed(project)
    assert "charged" in journal_of(project)


@pytest.mark.parametrize("is_ours", [True, False])
@pytest.mark.parametrize("client", ["codex", "copilot"])
def test_a_recorded_commit_tells_whose_conversation_it_was(talk, project, tmp_path, client, is_ours):
    commit = project.git("rev-parse", "HEAD") if is_ours else "a1" * 20
    folder = project.root / "scratch"
    if not is_ours:
        folder.mkdir()
    first = {
        "codex": {"type": "session_meta", "payload": {"cwd": str(folder), "git": {"commit_hash": commit}}},
        "copilot": {"type": "session.start", "data": {"context": {"cwd": str(folder), "headCommit": commit}}},
    }
    (tmp_path / "one.jsonl").write_text(json.dumps(first[client]))
    assert ("a commit that this repository does not have" in printed(project, str(tmp_path / "one.jsonl"))) != is_ours
