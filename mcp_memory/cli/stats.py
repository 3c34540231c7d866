"""`mcp-memory stats`."""

import click

from mcp_memory.cli.common import json_option, report, with_repo
from mcp_memory.curator import Curator
from mcp_memory.replies import stats
from mcp_memory.repo.repo import Repo


@click.command("stats")
@click.option("--since", metavar="DAY", help="The first day. Default: the last 30 days.")
@json_option
@with_repo
def command(repo: Repo, since: str | None, as_json: bool) -> None:
    """Show what was delivered, blocked, recalled and missed, and what to do about each."""
    found = Curator(repo).stats(since)
    report(as_json, stats.as_data(found), stats.render(found))
