"""The `mcp-memory` command. Each command has a module of its name, which is imported only to run it."""

import io
import sys
from importlib import import_module

import click

from mcp_memory import __version__

# What `--help` lists, in this order. A line of up to 66 characters fits a terminal of 80 columns.
GROUPS = {
    "Every day": {
        "review": "Go through the notes that wait for your decision.",
        "ui": "Open the review page in your browser.",
        "search": "Show what an agent gets for a file.",
        "explain": "Say why each rule and note applies to a file, or why not.",
        "stats": "Show what was delivered, blocked, recalled and missed.",
    },
    "Set up": {
        "init": "Connect your coding agents, or disconnect them with --remove.",
        "doctor": "Check that the server and hooks work.",
        "import": "Bring in write-ups, other tools' memory or past conversations.",
        "profile": "Show or change the text about you that agents get.",
    },
    "Read and write notes": {
        "list": "List the notes.",
        "get": "Show a whole note, or a rule's section.",
        "propose": "Save a new note, as an agent would.",
        "edit": "Change a note's text, scope or privacy.",
        "journal": "Print the timeline of what was done.",
    },
    "Decide about notes": {
        "approve": "Approve notes, and copy them to .memory/notes/.",
        "reject": "Keep notes from every agent.",
        "renew": "Confirm that notes are true of today's code.",
        "archive": "Retire notes that no longer apply.",
        "restore": "Bring back archived, expired or rejected notes.",
        "promote": "Turn a note into a rule, a guard or a line of your profile.",
        "undo": "Take back the last decision on notes.",
        "forget": "Erase notes for good.",
    },
    "Check and maintain": {
        "lint": "Check rule files, committed notes and guards.",
        "check": "Apply the guards to a change or a command.",
        "tidy": "Check dates and evidence, and draft lessons from the journal.",
        "index": "Bring every cache up to date.",
    },
    "Run by your client": {
        "serve": "Run the MCP server on stdio.",
    },
}
COMMANDS = {name: summary for rows in GROUPS.values() for name, summary in rows.items()}
_MODULES = {"import": "import_", "list": "list_"}  # Python has taken these names


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{_MODULES.get(cmd_name, cmd_name)}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # One width for all the groups keeps their summaries in one column.
        width = max(map(len, COMMANDS))
        for title, rows in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in rows.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS:
            # click suggests a near name from the commands that it holds.
            self.commands = {name: click.Command(name) for name in COMMANDS}
        return super().resolve_command(ctx, args)


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="New here? Run `mcp-memory init` in your repository. Add --help to any command to see its options.",
)
@click.version_option(__version__, "--version", prog_name="mcp-memory", message="%(prog)s %(version)s")
def cli() -> None:
    """Rules and notes for coding agents, scoped to the file in hand."""


def main() -> None:
    # A Windows pipe would otherwise use a legacy code page.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="mcp-memory")
