"""Finding the files that may be rules of one folder: at a tool's locations, or named in a config."""

import os
from collections.abc import Iterator

from mcp_memory.disk import files
from mcp_memory.errors import Problem, Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import join, nfc
from mcp_memory.rules.dialects import DIALECTS, INCLUDED
from mcp_memory.rules.dialects.base import Dialect, Location
from mcp_memory.rules.expansion import expand
from mcp_memory.rules.locations import first_name, holds_rules, names_present
from mcp_memory.rules.record import Skipped
from mcp_memory.rules.settings import Configs, RootSettings, Value
from mcp_memory.rules.sources import Sources
from mcp_memory.tuples import NamedTuple

_NO_LOCATION = Location("")


class Candidate(NamedTuple):
    path: str
    dialect: Dialect
    location: Location = _NO_LOCATION
    named_by: str | None = None  # the config file that makes it a rule


class Search:
    """Looks once, when it is made."""

    def __init__(self, repo: Repo, base: str, sources: Sources, settings: RootSettings, known_files: set[str]) -> None:
        self._repo = repo
        self._known_files = known_files  # unchanged since they were read, so they are neither folders nor links to one
        self._base = base
        self._sources = sources
        self._settings = settings
        self._present = names_present(repo.absolute(base))
        self._configs = Configs(repo, base)
        self.candidates: list[Candidate] = []
        self.problems: list[Problem] = []
        self.skipped: list[Skipped] = []
        for dialect in DIALECTS:
            self._add(dialect)
            self._name_the_left_out(dialect)
        self.problems += self._configs.problems
        if not base:
            self.problems += settings.configs.problems
        sources.stamps.update(self._configs.stamps)

    def _add(self, dialect: Dialect) -> None:
        by_path: dict[str, Candidate] = {}
        for candidate in (*self._at_locations(dialect), *self._by_name(dialect), *self._listed(dialect)):
            by_path.setdefault(candidate.path, candidate)
        self.candidates += by_path.values()

    # At a tool's own locations

    def _at_locations(self, dialect: Dialect) -> Iterator[Candidate]:
        for location in dialect.locations:
            if first_name(location) in self._present:
                for path in self._files_at(location):
                    yield Candidate(path, dialect, location)

    def _name_the_left_out(self, dialect: Dialect) -> None:
        own = {join(self._base, location.path) for location in dialect.locations}
        for start, reason in dialect.left_out.items():
            folder, _, name_start = join(self._base, start).rpartition("/")
            for name in sorted(files.names_in(self._repo.absolute(folder))):
                if name.startswith(name_start) and join(folder, name) not in own:
                    self.skipped.append(Skipped(join(folder, name), reason))

    def _files_at(self, location: Location) -> Iterator[str]:
        path = join(self._base, location.path)
        if location.suffixes:
            yield from self._walk(path, location, above=())
            return
        on_disk = self._sources.on_disk(path)
        is_there = os.path.lexists(on_disk) or os.path.lexists(self._repo.absolute(path))
        if is_there and not os.path.isdir(on_disk):
            yield path

    def _walk(self, folder: str, location: Location, above: tuple[str, ...]) -> Iterator[str]:
        """`above` holds where the folders on the way here really are, since a symlink can lead back to one."""
        on_disk = self._sources.on_disk(folder)
        real = self._sources.real(folder)
        if not os.path.isdir(on_disk) or real in above:
            return
        if real is None:
            self._problem(folder, Unreadable("links outside the repository", "copy the rules into it"))
            return
        try:
            names = sorted(map(nfc, os.listdir(on_disk)))
        except OSError as error:
            self._problem(folder, Unreadable(f"cannot be listed ({error.strerror})", "check its permissions"))
            return
        for name in names:
            path = join(folder, name)
            if not above and name in location.not_rules:
                self.skipped.append(Skipped(path, f"its tool keeps {name} there, which are not rules"))
            elif path not in self._known_files and os.path.isdir(self._sources.on_disk(path)):
                yield from self._walk(path, location, (*above, real))
            elif path.endswith(location.suffixes):
                yield path
            elif not name.startswith("."):
                self.skipped.append(Skipped(path, f"its name does not end with {' or '.join(location.suffixes)}"))

    def _problem(self, path: str, error: Unreadable) -> None:
        self.problems.append(error.in_file(path))

    # Named in a config

    def _by_name(self, dialect: Dialect) -> Iterator[Candidate]:
        if any(name in self._present for name in dialect.names_yield_to):
            return
        for value in self._settings.names[dialect.name]:
            for path in self._expanded(value, is_reported=not self._base):
                if dialect is INCLUDED and holds_rules(path):
                    continue
                yield Candidate(path, dialect, named_by=value.config)
                if dialect.names_yield_to:
                    return

    def _listed(self, dialect: Dialect) -> Iterator[Candidate]:
        values = self._configs.values(dialect.listed)
        if dialect is INCLUDED and not self._base:
            values = self._settings.included_paths
        for value in values:
            paths = self._expanded(value, is_reported=True)
            if not paths:
                self.skipped.append(Skipped(value.config, f"its entry {value.text} names no file in this folder"))
            for path in paths:
                # A file that is a rule already keeps the scope that it has.
                if not holds_rules(path):
                    yield Candidate(path, dialect, named_by=value.config)

    def _expanded(self, value: Value, is_reported: bool) -> list[str]:
        if value.text.startswith(("~", "../")) or os.path.isabs(value.text) or "://" in value.text:
            return []
        try:
            return expand(self._repo, self._sources, self._base, value.text)
        except Unreadable as error:
            if is_reported:
                self._problem(value.config, error)
            return []
