"""User-level wiring, files that are wholly ours, shared files and upgrades."""

import json
import os

import pytest

from mcp_memory import clients
from mcp_memory.clients.commands import SERVER
from mcp_memory.errors import Refusal, WrongCall
from mcp_memory.setup import released
from mcp_memory.text import jsonc
from tests.setup.wiring import contents, init, write_released_wiring
from tests.support import Project

PLUGIN = ".quince/plugins/memory.js"


def test_init_explains_before_the_diff_and_names_what_is_left_to_do(project):
    project.write(".gitignore", ".mcp.json\nsettings.local.json\n")
    said = project.cli("init", "--client=claude", "--client=gemini", "--yes").stdout
    assert said.index("They will:") < said.index("+++ ")
    assert said.count("git ignores") == 1
    assert "git add -f .mcp.json" in said
    assert "init --user --client gemini" in said
    assert f"Claude Code: {clients.load('claude').trust_step}".strip(": ") in said
    project.git("add", "-f", ".mcp.json")
    assert init(project, "claude").ignored == []


def test_user_wiring_leaves_the_folder_alone_and_can_be_undone(tmp_path, home, quince):
    folder = Project(tmp_path / "no-repository")
    before = contents(home)
    init(folder, "quince", is_user=True)
    assert json.loads((home / ".quince/servers.json").read_text()) == {"mcpServers": {"memory": SERVER}}
    assert list(folder.root.iterdir()) == []
    assert init(folder, "quince", is_user=True).patches == []
    init(folder, is_user=True, remove=True)
    assert contents(home) == before


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
@pytest.mark.parametrize("linked", ["", "servers.json"], ids=["folder", "file"])
def test_linked_dotfiles_stay_linked(project, home, tmp_path, quince, linked):
    dotfiles = tmp_path / "dotfiles"
    dotfiles.mkdir()
    link = home / ".quince" / linked
    if linked:
        (dotfiles / linked).write_text("{}\n")
        link.parent.mkdir()
    link.symlink_to(dotfiles / linked)
    init(project, "quince", is_user=True)
    assert "mcp-memory" in (dotfiles / "servers.json").read_text()
    init(project, "quince", is_user=True, remove=True)
    assert link.is_symlink()
    assert link.exists()
    assert not any(b"mcp-memory" in data for data in contents(dotfiles).values())


def test_a_users_file_may_hold_a_long_history(project, home, quince):
    history = list(range(jsonc.MAX_VALUES))
    file = Project(home).write(".quince/servers.json", json.dumps({"history": history}))
    init(project, "quince", is_user=True)
    assert json.loads(file.read_text()) == {"history": history, "mcpServers": {"memory": SERVER}}


def test_a_client_without_user_settings_is_refused(project, quince):
    quince.user_wiring = lambda: None
    with pytest.raises(WrongCall, match="Leave out --user"):
        init(project, "quince", is_user=True)


def test_a_file_of_ours_is_upgraded_and_removed(project, quince):
    project.write(PLUGIN, "// Runs mcp-memory-hook, first version\n")
    init(project, "quince")
    assert project.read(PLUGIN) == quince.plugin
    init(project, remove=True)
    assert contents(project.root) == {}


def test_a_strangers_file_is_neither_overwritten_nor_removed(project, quince):
    file = project.write(PLUGIN, "mine")
    with pytest.raises(Refusal, match="did not write it"):
        init(project, "quince")
    init(project, remove=True)
    assert contents(project.root) == {file: b"mine"}


@pytest.mark.parametrize(("first", "second"), [("claude", "quince"), ("quince", "claude")])
def test_a_shared_server_goes_with_its_last_client(project, quince, first, second):
    init(project, first, second)
    init(project, first, remove=True)
    assert "mcp-memory" in project.read(".mcp.json")
    init(project, second, remove=True)
    assert contents(project.root) == {}


def test_an_upgrade_gives_what_a_first_init_gives(project, tmp_path):
    write_released_wiring(project)
    fresh = Project.init(tmp_path / "fresh")
    names = [*released.HOOKED_CLIENTS, "vscode"]
    init(project, *names)
    for patch in init(fresh, *names).patches:
        if patch.name.endswith(".json"):
            assert jsonc.load(project.read(patch.name)) == jsonc.load(patch.text), patch.name


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_released_server_entry_is_upgraded_but_not_an_adjusted_one(project, monkeypatch, name):
    write_released_wiring(project)
    client = clients.load(name)
    wiring = client.wiring()
    for timeout in (111, 222):
        changed = wiring._replace(server=SERVER | {"timeout": timeout})
        monkeypatch.setattr(client, "wiring", lambda changed=changed: changed)
        init(project, name)
        assert project.read(wiring.server_file).count("111") == 1
