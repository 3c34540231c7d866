"""A failure is placed where the evidence allows, and otherwise every scope that knows its error is named."""

import pytest

from tests.conversation.test_failures import located
from tests.support import Hooks

SYMPTOM = "OperationalError: no such table: jobs"
PASSED = ".  [100%]\n1 passed in 0.1s\n"
FAILED = f"F  [100%]\nE   {SYMPTOM}\n1 failed in 0.1s\n"
LOOP = "for d in services/*; do {}; done"
RUN = "(cd $d && pytest -q)"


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
    for number in range(60):
        project.note("web", "Other.", symptom=f"Widget{number} is not mounted")
    project.note("api", "The cure.", symptom=SYMPTOM)
    project.note("vault", "The cure.", symptom=SYMPTOM, privacy="sensitive")
    project.note("old", "The cure.", symptom=SYMPTOM, status="archived")
    assert "belong to api;" in Hooks(project).failed("./check", SYMPTOM)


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
