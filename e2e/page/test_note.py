"""What the page shows of one note."""

import pytest
from playwright.sync_api import expect

from mcp_memory.config import DEFAULT_MODEL
from mcp_memory.embeddings import model_files
from tests.support import Agent

FILE = "services/api/app/limits.py"
CODE = "".join(f"def limit_{n}(): return {n}\n" for n in range(1, 101))
FORWARD = ("Copy to the replica", "Copy the rows from the primary to the replica.")
BACKWARD = ("Copy to the primary", "Copy the rows from the replica to the primary.")


@pytest.fixture
def agent(repo):
    repo.write(FILE, CODE)
    repo.commit()
    agent = Agent(repo)
    yield agent
    agent.close()


@pytest.fixture
def model(repo, monkeypatch):
    """Ask for it before the agent and the page, so that both have it."""
    try:
        model_files.fetch(DEFAULT_MODEL, ".")
    except model_files.NoModel as error:
        pytest.skip(str(error))
    monkeypatch.setenv("MCP_MEMORY_SEMANTIC", "on")


def review(page):
    page.click("nav >> text=Review")


def open_note(page, title):
    page.click("nav >> text=Notes")
    page.locator("aside").get_by_text(title, exact=True).click()
    expect(page.locator("h2")).to_have_text(title)


def card(page, title):
    return page.get_by_role("article", name=title)


def keep(page, title):
    with page.expect_response("**/api/decide"):
        card(page, title).get_by_role("button", name="Keep this one").click()


def standings(agent, *notes):
    return [agent.person.dossier(note).record.standing for note in notes]


def test_changed_code_is_shown_old_against_new(repo, agent, page):
    agent.propose(FILE, "Limits", "They are fixed.", evidence=[f"{FILE}:1-100"])
    repo.write(FILE, CODE.replace("return 80\n", "return 8000\n"))
    review(page)
    expect(page.locator(".code .old")).to_contain_text("def limit_80(): return 80")
    expect(page.locator(".code del")).to_have_text("80")
    expect(page.locator(".code ins")).to_have_text("8000")
    page.get_by_role("button", name="Show 76 more lines").click()
    expect(page.locator(".code .line").first).to_contain_text("def limit_1()")


def test_an_edited_note_is_shown_against_its_approved_text(repo, agent, page):
    note = agent.propose(FILE, "Pool", "Keep the pool small.").id
    agent.person.approve(note)
    file = repo.note_file(note)
    file.write_text(file.read_text().replace("small", "large"))
    review(page)
    expect(page.locator(".revision del")).to_have_text("small")
    expect(page.locator(".revision ins")).to_have_text("large")


def test_a_lost_approved_text_is_said_to_be(repo, page):
    repo.note("infra", "Edited.", approved={"by": "Ann", "at": "2025-01-01", "digest": "v1:0123456789abcdef"})
    review(page)
    expect(page.locator(".revision")).to_contain_text("Neither git nor a local copy has")


def test_a_replacement_is_shown_against_the_note_that_it_replaces(agent, page):
    old = agent.propose(FILE, "Pool", "Keep the pool small.").id
    agent.person.approve(old)
    agent.propose(FILE, "Pool", "Keep the pool large.", supersedes=old)
    review(page)
    expect(page.locator(".revision h4")).to_contain_text('predecessor "Pool"')
    expect(page.locator(".revision del")).to_have_text("small")
    expect(page.locator(".revision ins")).to_have_text("large")


@pytest.mark.parametrize("opened", [FORWARD[0], BACKWARD[0]])
def test_either_of_two_conflicting_notes_shows_both_and_keeps_one(model, agent, page, opened):
    older, newer = agent.propose(FILE, *FORWARD).id, agent.propose(FILE, *BACKWARD).id
    open_note(page, opened)
    expect(page.locator(".contender .warn")).to_have_text("May conflict")
    left, right = (each.bounding_box() for each in page.locator(".contender").all())
    assert left["y"] == right["y"]
    keep(page, FORWARD[0])
    assert standings(agent, older, newer) == ["reviewed", "archived"]


def test_a_conflict_that_only_the_model_sees_is_shown_from_the_older_note(model, agent, page):
    retry = "Retry a payment request when the gateway times out, since the call is idempotent."
    do_not = "Do not retry a payment after a gateway timeout: the customer may be charged twice."
    older = agent.propose(FILE, "Retry failed payments", retry).id
    newer = agent.propose(FILE, "Do not retry payments", do_not).id
    open_note(page, "Retry failed payments")
    expect(card(page, "Do not retry payments")).to_contain_text("May conflict")
    keep(page, "Do not retry payments")
    assert standings(agent, older, newer) == ["archived", "reviewed"]


def test_approving_one_of_a_conflicting_pair_warns_of_the_other(model, agent, page):
    agent.propose(FILE, *FORWARD)
    agent.person.approve(agent.propose(FILE, *BACKWARD).id)
    review(page)
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("body")).to_contain_text(f'"{BACKWARD[0]}" may conflict with it and is still live')


def test_a_rival_that_changed_after_it_was_shown_is_not_archived(repo, agent, page):
    kept = repo.note("infra", FORWARD[1], FORWARD[0])
    rival = repo.note("infra", BACKWARD[1], BACKWARD[0])
    open_note(page, FORWARD[0])
    expect(card(page, BACKWARD[0])).to_be_visible()
    file = repo.note_file(rival)
    file.write_text(file.read_text() + "Only after a failover.\n")
    keep(page, FORWARD[0])
    assert standings(agent, kept, rival) == ["reviewed", "unreviewed"]


def test_any_wording_of_a_group_can_be_kept(agent, page):
    wordings = {
        "Pool runs dry under xdist": "Each xdist worker opens its own database pool, so keep the pool size small.",
        "xdist drains the pool": "Keep the pool size small: each xdist worker opens its own database pool.",
        "Database pool and xdist": "Every xdist worker opens a database pool of its own, so keep the pool size small.",
    }
    notes = [agent.propose(FILE, title, body).id for title, body in wordings.items()]
    review(page)
    expect(page.locator(".contender")).to_have_count(3)
    keep(page, "xdist drains the pool")
    assert standings(agent, *notes) == ["archived", "reviewed", "archived"]


def test_cited_code_is_highlighted_and_unfolds_by_keyboard(agent, page):
    agent.propose(FILE, "Limits", "They are fixed.", evidence=[f"{FILE}:1-100"])
    review(page)
    expect(page.locator(".code .code-keyword").first).to_have_text("def")
    page.get_by_role("button", name="Show 60 more lines").press("Enter")
    expect(page.locator(".code .line")).to_have_count(100)
    expect(page.locator(".code .line").nth(40)).to_be_focused()


def test_a_whole_large_file_can_be_read_to_its_end(repo, page):
    repo.write("infra/hosts.txt", "".join(f"host {n}\n" for n in range(2500)) + "x" * 3000 + " the end\n")
    repo.note("infra", "Every host is listed.", evidence=[{"path": "infra/hosts.txt"}])
    review(page)
    page.click("text=Show the next 2,000 of 2,461 more lines")
    page.click("text=Show 461 more lines")
    page.click("text=Show 2,008 more characters")
    expect(page.locator(".code .line")).to_have_count(2501)
    expect(page.locator(".code .line").last).to_contain_text("the end")


def test_lines_of_two_versions_are_never_mixed(repo, agent, page):
    agent.propose(FILE, "Limits", "They are fixed.", evidence=[f"{FILE}:1-100"])
    review(page)
    expect(page.locator(".fold")).to_be_visible()
    repo.write(FILE, CODE.replace("return 80\n", "return 8000\n"))
    page.click(".fold")
    expect(page.locator("#status")).to_contain_text("The code changed after it was shown")


def test_markdown_is_rendered_and_its_source_is_offered(repo, page):
    source = "Keep it **small**:\n\n- run `make`\n\n```python\nimport os\n```"
    repo.note("infra", source)
    review(page)
    expect(page.locator(".prose strong")).to_have_text("small")
    expect(page.locator(".prose li code")).to_have_text("make")
    expect(page.locator(".prose pre .code-keyword")).to_have_text("import")
    page.get_by_role("button", name="Source").click()
    assert page.locator(".prose").text_content() == source


def test_plain_text_has_no_source_to_offer(repo, page):
    repo.note("infra", "Keep it small.\n\nTwo paragraphs.")
    review(page)
    expect(page.locator(".prose p")).to_have_count(2)
    expect(page.get_by_role("button", name="Source")).to_have_count(0)


def test_code_has_room_beside_its_note_and_a_rival_can_be_opened(agent, page):
    agent.propose(FILE, *FORWARD, evidence=[f"{FILE}:1-9"])
    review(page)
    note, code = page.locator(".prose").bounding_box(), page.locator(".code").bounding_box()
    assert code["x"] > note["x"] + note["width"]
    assert code["width"] > 1.5 * note["width"]
    agent.propose(FILE, *BACKWARD)
    open_note(page, FORWARD[0])
    card(page, BACKWARD[0]).get_by_role("link").click()
    expect(page.locator("h2")).to_have_text(BACKWARD[0])


def test_markdown_hides_nothing_and_loads_nothing(repo, page, address):
    own = address.partition("?")[0]
    as_written = ["<!-- a comment -->", "<img src=x>", "[b](javascript:void(0))", f"[unused]: {own}c"]
    repo.note("infra", "\n\n".join([*as_written, f'![picture]({own}a.png "a title")']))
    review(page)
    for text in [*as_written, "picture", "a title"]:
        expect(page.locator(".prose")).to_contain_text(text)
    expect(page.locator(".prose img")).to_have_count(0)
    expect(page.locator(".prose a")).to_have_text(f"{own}a.png")
    expect(page.locator(".prose a")).to_have_attribute("href", f"{own}a.png")


def test_a_note_that_rendering_would_cut_is_shown_as_source(repo, page):
    repo.note("infra", "| a |\n|---|\n| b | a cell too many |")
    review(page)
    expect(page.locator(".prose")).to_contain_text("| b | a cell too many |")


def test_rivals_and_code_fit_a_narrow_window(agent, page):
    agent.propose(FILE, *FORWARD, evidence=[f"{FILE}:1-9"])
    agent.propose(FILE, *BACKWARD, evidence=[f"{FILE}:1-9"])
    page.set_viewport_size({"width": 400, "height": 800})
    open_note(page, FORWARD[0])
    expect(page.locator(".contender")).to_have_count(2)
    for box in (each.bounding_box() for each in page.locator(".contender, .lines").all()):
        assert box["x"] + box["width"] <= 400
