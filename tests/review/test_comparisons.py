"""What a note is read against: its code, its old text and its rivals."""

import json
import shutil

import pytest

from mcp_memory.review.results import Changes, Relation, Transition
from mcp_memory.text.differences import Sign

FORWARD = ("Copy to the replica", "Copy the rows from the primary to the replica.")
BACKWARD = ("Copy to the primary", "Copy the rows from the replica to the primary.")
SETTINGS = "".join(f"setting_{n} = {n}\n" for n in range(1, 301))


def compared(agent, note):
    return agent.person.comparisons(agent.person.dossier(note))


def marked(rows, sign):
    return [row.text[start:stop] for row in rows if row.sign == sign for start, stop in row.marks]


def changed_words(revision):
    return {field: (marked(rows, Sign.OLD), marked(rows, Sign.NEW)) for field, rows in revision.differences}


def status(agent, note):
    return agent.person.dossier(note).record.entry.note.status


def rewrite(file, old, new):
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def pair(agent):
    return agent.propose("a/x.py", *FORWARD).id, agent.propose("a/x.py", *BACKWARD).id


@pytest.fixture
def approved(agent):
    note = agent.propose("a/x.py", "Pool", "Keep the pool small under xdist.").id
    agent.person.approve(note)
    return note


@pytest.fixture
def cites_settings(project, agent):
    project.write("a/x.py", SETTINGS)
    project.commit()
    return agent.propose("a/x.py", "Settings", "They are read once.", evidence=["a/x.py:1-300"]).id


def test_a_change_far_down_a_citation_is_listed_with_every_other_line(project, agent, cites_settings):
    project.write("a/x.py", SETTINGS.replace("= 250\n", "= 999\n"))
    [listing] = compared(agent, cites_settings).listings
    assert len(listing.rows) == 301
    assert (marked(listing.rows, Sign.OLD), marked(listing.rows, Sign.NEW)) == (["250"], ["999"])


def test_the_terminal_marks_the_change_and_unfolds_the_rest(project, cites_settings):
    project.write("a/x.py", SETTINGS.replace("= 250\n", "= 999\n"))
    folded = project.cli("review", input="q\n").stdout
    assert "250 - setting_250 = [-250-]\n  250 + setting_250 = {+999+}" in folded
    assert "… 246 more lines: f shows all" in folded
    assert "setting_100 " not in folded
    assert "setting_100 " in project.cli("review", input="f\nq\n").stdout


def test_the_terminal_wraps_a_long_line_of_code(project, agent):
    project.write("a/x.py", f"names = [{'1, ' * 40}the_end]\n")
    agent.propose("a/x.py", "Names", "They are many.", evidence=["a/x.py:1"])
    assert "the_end" in project.cli("review", input="q\n", env={"COLUMNS": "80"}).stdout


def test_the_code_of_a_deleted_file_is_shown_as_removed(project, agent, cites_settings):
    (project.root / "a/x.py").unlink()
    [listing] = compared(agent, cites_settings).listings
    assert [row.sign for row in listing.rows] == [Sign.OLD] * 300


def test_an_edit_is_shown_against_the_local_copy(project, agent, approved):
    rewrite(project.note_file(approved), "small", "large")
    [revision] = compared(agent, approved).revisions
    assert changed_words(revision) == {"Text": (["small"], ["large"])}
    assert "- > Keep the pool [-small-] under xdist." in project.cli("review", input="q\n").stdout


def test_an_edit_is_shown_against_git_after_the_file_has_moved(project, agent, approved):
    project.commit()
    shutil.rmtree(project.local / "notes")
    file = project.note_file(approved)
    rewrite(file, "small", "medium")
    project.commit()
    rewrite(file, "medium", "large")
    rewrite(file, "priority: P1", "priority: P0")
    file.rename(file.with_name(f"{approved}-renamed.md"))
    project.commit()
    [revision] = compared(agent, approved).revisions
    assert changed_words(revision) == {"Text": (["small"], ["large"]), "Priority": (["P1"], ["P0"])}


def test_an_approved_text_that_is_lost_is_said_to_be(project, approved):
    shutil.rmtree(project.local / "notes")
    rewrite(project.note_file(approved), "small", "large")
    project.commit()
    assert "Neither git nor a local copy has" in project.cli("review", input="q\n").stdout


def test_a_replacement_is_shown_from_both_notes(agent, approved):
    new = agent.propose("a/x.py", "Pool", "Keep the pool large under xdist.", supersedes=approved).id
    for note, step in ((new, Transition.REPLACES), (approved, Transition.REPLACED_BY)):
        found = compared(agent, note)
        assert [(each.step, changed_words(each)) for each in found.revisions] == [
            (step, {"Text": (["small"], ["large"])})
        ]
        assert found.contenders == []


def test_a_conflict_is_known_to_both_notes(agent, pair):
    for one, other in (pair, pair[::-1]):
        own, rival = compared(agent, one).contenders
        assert (rival.record.entry.id, rival.relation) == (other, Relation.CONFLICT)
        assert (own.archives, rival.archives) == ([other], [one])


def test_notes_from_two_branches_are_rivals_where_their_scopes_meet(project, agent):
    one = project.note("a", FORWARD[1], FORWARD[0])
    other = project.note("a", BACKWARD[1], BACKWARD[0])
    project.note("b", BACKWARD[1], BACKWARD[0])
    assert [each.record.entry.id for each in compared(agent, one).contenders] == [one, other]


def test_a_narrow_note_does_not_offer_to_archive_a_wider_one(agent):
    wide = agent.propose("a/x.py", *FORWARD, scope=["."]).id
    narrow = agent.propose("a/x.py", *BACKWARD).id
    own, rival = compared(agent, narrow).contenders
    assert (own.archives, own.leaves) == ([], [wide])
    assert rival.archives == [narrow]


def test_a_retired_note_is_no_rival(agent, pair):
    agent.person.archive(pair[0])
    assert compared(agent, pair[1]).contenders == []
    assert agent.person.approve(pair[1]).remarks == []


def test_approving_either_note_warns_of_the_other_by_title(project, pair):
    assert f'"{BACKWARD[0]}" may conflict with it and is still live' in project.cli("approve", pair[0]).stdout
    [decided] = json.loads(project.cli("approve", pair[1], "--json").stdout)["notes"]
    assert f'"{FORWARD[0]}" may conflict' in decided["remarks"][0]


def test_there_is_no_warning_of_a_rival_that_the_decision_archives(project, agent, pair):
    assert "still live" not in project.cli("approve", pair[0], "--group").stdout
    assert status(agent, pair[1]) == "archived"


def test_a_rival_that_changed_after_it_was_shown_stays_and_is_warned_of(agent, pair):
    own, rival = compared(agent, pair[0]).contenders
    agent.person.edit(pair[1], Changes(priority="P0"))
    decided = agent.person.settle(agent.person.approve(pair[0], own.version), {pair[1]: rival.version})
    assert status(agent, pair[1]) == "candidate"
    assert "still live" in decided.remarks[0]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("0", ["archived", "active"]), ("1", ["active", "archived"]), ("7", ["active", "candidate"])],
)
def test_the_terminal_keeps_one_of_two(project, agent, pair, answer, expected):
    agent.person.approve(pair[0])
    shown = project.cli("review", input=f"c\n{answer}\nq\n").stdout
    assert "1. Another live note, which may conflict" in shown
    assert [status(agent, note) for note in pair] == expected


def test_the_terminal_does_not_ask_again_about_the_note_that_was_kept(project, agent, pair):
    assert "That was the last one" in project.cli("review", input="c\n1\n").stdout
    assert sorted(status(agent, note) for note in pair) == ["active", "archived"]
