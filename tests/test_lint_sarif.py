import json

import pytest

from mcp_memory.lint import Finding
from mcp_memory.lint.formats import FORMATS
from mcp_memory.repo.repo import Repo


def run_of(root, path, line=1, check="broken-link"):
    [run] = json.loads(FORMATS["sarif"]([Finding(path, line, check, "Cause", "Fix")], Repo(str(root))))["runs"]
    return run


def place_of(run):
    return run["results"][0]["locations"][0]["physicalLocation"]


def fingerprint_of(run):
    return run["results"][0]["partialFingerprints"]["primaryLocationLineHash"]


@pytest.mark.parametrize("check", ["broken-link", "a-guard"])
def test_each_rule_has_the_texts_that_github_requires(project, check):
    rules = run_of(project.root, "gone.md", check=check)["tool"]["driver"]["rules"]
    assert check in [rule["id"] for rule in rules]
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))


def test_paths_start_at_the_git_root_and_are_encoded(project):
    project.write("apps/my web/é#/AGENTS.md", "One\r\nTwo 😀\r\n")
    root = project.root / "apps/my web"
    place = place_of(run_of(root, "é#/AGENTS.md", line=2))
    assert place["artifactLocation"]["uri"] == "apps/my%20web/%C3%A9%23/AGENTS.md"
    assert place["region"] == {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 7}
    annotation = FORMATS["github"]([Finding("AGENTS.md", 1, "secret", "Cause", "Fix")], Repo(str(root)))
    assert annotation.startswith("::error file=apps/my web/AGENTS.md,")


def test_a_finding_on_a_link_is_placed_on_its_target(project):
    project.write("AGENTS.md", "Text")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert place_of(run_of(project.root, "CLAUDE.md"))["artifactLocation"]["uri"] == "AGENTS.md"


def test_the_fingerprint_is_the_one_that_github_computes(project):
    project.write("a.md", " a\nb\n  \t\tc\n d")
    assert fingerprint_of(run_of(project.root, "a.md", line=2)) == "54703d4cd895b18:1"


def test_the_fingerprint_survives_new_lines_above(project):
    project.write("a.md", "Fault\n")
    before = fingerprint_of(run_of(project.root, "a.md"))
    project.write("a.md", "New\nFault\n")
    assert fingerprint_of(run_of(project.root, "a.md", line=2)) == before
