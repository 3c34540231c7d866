import random

import pytest
from playwright.sync_api import expect

from tests.support import Agent, random_words


def look_up(page, path, query=""):
    page.fill("#path", path)
    page.fill("#query", query)
    page.press("#path", "Enter")


@pytest.fixture
def long_rules(repo):
    words = random.Random(1)
    sections = [f"## Sundial {n}\n\n{random_words(words, 60)[:420]}\n" for n in range(30)]
    repo.write("long/AGENTS.md", "\n".join(sections))


def test_a_path_shows_exactly_what_an_agent_gets_and_why(repo, page):
    look_up(page, "infra/main.tf")
    expect(page.locator("#reply")).to_contain_text("terraform plan")
    assert page.text_content("#reply") == Agent(repo).search("infra/main.tf").text
    expect(page.locator(".why").first).to_contain_text("covers infra")
    page.click("#map >> text=web")
    expect(page.locator("#reply")).to_contain_text("pnpm test")


def test_reload_back_and_another_tab_keep_the_place(page):
    look_up(page, "infra/main.tf", "plan & apply?")
    expect(page.locator("#reply")).to_contain_text("terraform plan")
    page.click("#map >> text=web")
    expect(page.locator("#path")).to_have_value("apps/web")
    page.go_back()
    page.reload()
    expect(page.locator("#query")).to_have_value("plan & apply?")
    page.click("nav >> text=Notes")
    page.click("nav >> text=Scopes")
    expect(page.locator("#reply")).to_contain_text("Memory for infra/main.tf")


def test_a_focused_folder_swallows_no_key(page):
    page.locator("#map a").first.focus()
    page.evaluate("addEventListener('keydown', (event) => { window.wasSwallowed ||= event.defaultPrevented })")
    page.keyboard.press("F5")
    page.keyboard.press("Tab")
    assert not page.evaluate("window.wasSwallowed")
    page.keyboard.press("Enter")
    expect(page.locator("#reply")).to_contain_text("Memory for apps")


def test_pages_continue_what_is_shown_and_lead_back(repo, long_rules, page):
    look_up(page, "long/a.py")
    expect(page.locator("#reply")).to_contain_text("Sundial 0")
    first = page.text_content("#reply")
    page.fill("#path", "infra")
    page.click("text=Next page")
    expect(page.locator(".paging")).to_contain_text("Page 2")
    expect(page.locator("#reply")).to_contain_text("Memory for long/a.py")
    assert page.text_content("#reply") != first
    page.click("text=Previous page")
    expect(page.locator(".paging")).to_contain_text("Page 1")
    assert page.text_content("#reply") == first


@pytest.mark.parametrize("late", [{"json": {"error": "Too late."}, "status": 400}, None])
def test_a_late_reply_does_not_replace_a_newer_one(page, late):
    held = []
    page.route("**/api/lookup?path=infra*", lambda route: held.append(route))
    look_up(page, "infra")
    look_up(page, "apps/web")
    expect(page.locator("#reply")).to_contain_text("pnpm test")
    with page.expect_request_finished(lambda request: "path=infra" in request.url):
        held[0].fulfill(**late or {"response": held[0].fetch()})
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator("#reply")).to_contain_text("Memory for apps/web")


def test_a_cut_passage_can_be_opened(repo, page):
    repo.write("infra/AGENTS.md", f"## Sundial\n\n```\n{random_words(random.Random(1), 200)} The very end.\n```\n")
    look_up(page, "infra/main.tf", "sundial")
    expect(page.locator("#reply")).to_contain_text("cut: memory_get")
    expect(page.locator("#reply")).not_to_contain_text("The very end.")
    page.click("#reply a")
    expect(page.locator("#whole")).to_contain_text("The very end.")
    page.keyboard.press("Escape")
    expect(page.locator("#whole")).to_be_hidden()
    expect(page.locator("#reply a").first).to_be_focused()


def test_a_folders_size_is_traced_to_its_files(repo, page):
    repo.write(".cursor/rules/python.mdc", "---\nglobs: '**/*.py'\n---\nType every function.")
    look_up(page, "services/api")
    page.evaluate("dispatchEvent(new Event('focus'))")
    row = page.locator(".shares tr", has_text="python.mdc")
    expect(row).to_contain_text("some files, such as services/api/")
    sizes = [int(text.replace(",", "")) for text in page.locator(".shares .number").all_text_contents()]
    expect(page.locator("#map tr:has([aria-current]) .number").first).to_have_text(f"{sum(sizes):,}")


def test_a_return_to_the_page_shows_what_changed_and_keeps_what_was_typed(repo, page):
    expect(page.locator("#reply")).to_contain_text("Memory for .")
    page.fill("#query", "half a thou")
    repo.write("tools/AGENTS.md", "Wind the sundial.")
    repo.note(".", "The tide comes in.")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#map")).to_contain_text("tools")
    expect(page.locator("#reply")).to_contain_text("The tide comes in.")
    expect(page.locator("#query")).to_have_value("half a thou")


def test_a_path_outside_the_repository_is_explained_in_place(page):
    look_up(page, "../elsewhere")
    expect(page.locator("#answer [role=alert]")).to_contain_text("outside")


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 400, "height": 760})
    look_up(page, "apps/web")
    expect(page.locator(".shares")).to_be_visible()
    overflowing = "[...document.querySelectorAll('html, aside, section')].some((e) => e.scrollWidth > e.clientWidth)"
    assert not page.evaluate(overflowing)
