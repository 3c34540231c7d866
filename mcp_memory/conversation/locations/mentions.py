"""The files that a failure's output names: by path, by bare name, or by a JVM class."""

import os
from collections.abc import Iterator

from mcp_memory.conversation.locations.listing import RepoFiles
from mcp_memory.conversation.locations.verdicts import OutputLine
from mcp_memory.disk.files import is_within
from mcp_memory.text.patterns import LazyPattern
from mcp_memory.tuples import NamedTuple

_MAX_NAMES = 200
_MAX_SEARCHES = 60
_ROOT = "/~root~"  # stands in for the root, which may hold spaces
_PATH = LazyPattern(r"(?:\b[A-Za-z]:(?=/))?[\w@~./\[\]+-]++")
_EXTENSION = LazyPattern(r"\.[A-Za-z]\w{0,9}$")
_POSITION = LazyPattern(r""":\d|::|\(\d|:\[\d|", line \d""")
_FAILED_TEST = LazyPattern(r"(?:FAIL|FAILED|ERROR) ++(?:\|\S++ ++)?", "FAIL", "ERROR")  # up to the test's file
_PASSED = LazyPattern(r"(?:[✓✔√]|PASS|ok\s|\?\s|Running |\[INFO\])|\S++ (?:PASSED|SKIPPED|[.sx]++\s*+(?:\[|$))")
_WARNING = LazyPattern(r"(?i)warning[:\]\[]|: warning ", "warning")
_JVM_FRAME = LazyPattern(r"at (?:[\w.@-]*+/)*+((?:[a-z_]\w*+\.)*+)[A-Z][^(]*+\((\w++\.\w++):\d", "at ")
# As Gradle and Surefire name a test that failed.
_JVM_TEST = LazyPattern(
    r"([\w.]++)(?:\$\w++)* > .*FAILED$"
    r"|.*<<< (?:FAILURE|ERROR)! -++ in ([\w.]++)"
    r"|\[ERROR\] ++([A-Z]\w++)\.\w++:\d",
    "FAIL",
    "ERROR",
)
_JVM_EXTENSIONS = ("java", "kt", "scala", "groovy")


class Bases(NamedTuple):
    """Where a relative path may start. All are absolute."""

    failed: list[str]
    folders: list[str]  # the command's own
    root: str


class _Mention(NamedTuple):
    name: str
    folder: str | None
    # Code that ran, as a position shows. Any other name may be that of a file which is missing here.
    is_source: bool
    is_path: bool = True  # a class gives only the end of one


def files_in(lines: list[OutputLine], bases: Bases, listing: RepoFiles) -> list[str]:
    """Absolute, and perhaps outside the repository. Away from where the command worked, only code that ran counts."""
    found = []
    searches = _MAX_SEARCHES
    for mention in list(dict.fromkeys(_mentions(lines, bases.root)))[:_MAX_NAMES]:
        readings = _readings(mention, bases)
        if len(readings) == 1:
            if mention.is_source or any(is_within(readings[0], folder) for folder in bases.failed or bases.folders):
                found += readings
        elif not readings and searches and _may_search_for(mention):
            searches -= 1
            ending = mention.name.removeprefix("./")
            found.append(listing.only(ending, bases.failed or bases.folders) or "")
    return list(filter(None, found))


def _may_search_for(mention: _Mention) -> bool:
    is_relative = not mention.name.startswith(("/", "../")) and ":" not in mention.name
    return mention.is_source and is_relative and "node_modules/" not in mention.name


def _readings(mention: _Mention, bases: Bases) -> list[str]:
    """The files that it could be, from the most likely start that has any."""
    if not mention.is_path:
        return []
    printer = list(filter(None, [mention.folder]))
    for starts in (printer, bases.failed, bases.folders, [bases.root]):
        paths = {os.path.normpath(os.path.join(start, mention.name)) for start in starts}
        if found := list(filter(os.path.isfile, paths)):
            return found
    return []


def _mentions(lines: list[OutputLine], root: str) -> Iterator[_Mention]:
    is_in_warning = False
    for text, folder in lines:
        # rustc gives a warning's file on the next line.
        is_in_warning = bool(_WARNING.search(text)) or (is_in_warning and text.startswith("-->"))
        if is_in_warning or _PASSED.match(text):
            continue
        if frame := _JVM_FRAME.match(text):
            yield _Mention(frame[1].replace(".", "/") + frame[2], folder, is_source=True, is_path=False)
            continue
        if name := _class_in(text):
            for extension in _JVM_EXTENSIONS:
                yield _Mention(name + extension, folder, is_source=True, is_path=False)
        yield from _paths_in(text, folder, root.replace("\\", "/"))


def _class_in(text: str) -> str:
    """Its path, up to the extension."""
    test = _JVM_TEST.match(text)
    if not test:
        return ""
    return test[test.lastindex or 0].replace(".", "/") + "."


def _paths_in(text: str, folder: str | None, root: str) -> Iterator[_Mention]:
    text = text.replace("\\", "/").replace("file://", " ").replace(f"{root}/", f"{_ROOT}/")
    heading = _FAILED_TEST.match(text)
    for word in _PATH.finditer(text):
        name = word[0].rstrip(".]").removeprefix("[")
        if _EXTENSION.search(name):
            is_failed_test = heading is not None and heading.end() == word.start()
            is_source = is_failed_test or bool(_POSITION.match(text, word.end()))
            yield _Mention(name.replace(_ROOT, root), folder, is_source)
