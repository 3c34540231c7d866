"""`mcp-memory init`."""

import shutil
from collections.abc import Iterator
from contextlib import closing

import click

from mcp_memory.cli.common import agreed, choice, json_option, report, say, with_repo, yes_option
from mcp_memory.cli.index import progress_bar
from mcp_memory.clients import CLIENTS
from mcp_memory.curator import Curator
from mcp_memory.errors import Refusal, WrongCall
from mcp_memory.memory import Memory
from mcp_memory.replies import first_steps, reports
from mcp_memory.repo.repo import Repo
from mcp_memory.reports.results import TrialSearch
from mcp_memory.setup import install

_WHAT_HOOKS_DO = """\
This adds the memory server, and hooks that run `mcp-memory-hook` on this machine. They will:
  - give the agent a brief at the start, and the rules and notes for each file that it opens
  - turn back, once, a first write where it has not seen the rules
  - refuse, or ask you about, guarded commands and edits
  - recall notes when a command fails, keep a local journal, and ask the agent once to note what it learned
Adding --remove to this command takes it all out again.
"""


@click.command("init")
@click.option("--client", "names", multiple=True, type=choice(CLIENTS), help="Default: those detected.")
@click.option("--user", "is_user", is_flag=True, help="Wire your own settings, for every folder, not the project's.")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--remove", is_flag=True, help="Take the wiring out again. Notes stay.")
@click.option("--guards", "adds_guards", is_flag=True, help="Only add the guards that your rules plainly state.")
@yes_option
@json_option
@with_repo
def command(
    repo: Repo,
    names: tuple[str, ...],
    is_user: bool,
    dry_run: bool,
    remove: bool,
    adds_guards: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Add the server and hooks to your clients' configuration, after showing the change."""
    if adds_guards:
        if names or is_user or remove:
            raise WrongCall("--guards wires no client. Give it without --client, --user and --remove.")
        _add_guards(repo, dry_run, yes, as_json)
        return
    plan = install.plan(repo, names, remove, is_user)
    if plan.patches and not remove:
        say(_WHAT_HOOKS_DO, err=as_json)
    diffs = "".join(f"{patch.diff()}\n\n" for patch in plan.patches)
    say(diffs.removesuffix("\n") or "No configuration needs a change.", err=as_json)
    if plan.patches and not dry_run:
        changed = ", ".join(patch.name for patch in plan.patches)
        if not (yes or agreed(f"Change {changed}?")):
            raise Refusal("Nothing was changed. Answer y, or pass --yes.")
        install.apply(repo, plan)
        say(f"Changed {changed}.", err=as_json)
    if not dry_run and not remove:
        if not is_user:
            say(reports.indexed(Curator(repo).update_index(progress_bar)), err=as_json)
        say("\n".join(_what_next(plan)), err=as_json)
    for name in plan.ignored:
        say(f"Warning: git ignores {name}, so teammates will not get it. Run `git add -f {name}`.", err=as_json)
    changes = [{"path": patch.name, "diff": patch.diff()} for patch in plan.patches]
    data = {"clients": list(plan.clients), "changes": changes, "applied": not dry_run, "ignored": plan.ignored}
    if not (dry_run or remove or is_user):
        found = Curator(repo).first_look()
        search = _first_with_an_answer(repo, found.searches)
        say(first_steps.render(found, search), err=as_json)
        data["found"] = first_steps.as_data(found, search)
    report(as_json, data, "")


def _first_with_an_answer(repo: Repo, searches: list[TrialSearch]) -> TrialSearch | None:
    """Best is one whose reply opens with its own rule; next, one whose reply opens with its best hit."""
    clear, muddled = [], []
    with closing(Memory(repo, counts_recalls=False)) as memory:
        for search in searches:
            reply = memory.search(search.file, search.query)
            best = next(iter(reply.data()["hits"]), None)
            if not best:
                continue
            if best["type"] != "rule" or not first_steps.opens_with(reply.text, best):
                muddled.append(search)
            elif best["id"] == search.rule:
                return search
            else:
                clear.append(search)
    return next(iter(clear + muddled), None)


def _add_guards(repo: Repo, dry_run: bool, yes: bool, as_json: bool) -> None:
    patch = Curator(repo).plan_stated_guards()
    changes = []
    if diff := patch.diff():
        changes.append({"path": patch.name, "diff": diff})
    say(diff or "No rule plainly states a guard that you lack. The `bootstrap` prompt drafts the rest.", err=as_json)
    if changes and not dry_run:
        if not (yes or agreed(f"Change {patch.name}?")):
            raise Refusal("Nothing was changed. Answer y, or pass --yes.")
        patch.apply(repo.scratch_dir if repo.git_dir else None)
        say(
            f"Changed {patch.name}. Hooks enforce it from now on. Take out any guard that you do not want.", err=as_json
        )
    report(as_json, {"clients": [], "changes": changes, "applied": not dry_run, "ignored": []}, "")


def _what_next(plan: install.Plan) -> Iterator[str]:
    if not shutil.which("mcp-memory"):
        yield "mcp-memory is not on PATH, so clients cannot start it. Put its folder there, or install it with pipx."
    titles = ", ".join(client.title for client in plan.clients.values())
    yield f"Wired up {titles}. Restart, and check with `mcp-memory doctor`."
    for name, client in plan.clients.items():
        if client.trust_step:
            yield f"  {client.title}: {client.trust_step}"
        if client.misses_subfolders and not plan.is_user:
            yield f"  To start {client.title} in a subfolder too, run `mcp-memory init --user --client {name}`."
