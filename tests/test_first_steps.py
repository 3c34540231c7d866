"""What a newcomer meets first is true: the README, the walkthrough, troubleshooting and `--help`."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from mcp_memory.cli import COMMANDS, GROUPS, cli
from scripts import demo
from tests.support import Hooks
from tests.support.transcripts import Reader, blocks, pattern, steady

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"


def help_of(*command):
    # click leaves two columns of a terminal free.
    result = CliRunner().invoke(cli, [*command, "--help"], prog_name="mcp-memory", terminal_width=78)
    assert result.exit_code == 0
    return result.output


def test_the_readme_shows_what_the_demo_prints(capsys):
    demo.main()
    printed = steady(re.sub(r"(?m)^    (\| )?", "", capsys.readouterr().out))
    story = [block for block in blocks(README) if block.language in ("console", "text", "toml")]
    assert story
    for block in story:
        assert re.search(f"(?m)^{pattern(block.text)}", printed), f"{block.text}\nThe demo printed:\n{printed}"


def test_the_readmes_tree_is_the_demos_repository(monorepo):
    folder = ""
    for indent, name, about in re.findall(r"(?m)^(.*)[├└]── (\S+)(.*)", blocks(README)[0].text):
        if name.endswith("/"):
            folder = name
            continue
        rules = monorepo.read(folder + name if indent else name)
        assert all(command in rules for command in re.findall("`.*?`", about))
    assert folder


def test_the_readme_lists_each_page_once():
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", README.read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def test_the_walkthrough_and_troubleshooting_go_as_shown(project):
    reader = Reader(project)
    assert reader.follow(ROOT / "docs/first-note.md")
    assert "Set SALES_REGION=eu first." in Hooks(project).failed("python3 api/report.py", "KeyError: 'SALES_REGION'")
    assert reader.follow(ROOT / "docs/troubleshooting.md")


def test_help_opens_with_the_daily_commands():
    assert re.findall(r"(?m)^(\w.*):$", help_of())[:2] == ["Options", "Every day"]


def test_help_gives_each_command_one_whole_line():
    rows = re.findall(r"(?m)^  ([a-z]+)  +(.*)", help_of())
    assert rows == list(COMMANDS.items())


def test_no_command_is_in_two_groups():
    assert sum(map(len, GROUPS.values())) == len(COMMANDS)


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=" ".join)
def test_help_fits_80_columns(command):
    assert [line for line in help_of(*command).splitlines() if len(line) > 80] == []
