"""What spares a search work changes none of its answers."""

import random

from mcp_memory.index.terms import words


def test_ascii_text_splits_as_it_does_beside_another_script():
    rng = random.Random(1)
    for _ in range(500):
        text = "".join(rng.choices("aB1_-+# .\n\x1c", k=12))
        assert [*words(text), "ж"] == words(f"{text} ж")


def test_a_day_of_the_journal_may_go_and_come_between_searches(project, agent):
    entry = agent.propose("a/x.py", "Tried", "Bumped the gunicorn timeout.", kind="log").id
    assert entry in agent.search("a/x.py", "gunicorn timeout")
    [day] = (project.local / "journal").glob("*.md")
    aside = day.rename(project.local / "aside")
    assert entry not in agent.search("a/x.py", "gunicorn timeout")
    aside.rename(day)
    assert entry in agent.search("a/x.py", "gunicorn timeout")


def test_a_symptom_that_sqlite_could_not_hold_spoils_no_search(project, agent):
    project.write(".memory/notes/a/odd.md", '---\nscope: a\nsymptom: "Connection refused \\ud800"\n---\nStart it.\n')
    project.write("AGENTS.md", "A refused connection means that the tunnel is down.\n")
    assert "tunnel" in agent.search("a/x.py", "Connection refused")
