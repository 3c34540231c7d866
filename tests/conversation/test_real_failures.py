"""Replays the output of real runs, from fixtures/failures. Each note's symptom comes from an earlier run."""

import json
from pathlib import Path

import pytest

from tests.support import Hooks

FIXTURES = Path(__file__).parents[2] / "fixtures" / "failures"
FILES = json.loads((FIXTURES / "repo.json").read_text(encoding="utf-8"))
RUNS = [json.loads(row) for file in sorted(FIXTURES.glob("*.jsonl")) for row in file.read_bytes().splitlines()]
# Nothing in the command or the output says which module failed.
UNPLACED = {"go-list-xargs", "pytest-find-execdir", "tsc-xargs"}


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run["name"])
def test_a_run_recalls_the_same_error_and_only_from_where_it_failed(project, run):
    files = FILES
    if "repo" in run:
        files = json.loads((FIXTURES / run["repo"]).read_text(encoding="utf-8"))
    for path, content in files.items():
        project.write(path, content)
    folders = {other["folder"] for other in RUNS if other.get("repo") == run.get("repo")}
    folders.update(path.removesuffix("/package.json") for path in files if path.endswith("/package.json"))
    # Every module knows the error, so a wrong location shows.
    symptom = run["symptom"].replace("<root>", str(project.root))
    notes = {folder: project.note(folder, "The cure.", symptom=symptom) for folder in sorted(folders)}
    hooks = Hooks(project)
    send = hooks.failed if run["status"] else hooks.passed

    outcome = send(run["command"], run["output"].replace("<root>", str(project.root)))

    recalled = [folder for folder, note in notes.items() if note in outcome]
    if not run["recurs"]:
        assert not outcome.text
    elif run["name"] in UNPLACED:
        assert not recalled
        assert run["folder"] in outcome.text.partition("Notes that may match belong to")[2]
    else:
        assert recalled == [run["folder"]]
