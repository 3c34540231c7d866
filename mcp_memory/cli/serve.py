"""`mcp-memory serve`."""

import gc

import click

from mcp_memory import quick_imports
from mcp_memory.cli.common import choice, with_repo
from mcp_memory.notes.record import Privacy
from mcp_memory.repo.repo import Repo


@click.command("serve")
@click.option("--read-only", is_flag=True, help="Offer no way to propose notes.")
@click.option(
    "--max-privacy",
    type=choice(privacy for privacy in Privacy if privacy != Privacy.SENSITIVE),
    default="personal",
    show_default=True,
    help="The most private notes that agents see. A stricter max_privacy in the config wins.",
)
@with_repo
def command(repo: Repo, read_only: bool, max_privacy: str) -> None:
    """Run the MCP server on stdio."""
    # The SDK's import makes many lasting objects, which the collector would walk again and again.
    gc.disable()
    quick_imports.install()
    from mcp_memory.server.app import App
    from mcp_memory.server.memories import Memories

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    is_named = click.get_current_context().params["repo"] is not None
    memories = Memories(repo if is_named else None, Privacy(max_privacy), read_only)
    App(memories, read_only).serve()
