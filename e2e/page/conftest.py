"""The review page in headless Chromium. Run with `make browser`."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import Agent, Project, scratch_environment
from tests.support.page import CHROMIUM, review_page


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def repo(tmp_path):
    with scratch_environment(tmp_path / "home"):
        yield Project.from_fixture("monorepo", tmp_path / "repo")


@pytest.fixture
def address(repo):
    with review_page(repo) as address:
        yield address


@pytest.fixture
def page(browser, address):
    """Fails the test if a script of ours throws, another one runs, or anything is loaded from elsewhere."""
    with browser.new_context() as context:
        page = context.new_page()
        own = address.partition("?")[0]
        faults = []
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(address)
        expect(page.locator("nav a").first).to_be_visible()
        yield page
        assert page.title() == "mcp-memory"
        assert not faults


@pytest.fixture
def agent(repo):
    agent = Agent(repo)
    yield agent
    agent.close()
