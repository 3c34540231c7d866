"""One open catalog, with all that keeps it true to the files."""

from collections.abc import Callable
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from mcp_memory.config import Config
from mcp_memory.index.catalog import RULES, Catalog
from mcp_memory.index.distant_notes import DistantNotes
from mcp_memory.index.policy import Policy, Scan
from mcp_memory.index.renames import scope_renames
from mcp_memory.index.selection import Selection, folders_of
from mcp_memory.index.sync_notes import NoteSync
from mcp_memory.index.sync_rules import RuleSync
from mcp_memory.notes.folders import NoteFolders
from mcp_memory.repo.repo import Repo

if TYPE_CHECKING:
    from mcp_memory.index.sync_keywords import KeywordSync

_DISCOVERED = "discovered"  # set once all rule files have been read
_RULE_FOLDERS_AT_ONCE = 200
_RULE_FOLDERS_IN_A_STEP = 25
_EDITIONS = count(1)


class Cache:
    def __init__(self, repo: Repo, folders: NoteFolders, policy: Policy, folder: str | None) -> None:
        """Without a folder, it lives in memory."""
        self._repo = repo
        self._policy = policy
        self.edition = next(_EDITIONS)
        self.catalog = Catalog(folder, policy.lock_seconds)
        self.rules = RuleSync(repo, self.catalog)
        self.notes = NoteSync(repo, folders, self.catalog, sweeps_often=policy.scan == Scan.EVERY_CALL)
        self._distant = DistantNotes(repo, folders, self.catalog, self.notes, policy)
        self._unread_rule_folders: list[str] | None = None
        self.begin_look()

    def close(self) -> None:
        self._distant.close()
        self.catalog.close()
        # Windows cannot delete the files of an open index.
        vars(self).pop("keywords", None)

    @cached_property
    def keywords(self) -> "KeywordSync":
        from mcp_memory.index.sync_keywords import KeywordSync

        return KeywordSync(self.catalog, self._policy)

    def begin_look(self) -> None:
        """The checks that span the repository are made once in each look."""
        self._has_checked_notes = False
        self._has_checked_rules = False
        self._renames: dict[str, str] | None = None

    def check_all_rules(self, config: Config) -> None:
        if not self._has_checked_rules:
            self.rules.refresh(self.rules.all_folders(config), config)
            self.catalog.keep_fact(_DISCOVERED, True)
            self._has_checked_rules = True

    def has_rules_to_discover(self) -> bool:
        """Once in a cache's life. A folder without git may be a whole home folder, so there rules are read as met."""
        return self._policy.scan != Scan.NEVER and bool(self._repo.git_dir) and not self.catalog.fact(_DISCOVERED)

    def discover_rules(self, config: Config) -> None:
        """A rule reaches no file outside its base, so no answer needs those of other folders at once."""
        if not self._policy.may_answer_early:
            self.check_all_rules(config)
        elif self._unread_rule_folders is None and not self.has_unread_notes:
            self._read_rule_folders(config, _RULE_FOLDERS_AT_ONCE)

    def _read_rule_folders(self, config: Config, count: int) -> None:
        if self._unread_rule_folders is None:
            known = set(self.catalog.folders(RULES))
            self._unread_rule_folders = [folder for folder in self.rules.all_folders(config) if folder not in known]
        self.rules.refresh(self._unread_rule_folders[:count], config)
        del self._unread_rule_folders[:count]
        if not self._unread_rule_folders:
            self.catalog.keep_fact(_DISCOVERED, True)

    @property
    def has_unread_notes(self) -> bool:
        return self._distant.backlog is not None

    @property
    def is_behind(self) -> bool:
        return self.has_unread_notes or self.has_rules_to_discover()

    def step(self, config: Config) -> None:
        """Reads a little of what the first answers did without."""
        if self.has_unread_notes:
            self._distant.step()
        elif self.has_rules_to_discover():
            self._read_rule_folders(config, _RULE_FOLDERS_IN_A_STEP)

    def read_strays(self) -> None:
        if self.has_unread_notes:
            self._distant.read_strays()
            self._renames = None

    def read_naming(self, note_id: str) -> None:
        if self._distant.backlog:
            self._distant.backlog.read_naming({note_id})

    def with_relatives(self, select: Callable[[], Selection]) -> Selection:
        """What `select` gives, with no unread file that could retire or hide one of its notes."""
        if self._distant.backlog:
            return self._distant.backlog.with_relatives(select)
        return select()

    def check_distant_notes(self) -> bool:
        """Says whether every note was checked just now."""
        if self._has_checked_notes:
            return False
        is_swept = self._distant.check()
        self._has_checked_notes = True
        return is_swept

    def read_new_notes(self, error: str, in_scope: Callable[[], Selection]) -> None:
        self._distant.read_new_notes(error, in_scope)

    def renames(self) -> dict[str, str]:
        if self._renames is None:
            self._renames = scope_renames(self._repo, self.catalog, self._policy)
        return self._renames

    def checked(self, select: Callable[[], Selection]) -> Selection:
        """What `select` gives once the files behind its first answer have been looked at."""
        first = self.with_relatives(select)
        generation = self.catalog.generation
        self.notes.refresh(folders_of(first))
        if self.catalog.generation == generation:
            return first
        return self.with_relatives(select)
