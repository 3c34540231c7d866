"""Reading all the rules whose base is one folder, with what they import."""

import os
import posixpath
from collections import deque
from collections.abc import Sequence

from mcp_memory.errors import Problem, ProblemCode, Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Scope, folder_scope, holds, join, lineage, nfc, parent
from mcp_memory.rules import header, quirks, triggers
from mcp_memory.rules.candidates import Candidate, Search
from mcp_memory.rules.dialects import INCLUDED
from mcp_memory.rules.dialects.base import Dialect, Imports, Trigger
from mcp_memory.rules.header import Header
from mcp_memory.rules.locations import rule_folders
from mcp_memory.rules.passages import Document, Mention
from mcp_memory.rules.record import FolderRules, RuleFile, Skipped
from mcp_memory.rules.settings import RootSettings
from mcp_memory.rules.sources import MARKDOWN, Ignored, Sources, any_file_in
from mcp_memory.tuples import NamedTuple


def bases_among(repo: Repo, paths: list[str], include: Sequence[str] = ()) -> set[str]:
    """The folders that may be the base of a rule, given all the repository's files."""
    return {"", *rule_folders(paths, RootSettings(repo, include).first_names())}


class Trace(NamedTuple):
    """What is remembered of reading one rule file and its imports, so that it need not be read again."""

    path: str
    stamps: dict[str, str]
    ignored: dict[str, bool]  # git's verdict on each path that an ignore file lists
    with_text: list[str]  # the files that gave passages


class FolderNews(NamedTuple):
    """A folder's rules, file by file. A key names a rule file and all else that decides how it is read."""

    own: FolderRules  # what belongs to no one file
    read: dict[str, tuple[FolderRules, Trace]]
    kept: set[str]


def read_folders(
    repo: Repo, folders: list[str], exclude: Scope = (), include: Sequence[str] = ()
) -> dict[str, FolderRules]:
    """Never raises: a file that cannot be used becomes a problem, and the rest are served."""
    news = read_news(repo, {folder: {} for folder in folders}, exclude, include)
    return {folder: _together(found) for folder, found in news.items()}


def read_news(
    repo: Repo, unchanged: dict[str, dict[str, Trace]], exclude: Scope, include: Sequence[str]
) -> dict[str, FolderNews]:
    """`unchanged` gives, for each folder to read, the traces whose stamps still hold. Those files are not opened."""
    ignored = Ignored(repo)
    settings = RootSettings(repo, include)
    readers = {}
    paths = []
    for folder, traces in unchanged.items():
        readers[folder] = _FolderReader(repo, folder, Sources(repo, exclude, ignored), settings, traces)
        paths += readers[folder].paths()
    ignored.ask(paths)
    return {folder: reader.read() for folder, reader in readers.items()}


def _together(news: FolderNews) -> FolderRules:
    files: list[RuleFile] = []
    problems = list(news.own.problems)
    skipped = list(news.own.skipped)
    stamps = dict(news.own.stamps)
    for part, _ in news.read.values():
        files += part.files
        problems += part.problems
        skipped += part.skipped
        stamps |= part.stamps
    return FolderRules(tuple(files), tuple(problems), tuple(skipped), stamps)


def header_of(file: RuleFile, text: str) -> Header:
    """Imported code and data have no frontmatter, even if they start with `---`."""
    if file.importer and not file.path.endswith(MARKDOWN):
        return Header({}, text)
    return header.read(text)


class _Reached(NamedTuple):
    """A rule file, or a file that it imports through `hops` imports in a row."""

    file: RuleFile
    head: Header
    hops: int


class _Import(NamedTuple):
    target: str
    line: int
    is_followed: bool  # surely, by the client, as it is spelled
    is_misspelled: bool  # by more than the punctuation after it, which some clients may forgive


class _FolderReader:
    def __init__(
        self, repo: Repo, base: str, sources: Sources, settings: RootSettings, unchanged: dict[str, Trace]
    ) -> None:
        self._repo = repo
        self._base = base
        self._sources = sources
        self._settings = settings
        self._unchanged = unchanged
        self._known_files = {trace.path for trace in unchanged.values()}
        search = Search(repo, base, sources, settings, self._known_files)
        self._candidates = search.candidates
        self._problems = [(problem, folder_scope(base)) for problem in search.problems]
        self._skipped = search.skipped
        self._with_text: list[str] = []
        self._surroundings: dict[str, str] = {}

    def paths(self) -> list[str]:
        """What git is going to be asked about."""
        if not self._candidates:
            return []
        paths = [self._base, any_file_in(self._base)]
        paths += [candidate.path for candidate in self._candidates if candidate.path not in self._known_files]
        for trace in self._unchanged.values():
            paths += trace.ignored
        return paths

    def read(self) -> FolderNews:
        read = {}
        kept = set()
        for candidate in self._candidates:
            if rival := self._rival(candidate):
                self._skipped.append(Skipped(candidate.path, f"{rival} replaces it"))
                continue
            key = self._key(candidate)
            trace = self._unchanged.get(key)
            if trace and all(self._sources.is_ignored(path) == was for path, was in trace.ignored.items()):
                kept.add(key)
            else:
                read[key] = self._read_file(candidate)
                _, trace = read[key]
            self._with_text += trace.with_text
        self._point_to_its_repository()
        own = FolderRules((), tuple(self._problems), tuple(self._skipped), self._sources.stamps)
        return FolderNews(own, read, kept)

    def _read_file(self, candidate: Candidate) -> tuple[FolderRules, Trace]:
        sources = self._sources.for_one_file(candidate.path)
        found = _FileReader(self._repo, self._base, sources, self._settings).read(candidate)
        with_text = [file.path for file in found.files if file.passages]
        return found, Trace(candidate.path, found.stamps, sources.verdicts, with_text)

    def _key(self, candidate: Candidate) -> str:
        around = self._around(parent(candidate.path))
        return f"{candidate.path} {candidate.dialect.name} {candidate.location.path} {candidate.named_by} {around}"

    def _around(self, folder: str) -> str:
        """What can change for a folder's files while their own stamps do not."""
        if folder not in self._surroundings:
            ignore_files = [join(step, ".gitignore") for step in lineage(folder) if not holds(step, self._base)]
            for path in ignore_files:
                self._sources.watch(path)
            stamps = [self._sources.stamps[path] for path in ignore_files]
            real = self._repo.real(folder)
            self._surroundings[folder] = f"{real} {self._sources.is_foreign(self._base)} {' '.join(stamps)}"
        return self._surroundings[folder]

    def _rival(self, candidate: Candidate) -> str | None:
        for other in candidate.dialect.locations:
            if other.replaces and other.replaces == candidate.location.path:
                place = join(self._base, other.path)
                if any(holds(place, path) for path in self._with_text):
                    return other.path
        return None

    def _point_to_its_repository(self) -> None:
        """Else a reply about a file in a nested checkout would seem to say that it has no rules."""
        if self._with_text or not self._candidates or not self._sources.is_foreign(self._base):
            return
        for folder in reversed(lineage(self._base)[1:]):
            if os.path.exists(self._sources.watch(join(folder, ".git"))):
                cause = "belongs to another repository, whose rules are not served from this one"
                error = Unreadable(cause, f"use --repo {folder}", code=ProblemCode.OTHER_REPOSITORY)
                self._problems.append((error.in_file(self._candidates[0].path), folder_scope(self._base)))
                return


class _FileReader:
    """Reads one rule file, with what it imports."""

    def __init__(self, repo: Repo, base: str, sources: Sources, settings: RootSettings) -> None:
        self._repo = repo
        self._base = base
        self._sources = sources
        self._settings = settings
        self._files: list[RuleFile] = []
        self._problems: list[tuple[Problem, Scope]] = []
        self._skipped: list[Skipped] = []

    def read(self, candidate: Candidate) -> FolderRules:
        self._read_candidate(candidate)
        return FolderRules(tuple(self._files), tuple(self._problems), tuple(self._skipped), self._sources.stamps)

    def _problem(self, path: str, error: Unreadable, scope: Scope = ()) -> None:
        self._problems.append((error.in_file(path), scope or folder_scope(self._base)))

    def _read_candidate(self, candidate: Candidate) -> None:
        path = candidate.path
        self._sources.watch(path)
        if reason := self._why_skipped(candidate):
            self._skipped.append(Skipped(path, reason))
            return
        is_personal = candidate.location.is_personal or self._sources.is_ignored(path)
        if reason := self._sources.off_limits(path, is_personal):
            self._refuse(candidate, reason)
            return
        try:
            text = self._sources.text(path)
            head = header.read(text)
            trigger = _trigger(candidate, head)
            if trigger.left_out:
                self._skipped.append(Skipped(path, trigger.left_out))
                return
            rule = self._rule_file(candidate, trigger, head, text)
        except Unreadable as error:
            self._problem(path, error)
            return
        self._add(rule._replace(personal=is_personal), head, candidate.dialect)

    def _refuse(self, candidate: Candidate, reason: str) -> None:
        if candidate.named_by:
            self._skipped.append(Skipped(candidate.path, f"{candidate.named_by} names it, but it is {reason}"))
        else:
            self._problem(candidate.path, Unreadable(f"links to {reason}", "put the text in the rule file itself"))

    def _why_skipped(self, candidate: Candidate) -> str | None:
        if self._sources.is_excluded(candidate.path):
            return "the config excludes it"
        if self._is_in_foreign_folder(candidate):
            return "git ignores its whole folder, or it lies in a nested checkout"
        return self._settings.why_shut_out(candidate.dialect, candidate.path)

    def _is_in_foreign_folder(self, candidate: Candidate) -> bool:
        """An ignored rule is its owner's own, unless it came with a dependency or a build."""
        if candidate.location.is_personal:
            return self._sources.is_ignored(self._base)
        return self._sources.is_ignored(candidate.path) and self._sources.is_foreign(self._base)

    def _rule_file(self, candidate: Candidate, trigger: Trigger, head: Header, text: str) -> RuleFile:
        """Without its passages. Raises `Unreadable`."""
        dialect = candidate.dialect
        is_in_rule_folder = bool(candidate.location.suffixes)
        is_misread = is_in_rule_folder and bool(quirks.find(dialect, head, text))
        return RuleFile(
            path=candidate.path,
            real=self._sources.real(candidate.path) or candidate.path,
            dialect=dialect.name,
            scope=triggers.scope_of(trigger, dialect, self._base),
            passages=(),
            is_automatic=trigger.is_automatic,
            native=not is_misread and self._is_loaded_by_its_client(candidate),
            is_folder_rule=not is_in_rule_folder and bool(dialect.lone_file or dialect.names),
            named_by=candidate.named_by,
        )

    def _is_loaded_by_its_client(self, candidate: Candidate) -> bool:
        if self._sources.is_text_link(candidate.path):
            return False
        # A client that is told which names to read forgets its usual one.
        names = [value.text for value in self._settings.names[candidate.dialect.name]]
        return bool(candidate.named_by) or not names or candidate.location.path in names

    # Following its imports

    def _add(self, rule: RuleFile, head: Header, dialect: Dialect) -> None:
        """Add a rule and then its imports, breadth first, so that each is reached by the fewest hops."""
        waiting = deque([_Reached(rule, head, hops=0)])
        seen = {rule.real}
        while waiting:
            current = waiting.popleft()
            try:
                document = Document(current.head.body, current.head.body_line)
            except Unreadable as error:
                self._problem(current.file.path, error, current.file.scope)
                continue
            self._files.append(current.file._replace(passages=document.passages()))
            # An `@` in imported code or data is no import.
            is_prose = not current.hops or current.file.real.endswith(MARKDOWN)
            if dialect.imports is None or not is_prose:
                continue
            for found in self._imports_in(document, current.file, dialect.imports):
                if self._sources.real(found.target) in seen:
                    continue
                if reason := self._settings.why_shut_out(dialect, found.target):
                    self._skipped.append(Skipped(found.target, reason))
                elif imported := self._read_import(found, current, dialect.imports):
                    seen.add(imported.file.real)
                    waiting.append(imported)

    def _imports_in(self, document: Document, source: RuleFile, imports: Imports) -> list[_Import]:
        found = [self._import_of(mention, source, imports) for mention in document.mentions()]
        followed = {each.target for each in found if each and each.is_followed}
        return [each._replace(is_followed=each.target in followed) for each in found if each]

    def _import_of(self, mention: Mention, source: RuleFile, imports: Imports) -> _Import | None:
        for written in filter(None, (mention.path, mention.longer_path)):
            if target := self._find_import(written, source):
                is_followed = imports.client_reading(mention.word) == written.replace("\\", "/")
                is_misspelled = written != mention.path or "\\" in written
                return _Import(target, mention.line, is_followed, is_misspelled)
        return None

    def _find_import(self, written: str, source: RuleFile) -> str | None:
        """The file that `@written` names. Most mentions that name none are handles or package names."""
        written = nfc(written).replace("\\", "/")
        for folder in (parent(source.real), parent(source.path)):
            target = self._resolve(written, folder)
            if target is None:
                self._skipped.append(Skipped(source.path, f"its import @{written} lies outside the repository"))
                return None
            if os.path.isfile(self._sources.on_disk(target)):
                return target
        return None

    def _resolve(self, written: str, folder: str) -> str | None:
        """None for a path outside the repository."""
        if written.startswith("~"):
            return None
        if os.path.isabs(written):
            target = self._repo.relative(os.path.normpath(written))
        else:
            target = posixpath.normpath(posixpath.join(folder, written))
        if target is None or target.startswith(("../", "~")):
            return None
        return target

    def _read_import(self, found: _Import, source: _Reached, imports: Imports) -> _Reached | None:
        """The file that `source` imports, or None once the reason is recorded as a problem."""
        target, line = found.target, found.line
        for folder in lineage(parent(target)):
            self._sources.watch(join(folder, ".gitignore"))
        hops = source.hops + 1
        if reason := self._sources.off_limits(target, source.file.personal):
            self._bad_import(source.file, line, f"imports {reason}, which is left out", "remove the import")
            return None
        if hops > imports.hops:
            cause = f"imports past the limit of {imports.hops} hops"
            self._bad_import(source.file, line, cause, "import that file from higher up")
            return None

        fault = _import_fault(found, hops, imports)
        is_loaded = found.is_followed and not fault and not self._sources.is_text_link(target)
        file = source.file._replace(
            path=target,
            real=self._sources.real(target) or target,
            importer=source.file.importer or source.file.path,
            native=source.file.native and is_loaded,
            import_fault=fault if source.file.native else (),
        )
        try:
            head = header_of(file, self._sources.text(target))
        except Unreadable as error:
            self._problem(target, error, file.scope)
            return None
        return _Reached(file, head, hops)

    def _bad_import(self, source: RuleFile, line: int, cause: str, fix: str) -> None:
        self._problem(source.path, Unreadable(cause, fix, line, ProblemCode.BAD_IMPORT), source.scope)


def _trigger(candidate: Candidate, head: Header) -> Trigger:
    """Raises `Unreadable`."""
    dialect = candidate.dialect
    if candidate.location.suffixes or dialect is INCLUDED:
        return dialect.trigger(head, dialect.scope_key)
    return Trigger()


def _import_fault(found: _Import, hops: int, imports: Imports) -> tuple[str, ...]:
    if hops > imports.client_hops:
        return imports.too_deep.format(path=found.target), "Import it from higher up"
    if found.is_misspelled and not found.is_followed:
        cause = f"The client skips the import of {found.target}, for the space or backslash in it"
        return cause, "Write it with /, and take spaces out of the name"
    return ()
