"""What is typed into a form is not lost, and a doubtful scope is questioned."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from e2e.page.steps import action, come_back, heading, notes_in_order, press, rows, standing, tab
from tests.support.page import review_page


@pytest.mark.parametrize(("label", "field"), [("Edit", "[name=body]"), ("Reject", "[name=reason]")])
def test_a_draft_outlives_leaving_it_in_every_way(repo, page, label, field):
    notes_in_order(repo, "First", "Second")
    tab(page, "Review")
    press(page, label)
    page.fill(field, "Half a thought")
    rows(page).last.click()
    expect(heading(page)).to_have_text("Second")
    expect(page.locator(field)).to_have_count(0)
    page.go_back()
    expect(page.locator(field)).to_have_value("Half a thought")
    tab(page, "Scopes")
    tab(page, "Review")
    expect(page.locator(field)).to_have_value("Half a thought")
    page.reload()
    expect(page.locator(field)).to_have_value("Half a thought")
    page.keyboard.press("Escape")
    press(page, label)
    expect(page.locator(field)).to_have_value("Half a thought")
    page.click("text=Discard")
    page.reload()
    expect(action(page, label)).to_be_visible()


def test_a_draft_survives_stray_keys_and_a_refusal(repo, page):
    file = repo.note_file(repo.note("infra", "First."))
    tab(page, "Review")
    press(page, "Edit")
    page.fill("[name=title]", "My title")
    heading(page).click()
    page.keyboard.press("a")
    file.write_text(file.read_text().replace("First", "Second"))
    page.click("text=Save")
    expect(page.locator("[name=body]")).to_have_value("Second.")
    expect(page.locator("#form")).to_contain_text("has changed since you began")
    page.click("button >> text=Save")
    expect(heading(page)).to_have_text("My title")
    expect(page.locator("#form")).to_be_empty()
    [text] = (saved.read_text() for saved in file.parent.iterdir())
    assert "Second." in text and "approved" not in text


def test_a_draft_outlives_the_server(repo, browser):
    first, _ = notes_in_order(repo, "First", "Second")
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        with review_page(repo) as address:
            page.goto(f"{address}#review")
            press(page, "Edit")
            page.fill("[name=body]", "Half a thought")
        port = str(urlsplit(address).port)
        come_back(page)
        rows(page).last.click()
        expect(page.locator("#list [aria-current]")).to_contain_text("First")
        page.click("button >> text=Save")
        expect(page.locator("#rescue")).to_contain_text(f"mcp-memory ui --port {port}")
        expect(page.locator("[name=body]")).to_have_value("Half a thought")
        tab(page, "Notes")
        tab(page, "Review")
        page.click("text=Copy the draft")
        expect(page.locator("#status")).to_have_text("The draft is copied.")
        assert "Half a thought" in page.evaluate("navigator.clipboard.readText()")

        with review_page(repo, "--port", port) as address:
            page = context.new_page()
            page.goto(f"{address}#notes?note={first}")
            expect(page.locator("[name=body]")).to_have_value("Half a thought")


def test_commas_part_scopes_and_one_that_matches_nothing_is_questioned(repo, agent, page):
    [note] = notes_in_order(repo, "First")

    def scope():
        return agent.person.dossier(note).record.entry.note.scope

    tab(page, "Review")
    press(page, "Edit")
    page.fill("[name=scope]", "apps, sevrices")
    for _ in range(2):
        page.keyboard.press("Control+Enter")
        expect(page.locator("#form")).to_contain_text("No file matches “sevrices”.")
    assert scope() == ("infra",)
    page.click("text=Save anyway")
    expect(page.locator("#form")).to_be_empty()
    assert scope() == ("apps", "sevrices")
    assert standing(agent, note) == "unreviewed"


def test_bad_input_is_named_beside_the_form_which_stays(repo, page):
    notes_in_order(repo, "First")
    tab(page, "Review")
    press(page, "Edit")
    page.fill("[name=scope]", "../elsewhere")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#form")).to_contain_text("outside the repository")
    expect(page.locator("[name=scope]")).to_have_value("../elsewhere")
