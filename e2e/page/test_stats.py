import re

import pytest
from playwright.sync_api import expect

from tests.support import Agent
from tests.support.agent import Clock
from tests.support.hooks import Hooks

ERROR = "TimeoutError: QueuePool limit of size 20 overflow 0 reached"
MARKUP = "<b>zebra</b> <script>document.title</script>"


@pytest.fixture
def note(repo):
    """A fortnight's use. Returns the id of the note that was recalled."""
    repo.write(
        ".memory/guards.toml", '[[guard]]\nid = "no-apply"\ncommand = "terraform apply"\nreason = "Plan only."\n'
    )
    repo.write("billing/.cursorrules", "- Round half to even.\n")
    repo.write("billing/invoice.py", "")
    note = repo.note("billing", "Use two workers.", "The pool runs dry", symptom=ERROR)
    clock = Clock()
    clock.advance(-14)
    agent = Agent(repo, clock)
    agent.search("billing/invoice.py", "walrus")
    clock.advance(14)
    for question in [MARKUP, MARKUP, "yak", "gnu", "emu", "okapi", "tapir"]:
        agent.search("billing/invoice.py", question)
    hooks = Hooks(repo)
    hooks.touch("Write", "billing/invoice.py")
    hooks.bash("terraform apply")
    hooks.failed("pytest billing/", ERROR)
    hooks.passed("pytest billing/")
    for call in "ab":
        hooks.failed("make", f"ImportError: no module {MARKUP}", tool_use_id=call)
    repo.note("docs", "Nobody goes here.", "Unseen")
    return note


@pytest.fixture
def stats(note, page):
    page.click("nav >> text=Stats")
    expect(page.locator(".charts article")).to_have_count(7)
    return page


def test_each_chart_has_bars_with_actions_and_kept_text_stays_text(stats):
    for chart in stats.locator(".charts article").all():
        expect(chart.locator(".advice").first).not_to_be_empty()
    expect(stats.locator("#questions a").first).to_have_text(MARKUP)
    expect(stats.locator("#errors a")).to_contain_text(MARKUP)
    longest, half, *_ = (bar.bounding_box()["width"] for bar in stats.locator("#questions .track div").all())
    assert longest == pytest.approx(2 * half, abs=1)
    expect(stats.locator(".remarks")).to_contain_text("not whether it helped")


def test_lines_lead_to_their_note_or_path(stats, note):
    expect(stats.locator("#recalls a")).to_have_text("The pool runs dry")
    expect(stats.locator("#recalls a")).to_have_attribute("href", f"#notes?note={note}")
    stats.press("#turned_back a", "Enter")
    expect(stats).to_have_url(re.compile(r"#scopes\?path=billing%2Finvoice\.py"))


def test_the_day_lives_in_the_address(stats):
    total = stats.locator("#questions h2")
    expect(total).to_contain_text("8 questions")
    stats.press("text=7 days", "Enter")
    expect(total).to_contain_text("7 questions")
    stats.reload()
    expect(total).to_contain_text("7 questions")
    expect(stats.locator("#since")).to_have_value(Clock().day(-6))
    stats.go_back()
    expect(total).to_contain_text("8 questions")
    stats.fill("#since", Clock().day(-13))
    stats.click("form >> text=Show")
    expect(total).to_contain_text("7 questions")


def test_a_bad_day_in_the_address_is_named_and_can_be_left(stats, address):
    stats.goto(f"{address}#stats?since=soon")
    expect(stats.locator(".remarks")).to_contain_text("YYYY-MM-DD")
    stats.click("text=90 days")
    expect(stats.locator(".charts article")).to_have_count(7)


def test_a_refresh_keeps_the_place_and_the_pages_lookups_count_nothing(stats, repo):
    stats.set_viewport_size({"width": 400, "height": 800})
    stats.press("text=Show all 7", "Enter")
    lookup = "async () => (await import(document.scripts[0].src.replace('main', 'shell/server')))"
    stats.evaluate(lookup + ".ask('lookup', { path: 'billing/invoice.py', query: 'quokka' })")
    Agent(repo).search("billing/invoice.py", "narwhal")
    stats.evaluate("dispatchEvent(new Event('focus'))")
    expect(stats.locator("#questions li")).to_have_count(8)
    expect(stats.locator("#questions-toggle")).to_be_focused()
    assert stats.locator("main section").evaluate("node => node.scrollWidth <= node.clientWidth")
