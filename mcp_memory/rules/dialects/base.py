"""What a dialect says about one tool's rule files, and the readings that several tools share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from mcp_memory.errors import Unreadable
from mcp_memory.tuples import NamedTuple

if TYPE_CHECKING:
    from typing import Protocol

    from mcp_memory.repo.scope import Pattern, Scope
    from mcp_memory.rules.header import Header, HeaderField, Written

    class Files(Protocol):
        """The repository's files, as lint sees them."""

        def has(self, path: str) -> bool: ...

        def files_of(self, pattern: Pattern) -> Iterator[str]: ...


EVERYWHERE = "so it loads the rule for every file"


class Location(NamedTuple):
    """Where a tool keeps rules, relative to any folder: a lone file, which covers that folder, or a folder of rules."""

    path: str
    suffixes: tuple[str, ...] = ()  # set for a folder of rules: the endings of the names in it that count
    is_personal: bool = False  # served although git ignores it, and never linted
    replaces: str = ""  # a later location's path, which is not read while this one holds text
    not_rules: tuple[str, ...] = ()  # the entries of a folder of rules in which the tool keeps something else


class Setting:
    """A string, or a list of them, in a client's config files. A `.` in a key leads into a table."""

    def __init__(self, files: tuple[str, ...], keys: tuple[str, ...]) -> None:
        self.files = files
        self.keys = keys


class Trigger:
    """Where a rule applies: to its globs, or without any to its whole base."""

    def __init__(
        self, globs: "Sequence[Written]" = (), *, is_automatic: bool = True, is_off: bool = False, left_out: str = ""
    ) -> None:
        self.globs = globs
        self.is_automatic = is_automatic  # False if only a query finds it
        self.is_off = is_off  # True if it applies nowhere
        self.left_out = left_out  # why the file is no rule for a coding agent, if it is none


class Quirk:
    """A place where a rule's own client reads it differently from how it is plainly meant."""

    def __init__(self, line: int, cause: str, fix: str) -> None:
        self.line = line
        self.cause = cause
        self.fix = fix


class Imports:
    """How `@path` pulls in another file. Lint fills `{path}` in each cause with that file."""

    def __init__(
        self,
        hops: int,
        client_hops: int | None = None,
        too_deep: str = "The client does not follow imports as far as {path}",
        loses_scope: str = "",
        client_reading: Callable[[str], str] = str,
    ) -> None:
        self.hops = hops  # how many imports in a row are served
        self.client_hops = client_hops or hops  # how many the client follows by itself
        self.too_deep = too_deep  # the cause, for an import between the two
        self.loses_scope = loses_scope  # the cause, if the client loads a scoped rule's imports for every file
        self.client_reading = client_reading  # the path that the client makes of the word after an `@`


class SizeCap:
    """Where `client` stops reading: after `limit` characters of each file.

    With `shared_by`, it is instead after `limit` bytes of the files with those names, from the root down.
    """

    def __init__(self, client: str, limit: int, shared_by: tuple[str, ...] = ()) -> None:
        self.client = client
        self.limit = limit
        self.shared_by = shared_by


class Hiding:
    """`client` skips each file named `hidden` at or below one of its own that is named `hider`.

    It does not if the file `settings` holds `unless`. The line `import_line` in a hider brings the text back.
    """

    def __init__(self, client: str, hider: str, hidden: str, import_line: str, settings: str, unless: str) -> None:
        self.client = client
        self.hider = hider
        self.hidden = hidden
        self.import_line = import_line
        self.settings = settings
        self.unless = unless


class Template:
    """A scoped rule, as `promote` writes it.

    `path` takes a `{name}`. `frontmatter` takes the globs as a JSON `{list}`, or joined by `{commas}`.
    """

    def __init__(self, path: str, frontmatter: str) -> None:
        self.path = path
        self.frontmatter = frontmatter


def globs_or_always(header: "Header", key: str) -> Trigger:
    return Trigger(header.scope_globs(key))


def globs_or_on_request(header: "Header", key: str) -> Trigger:
    globs = header.scope_globs(key)
    return Trigger(globs, is_automatic=bool(globs))


def by_always_apply(header: "Header", key: str, has_condition: bool) -> Trigger:
    """For a tool in which a rule that says nothing is always on. `has_condition` if it sets one other than globs."""
    always = header.word("alwaysApply")
    if always == "true":
        return Trigger()
    if globs := header.scope_globs(key):
        return Trigger(globs)
    return Trigger(is_automatic=always != "false" and not has_condition)


def by_mode(header: "Header", key: str, mode_key: str, always: str, by_globs: str) -> Trigger:
    """For a tool that names a mode under `mode_key`. Any mode but `always` and `by_globs` is on request."""
    mode = header.word(mode_key)
    if mode == always.lower():
        return Trigger()
    globs = header.scope_globs(key)
    if mode == by_globs.lower() and not globs:
        cause = f"has {mode_key}: {by_globs} and no pattern"
        raise Unreadable(cause, f"add one, or use {always}", header.line(mode_key))
    return Trigger(globs, is_automatic=mode in ("", by_globs.lower()))


def unquoted_stars(field: "HeaderField", client: str) -> Iterator[Quirk]:
    """YAML takes an item that starts with `*` for an alias, and a strict client then drops the frontmatter."""
    for text, line in field.lines:
        if re.match(r"\s*-\s+\*", text):
            cause = f"{client} cannot parse an unquoted item that starts with *, {EVERYWHERE}"
            yield Quirk(line, cause, "Quote the glob")


class Dialect(NamedTuple):
    """All that is particular to one tool's rule files."""

    name: str  # public: JSON output holds it
    locations: tuple[Location, ...]
    client: str = "A client"  # as it opens a sentence of a finding
    imports: Imports | None = None
    # The start of a path beside a location -> why it is no rule. For `explain` alone.
    left_out: Mapping[str, str] = {}

    # What the client's config adds or takes away
    names: Setting | None = None  # at the root: the names of lone files, in any folder
    names_yield_to: tuple[str, ...] = ()  # if set, only the first of `names` counts, in a folder without these
    listed: Setting | None = None  # in any folder: globs for files that cover that folder
    shut_out: Setting | None = None  # at the root: globs for the absolute paths of files that are not loaded

    # Reading a file in a folder of rules
    scope_key: str = ""  # the frontmatter key for globs, as the client spells it
    key_needs_mode: bool = False  # True if that key means nothing to the client without another
    always: tuple[str, ...] = ()  # the frontmatter key and value that tell the client to load a rule for every file
    glob_style: Mapping[str, bool] = {}  # the fields of `repo.globs.Style` that differ from gitignore's
    trigger: Callable[["Header", str], Trigger] = globs_or_always  # is given `scope_key`; may raise `Unreadable`
    # Lint reports these, and hooks do not count on the client to load a rule that has one.
    quirks: Callable[["Header"], Iterable[Quirk]] | None = None

    # For lint alone
    # Quirks that matter only if the repository holds certain files. It is given the rule's base and scope.
    file_quirks: Callable[["Header", str, "Scope", "Files"], Iterable[Quirk]] | None = None
    misnamed: Mapping[str, str] = {}  # a regex for a path below any folder -> why the client skips that file
    size_cap: SizeCap | None = None
    hiding: Hiding | None = None

    # What `promote` writes
    lone_file: str = ""  # takes a rule for a whole folder
    template: Template | None = None  # takes a rule of any other scope
