"""Lint in each kind of checkout: without git, shallow, sparse, in a subfolder, and as Windows saves files."""

import pytest

from tests.support import Agent
from tests.support.project import Project


def places(project):
    return [(finding.path, finding.line, finding.check) for finding in Agent(project).person.lint()]


@pytest.fixture
def history(project):
    project.write("app/CLAUDE.md", "Use `lib/old.py`.\n\nRead [this](../shared/guide.md) and [that](lost.md).\n")
    project.write("app/lib/old.py", "x = 1\n")
    project.write("shared/guide.md", "Text")
    project.commit()
    project.git("rm", "-q", "app/lib/old.py")
    project.commit()
    return project


def test_a_folder_without_git_is_checked(tmp_path):
    folder = Project(tmp_path)
    folder.write("CLAUDE.md", "Use `lib/old.py` and [this](lost.md).")
    result = folder.cli("lint")
    assert result.stdout.startswith("CLAUDE.md:1: broken-link: ")
    assert "no git history" in result.stderr


def test_a_shallow_clone_says_what_is_missed(history, tmp_path_factory):
    clone = Project(tmp_path_factory.mktemp("shallow"))
    history.git("clone", "-q", "--depth=1", history.root.as_uri(), clone.root)
    assert "git fetch --unshallow" in clone.cli("lint").stderr
    assert history.cli("lint").stderr == ""


def test_what_a_sparse_checkout_omits_still_exists(history):
    in_full = Agent(history).person.lint()
    history.git("sparse-checkout", "set", "app")
    assert not (history.root / "shared").exists()
    assert Agent(history).person.lint() == in_full


def test_a_link_to_a_file_deleted_but_not_staged_is_broken(history):
    (history.root / "shared/guide.md").unlink()
    assert any("../shared/guide.md" in finding.cause for finding in Agent(history).person.lint())


def test_a_project_in_a_subfolder_may_refer_to_the_rest_of_its_repository(history):
    lines = ["@../shared/guide.md", "[a](../shared/guide.md)", "[b](/shared/guide.md)", "[c](/app/CLAUDE.md)"]
    history.write("app/CLAUDE.md", "\n\n".join([*lines, "[d](../shared/lost.md)", "@../shared/none.md"]))
    assert places(Project(history.root / "app")) == [
        ("CLAUDE.md", 9, "broken-link"),
        ("CLAUDE.md", 11, "broken-import"),
    ]


def test_a_file_saved_with_a_bom_and_crlf_has_the_same_findings(history):
    history.write("app/CLAUDE.md", ("\ufeff" + history.read("app/CLAUDE.md").replace("\n", "\r\n")).encode())
    assert places(history) == [("app/CLAUDE.md", 1, "stale-reference"), ("app/CLAUDE.md", 3, "broken-link")]


def test_a_link_into_a_submodule_that_is_not_checked_out_is_trusted(history):
    commit = history.git("rev-parse", "HEAD").strip()
    history.git("update-index", "--add", "--cacheinfo", f"160000,{commit},vendor/kit")
    (history.root / "vendor/kit").mkdir(parents=True)
    history.write("app/CLAUDE.md", "Read [this](../vendor/kit/README.md).\n\nAnd [that](../vendor/lost.md).")
    assert places(history) == [("app/CLAUDE.md", 3, "broken-link")]
