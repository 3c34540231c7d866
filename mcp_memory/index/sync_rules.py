"""Keeping the catalog's rules true to the files. Each base folder is one shelf, with a source for each rule file."""

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from mcp_memory import rules
from mcp_memory.config import Config
from mcp_memory.disk import stamps
from mcp_memory.index.catalog import RULES, Catalog, Change, Shelf
from mcp_memory.index.entries import Entry, ProblemEntry, rule_entries
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import join, lineage
from mcp_memory.tuples import NamedTuple

if TYPE_CHECKING:
    from mcp_memory.rules.record import FolderRules

_TABLE_OF_DIALECTS = os.path.join(os.path.dirname(rules.__file__), "dialects", "__init__.py")
_ROOT_SETTINGS = "settings for rules"
_FOLDER = ""  # the source for what belongs to no one file: which files there are, and what bears on them all


class _Stale(NamedTuple):
    """A folder in which something has changed."""

    names: list[str]
    ignore_stamps: dict[str, str]
    unchanged: dict[str, list[Any]]  # the trace of each file that need not be read again


class RuleSync:
    def __init__(self, repo: Repo, catalog: Catalog) -> None:
        self._repo = repo
        self._catalog = catalog
        self._dialects = stamps.settled_stamp(_TABLE_OF_DIALECTS)

    def all_folders(self, config: Config) -> list[str]:
        """Every folder with rules, and every one that had some."""
        from mcp_memory.rules.locations import rule_folders

        configured, _ = self._root_settings(config)
        return sorted({"", *self._catalog.folders(RULES), *rule_folders(self._repo.tree.files(), configured)})

    def refresh(self, folders: Iterable[str], config: Config) -> None:
        configured, summary = self._root_settings(config)
        settings = repr((self._dialects, config.exclude, summary, self._repo.git_settings))
        changes: list[Change] = []
        stale = {}
        for folder in folders:
            shelf = Shelf(RULES, folder)
            names = self._names(folder, configured)
            # The root has the files that `include` names by their path.
            if not names and (folder or not config.include):
                changes += [Change(shelf, source) for source in self._catalog.stamps(shelf)]
            elif found := self._check(shelf, names, settings, changes):
                stale[folder] = found
        if stale:
            changes += self._read(stale, settings, config)
        self._catalog.apply(changes)

    def _check(self, shelf: Shelf, names: list[str], settings: str, changes: list[Change]) -> _Stale | None:
        """None if nothing has changed. Stamps that have only settled are added to `changes`."""
        records = dict(self._catalog.stamps(shelf))
        known_settings, known_names, ignore_stamps, own_stamps = json.loads(records.pop(_FOLDER, "[0, 0, {}, {}]"))
        ignore_now = self._still(ignore_stamps)
        if known_settings != settings or ignore_now is None:
            return _Stale(names, self._stamps_of(self._ignore_files(shelf.folder)), {})
        unchanged = {}
        # One call decodes thousands of records far sooner than a call for each.
        traces = json.loads(f"[{','.join(records.values())}]")
        for key, (path, known, *rest) in zip(records, traces, strict=True):
            if now := self._still(known):
                unchanged[key] = [path, now, *rest]
                if now != known:
                    changes.append(Change(shelf, key, json.dumps(unchanged[key])))
        own_now = self._still(own_stamps)
        if own_now is None or known_names != names or len(unchanged) < len(records):
            return _Stale(names, ignore_now, unchanged)
        if (ignore_now, own_now) != (ignore_stamps, own_stamps):
            changes.append(Change(shelf, _FOLDER, json.dumps([settings, names, ignore_now, own_now])))
        return None

    def _root_settings(self, config: Config) -> tuple[list[str], str]:
        """Regexes for the names that configs add, and a summary of all they say. Parsed only after a change."""
        inputs = f"{self._dialects} {list(config.include)} {self._names('', [])}"
        if known := self._catalog.fact(_ROOT_SETTINGS):
            configured, summary, recorded = known
            if current := self._restamped(recorded, inputs):
                if current != recorded:
                    self._catalog.keep_fact(_ROOT_SETTINGS, [configured, summary, current])
                return configured, summary
        from mcp_memory.rules.settings import RootSettings

        settings = RootSettings(self._repo, config.include)
        configured, summary = settings.first_names(), settings.summary()
        record = json.dumps([inputs, settings.configs.stamps])
        self._catalog.keep_fact(_ROOT_SETTINGS, [configured, summary, record])
        return configured, summary

    def _names(self, folder: str, configured: list[str]) -> list[str]:
        """Those in a folder at which some dialect's location starts. It is looked into only when it has changed."""
        absolute = self._repo.absolute(folder)
        if not os.path.isdir(absolute):
            return []
        key = f"names in {folder} {configured}"
        stamp = f"{self._dialects} {stamps.stamp(absolute)}"
        names: list[str] | None = self._catalog.fact(key, stamp)
        if names is None:
            from mcp_memory.rules.locations import is_base, names_present

            # Rules behind a symlinked folder are found under its real name.
            is_usable = is_base(folder) and self._repo.real(folder) == folder
            names = names_present(absolute, configured) if is_usable else []
            self._catalog.keep_fact(key, names, stamp)
        return names

    def _restamped(self, recorded: str, inputs: str) -> str | None:
        """The record with the stamps of now, or None if the rules must be read again."""
        known_inputs, known = json.loads(recorded)
        if known_inputs != inputs:
            return None
        now = self._still(known)
        if now is None:
            return None
        return recorded if now == known else json.dumps([inputs, now])

    def _still(self, known: dict[str, str]) -> dict[str, str] | None:
        """The stamps of now, or None if a file has changed."""
        now = self._stamps_of(known)
        if now == known:
            return now
        for path, stamp in known.items():
            if stamp != now[path] and not stamps.same_stamp(stamp, self._repo.absolute(path)):
                return None
        return now

    def _stamps_of(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: stamps.stamp(self._repo.absolute(path)) for path in paths}

    def _ignore_files(self, folder: str) -> list[str]:
        """The files that decide what git ignores in `folder`."""
        found = [join(step, ".gitignore") for step in lineage(folder)]
        if self._repo.common_dir:
            found.append(os.path.join(self._repo.common_dir, "info", "exclude"))
        if users_own := self._repo.git_settings.ignore_file:
            found.append(users_own)
        return found

    def _read(self, stale: dict[str, _Stale], settings: str, config: Config) -> list[Change]:
        from mcp_memory.rules.discovery import Trace, read_news

        unchanged = {}
        for folder, found in stale.items():
            unchanged[folder] = {key: Trace(*trace) for key, trace in found.unchanged.items()}
        changes = []
        for folder, news in read_news(self._repo, unchanged, config.exclude, config.include).items():
            shelf = Shelf(RULES, folder)
            gone = self._catalog.stamps(shelf).keys() - {_FOLDER, *news.kept, *news.read}
            changes += [Change(shelf, key) for key in gone]
            for key, (part, trace) in news.read.items():
                changes.append(Change(shelf, key, json.dumps(trace), _entries(folder, part)))
            record = json.dumps([settings, stale[folder].names, stale[folder].ignore_stamps, news.own.stamps])
            changes.append(Change(shelf, _FOLDER, record, _entries(folder, news.own)))
        return changes


def _entries(folder: str, found: "FolderRules") -> list[tuple[str, Entry]]:
    entries: list[Entry] = [*rule_entries(found.files)]
    entries += [ProblemEntry(scope, problem) for problem, scope in found.problems]
    return [(folder, entry) for entry in entries]
