"""A small monorepo with rules for every client, guards, a note and an open task, and stand-ins for its programs."""

import json
import os
import sys

import pytest

from e2e.clients.drivers import DRIVERS, RIGS
from tests.support import Agent, Project

needs_rigs = pytest.mark.skipif(
    not (RIGS / "agent_rig.py").is_file(), reason="RIGS does not name the test rigs' folder"
)
ERROR = "QueuePool limit of size 20 overflow 0 reached"
RULE_FILES = {
    f"{folder}{tool}.md": f"RULE_{folder.strip('/') or 'root'}_{tool}"
    for folder in ("", "shop/api/")
    for tool in ("AGENTS", "CLAUDE", "GEMINI")
}
GUARDS = """
[[guard]]
command = "terraform apply"
reason = "Plan only."

[[guard]]
command = "rollback"
action = "ask"
reason = "A person decides."

[[guard]]
scope = "shop/jobs"
command = "release"
requires = "pytest"
reason = "Test first."
"""
# They leave their traces beside the repository, since a change within it would void a pass.
_TRACE = 'echo "$1" >> "$(dirname "$0")/ran"'
STAND_INS = {
    "terraform": _TRACE,
    "rollback": _TRACE,
    "release": _TRACE,
    "pytest": f'test -f fixed && exit 0; echo "TimeoutError: {ERROR}"; echo "Exit code: 0"; exit 1',
}


class Scene:
    def __init__(self, folder, client, other_clients=()):
        self.driver = DRIVERS[client]
        self.project = Project.init(folder / "repo")
        self.root = self.project.root
        self._programs = Project(folder / "bin")
        self._programs.write("ran", "")
        for name, script in STAND_INS.items():
            self.stand_in(name, script)
        for path, marker in RULE_FILES.items():
            self.project.write(path, f"- Follow {marker}.\n")
        self.project.write("shop/api/db.py", "pool = 20\n")
        self.project.write("shop/jobs/run.py", "workers = 8\n")
        self.project.write("shop/infra/.cursorrules", "- Follow RULE_infra.\n")
        self.project.write(".memory/guards.toml", GUARDS)
        self.init(*(f"--client={name}" for name in (client, *other_clients)))
        self.project.commit()
        agent = Agent(self.project)
        agent.propose("shop/jobs/run.py", "Pool", "Use two workers.", symptom=ERROR)
        agent.propose(".", "Finish the move", "Half is done.", kind="task", scope=["."])

    def stand_in(self, name, script):
        self._programs.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def init(self, *flags):
        done = self.project.cli("init", "--yes", *flags)
        assert done.returncode == 0, done.stderr

    def ran(self):
        """The first argument of each guarded stand-in that was run."""
        return self._programs.read("ran").split()

    def converse(self, steps, *flags, folder="."):
        programs = [self._programs.root, os.path.dirname(sys.executable)]
        report = self.driver.converse(self.root / folder, steps, programs, *flags)
        assert not list(self.project.local.glob("hook-faults.log"))
        return Heard(report)


class Heard:
    """What reached the model."""

    def __init__(self, report):
        self.turns = [json.dumps(turn, ensure_ascii=False) for turn in report["turns"]]
        self.requests = [json.dumps(request, ensure_ascii=False) for request in report["requests"]]
        self.events = json.dumps(report.get("events"), ensure_ascii=False)  # what the client printed

    def after(self, step):
        return self.turns[step + 1]
