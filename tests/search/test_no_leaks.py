"""No tool, prompt or hook tells an agent a word from outside its scope, or above its privacy limit.

Every title, body, symptom, reason and file name is a word of its own, known only to the files that may be told it.
"""

import os
import random
import re

import pytest

from mcp_memory.notes import journal
from mcp_memory.notes.record import Kind, Note, Origin, Privacy, Source, Status
from mcp_memory.search.visibility import Audience
from tests.support import Agent, Hooks, random_words

FOLDERS = ["", "a/", "a/b/", "a-2/", "c/", "c/a/"]
FILES = [folder + name for folder in FOLDERS for name in ("x.py", "y.ts")]
ERROR = "TimeoutError: the shared topic never answered"
OPENNESS = ["public", "team", "personal", "private"]


class Store:
    def __init__(self, project, rng, limit, today):
        self.project, self.rng, self.today = project, rng, today
        self.readable = OPENNESS[: OPENNESS.index(limit) + 1]
        self.allowed = {}
        self.retired = set()  # words that only `include_inactive` and `get` may show
        self.ids, self.texts = [], []
        self.references = [".env", "../x", "a/x.py"]
        for folder in FOLDERS:
            self.fill(folder)
        project.write(".env", self.secret([]))
        project.write("a/x.py", self.secret([]))

    def secret(self, files):
        word = random_words(self.rng, 1)
        self.allowed[word] = set(files)
        return word

    def fill(self, folder):
        below = [file for file in FILES if file.startswith(folder)]
        python = [file for file in below if file.endswith(".py")]
        write = self.project.write
        write(f"{folder}CLAUDE.md", f"# {self.secret(below)}\n\nshared topic {self.secret(below)}\n")
        write(f"{folder}.claude/rules/py.md", f"---\npaths: '*.py'\n---\nshared {self.secret(python)} @../../more.md")
        write(f"{folder}more.md", f"topic {self.secret(python)}")
        self.references += [f"{folder}{name}" for name in ("CLAUDE.md", "CLAUDE.md:3", "CLAUDE.md#x", "more.md")]
        wide = self.note(folder or ".", below, "public", kind="task")
        scopes = [(folder or ".", below), (f"{folder}**/*.py", python), (below[0], below[:1])]
        for scope, files in scopes:
            for add in (self.any_note, self.any_note, self.task, self.logged, self.broken, self.twins, self.rejected):
                add(scope, files, self.any_privacy())
            self.note(scope, files, self.any_privacy(), closes=wide)
            self.imported(scope, files, self.any_privacy())
        self.imported(folder or ".", below, "public", "candidate")
        self.note(folder or ".", below, "sensitive", closes=wide)
        self.twins(folder or ".", below, "public", "quarantined")
        self.made_private(folder or ".")
        self.in_a_secret_scope()

    def any_privacy(self):
        return self.rng.choice([*self.readable, *self.readable, *map(str, Privacy)])

    def told(self, files, privacy, status="active"):
        return files if privacy in self.readable and status not in ("rejected", "quarantined") else []

    def note(self, scope, files, privacy, status="active", **fields):
        files = self.told(files, privacy, status)
        # A request to close a note is no note: of its text, only the body is told, as the reason.
        title, body = self.secret([] if "closes" in fields else files), self.secret(files)
        fields = {"symptom": f"{ERROR} {self.secret(files)}", **fields}
        note = self.project.note(scope, f"shared topic {body}", title, status=status, privacy=privacy, **fields)
        self.ids.append(note)
        self.texts.append((title, f"shared topic {body}"))
        if status == "archived":
            self.retired.add(body)
        return note

    def any_note(self, scope, files, privacy):
        relation = self.rng.choice(["links", "conflicts", "supersedes"])
        related = self.rng.sample(self.ids, min(2, len(self.ids)))
        self.note(scope, files, privacy, self.rng.choice(list(Status)).value, **{relation: related})

    def imported(self, scope, files, privacy, status=None):
        status = status or self.rng.choice(["candidate", "candidate", "quarantined"])
        source = {"origin": "import", "imported_from": self.secret(self.told(files, privacy, status))}
        file = self.project.note_file(self.note(scope, files, privacy, status, source=source))
        os.renames(file, self.project.local / file.relative_to(self.project.root / ".memory"))

    def task(self, scope, files, privacy):
        self.note(scope, files, privacy, self.rng.choice(["active", "active", "quarantined"]), kind="task")

    def rejected(self, scope, files, privacy):
        self.note(scope, files, privacy, "rejected", reason=self.secret(self.told(files, privacy)))

    def logged(self, scope, files, privacy):
        status = self.rng.choice([Status.ACTIVE, Status.ACTIVE, Status.QUARANTINED])
        files = self.told(files, privacy, status)
        note = Note(f"n-{random_words(self.rng, 1)[:9]}0", self.secret(files), "", (scope,), self.today, Kind.LOG)
        note = note._replace(body=f"shared topic {self.secret(files)}", privacy=Privacy(privacy), status=status)
        file = self.project.local / f"journal/{self.today}.md"
        journal.append(str(file), note._replace(source=Source(Origin.AGENT)), "12:00")
        self.ids.append(note.id)

    def broken(self, scope, files, privacy):
        status = self.rng.choice(["active", "active", "rejected"])
        self.note(scope, files, privacy, status, created="soon")
        name = self.secret(self.told(files, privacy, status))
        head = f"scope: ['{scope}']\nprivacy: {privacy}\nstatus: {status}\ncreated: soon"
        self.project.write(f".memory/notes/{name}.md", f"---\n{head}\n---\n{self.secret([])}")
        # A file with a credential in it, or whose scope is past reading, is named by its id alone.
        self.project.note(scope, "password=hunter2hunter2", self.secret([]))
        unscoped = self.project.note_file(self.project.note(scope, "Text", self.secret([])))
        unscoped.write_text(f"---\nscope: [{scope}\n---\n{self.secret([])}")

    def twins(self, scope, files, privacy, status="active"):
        note = self.note(scope, files, privacy, status)
        self.note(scope, files, privacy, status, id=note)

    def made_private(self, scope):
        """Its old text is still in the working tree, as on an older branch."""
        note = self.project.note(scope, f"shared topic {self.secret([])}", self.secret([]), privacy="public")
        head = f"scope: ['{scope}']\nprivacy: sensitive" + self.rng.choice(["", "\ncreated: soon"])
        self.project.write(f".git/mcp-memory/notes/{note}-x.md", f"---\n{head}\n---\nshared {self.secret([])}")
        self.ids.append(note)

    def in_a_secret_scope(self):
        """Even the name of a scope is told only for a note that could be read there."""
        for hidden in ({"privacy": "sensitive"}, {"status": "quarantined"}):
            self.ids.append(self.project.note(self.secret([]), "lonely needle", kind="task", **hidden))


class Caller:
    """Each method makes a random call, and gives the files that it named, the reply, and whether it asked for more."""

    def __init__(self, store, agent):
        self.store, self.agent, self.rng = store, agent, store.rng

    def size(self):
        return {
            "max_chars": self.rng.choice([100, 300, 4000, 50_000, 50_000]),
            "offset": self.rng.choice([0] * 6 + [3]),
        }

    def hooks(self):
        return Hooks(self.store.project, random_words(self.rng, 1), self.agent.clock)

    def search(self, file):
        rng, size = self.rng, self.size()
        files = [file, *rng.sample(FILES, rng.choice([0, 0, 1]))]
        query = rng.choice(["", "shared topic", "lonely needle", "*", ERROR, rng.choice(list(self.store.allowed))])
        options = {"source": rng.choice(["all", "all", "rules", "notes", "journal", "imported"]), **size}
        options |= {"kind": rng.choice([None] * 20 + list(Kind)), "include_inactive": rng.random() < 0.5}
        reply = self.agent.search(file, query, other_files=files[1:], **options)
        assert len(reply.text) <= size["max_chars"]
        return files, reply.text, options["include_inactive"]

    def get(self, file):
        rng = self.rng
        form = rng.choice(["{}", "{}", "{}", "[{}]", "{}:1", "{}#x", " {} ", "./{}"])
        reference = form.format(rng.choice(self.store.ids + self.store.references))
        return [file], self.agent.get(reference, file, **self.size()).text, True

    def propose(self, file):
        rng = self.rng
        other = rng.choice(self.store.ids)
        options = rng.choice(
            [{"supersedes": other}, {"closes": other}, {"kind": "violation", "violates": f"{other}:1"}]
        )
        return [file], self.agent.propose(file, "shared", "shared topic", scope=[file], **options).text, True

    def prompt(self, file):
        return [file], self.agent.prompt(self.rng.choice(["brief", "reflect"]), file), False

    def start(self, _):
        folder = self.rng.choice(FOLDERS)
        return [f"{folder}x.py", f"{folder}y.ts"], self.hooks().start(cwd=folder).text, False

    def touch(self, file):
        return [file], self.hooks().touch(self.rng.choice(["Read", "Write"]), file).text, False

    def fail(self, file):
        self.store.project.write(file, "")
        output = f"{file}:3: {ERROR} " + " ".join(self.rng.sample(list(self.store.allowed), 30))
        return [file], self.hooks().failed("make", output).text, False


def check(store, files, text, may_be_retired):
    """Returns how many secret words the text holds."""
    words = set(re.findall(r"[a-z]{10}", text)) & store.allowed.keys()
    for word in words:
        assert store.allowed[word] & set(files), (word, files, text)
        assert may_be_retired or word not in store.retired, (word, text)
    return len(words)


@pytest.mark.parametrize(("seed", "limit"), list(enumerate(OPENNESS)))
def test_no_call_returns_text_from_outside_its_scope_or_above_its_privacy(project, seed, limit):
    rng = random.Random(seed)
    project.write(".memory/config.toml", f'max_privacy = "{limit}"')
    # A looser limit on the server changes nothing.
    agent = Agent(project, max_privacy=Privacy.PRIVATE)
    store = Store(project, rng, limit, agent.clock.day())
    caller = Caller(store, agent)
    calls = [caller.search, caller.get, caller.propose, caller.prompt, caller.start, caller.touch, caller.fail]
    told = dict.fromkeys(calls, 0)
    for call in rng.choices(calls, weights=[6, 6, 1, 1, 1, 1, 2], k=300):
        told[call] += check(store, *call(rng.choice(FILES)))
    assert [call.__name__ for call in calls if not told[call]] == ["propose"]


@pytest.mark.parametrize("limit", ["public", "private"])
def test_nothing_leaks_from_any_one_note(project, limit):
    """Each note is asked for by its id, and proposed again word for word."""
    agent = Agent(project, max_privacy=Privacy(limit))
    store = Store(project, random.Random(0), limit, agent.clock.day())
    told = sum(check(store, ["a/y.ts"], agent.get(note, "a/y.ts").text, True) for note in store.ids)
    assert check(store, ["a/y.ts"], agent.search("a/y.ts", source="imported", max_chars=50_000).text, False)
    for title, body in store.texts[:60]:
        reply = agent.propose("a/y.ts", title, body)
        check(store, ["a/y.ts"], reply.text.replace(title, ""), True)
    assert told


def test_a_sensitive_note_is_withheld_under_any_limit(project):
    project.note(".", "marmalade", privacy="sensitive")
    assert "marmalade" not in Agent(project, max_privacy=Privacy.SENSITIVE).search("a.py")
    assert not Audience(Privacy.SENSITIVE).may_read(Privacy.SENSITIVE)


def test_a_note_elsewhere_gives_away_its_scope_alone(project, agent):
    project.note("c", "Boil the marmalade slowly.", "Jam")
    reply = agent.search("a/x.py", "marmalade")
    assert "belong to c;" in reply
    assert "slowly" not in reply
    assert "Jam" not in reply


def test_no_id_or_count_tells_of_a_note_that_may_not_be_seen(project, agent):
    wide = project.note(".", "Boil the marmalade slowly.")
    hidden = [
        project.note("c", "Stir.", supersedes=[wide], conflicts=[wide], status="candidate"),
        project.note(".", "Stir.", supersedes=[wide], status="candidate", privacy="sensitive"),
    ]
    project.note_file(wide).write_text(project.note_file(wide).read_text().replace("kind:", f"links: {hidden}\nkind:"))
    told = agent.search("a/x.py").text + agent.get(wide, "a/x.py").text + agent.prompt("brief")
    assert "disputed" in told
    assert not any(note in told for note in hidden)
    assert "1 proposal waiting" in told
    assert "is available" in agent.get(hidden[1], "a/x.py")
