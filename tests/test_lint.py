import json
from pathlib import Path

import pytest
import yaml

from tests.support import Agent

RULE = ".claude/rules/x.md"
LONG = "Keep each change small enough that one person can read and understand all of it in ten minutes.\n"
SECRET = "The password is " + "hunter22"


@pytest.fixture
def clean(project):
    for path in ("CLAUDE.md", "src/a.ts", "src/d/b.ts", "app/[id]/c.ts", "docs/guide.md"):
        project.write(path, "Be kind.\n")
    project.commit()
    return project


def findings(project, with_advice=False):
    return [(f.check, f.path, f.line) for f in Agent(project).person.lint(with_advice=with_advice)]


def test_a_sound_repository_has_no_findings(clean):
    clean.write(
        "CLAUDE.md", "See @docs/guide.md, [it](docs/guide.md#top), `src/a.ts`, `new/x.ts`, @types/node, `[a](b.md)`."
    )
    clean.write(
        RULE, '---\npaths: ["src/**/*.ts", "!src/d/*.ts", "app/\\\\[id\\\\]/**"]\n---\nUse postgres://u:$PASS@h/db.'
    )
    clean.write(".gitignore", "*.gen.ts\ndist/\n.env\n")
    clean.write(
        ".claude/rules/y.md", '---\npaths: ["src/a.ts", "**/*.gen.ts", "**/dist/**", ".env", "!**/*.x.ts"]\n---\nText'
    )
    agent = Agent(clean)
    agent.person.approve(agent.propose("src/a.ts", "Title", "Body", evidence=["src/a.ts:1"]).id)
    assert findings(clean, with_advice=True) == [] and clean.cli("lint").returncode == 0


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("globs: src/*.ts", 2),
        ("Paths: src/*.ts", 2),
        ("paths:\n  - src/*.ts\n  - **/*.ts", 4),
        ("paths: [**/*.ts]", 2),
        ("paths: []", 2),
        ("paths: ./src/*.ts", 2),
        ("paths: src/*.@(ts|tsx)", 2),
        ("paths: app/[id]/*.ts", 2),
        ("paths:\n  - '!src/a.ts'\n  - src/*.ts", 3),
        ("paths:\n  - src/**\n  - '!src/d/**'", 4),
        ("paths: src/*", 2),
        ("path: src/**/*.ts", 2),
        ("globs: src/*.ts\nalwaysApply: true", 2),
        ("paths:\n  - app/**/*.ts\n  - '!src/d/*.ts'\n  - src/**/*.ts", 4),
    ],
)
def test_each_claude_code_trap_is_found_on_its_line(clean, head, line):
    clean.write(RULE, f"---\n{head}\n---\nText\n")
    assert findings(clean, with_advice=True) == [("misread", RULE, line)]


@pytest.mark.parametrize(
    ("check", "path", "line", "files"),
    [
        ("misread", RULE, 1, {RULE: "\n---\npaths: src/*.ts\n---\nText"}),
        ("misread", RULE, 4, {RULE: "---\npaths: src/*.ts\n---\n@../../docs/guide.md"}),
        ("misread", "CLAUDE.md", 2, {"CLAUDE.md": "---\npaths: src/*.ts\n---\nText"}),
        (
            "misread",
            ".cursor/rules/x.mdc",
            3,
            {".cursor/rules/x.mdc": "---\nglobs: b.ts\nalwaysApply: true\n---\nText"},
        ),
        ("misread", ".clinerules/x.md", 2, {".clinerules/x.md": "---\npaths: []\n---\nText"}),
        (
            "misread",
            ".windsurf/rules/x.md",
            2,
            {".windsurf/rules/x.md": "---\ntrigger: always_on\nglobs: b.ts\n---\nText"},
        ),
        ("misread", ".kiro/steering/x.md", 2, {".kiro/steering/x.md": "---\nfileMatchPattern: '*.ts'\n---\nText"}),
        (
            "misread",
            "CLAUDE.md",
            1,
            {"CLAUDE.md": "@1.md", **{f"{n}.md": f"@{n + 1}.md" for n in range(1, 5)}, "5.md": "End"},
        ),
        ("broken-import", "CLAUDE.md", 1, {"CLAUDE.md": "@src/gone.ts"}),
        ("broken-link", "CLAUDE.md", 3, {"CLAUDE.md": "See [it]\n\n[it]: docs/gone.md"}),
        ("hidden-agents-md", "CLAUDE.md", 1, {f"{n}/AGENTS.md": "Text" for n in range(9)}),
        ("dead-guard", ".memory/guards.toml", 1, {".memory/guards.toml": '[[guard]]\nedit = "**/*.nope"'}),
        ("unreadable", RULE, 2, {RULE: "---\npaths: '!src'\n---\nText"}),
        ("never-loaded", ".claude/rules/x.mdc", 1, {".claude/rules/x.mdc": "Text"}),
        ("never-loaded", "agents.md", 1, {"agents.md": "Text", "docs/agents.md": "A page"}),
        ("dead-glob", RULE, 4, {RULE: "---\npaths:\n  - src/*.go\n  - srcs/*.ts\n---\nText"}),
        (
            "hidden-agents-md",
            "src/AGENTS.md",
            1,
            {"src/AGENTS.md": "One", "app/AGENTS.md": "Two", "app/CLAUDE.md": "@AGENTS.md"},
        ),
        ("broken-import", "CLAUDE.md", 2, {"CLAUDE.md": "See\n@docs/gone.md"}),
        ("broken-link", "CLAUDE.md", 2, {"CLAUDE.md": "See\n[it](docs/gone.md) and [that](https://a.invalid/x.md)"}),
        ("size-cap", ".windsurf/rules/x.md", 1, {".windsurf/rules/x.md": "word " * 3500}),
        ("size-cap", "AGENTS.md", 1, {"CLAUDE.md": "", "AGENTS.md": "Codex " * 6000}),
        ("duplicate-text", "src/CLAUDE.md", 1, {"CLAUDE.md": LONG * 2, "src/CLAUDE.md": LONG * 2}),
        ("secret", "CLAUDE.md", 2, {"CLAUDE.md": f"Log in.\n{SECRET}"}),
        ("secret", ".memory/notes/x.md", 1, {".memory/notes/x.md": f"---\nscope: .\n---\n{SECRET}"}),
        ("invalid-note", ".memory/notes/x.md", 3, {".memory/notes/x.md": "---\nscope: .\nkind: nope\n---\nText"}),
        ("unapproved-note", ".memory/notes/x.md", 1, {".memory/notes/x.md": "---\nscope: .\n---\nText"}),
        (
            "dead-guard",
            ".memory/guards.toml",
            2,
            {".memory/guards.toml": '\n[[guard]]\nscope = "nope"\ncommand = "a b"'},
        ),
        ("dead-guard", ".memory/guards.toml", 1, {".memory/guards.toml": '[[guard]]\ncommand = "terraform *"'}),
        ("dead-guard", ".memory/guards.toml", 1, {".memory/guards.toml": '[[guard]]\nscope = "app"\nedit = "src/**"'}),
    ],
)
def test_a_planted_fault_is_the_only_finding(clean, check, path, line, files):
    for name, text in files.items():
        clean.write(name, text)
    assert findings(clean) == [(check, path, line)]


def test_a_fault_under_a_key_that_is_never_read_does_not_stop_lint(clean):
    clean.write(".cursor/rules/x.mdc", '---\nglobs: "*.ts"\npaths: "a\n---\nText')
    assert findings(clean) == []


def test_references_to_files_that_git_saw_go(clean):
    clean.write("CLAUDE.md", "See `docs/guide.md`\nand `src/a.ts`.")
    clean.git("mv", "docs/guide.md", "docs/manual.md")
    clean.commit()
    clean.git("rm", "-q", "src/a.ts")
    assert [(f.check, f.line, f.cause, f.fix) for f in Agent(clean).person.lint()] == [
        ("stale-reference", 1, "docs/guide.md was renamed", "Write docs/manual.md"),
        ("stale-reference", 2, "src/a.ts was deleted", "Update the rule"),
    ]


def test_faults_in_approved_notes(clean):
    agent = Agent(clean)
    agent.person.approve(note := agent.propose("src/a.ts", "Title", "Body", evidence=["src/a.ts:1"]).id)
    clean.write("src/a.ts", "changed")
    file = clean.note_file(note)
    file.write_text(file.read_text().replace("Body", "Other"))
    file.rename(file.parent.parent / file.name)
    assert {check for check, _, _ in findings(clean)} == {"altered-note", "misplaced-note", "stale-evidence"}


def test_formats_and_switching_checks_off(clean):
    clean.write("a,b/CLAUDE.md", "[it](100%25.md)")
    assert clean.cli("lint").stdout.startswith("a,b/CLAUDE.md:1: broken-link: The link to 100%.md names no file.")
    assert clean.cli("lint", "--format=github").stdout.startswith(
        "::error file=a%2Cb/CLAUDE.md,line=1,title=broken-link::The link to 100%25"
    )
    [result] = json.loads(clean.cli("lint", "--format=sarif").stdout)["runs"][0]["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region == {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 16}
    assert list(json.loads(clean.cli("lint", "--json").stdout)["findings"][0]) == [
        "path",
        "line",
        "check",
        "cause",
        "fix",
    ]
    assert [clean.cli("lint", *flags).returncode for flags in ([], ["--ignore=broken-link"], ["--ignore=x"])] == [
        1,
        0,
        2,
    ]
    clean.write(".memory/config.toml", 'lint_ignore = ["broken-link"]')
    hook, _ = yaml.safe_load((Path(__file__).parents[1] / ".pre-commit-hooks.yaml").read_text())
    assert clean.cli(*hook["entry"].split()[1:]).returncode == 0


def test_the_branch_report_holds_tracked_content_only(monorepo):
    agent, file = Agent(monorepo), "services/api/app/db.py"
    shared = agent.propose(file, "Ping @team <b>", "Keep it small.", evidence=[file]).id
    agent.person.approve(shared)
    monorepo.write(".gitignore", "CLAUDE.local.md")
    monorepo.commit()
    monorepo.git("switch", "-qc", "work")
    monorepo.write(file, "changed")
    monorepo.commit()
    monorepo.write("CLAUDE.local.md", "marmalade")
    monorepo.write("services/GEMINI.md", "marmalade")
    mine = agent.propose(file, "marmalade", "local", evidence=[file], supersedes=shared, privacy="personal").id
    agent.person.approve(mine)
    monorepo.note("services", "untracked", title="marmalade")
    text = monorepo.cli("explain", "--diff", "main").stdout
    stale, rest = text.split("**Rules that apply**")
    assert shared in stale and "evidence changed" in stale and "`Ping @team <b>`" in stale
    assert "`services/api/CLAUDE.md`" in rest and shared in rest
    assert not any(word in text for word in ("marmalade", "local.md", "GEMINI", "apps/web"))
