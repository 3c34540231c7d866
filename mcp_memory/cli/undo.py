"""`mcp-memory undo`."""

import click

from mcp_memory.cli.common import json_option, with_repo
from mcp_memory.cli.decisions import decide_each, ids_argument
from mcp_memory.curator import Curator
from mcp_memory.repo.repo import Repo


@click.command("undo")
@ids_argument
@json_option
@with_repo
def command(repo: Repo, ids: tuple[str, ...], as_json: bool) -> None:
    """Take back the last decision on each note. Run it again to take back the one before."""
    curator = Curator(repo)
    decide_each(curator, ids, curator.undo, as_json)
