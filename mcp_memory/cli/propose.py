"""`mcp-memory propose`."""

import sys
from typing import Any

import click

from mcp_memory.cli.common import choice, json_option, report, with_repo
from mcp_memory.disk import files
from mcp_memory.intake.receipt import Proposal
from mcp_memory.memory import Memory
from mcp_memory.notes.record import Kind, Privacy
from mcp_memory.repo.repo import Repo


@click.command("propose")
@click.argument("active_file", metavar="FILE")
@click.option("--title", required=True, help="One line.")
@click.option("--body", required=True, help="The lesson; - reads it from stdin.")
@click.option("--kind", type=choice(Kind), default="debugging", metavar="KIND", help=", ".join(Kind) + ".")
@click.option("--symptom", help="The error text that should recall it.")
@click.option("--scope", multiple=True, metavar="PATH", help="A path or glob from the root; may be repeated.")
@click.option("--evidence", multiple=True, metavar="PATH[:LINES]", help="Code that shows it; may be repeated.")
@click.option("--supersedes", metavar="ID", help="The note that it replaces.")
@click.option("--closes", metavar="ID", help="The note that it retires.")
@click.option("--rescopes", multiple=True, metavar="ID", help="An imported note to give --scope; may be repeated.")
@click.option("--violates", metavar="REF", help="The rule that was broken.")
@click.option("--expires", metavar="DAY", help="Hide it after this day.")
@click.option("--privacy", type=choice(Privacy), default="team", help="Who may see it. Default: team.")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--stated-by-user", is_flag=True, help="The user said it.")
@json_option
@with_repo
def command(repo: Repo, active_file: str, body: str, as_json: bool, **fields: Any) -> None:
    """Propose a note about FILE."""
    if body == "-":
        body = files.decode(sys.stdin.buffer.read())
    proposal = Proposal(body=body, client="cli", **fields)
    reply = Memory.for_command(repo).propose(active_file, proposal)
    report(as_json, reply.data(), reply.text)
