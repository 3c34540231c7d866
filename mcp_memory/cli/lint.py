"""`mcp-memory lint`."""

import click

from mcp_memory.cli.common import choice, json_option, report, say, with_repo
from mcp_memory.curator import Curator
from mcp_memory.lint import CHECKS, lack_of_history
from mcp_memory.lint.formats import FORMATS
from mcp_memory.repo.repo import Repo


@click.command("lint")
@click.option("--format", "form", type=choice(FORMATS), default="text", help="How to print.")
@click.option("--ignore", multiple=True, metavar="CHECK", help="Switch a check off; may be repeated.")
@click.option("--advice", is_flag=True, help="Also report what is often meant, or seldom worth the work.")
@click.option("--list", "only_list", is_flag=True, help="Name the checks.")
@json_option
@with_repo
def command(repo: Repo, form: str, ignore: tuple[str, ...], advice: bool, only_list: bool, as_json: bool) -> None:
    """Check rule files, committed notes and guards. Exits with 1 if it finds anything."""
    if only_list:
        about = {name: check.about for name, check in CHECKS.items()}
        report(as_json, {"checks": about}, "\n".join(f"{name:18}{text}" for name, text in about.items()))
        return
    findings = Curator(repo).lint(",".join(ignore).split(",") if ignore else (), advice)
    if warning := lack_of_history(repo):
        say(warning, err=True)
    if text := FORMATS["json" if as_json else form](findings, repo):
        say(text)
    if findings:
        raise SystemExit(1)
