"""Where a failed command worked, and which notes know its error."""

import json
import subprocess

import pytest

from mcp_memory.clients import load
from mcp_memory.conversation import locations
from mcp_memory.conversation.tool_call import ToolCall
from mcp_memory.repo.repo import Repo
from tests.support import Agent, Hooks

INVOICE_TEST = "jvm/billing/src/test/java/com/acme/billing/InvoiceTest.java"


def located(project, command, output="", cwd="."):
    """Without the command's own folder."""
    raw = {
        "hook_event_name": "PostToolUseFailure",
        "cwd": str(project.root / cwd),
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "error": output.replace("<root>", str(project.root)),
    }
    repo = Repo(str(project.root))
    tool_call = ToolCall(repo, load("claude").read_event(raw))
    return {str(target) for target in locations.of(tool_call, repo)} - {cwd}


def test_a_command_selects_one_module_by_its_name_or_path(acme):
    expected = {
        "npm test --workspace=backoffice": {"apps/admin"},
        "npm test -w apps/shop": {"apps/shop"},
        "pnpm -F shop test": {"apps/shop"},
        "yarn workspace @acme/ui build": {"packages/ui"},
        "pnpm turbo run backoffice#test": {"apps/admin"},
        "yarn nx test backoffice": {"apps/admin"},
        "npx lerna run test --scope=@acme/ui": {"packages/ui"},
        "cargo test -p acme-cli": {"crates/cli"},
        "uv run --package acme.worker pytest": {"services/worker"},
        "./mvnw -pl com.acme:billing-service test": {"jvm/billing"},
        "./gradlew :uploader:test -x :mobile:core:test": {"mobile/sync"},
        "go test ./internal/store/...": {"internal/store"},
        "pnpm -F shop -F backoffice test": set(),
        "npm test -w apps/shop -w apps/admin": set(),
        "pnpm -F '@acme/*' -F backoffice test": set(),
        "pnpm -F '!backoffice' test": set(),
        "npm test -- -w backoffice": set(),
        "cargo test -p backoffice": set(),
        "pytest --ignore services/api": set(),
    }
    assert {command: located(acme, command) for command in expected} == expected


def test_only_what_a_runner_says_has_failed_counts(acme):
    expected = {
        "backoffice:test: at t/cart.test.js:1\n@acme/shop:test: 1 failed": {"apps/shop"},
        "apps/admin test: Done\napps\\shop test: Failed": {"apps/shop"},
        "rootdir: <root>/services/api\n== 1 passed in 1s ==\nFAIL something else": set(),
        "rootdir: <root>/services/api\r\n== 1 failed in 1s ==\r\n": {"services/api"},
        " RUN  v3.0.0 <root>/apps/shop\n Tests  2 failed": {"apps/shop"},
        "make[1]: Leaving directory '<root>/services/api'\nmake: *** [x] Error 1": set(),
        "Compiling acme-cli v0.1.0 (<root>/crates/cli)\nerror: could not compile `acme-parser`": {"crates/parser"},
        "ok  \texample.com/acme/internal/queue\t0.1s\nFAIL\texample.com/codegen/v2/emit\t1s": {"tools/gen/emit"},
        "> Task :mobile:core:test\n> Task :uploader:test FAILED": {"mobile/sync"},
        "PASS apps/admin/t/cart.test.js\nservices/api/tests/test_db.py ..  [ 50%]": set(),
        "warning: unused\n --> crates/cli/src/lib.rs:1:1": set(),
        "> acme@1.0.0 test:api\n> cd services/api && pytest": {"services/api"},
    }
    assert {output: located(acme, "./check", output) for output in expected} == expected


def test_a_verdict_outweighs_what_was_asked_for(acme):
    output = "FAIL\texample.com/acme/internal/store\t0.1s"
    assert located(acme, "go test ./internal/store ./internal/queue", output) == {"internal/store"}
    assert located(acme, "turbo test -F backoffice", "Failed:    @acme/ui#build") == {"packages/ui"}


def test_of_several_folders_only_the_one_that_the_output_shows_counts(acme):
    command = "(cd services/api && pytest); (cd services/worker && pytest)"
    assert located(acme, command, "tests/test_db.py:4: KeyError") == {"services"}
    assert located(acme, command, "rootdir: <root>/services/api\n1 failed in 1s") == {"services", "services/api"}
    assert "services/worker/tests/test_jobs.py" in located(acme, command, "tests/test_jobs.py:4: KeyError")


def test_a_name_counts_if_it_ran_and_one_module_has_it(acme):
    expected = {
        "tests/test_jobs.py:4: KeyError": {"services/worker/tests/test_jobs.py"},
        'File "tests\\test_jobs.py", line 4': {"services/worker/tests/test_jobs.py"},
        "    emit_test.go:5: no": {"tools/gen/emit/emit_test.go"},
        "at file://<root>/packages/ui/src/index.ts:1:2": {"packages/ui/src/index.ts"},
        "\tat com.acme.billing.InvoiceTest$1.run(InvoiceTest.java:8)": {INVOICE_TEST},
        "InvoiceTest > works FAILED": {INVOICE_TEST},
        "\tat org.other.InvoiceTest.run(InvoiceTest.java:8)": set(),
        "tests/test_db.py:4: KeyError": set(),
        "cannot open tests/test_jobs.py": set(),
    }
    assert {output: located(acme, "./check", output) for output in expected} == expected


def test_a_name_is_not_looked_for_outside_the_commands_folder(acme):
    assert not located(acme, "pytest", "tests/test_jobs.py:4: KeyError", cwd="services/api")


def test_a_path_starts_in_the_module_that_failed(acme):
    acme.write("src/index.ts", "")
    output = "src/index.ts(1,1): error TS1: no\nnpm error path <root>/packages/ui"
    assert located(acme, "make types", output) == {"packages/ui", "packages/ui/src/index.ts"}


def test_files_and_modules_that_are_newer_than_the_cache_are_seen(acme):
    output = "tests/test_jobs.py:4: KeyError"
    assert located(acme, "pnpm -F blog test", output) == {"services/worker/tests/test_jobs.py"}
    acme.write("services/new/tests/test_jobs.py", "")
    assert not located(acme, "./check", output)
    acme.write("apps/blog/package.json", '{"name": "blog"}')
    assert located(acme, "pnpm -F blog test") == {"apps/blog"}
    acme.write("apps/blog/package.json", '{"name": "news"}')
    assert located(acme, "pnpm -F news test") == {"apps/blog"}


def test_the_list_of_files_keeps_no_notes_title(acme):
    acme.note(".", "Text.", "marmalade")
    located(acme, "pnpm -F backoffice test")
    [kept] = acme.local.rglob("file-list.json")
    assert "marmalade" not in kept.read_text()


def test_a_name_that_two_modules_have_is_left_out(acme):
    acme.write("examples/admin/package.json", '{"name": "backoffice"}')
    assert not located(acme, "pnpm -F backoffice test")


@pytest.mark.parametrize("text", ["", "[]", "{", '{"name": 5}', "package = 1", "<!--", "\0"])
def test_a_broken_manifest_hides_no_other(acme, text):
    for name in ("package.json", "Cargo.toml", "pyproject.toml", "go.mod", "pom.xml", "settings.gradle"):
        acme.write(f"broken/{name}", text)
    assert located(acme, "pnpm -F backoffice test") == {"apps/admin"}


def test_the_failed_line_of_a_makefile_tells(acme):
    acme.write(
        "Makefile",
        "API := services/api\nall:\n\t@cd $(API) && \\\n\t  pytest\n\tcargo test -p acme-cli\n\tcd $(X) && a",
    )
    expected = {"Makefile:3: all": {"services/api"}, "Makefile:4: all": {"crates/cli"}, "Makefile:5: all": set()}
    expected["all"] = set()
    assert {where: located(acme, "make", f"make: *** [{where}] Error 1") for where in expected} == expected


def test_shared_words_do_not_outweigh_another_value(project):
    symptom = "AssertionError: login request expected status 200, got 401"
    note = project.note(".", f"Renew it, on '{symptom}'.", "Login request expected another status", symptom=symptom)
    assert note not in Hooks(project).failed("pytest", symptom.replace("401", "500"))
    assert note in Hooks(project).failed("pytest", symptom.replace("request", "request has"))


def test_a_quoted_error_is_held_to_its_code_too(project):
    note = project.note(".", "On 'error TS2591: Cannot find name process', add the types for node.")
    assert note not in Hooks(project).failed("tsc", "error TS2304: Cannot find name 'process'.")
    assert note in Hooks(project).failed("tsc", "error TS2591: Cannot find name 'process'.")


def test_a_command_that_passed_loads_none_of_this(acme, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": "pnpm -F shop test | tail"},
        "tool_response": {"stdout": "3 passed"},
    }
    done = subprocess.run(
        ["mcp-memory-hook", "claude"], input=json.dumps(event), cwd=acme.root, capture_output=True, text=True
    )
    assert "conversation.fixes" in done.stderr
    assert "conversation.locations" not in done.stderr


@pytest.mark.parametrize("move", ["cd", "Set-Location", "Push-Location", "sl", "chdir"])
def test_a_powershell_command_is_followed_from_where_it_began(monorepo, hooks, move):
    error = "QueuePool limit of size 20 overflow 0 reached"
    Agent(monorepo).propose("services/api/app/db.py", "Pool", "Use fewer workers.", symptom=error)
    call = {"tool_name": "PowerShell", "tool_input": {"command": f"{move} services/api; pytest; {move} ../worker"}}
    hooks.send("PreToolUse", **call)
    outcome = hooks.send("PostToolUseFailure", cwd="services/worker", error=f"Exit code 1\n{error}", **call)
    assert "Use fewer workers." in outcome


def test_a_message_that_a_runner_cut_short_counts_unless_more_of_it_differs(project):
    symptom = "RuntimeError: the pool was closed while a worker still held a connection"
    note = project.note(".", "The cure.", symptom=symptom)
    cut = "FAILED t.py::test_it - RuntimeError: the pool was closed while a wor..."
    whole = "E   RuntimeError: the pool was closed while a worker thread kept starting up"
    assert note not in Hooks(project).failed("pytest", f"{whole}\n{cut}")
    assert note in Hooks(project).failed("pytest", cut)


def test_a_message_that_was_cut_before_its_name_does_not_count(project):
    note = project.note(".", "The cure.", symptom="KeyError: the settings of this worker have no entry 'broker'")
    assert note not in Hooks(project).failed("pytest", "FAILED t.py - KeyError: the settings of this worker have n...")


def test_a_pass_that_prints_a_symptom_recalls_only_if_it_counts_failures(project):
    symptom = "OperationalError: no such table: jobs"
    note = project.note(".", "The cure.", symptom=symptom)
    assert note not in Hooks(project).passed("./check", f"{symptom}\n3 passed, 0 failed")
    assert note in Hooks(project).passed("./check", f"{symptom}\n2 passed, 1 failed")
