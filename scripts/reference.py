"""Rewrite the part of docs/reference.md that comes from the code. A test checks that it is current."""

import inspect
import json
from pathlib import Path

import click

from mcp_memory.cli import COMMANDS, cli
from mcp_memory.lint import CHECKS
from mcp_memory.server.tools import TOOLS

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MARK = "<!-- `make reference` writes the rest of this page. -->\n"


def _tools() -> list[str]:
    lines = ["## Tools"]
    for tool in TOOLS.values():
        schema = tool.schema()
        lines += ["", f"### {tool.name}", "", tool.description, "", "| Argument | Default | Meaning |", "|---|---|---|"]
        for name, field in schema["properties"].items():
            default = f"`{json.dumps(field['default'])}`" if "default" in field else ""
            choices = f"One of {', '.join(field['enum'])}." if "enum" in field else ""
            meaning = f"{field.get('description', '')} {choices}".strip()
            lines.append(f"| `{name}` | {'required' if name in schema['required'] else default} | {meaning} |")
    return lines


def _commands() -> list[str]:
    lines = [
        "## Commands",
        "",
        "Each takes `--repo DIR`; all but `serve` and `ui` take `--json`. The exit status is 0 for success, 1 for",
        "findings or a refusal, and 2 for a wrong call. `mcp-memory-hook CLIENT` reads one hook event on stdin.",
    ]
    for name in sorted(COMMANDS):
        command = cli.get_command(click.Context(cli), name)
        context = click.Context(command, info_name=name)
        arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
        lines += ["", f"### {' '.join([name, *arguments])}", "", inspect.cleandoc(command.help or "")]
        options = [o for o in command.params if isinstance(o, click.Option) and o.name not in ("repo", "as_json")]
        records = filter(None, (option.get_help_record(context) for option in options))
        lines += ["", *(f"- `{flags}`: {' '.join(about.split())}" for flags, about in records)] if options else []
    return lines


def _checks() -> list[str]:
    rows = (f"| `{name}` | {check.about} |" for name, check in CHECKS.items())
    return ["## Lint checks", "", "| Name | Finds |", "|---|---|", *rows]


def render() -> str:
    written = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return written + MARK + "".join("\n" + "\n".join(part) + "\n" for part in (_tools(), _commands(), _checks()))


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
