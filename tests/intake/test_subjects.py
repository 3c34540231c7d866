import json

import pytest

from mcp_memory.curator import Curator
from mcp_memory.repo.repo import Repo

FILES = ["providers/stripe/charge.py", "backend/internal/storage/disk.go", "frontend/app.ts", "docs/plan/a.png"]
FILLER = "Retries have to wait a little longer each time. " * 20
BOTH = "Build frontend/app.ts first. Then test providers/stripe/charge.py."
LESSON = "docs/solutions/lesson.md"


@pytest.mark.parametrize(
    ("path", "text", "scope"),
    [
        (LESSON, f"# Shop overview\n{BOTH}", "."),
        (LESSON, f"# Code conventions\n{BOTH}", "."),
        (LESSON, f"# Retry conventions\n{BOTH}", "frontend providers/stripe"),
        (LESSON, f"# Stripe provider overview\n{BOTH}", "providers/stripe"),
        ("memory-bank/systemPatterns.md", f"# Muster\n{BOTH}", "."),
        (LESSON, f"---\nmodule: StripeProvider\n---\n# Retries\n{FILLER}", "providers/stripe"),
        (LESSON, f"# Retries\nThe script `/providers/stripe/charge.py` gave up. {FILLER}", "providers/stripe"),
        (LESSON, f"# Retries\n{FILLER} We saw it once in providers/stripe/charge.py.", "."),
        (LESSON, f"# Retries\n{FILLER}\n```python\n# providers/stripe/charge.py\nwait()\n```", "providers/stripe"),
        (LESSON, "# Keys\ninternal/storage treats each key as opaque.", "backend/internal/storage"),
        (LESSON, f"# Status\nSee docs/solutions/lesson.md. {FILLER} Also frontend/app.ts.", "."),
        (LESSON, "# Jobs\nproviders/stripe/charge.py is slow. Its `scripts` call it.", "providers/stripe"),
        (LESSON, f"# A charge fails\n{FILLER} We fixed providers/stripe/charge.py.", "providers/stripe"),
        (LESSON, "# Tickets\nEach has backend/frontend tasks.", "."),
        (LESSON, "# Checks\nThe Makefile runs them. So does frontend/app.ts.", "."),
        (LESSON, "# Layout\nIt is set in frontend/app.ts. A picture is in docs/plan/a.png.", "frontend"),
    ],
)
def test_a_write_up_is_scoped_to_its_subject(project, path, text, scope):
    for file in [*FILES, "Makefile", "scripts/a.sh", "providers/stripe/scripts/b.sh"]:
        project.write(file, "x\n")
    project.write(path, text + "\n")
    project.commit()
    [result] = Curator(Repo(str(project.root))).import_from(None, None, True)
    assert result.scope == tuple(scope.split())


NAMES = "`lockRows` has to run before `writeLedger`, or else `settleBatch` reads a stale `batch_total`."
CODE = {
    "backend/go.mod": "module shop",
    "backend/pay/ledger.go": "lockRows writeLedger settleBatch batch_total",
    "frontend/package.json": "{}",
    "frontend/src/CartView.tsx": "settleBatch useCart",
    "frontend/src/a/util/time.ts": "x",
    "frontend/src/b/util/time.ts": "x",
    "frontend/src/a/util/date.ts": "x",
    "frontend/src/b/util/date.ts": "x",
    "tests/all.py": "lockRows writeLedger settleBatch batch_total",
    "benchmarks/run.py": "x",
    "scripts/measure.sh": "x",
    "Makefile": "x",
}


def imported(project, files, path=None, dry_run=True):
    for file, text in (CODE | files).items():
        project.write(file, text + "\n")
    project.commit()
    given = path and str(project.root / path)
    return Curator(Repo(str(project.root))).import_from(given, None, dry_run)


@pytest.mark.parametrize(
    ("path", "text", "scope"),
    [
        (LESSON, f"# Stale sums\n{NAMES}", "backend"),
        (LESSON, f"# Stale sums\n{NAMES} {FILLER * 6}", "."),
        (LESSON, f"# Stale sums\nLock first, for example {NAMES}", "."),
        (LESSON, f"# Stale sums\nThis holds across the codebase. {NAMES}", "."),
        (LESSON, "# Stale sums\nWe saw it in `lockRows` and `writeLedger`.", "."),
        (LESSON, "# Stale sums\nCartView and `useCart` race with `lockRows` and `writeLedger`.", "."),
        (LESSON, f"# Stale sums\nscripts/measure.sh shows it. {NAMES}", "scripts backend"),
        ("docs/adr/1.md", "# Keep sums in memory\nbenchmarks/run.py shows that it is faster.", "."),
        (LESSON, f"# Stale sums\n- **Affected component:** `backend/pay/ledger.go`\n\n{FILLER}", "backend"),
        (LESSON, f"# Frontend retries\n{FILLER}", "frontend"),
        (LESSON, f"# Retries reach the frontend\n{FILLER}", "."),
        ("lessons.md", f"# Lessons\n## Backend\n### Money\n#### Retries\n{FILLER}", "backend"),
        ("frontend/TROUBLESHOOTING.md", "# Help\n## No sums\nbackend/pay/ledger.go is down.", "frontend backend"),
        ("docs/adr/1.md", f"# Keep sums in memory\nbenchmarks/run.py shows that it is faster. {NAMES}", "backend"),
        ("docs/adr/1.md", "# Sums\nbackend/pay/ledger.go adds them. benchmarks/run.py times it.", "backend"),
        ("docs/adr/1.md", "# Benchmarks run nightly\nbenchmarks/run.py does it.", "benchmarks"),
        (LESSON, f"# Retries reach the frontend\n{FILLER} `useCart` calls `settleBatch`.", "frontend"),
        (
            "docs/adr/1.md",
            f"# Measure\n{FILLER * 6} See scripts/measure.sh. Then benchmarks/run.py. Rerun benchmarks/run.py.",
            ".",
        ),
        (LESSON, "# New ids\nRun `bash scripts/measure.sh --id` for one.", "."),
        (LESSON, "# Slow start\n`scripts/measure.sh` waits for a lock.", "scripts"),
        (LESSON, f"# Retries reach the frontend\n{FILLER} `useCart` makes them.", "frontend"),
        (LESSON, f"# Retries reach the frontend\n{FILLER} `settleBatch` makes them.", "."),
        (LESSON, "---\nmodule: pay\n---\n# Sums\nfrontend/src/CartView.tsx shows them.", "frontend backend"),
        (LESSON, f"---\nmodule: pay\n---\n# Sums\n{FILLER}", "."),
        (LESSON, f"# Sums\n\n---\nmodule: backend\n---\n\n{FILLER}", "backend"),
        (LESSON, f"# Frontend sums\n## Fix\n{FILLER * 9}\n\nbackend/pay/ledger.go too.", "frontend backend"),
    ],
)
def test_a_scope_is_found_in_the_code_and_the_headings(project, path, text, scope):
    [result] = imported(project, {path: text})
    assert result.scope == tuple(scope.split())


def graph_of(name, facts, *relations):
    records = [{"name": name, "entityType": "Feature", "observations": facts}]
    records += [{"from": name, "relationType": verb, "to": end} for verb, end in relations]
    return {"memory.jsonl": "\n".join(map(json.dumps, records))}


@pytest.mark.parametrize(
    ("relations", "scope"),
    [
        ([("implemented_in", "Backend"), ("implementedIn", "Frontend")], ("backend", "frontend")),
        ([("calls", "Backend")], (".",)),
    ],
)
def test_only_a_relation_of_place_scopes_an_entity(project, relations, scope):
    [result] = imported(project, graph_of("Refunds", ["They take three days"], *relations), "memory.jsonl")
    assert result.scope == scope


def test_an_entity_called_after_a_module_is_not_cut_by_its_name(project):
    graph = graph_of("Backend", ["Sums are whole cents", "scripts/measure.sh times it"])
    [result] = imported(project, graph, "memory.jsonl")
    assert "backend" in result.scope


def test_the_details_of_a_problem_stay_with_it(project):
    story = "## Keys\n**Problem:** Two bots share a key.\n**Fix:** One each.\n"
    details = f"### Done\n{FILLER}\n### Profiles\n{FILLER}"
    results = imported(project, {"lessons.md": f"# Lessons\n{story}{details}"})
    assert [result.title for result in results] == ["Keys"]


def test_numbered_problems_under_one_heading_are_separate_notes(project):
    problems = f"### 1. No login\n{NAMES * 2}\n### 2. Slow start\n{FILLER}"
    results = imported(project, {"TROUBLESHOOTING.md": f"# Help\n## Common issues and solutions\n{problems}"})
    assert [result.title.split(": ")[-1] for result in results] == ["No login", "Slow start"]


@pytest.mark.parametrize(
    ("text", "is_a_note"),
    [
        ("(To be written)", False),
        ("- [Guide](guide.md) - setting up\n- **Status**: https://example.com/status", False),
        ("Read these:\n\n1. [Guide](guide.md)\n2. <https://example.com>", False),
        ("- Use [the lock](lock.md) before each write.\n- Never skip [the check](check.md).", True),
        ("- [Issue 4](https://example.com/4): never retry a charge", True),
        ("(Only on Linux) Raise the limit of open files.", True),
    ],
)
def test_a_section_of_links_or_a_placeholder_is_no_note(project, text, is_a_note):
    results = imported(project, {"lessons.md": f"# Lessons\n## Retries\n{FILLER}\n## Weiteres\n{text}"})
    assert ("Weiteres" in [result.title for result in results if result.outcome == "new"]) == is_a_note


def test_the_bullets_of_a_preface_stay_with_it(project):
    ports = "- The ledger service listens on port 8001\n- The report service listens on port 8002"
    results = imported(project, {"TROUBLESHOOTING.md": f"# Help\nFind what is down.\n\n{ports}\n## Slow\n{FILLER}"})
    assert [result.title for result in results] == ["Find what is down.", "Slow"]


@pytest.mark.parametrize("path", [None, ".claude/agent-memory", ".claude/agent-memory/reviewer"])
def test_a_subagents_memory_is_found(project, path):
    [result] = imported(project, {".claude/agent-memory/reviewer/sums.md": f"# Stale sums\n{NAMES}"}, path)
    assert (result.source.partition(":")[0], result.scope) == ("claude", ("backend",))


def test_a_link_in_a_subagents_memory_is_not_followed(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "diary.md"
    outside.write_text(FILLER)
    project.write(".claude/agent-memory/reviewer/sums.md", f"# Stale sums\n{NAMES}")
    (project.root / ".claude/agent-memory/reviewer/diary.md").symlink_to(outside)
    assert [result.title for result in imported(project, {}) if result.outcome == "new"] == ["Stale sums"]
