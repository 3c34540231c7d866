"""A decision made in the browser reaches a running Claude Code in its next call."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from playwright.sync_api import expect, sync_playwright

from e2e.clients.scene import needs_rigs
from e2e.page.steps import press
from tests.support import Agent
from tests.support.page import CHROMIUM, review_page

pytestmark = [needs_rigs, pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")]
FILE = "shop/api/db.py"


def correct_one_and_reject_the_other(page, address, corrected, rejected):
    page.goto(f"{address}#review?note={corrected}")
    press(page, "Edit")
    page.fill("[name=body]", "Retry three times.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#form")).to_be_empty()
    press(page, "Approve")
    expect(page.locator("#status")).to_contain_text("Approved")
    page.goto(f"{address}#notes?note={rejected}")
    press(page, "Reject")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Rejected")


def test_a_decision_on_the_page_is_in_the_next_reply(stage, tmp_path):
    scene = stage("claude")
    agent = Agent(scene.project)
    corrected = agent.propose(FILE, "Database retries", "Retry forever.").id
    rejected = agent.propose(FILE, "Database migrations", "Skip them on Fridays.").id
    waiting, decided = tmp_path / "waiting", tmp_path / "decided"
    scene.stand_in("pause", f"touch '{waiting}'; until test -f '{decided}'; do sleep 0.1; done")
    search = scene.driver.tool("memory_search", active_file=FILE, query="database")

    with review_page(scene.project) as address, sync_playwright() as playwright, ThreadPoolExecutor() as threads:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        conversation = threads.submit(scene.converse, [search, scene.driver.shell("pause"), search])
        try:
            while not waiting.exists() and not conversation.done():
                wait([conversation], timeout=0.1)
            correct_one_and_reject_the_other(page, address, corrected, rejected)
        finally:
            decided.touch()
        heard = conversation.result()

    before, after = heard.after(0), heard.after(2)
    assert "Retry forever." in before
    assert "Skip them on Fridays." in before
    assert "Retry three times." in after
    assert "· reviewed" in after
    assert "Retry forever." not in after
    assert "Skip them on Fridays." not in after
