"""A weak match is told as one, and trimming keeps what a match means."""

import json
import random

import pytest

from mcp_memory.replies.excerpts import excerpt
from tests.support import random_words

RULES = """\
## Memory
Leave GOMEMLIMIT unset in the runtime, because children inherit it.

## Builds
A missing `-llbug` at link time means that the native library has not been fetched.

## Style
Keep each index small, and name a range by its ends.
"""
WORDS = random_words(random.Random(1), 150)


@pytest.fixture(autouse=True)
def rules(project):
    project.write("AGENTS.md", RULES)


def test_a_short_question_whose_key_word_stands_in_a_rule_is_answered(agent):
    reply = agent.search("a.go", "GOMEMLIMIT tuning")
    assert "No match found" not in reply
    assert "children inherit" in reply


def test_an_error_is_answered_only_by_what_shares_its_distinctive_words(agent):
    assert "No match found" not in agent.search("a.go", "ld: error: cannot find library -llbug at link time")
    bug = "panic: slice bounds exceeded while building reverse adjacency offsets for index\n\tcsr.go:58"
    lines = agent.search("a.go", bug).text.splitlines()
    assert lines[2].startswith("No match found")
    assert lines[4].startswith("Closest")
    assert "Keep each index small, and name a range by its ends." in lines


def test_a_chain_of_causes_is_taken_for_an_error(agent):
    bug = "exporter: write adjacency offsets: open shard: the index overflowed its reserved buffer"
    assert "No match found" in agent.search("a.go", bug)
    assert "No match found" not in agent.search("a.go", "keep which index small: every one?")


def test_one_answer_to_an_error_does_not_bring_all_that_share_a_word_with_it(project, agent):
    own_words = [" ".join(WORDS.split()[start : start + 3]) for start in range(0, 24, 3)]
    filler = [f"## Shapes\nDraw the chart widget on a canvas: {words}.\n" for words in own_words]
    project.write("AGENTS.md", "\n".join(["## Frames\nThaw a sealed frame first.\n", *filler]))
    error = "canvas/chart/widget/draw.go:12: error: sealed frame"
    hits = json.loads(project.cli("search", "a.go", error, "--json").stdout)["hits"]
    assert ["Frames"] in [hit["headings"] for hit in hits]
    assert len(hits) == 3


def test_the_closest_are_no_hits_in_json_and_fit_any_size(project, agent):
    bug = "panic: slice bounds exceeded while building reverse adjacency offsets for index"
    found = json.loads(project.cli("search", "a.go", bug, "--json").stdout)
    assert (found["hits"], found["total"]) == ([], 0)
    assert ["Style"] in [hit["headings"] for hit in found["closest"]]
    for size in range(100, 400, 25):
        reply = agent.search("a.go", bug, max_chars=size)
        assert "No match found" in reply
        assert len(reply.text) <= size


def test_nothing_is_closest_to_what_shares_no_word(agent):
    assert "Closest" not in agent.search("a.go", "tulip bulb planting depth")


def test_a_matched_heading_brings_the_instruction_under_it(project, agent):
    repeats = "Release tagging is old, and release tagging is slow. " * 7
    project.write("AGENTS.md", f"## Release tagging\n\nSign with the hardware key. {WORDS[:400]}.\n\n{repeats}\n")
    assert "hardware key" in agent.search("a.go", "release tagging")


def test_a_section_that_goes_on_is_marked(project, agent):
    project.write("AGENTS.md", f"## Tips\n\nWind the sundial. {WORDS[:400]}.\n\n{WORDS[400:800]}.\n")
    assert agent.search("a.go", "sundial").text.endswith("\n…")


def test_an_excerpt_keeps_the_lead_in_above_a_match():
    text = "Never run these:\n" + "\n".join(WORDS.split()) + "\ndrop database\n"
    shown = excerpt(text, 200, "drop database")
    assert shown.startswith("Never run these:\n…")
    assert "drop database" in shown


def test_an_excerpt_keeps_what_follows_a_matched_lead_in():
    text = f"{WORDS}. Before a release, do this:\nsign with the hardware key, {WORDS}"
    shown = excerpt(text, 120, "before a release")
    assert "hardware key" in shown
    assert shown.endswith("…")


def test_an_excerpt_starts_at_the_instruction_if_its_heading_is_what_matched():
    text = f"Sign with the hardware key, {WORDS}. More on tagging. {WORDS}"
    assert excerpt(text, 200, "release tagging", heading="Release tagging").startswith("Sign with")
