"""The lists of the Review and Notes tabs keep their place, stay fresh, and work by keyboard and when narrow."""

import re

import pytest
from playwright.sync_api import expect

from e2e.page.steps import action, come_back, heading, notes_in_order, press, requests_for, rows, tab, visit


def test_reload_and_back_keep_the_words_the_state_and_the_note(repo, page):
    notes_in_order(repo, "Pool one", "Pool two", "Clock", status="archived")
    repo.note("infra", "Live.", "Pool three")
    tab(page, "Notes")
    page.fill("#words", "pool")
    page.click("text=archived 2")
    expect(rows(page)).to_have_text(["Pool two", "Pool one"])
    rows(page).last.click()
    expect(heading(page)).to_have_text("Pool one")
    page.reload()
    expect(heading(page)).to_have_text("Pool one")
    expect(page.locator("#words")).to_have_value("pool")
    expect(page.locator("#states [aria-pressed=true]")).to_have_text("archived 2")
    page.go_back()
    expect(heading(page)).to_have_text("Pool two")
    page.go_back()
    expect(rows(page)).to_have_count(3)
    page.go_back()
    expect(page.locator("#words")).to_have_value("")


@pytest.mark.parametrize("name", ["notes", "review"])
def test_a_link_opens_a_note_beyond_the_first_rows(repo, page, name):
    notes = notes_in_order(repo, *(f"Note {number}" for number in range(120)))
    visit(page, f"{name}?note={notes[60]}")
    expect(heading(page)).to_have_text("Note 60")
    expect(page.locator("#list [aria-current]")).to_be_in_viewport()


def test_a_link_to_no_note_says_so(repo, page):
    notes_in_order(repo, "First")
    visit(page, "notes?note=n-gone000000")
    expect(page.locator("#detail")).to_contain_text("There is no note")
    rows(page).first.click()
    expect(heading(page)).to_have_text("First")


def test_rows_and_more_are_reached_by_keyboard(repo, page):
    notes_in_order(repo, *(f"Note {number}" for number in range(52)))
    tab(page, "Review")
    expect(heading(page)).to_have_text("Note 0")
    page.locator("nav a").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(heading(page)).to_have_text("Note 1")
    expect(page.locator("#list [aria-current]")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#more")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#list :focus")).to_contain_text("Note 50")
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("Note 50")


def hold_back(page, pattern):
    """Returns a function that lets the matching request through, and waits until the page has had its reply."""
    held = []
    page.route(re.compile(pattern), lambda route: held.append(route))

    def release():
        with page.expect_event("requestfinished", lambda request: request == held[0].request):
            held[0].continue_()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    return release


def test_a_late_list_does_not_replace_a_newer_one(repo, page):
    notes_in_order(repo, "Pool", "Clock")
    tab(page, "Notes")
    release = hold_back(page, "api/notes.*words=pool")
    with page.expect_request(re.compile("words=pool")):
        page.fill("#words", "pool")
    page.fill("#words", "clock")
    expect(rows(page)).to_have_text(["Clock"])
    release()
    assert rows(page).all_inner_texts() == ["Clock"]


def test_a_late_note_does_not_replace_a_newer_one(repo, page):
    _, second, _ = notes_in_order(repo, "First", "Second", "Third")
    tab(page, "Review")
    expect(heading(page)).to_have_text("First")
    release = hold_back(page, rf"api/note\?id={second}")
    with page.expect_request(re.compile(rf"id={second}")):
        page.keyboard.press("j")
    expect(action(page, "Approve")).to_have_attribute("aria-disabled", "true")
    page.keyboard.press("j")
    expect(heading(page)).to_have_text("Third")
    release()
    assert heading(page).inner_text() == "Third"


def test_a_refresh_brings_new_rows_and_disturbs_nothing(repo, page):
    _, second = notes_in_order(repo, "First", "Second")
    visit(page, f"review?note={second}")
    press(page, "Edit")
    page.fill("[name=body]", "Half a thought")
    repo.note("infra", "Urgent.", "Newcomer", status="stale")
    come_back(page)
    expect(rows(page)).to_have_text(["Newcomer", "First", "Second"])
    expect(page.locator("#waiting")).to_have_text("3")
    expect(page.locator("#list [aria-current]")).to_contain_text("Second")
    expect(page.locator("[name=body]")).to_be_focused()
    expect(page.locator("[name=body]")).to_have_value("Half a thought")


def test_a_return_to_the_window_ranks_the_queue_once(repo, page):
    notes_in_order(repo, "First")
    page.clock.install()
    tab(page, "Review")
    expect(heading(page)).to_have_text("First")
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 1)
    asked = requests_for(page, "queue")
    with page.expect_response("**/api/freshness?*"):
        page.evaluate("dispatchEvent(new Event('focus')); document.dispatchEvent(new Event('visibilitychange'))")
    assert len(asked) == 1


def test_passing_a_note_with_a_draft_types_nothing_into_it(repo, page):
    notes_in_order(repo, "First", "Second")
    tab(page, "Review")
    press(page, "Edit")
    page.fill("[name=body]", "Half a thought")
    page.keyboard.press("Escape")
    for key, title in [("j", "Second"), ("k", "First"), ("j", "Second")]:
        page.keyboard.press(key)
        expect(heading(page)).to_have_text(title)


def test_a_refresh_tells_of_a_change_to_the_open_note_and_does_not_swap_it(repo, agent, page):
    first, _ = notes_in_order(repo, "First", "Second")
    tab(page, "Review")
    expect(heading(page)).to_have_text("First")
    agent.person.archive(first)
    come_back(page)
    expect(page.locator("#news")).to_contain_text("has changed since it was shown")
    expect(rows(page)).to_have_text(["Second"])
    expect(action(page, "Approve")).to_be_visible()
    page.click("text=Show it as it is now")
    expect(action(page, "Restore")).to_be_visible()
    page.keyboard.press("j")
    expect(heading(page)).to_have_text("Second")


def test_a_state_that_hides_every_match_stays_in_view(repo, page):
    repo.note("infra", "Live.", "Pool")
    visit(page, "notes?state=rejected&words=pool")
    expect(page.locator("#states [aria-pressed=true]")).to_have_text("rejected 0")
    expect(page.locator("#detail")).to_contain_text("The “rejected” filter hides 1 note.")
    page.click("text=Show all states")
    expect(heading(page)).to_have_text("Pool")


@pytest.mark.parametrize("title", ["Review", "Notes"])
def test_nothing_overflows_at_400_pixels(repo, page, title):
    notes_in_order(repo, "A_title_without_spaces" * 5)
    page.set_viewport_size({"width": 400, "height": 700})
    tab(page, title)
    expect(rows(page).first).to_be_in_viewport()
    action(page, "Edit").click()
    overflowing = "(nodes) => nodes.filter((node) => node.scrollWidth > node.clientWidth).length"
    assert page.locator("html, aside, #detail").evaluate_all(overflowing) == 0
