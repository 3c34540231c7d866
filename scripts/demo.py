"""Tell the README's story with the real server and the real hook, and check each step of it."""

import io
import json
import subprocess
import sys
import textwrap
import uuid

from scripts.scratch import (
    ANSWERS,
    API_FILE,
    NOTE_TITLE,
    QUESTION,
    WEB_FILE,
    expect,
    expect_own_answer,
    scratch_monorepo,
)
from tests.support import Client, Project, Reply

LESSON = "Each worker opens its own pool of 20 connections. Set `DB_POOL_SIZE=2`."
SYMPTOM = "sorry, too many clients already"
TEST_COMMAND = "cd services/api && pytest -n 8"
TEST_OUTPUT = f"E   psycopg.OperationalError: connection failed: FATAL:  {SYMPTOM}"
GUARD = """\
[[guard]]
id = "no-apply"
scope = "infra"
command = "terraform apply"
reason = "Plan only. CI applies after a merge."
"""
INTRODUCTION = """\
This runs the real server and the real hook in a scratch copy of fixtures/repos/monorepo.
The script plays the agent and its client, so pytest and terraform are not run.
Lines that start with | are what mcp-memory answered."""


def heading(text: str) -> None:
    print(f"\n{text}\n{'=' * len(text)}")


def show(action: str, answer: str) -> None:
    print(f"\n{action}\n")
    print(textwrap.indent(answer.rstrip(), "    | ", lambda _: True))


def show_call(client: Client, tool: str, **arguments: str | list[str]) -> Reply:
    reply = client.call(tool, **arguments)
    separator = ",\n" + " " * (len(tool) + 1)
    listed = separator.join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    show(f"{tool}({listed})", reply.text)
    expect(not reply.is_error, f"{tool} to succeed", reply.text)
    return reply


def show_command(shop: Project, *arguments: str) -> str:
    done = shop.cli(*arguments)
    show(f"$ mcp-memory {subprocess.list2cmdline(arguments)}", done.stdout)
    expect(done.returncode == 0, f"{arguments[0]} to succeed", done.stderr)
    return done.stdout


def ask_hook(shop: Project, event_name: str, command: str, **fields: str) -> dict[str, str]:
    """Send one event about a shell command, as a new conversation in Claude Code would."""
    event = {
        "hook_event_name": event_name,
        "session_id": str(uuid.uuid4()),
        "cwd": str(shop.root),
        "tool_name": "Bash",
        "tool_input": {"command": command},
        **fields,
    }
    done = subprocess.run(
        ["mcp-memory-hook", "claude"], cwd=shop.root, input=json.dumps(event), capture_output=True, encoding="utf-8"
    )
    expect(done.returncode == 0, "the hook to succeed", done.stderr)
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


def rules_keep_to_their_scope(client: Client) -> None:
    heading("1. One question, asked from three folders, gets three answers")
    for file in ANSWERS:
        expect_own_answer(file, show_call(client, "memory_search", active_file=file, query=QUESTION))


def a_note_is_saved(shop: Project, client: Client) -> None:
    heading("2. An agent that has fixed a bug saves a note")
    note = {"title": NOTE_TITLE, "body": LESSON, "symptom": SYMPTOM, "evidence": [f"{API_FILE}:7-9"]}
    show_call(client, "memory_propose", active_file=API_FILE, **note)
    status = shop.git("status", "--short")
    expect(not status, "a clean working tree", status)
    print("\n`git status` is still clean. The note enters the repository only when you approve it.")


def its_error_recalls_it(shop: Project, client: Client) -> None:
    heading("3. In another conversation, the same error brings the note back")
    answer = ask_hook(shop, "PostToolUseFailure", TEST_COMMAND, error=f"Exit code 1\n{TEST_OUTPUT}")
    told = answer.get("additionalContext", "")
    show(f"The agent runs `{TEST_COMMAND}`, which fails:\n\n    {TEST_OUTPUT}\n\nThe hook tells it:", told)
    expect(LESSON in told and "unreviewed" in told, "the unreviewed note", told)
    expect("evidence changed" not in told, "no flag while the code is as it was", told)

    print("\nAn agent that works in another folder does not get the note, even by asking.")
    reply = show_call(client, "memory_search", active_file=WEB_FILE, query=SYMPTOM)
    expect(NOTE_TITLE not in reply and LESSON not in reply, "no word of the note", reply.text)


def changed_code_flags_it(shop: Project) -> None:
    heading("4. When its code changes, the note is flagged")
    shop.write(API_FILE, shop.read(API_FILE).replace("DB_POOL_SIZE", "POOL_LIMIT"))
    print(f"\nSomeone renames DB_POOL_SIZE to POOL_LIMIT in {API_FILE}.")
    found = show_command(shop, "search", API_FILE, SYMPTOM)
    expect("evidence changed (DB_POOL_SIZE left the code)" in found, "the note to be flagged", found)


def a_guard_holds(shop: Project) -> None:
    heading("5. A guard stops a forbidden command")
    shop.write(".memory/guards.toml", GUARD)
    print(f"\nYou write .memory/guards.toml:\n\n{textwrap.indent(GUARD, '    ')}", end="")

    forbidden = "cd infra && terraform apply"
    answer = ask_hook(shop, "PreToolUse", forbidden)
    expect(answer.get("permissionDecision") == "deny", "a refusal", answer)
    show(f"The agent is about to run `{forbidden}`. The hook refuses:", answer["permissionDecisionReason"])

    allowed = "cd infra && terraform plan"
    answer = ask_hook(shop, "PreToolUse", allowed)
    expect("permissionDecision" not in answer, "no objection", answer)
    print(f"\nIt has no objection to `{allowed}`.")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Replies hold characters that a legacy Windows code page may lack.
        sys.stdout.reconfigure(errors="replace")
    with scratch_monorepo() as shop, shop.serve() as client:
        print(INTRODUCTION)
        rules_keep_to_their_scope(client)
        a_note_is_saved(shop, client)
        its_error_recalls_it(shop, client)
        changed_code_flags_it(shop)
        a_guard_holds(shop)
    print("\nTo try it by hand, follow docs/first-note.md.")


if __name__ == "__main__":
    main()
