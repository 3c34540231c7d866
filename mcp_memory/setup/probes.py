"""Starting the server and a hook as a client would. Only this product's own commands are ever run."""

import errno
import os
import shutil
import subprocess
from collections.abc import Sequence

import anyio
import mcp
from mcp.client.stdio import StdioServerParameters, stdio_client

from mcp_memory.clients.commands import HOOK_PROGRAM, HOOK_SECONDS
from mcp_memory.reports.results import Diagnosis, Health
from mcp_memory.setup import released
from mcp_memory.tuples import NamedTuple

PUT_ON_PATH = "Install it where the client can find it, as with `pipx install .` from its clone."
_SECONDS = 60


class HookSite(NamedTuple):
    """Where a hook is run."""

    root: str
    environment: dict[str, str]


def try_server(root: str, command: Sequence[str]) -> Diagnosis:
    subject = "server"
    # A repository's config is never run as code: only the installed command, with no environment from it.
    if command[0] != "mcp-memory":
        finding = "It has a command of its own, which was not started."
        return Diagnosis(Health.WARNING, subject, finding, "Try it in the client.")
    program = shutil.which("mcp-memory")
    if not program:
        return Diagnosis(Health.FAULT, subject, "mcp-memory is not on PATH.", PUT_ON_PATH)
    arguments = [argument.replace("${workspaceFolder}", root) for argument in command[1:]]
    if arguments[0] != "serve":
        return Diagnosis(Health.FAULT, subject, "Its first argument is not `serve`.", "Correct its args.")
    environment = os.environ | {"MCP_MEMORY_SEMANTIC": "off", "MCP_MEMORY_STATS": "off"}
    if _answers_a_search(StdioServerParameters(command=program, args=arguments, cwd=root, env=environment)):
        return Diagnosis(Health.OK, subject, "started and answered a search")
    fix = f"Run `mcp-memory {' '.join(arguments)}` to see why."
    return Diagnosis(Health.FAULT, subject, "It did not answer a search.", fix)


def _answers_a_search(server: StdioServerParameters) -> bool:
    # By keywords alone this finds nothing, so no note is counted as shown or recalled.
    search = {"active_file": ".", "query": "zqxjkvwzqxjkvw"}

    async def ask() -> bool:
        with open(os.devnull, "w") as log, anyio.fail_after(_SECONDS):
            async with mcp.Client(stdio_client(server, log)) as session:
                result = await session.call_tool("memory_search", search)
                return not result.is_error

    try:
        return anyio.run(ask)
    except Exception:  # the SDK wraps whatever went wrong in groups of its own
        return False


def posix_shell() -> str | None:
    """Git for Windows puts only its `cmd` folder on PATH, where `bash` may be WSL's, which is another machine."""
    if shell := shutil.which("sh"):
        return shell
    git = shutil.which("git")
    return git and shutil.which("sh", path=os.path.join(os.path.dirname(git), "..", "bin"))


def run_hook(command: str, event: str, place: HookSite) -> bytes:
    return _run([*_shell_for(command), command], event, place).stdout


def hook_crash(client: str, place: HookSite) -> str:
    """The last words of a hook program that cannot start, which the hook command hides. Empty if it can."""
    try:
        done = _run([shutil.which(HOOK_PROGRAM) or HOOK_PROGRAM, client], "{}", place)
    except OSError as error:
        return str(error)
    if done.returncode == 0:
        return ""
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"exit status {done.returncode}"


def _shell_for(command: str) -> list[str]:
    powershell = shutil.which("pwsh") or shutil.which("powershell")
    if os.name == "nt" and powershell and command not in released.HOOK_COMMANDS:
        return [powershell, "-NoProfile", "-NonInteractive", "-Command"]
    if shell := posix_shell():
        return [shell, "-c"]
    raise FileNotFoundError(errno.ENOENT, "not on PATH", "sh")


def _run(command: list[str], event: str, place: HookSite) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        command, input=event.encode(), cwd=place.root, env=place.environment, capture_output=True, timeout=HOOK_SECONDS
    )
