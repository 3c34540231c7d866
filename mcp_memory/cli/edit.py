"""`mcp-memory edit`."""

from typing import Any

import click

from mcp_memory.cli.common import choice, json_option, with_repo
from mcp_memory.cli.decisions import decide_each, ids_argument
from mcp_memory.curator import Curator
from mcp_memory.errors import WrongCall
from mcp_memory.notes.record import Kind, Priority, Privacy
from mcp_memory.repo.repo import Repo
from mcp_memory.review.results import Changes


@click.command("edit")
@ids_argument
@click.option("--title", help="A new title.")
@click.option("--body", help="A new body.")
@click.option("--symptom", help="A new symptom.")
@click.option("--kind", type=choice(Kind), metavar="KIND", help="A new kind.")
@click.option("--scope", multiple=True, metavar="PATH", help="A new scope, from the root; may be repeated.")
@click.option(
    "--evidence",
    multiple=True,
    metavar="PATH[:LINES]",
    help="New citations, from the root; may be repeated. '' for none.",
)
@click.option("--priority", type=choice(Priority), help="When it is due for review: P0 never, P1 in 90 days, P2 in 30.")
@click.option("--privacy", type=choice(Privacy), help="Who may see it.")
@json_option
@with_repo
def command(
    repo: Repo, ids: tuple[str, ...], scope: tuple[str, ...], evidence: tuple[str, ...], as_json: bool, **fields: Any
) -> None:
    """Change notes. One that was reviewed stays so, under your name."""
    changes = Changes(scope=scope or None, evidence=evidence or None, **fields)
    if changes == Changes():
        raise WrongCall("Say what to change, such as --scope or --priority.")
    curator = Curator(repo)
    decide_each(curator, ids, lambda note_id: curator.edit(note_id, changes), as_json)
