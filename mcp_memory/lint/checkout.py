"""What the checks look at, read once. They reach the workspace only through it."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from mcp_memory.disk import files
from mcp_memory.errors import GitFailed, Problem
from mcp_memory.guards.trials import Trial
from mcp_memory.index.entries import NoteEntry
from mcp_memory.index.selection import Record
from mcp_memory.notes.folders import TRACKED_FOLDER
from mcp_memory.notes.record import Note
from mcp_memory.repo.paths import MANIFESTS
from mcp_memory.repo.repo import MEMORY_FOLDER
from mcp_memory.repo.scope import Pattern, Scope, Target, holds, join, lineage, match, parent
from mcp_memory.review import records
from mcp_memory.rules import dialects, locations
from mcp_memory.rules.dialects.base import Dialect
from mcp_memory.rules.discovery import bases_among, header_of, read_folders
from mcp_memory.rules.header import Header
from mcp_memory.rules.passages import Document
from mcp_memory.rules.record import RuleFile
from mcp_memory.search.evidence_check import check_notes
from mcp_memory.search.results import EvidenceCheck
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

# Deeper down, most of these names are as often those of live code.
_SET_ASIDE = re.compile(
    r"(?i)^[._]?(?:archives?|backups?|deprecated|example|samples?|templates?)/"
    r"|(?:^|/)[._]?(?:archived|examples|fixtures|testdata|lcov-report|completed)/"
    r"|(?:^|/)(?:vendor|third[-_]party|node_modules)/"
    r"|[-_](?:template|(?:fixture|sample|example)s?)/"  # a starter, which `email-templates` is not
    r"|(?:^|/)(?:tests?|__tests__|evals?)/[^/]+/[^/]+/"  # what a test works on
    r"|^\.(?!github/|gitlab/)[^/]+/[^/]+/"  # a tool's own workspace
)


class Fault(NamedTuple):
    path: str
    line: int
    cause: str
    fix: str
    subject: str = ""  # faults with the same subject are one finding. It is never shown
    is_advice: bool = False  # True if it is often meant, or seldom worth the work
    named: str = ""  # what it is about, where one finding may stand for several such things

    @classmethod
    def of(cls, problem: Problem) -> "Fault":
        return cls(problem.path, problem.line, *problem.as_sentences())


class Rule(NamedTuple):
    file: RuleFile
    base: str
    text: str
    head: Header
    document: Document

    @property
    def dialect(self) -> Dialect:
        return dialects.BY_NAME[self.file.dialect]

    @property
    def is_in_rule_folder(self) -> bool:
        if self.file.importer:
            return False
        return any(self.file.path.startswith(join(self.base, f"{folder}/")) for folder in locations.RULE_FOLDERS)


class CommittedNote(NamedTuple):
    path: str  # from the repository's root
    entry: NoteEntry


class Checkout:
    """Only what a clone would have: no personal rule and no local note."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.repo = workspace.repo
        self.config = workspace.config
        self.paths = [path for path in self.repo.tree.files() if not holds(MEMORY_FOLDER, path)]
        self.rules: list[Rule] = []
        self.problems: list[Problem] = []
        self._read_rules()

    # Rules

    def _read_rules(self) -> None:
        include = self.config.include
        bases = sorted(base for base in bases_among(self.repo, self.paths, include) if self.repo.real(base) == base)
        for base, found in read_folders(self.repo, bases, self.config.exclude, include).items():
            for problem, _ in found.problems:
                if not locations.is_personal(problem.path) and not self.repo.tree.ignored([problem.path]):
                    self.problems.append(problem)
            for file in found.files:
                if file.personal:
                    continue
                text = files.read_text(self.repo.absolute(file.real))
                head = header_of(file, text)
                self.rules.append(Rule(file, base, text, head, Document(head.body, head.body_line)))

    @cached_property
    def texts(self) -> list[Rule]:
        """Each file once, by the most direct of the links and imports that lead to it."""
        by_file: dict[str, Rule] = {}
        for rule in sorted(self.rules, key=_indirectness):
            by_file.setdefault(rule.file.real, rule)
        return list(by_file.values())

    # Files

    @cached_property
    def existing(self) -> set[str]:
        """Files and folders."""
        found = set(self.paths)
        for folder in set(map(parent, self.paths)):
            found.update(lineage(folder))
        return found

    @cached_property
    def left_off_disk(self) -> set[str]:
        """The files and folders that a sparse checkout omits."""
        try:
            omitted = self.repo.git.left_off_disk()
        except GitFailed:
            return set()
        return {step for path in omitted for step in lineage(path)}

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Files and folders, by the last part of their paths."""
        found = defaultdict(list)
        for path in self.existing:
            found[path.rpartition("/")[2]].append(path)
        return dict(found)

    @cached_property
    def names_by_folder(self) -> dict[str, list[str]]:
        """Of the files and folders directly in each."""
        found = defaultdict(list)
        for path in self.existing:
            folder, _, name = path.rpartition("/")
            found[folder].append(name)
        return dict(found)

    def is_project(self, folder: str) -> bool:
        return not folder or any(self.has(join(folder, name)) for name in MANIFESTS)

    def is_in_a_skill(self, path: str) -> bool:
        """A skill's files are read when it is used, whatever their names, and are mostly copied from elsewhere."""
        return any(self.has(join(folder, "SKILL.md")) for folder in lineage(parent(path))[1:])

    def base_of(self, path: str) -> str:
        """Empty for a file that is no rule."""
        return next((rule.base for rule in self.rules if rule.file.path == path), "")

    def is_set_aside(self, path: str) -> bool:
        """Whether it lies among what is kept for the record, as a sample, from a run or from another project."""
        return bool(_SET_ASIDE.search(path))

    def is_empty_file(self, path: str) -> bool:
        absolute = self.repo.absolute(path)
        return os.path.isfile(absolute) and not os.path.getsize(absolute)

    def has(self, path: str) -> bool:
        return path in self.existing

    def files_of(self, pattern: Pattern) -> Iterator[str]:
        """The files that a pattern matches, even if it is an exclusion."""
        alone = (pattern._replace(negated=False),)
        # Some clients ignore case, so a prefix that does not exist as written may still match.
        prefix = pattern.prefix if self.has(pattern.prefix) else ""
        for position in range(bisect_left(self.paths, prefix), len(self.paths)):
            path = self.paths[position]
            if not path.startswith(prefix):
                return
            if match(alone, Target(path)):
                yield path

    def may_match(self, pattern: Pattern) -> bool:
        """Ignored files and submodules are absent from a fresh clone, and may still be what is meant."""
        if any(self.files_of(pattern)) or self.is_in_empty_submodule(pattern.prefix):
            return True
        return bool(self.repo.tree.ignored_in_a_clone([example_of(pattern)]))

    def dead_patterns(self, scope: Scope) -> Iterator[Pattern]:
        for pattern in scope:
            is_everything = not pattern.prefix and not pattern.regex
            if not is_everything and not self.may_match(pattern):
                yield pattern

    def is_in_empty_submodule(self, path: str) -> bool:
        for step in lineage(path)[1:]:
            if not self.has(step):
                continue
            folder = self.repo.absolute(step)
            # Git lists a submodule as a file, which tells it from a folder whose files were just deleted.
            if os.path.isdir(folder) and not os.listdir(folder) and step in self.paths:
                return True
        return False

    # Guards

    def trial_of_command(self, command: str, folder: str) -> Trial:
        return Trial.of_command(self._workspace, command, self.repo.absolute(folder))

    def trial_of_edit(self, path: str) -> Trial:
        return Trial.of_edit(self._workspace, path)

    # Notes

    @cached_property
    def _records(self) -> list[Record]:
        return records.committed(self._workspace)

    @cached_property
    def notes(self) -> list[CommittedNote]:
        return [CommittedNote(f"{TRACKED_FOLDER}/{record.entry.path}", record.entry) for record in self._records]

    @cached_property
    def current_notes(self) -> list[CommittedNote]:
        return [note for note, record in zip(self.notes, self._records, strict=True) if record.is_current]

    @cached_property
    def note_problems(self) -> list[Problem]:
        _, problems = records.everything(self._workspace)
        return [problem for problem in problems if holds(TRACKED_FOLDER, problem.path)]

    def renames(self) -> dict[str, str]:
        """The new path of each renamed file or folder that a note's scope names. Asks git."""
        return self._workspace.index.renames()

    def folder_for(self, note: Note) -> str:
        """Where a note should be filed, below the folder of committed notes."""
        return self._workspace.store.folder_for(note)

    def history_problems(self, note: Note) -> list[Problem]:
        return list(self._workspace.store.history_problems(note.id))

    def check_evidence(self, entries: list[NoteEntry]) -> list[EvidenceCheck]:
        return check_notes(self._workspace, entries)


def _indirectness(rule: Rule) -> tuple[bool, bool]:
    is_link = rule.file.path != rule.file.real
    return is_link, bool(rule.file.importer)


def example_of(pattern: Pattern) -> str:
    """A path that the pattern would match: the first choice of each `{a,b}`, and `x` for each wildcard."""
    if not pattern.regex:
        return join(pattern.prefix, "x")
    glob = re.sub(r"\{([^,}]*)[^}]*\}", r"\1", pattern.text)
    glob = glob.removeprefix("./").lstrip("/")
    below = glob.removeprefix(pattern.prefix).lstrip("/")
    return join(pattern.prefix, re.sub(r"\*+", "x", below) or "x")
