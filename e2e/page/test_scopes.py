from playwright.sync_api import expect

from tests.support import Agent


def test_a_path_shows_exactly_what_an_agent_gets_and_why(repo, page):
    page.fill("#path", "infra/main.tf")
    page.press("#path", "Enter")
    expect(page.locator("#reply")).to_contain_text("terraform plan")
    assert page.text_content("#reply") == Agent(repo).search("infra/main.tf").text
    expect(page.locator(".why").first).to_contain_text("covers infra")
    page.click("#map >> text=web")
    expect(page.locator("#reply")).to_contain_text("pnpm test")
