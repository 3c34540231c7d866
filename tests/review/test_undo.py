"""`undo` takes back one decision at a time, and loses nothing."""

import json
import random
import shutil

import pytest

from mcp_memory.errors import Refusal
from mcp_memory.review.results import Changes, Done
from tests.review.test_killed import killed_at_each_write
from tests.support import Agent
from tests.support.crashes import holders

POOL = "a/pool.py"


@pytest.fixture
def note(project, agent):
    project.write(POOL, "size = 20\n")
    project.commit()
    return agent.propose(POOL, "Pool", "The zebrafish pool runs dry.", scope=["a"], evidence=[f"{POOL}:1"]).id


def record_of(agent, note):
    return agent.person.dossier(note).record


def verbs(agent, note):
    return [made.verb for made in agent.person.dossier(note).decisions]


def note_files(project):
    folders = [project.root / ".memory/notes", project.local / "notes"]
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*.md")}


def lose_local_store(project, agent):
    """What is left is what a teammate has."""
    agent.close()
    shutil.rmtree(project.local)
    return Agent(project, agent.clock)


def lose_records(project):
    """An earlier release writes none."""
    for folder in (project.root / ".memory/decisions", project.local / "decisions"):
        shutil.rmtree(folder, ignore_errors=True)


def test_an_undone_approval_leaves_the_proposal_as_it_was(project, agent, note):
    before = note_files(project)
    assert agent.person.undoable(note) is None
    agent.person.approve(note)
    assert agent.person.undoable(note) == Done.APPROVED
    assert agent.person.undo(note).outcome == Done.UNDONE
    assert note_files(project) == before
    assert project.git("status", "--porcelain", "-uall") == ""
    assert "unreviewed" in agent.search(POOL)
    assert verbs(agent, note) == ["approve", "undo"]
    with pytest.raises(Refusal, match="no decision to take back"):
        agent.person.undo(note)


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_decisions_is_undone_step_by_step(project, agent, note, seed):
    person, chance = agent.person, random.Random(seed)
    edits = [Changes(body="Other words."), Changes(title="Lake"), Changes(scope=["."]), Changes(priority="P2")]
    edits += [Changes(privacy="personal"), Changes(privacy="team")]
    steps = [person.approve, person.approve, person.reject, person.archive, person.restore, person.renew]
    steps += [lambda note: person.edit(note, chance.choice(edits))] * 3
    states = []
    while len(states) < 7:
        entry = record_of(agent, note).entry
        agent.clock.advance(1)
        project.write(POOL, f"size = {chance.randrange(3)}\n")
        try:
            states.append((chance.choice(steps)(note).outcome, (entry.note, entry.place, entry.path)))
        except Refusal:
            continue
        if chance.random() < 0.5:
            project.git("add", "-A")
            project.git("commit", "-qm", "Decide", "--allow-empty")
    for outcome, state in reversed(states):
        assert person.undoable(note) == outcome
        person.undo(note)
        entry = record_of(agent, note).entry
        assert (entry.note, entry.place, entry.path) == state
    assert person.undoable(note) is None
    assert len(verbs(agent, note)) == 14


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_hand_written_note_stays_in_the_tree_byte_for_byte(project, agent, encoding):
    project.write(".memory/notes/pool.md", "---\r\nscope: [a]  # ours\r\n---\r\nIt runs dry.\r\n".encode(encoding))
    before = note_files(project)
    [record] = agent.person.notes().records
    agent.person.approve(record.entry.id)
    agent.person.undo(record.entry.id)
    assert note_files(project) == before


def test_undoing_an_approval_brings_back_what_it_superseded(project, agent):
    old = project.note("a", "Twenty is plenty.", title="Old size")
    new = agent.propose(POOL, "New size", "Two is the most.", scope=["a"], supersedes=old).id
    agent.person.approve(new)
    assert not record_of(agent, old).is_current
    assert '"Old size", which it replaced, is back.' in agent.person.undo(new).remarks
    assert record_of(agent, old).is_current


def test_undoing_a_rejection_retires_again_what_that_brought_back(agent, note):
    new = agent.propose(POOL, "New size", "Two is the most.", scope=["a"], supersedes=note).id
    for _ in range(2):
        agent.person.reject(new)
        assert record_of(agent, note).is_current
        assert agent.person.undo(new).settled == [note]
        assert not record_of(agent, note).is_current


def keep_this_one(person, kept, *others):
    return person.settle(person.approve(kept), {other: person.dossier(other).version for other in others})


def test_the_notes_that_were_archived_with_it_come_back_unless_decided_on_since(project, agent, note):
    rival, rejected, unrelated = (project.note("a", f"Size {size} is right.") for size in (1, 2, 3))
    agent.person.archive(unrelated)
    keep_this_one(agent.person, note, rival, rejected)
    agent.person.reject(rejected)
    assert agent.person.undo(note).settled == [rival]
    standings = [record_of(agent, each).standing for each in (rival, rejected, unrelated)]
    assert standings == ["unreviewed", "rejected", "archived"]


def test_keeping_a_note_that_was_approved_already_is_undone_alone(project, agent, note):
    agent.person.approve(note)
    rival = project.note("a", "One is right.")
    agent.person.approve(rival)
    keep_this_one(agent.person, note, rival)
    list(agent.person.decide_each([note, rival], agent.person.undo))
    assert [record_of(agent, each).standing for each in (note, rival)] == ["reviewed", "reviewed"]


def test_reject_then_restore_does_not_approve_but_undo_does(agent, note):
    agent.person.approve(note)
    agent.person.reject(note)
    agent.person.restore(note)
    assert record_of(agent, note).standing == "unreviewed"
    agent.person.undo(note)
    assert record_of(agent, note).standing == "rejected"
    agent.person.undo(note)
    assert record_of(agent, note).standing == "reviewed"


def change_by_hand(project, note, old, new):
    file = project.note_file(note)
    file.write_text(file.read_text().replace(old, new))


def test_words_and_comments_added_after_an_approval_leave_the_tree_with_the_note(project, agent, note):
    agent.person.approve(note)
    change_by_hand(project, note, "runs dry.", "runs dry at noon.")
    change_by_hand(project, note, "kind:", "# ask Ann\nkind:")
    agent.person.undo(note)
    [text] = note_files(project).values()
    assert b"at noon" in text
    assert b"# ask Ann" in text
    assert record_of(agent, note).standing == "unreviewed"


def test_an_edit_that_was_changed_since_is_refused(project, agent, note):
    agent.person.approve(note)
    agent.person.edit(note, Changes(body="It is tiny."))
    change_by_hand(project, note, "tiny", "very tiny")
    before = note_files(project)
    with pytest.raises(Refusal, match=r"body .* has changed since that edit"):
        agent.person.undo(note)
    assert note_files(project) == before


def test_the_words_of_an_undone_edit_are_kept_until_forget(project, agent, note):
    agent.person.approve(note)
    agent.person.edit(note, Changes(body="The axolotl pool is tiny."))
    agent.person.undo(note)
    assert holders(project.local / "replaced", "axolotl")
    agent.person.forget(note)
    assert holders(project.root, "axolotl") + holders(project.root, "zebrafish") == []
    assert list(project.root.rglob(f"{note}*")) == []


def test_a_private_notes_words_and_decisions_never_enter_git(project, agent, note):
    agent.person.reject(note, "axolotl knows why")
    agent.person.restore(note)
    agent.person.edit(note, Changes(privacy="private"))
    agent.person.approve(note)
    assert project.git("status", "--porcelain", "-uall") == ""
    agent.person.edit(note, Changes(body="It is tiny.", privacy="team"))
    assert len(verbs(agent, note)) == 5
    shared = project.root / ".memory"
    assert holders(shared, "zebrafish") + holders(shared, "axolotl") == []
    assert sorted(path.name.split("-")[1] for path in shared.rglob("*.yaml")) == ["reject", "restore"]
    agent.person.undo(note)
    assert project.git("status", "--porcelain", "-uall") == ""


def test_undo_does_not_publish_words_that_were_written_in_private(project, agent, note):
    agent.person.approve(note)
    agent.person.edit(note, Changes(privacy="private"))
    [file] = note_files(project)
    file.write_text(file.read_text().replace("zebrafish", "axolotl"))
    with pytest.raises(Refusal, match="more readers"):
        agent.person.undo(note)


def test_a_second_click_undoes_nothing(agent, note):
    agent.person.approve(note)
    agent.person.renew(note)
    seen = agent.person.dossier(note).version
    agent.person.undo(note, seen)
    with pytest.raises(Refusal, match="changed after it was shown"):
        agent.person.undo(note, seen)


def test_a_teammates_decisions_are_undone_from_git_alone(project, agent, note):
    person = agent.person
    states = []
    steps = [person.renew, lambda note: person.edit(note, Changes(title="Lake", body="It is tiny."))]
    steps += [lambda note: person.reject(note, "wrong"), person.restore, person.archive]
    person.approve(note)
    project.commit()
    project.write(POOL, "size = 2\n")
    for step in steps:
        states.append(record_of(agent, note).entry.note)
        agent.clock.advance(1)
        step(note)
        project.commit()
    teammate = lose_local_store(project, agent)
    for state in reversed(states):
        teammate.person.undo(note)
        assert record_of(teammate, note).entry.note == state
    teammate.person.undo(note)
    assert project.git("ls-files", "--others", ".memory") == ""
    assert not list((project.root / ".memory").rglob("*.*"))
    project.commit()
    assert "unreviewed" in teammate.search(POOL)
    assert len(verbs(teammate, note)) == 12


@pytest.mark.parametrize("was_committed_as_a_proposal", [False, True])
def test_an_approval_that_has_no_record_is_undone(project, agent, note, was_committed_as_a_proposal):
    if was_committed_as_a_proposal:
        shutil.move(project.local / "notes", project.write(".memory/.keep", "").parent)
        project.commit()
    agent.person.approve(note)
    lose_records(project)
    project.commit()
    agent.person.reject(note)
    lose_records(project)
    for outcome in (Done.REJECTED, Done.APPROVED):
        assert agent.person.undoable(note) == outcome
        agent.person.undo(note)
    record = record_of(agent, note)
    assert record.standing == "unreviewed"
    assert (record.entry.place == "tracked") == was_committed_as_a_proposal
    assert verbs(agent, note) == ["approve", "undo", "undo"]


def promote(person, note):
    return person.promote(person.plan_promotion(note))


def test_an_undone_promotion_takes_out_its_rule_and_no_other(project, agent, note):
    project.write("a/AGENTS.md", "# Rules\r\n\r\nBe brief.\r\n")
    project.commit()
    rules = project.root / promote(agent.person, note).path
    rules.write_bytes(rules.read_bytes() + b"\r\nBe kind.\r\n")
    agent.person.undo(note)
    assert rules.read_bytes() == b"# Rules\r\n\r\nBe brief.\r\n\r\nBe kind.\r\n"
    assert record_of(agent, note).is_current


def test_a_promotion_whose_rule_was_reworded_is_refused(project, agent, note):
    rules = project.root / promote(agent.person, note).path
    rules.write_text(rules.read_text().replace("runs dry", "floods"))
    with pytest.raises(Refusal, match=f"by hand, then run `restore {note}`"):
        agent.person.undo(note)
    assert "floods" in rules.read_text()


def test_an_undone_promotion_removes_the_file_that_it_made(project, agent, note):
    promote(agent.person, note)
    agent.person.undo(note)
    assert project.git("status", "--porcelain", "-uall") == ""


def test_a_killed_undo_is_finished_by_the_next_and_goes_no_further(project, agent, note):
    rival = agent.propose(POOL, "Size", "One is right.", scope=["a"]).id
    agent.person.edit(note, Changes(title="Lake"))
    keep_this_one(agent.person, note, rival)
    agent.close()
    for copy in killed_at_each_write(project, lambda _, person: person.undo(note)):
        again = Agent(copy)
        again.person.undo(note)
        assert verbs(again, note) == ["edit", "approve", "undo"]
        assert verbs(again, rival) == ["archive", "undo"]
        assert [record.standing for record in again.person.notes().records] == ["unreviewed"] * 2
        assert copy.git("status", "--porcelain", "-uall") == ""
        again.close()


def test_a_killed_approval_is_recorded_once(project, agent, note):
    agent.close()
    for copy in killed_at_each_write(project, lambda _, person: person.approve(note)):
        again = Agent(copy)
        again.person.approve(note)
        assert verbs(again, note) == ["approve"]
        again.person.undo(note)
        assert copy.git("status", "--porcelain", "-uall") == ""
        again.close()


def test_the_command(project, agent, note):
    agent.person.approve(note)
    [undone] = json.loads(project.cli("undo", note, "--json").stdout)["notes"]
    assert undone["outcome"] == "undone"
    assert "It is now unreviewed." in undone["remarks"]


def test_undo_says_when_it_shares_a_note_again(project, agent, note):
    agent.person.approve(note)
    agent.person.edit(note, Changes(privacy="private"))
    remarks = " ".join(agent.person.undo(note).remarks)
    assert "the edit of its privacy" in remarks
    assert "team again" in remarks
    assert "back in the working tree" in remarks


def test_after_an_undone_approval_another_branchs_decisions_are_not_next(project, agent, note):
    agent.person.approve(note)
    project.commit()
    project.git("switch", "-qc", "other")
    agent.clock.advance(1)
    agent.person.renew(note)
    project.commit()
    project.git("switch", "-q", "main")
    agent.person.undo(note)
    assert agent.person.undoable(note) is None


def test_undo_brings_back_a_proposal_that_tidy_archived(project, agent, note):
    agent.search(POOL)
    agent.clock.advance(31)
    agent.person.tidy()
    assert record_of(agent, note).standing == "archived"
    agent.person.undo(note)
    assert record_of(agent, note).standing == "unreviewed"
