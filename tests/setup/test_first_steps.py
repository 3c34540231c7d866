"""How `init` ends, and the guards that it suggests."""

import json
import shlex
import tomllib

import pytest
from click.testing import CliRunner

from mcp_memory.cli import cli
from tests.support import Hooks

GUARDS = ".memory/guards.toml"


def run(project, *arguments, answer=""):
    return CliRunner().invoke(cli, [*arguments, "--repo", str(project.root)], input=answer)


def found_in(project):
    return json.loads(run(project, "init", "--client", "claude", "--yes", "--json").stdout)["found"]


def test_init_counts_what_there_is_and_its_search_gives_an_answer(project, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write("api/AGENTS.md", "# API\n\n## Database pools\n\nNever run `make reset`.\n")
    project.write("docs/solutions/pool.md", "# The pool runs dry\n\nClose each connection after a retry.\n")
    project.commit()
    project.write("api/db.py", "")
    project.commit("Fix the pool\n\nIt ran dry because each retry opened a connection of its own.")
    found = found_in(project)
    counts = {name: each["count"] for name, each in found.items() if name != "search"}
    assert counts == {"rule_files": 1, "write_ups": 1, "conversations": 0, "explained_fixes": 1, "guards": 1}
    assert found["explained_fixes"]["active_file"] == "api"
    assert "make reset" in run(project, *shlex.split(found["search"]["command"])[1:]).stdout
    assert found["search"]["command"] in run(project, "init", "--client", "claude").stdout
    assert not (project.root / GUARDS).exists()


def test_the_search_is_for_a_rule_that_directs_from_a_file_that_it_is_about(project):
    rules = "# Shop\n\n## Project overview\n\nA shop.\n\n## Money amounts\n\nAlways round with `to_cents()`.\n"
    project.write("AGENTS.md", rules)
    for path in ("install.sh", "src/app.py", "src/billing/price.py", "tests/test_price.py"):
        project.write(path, "to_cents(total)" if "price" in path else "")
    assert found_in(project)["search"]["command"] == 'mcp-memory search src/billing/price.py "money amounts"'


def test_an_empty_repository_is_offered_no_search(project):
    assert found_in(project)["search"] is None


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("**Never** run `pnpm add`.", [{"scope": "api", "command": "pnpm add"}]),
        ("Never run `terraform apply`: CI does.", [{"scope": "api", "command": "terraform apply"}]),
        ("Edit package.json — do NOT use `pnpm add` as it\nbreaks.", [{"scope": "api", "command": "pnpm add"}]),
        ("Do not edit `gen/` or `missing/` by hand.", [{"edit": "api/gen/**"}]),
        ("Never use `process.env` directly.", [{"edit": "api/**/*.ts", "adds_code": "process.env", "action": "ask"}]),
        ("Never use `React.FC`.", [{"edit": "api/**/*.ts", "adds": r"\bReact\.FC\b"}]),
        ("Never run `pnpm build` to verify changes.", []),
        ("In production, never run `pnpm seed`.", []),
        ("Never run `pnpm seed`. The one exception is CI.", []),
        ("Do not run `git push` unless asked.", []),
        ("Never use `any`.", []),
        ("Never use `as const`.", []),
        ("```\nNever run `pnpm add`.\n```", []),
    ],
)
def test_only_an_outright_prohibition_becomes_a_guard(project, rule, expected):
    project.write("api/AGENTS.md", rule)
    project.write("api/gen/types.ts", "")
    run(project, "init", "--guards", "--yes")
    tables = tomllib.loads(project.read(GUARDS))["guard"] if (project.root / GUARDS).exists() else []
    assert [{key: table[key] for key in table.keys() - {"id", "reason"}} for table in tables] == expected


def test_guards_are_added_only_when_agreed_to_and_once_and_then_hold(project):
    project.write("AGENTS.md", "Never run `pnpm add`. Edit package.json.\n\nNever import `@acme/old`.")
    project.write("api/AGENTS.md", "Do not run `pnpm add`.")
    project.write("api/db.ts", "")
    assert run(project, "init", "--guards", answer="n\n").exit_code == 1
    assert '+command = "pnpm add"' in run(project, "init", "--guards", "--dry-run").stdout
    assert not (project.root / GUARDS).exists()
    for _ in range(2):
        assert run(project, "init", "--guards", answer="y\n").exit_code == 0
    assert project.read(GUARDS).count("[[guard]]") == 2
    assert "Edit package.json." in Hooks(project).bash("pnpm add zod")


def test_a_broken_guards_file_is_left_alone(project):
    project.write("AGENTS.md", "Never run `pnpm add`.")
    project.write(GUARDS, "[[guard")
    assert "Mend it first" in run(project, "init", "--guards", "--yes").stderr
    assert project.read(GUARDS) == "[[guard"
