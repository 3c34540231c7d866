"""Where the counts are kept, for how long, and what they never hold."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_memory.notes import counts
from mcp_memory.notes.counts import Count, Counts, Topic
from mcp_memory.replies import stats as replies
from mcp_memory.repo.repo import Repo
from tests.stats.conftest import ERROR, UNKNOWN_ERROR
from tests.support import Project
from tests.support.hooks import Hooks


def ask(shop, question="invoices"):
    shop.agent.search("api/db.py", question)


def questions(shop, since=None):
    return {line.question: line.times for line in shop.stats(since).questions}


def test_worktrees_share_the_counts_which_outlive_the_cache_and_stay_out_of_git(shop, tmp_path):
    shop.project.git("worktree", "add", tmp_path / "second")
    Hooks(Project(tmp_path / "second"), clock=shop.clock).bash("terraform apply")
    shop.hooks.bash("terraform apply")
    shutil.rmtree(shop.project.local / "cache")
    assert shop.stats().guards[0].blocked == 2
    assert not shop.project.git("status", "--porcelain").strip()


def test_since_chooses_the_days_and_old_ones_are_deleted(shop):
    first_day = shop.clock.day()
    ask(shop, "invoices")
    shop.clock.advance(40)
    ask(shop, "refunds")
    assert questions(shop) == {"refunds": 1}
    assert questions(shop, first_day) == {"refunds": 1, "invoices": 1}
    shop.clock.advance(50)
    assert questions(shop, first_day) == {"refunds": 1}
    ask(shop, "taxes")
    assert "invoices" not in shop.kept() and "refunds" in shop.kept()


def test_a_full_day_takes_no_more_and_says_so(shop, monkeypatch):
    monkeypatch.setattr(counts, "MAX_DAY_BYTES", 200)
    for _ in range(10):
        ask(shop)
    assert 200 <= len(shop.kept()) < 300
    assert f"stopped early on {shop.clock.day()}" in replies.render(shop.stats())


@pytest.mark.parametrize("damage", [b'\n["question","cut sh', b"\n\xff\x00", b"\n[1,2]", b"\n{}", b"\n" + b"[" * 9000])
def test_a_damaged_line_spoils_no_other(shop, damage):
    ask(shop)
    [file] = shop.project.local.glob("counts/*")
    file.write_bytes(file.read_bytes() + damage)
    ask(shop)
    assert questions(shop) == {"invoices": 2}


def test_counts_that_cannot_be_written_stop_nothing(shop):
    Project(shop.project.local).write("counts", "a file where the folder should be")
    assert shop.hooks.bash("terraform apply").decision == "deny"
    assert not shop.stats().guards


def test_parallel_writers_lose_nothing(shop):
    def write(_):
        own = Counts(Repo(str(shop.project.root)))
        own.add([Count(Topic.QUESTION, "invoices")], shop.clock.day())

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(200)))
    assert questions(shop) == {"invoices": 200}


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("cannot reach postgres://app:plumtree@db/shop", "plumtree"),
        ("rejected password=plumtree", "plumtree"),
        ("rejected " + "ghp_" + "R8x2Kq9LmZ4vT7bN1cW5yH3jD6fG0sAeUiOp", "R8x2Kq9"),
        ("no mailbox for maria@shop.org", "maria"),
        ("cannot open /home/maria/shop/a.txt", "maria"),
    ],
)
def test_kept_text_is_blanked(shop, text, secret):
    ask(shop, text)
    shop.fail(f"OSError: {text}")
    assert len(shop.kept().strip().splitlines()) == 2 and secret not in shop.kept()


def test_forgetting_a_note_leaves_no_trace_of_it(shop):
    ask(shop, "why does the pool run dry")
    unblanked = Count(Topic.QUESTION, f"what was decided about {shop.note} last spring")
    Counts(Repo(str(shop.project.root))).add([unblanked], shop.clock.day())
    ask(shop, "invoices")
    shop.fail()
    shop.fail(UNKNOWN_ERROR, command="make")
    shop.agent.propose("jobs/run.py", "Ledger moved", "Import it from accounts.", symptom=UNKNOWN_ERROR)
    assert all(trace in shop.kept() for trace in (shop.note, "pool", "ledger"))
    for record in shop.agent.person.notes().records:
        shop.agent.person.forget(record.entry.id)
    assert not [trace for trace in (shop.note, "pool", "ledger", ERROR) if trace in shop.kept()]
    assert questions(shop) == {"invoices": 1} and not shop.stats().recalls
