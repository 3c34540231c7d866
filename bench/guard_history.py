"""What a guards file objects to in each of a clone's last commits, printed for someone to read."""

import tempfile
from collections import Counter
from pathlib import Path

import click

from mcp_memory.guards import definitions, diffs
from mcp_memory.repo.changes import ChangeSet
from mcp_memory.repo.repo import Repo
from tests.support import Project, scratch_environment


@click.command()
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("guards", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--commits", default=200, help="How many, along first parents.")
def main(clone: Path, guards: Path, commits: int) -> None:
    """Judge each commit of CLONE against its parent with GUARDS, as `check` does. CLONE is left as it is."""
    with tempfile.TemporaryDirectory() as folder, scratch_environment(Path(folder)):
        project = Project(Path(folder) / "clone")
        project.git("clone", "-q", "--shared", "--no-checkout", clone.resolve(), ".")
        project.write(definitions.GUARDS_FILE, guards.read_bytes())
        history = project.git("log", "--first-parent", "--min-parents=1", f"-{commits}", "--format=%H").split()
        _judge(Repo(str(project.root)), history)


def _judge(repo: Repo, history: list[str]) -> None:
    guards, problems = definitions.current(repo)
    if problems:
        raise click.ClickException(str(problems[0]))
    counts = Counter({guard.id: 0 for guard in guards})
    flagged = files = 0
    for commit in history:
        change = ChangeSet.between(repo, f"{commit}^", commit)
        objections = diffs.judge(repo, guards, change).objections
        files += len(change.files)
        flagged += bool(objections)
        for found in objections:
            counts[found.guard] += 1
            click.echo(f"{commit[:9]} {found.path}:{found.line}: {found.guard}: {found.cause}")
    click.echo(f"\n{counts.total()} findings in {flagged} of {len(history)} commits, which change {files} files.")
    for name, count in counts.most_common():
        click.echo(f"{count:5} {name}")


if __name__ == "__main__":
    main()
