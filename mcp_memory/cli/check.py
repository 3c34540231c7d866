"""`mcp-memory check`."""

import os

import click

from mcp_memory.cli.common import choice, json_option, say, with_repo
from mcp_memory.curator import Curator
from mcp_memory.errors import WrongCall
from mcp_memory.lint import Finding
from mcp_memory.lint.formats import FORMATS
from mcp_memory.repo.repo import Repo
from mcp_memory.text.ci_logs import inert_in_a_log


@click.command("check")
@click.option("--diff", "base", metavar="BASE", help="All work since this branch left BASE, committed or not.")
@click.option("--staged", is_flag=True, help="What the next commit would hold.")
@click.option("--command", "text", metavar="TEXT", help="A command line to try from this folder. It is not run.")
@click.option("--format", "form", type=choice(FORMATS), default="text", help="How to print.")
@json_option
@with_repo
def command(repo: Repo, base: str | None, staged: bool, text: str | None, form: str, as_json: bool) -> None:
    """Apply the guards to a change or a command. Exits with 1 on a breach, or if a guard cannot be read.

    With no option it checks all work that the default branch lacks.
    """
    if [base is not None, staged, text is not None].count(True) > 1:
        raise WrongCall("Give only one of --diff, --staged and --command.")
    if text is not None and not text.strip():
        raise WrongCall("--command is empty. Give the command line to try, in quotes.")
    is_here = repo.relative(os.path.realpath(os.getcwd())) is not None
    index_file = _index_being_committed(repo)
    curator = Curator(repo)
    if text is not None:
        checked = curator.check_command(text, os.getcwd() if is_here else repo.root)
    elif staged:
        checked = curator.check_staged(index_file)
    else:
        checked = curator.check_branch(base)
    findings = [Finding(*objection) for objection in checked.objections]
    say(inert_in_a_log(checked.summary), err=True)
    if output := FORMATS["json" if as_json else form](findings, repo):
        say(output)
    if findings:
        raise SystemExit(1)


def _index_being_committed(repo: Repo) -> str | None:
    """`git commit -a` stages in a file of its own and names it to its hooks. Our first use of git unsets the name."""
    name = os.environ.get("GIT_INDEX_FILE")
    if not name or Repo.find().git_dir != repo.git_dir:
        return None
    return os.path.join(repo.top or repo.root, name)
