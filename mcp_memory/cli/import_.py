"""`mcp-memory import`."""

from functools import partial

import click

from mcp_memory.cli.common import choice, json_option, report, with_repo
from mcp_memory.cli.index import progress_bar
from mcp_memory.curator import Curator
from mcp_memory.intake.receipt import Imported, ImportKind, ImportOutcome
from mcp_memory.replies import data, imports
from mcp_memory.repo.repo import Repo


@click.command("import")
@click.argument("path", required=False)
@click.option("--from", "kind", type=choice(ImportKind), help="The kind of source. Default: detected.")
@click.option("--dry-run", is_flag=True, help="Only show what would come in.")
@json_option
@with_repo
def command(repo: Repo, path: str | None, kind: str | None, dry_run: bool, as_json: bool) -> None:
    """Bring in write-ups, other tools' memory or past conversations. Default: all but conversations."""
    if kind == ImportKind.CONVERSATIONS:
        results = _conversations(Curator(repo), path, dry_run)
        text = imports.of_conversations(results, dry_run)
    else:
        results = Curator(repo).import_from(path, ImportKind(kind) if kind else None, dry_run)
        text = imports.of_notes(results, dry_run)
    report(as_json, {"results": data.records(results), "dry_run": dry_run}, text)
    if any(result.outcome == ImportOutcome.SKIPPED for result in results):
        raise SystemExit(1)


def _conversations(curator: Curator, path: str | None, dry_run: bool) -> list[Imported]:
    results = curator.import_conversations(path, dry_run, partial(progress_bar, label="Reading conversations"))
    if not dry_run and any(result.outcome == ImportOutcome.NEW for result in results):
        curator.embed_journal(progress_bar)
    return results
