"""A folder's sizes are what an agent gets there."""

import pytest

from mcp_memory.review.results import Changes

RULE = "Type every function."


@pytest.fixture
def loads(project, agent):
    for path in ("api/app/db.py", "api/AGENTS.md", "web/a.ts", "web/AGENTS.md"):
        project.write(path, f"About {path}")
    return lambda: {load.path: load for load in agent.person.folder_map()}


def shares(load):
    return {share.file: (share.extent, share.chars) for share in load.rules}


def test_a_glob_counts_in_the_folders_below_its_base_that_have_such_files(project, loads):
    project.write(".cursor/rules/py.mdc", f"---\nglobs: '**/*.py'\n---\n{RULE}")
    found = loads()
    for folder in (".", "api", "api/app"):
        assert shares(found[folder])[".cursor/rules/py.mdc"] == ("partial", len(RULE))
    assert list(shares(found["web"])) == ["web/AGENTS.md"]


def test_a_glob_that_covers_a_folder_whole_is_its_own(project, loads):
    project.write(".cursor/rules/app.mdc", f"---\nglobs: '*/app/**'\n---\n{RULE}")
    assert shares(loads()["api/app"])[".cursor/rules/app.mdc"] == ("own", len(RULE))


def test_a_copy_counts_once_and_a_rule_that_needs_a_query_not_at_all(project, loads):
    project.write("AGENTS.md", RULE)
    project.write("api/AGENTS.md", RULE)
    project.write(".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nOnly on request.")
    assert shares(loads()["api"]) == {"AGENTS.md": ("inherited", len(RULE)), "api/AGENTS.md": ("own", 0)}


def test_only_notes_that_an_agent_gets_are_counted(project, agent, loads):
    project.note(".", "For all.")
    project.note("api", "For the API.")
    project.note("api", "Retired.", status="archived")
    project.note("api/**/*.rb", "For files that are not there.")
    for privacy in ("private", "sensitive"):
        agent.person.edit(agent.propose("api/app/db.py", privacy, f"Kept {privacy}.").id, Changes(privacy=privacy))
    found = loads()
    assert [found[folder].notes for folder in (".", "api", "web")] == [1, 2, 1]
    withheld = [item.reason for item in agent.person.explain("api/app/db.py").notes if not item.applies]
    assert any(reason.endswith("agents get no private notes") for reason in withheld)
