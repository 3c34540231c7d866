import pytest

from mcp_memory.intake.sources import finding
from mcp_memory.intake.sources.record import ForeignMemory, Omission
from mcp_memory.notes.record import Kind
from mcp_memory.repo.repo import Repo

WORK = "## Goal\nPlay offline.\n\n## Subtasks\n- Add the cache, which must be small\n- Add the button\n"
LONG = "The worker takes rows in the order of their ids. " * 100


def read(project, path, text):
    project.write(path, text)
    project.commit()
    return [found for reading in finding.read(Repo(str(project.root)), None, None) for found in reading.found]


def notes(found):
    return [item for item in found if isinstance(item, ForeignMemory) and item.kind != Kind.LOG]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("memory-bank/tasks/TASK016-offline.md", WORK),
        ("memory-bank/offline_plan.md", "## Step 1\nAdd the cache.\n\n## Step 2\nAdd the button.\n"),
        (".serena/memories/phase1_complete.md", WORK),
        (".serena/memories/remaining_tasks.md", WORK),
        (".serena/memories/offline/progress.md", WORK),
        (".serena/memories/order.md", "## Phase 1 (Week 1)\nThe cache.\n\n## Phase 2 (Week 2)\nThe button.\n"),
        (
            ".serena/memories/later.md",
            "# Later\n## Next steps\n### Soon\n- Cache\n- Button\n- Icon\n- We should ship\n",
        ),
        (".serena/memories/memory_maintenance.md", "# Memory Maintenance\nRead `mem:core` first.\n"),
        ("memory-bank/projectBrief.md", "# Brief\n## Purpose\nDefine the main purpose of this project.\n"),
    ],
)
def test_undated_records_and_stock_text_are_omitted(project, path, text):
    assert [type(found) for found in read(project, path, text)] == [Omission]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("task_completion", "Run the linter before you finish.\n"),
        ("query_plan", "The planner skips the index on `orders` for small tables.\n"),
        ("upload_progress", "The bar is fed by `onChunk`, once for each part of a file.\n"),
        ("compiler", "## Phase 1: parse\nBuilds the tree.\n\n## Phase 2: check\nResolves names.\n"),
        ("routes", "Define routes in the router.\n"),
        ("session_2026_03_02", "# Hang\n## Root cause\nTwo locks.\n\n## Fix\nSort by id.\n"),
    ],
)
def test_a_lesson_that_only_resembles_a_record_is_kept(project, name, text):
    assert len(notes(read(project, f".serena/memories/{name}.md", text))) == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("memory-bank/journal/2025_11_15_offline.md", WORK),
        ("memory-bank/tasks/TASK016-offline.md", f"**Added:** 2025-11-15\n\n{WORK}"),
        ("memory-bank/tasks/TASK017-sync.md", f"{WORK}\n## Progress Log\n### 2025-11-15\n- Added it\n"),
        (".claude/agent-memory/auditor/project_audit_2025_11_15.md", WORK),
        (".claude/agent-memory/reviewer/review-log.md", "# Log\n## 2025-11-15 pass 2\nAll findings are fixed.\n"),
        (".claude/agent-memory/dev/MEMORY.md", "# Memory\n## Recent changes (2025-11-15)\n- Cache\n- Button\n"),
    ],
)
def test_dated_records_go_to_the_journal_on_their_day(project, path, text):
    assert [(found.kind, found.day) for found in read(project, path, text)] == [(Kind.LOG, "2025-11-15")]


def test_the_lessons_that_a_record_draws_become_a_note(project):
    text = f"# Offline\n{WORK}\n## Lessons learned\nThe player keeps its file open.\n"
    [note] = notes(read(project, "memory-bank/journal/2025_11_15_offline.md", text))
    assert (note.title, note.body) == ("Offline: Lessons learned", "The player keeps its file open.")


def test_a_long_description_gives_way_to_a_sections_heading(project):
    text = f"---\nname: Locks\ndescription: {'All about locks. ' * 9}\n---\n## Row order\n{LONG}\n## Retries\n{LONG}\n"
    found = read(project, ".claude/agent-memory/dev/locks.md", text)
    assert [note.title for note in found] == ["Locks: Row order", "Locks: Retries"]


def test_a_title_does_not_run_from_one_bold_label_to_the_next(project):
    text = "**Pitfall**: Mixing test and production data\n\n- **Solution**: Load by environment\n"
    assert [note.title for note in read(project, "LESSONS.md", text)] == ["Pitfall: Mixing test and production data"]


def test_each_decision_of_a_log_is_one_note_with_its_title(project):
    parts = "## Rationale\n* {}\n\n## Implementation Details\n* {}\n\n---\n\n"
    text = (
        "# Decision Log\nThis file records decisions using a list format.\n\n## Decision\n*\n\n"
        + parts.format("", "")
        + "## Decision\n* [2025-04-01 17:54:50] Poll the device.\n\n"
        + parts.format("It cannot push.", "Every minute.")
        + "[2025-04-02 10:00:00] - **Keep one socket**\n\n## Decision\nShare it.\n\n"
        + parts.format("It takes one client.", "Behind a lock.")
    )
    first, second = notes(read(project, "memory-bank/decisionLog.md", text))
    assert (first.title, first.day, first.kind) == ("Poll the device.", "2025-04-01", Kind.DECISION)
    assert "cannot push" in first.body and "Every minute" in first.body and "socket" not in first.body
    assert (second.title, second.day) == ("Keep one socket", "2025-04-02")


def test_decisions_under_a_common_heading_are_told_apart(project):
    text = "# Log\n## Decisions\n### 1. Use pnpm\n**Why:** Workspaces.\n\n### 2. Use Prisma\n**Why:** Types.\n"
    assert [note.title for note in read(project, "memory-bank/decisionLog.md", text)] == ["Use pnpm", "Use Prisma"]


@pytest.mark.parametrize(
    ("text", "symptom"),
    [
        ("**Symptom:** `API_KEY not set` at the start\n\n**Cause:** No key.", "API_KEY not set"),
        ("**Symptom:** `BudgetError` mid-run\n\n**Cause:** The limit.", "`BudgetError` mid-run"),
        ("**Symptoms:**\n```\nSocket to '/' closed\n```\n\n**Root Cause:**\nThe path.", "Socket to '/' closed"),
        ("**Symptoms:**\n```js\nopen('/')\n```\n\n**Root Cause:** The path.", None),
        ("**Symptoms:**\n```bash\ndocker compose ps\n```\n\n**Diagnosis:**\nLook.", None),
    ],
)
def test_a_symptom_is_what_its_label_introduces(project, text, symptom):
    [note] = read(project, "TROUBLESHOOTING.md", f"# Guide\n## It stops\n{text}\n")
    assert note.symptom == symptom


@pytest.mark.parametrize("between", ["\n- ", " "])
@pytest.mark.parametrize("ticked", ["Rejected", "Accepted", "Deprecated", "Superseded by ADR-7", None])
def test_only_the_ticked_status_counts(project, between, ticked):
    states = ["Rejected", "Accepted", "Deprecated", "Superseded by ADR-7"]
    boxes = between.join(f"[{'x' if state == ticked else ' '}] {state}" for state in states)
    found = read(project, "docs/adr/1.md", f"# Poll\n## Status\n\n- {boxes}\n\n## Decision\nPoll it.\n")
    assert bool(notes(found)) == (ticked in ("Accepted", None))
