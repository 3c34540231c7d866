import random
import re

import pytest

from mcp_memory.intake.sources import agent_pages, finding, markdown
from mcp_memory.intake.sources.record import ForeignMemory, Omission, SourceFile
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


@pytest.mark.parametrize(
    ("status", "is_kept"),
    [
        ("Accepted. The way to find secrets is\nsuperseded by ADR 16.", True),
        ("Superseded in part: the default is now off.", True),
        ("Superseded by ADR 16, except for the transport.", True),
        ("Accepted\n\nSuperseded by ADR 16", False),
        ("Accepted\nSuperseded by ADR 16", False),
        ("superseded by ADR 16", False),
    ],
)
def test_only_a_decision_that_is_wholly_superseded_is_omitted(project, status, is_kept):
    found = read(project, "docs/adr/1.md", f"# Poll\n## Status\n{status}\n\n## Decision\nPoll it.\n")
    assert bool(notes(found)) == is_kept


@pytest.mark.parametrize("folder", [".serena/memories", "memory-bank"])
@pytest.mark.parametrize("name", ["tasks", "audit_log", "auto_complete", "week_53_bug", "pricing-plan", "2025-03-02-x"])
def test_a_name_alone_does_not_make_a_record(project, folder, name):
    assert len(notes(read(project, f"{folder}/{name}.md", "# Jobs\n## Free plan\nAlways pass ids to a job.\n"))) == 1


@pytest.mark.parametrize(
    "text",
    [
        "# Celery\nA job takes ids, and loads its rows anew.\n",
        "# When a task is completed\n- [ ] Run the linter\n- [ ] Run the tests\n",
        "# Rules\n- [ ] Always run the linter\n- [ ] Never push to main\n",
    ],
)
def test_facts_and_routines_under_a_records_name_are_kept(project, text):
    assert len(notes(read(project, ".serena/memories/task_completed.md", text))) == 1


def test_advice_beside_the_entries_of_a_log_becomes_notes(project):
    entries = "".join(f"## 2025-01-0{day}\nReviewed checkout.\n\n" for day in (1, 2, 3))
    text = f"# Log\nAlways lint strictly.\n\n{entries}## Recurring problems\nNever commit in a handler.\n"
    found = notes(read(project, ".claude/agent-memory/r/review_log.md", text))
    assert {note.body for note in found} == {"Always lint strictly.", "Never commit in a handler."}


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("## Storage\nCards stay with the bank.\n\n### Use S3\nDisks are lost.\n", ["Storage", "Use S3"]),
        ("## Keep refunds\nThey look like this:\n\n```yaml\nstatus: rejected\n```\n", ["Keep refunds"]),
        ("## Decision\nUse Kafka.\n\n## Decision\n\n2025-02-01\n---\n\nUse gRPC.\n", ["Use Kafka.", "Use gRPC."]),
        (
            "## 2025-01-01 Use Postgres\nIt locks.\n\n## Decision\nUse Redis.\n\n## Rationale\nIt expires.\n\n"
            "## Use pnpm only\nIt has workspaces.\n",
            ["Use Postgres", "Use Redis.", "Use pnpm only"],
        ),
    ],
)
def test_every_decision_of_an_irregular_log_is_a_note_of_its_own(project, text, titles):
    assert [note.title for note in read(project, "memory-bank/decisions.md", f"# Decisions\n\n{text}")] == titles


@pytest.mark.parametrize(
    "text",
    [
        "## Stale statistics\nThe planner scans after a bulk load. Run ANALYZE.\n",
        "## Getting help\n### Common log patterns\n```\nNo new data\n```\n",
    ],
)
def test_a_heading_alone_does_not_omit_a_part_of_a_guide(project, text):
    assert len(notes(read(project, "TROUBLESHOOTING.md", f"# Guide\n{text}"))) == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            ".claude/agent-memory/r/MEMORY.md",
            "# Memory\n## Exceptions\n(none yet - add as the user approves items in reviews)\n",
        ),
        (".claude/agent-memory/r/MEMORY.md", "# Memory\nAutomatically populated by x.sh on session end.\n"),
        ("docs/adr/1.md", "# 1. Record architecture decisions\n## Decision\nAs described by Michael Nygard.\n"),
    ],
)
def test_placeholders_are_omitted(project, path, text):
    assert [type(found) for found in read(project, path, text)] == [Omission]


def test_a_title_loses_its_brackets_before_it_is_cut(project):
    text = f"# Lock patterns (applied to {'orders, ' * 14}and carts)\n## Row order\n{LONG}\n## Retries\n{LONG}\n"
    assert read(project, ".serena/memories/locks.md", text)[0].title == "Lock patterns: Row order"


def generated_page(chance):
    headings = ["Decision", "Rationale", "2025-01-02", "Storage", "Use pnpm only", "Next steps", "Fix", "Lessons"]
    shapes = [
        "Never drop {}.",
        "The queue holds {}.",
        "- Added {}",
        "- [x] Ship {}",
        "1. Run {}",
        "2025-02-01\n---\n{}",
    ]
    parts = ["# Page"] * chance.randrange(2)
    for number in range(chance.randint(1, 12)):
        if chance.random() < 0.6:
            parts.append(f"{'#' * chance.choice([1, 2, 2, 2, 3, 3, 4])} {chance.choice(headings)}")
        parts.append(
            chance.choice(shapes).format(f"mark{number}x") + " It takes rows in order." * chance.choice([0, 0, 9])
        )
    return "\n\n".join(parts) + "\n"


@pytest.mark.parametrize("reader", [markdown.READER.read, agent_pages.read])
@pytest.mark.parametrize(
    "name", ["decisions", "review_log", "lessons", "troubleshooting", "MEMORY", "locks", "2025-03-02", "adr/1"]
)
def test_every_paragraph_is_in_a_note_a_journal_entry_or_a_named_omission(reader, name):
    chance = random.Random(7)
    path = f"memory-bank/{name}.md"
    for _ in range(100):
        text = generated_page(chance)
        found = list(reader(SourceFile(f"markdown:{path}", path, text, path, frozenset())))
        if any(isinstance(one, Omission) and one.title is None for one in found):
            continue
        held = " ".join(one.text if isinstance(one, Omission) else one.whole or one.body for one in found)
        assert [mark for mark in re.findall(r"mark\d+x", text) if mark not in held] == [], text
