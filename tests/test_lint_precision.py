"""What lint leaves out, what it keeps as advice, and that the real fault beside each is still found."""

import json

import pytest

from mcp_memory.notes import credentials
from tests.support import Agent

RULE = ".claude/rules/x.md"
PASSAGE = "Every handler checks its input with the shared schemas before it touches the database. " * 2 + "\n"
CHAPTERS = "".join(f"# Part {number}\n\n{number}: {PASSAGE * 2}\n" for number in range(15))
ALWAYS = "---\nalwaysApply: true\n---\n"
CHOSEN = "hunter" + "22"
UUID = "1433467f-ff14-4292-" + "b5b2-2aac77a808f0"
GENERATED = "q8Zr2LmX" + "v7Kp4TnB9wYc"


def lint(project, files=None, with_advice=False):
    for path, text in (files or {}).items():
        project.write(path, text)
    return Agent(project).person.lint(with_advice=with_advice)


def checks(project, files=None, with_advice=False):
    return [finding.check for finding in lint(project, files, with_advice)]


def commit(project, files):
    for path, text in files.items():
        project.write(path, text)
    project.commit()


def delete(project, path):
    project.git("rm", "-rq", path)
    project.commit()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`lib/cache.py` was removed in May; do not bring it back.", []),
        ("There is no `lib/cache.py`.", []),
        ("Entries are no longer kept\nin `lib/cache.py`.", []),
        ("`lib/cache.py` and `lib/other.py` have been deleted.", []),
        ("`lib/cache.py` drops entries that were removed.", ["stale-reference"]),
        ("The pool was removed. Caching is in `lib/cache.py`.", ["stale-reference"]),
        ("Never edit `lib/cache.py` by hand.", ["stale-reference"]),
    ],
)
def test_a_rule_may_say_that_a_file_is_gone(project, text, expected):
    commit(project, {"AGENTS.md": text, "lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    assert checks(project, with_advice=True) == expected


def test_a_line_written_after_the_deletion_is_advice_in_any_language(project):
    commit(project, {"lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    commit(project, {"AGENTS.md": "`lib/cache.py` eliminado.\n"})
    assert checks(project) == []
    assert checks(project, with_advice=True) == ["stale-reference"]


def test_an_old_name_written_after_the_rename_is_found(project):
    commit(project, {"lib/cache.py": "x = 1\n"})
    project.git("mv", "lib/cache.py", "lib/store.py")
    project.commit()
    commit(project, {"AGENTS.md": "See `lib/cache.py`.\n\nAntes `lib/cache.py`, ahora `store.py`.\n"})
    assert [(finding.line, finding.cause) for finding in lint(project)] == [(1, "lib/cache.py was renamed")]


def test_a_folder_that_comes_and_goes_is_not_stale(project):
    commit(project, {"AGENTS.md": "Drafts live in `docs/specs/`.\n", "docs/specs/a.md": "One\n"})
    delete(project, "docs/specs")
    assert checks(project) == ["stale-reference"]
    commit(project, {"docs/specs/b.md": "Two\n"})
    delete(project, "docs/specs")
    assert checks(project) == []


def test_a_folder_that_is_now_ignored_is_not_stale(project):
    commit(project, {"AGENTS.md": "See `docs/private/`.\n", "docs/private/a.md": "One\n"})
    delete(project, "docs/private")
    assert checks(project, {".gitignore": "docs/private/\n"}) == []


def test_one_deleted_folder_is_one_finding_that_names_each_place(project):
    rules = {"AGENTS.md": "[a](old/a.md)\n`old/b.md`\n", "GEMINI.md": "[b](old/b.md)\n"}
    commit(project, {**rules, "old/a.md": "One\n", "old/b.md": "Two\n"})
    delete(project, "old")
    [finding] = lint(project)
    assert finding.cause == "The link to old/a.md names no file (likewise old/b.md at AGENTS.md:2, GEMINI.md:1)"


def test_a_glob_whose_folder_moved_is_advice_beside_one_that_matches(project):
    commit(project, {RULE: "---\npaths: [src/*.ts, lib/*.ts]\n---\nText", "src/a.ts": "a\n", "lib/b.ts": "b\n"})
    project.git("mv", "lib", "core")
    project.commit()
    assert checks(project) == []
    assert [finding.fix for finding in lint(project, with_advice=True)] == ["Correct or remove it; core exists"]


@pytest.mark.parametrize(
    ("path", "glob", "sign"),
    [
        (RULE, r"**/\*.ts", "it is malformed at “\\*”"),
        (RULE, "**/*.{ts}", "it is malformed at “{ts}”"),
        (RULE, "web/**/*.js", "it once matched web/src/old.js"),
        (RULE, "web/srcs/*.ts", "web/src exists"),
        (RULE, "src/*.ts", "web/src exists"),
        (f"web/{RULE}", "web/src/*.ts", "it starts at the root, but this rule's globs are read from web"),
        (RULE, "src/*.component.ts", None),
        (RULE, "**/*.{clj,cljs}", None),
        (RULE, "**/flows/**/*.ts", None),
    ],
)
def test_a_rule_that_never_loads_is_a_finding_only_with_a_sign_of_a_mistake(project, path, glob, sign):
    commit(project, {path: f"---\npaths: ['{glob}']\n---\nText", "web/src/a.ts": "a\n", "web/src/old.js": "b\n"})
    delete(project, "web/src/old.js")
    signs = [finding.fix.partition("; ")[2] for finding in lint(project) if finding.check == "dead-glob"]
    assert signs == ([sign] if sign else [])
    assert "dead-glob" in checks(project, with_advice=True)


@pytest.mark.parametrize(("folder", "expected"), [("notes/plans", []), ("notes/plans-old", ["stale-reference"])])
def test_a_rule_may_forbid_the_old_folder_if_it_names_the_new_one(project, folder, expected):
    commit(project, {"docs/plans/a.md": "One\n", "notes/b.md": "Two\n"})
    project.git("mv", "docs/plans", "notes/plans")
    project.commit()
    commit(project, {"AGENTS.md": f"Write `{folder}/<topic>.md`.\n\nNever write to `docs/plans/`.\n"})
    assert checks(project) == expected


def test_a_stray_character_after_a_rules_name(project):
    names = ("a.instructions.md`", "b.instructions.md~", "c.url", "d.instructions.md", "d.instructions.md.")
    found = lint(project, {f".github/instructions/{name}": "Text" for name in names})
    assert [(finding.check, finding.fix) for finding in found] == [("never-loaded", "Rename it to a.instructions.md")]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "```rust\nfn seal(\n    encryption_key: Option<&SealingKey>,\n) {}\n```\n"},
        {"AGENTS.md": "Tests use `postgres://postgres:postgres@localhost:5432/shop`.\n"},
        {".cursor/rules/a.mdc": ALWAYS + PASSAGE, ".windsurf/rules/a.md": "---\ntrigger: always_on\n---\n" + PASSAGE},
        {"AGENTS.md": PASSAGE, "CLAUDE.md": PASSAGE, "GEMINI.md": PASSAGE},
        {".kiro/steering/a.md": '---\ninclusion: always\n# Copilot\napplyTo: "**/*.py"\n---\nText\n', "a.py": "\n"},
        {"AGENTS.md": "[it](src/a.ts:12)", "src/a.ts": ""},
        {RULE: "Read only @.claude/** and @./src, and write to @./docs/plans/", "src/a.ts": ""},
    ],
)
def test_what_is_sound_is_not_even_advice(project, files):
    assert checks(project, files, with_advice=True) == []


@pytest.mark.parametrize(
    ("check", "files"),
    [
        ("secret", {"AGENTS.md": f"Use postgres://app:{CHOSEN}@db:5432/shop"}),
        ("secret", {"AGENTS.md": f"Open localhost:3000. The password is {CHOSEN}"}),
        ("secret", {"AGENTS.md": f"The password is {CHOSEN}", "seed.py": f"make_user('{CHOSEN}')"}),
        ("secret", {"AGENTS.md": f"```\nDB_PASSWORD={CHOSEN}\n```"}),
        ("broken-link", {"AGENTS.md": "Example: [schema](prisma/schema.prisma)"}),
        ("broken-link", {"AGENTS.md": "Read any [examples](./examples/)."}),
        ("secret", {"AGENTS.md": 'Run `publish --token "$$REGISTRY_API_TOKEN"`.'}),
        ("broken-link", {"AGENTS.md": "[the client](../client/README.md)"}),
        ("broken-link", {"skills/a/SKILL.md": "Text", "skills/a/AGENTS.md": "[it](gone.md)"}),
        ("broken-link", {"AGENTS.md": "```md\n# Name\n```sh\nrun\n```\nSee [it](docs/name.md).\n```\n"}),
        ("broken-link", {"AGENTS.md": "See [`src/a.py`](/Users/me/shop/src/a.py).", "src/a.py": ""}),
        ("secret", {"AGENTS.md": "Authorization: Bearer eyJhbGciOiJub25lIiwidHlwIjoiSldUIn0.<payload>."}),
        ("broken-link", {"AGENTS.md": "See [it](docs/it.md), assuming one exists."}),
        ("secret", {"AGENTS.md": f"```py\n# a test key\napi_key = '{GENERATED}'\n```"}),
        ("secret", {"AGENTS.md": "const API_KEY = 'eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9...';"}),
        ("secret", {"AGENTS.md": f"| Sales of 2026 | share-{GENERATED}{GENERATED[::-1]} |"}),
        ("broken-link", {"archive/v1/AGENTS.md": "See [it](docs/it.md)."}),
        ("broken-import", {".claude/CLAUDE.md": f"@{RULE}", RULE: "---\npaths: ['*.py']\n---\nText", "a.py": ""}),
        ("duplicate-text", dict.fromkeys(["CLAUDE.md", "src/CLAUDE.md"], f"<!-- tool:start -->\n\n{PASSAGE}")),
        ("never-loaded", {".github/instructions/a.md": ""}),
        ("dead-glob", {RULE: "---\npaths: ['db/migrate/**']\n---\nText", "examples/shop/db/migrate/x.sql": ""}),
        ("broken-link", {".tracker/tasks/one/AGENTS.md": "See [it](docs/it.md)."}),
        ("duplicate-text", dict.fromkeys([RULE, f"kit/{RULE}"], PASSAGE)),
        ("size-cap", {"AGENTS.md": "one " * 9000}),
        ("size-cap", {"AGENTS.md": "Codex " * 4000, "src/AGENTS.md": "two " * 5000}),
        ("size-cap", {".windsurf/rules/x.md": "word " * 2500}),
        ("size-cap", {"assets/.windsurfrules": "word " * 5000}),
        ("broken-import", {"CLAUDE.md": "@~/.claude/mine.md"}),
        ("dead-glob", {RULE: '---\npaths: ["**/*.ts", "**/*.tsx"]\n---\nText', "a.ts": ""}),
        ("misread", {RULE: "---\npaths: src/**\n---\nText", "src/a.ts": "", "pkg/src/z.ts": ""}),
        ("misread", {".github/copilot-instructions.md": '---\napplyTo: "**"\n---\nText'}),
        ("never-loaded", {".github/instructions/a.md": "Text", "AGENTS.md": "Read .github/instructions/a.md"}),
        ("misread", {".cursor/rules/a.mdc": "---\nglobs: *.py\nalwaysApply: true\n---\nText", "a.py": "", "b.py": ""}),
        ("hidden-agents-md", {"CLAUDE.md": "Read AGENTS.md first.", "AGENTS.md": "Text"}),
        ("hidden-agents-md", {"CLAUDE.md": "Text", "vendor/kit/AGENTS.md": "Other text"}),
        ("secret", {"AGENTS.md": f'```\napi_key = "{GENERATED}"\n```', "api.yaml": f"example: '{GENERATED}'"}),
        ("secret", {"AGENTS.md": "One token: `npolygon_t0x3c499c542cEF5E3811e1" + "192ce70d8cC03d5c3359`"}),
        ("duplicate-text", {"CLAUDE.md": f"{PASSAGE}\n# More\n\n{'word ' * 500}", RULE: PASSAGE}),
        ("hidden-agents-md", {"CLAUDE.md": "Read src/AGENTS.md first.", "src/AGENTS.md": "Text"}),
        ("hidden-agents-md", {"CLAUDE.md": PASSAGE * 4, "src/AGENTS.md": "Text"}),
        ("hidden-agents-md", {"CLAUDE.md": "@guide.md", "guide.md": PASSAGE * 4, "AGENTS.md": "Text"}),
        ("hidden-agents-md", {"CLAUDE.md": "Text", "AGENTS.md": "See CLAUDE.md."}),
        ("duplicate-text", {"AGENTS.md": PASSAGE, "starter/AGENTS.md": PASSAGE, "starter/package.json": "{}"}),
        ("secret", {"AGENTS.md": f'It shows `sessionId: "{UUID}"`.'}),
        ("broken-link", {"AGENTS.md": "- [The API](docs/api.md): its routes (planned)"}),
        ("broken-link", {"AGENTS.md": "*Good examples:*\nSee [the guide](docs/guide.md)."}),
        ("hidden-agents-md", {"CLAUDE.md": "Text", "tests/sites/blog/AGENTS.md": "Other text"}),
        ("hidden-agents-md", {"CLAUDE.md": "Text", "kits/app-template/AGENTS.md": "Other text"}),
        ("duplicate-text", {name: f"{name} " * 200 + f"\n\n# Input\n\n{PASSAGE * 4}" for name in ("CLAUDE.md", RULE)}),
        ("never-loaded", {".github/instructions/a.md": "One", ".github/instructions/a.instructions.md": "Two"}),
        ("never-loaded", {f"{folder}agents.md": "Text" for folder in ("", "a/", "b/", "c/")}),
        ("misread", {".github/copilot-instructions.md": '---\napplyTo: "**/*.ts"\n---\nText'}),
        ("size-cap", dict.fromkeys([RULE, ".windsurf/rules/x.md", ".cursor/rules/x.mdc"], "word " * 5000)),
        ("size-cap", {"AGENTS.md": "one " * 4200, "src/AGENTS.md": "two " * 4200}),
    ],
)
def test_advice_is_given_only_on_request(project, check, files):
    assert checks(project, files) == []
    assert checks(project, with_advice=True) == [check]


@pytest.mark.parametrize(
    ("check", "files"),
    [
        ("secret", {"AGENTS.md": f"```\npostgres://app:{CHOSEN}@db.shop.io/shop\n```"}),
        ("secret", {"AGENTS.md": f"```\nAPI_KEY={GENERATED}\n```", "GEMINI.md": f"API_KEY={GENERATED}"}),
        ("secret", {"AGENTS.md": f"-----BEGIN RSA PRIVATE {'KEY'}-----\nMII{GENERATED * 3}\n"}),
        ("duplicate-text", {f".cursor/rules/{name}.mdc": ALWAYS + PASSAGE for name in "abcd"}),
        ("misread", {f".claude/rules/{name}.md": "---\nglobs: '*.md'\n---\nText" for name in "abc"}),
        ("misread", {".kiro/steering/a.md": '---\napplyTo: "**/*.py"\n---\nText\n', "a.py": "\n"}),
        ("hidden-agents-md", {"CLAUDE.md": "@AGENTS.md", "AGENTS.md": PASSAGE * 4, "src/AGENTS.md": "Text"}),
        ("broken-link", {"AGENTS.md": "[a](made/a.md), [b](made/b.md)", "docs/a.md": "", "docs/b.md": ""}),
        ("broken-link", {RULE: "[a](a/a.ts)", ".claude/rules/y.md": "[b](b/b.ts)"}),
        ("hidden-agents-md", {"CLAUDE.md": "Be kind.", "AGENTS.md": "One", "src/AGENTS.md": "Two"}),
        ("broken-link", {"AGENTS.md": "- [a](a.md)\n- [b](b.md)\n- [c](c.md)\n"}),
        ("size-cap", {f".windsurf/rules/{name}.md": f"{name} " * 9000 for name in "ab"}),
        ("secret", {"AGENTS.md": f'api_key: "{UUID}"'}),
        ("secret", {"AGENTS.md": f'```\nDEPLOY_PWD="{UUID}"\n```'}),
        ("secret", {"AGENTS.md": f'```\napi_key = "{GENERATED}"\n```', "app.py": f"KEY = '{GENERATED}'"}),
        ("broken-link", {"packages/email-templates/AGENTS.md": "See [it](it.md)."}),
        ("never-loaded", {".claude/rules/api.md": "One", ".claude/rules/api.security.mdc": "Two"}),
        ("never-loaded", {f"{folder}agents.md": "Text" for folder in ("", "docs/en/", "docs/fr/", "docs/de/")}),
        ("duplicate-text", {name: f"{name} " * 1500 + f"\n\n{CHAPTERS}" for name in ("CLAUDE.md", RULE)}),
    ],
)
def test_a_real_fault_is_one_finding(project, check, files):
    assert checks(project, files) == [check]


def test_notes_are_still_screened_for_what_is_advice_in_a_rule(project):
    text = f"Use postgres://app:{CHOSEN}@db:5432/shop"
    assert credentials.find(text)
    assert checks(project, {".memory/notes/x.md": f"---\nscope: .\n---\n{text}"}) == ["secret"]


def test_the_flag_for_advice_and_no_secret_in_the_output(project):
    project.write("AGENTS.md", f"```\nDB_PASSWORD={CHOSEN}\n```")
    result = project.cli("lint", "--advice", "--format=sarif")
    assert result.returncode == 1
    assert [each["ruleId"] for each in json.loads(result.stdout)["runs"][0]["results"]] == ["secret"]
    assert CHOSEN not in result.stdout


@pytest.mark.parametrize("header", ["", "---\npaths: ['src/**']\n---\n"])
def test_a_broken_import_of_what_is_loaded_anyway_is_advice(project, header):
    files = {RULE: "See @.claude/rules/editing.md", ".claude/rules/editing.md": f"{header}Text", "src/a.py": ""}
    assert checks(project, files) == []
    assert checks(project, with_advice=True) == ["broken-import"]


@pytest.mark.parametrize(("words", "expected"), [(50, ["hidden-agents-md"]), (500, [])])
def test_only_a_stub_hides_a_file_by_mistake(project, words, expected):
    assert checks(project, {"CLAUDE.md": "one " * words, "AGENTS.md": "two " * 7000}) == expected
    assert checks(project, with_advice=True) == ["hidden-agents-md"]


def test_malformed_globs_do_not_matter_in_a_rule_that_always_applies(project):
    rule = '---\nglobs: "*.ts", "*.js\nalwaysApply: true\n---\nUse marmalade.\n'
    assert checks(project, {".cursor/rules/a.mdc": rule}) == []
    assert "marmalade" in project.cli("search", "a.py").stdout


def test_a_path_in_an_example_is_advice_even_if_it_was_deleted(project):
    commit(project, {"AGENTS.md": "Example: `lib/cache.py` has its tests beside it.", "lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    assert (checks(project), checks(project, with_advice=True)) == ([], ["stale-reference"])


def test_a_module_that_became_a_package_is_named_by_its_folder(project):
    commit(project, {"AGENTS.md": "See `lib/cache.py`.", "lib/cache.py": "x = 1\n"})
    delete(project, "lib/cache.py")
    assert [finding.fix for finding in lint(project, {"lib/cache/disk.py": ""})] == ["Write lib/cache/"]


def test_a_link_into_somebodys_home_folder_is_given_its_path_here(project):
    [finding] = lint(project, {"AGENTS.md": "See [it](/Users/me/shop/lib/a.py).", "lib/a.py": "", "web/a.py": ""})
    assert finding.fix.endswith("Link to lib/a.py")


@pytest.mark.parametrize(("last", "expected"), [("true", []), ("false", ["misread"])])
def test_always_beside_globs_is_meant_if_every_rule_says_it(project, last, expected):
    files = {f"other{number}.txt": "" for number in range(9)} | {"a.py": ""}
    for number, always in enumerate(["true", "true", "true", last]):
        files[f".cursor/rules/{number}.mdc"] = f"---\nglobs: *.py\nalwaysApply: {always}\n---\nRule {number}"
    assert checks(project, files) == expected


@pytest.mark.parametrize(
    ("check", "text"),
    [
        ("secret", f'```sh\ncurl https://api.acme.io/test -H "X-Api-Key: {GENERATED}"\n```'),
        ("secret", f"```sh\n# run the test suite against production\nDB_PASSWORD={GENERATED}\n```"),
        ("broken-link", "See [the guide](docs/nope.md) for anything you might need."),
        ("broken-link", "See [README.md](/packages/other/README.md)."),
        ("broken-link", "See [README.md](/Users/me/shop/packages/gone/README.md)."),
    ],
)
def test_a_fault_that_only_resembles_advice_is_found(project, check, text):
    [finding] = lint(project, {"AGENTS.md": text, "README.md": ""})
    assert finding.check == check
    assert "Link to" not in finding.fix


def test_a_renamed_file_is_not_taken_for_the_folder_beside_it(project):
    commit(project, {"AGENTS.md": "See `src/db.ts`.", "src/db.ts": "x = 1\n", "src/db/seed.ts": ""})
    project.git("mv", "src/db.ts", "client.ts")
    project.commit()
    assert [finding.fix for finding in lint(project)] == ["Write client.ts"]


@pytest.mark.parametrize(
    ("file", "text", "fix"),
    [
        ("web/AGENTS.md", "[it](/home/me/shop/web/a.md)\n\n[it](/home/me/shop/web/b.md)", "Link to a.md"),
        (".claude/CLAUDE.md", "@web/a.md\n\n@web/b.md", "Write @../web/a.md"),
    ],
)
def test_paths_with_one_wrong_start_are_one_finding(project, file, text, fix):
    [finding] = lint(project, {file: text, "web/a.md": "A", "web/b.md": "B"})
    assert fix in finding.fix


@pytest.mark.parametrize("folder", ["src/main/java/com/example/app", "services/backup", "web/templates"])
def test_live_code_may_have_the_name_of_an_archive(project, folder):
    assert checks(project, {f"{folder}/AGENTS.md": "See [it](it.md)."}) == ["broken-link"]


def test_a_glob_that_lacks_its_package_is_found_beside_other_packages(project):
    files = {RULE: "---\npaths: ['src/ui/*.ts']\n---\nText", "web/src/ui/a.ts": "", "api/src/main.py": ""}
    assert [finding.fix for finding in lint(project, files)] == ["Correct or remove it; web/src/ui exists"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("Write new handlers like `lib/a.test.ts`.", ["stale-reference"]),
        ("Old guides name `lib/a.test.ts`, which is wrong now.", []),
        ("---\npaths: ['**/*.test.ts']\n---\nText", []),
        ("---\npaths: ['lib/*.test.ts']\n---\nText", ["dead-glob"]),
    ],
)
def test_what_a_deleted_file_makes_a_fault(project, rule, expected):
    commit(project, {RULE: rule, "lib/a.test.ts": "x\n", "lib/b.ts": ""})
    delete(project, "lib/a.test.ts")
    assert checks(project) == expected


def test_an_empty_file_is_not_the_new_name_of_another(project):
    commit(project, {"AGENTS.md": "See `old/__init__.py`.", "old/__init__.py": ""})
    project.git("mv", "old", "new")
    project.commit()
    assert [finding.fix for finding in lint(project)] == ["Update the rule"]


def test_a_link_through_a_symlink_to_what_is_installed_is_not_broken(project):
    project.write(".gitignore", "node_modules/\n")
    (project.root / "guide").symlink_to("node_modules/kit/docs")
    assert checks(project, {"AGENTS.md": "See [it](guide/start.md)."}, with_advice=True) == []


def test_a_rule_that_another_client_shares_by_a_link_keeps_its_own_key(project):
    project.write(RULE, "---\npaths: ['src/**']\n---\nText")
    project.write("src/a.py", "")
    (project.root / ".agents").mkdir()
    (project.root / ".agents/rules").symlink_to("../.claude/rules")
    assert checks(project) == []
