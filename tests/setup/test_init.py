import json
import os
import subprocess
from pathlib import Path

import pytest

import mcp_memory
from mcp_memory import clients
from mcp_memory.clients import CLIENTS
from mcp_memory.clients.commands import SERVER
from mcp_memory.setup.probes import posix_shell
from mcp_memory.text import jsonc

ALL = [f"--client={name}" for name in CLIENTS]
EXISTING = {
    ".mcp.json": '{"mcpServers": {"memory": {"command": "npx", "args": ["another"]}}}',
    ".claude/settings.json": '{\r\n\t"hooks": {\r\n\t\t"Stop": ['
    '\r\n\t\t\t{"hooks": [{"command": "mine"}]}\r\n\t\t]\r\n\t}\r\n}\r\n',
    ".vscode/mcp.json": '// why\n{\n    "servers": {\n        "a": {"url": "https://a.invalid"}, // note\n'
    "    },\n    /* end */\n}\n",
    ".cursor/mcp.json": '{\n  "mcpServers": {}\n}\n',
    ".gemini/settings.json": '{\n  "theme": "dark" // mine\n}\n',
    ".codex/config.toml": '# why\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y" # note\n',
}


def contents(project):
    files = [file for file in project.root.rglob("*") if file.is_file() and ".git" not in file.parts]
    return {file.relative_to(project.root).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("existing", [{}, EXISTING], ids=["new", "existing"])
def test_init_merges_is_idempotent_and_can_be_undone(project, existing):
    for name, text in existing.items():
        project.write(name, text)
    before = contents(project)
    assert "+++ .mcp.json" in project.cli("init", *ALL, "--dry-run").stdout and contents(project) == before
    assert project.cli("init", *ALL).returncode == 1 and contents(project) == before
    assert project.cli("init", *ALL, "--yes").returncode == 0
    wired = contents(project)
    assert SERVER in jsonc.load(project.read(".mcp.json"))["mcpServers"].values()
    assert not any(str(project.root).encode() in data or b"/bin/" in data for data in wired.values())
    assert "settings.local.json" not in project.git("status", "--short", "-uall")
    assert "No configuration needs" in project.cli("init", *ALL, "--yes").stdout and contents(project) == wired
    assert project.cli("init", "--remove", "--yes").returncode == 0 and contents(project) == before


def test_clients_are_detected(project):
    project.write(".cursor/rules/x.mdc", "A rule")
    assert "cursor" in json.loads(project.cli("init", "--dry-run", "--json").stdout)["clients"]


@pytest.mark.parametrize("text", ['{\n"hooks": }', '{"hooks": []}', "[]"])
def test_a_broken_config_stops_everything(project, text):
    project.write(".claude/settings.json", text)
    done = project.cli("init", "--client=claude", "--yes")
    assert done.returncode == 1 and ".claude/settings.json" in done.stderr and len(contents(project)) == 1


needs_shell = pytest.mark.skipif(not posix_shell(), reason="no POSIX shell")


def test_the_shell_is_found_beside_git_where_it_is_not_on_path(tmp_path, monkeypatch):
    suffix = ".exe" if os.name == "nt" else ""
    for name in ("cmd/git", "cmd/bash", "bin/sh"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}{suffix}").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "cmd"))
    assert os.path.samefile(posix_shell(), tmp_path / f"bin/sh{suffix}")


@needs_shell
def test_without_the_product_hooks_block_nothing_but_say_that_guards_are_off(project):
    def run(event):
        command = [posix_shell(), "-c", clients.load("claude").wiring().hooks[event]["hooks"][0]["command"]]
        return subprocess.run(
            command, cwd=project.root, env={"PATH": os.defpath}, capture_output=True, text=True, check=True
        ).stdout

    assert run("SessionStart") == ""
    project.write(".memory/guards.toml", "")
    assert "not enforced" in json.loads(run("SessionStart"))["systemMessage"] and run("PreToolUse") == ""


@needs_shell
@pytest.mark.slow
def test_doctor_runs_the_wiring_and_names_fixes(monorepo):
    assert "Run `mcp-memory init`" in monorepo.cli("doctor").stdout
    monorepo.cli("init", "--client=claude", "--client=gemini", "--yes")
    done = monorepo.cli("doctor")
    assert (
        done.returncode == 0 and done.stdout.count("started and answered") == done.stdout.count("ran and answered") == 2
    )
    assert "is not on PATH" in monorepo.cli("doctor", env={"PATH": os.defpath}).stdout
    monorepo.write(".mcp.json", monorepo.read(".mcp.json").replace('"serve"', '"serve", "--nope"'))
    monorepo.write(".memory/guards.toml", "[[guard]")
    done = monorepo.cli("doctor")
    assert done.returncode == 1 and "did not answer a search" in done.stdout and "guards.toml:1" in done.stdout


def test_the_plugin_holds_what_init_writes():
    def read(name):
        return json.loads((Path(__file__).parents[2] / "plugin" / name).read_text(encoding="utf-8"))

    assert read("hooks/hooks.json")["hooks"] == {
        event: [entry] for event, entry in clients.load("claude").wiring().hooks.items()
    }
    assert read(".mcp.json")["mcpServers"] == {"memory": SERVER}
    assert read(".claude-plugin/plugin.json")["version"] == mcp_memory.__version__


def test_claude_codes_large_state_file_is_wired_and_none_of_it_is_recorded(project, home):
    projects = {f"/secret/{number}": {"history": [], "text": "x" * 1000} for number in range(2000)}
    state = home / ".claude.json"
    state.write_text(json.dumps({"projects": projects}, indent=2))
    before = state.read_text()
    assert project.cli("init", "--user", "--client=claude", "--yes").returncode == 0
    assert "memory" in json.loads(state.read_text())["mcpServers"]
    assert not [file for file in home.rglob("*.txt") if "secret" in file.read_text()]
    assert project.cli("init", "--user", "--remove", "--yes").returncode == 0
    assert state.read_text() == before


def test_a_toml_comment_stays_with_its_table(project):
    before = '[mcp_servers.other]\ncommand = "y"\n\n# trust\n[projects."/a"]\nlevel = 1\n'
    project.write(".codex/config.toml", before)
    project.cli("init", "--client=codex", "--yes")
    assert project.read(".codex/config.toml").startswith(before)
    project.cli("init", "--remove", "--yes")
    assert project.read(".codex/config.toml") == before
