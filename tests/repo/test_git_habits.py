"""git as people use it: with settings of their own, inside its hooks, and with folders that move."""

import os
import sys

import pytest

from mcp_memory.errors import GitUnavailable
from mcp_memory.repo import git, git_runner
from tests.support import Agent, Project


def test_a_users_colours_change_nothing(project, agent):
    project.git("config", "--global", "color.ui", "always")
    project.write("a/x.py", "\n")
    project.write("a/pool.py", "POOL_LIMIT = 5\n")
    project.commit()
    note = agent.propose("a/x.py", "Pool", "Keep POOL_LIMIT low.").id
    assert agent.person.dossier(note).record.entry.note.anchors == ("POOL_LIMIT",)
    assert "evidence" not in Agent(project).search("a/x.py")


def test_the_users_ignore_file_hides_a_folder(project, agent, home):
    project.write("a/AGENTS.md", "Wind the sundial.")
    assert "sundial" in agent.search("a/x.py")
    (home / "ignored").write_text("a/\n")
    project.git("config", "--global", "core.excludesFile", home / "ignored")
    assert "sundial" not in agent.search("a/x.py")


def test_a_file_that_git_rewrites_on_checkout_is_not_uncommitted(project, agent):
    project.write(".gitattributes", "*.md ident\n")
    file = project.write("AGENTS.md", "Wind the sundial. $Id$\n")
    project.commit()
    file.unlink()
    project.git("checkout", "AGENTS.md")
    assert "$Id: " in file.read_text()
    assert "uncommitted" not in agent.search("x.py")


def test_case_is_ignored_by_a_global_setting(project, agent):
    project.git("config", "--global", "core.ignoreCase", "true")
    project.write("api/AGENTS.md", "Wind the sundial.")
    assert "sundial" in agent.search("API/x.py")


def test_lint_sees_a_submodule_from_inside_a_git_hook(project, tmp_path):
    library = Project.init(tmp_path / "library")
    library.write("src/z.py", "")
    library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    project.write(".claude/rules/lib.md", "---\npaths: ['lib/src/*.py']\n---\nWind the sundial.\n")
    project.commit()
    variables = {"GIT_INDEX_FILE": str(project.root / ".git/index"), "GIT_DIR": str(project.root / ".git")}
    assert project.cli("lint", env=variables).stdout == project.cli("lint").stdout == "No findings.\n"


@pytest.mark.slow
def test_a_repository_that_git_refuses_is_served_with_a_warning_and_nothing_wrong_is_kept(project):
    project.write("old/x.py", "x = 1\n")
    project.write("AGENTS.md", "Wind the sundial.")
    project.note("old", "The zebrafish pool is tiny.")
    project.commit()
    project.git("mv", "old", "new")
    project.commit()
    other_owner = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    reply = project.cli("search", "new/x.py", env=other_owner).stdout
    assert "sundial" in reply
    assert "git refuses" in reply
    assert "safe.directory" in project.cli("doctor", env=other_owner).stdout
    project.git("config", "--global", "safe.directory", project.root)
    reply = project.cli("search", "new/x.py", env=other_owner).stdout
    assert "zebrafish" in reply
    assert "Degraded" not in reply
    assert "uncommitted" not in reply


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_a_git_that_hangs_is_given_up(project, tmp_path, monkeypatch):
    stand_in = Project(tmp_path / "bin").write("git", "#!/bin/sh\nexec sleep 60\n")
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(git_runner, "TIMEOUT_SECONDS", 0.2)
    with pytest.raises(GitUnavailable, match="took over"):
        git.Git(str(project.root)).files()


def test_every_renamed_scope_is_followed_and_history_is_searched_once(project, agent, monkeypatch):
    for n in range(130):
        project.write(f"src/m{n}/f.py", f"x = {n}\n")
        project.note(f"src/m{n}", f"Lesson {n}.")
    project.commit()
    project.git("mv", "src", "lib")
    project.commit()
    assert all(f"Lesson {n}." in agent.search(f"lib/m{n}/f.py") for n in (0, 50, 98, 99, 129))
    project.write("other.py", "")
    project.git("add", "other.py")
    monkeypatch.delattr(git.Git, "last_commit_touching")
    assert "Lesson 99." in Agent(project).search("lib/m99/f.py")


@pytest.mark.parametrize("rest", ["left out", "deleted"])
def test_one_moved_file_is_not_a_renamed_folder(project, agent, rest):
    for n in range(5):
        project.write(f"billing/f{n}.py", f"v = {n}\n")
    project.write("a/x.py", "")
    project.note("billing", "Amounts are in cents.")
    project.commit()
    project.git("mv", "billing/f1.py", "a/f1.py")
    if rest == "deleted":
        project.git("rm", "-qr", "billing")
    project.commit()
    project.git("sparse-checkout", "set", "a", ".memory")
    assert "cents" not in agent.search("a/x.py")


def test_a_partial_clone_fetches_nothing(project, tmp_path):
    project.write("old/m.py", "line\n" * 50)
    project.note("old", "A lesson.")
    project.commit()
    project.git("mv", "old", "new")
    for tail in ("x\n", "y\n"):
        project.write("new/m.py", "line\n" * 50 + tail)
        project.commit()
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    objects = clone.git("count-objects", "-v")
    assert not Agent(clone).search("new/m.py").is_error
    assert clone.git("count-objects", "-v") == objects


def test_the_journal_and_duplicates_follow_a_rename(project, agent):
    project.write("old/x.py", "x = 1\n")
    project.commit()
    agent.propose("old/x.py", "Monday", "Fed the marmoset.", kind="log")
    note = agent.propose("old/x.py", "Pool", "The pool is tiny.").id
    project.git("mv", "old", "new")
    assert agent.propose("new/x.py", "Pool", "The pool is tiny.").id == note
    assert "Monday" in project.cli("journal", "new/x.py").stdout
