"""The one door to the index. Each method first brings what it reads up to date, so no caller has to."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from mcp_memory.config import CurrentConfig
from mcp_memory.errors import Problem, ProblemCode, Trouble
from mcp_memory.index.cache import Cache
from mcp_memory.index.entries import RuleEntry
from mcp_memory.index.merged_copies import MergedCopies
from mcp_memory.index.policy import Policy, Scan
from mcp_memory.index.recovery import Recovery
from mcp_memory.index.selection import Selection, folders_of, joined
from mcp_memory.notes.folders import NOTE_PLACES, NoteFolders
from mcp_memory.notes.record import Place
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target, holds, lineage, parent
from mcp_memory.tuples import NamedTuple

if TYPE_CHECKING:
    from mcp_memory.index.text_search import TextSearch

P = ParamSpec("P")
T = TypeVar("T")
_KEYWORD_BATCH = 300


class Census(NamedTuple):
    passages: int
    rule_files: int
    notes: int
    problems: list[Problem]
    is_on_disk: bool


def _reads(method: "Callable[Concatenate[Index, Cache, P], T]") -> "Callable[Concatenate[Index, P], T]":
    """Hands the method a sound cache, and runs it again on another if that one fails."""

    @wraps(method)
    def read(index: "Index", /, *arguments: P.args, **named: P.kwargs) -> T:
        return index._recovery.read(lambda cache: method(index, cache, *arguments, **named))

    return read


class Index:
    def __init__(self, repo: Repo, folders: NoteFolders, config: CurrentConfig, policy: Policy) -> None:
        self._repo = repo
        self._config = config
        self._policy = policy
        self._recovery = Recovery(repo, folders, policy)
        self._merged = MergedCopies(repo)

    def close(self) -> None:
        if "text" in vars(self):
            self.text.close()
        self.close_caches()

    def close_caches(self) -> None:
        """Leaves the embedding model to the other worktrees. A later read opens the caches again."""
        self._recovery.close()

    def one_look(self) -> AbstractContextManager[None]:
        """Lets many reads share one check of the whole repository. Without it each read makes its own."""
        return self._recovery.one_look()

    def only_reading(self) -> AbstractContextManager[None]:
        """A look for a caller that changes no note, and so need not learn what others write before it ends."""
        return self._recovery.only_reading()

    @property
    def trouble(self) -> Trouble | None:
        """Why the latest reads had to do without the shared cache, if they did."""
        return self._recovery.trouble

    @cached_property
    def text(self) -> "TextSearch":
        """Search by keywords and by meaning, whose libraries hooks cannot afford."""
        from mcp_memory.index.text_search import TextSearch

        return TextSearch(self._repo, self._config, self._policy, self._recovery)

    # What applies to some files

    @_reads
    def for_files(self, cache: Cache, targets: Sequence[Target]) -> Selection:
        """All that could apply to `targets`, but for the journal. It is not yet filtered by scope."""
        return self._for_files(cache, targets)

    def _for_files(self, cache: Cache, targets: Sequence[Target]) -> Selection:
        is_swept = self._survey(cache)
        homes = self._homes_with_fresh_rules(cache, targets)
        folded = _folded(homes)

        def select() -> Selection:
            return joined(map(cache.catalog.at_home, folded))

        if not is_swept:
            chain = _chain(homes)
            cache.notes.refresh(chain)
            filed_in = {folder for home in folded for folder in cache.catalog.folders_at(home)}
            cache.notes.refresh(filed_in - chain)
        return self._merged.without_deleted(cache.with_relatives(select))._replace(homes=folded, edition=cache.edition)

    @_reads
    def for_files_except(self, cache: Cache, targets: Sequence[Target], content_keys: Collection[str]) -> Selection:
        """As `for_files`, without most of the rules and notes that the caller has already."""
        self._survey(cache)
        homes = self._homes_with_fresh_rules(cache, targets)
        folded = _folded(homes)
        cache.notes.refresh(_chain(homes) | cache.catalog.note_folders_of(folded))
        return self._merged.without_deleted(cache.checked(lambda: cache.catalog.at_homes_except(folded, content_keys)))

    def _homes_with_fresh_rules(self, cache: Cache, targets: Sequence[Target]) -> list[str]:
        homes = _homes(targets, cache.renames())
        cache.rules.refresh(homes, self._config.get())
        return homes

    def _survey(self, cache: Cache) -> bool:
        """Says whether every note was checked just now."""
        # A stand-in for a locked cache starts empty, and reading everything into it would take as long as waiting.
        if self.trouble == Trouble.CACHE_BUSY:
            return False
        is_swept = cache.check_distant_notes()
        if cache.has_rules_to_discover():
            cache.discover_rules(self._config.get())
        return is_swept

    @_reads
    def warm_up(self, cache: Cache) -> None:
        """Does now what the first call would have to."""
        self._survey(cache)
        cache.renames()

    @_reads
    def prepare_to_write(self, cache: Cache) -> None:
        """A new note is compared with all that apply, however many of them are misfiled."""
        self._survey(cache)
        cache.read_strays()
        cache.renames()

    # A large store's first reading

    @property
    def has_unread_notes(self) -> bool:
        """Whether the latest reads did without some notes of other folders."""
        return self._recovery.has_unread_notes

    @_reads
    def step(self, cache: Cache) -> bool:
        """Indexes a little of what the first answers did without. Says whether to go on."""
        if self.trouble == Trouble.CACHE_BUSY or not cache.is_behind:
            return False
        cache.step(self._config.get())
        # Else the next search would have to put all that was read into the keyword index.
        if not cache.is_behind or len(cache.catalog.unindexed()) >= _KEYWORD_BATCH:
            self.text.catch_up()
        if not cache.is_behind:
            cache.renames()
            self.text.embed_new_entries()
        return cache.is_behind

    @_reads
    def renames(self, cache: Cache) -> dict[str, str]:
        """The new path of each renamed file or folder that a note's scope names."""
        self._survey(cache)
        return cache.renames()

    # Notes

    @_reads
    def notes(self, cache: Cache) -> Selection:
        """All but journal entries, for people."""
        cache.check_distant_notes()
        return self._merged.with_deleted_marked(cache.catalog.notes())

    @_reads
    def note(self, cache: Cache, note_id: str, even_if_deleted: bool = False) -> Selection:
        """Every file that has this id, broken ones too; failing that, the journal's entry."""
        cache.check_distant_notes()
        cache.read_naming(note_id)
        found = cache.checked(lambda: cache.catalog.by_id(note_id))
        if not folders_of(found):
            cache.notes.refresh_journal()
            found = cache.catalog.by_id(note_id)
        if even_if_deleted:
            return self._merged.with_deleted_marked(found)
        return self._merged.without_deleted(found)

    @_reads
    def read_new_notes(self, cache: Cache, error: str, targets: Sequence[Target]) -> None:
        """Those that bear on an error at `targets`. Otherwise a hook reads only the folders that it is asked about."""
        cache.read_new_notes(error, lambda: self._for_files(cache, targets))

    @_reads
    def notes_with_symptom(
        self, cache: Cache, text: str, is_in_it: Callable[[str], bool], normalised: str | None = None
    ) -> Selection:
        """In any scope. `is_in_it` is asked about the symptoms that share a telling word with `text`.

        A caller that wants only the very same error gives the `normalised` text too, and is asked about fewer.
        """
        cache.check_distant_notes()

        def select() -> Selection:
            rows = [row for row, symptom in cache.catalog.symptoms_in(text, normalised) if is_in_it(symptom)]
            return cache.catalog.by_rows(rows) if rows else Selection()

        return self._merged.without_deleted(cache.checked(select))

    @_reads
    def tasks(self, cache: Cache) -> Selection:
        cache.check_distant_notes()
        if self._policy.scan == Scan.NEVER:
            cache.notes.sweep([Place.LOCAL])
        return self._merged.without_deleted(cache.checked(cache.catalog.tasks))

    @_reads
    def undecided(self, cache: Cache) -> Selection:
        """The proposals that no person has decided on."""
        cache.check_distant_notes()
        return cache.with_relatives(cache.catalog.undecided)

    @_reads
    def waiting_count(self, cache: Cache) -> int:
        self._survey(cache)
        return cache.catalog.waiting_count()

    @_reads
    def journal_since(self, cache: Cache, day: str) -> Selection:
        cache.notes.refresh_journal(day)
        return cache.catalog.journal_since(day)

    @_reads
    def note_file_changed(self, cache: Cache, place: Place, path: str) -> None:
        """The store calls this, so that other processes learn of a write without looking for it."""
        cache.notes.refresh([(place, parent(path))])

    # Rules

    @_reads
    def rules(self, cache: Cache) -> Sequence[RuleEntry]:
        cache.check_all_rules(self._config.get())
        return cache.catalog.rules().rules

    @_reads
    def rule_folders(self, cache: Cache) -> list[str]:
        """Every folder that may be the base of a rule."""
        return cache.rules.all_folders(self._config.get())

    @_reads
    def rule_file(self, cache: Cache, path: str) -> Sequence[RuleEntry]:
        """A rule file's passages, or those of a file that one imports."""
        cache.rules.refresh(lineage(path), self._config.get())
        return cache.catalog.rule_file(path).rules

    @_reads
    def has_rules_based_in(self, cache: Cache, folder: str) -> bool:
        cache.rules.refresh([folder], self._config.get())
        return bool(cache.catalog.at_home(folder).rules)

    @_reads
    def has_rules_below(self, cache: Cache, folder: str) -> bool:
        cache.rules.refresh([folder], self._config.get())
        return any(holds(folder, path) for path, _ in cache.catalog.rule_files())

    @_reads
    def uncommitted(self, cache: Cache, rule_files: Iterable[str]) -> set[str]:
        from mcp_memory.index.uncommitted import uncommitted

        return uncommitted(self._repo, cache.catalog, set(rule_files))

    # Facts that are costly to work out. A caller must cope with finding none.

    @_reads
    def fact(self, cache: Cache, key: str) -> Any:
        return cache.catalog.fact(key)

    @_reads
    def keep_fact(self, cache: Cache, key: str, value: Any) -> None:
        cache.catalog.keep_fact(key, value)

    # The whole

    @_reads
    def census(self, cache: Cache) -> Census:
        """Reads every file that has changed."""
        cache.check_all_rules(self._config.get())
        cache.check_distant_notes()
        cache.notes.refresh_journal()
        catalog = cache.catalog
        problems = dict.fromkeys(entry.problem for entry in catalog.problems().problems)
        return Census(
            passages=catalog.passage_count(),
            rule_files=len(catalog.rule_files()),
            notes=catalog.note_count(),
            problems=[problem for problem in problems if problem.code != ProblemCode.OTHER_REPOSITORY],
            is_on_disk=catalog.folder is not None,
        )

    def prune(self, idle_seconds: float) -> None:
        from mcp_memory.index.pruning import prune

        prune(self._repo, idle_seconds)

    def purge_embeddings(self, texts: list[str]) -> None:
        from mcp_memory.index.purge import purge_embeddings

        purge_embeddings(self._repo.shared_cache_dir, texts)

    def purge(self, note_id: str) -> dict[str, OSError]:
        """Take a note out of the caches of all worktrees. Returns the places that may still hold it, with the cause."""
        from mcp_memory.index.purge import purge

        self.close_caches()
        return purge(self._repo.shared_cache_dir, note_id)


def _homes(targets: Sequence[Target], renames: dict[str, str]) -> list[str]:
    """The paths on the way down to each target, and to each former name of a folder that holds it."""
    names = [name for target in targets for name in target.names]
    former = [old for old, new in renames.items() if any(holds(new, name) for name in names)]
    homes = []
    for name in names + former:
        homes += lineage(name)
    return list(dict.fromkeys(homes))


def _folded(homes: list[str]) -> list[str]:
    return list(dict.fromkeys(map(str.casefold, homes)))


def _chain(homes: list[str]) -> set[tuple[Place, str]]:
    return {(place, home) for place in NOTE_PLACES for home in homes}
