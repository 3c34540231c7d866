"""What a release offered keeps working, and what it stored opens whole."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from mcp_memory.setup.probes import posix_shell
from mcp_memory.text import jsonc
from scripts import surface
from tests.support import Hooks, connect
from tests.support.project import FIXTURE_SUFFIX

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORE = FIXTURES / "stores/whole-75ed555"
EXPECTED = json.loads((STORE / "expected.json").read_text(encoding="utf-8"))
API = "services/api/app/db.py"


@pytest.mark.slow
def test_every_released_tool_command_flag_and_json_key_is_still_there():
    releases = sorted(FIXTURES.glob("releases/*/surface.txt"))
    released = {fact for file in releases for fact in file.read_text(encoding="utf-8").splitlines()}
    assert len(released) > 500
    assert released - set(surface.facts()) == set()


@pytest.fixture
def old_store(monorepo, home):
    for file in (STORE / "worktree").rglob(f"*{FIXTURE_SUFFIX}"):
        name = file.relative_to(STORE / "worktree").as_posix()
        monorepo.write(name.removesuffix(FIXTURE_SUFFIX), file.read_bytes())
    shutil.copytree(STORE / "local", monorepo.local)
    shutil.copytree(STORE / "home", home / "mcp-memory")
    return monorepo


def printed(project, *arguments):
    return json.loads(project.cli(*arguments, "--json").stdout)


def narrowed(rows, expected):
    """Later releases may add keys."""
    return [{key: row[key] for key in wanted} for row, wanted in zip(rows, expected, strict=True)]


def test_its_notes_journal_and_profile_read_as_they_did_and_stay_unchanged(old_store):
    def stored():
        folders = (old_store.root / ".memory", old_store.local / "notes", old_store.local / "journal")
        return {file: file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file()}

    before = stored()
    listed = printed(old_store, "list", "--all")
    journal = printed(old_store, "journal", "--since=2026-12-01", "--until=2026-12-31")
    assert narrowed(listed["notes"], EXPECTED["notes"]) == EXPECTED["notes"]
    assert narrowed(journal["entries"], EXPECTED["journal"]) == EXPECTED["journal"]
    assert listed["problems"] + journal["problems"] + printed(old_store, "index")["problems"] == []
    assert "I like short answers." in old_store.cli("search", ".").stdout
    assert "evidence" not in old_store.cli("search", API, "pool exhaustion", "--source=notes").stdout
    assert stored() == before


def test_its_confirmations_still_count(old_store):
    [item] = [item for item in printed(old_store, "review")["queue"] if item["title"] == "Prices are in cents"]
    assert "confirmed on 1 day" in item["reasons"]


def test_rejecting_its_correction_brings_back_the_note_that_it_replaced(old_store):
    ids = {note["title"]: note["id"] for note in EXPECTED["notes"]}
    old_store.cli("reject", ids["State lock, corrected"])
    assert ids["State lock"] in old_store.cli("search", "infra/main.tf").stdout


def test_its_guards_hold(old_store):
    hooks = Hooks(old_store)
    assert hooks.bash("terraform apply", cwd="infra").decision == "deny"
    assert hooks.bash("git push").decision == "ask"
    assert "blocks editing" in hooks.touch("Write", "services/api/migrations/0002.sql")


def test_its_server_entry_starts_a_server(old_store):
    entry = jsonc.load(old_store.read(".mcp.json"))["mcpServers"]["memory"]
    with connect([entry["command"], *entry["args"]], old_store.root) as client:
        assert "run two workers" in client.search(API, "pool exhaustion")


@pytest.mark.skipif(not posix_shell(), reason="no POSIX shell")
@pytest.mark.parametrize(
    ("settings", "name", "tool"),
    [
        (".claude/settings.json", "PreToolUse", "Bash"),
        (".codex/hooks.json", "PreToolUse", "Bash"),
        (".gemini/settings.json", "BeforeTool", "run_shell_command"),
        (".cursor/hooks.json", "preToolUse", "Shell"),
    ],
)
def test_its_hook_commands_enforce_a_guard(old_store, settings, name, tool):
    [entry] = jsonc.load(old_store.read(settings))["hooks"][name]
    [handler] = entry.get("hooks", [entry])
    event = {
        "hook_event_name": name,
        "session_id": "s",
        "cwd": str(old_store.root / "infra"),
        "tool_name": tool,
        "tool_input": {"command": "terraform apply"},
    }
    command = [posix_shell(), "-c", handler["command"]]
    done = subprocess.run(command, input=json.dumps(event), cwd=old_store.root, capture_output=True, text=True)
    assert '"deny"' in done.stdout
    assert "Plan only." in done.stdout
