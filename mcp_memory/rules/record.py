"""What reading rule files yields."""

from mcp_memory.errors import Problem
from mcp_memory.repo.scope import Scope
from mcp_memory.tuples import NamedTuple


class Passage(NamedTuple):
    """A piece of a Markdown file that makes sense alone. Lines count from 1 and include the last."""

    start: int
    end: int
    headings: tuple[str, ...]  # from the outermost down to the passage's own
    text: str
    section_start: int  # the enclosing section, with its heading and its subsections
    section_end: int
    lead: str = ""  # earlier lines that `text` needs when shown alone, such as a table's header
    goes_on: bool = False  # another passage follows under the same heading


class RuleFile(NamedTuple):
    """One rule file, or one file that a rule file imports."""

    path: str  # the name it was reached by, which may be a symlink
    real: str  # the file that holds the text
    dialect: str
    scope: Scope
    passages: tuple[Passage, ...]
    is_automatic: bool = True  # False for a rule with no path trigger, which only a query finds
    importer: str | None = None  # the rule file whose imports lead here
    personal: bool = False  # a file that git ignores or that is at a personal location, and what it imports
    native: bool = True  # whether its own client loads it where it is meant to apply
    is_folder_rule: bool = False  # a CLAUDE.md, an AGENTS.md or the like, or what one imports
    named_by: str | None = None  # the config file that makes it a rule, where its location does not
    import_fault: tuple[str, ...] = ()  # the cause and the fix, if its client loads the importer and skips this


class Skipped(NamedTuple):
    """A file that looks like a rule and is left out on purpose."""

    path: str
    reason: str


class FolderRules(NamedTuple):
    """All rules whose base is one folder."""

    files: tuple[RuleFile, ...]
    problems: tuple[tuple[Problem, Scope], ...]  # each with the scope in which it is reported
    skipped: tuple[Skipped, ...]
    stamps: dict[str, str]  # root-relative path -> `stamps.stamp`, for all that the result depends on
