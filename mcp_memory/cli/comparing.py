"""The keys of `review` that concern what a note is read against: its code and its rivals."""

import shutil

import click

from mcp_memory.cli.common import say
from mcp_memory.curator import Curator
from mcp_memory.replies import review_screen
from mcp_memory.review.results import Comparisons, Decided, QueueItem


def show_all_code(compared: Comparisons) -> None:
    click.echo_via_pager(review_screen.all_code(compared.listings, shutil.get_terminal_size().columns))


def keep_one(curator: Curator, item: QueueItem, compared: Comparisons) -> Decided | None:
    """Approves the note that the person picks and archives its rivals, as they were shown."""
    contenders = review_screen.in_order(item, compared.contenders)
    say(review_screen.fitted(review_screen.choices(contenders), shutil.get_terminal_size().columns))
    by_number = {str(number): each for number, each in enumerate(contenders) if each.record.is_current}
    answer = click.prompt("Keep which? (Enter to go back)", default="", show_default=False).strip()
    if answer not in by_number:
        say("Nothing was decided.")
        return None
    winner = by_number[answer]
    versions = {each.record.entry.id: each.version for each in contenders}
    approved = curator.approve(winner.record.entry.id, winner.version)
    return curator.settle(approved, {loser: versions[loser] for loser in winner.archives})
