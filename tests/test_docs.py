"""The manual stays true."""

import re
import tomllib
from pathlib import Path

import pytest

from mcp_memory import config
from mcp_memory.cli import cli
from mcp_memory.config import parsing
from mcp_memory.guards import definitions
from mcp_memory.notes import digests, journal, reading
from mcp_memory.repo.repo import Repo
from scripts import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"))[1]


def test_the_reference_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), "run `make reference`"


def test_the_documented_config_is_the_default_and_complete(project):
    project.write(".memory/config.toml", text := example("docs/reference.md", "toml"))
    assert parsing.load(Repo(str(project.root))) == config.Config(lint_ignore=[], include=[])
    assert tomllib.loads(text).keys() - {"format"} == set(config.Config._fields) - {"problems"}


def test_the_documented_guards_note_and_journal_entry_can_be_read(project):
    project.write(".memory/guards.toml", example("docs/guards.md", "toml"))
    guards, problems = definitions.current(Repo(str(project.root)))
    assert len(guards) == 3 and not problems
    assert digests.review_state(reading.parse(example("docs/note-format.md", "markdown"), "x.md", str)) == "reviewed"
    assert journal.parse(example("docs/continuity.md", "markdown"), "2026-12-20")[0] == "14:03"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_make_targets_exist(page):
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.is_file(), target
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8")) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]
    for verb, rest in re.findall(r"`mcp-memory ([a-z]+)([^`]*)`", text):
        assert set(re.findall(r"--[\w-]+", rest)) <= {
            flag for option in cli.get_command(None, verb).params for flag in option.opts
        }
    for target in re.findall(r"`make ([\w-]+)", text):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
