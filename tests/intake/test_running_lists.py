import json

import pytest

from mcp_memory.curator import Curator
from mcp_memory.intake.sources import cutting, first_release
from mcp_memory.intake.sources.record import SourceFile
from mcp_memory.notes.ids import derived_id
from mcp_memory.repo.repo import Repo
from tests.support import Project

LESSONS = "tasks/lessons.md"
ADVICE = [
    "Never purge the audio cache during a workout, because the player holds its files open and then falls silent "
    "until the whole app has been started again.",
    "Always round an invoice once, at the very end. Rounding each line made the totals differ by a cent from those "
    "that the payment provider sends back to us.",
    "Prefer a cursor to an offset when paging through orders, since rows that arrive in the meantime shift each later "
    "page and some customers then get two mails.",
]
DATED = "".join(f"- 2026-03-0{day}: {text}\n" for day, text in enumerate(ADVICE, 1))
HEADING = "# Lessons\n\n## What we learned in each session\n\n"


def run(project, path=None):
    return Curator(Repo(str(project.root))).import_from(path and str(path), None, False)


def outcomes(project, path=None):
    return [result.outcome for result in run(project, path)]


def titles(project):
    return [result.title for result in run(project) if result.outcome == "new"]


def statuses(project):
    return {note["id"]: note["status"] for note in json.loads(project.cli("list", "--json").stdout)["notes"]}


@pytest.mark.parametrize(
    "text",
    [
        HEADING + DATED,
        "# Lessons\n\n" + "\n\n".join(ADVICE),
        "## Pitfalls\n\n" + "\n\n".join(f"**Beware.** {text}\n\n**Why:** It broke once." for text in ADVICE),
        "# Lessons\n\n" + "\n\n".join(f"**Problem:** {text}\n\n**Fix:** See to it." for text in ADVICE),
    ],
)
def test_each_entry_of_a_running_list_is_a_note(project, text):
    project.write(LESSONS, text)
    assert outcomes(project) == ["new"] * 3
    assert outcomes(project) == ["known"] * 3


@pytest.mark.parametrize(
    "text",
    [
        "## The night when the orders were sent twice\n\n" + "\n\n".join(ADVICE),
        "## Outage\n\n- 2026-03-01: disk full\n- 2026-03-02: restored\n- 2026-03-03: alarm set\n",
        "## Physics\n\nIn short:\n" + "".join(f"- **Part {n}**: {'It lives in a file. ' * 8}\n" for n in range(12)),
    ],
)
def test_one_lesson_stays_whole(project, text):
    project.write(LESSONS, f"# Lessons\n\n{text}")
    assert outcomes(project) == ["new"]


def test_short_neighbours_stay_together(project):
    project.write(LESSONS, f"{HEADING}{DATED}- Use tabs.\n- Sort the imports.\n")
    assert titles(project)[3:] == ["What we learned in each session: Use tabs."]


def test_dated_work_goes_to_the_journal_and_lessons_beside_it_do_not(project):
    work = "".join(f"{name} reviewed 2026-03-0{day}:\n- It is fine.\n\n" for day, name in enumerate("ABC", 1))
    project.write(".claude/agent-memory/reviewer/context.md", f"{work}Paging (2026-03-04): {ADVICE[2]}\n")
    assert outcomes(project) == ["logged", "logged", "logged", "new"]
    assert "B reviewed" in (project.local / "journal/2026-03-02.md").read_text("utf-8")
    assert outcomes(project) == ["known"] * 4


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("## Active issues\n*No known issues yet.*", "omitted"),
        ("## Next steps\n- Build the cart\n- Ask for a logo", "omitted"),
        ("## Cart\n- [x] Totals\n- [x] Coupons", "omitted"),
        ("## Inbox\nAfter a correction, add a line here.", "omitted"),
        ("## Current status\nThe cart is off, because its totals are wrong.", "new"),
        ("## Ports\n- Web: 3000\n- Database: 5432", "new"),
        ("## Before a release\n- [ ] Tag it\n- [ ] Sign it", "new"),
        ("## Retries\nNo errors are retried.", "new"),
    ],
)
def test_text_without_a_lesson_is_left_out_and_named(project, text, outcome):
    project.write(LESSONS, f"# Lessons\n\n{text}\n")
    [result] = run(project)
    assert (result.outcome, result.title) == (outcome, text.split("\n")[0].removeprefix("## "))


@pytest.mark.parametrize("is_approved", [False, True])
def test_a_bundle_from_an_earlier_version_is_kept_and_only_new_entries_come_in(project, monkeypatch, is_approved):
    project.write(LESSONS, HEADING + DATED)
    with monkeypatch.context() as earlier:
        earlier.setattr(cutting, "_running_lessons", lambda *_, **__: [])
        [bundle] = run(project)
    if is_approved:
        project.cli("approve", bundle.id)
    before = statuses(project)[bundle.id]
    project.write(LESSONS, f"{HEADING}- 2026-03-09: Sign each release with the key of the team, not your own.\n{DATED}")
    assert sorted(outcomes(project)) == ["known", "known", "known", "new"]
    assert statuses(project)[bundle.id] == before


def test_an_edit_inside_a_bundle_brings_all_its_entries_in(project, monkeypatch):
    project.write(LESSONS, HEADING + DATED)
    with monkeypatch.context() as earlier:
        earlier.setattr(cutting, "_running_lessons", lambda *_, **__: [])
        [bundle] = run(project)
    project.write(LESSONS, HEADING + DATED.replace("a cent", "a penny"))
    assert outcomes(project) == ["new"] * 3
    assert statuses(project).get(bundle.id) != "candidate"


def test_entries_that_the_first_release_bundled_do_not_come_in_again(project):
    project.write(LESSONS, HEADING + DATED)
    file = SourceFile("openclaw:lessons.md", "lessons.md", HEADING + DATED, None, frozenset())
    for piece in first_release.cuts(file, set())[0]:
        project.note(".", piece.body, piece.title, id=derived_id("import", piece.title, " ".join(piece.body.split())))
    assert outcomes(project) == ["known"] * 3


FILLER = "It shows under load.\n" + "- **Seen**: now and then\n" * 6
CODE = {
    "shop-backend/build.gradle": "x",
    "shop-backend/src/Pay.kt": "settleBatch",
    "web/package.json": "{}",
    "web/CartView.ts": "x",
    "tools/jackson/Feature.class": "x",
}


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        (f"## Totals are wrong\n{FILLER}- **Files**: `shop-backend/src/Pay.kt`", "shop-backend"),
        (f"## Totals are wrong\n{FILLER}\n**Files changed:**\n- `web/CartView.ts`", "web"),
        (f"## Totals are wrong\n{FILLER}- **Files**: `web/` (no tests yet)", "web"),
        ("## Import from tools.jackson.databind\nThe old name is gone.", "."),
        ("## Totals\nNever add up in `CartView` while it draws.", "web"),
        ("## Totals\nNever add up in `CartView` what the backend has sent.", "."),
        ("## Totals\nNever call `settleBatch` from `CartView`.", "."),
    ],
)
def test_a_section_is_scoped_to_its_subject(project, text, scope):
    for path, content in CODE.items():
        project.write(path, content)
    project.write(LESSONS, f"# Lessons\n\n{text}\n")
    project.commit()
    [result] = run(project)
    assert result.scope == (scope,)


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json", "linked.json"])
def test_committed_settings_cannot_choose_a_folder_outside(project, home, name):
    Project(home).write("diary/monday.md", "A private thought.")
    project.write(LESSONS, f"## Paging\n{ADVICE[2]}\n")
    settings = project.write(f".claude/{name}", json.dumps({"autoMemoryDirectory": "~/diary"}))
    project.commit()
    if name == "linked.json":
        settings.with_name("settings.local.json").symlink_to(settings)
    assert [result.source for result in run(project)] == [f"markdown:{LESSONS}"]


def test_committed_settings_can_choose_a_folder_inside(project):
    project.write("kept/build.md", "Build with ninja.")
    project.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "kept"}))
    project.commit()
    assert outcomes(project) == ["new"]
