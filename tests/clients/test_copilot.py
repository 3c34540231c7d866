"""Copilot CLI, on events in the form that 1.0.102 sends."""

import json
import os

import pytest

from mcp_memory import clients
from mcp_memory.clients.base import Json
from mcp_memory.hooks.respond import respond

COPILOT = clients.load("copilot")
GUARDS = '[[guard]]\ncommand = "ship"\nrequires = "check"\nreason = "Check first."'
PATCH = "*** Begin Patch\n*** Add File: a.py\n+new\n*** End Patch"
STILL_RUNNING = "<command with shellId: 1 is still running after 30 seconds.>"


class Copilot:
    """Gives each wiring a copy of each event, and joins the replies."""

    def __init__(self, project, wirings=("copilot",), folder="."):
        self.project, self.wirings, self.folder, self.tick = project, wirings, folder, 0

    def send(self, name, *calls):
        self.tick += 1
        common = {"hook_event_name": name, "session_id": "one", "cwd": str(self.project.root / self.folder)}
        common["timestamp"] = f"2026-12-25T11:39:{self.tick:02}.266Z"
        events = [json.dumps(common | call) for call in calls or [{}]]
        replies = [respond(clients.load(wiring), event) for wiring in self.wirings for event in events]
        assert not (self.project.root / ".git/mcp-memory/hook-faults.log").exists()
        return json.dumps([reply for reply in replies if reply])

    def before(self, *calls):
        return self.send("PreToolUse", *calls)

    def file(self, tool, path):
        return {"tool_name": tool, "tool_input": {"path": str(self.project.root / path)}}


def bash(command, result=None):
    call: Json = {"tool_name": "Bash", "tool_input": {"command": command}}
    if result is not None:
        call["tool_result"] = {"result_type": "success", "text_result_for_llm": result}
    return call


def ended(status):
    return f"<shellId: 0 completed with exit code {status}>"


@pytest.fixture(autouse=True)
def its_hook_environment(monkeypatch):
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("COPILOT_PROJECT_DIR", "/repo")


@pytest.fixture(params=["copilot", "claude claude", "copilot vscode claude claude"])
def copilot(project, request):
    return Copilot(project, request.param.split())


def test_the_brief_comes_once_and_at_the_top_level(project, copilot):
    project.note(".", "Half done.", title="marmalade", kind="task")
    (reply,) = json.loads(copilot.send("SessionStart", {"source": "new"}))
    assert "marmalade" in reply["additionalContext"]


def test_parallel_first_writes_are_each_held_once(project, copilot):
    project.write("a/AGENTS.md", "marmalade")
    writes = [copilot.file("Write", "a/one.py"), copilot.file("Write", "a/two.py")]
    held = copilot.before(*writes)
    assert (held.count('"deny"'), held.count("marmalade")) == (2, 1)
    assert copilot.before(*writes) == "[]"


def test_a_fix_is_journalled_and_reflected_on_once(project, copilot):
    project.write("a/db.py", "pool = 20")
    copilot.send("PostToolUse", bash("pytest a/db.py", f"a/db.py:1: TimeoutError: pool is full\n{ended(1)}"))
    copilot.before(copilot.file("Edit", "a/db.py"))
    copilot.send("PostToolUse", bash("pytest a/db.py", ended(0)))
    assert copilot.send("Stop", {"agent_id": "two", "parent_agent_id": "one"}) == "[]"
    assert copilot.send("Stop", {"transcript_path": "t", "stop_reason": "end_turn"}).count('"block"') == 1
    assert project.cli("search", "a/db.py", "--kind=log").stdout.count("failed, then passed") == 1


@pytest.mark.parametrize(
    ("result", "has_passed"),
    [
        (f"ok\n{ended(0)}", True),
        (f"\n{ended(1)}", False),
        (f"{ended(0)}\n{ended(1)}", False),
        (f"{ended(0)}\n{STILL_RUNNING}", False),
        ("<command started in background with shellId: 2>", False),
    ],
)
def test_only_its_own_last_line_shows_a_pass(project, copilot, result, has_passed):
    project.write(".memory/guards.toml", GUARDS)
    copilot.send("PostToolUse", bash("check", result))
    assert ("Check first." not in copilot.before(bash("ship"))) == has_passed


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Write", {"path": "a.py", "file_text": "new"}),
        ("Edit", {"path": "a.py", "old_str": "old", "new_str": "new"}),
        ("Edit", {"command": "create", "path": "a.py", "file_text": "new"}),
        ("Edit", PATCH),
        ("Edit", {"input": PATCH}),
    ],
)
def test_each_edit_tool_gives_its_path_and_text(tool, given):
    event = COPILOT.read_event({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given})
    assert (event.writes, event.new_text) == (("a.py",), "new")


def test_the_editor_tool_can_also_read():
    given = {"command": "view", "path": "a.py"}
    event = COPILOT.read_event({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given})
    assert (event.reads, event.writes) == (("a.py",), ())


@pytest.mark.parametrize(
    "fields",
    [{}, {"timestamp": "t", "transcript_path": "t"}, {"timestamp": "t", "tool_use_id": "1"}],
    ids=["claude", "gemini", "vscode"],
)
def test_another_clients_event_is_not_its_own(fields):
    assert not COPILOT.has_sent({"hook_event_name": "PreToolUse", "session_id": "one", **fields})


def test_a_client_started_from_its_shell_is_not_it(monkeypatch):
    monkeypatch.delenv("COPILOT_PROJECT_DIR")
    assert not COPILOT.has_sent({"hook_event_name": "SessionStart", "timestamp": "t", "transcript_path": "gemini's"})
    assert not COPILOT.has_sent({"hook_event_name": "SessionStart", "transcript_path": "claude's"})


def test_only_what_it_does_not_load_is_sent(project):
    for path in (
        "AGENTS.md",
        "a/CLAUDE.md",
        "a/b/GEMINI.md",
        ".claude/rules/all.md",
        ".github/copilot-instructions.md",
    ):
        project.write(path, f"loaded from {path}")
    project.write(".github/instructions/py.instructions.md", '---\napplyTo: "**/*.py"\n---\nloaded for Python')
    project.write("a/b/.clinerules", "marmalade")
    project.write("a/b/c.py", "")
    copilot = Copilot(project, folder="a")
    told = copilot.before(copilot.file("Read", "a/b/c.py"))
    assert "marmalade" in told
    assert "loaded" not in told


def test_a_scoped_rule_is_not_loaded_by_a_launch_in_its_folder(project):
    project.write(".github/instructions/a.instructions.md", '---\napplyTo: "a/**"\n---\nmarmalade')
    project.write("a/old.py", "")
    copilot = Copilot(project, folder="a")
    assert "marmalade" in copilot.before(copilot.file("Write", "a/new.py"))


def test_a_rule_that_it_loaded_on_a_view_is_sent_after_compaction(project):
    project.write("a/AGENTS.md", "marmalade")
    project.write("a/b.py", "")
    copilot = Copilot(project)
    assert copilot.before(copilot.file("Read", "a/b.py")) == "[]"
    copilot.send("PreCompact", {"transcript_path": "t", "trigger": "auto", "custom_instructions": ""})
    assert "marmalade" in copilot.before(copilot.file("Read", "a/b.py"))


def test_a_subagent_gets_the_rules_for_itself(project, copilot):
    project.write("a/.clinerules", "marmalade")
    read = copilot.file("Read", "a/b.py")
    copilot.before(read)
    assert "marmalade" in copilot.before(read | {"session_id": "two", "agent_id": "two", "parent_agent_id": "one"})


def test_its_user_wiring_follows_its_home(monkeypatch, tmp_path):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    assert COPILOT.user_wiring().server_file == os.path.join(tmp_path, "mcp-config.json")


def test_a_rule_that_was_only_named_is_not_sent_once_a_view_has_loaded_it(project):
    parts = "".join(f"## Part {n}\n\n{'Keep it plain. ' * 20}\n\n" for n in range(10))
    project.write(".claude/rules/a.md", f'---\npaths: ["a/**"]\n---\n{parts}## Last\n\nIn `jobs.py`, use marmalade.\n')
    project.write("a/old.py", "")
    copilot = Copilot(project)
    assert ".claude/rules/a.md" in copilot.before(bash("cat a/old.py"))
    assert copilot.before(copilot.file("Read", "a/old.py")) == "[]"
    assert "marmalade" not in copilot.before(copilot.file("Write", "a/jobs.py"))
