"""Globs, compiled to scopes. Each tool reads them its own way, which a `Style` describes."""

import re
from collections.abc import Sequence

from mcp_memory.errors import Unreadable
from mcp_memory.repo.glob_braces import BraceExpander, check_length, extglobs_as_braces
from mcp_memory.repo.glob_regex import SEGMENT_END, literal_name, path_regex
from mcp_memory.repo.scope import Pattern, Scope, folder_scope, join, nfc
from mcp_memory.tuples import NamedTuple

_MAX_ENTRY_CHARS = 4096
_LITERAL_IN_A_NOTE = r"[\[\]?]"
# Nobody escapes a letter, `**` or `*.`, so such a backslash is a Windows separator.
_WINDOWS_SEPARATOR = r"\\(?:\w|\*[*.])"
_CONTROL_CHARACTER = r"[\x00-\x1f]"


class Style(NamedTuple):
    """How one tool reads a glob. The defaults are those of gitignore."""

    names_float: bool = True  # a pattern with no inner slash matches at any depth
    paths_float: bool = False  # so does one with an inner slash
    descendants: bool = True  # a wildcard that matches a folder covers all that it holds
    ignore_case: bool = False
    drops_final_stars: bool = False  # `src/**` is read as `src`


GITIGNORE = Style()
_ANCHORED = Style(names_float=False)


def note_scope(entries: Sequence[str]) -> Scope:
    """A note's scope: anchored paths, of which only those with `*` are globs. Raises `Unreadable`."""
    patterns: list[Pattern] = []
    braces = BraceExpander()
    for entry in entries:
        if len(entry) > _MAX_ENTRY_CHARS:
            raise Unreadable(f"has a scope entry longer than the limit of {_MAX_ENTRY_CHARS} characters", "shorten it")
        text = nfc(entry.strip()).replace("\\", "/")
        if not text:
            raise Unreadable("has an empty scope entry", 'give a path, or "." for the whole repository')
        if "*" not in text:
            patterns += folder_scope("/".join(_segments(text)))
            continue
        escaped = re.sub(_LITERAL_IN_A_NOTE, r"\\\g<0>", text)
        for glob in braces.expand(escaped):
            patterns += _compile(text, glob, "", _ANCHORED)
    return tuple(dict.fromkeys(patterns))


def exclusions(patterns: Sequence[str]) -> Scope:
    """What gitignore-style patterns cover. Raises `Unreadable`."""
    globs = []
    for text in patterns:
        if text.strip() and not text.startswith("#"):
            globs.append((text.strip(), 1))
    return compile_globs(globs, "", GITIGNORE)


def compile_globs(globs: Sequence[tuple[str, int]], base: str, style: Style) -> Scope:
    """The scope of globs relative to `base`. Each comes with the line that `Unreadable` names."""
    patterns: list[Pattern] = []
    braces = BraceExpander()
    for written, line in globs:
        try:
            patterns += _compile_as_written(written, base, style, braces)
        except Unreadable as error:
            raise error.on_line(line) from None
    return tuple(patterns)


def _compile_as_written(written: str, base: str, style: Style, braces: BraceExpander) -> list[Pattern]:
    check_length(written)
    text = nfc(written)
    negated = text.startswith("!")
    glob = text.removeprefix("!")
    if "/" not in glob and re.search(_WINDOWS_SEPARATOR, glob):
        glob = glob.replace("\\", "/")
    glob = extglobs_as_braces(glob)

    patterns = []
    for expanded in braces.expand(glob):
        for pattern in _compile(text, expanded, base, style):
            patterns.append(pattern._replace(negated=negated))
    return patterns


def _compile(text: str, glob: str, base: str, style: Style) -> list[Pattern]:
    """`glob` is one expansion of `text`, without braces or a leading `!`."""
    if not glob:
        raise Unreadable("has an empty glob", "complete it or remove it")
    segments = _segments(glob)
    if all(segment == "**" for segment in segments):
        return [Pattern(text, base)]

    if style.drops_final_stars and segments[-1] == "**":
        segments.pop()
    floats = _floats(glob, segments, style)
    if glob.endswith("/"):
        segments.append("**")

    names = _leading_names(segments)
    prefix = base
    for name in names:
        prefix = join(prefix, name)
    covers_descendants = style.descendants or len(names) == len(segments)

    anchored = Pattern(text, prefix, _regex(segments, base, style, covers_descendants))
    if not floats:
        return [anchored]
    anywhere = Pattern(text, base, _regex(["**", *segments], base, style, covers_descendants))
    if not names:
        return [anywhere]
    # `src/**` may match at any depth, yet for the `src` beside the rule it is as near as that folder.
    return [anchored, anywhere]


def _segments(path: str) -> list[str]:
    segments = [segment for segment in path.split("/") if segment not in ("", ".")]
    if ".." in segments:
        raise Unreadable('has a scope with ".."', "write the path without it")
    if re.search(_CONTROL_CHARACTER, path):
        raise Unreadable("has a scope with a control character", "remove it")
    return segments


def _floats(glob: str, segments: list[str], style: Style) -> bool:
    """Whether the glob matches at any depth."""
    if glob.startswith(("/", "./")):
        return False
    if len(segments) == 1:
        return style.names_float
    return style.paths_float


def _leading_names(segments: list[str]) -> list[str]:
    """The names that come before the first wildcard."""
    names = []
    for segment in segments:
        name = literal_name(segment)
        if not name:
            break
        names.append(name)
    return names


def _regex(segments: list[str], base: str, style: Style, covers_descendants: bool) -> str:
    regex = path_regex(segments)
    if covers_descendants:
        regex += SEGMENT_END
    else:
        regex += r"\Z"
    if style.ignore_case:
        regex = f"(?i:{regex})"
    if base:
        regex = re.escape(f"{base}/") + regex
    return regex
