from playwright.sync_api import expect

from tests.support import Agent

API = "services/api/app/db.py"
SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"


def test_notes_are_decided_by_keyboard_and_stay_text(repo, page):
    agent = Agent(repo)
    good = agent.propose(API, "Pool exhaustion", "Keep it small.", evidence=[f"{API}:1-3"], stated_by_user=True).id
    bad = agent.propose(API, SCRIPT, SCRIPT).id
    page.click("text=Review")
    expect(page.locator("pre.code")).to_contain_text(repo.read(API).split("\n")[0])
    page.keyboard.press("e")
    page.fill("[name=body]", "Keep it tiny.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".prose").first).to_have_text("Keep it tiny.")
    page.keyboard.press("a")
    expect(page.locator("h2")).to_have_text(SCRIPT)
    assert "approved:" in repo.note_file(good).read_text() and "Keep it tiny." in repo.note_file(good).read_text()
    page.keyboard.press("r")
    page.keyboard.type("no lesson\n")
    expect(page.locator("#detail")).to_have_text("Nothing waits for review.")
    assert "status: rejected\n" in next(repo.local.rglob(f"{bad}*.md")).read_text()
    page.click("nav >> text=Notes")
    page.click("text=rejected 1")
    expect(page.locator("#detail")).to_contain_text("now rejected: no lesson")


def test_a_decision_on_a_note_that_has_changed_is_refused(repo, page):
    file = repo.note_file(repo.note("infra", "Harmless."))
    page.click("text=Review")
    expect(page.locator(".prose")).to_have_text("Harmless.")
    file.write_text(file.read_text().replace("Harmless", "Swapped"))
    page.keyboard.press("a")
    expect(page.locator("#status")).to_contain_text("changed after it was shown")
    expect(page.locator(".prose")).to_have_text("Swapped.")
    assert "approved" not in file.read_text()


def test_a_draft_survives_stray_keys_and_a_refusal(repo, page):
    file = repo.note_file(repo.note("infra", "First."))
    page.click("text=Review")
    page.click("button >> text=Edit")
    page.fill("[name=title]", "My title")
    page.click("h2")
    page.keyboard.press("a")
    file.write_text(file.read_text().replace("First", "Second"))
    page.click("text=Save")
    expect(page.locator("[name=body]")).to_have_value("Second.")
    page.click("text=Save")
    expect(page.locator("h2")).to_have_text("My title")
    [text] = (saved.read_text() for saved in file.parent.iterdir())
    assert "Second." in text and "approved" not in text
