"""What a command ran: a runner and its targets. The command that passes is rarely the very one that failed."""

import json
import os
import re
from collections.abc import Iterable
from itertools import pairwise

from mcp_memory.shell.calls import UNKNOWN, Call
from mcp_memory.shell.programs import SHELLS
from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.tuples import NamedTuple

_MARK_CHARS = 4  # tells a few words apart, and is too short to confirm a guess at a password
# Their first argument is what they run.
_INTERPRETERS = ("python", "py", "node", "tsx", "ts-node", "ruby", "perl", "php", *SHELLS)
# Their first plain word is a task, even beside a folder of that name.
_TAKE_A_TASK = """make just task rake npm pnpm yarn bun deno turbo nx go cargo git docker gradle gradlew mvn bazel
dotnet swift mix composer"""
_SELECTS = r"--(?:filter|workspace|package|project|scope|tests)=(.+)"
_LOOKS_LIKE_A_PATH = r"[^\s@]*[/\\.][^\s@]*"
_ALL_BELOW = r"(?:\.\.\.|[^/\\]*[*?]).*|:\d+$"  # as in ./... and src/*.ts; or a line's number


class Run(NamedTuple):
    """It is kept in a file, so it holds a short mark for each word and never the word."""

    runner: str
    tasks: list[str]  # as in `test` or `compose up`
    values: list[str]  # that follow a flag, and may select what runs
    targets: list[str]  # paths, each step ending in a slash; without any, the folder


def run_of(call: Call) -> Run:
    runner = call.program.rstrip("0123456789.")
    words = call.words
    if runner in _INTERPRETERS:
        script = next((word for word in words[1:] if not word.startswith("-")), "")
        words = words[words.index(script) :] if script else ()
        runner += call.path(script)
    tasks: list[str] = []
    values = []
    paths = []
    for previous, word in pairwise(words):
        follows_a_flag = previous.startswith("-") and previous != "--" and "=" not in previous
        if selector := re.fullmatch(_SELECTS, word):
            values.append(selector[1])
        elif word.startswith("-") or (follows_a_flag and word.isdigit()) or (word == "run" and not tasks):
            continue
        elif _is_a_path(call, word, may_be_a_task=not tasks):
            paths.append(call.path(re.sub(_ALL_BELOW, "", word).replace("::", "/")))
        elif follows_a_flag:
            values.append(word)
        else:
            tasks.append(word)
    targets = ["/".join(_marks(path.rstrip(os.sep).split(os.sep))) + "/" for path in paths or [call.cwd]]
    return Run(_marks([runner])[0], _marks(tasks), _marks(values), targets)


def is_same_work(failed: Run, passed: Run) -> bool:
    """The same runner and task, over the same targets or wider or narrower ones."""
    if failed.runner != passed.runner:
        return False
    if not _covers(failed.targets, passed.targets) and not _covers(passed.targets, failed.targets):
        return False
    # What follows a flag may be a task after all, as in `make -s test`.
    if sorted(failed.tasks + failed.values) == sorted(passed.tasks + passed.values):
        return True
    shorter, longer = sorted([failed.tasks, passed.tasks], key=len)
    if longer[: len(shorter) or 1] != shorter:
        return False
    return set(failed.values) <= set(passed.values) or set(passed.values) <= set(failed.values)


def key_of(runs: Iterable[Run]) -> str:
    return json.dumps(list(runs))


def runs_in(key: str) -> list[Run]:
    """Empty for a key that an older version made."""
    if not key.startswith("["):
        return []
    return [Run(*row) for row in json.loads(key)]


def _covers(wider: list[str], narrower: list[str]) -> bool:
    return all(target.startswith(tuple(wider)) for target in narrower)


def _is_a_path(call: Call, word: str, may_be_a_task: bool) -> bool:
    if re.fullmatch(_LOOKS_LIKE_A_PATH, word):
        return True
    if UNKNOWN in word + call.cwd or (may_be_a_task and call.program in _TAKE_A_TASK.split()):
        return False
    return os.path.exists(call.path(word))


def _marks(words: list[str]) -> list[str]:
    return [fingerprint(word)[:_MARK_CHARS] for word in words]
