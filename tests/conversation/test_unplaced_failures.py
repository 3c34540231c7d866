"""A failure is placed where the evidence allows, and otherwise every scope that knows its error is named."""

import pytest

from tests.conversation.test_failures import located
from tests.support import Hooks, Project

SYMPTOM = "OperationalError: no such table: jobs"
PASSED = ".  [100%]\n1 passed in 0.1s\n"
FAILED = f"F  [100%]\nE   {SYMPTOM}\n1 failed in 0.1s\n"
LOOP = "for d in services/*; do {}; done"
RUN = "(cd $d && pytest -q)"


def pull_other_notes(project, count):
    for number in range(count):
        project.note("web", "Other.", symptom=f"Widget{number} is not mounted")


def pull_a_successor(project, old):
    """It is approved in another clone, so nothing here has read it."""
    clone = Project.init(project.root.parent / "clone")
    clone.note("api", "The cure.", id=old)
    new = clone.note("db", "Jobs have moved.", supersedes=old)
    assert clone.cli("approve", new).returncode == 0
    file = clone.note_file(new)
    project.write(file.relative_to(clone.root).as_posix(), file.read_bytes())


def test_the_order_of_the_output_says_which_round_failed(acme):
    api, worker = {"services/api"}, {"services/worker"}
    headed = LOOP.format(f'echo "== $d"; {RUN}')
    expected = {
        (LOOP.format(RUN), FAILED + PASSED): api,
        (LOOP.format(RUN) + " | tail", PASSED + FAILED): worker,
        (LOOP.format(f"{RUN} || exit 1"), FAILED): api,
        ("(cd services/api && pytest) && (cd services/worker && pytest)", FAILED): api,
        (headed + " | tail -4", f"== services/worker\n{FAILED}"): worker,
        (headed, f"== services/api\nE   {SYMPTOM}\n== services/worker\n"): api,
        # A run may have crashed without a count, been cut off, been silent, or have overtaken another.
        (LOOP.format(RUN), FAILED): set(),
        (LOOP.format(f"{RUN} || exit 1") + " | tail -3", FAILED): set(),
        (LOOP.format(f"{RUN} || exit 1"), f"... [9 lines truncated] ...\n{FAILED}"): set(),
        (LOOP.format(f"{RUN} || exit 1"), f".  [100%]\n{FAILED}"): set(),
        (f"find services -mindepth 1 -maxdepth 1 | while read d; do {RUN}; done", FAILED + PASSED): set(),
        (f"for d in services/*; do {RUN} & done; wait", FAILED + PASSED): set(),
    }
    assert {run: located(acme, *run) - {"services"} for run in expected} == expected


def test_of_paths_that_are_run_in_turn_only_the_one_in_the_output_counts(acme):
    found = located(acme, "for p in packages/*; do tsc -p $p; done", "packages/ui/src/index.ts(1,1): error TS1: no")
    assert found == {"packages/ui", "packages/ui/src/index.ts"}


def test_a_note_that_came_after_the_last_look_is_pointed_to(project):
    assert not Hooks(project).failed("./check", SYMPTOM).text
    note = project.note("api", "The cure.", "Marmalade", symptom=SYMPTOM)
    told = Hooks(project).failed("./check", SYMPTOM)
    assert "belong to api;" in told
    assert not [secret for secret in (note, "Marmalade", "The cure") if secret in told]


def test_an_edited_symptom_is_pointed_to(project):
    file = project.note_file(project.note("api", "The cure.", symptom="ValueError: something quite different"))
    assert not Hooks(project).failed("./check", SYMPTOM).text
    file.write_text(file.read_text().replace("ValueError: something quite different", SYMPTOM))
    assert "belong to api;" in Hooks(project).failed("./check", SYMPTOM)


def test_among_many_unread_notes_only_a_live_and_readable_one_is_pointed_to(project):
    Hooks(project).failed("./check", SYMPTOM)
    pull_other_notes(project, 60)
    project.note("api", "The cure.", symptom=SYMPTOM)
    project.note("vault", "The cure.", symptom=SYMPTOM, privacy="sensitive")
    project.note("old", "The cure.", symptom=SYMPTOM, status="archived")
    assert "belong to api;" in Hooks(project).failed("./check", SYMPTOM)


@pytest.mark.parametrize("others", [0, 60])
@pytest.mark.parametrize("command", ["./check", "cd api && ./check"])
@pytest.mark.parametrize("hidden_by", ["a successor", "a sensitive copy"])
def test_a_known_note_that_a_pull_hides_is_neither_sent_nor_pointed_to(project, hidden_by, command, others):
    project.write("api/x.py", "")
    known = project.note("api", "The cure.", symptom=SYMPTOM)
    assert "api" in Hooks(project).failed(command, SYMPTOM)
    pull_other_notes(project, others)
    if hidden_by == "a successor":
        pull_a_successor(project, known)
    else:
        project.note("db", "Jobs have moved.", id=known, privacy="sensitive")

    told = Hooks(project, "two").failed(command, SYMPTOM)

    assert "The cure" not in told
    assert "belong to" not in told


def test_a_note_that_only_quotes_the_error_is_hidden_by_a_pulled_copy_too(project):
    project.write("api/x.py", "")
    known = project.note("api", f"The cure for {SYMPTOM}.")
    assert "The cure" in Hooks(project).failed("cd api && ./check", SYMPTOM)
    pull_other_notes(project, 60)
    project.note("db", "Jobs have moved.", id=known, privacy="sensitive")
    assert "The cure" not in Hooks(project, "two").failed("cd api && ./check", SYMPTOM)


def test_a_pulled_note_whose_id_is_only_in_its_name_can_be_superseded(project):
    Hooks(project).failed("./check", SYMPTOM)
    pull_other_notes(project, 60)
    old = project.note("api", "The cure.", symptom=SYMPTOM)
    file = project.note_file(old)
    file.write_text(file.read_text().replace(f"id: {old}\n", ""))
    pull_a_successor(project, old)
    assert not Hooks(project).failed("./check", SYMPTOM).text


@pytest.mark.parametrize("hidden", [{"privacy": "sensitive"}, {"status": "rejected"}, {"status": "archived"}, None])
def test_a_known_note_that_is_hidden_or_deleted_is_no_longer_pointed_to(project, hidden):
    note = project.note("api", "The cure.", symptom=SYMPTOM)
    assert "belong to api;" in Hooks(project).failed("./check", SYMPTOM)
    pull_other_notes(project, 60)
    project.note_file(note).unlink()
    if hidden:
        project.note("api", "The cure.", symptom=SYMPTOM, id=note, **hidden)
    assert not Hooks(project, "two").failed("./check", SYMPTOM).text


@pytest.mark.parametrize("others", [0, 60])
def test_a_pasted_error_points_to_a_note_that_nothing_has_read(project, others):
    pull_other_notes(project, others)
    project.note("api", "The cure.", "Marmalade", symptom=SYMPTOM)
    told = Hooks(project).send("UserPromptSubmit", prompt=f"Why this?\n{SYMPTOM}")
    assert "belong to api;" in told
    assert "Marmalade" not in told


def test_a_json_report_points_to_one_among_many_unread_notes(project):
    pull_other_notes(project, 60)
    project.note("api", "The cure.", symptom="TimeoutError: deadline_exceeded")
    report = r'{"message": "in load\nTimeoutError: deadline_exceeded\nat x"}'
    assert "belong to api;" in Hooks(project).failed("./check", report)


def test_every_scope_in_doubt_is_named_and_those_of_the_command_first(project):
    for folder in ("a", "b", "c", "d", "y", "z"):
        project.write(f"{folder}/x.py", "")
        project.note(folder, "The cure.", symptom=SYMPTOM)
    assert "belong to y, z, a, b, c, d;" in Hooks(project).failed("(cd y; ./check); (cd z; ./check)", SYMPTOM)


@pytest.mark.parametrize(
    ("symptom", "output"),
    [
        ("subscription_test.go:12: pool is closed", "load_test.go:3: pool is closed"),
        ("AssertionError: login request expected status 200", "AssertionError: login request has expected status 200"),
        ("TS2304 TS2591", "errors TS2304 TS2591"),
    ],
)
def test_what_would_recall_a_note_in_its_scope_points_to_it_from_outside(project, symptom, output):
    note = project.note("api", "The cure.", symptom=symptom)
    project.write("api/x.py", "")
    assert "belong to api;" in Hooks(project, "outside").failed("./check", output)
    assert note in Hooks(project, "inside").failed("cd api && ./check", output)
