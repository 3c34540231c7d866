"""What counts, and what does not."""

import json
import subprocess
import sys
import time

import pytest

from mcp_memory.replies import stats as replies
from tests.stats.conftest import ERROR, RULE, UNKNOWN_ERROR
from tests.support import Agent, Project
from tests.support.hooks import Hooks, OtherClient


def next_runs(shop):
    [line] = shop.stats().recalls
    return line.failures, line.next_passed, line.next_failed, line.next_unknown


def actions(shop, key):
    return [line["action"] for line in replies.as_data(shop.stats())[key]]


def test_a_rule_counts_with_the_characters_that_were_sent_for_it(shop):
    sent = shop.hooks.touch("Read", "api/db.py").text
    block = sent[sent.index("[api/.cursorrules") : sent.index(RULE) + len(RULE)]
    shop.hooks.touch("Read", "api/db.py")
    shop.conversation("two").touch("Read", "api/db.py")
    assert shop.stats().pushed == [("api/.cursorrules", 2 * len(block), 2, "api/db.py")]


def test_what_the_client_loads_and_what_does_not_fit_is_not_counted(shop):
    shop.project.write("jobs/CLAUDE.md", "- Loaded by the client.\n")
    shop.project.write("jobs/GEMINI.md", "".join(f"## Part {n}\n\n{f'word{n} ' * 80}\n\n" for n in range(60)))
    sent = shop.hooks.touch("Read", "jobs/run.py").text
    [line] = shop.stats().pushed
    assert line.file == "jobs/GEMINI.md" and len(sent) - 1500 < line.characters < len(sent)
    assert actions(shop, "pushed")[0].startswith("Shorten this file")


def test_a_write_that_is_turned_back_counts_once_with_its_rules(shop):
    assert shop.hooks.touch("Write", "api/db.py").decision == "deny"
    assert shop.hooks.touch("Write", "api/db.py").decision is None
    found = shop.stats()
    assert found.turned_back == [("api", 1, "api/db.py")]
    assert found.pushed[0].deliveries == 1 and not found.guards


def test_a_write_that_goes_through_for_want_of_a_session_is_not_counted_as_turned_back(shop):
    Project(shop.project.local).write("cache/sessions", "a file where the folder should be")
    outcome = shop.hooks.touch("Write", "api/db.py")
    assert outcome.decision is None and RULE in outcome
    assert shop.stats().pushed and not shop.stats().turned_back


def test_guards_count_by_what_the_client_made_of_them(shop):
    shop.hooks.bash("terraform apply", tool_use_id="a")
    shop.hooks.bash("terraform apply", tool_use_id="b")
    shop.hooks.bash("rollback")
    shop.hooks.bash("rollback", permission_mode="bypassPermissions")
    shop.hooks.touch("Write", "web/schema.json")
    shop.hooks.touch("Write", ".memory/guards.toml")
    shop.hooks.bash("make schema")
    time.sleep(0.02)  # a file's time lags behind the clock
    shop.project.write("web/schema.json", "[]\n")
    assert "against the guard generated" in shop.hooks.passed("make schema")
    assert {line.guard: (line.blocked, line.asked, line.warned) for line in shop.stats().guards} == {
        "no-apply": (2, 0, 0),
        "ask-first": (1, 1, 0),
        "generated": (1, 0, 1),
        "(protect_memory)": (0, 1, 0),
    }


def test_a_question_that_another_repositorys_refusal_replaces_is_not_counted(shop, tmp_path):
    other = Project.init(tmp_path / "other")
    other.write(".memory/guards.toml", '[[guard]]\nid = "no-release"\ncommand = "release"\nreason = "Not here."\n')
    outcome = shop.hooks.bash(f"rollback && cd '{other.root.as_posix()}' && release")
    assert outcome.decision == "deny" and "A person decides" not in outcome
    assert not shop.stats().guards
    assert [line.guard for line in Agent(other, shop.clock).person.stats().guards] == ["no-release"]


def test_a_second_copy_of_each_event_counts_nothing(shop):
    for send in (
        lambda: shop.hooks.touch("Write", "api/db.py", tool_use_id="write"),
        lambda: shop.hooks.bash("terraform apply", tool_use_id="apply"),
        lambda: shop.hooks.failed("make", UNKNOWN_ERROR),
        lambda: shop.hooks.failed("pytest jobs/", ERROR, tool_use_id="fail"),
        lambda: shop.hooks.passed("pytest jobs/", tool_use_id="pass"),
    ):
        send()
        send()
    found = shop.stats()
    assert (found.pushed[0].deliveries, found.turned_back[0].writes, found.guards[0].blocked) == (1, 1, 1)
    assert next_runs(shop) == (1, 1, 0, 0) and not found.errors


def test_only_the_next_run_of_the_same_work_tells_how_a_recall_went(shop):
    shop.fail()
    shop.hooks.passed("ruff check jobs")
    shop.conversation("bystander").passed("pytest jobs/")
    assert next_runs(shop) == (1, 0, 0, 1)
    shop.hooks.passed("pytest -q jobs/run.py")
    assert next_runs(shop) == (1, 1, 0, 0)
    for name in ("two", "three"):
        hooks = shop.conversation(name)
        shop.fail(hooks=hooks)
        shop.fail(hooks=hooks)
        hooks.passed("pytest jobs/")
    assert next_runs(shop) == (3, 1, 2, 0)
    assert actions(shop, "recalls") == ["Check this note's fix, and correct or archive it."]
    assert not shop.stats().errors


def test_a_recall_that_the_client_cannot_carry_counts_when_it_arrives(shop):
    cursor = OtherClient(shop.project, "cursor", cursor_version="2", workspace_roots=[str(shop.project.root)])
    run = {"tool_name": "Shell", "tool_input": {"command": "pytest jobs/"}}
    cursor.send("postToolUseFailure", **run, error_message=ERROR, failure_type="error")
    assert not shop.stats().recalls
    assert "two workers" in cursor.send("postToolUse", tool_name="Read", tool_input={"file_path": "web/schema.json"})
    cursor.send("postToolUse", **run, tool_output=json.dumps({"output": "ok", "exitCode": 0}))
    assert next_runs(shop) == (1, 1, 0, 0)


def test_an_error_is_listed_once_it_recurs_and_until_it_has_a_note(shop):
    shop.fail(f"{UNKNOWN_ERROR} (/tmp/run-a/billing.py)")
    shop.fail("no such file", command="grep x jobs/a")
    shop.fail("no such file", command="grep x jobs/a")
    assert not shop.stats().errors
    shop.fail(f"{UNKNOWN_ERROR} (/tmp/run-b/billing.py)", hooks=shop.conversation("two"))
    [line] = shop.stats().errors
    assert line.error.startswith(UNKNOWN_ERROR) and (line.failures, line.conversations) == (2, 2)
    assert actions(shop, "errors") == ["Write a note with this error as its symptom."]
    shop.agent.propose("jobs/run.py", "Ledger moved", "Import it from accounts.", symptom=UNKNOWN_ERROR)
    assert not shop.stats().errors


def test_only_a_question_without_a_match_counts(shop):
    shop.agent.search("api/db.py", "How are invoices rounded?")
    shop.agent.search("api/db.py", "how are  invoices rounded")
    shop.agent.search("api/db.py", "how are invoices rounded", offset=3)
    shop.agent.search("api/db.py", "connection across a request", source="notes")
    shop.agent.search("api/db.py", "connection across a request")
    shop.agent.search("web/schema.json")
    shop.agent.search("api/db.py", ERROR)
    found = [(line.question, line.times, line.other_scope) for line in shop.stats().questions]
    assert found == [("how are invoices rounded", 2, None), (ERROR, 1, "jobs")]


def test_a_note_is_never_shown_until_an_agent_has_had_it(shop):
    shop.project.note("jobs", "Gone.", "Retired", status="archived")
    assert [line.note for line in shop.stats().never_shown] == [shop.note]
    assert actions(shop, "never_shown") == ["Give it time: it is new."]
    shop.clock.advance(40)
    assert actions(shop, "never_shown") == ["Archive this note, or correct its scope."]
    shop.hooks.touch("Read", "jobs/run.py")
    shop.clock.advance(1)
    assert not shop.stats("today").never_shown


def do_everything(shop):
    shop.hooks.touch("Write", "api/db.py")
    assert shop.hooks.bash("terraform apply").decision == "deny"
    assert "two workers" in shop.fail()
    shop.hooks.passed("pytest jobs/")
    shop.fail(UNKNOWN_ERROR)
    shop.agent.search("api/db.py", "invoices")


@pytest.mark.parametrize("config", ["stats = false\n", "\ufeffstats = false\r\npush = broken\r\n", None])
def test_counting_can_be_switched_off(shop, monkeypatch, config):
    if config:
        shop.project.write(".memory/config.toml", config)
    else:
        monkeypatch.setenv("MCP_MEMORY_STATS", "off")
    do_everything(shop)
    assert not (shop.project.local / "counts").exists()
    assert "Counting is switched off" in replies.render(shop.stats())


def test_looking_and_checking_count_nothing(shop):
    assert "No match found" in Agent(shop.project, counts_recalls=False).search("api/db.py", "invoices").text
    assert shop.project.cli("check", "--command", "terraform apply").returncode == 1
    assert shop.project.cli("init", "--client=claude", "--yes").returncode == 0
    assert "answered a search" in shop.project.cli("doctor").stdout
    assert shop.kept() == ""


def test_a_folder_without_git_is_left_as_it_was(tmp_path):
    folder = Project(tmp_path / "plain")
    folder.write("api/.cursorrules", RULE)
    assert RULE in Hooks(folder).touch("Read", "api/db.py")
    assert [path.name for path in folder.root.iterdir()] == ["api"]


def test_hooks_with_nothing_to_say_load_and_write_nothing_for_the_counts(shop):
    command = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    events = [
        {"hook_event_name": "SessionStart"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Go on."},
        {"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": "web/schema.json"}},
        {"hook_event_name": "PreToolUse", **command},
        {"hook_event_name": "PostToolUse", **command, "tool_response": {"stdout": "ok"}},
    ]
    events = [json.dumps(event | {"session_id": "one", "cwd": str(shop.project.root)}) for event in events]
    shop.conversation("the day's first").start()
    code = (
        "import sys; from mcp_memory import clients; from mcp_memory.hooks.respond import respond;"
        "assert not any([respond(clients.load('claude'), event) for event in sys.argv[1:]]); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code, *events], capture_output=True, text=True, check=True).stdout
    assert not [name for name in loaded.split() if name.endswith((".tally", ".counts", ".news", ".kept_text"))]
    assert not (shop.project.local / "counts").exists()


def test_the_command_prints_every_kind_with_its_action(shop):
    do_everything(shop)
    shop.fail(UNKNOWN_ERROR)
    shop.project.note("web", "Unread.", "Nobody asks")
    data = json.loads(shop.project.cli("stats", "--json", "--since=yesterday").stdout)
    text = shop.project.cli("stats").stdout
    for key in ("pushed", "turned_back", "guards", "recalls", "errors", "questions", "never_shown"):
        [line] = data[key]
        assert line["action"] in text
    assert "not whether it helped" in text and "The pool runs dry" in text


@pytest.mark.parametrize(("since", "fix"), [("last week", "YYYY-MM-DD"), ("tomorrow", "an earlier day")])
def test_a_bad_day_is_refused_with_its_fix(shop, since, fix):
    done = shop.project.cli("stats", "--since", since)
    assert done.returncode == 2 and fix in done.stderr


def test_a_note_that_is_kept_from_agents_is_not_reported_as_never_shown(shop):
    shop.agent.propose("jobs/run.py", "Salaries", "They are paid late.", privacy="private")
    assert [line.note for line in shop.stats().never_shown] == [shop.note]
