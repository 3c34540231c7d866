import itertools

import pytest

from tests.support import Agent
from tests.support.agent import Clock
from tests.support.hooks import Hooks

ERROR = "TimeoutError: QueuePool limit of size 20 overflow 0 reached"
UNKNOWN_ERROR = "ImportError: cannot import name ledger from billing"
RULE = "- Never hold a connection across a request."
GUARDS = """
[[guard]]
id = "no-apply"
command = "terraform apply"
reason = "Plan only."

[[guard]]
id = "ask-first"
command = "rollback"
action = "ask"
reason = "A person decides."

[[guard]]
id = "generated"
edit = "web/schema.json"
reason = "It is generated."
"""


class Shop:
    """A repository with a rule, guards and a note, and one conversation in it."""

    def __init__(self, project):
        self.project = project
        project.write("api/db.py", "pool = 20\n")
        project.write("api/.cursorrules", f"{RULE}\n")
        project.write("jobs/run.py", "workers = 8\n")
        project.write("web/schema.json", "{}\n")
        project.write(".memory/guards.toml", GUARDS)
        self.note = project.note("jobs", "Use two workers.", "The pool runs dry", symptom=ERROR)
        project.commit()
        self.clock = Clock()
        self.agent = Agent(project, self.clock)
        self.hooks = self.conversation("one")
        self._calls = itertools.count()

    def conversation(self, name):
        return Hooks(self.project, name, self.clock)

    def fail(self, output=ERROR, command="pytest jobs/", hooks=None):
        return (hooks or self.hooks).failed(command, output, tool_use_id=f"call-{next(self._calls)}")

    def stats(self, since=None):
        return self.agent.person.stats(since)

    def kept(self):
        return "".join(file.read_text() for file in self.project.local.glob("counts/*"))


@pytest.fixture
def shop(project):
    shop = Shop(project)
    yield shop
    shop.agent.close()
