"""A forgiving reader for a rule's frontmatter, which is often not valid YAML (`globs: *.ts`)."""

import re

from mcp_memory.errors import Unreadable
from mcp_memory.rules.dialects import SCOPE_KEYS
from mcp_memory.text import frontmatter
from mcp_memory.tuples import NamedTuple

_KEY = re.compile(r"""(?P<indent>[ \t]*)["']?(?P<key>[A-Za-z_][\w-]*)["']?[ \t]*:(?P<value>.*)""")
_STARTS_WITH_A_KEY = re.compile(rf"(?:[^\S\n]*+(?:#.*)?\n)*+{_KEY.pattern}")
_SCOPE_KEY = re.compile(rf"""(?i)\b(?:{"|".join(SCOPE_KEYS)})["' \t]*[:=]""")
_SCOPE_KEY_ON_ITS_LINE = re.compile(rf"""(?im)^[ \t"']*\b(?:{"|".join(SCOPE_KEYS)})["' \t]*[:=]""")
_BANNER = re.compile(r"(?s)(?:\s*<!--.*?-->)++(?=\s*\n---)")
_BLOCK_SCALAR_MARK = re.compile(r"[|>][+-]?\s*")
_LIST_DASH = re.compile(r"""^-(?:\s+|$|(?=["'*]))""")
_MAPPING = re.compile(r"[\w-]+:(\s|$)|\{\s*[\w-]+:\s")
_STARTS_WITH_A_CLASS = re.compile(r"""\[[^\[\]"',]*\].""")  # `[ab]*.[ch]` is a glob, not a list
_SINGLE_QUOTED = re.compile(r"'(?P<single>(?:''|[^'])*)'")
_QUOTED = re.compile(rf'"(?P<double>(?:\\.|[^"\\])*)"|{_SINGLE_QUOTED.pattern}')
# After a `"` that is never closed, no later one is either, so the rest is taken in one piece.
_QUOTED_OR_UNCLOSED = re.compile(rf'{_QUOTED.pattern}|(?P<unclosed>".*)')
_LIST_TOKEN = re.compile(rf"(?:^|(?<=[,\s]))(?:{_QUOTED.pattern})|\\.|[{{}},]")
_NOTHING = ("", "null", "~")


class Written(NamedTuple):
    """A glob, or one line of a value, and where it stands in the file."""

    text: str
    line: int


class HeaderField(NamedTuple):
    key: str  # as written
    lines: list[Written]  # the value: the rest of the key's line, then the lines below it

    @property
    def line(self) -> int:
        return self.lines[0].line

    @property
    def text(self) -> str:
        whole = " ".join(_without_comment(written.text) for written in self.lines).strip()
        if mark := _BLOCK_SCALAR_MARK.match(whole):
            whole = whole[mark.end() :]
        return whole.strip("\"'")

    def globs(self) -> list[Written]:
        """The value as globs, however the list is spelled. Raises `Unreadable`."""
        found = []
        for text, line in self._list_lines():
            item = _LIST_DASH.sub("", text)
            if _MAPPING.match(item):
                raise Unreadable(f"has a {self.key} that is not a list of globs", "write one glob to an item", line)
            for glob in _items(item, line):
                if glob not in _NOTHING:
                    found.append(Written(glob, line))
        return found

    def _list_lines(self) -> list[Written]:
        """The lines that hold globs. A `[...]` that runs over several becomes one."""
        lines = []
        for written in self.lines:
            if text := _without_comment(written.text):
                lines.append(Written(text, written.line))
        if lines and _BLOCK_SCALAR_MARK.fullmatch(lines[0].text):
            del lines[0]
        if lines and lines[0].text.startswith("[") and not lines[0].text.endswith("]"):
            whole = " ".join(written.text for written in lines)
            return [Written(whole, lines[0].line)]
        return lines


class Header(NamedTuple):
    """Methods take a key in any case."""

    fields: dict[str, HeaderField]  # by lower-case key
    body: str
    body_line: int = 1

    def field(self, key: str) -> HeaderField | None:
        return self.fields.get(key.lower())

    def line(self, key: str) -> int:
        """Where a key that is present stands."""
        return self.fields[key.lower()].line

    def word(self, key: str) -> str:
        """The value in lower case, or `""`."""
        field = self.field(key)
        if field is None:
            return ""
        return field.text.lower()

    def globs(self, *keys: str) -> list[Written]:
        """The globs of the first of `keys` that has any. Raises `Unreadable`."""
        for key in keys:
            field = self.field(key)
            if field and (globs := field.globs()):
                return globs
        return []

    def scope_globs(self, key: str) -> list[Written]:
        """The globs under `key`, else under any other dialect's key. Raises `Unreadable`."""
        return self.globs(key, *SCOPE_KEYS)


def read(text: str) -> Header:
    """Raises `Unreadable` where the file seems to set a scope that cannot be made out."""
    no_frontmatter = Header({}, text)
    parts = frontmatter.split(_without_banner(text))
    if parts is None:
        return no_frontmatter

    scope_key = _find_scope_key(parts.head)
    if not parts.closed:
        if scope_key:
            raise Unreadable("has frontmatter that is never closed", "end it with a --- line", parts.head_line - 1)
        return no_frontmatter

    fields = _fields(parts)
    if scope_key and fields.keys().isdisjoint(SCOPE_KEYS):
        line = parts.head_line + parts.head.count("\n", 0, scope_key.end())
        raise Unreadable("has a scope that is not a top-level `key: value`", "write it on a line of its own", line)
    if not fields and parts.head.strip():
        # Without any key, the opening `---` was a horizontal rule.
        return no_frontmatter
    return Header(fields, parts.body, parts.body_line)


def _without_banner(text: str) -> str:
    """Generators put comments above the frontmatter. Every other line keeps its number."""
    banner = _BANNER.match(text)
    if not banner:
        return text
    return "\n" * banner[0].count("\n") + text[banner.end() :]


def _find_scope_key(head: str) -> re.Match[str] | None:
    is_json = head.lstrip().startswith("{")
    if is_json:
        return _SCOPE_KEY.search(head)
    return _SCOPE_KEY_ON_ITS_LINE.search(head)


def _fields(parts: frontmatter.Parts) -> dict[str, HeaderField]:
    """Empty if the head starts with anything but a key."""
    if not _STARTS_WITH_A_KEY.match(parts.head):
        return {}
    parts.check_size()

    fields: dict[str, HeaderField] = {}
    current: HeaderField | None = None
    margin = 0
    for line, text in enumerate(parts.head.split("\n"), parts.head_line):
        found = _KEY.match(text)
        if found and (current is None or len(found["indent"]) <= margin):
            name = found["key"].lower()
            if name in fields and name in SCOPE_KEYS:
                raise Unreadable(f"sets {found['key']} twice", "keep one", line)
            margin = len(found["indent"])
            current = HeaderField(found["key"], [Written(found["value"], line)])
            fields[name] = current
        elif current:
            current.lines.append(Written(text, line))
    return fields


def _without_comment(text: str) -> str:
    masked = _QUOTED_OR_UNCLOSED.sub(_mask_quoted, text)
    if comment := re.search(r"(?:^|\s)#", masked):
        text = text[: comment.start()]
    return text.strip()


def _mask_quoted(found: re.Match[str]) -> str:
    if found.lastgroup == "unclosed":
        return _SINGLE_QUOTED.sub(_mask_quoted, found[0])
    return "x" * len(found[0])


def _items(text: str, line: int) -> list[str]:
    if text.startswith("[") and text.endswith("]") and not _STARTS_WITH_A_CLASS.match(text):
        text = text[1:-1]
    found = []
    for piece in _split_on_commas(text):
        if quoted := _QUOTED.fullmatch(piece):
            found += _split_on_commas(_unquoted(quoted))
        elif piece.startswith(("'", '"')) or piece.endswith('"'):
            raise Unreadable("has a glob with an unmatched quote", "close it, and put commas between globs", line)
        else:
            found.append(piece)
    return found


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted["double"] is None:
        return quoted["single"].replace("''", "'")
    return re.sub(r'\\(["\\])', r"\1", quoted["double"])


def _split_on_commas(text: str) -> list[str]:
    """A comma in quotes, in braces or after a backslash does not count."""
    pieces = []
    open_braces = 0
    start = 0
    for token in _LIST_TOKEN.finditer(text):
        if token[0] == "{":
            open_braces += 1
        elif token[0] == "}" and open_braces:
            open_braces -= 1
        elif token[0] == "," and not open_braces:
            pieces.append(text[start : token.start()].strip())
            start = token.end()
    pieces.append(text[start:].strip())
    return pieces
