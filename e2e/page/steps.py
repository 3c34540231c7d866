"""What a person does on the Review and Notes tabs."""

import re

from playwright.sync_api import expect

API = "services/api/app/db.py"
WORDINGS = [
    ("Pool runs dry under xdist", "Each xdist worker opens its own database pool, so keep the pool size small."),
    ("xdist drains the pool", "Keep the pool size small: each xdist worker opens its own database pool."),
]


def visit(page, place):
    page.goto(f"{page.url.partition('#')[0]}#{place}")


def tab(page, title):
    page.locator("nav a", has_text=title).click()


def action(page, label):
    return page.locator("#decisions button", has_text=re.compile(f"^{label}"))


def press(page, label):
    """Presses an action's key, once the note has been on display long enough to take it."""
    expect(action(page, label)).to_have_attribute("aria-disabled", "false")
    page.keyboard.press(action(page, label).locator("kbd").inner_text())


def rows(page):
    return page.locator("#list a > div:first-child")


def heading(page):
    return page.locator("#detail h2").first


def requests_for(page, view):
    """A list that grows with each request for that view."""
    made = []
    page.on("request", lambda request: f"/api/{view}?" in request.url and made.append(request))
    return made


def come_back(page):
    """As when the window gets the focus again."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def notes_in_order(repo, *titles, **fields):
    """The queue has them in this order, and the Notes tab in the reverse."""
    return [
        repo.note("infra", f"About {title}.", title, id=f"n-{number:010}", **fields)
        for number, title in enumerate(titles)
    ]


def standing(agent, note):
    return agent.person.dossier(note).record.standing
