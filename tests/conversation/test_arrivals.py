"""A hook skips what it has seen before, and still misses nothing that is new."""

import os
import shutil

import pytest

from tests.support import Hooks

SYMPTOM = "OperationalError: no such table: jobs"


@pytest.fixture
def large(project):
    """A store that a hook has found up to date, and will not list again without cause."""
    for number in range(210):
        project.note(f"web/part{number % 7}", "Other.", symptom=f"Widget{number} is not mounted")
    project.write("api/x.py", "")
    project.known = project.note("api", "The cure.", symptom=SYMPTOM)
    project.commit()
    for path in (project.root / ".memory").rglob("*"):
        os.utime(path, (1e9, 1e9))
    project.git("status")
    assert project.cli("index").returncode == 0
    assert "belong to api;" in Hooks(project, "first").failed("./check", SYMPTOM)
    return project


def pull(project, change):
    project.git("switch", "-qc", "theirs")
    change()
    project.commit()
    project.git("switch", "-q", "-")
    project.git("merge", "-q", "theirs")


@pytest.mark.parametrize("scope", ["web/part3", "web/part3/deeper", "new"])
def test_a_note_that_git_brings_to_a_large_store_is_pointed_to(large, scope):
    pull(large, lambda: large.note(scope, "A cure.", symptom="Gadget is out of marmalade"))
    assert f"belong to {scope};" in Hooks(large).failed("./check", "Gadget is out of marmalade")


def test_an_edit_that_git_brings_to_a_large_store_counts(large):
    file = large.note_file(large.known)
    pull(large, lambda: file.write_text(file.read_text().replace(SYMPTOM, "Gadget is out of marmalade")))
    assert "belong to api;" in Hooks(large).failed("./check", "Gadget is out of marmalade")


def test_an_edit_in_place_counts_in_a_large_store_once_it_is_staged(large):
    file = large.note_file(large.known)
    file.write_text(file.read_text().replace(SYMPTOM, "Gadget is out of marmalade"))
    large.git("add", file)
    assert "belong to api;" in Hooks(large).failed("./check", "Gadget is out of marmalade")


def test_a_sensitive_local_copy_hides_a_note_of_a_large_store_without_git(large):
    copy = large.local / "notes" / "db" / large.note_file(large.known).name
    copy.parent.mkdir(parents=True)
    copy.write_text(large.note_file(large.known).read_text().replace("---\n", "---\nprivacy: sensitive\n", 1))
    assert not Hooks(large).failed("cd api && ./check", SYMPTOM).text


@pytest.fixture
def touched(project):
    project.write("api/x.py", "")
    project.known = project.note("api", "The cure is in api/x.py.")
    assert "The cure" in Hooks(project).touch("Read", "api/x.py")
    assert not Hooks(project).touch("Read", "api/x.py").text
    return project


def test_an_edit_to_a_misfiled_note_reaches_an_agent_that_has_had_it(touched):
    file = touched.note_file(touched.known)
    misfiled = touched.write(f".memory/notes/web/{file.name}", file.read_text())
    file.unlink()
    assert touched.cli("index").returncode == 0
    assert not Hooks(touched).touch("Read", "api/x.py").text
    misfiled.write_text(misfiled.read_text().replace("The cure", "The marmalade"))
    assert "The marmalade" in Hooks(touched).touch("Read", "api/x.py")


def test_a_copy_of_a_note_that_the_agent_has_had_is_reported(touched):
    file = touched.note_file(touched.known)
    shutil.copy(file, file.with_name("copy.md"))
    assert "hidden by another file" in Hooks(touched).touch("Read", "api/x.py")


def test_a_store_that_has_become_small_is_checked_file_by_file_again(large):
    pull(large, lambda: shutil.rmtree(large.root / ".memory/notes/web"))
    for session in ("second", "third"):
        assert "belong to api;" in Hooks(large, session).failed("./check", SYMPTOM)
    file = large.note_file(large.known)
    file.write_text(file.read_text().replace(SYMPTOM, "Gadget is out of marmalade"))
    assert "belong to api;" in Hooks(large).failed("./check", "Gadget is out of marmalade")


@pytest.mark.parametrize("parts", [0, 10])
def test_an_edit_to_a_rule_is_sent_if_the_client_loaded_it_at_a_later_touch(project, parts):
    other_rules = "".join(f"## Part {n}\n\n{'Be plain. ' * 30}\n\n" for n in range(parts))
    project.write(".cursor/rules/all.mdc", f"---\nalwaysApply: true\n---\n{other_rules}")
    project.write("api/CLAUDE.md", "Be brief.\n")
    project.write("api/x.py", "")
    hooks = Hooks(project)
    assert "Be brief" in hooks.touch("Edit", "api/x.py")
    assert not hooks.touch("Read", "api/x.py").text
    project.write("api/CLAUDE.md", "Use marmalade.\n")
    assert "marmalade" in hooks.touch("Read", "api/x.py")
