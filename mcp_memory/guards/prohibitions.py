"""The sentences of a rule, what they forbid, and whether a guard holds that already."""

import re
from collections.abc import Iterable, Iterator

from mcp_memory.guards.definitions import Guard
from mcp_memory.index.entries import RuleEntry
from mcp_memory.repo.scope import Scope, covers, holds
from mcp_memory.tuples import NamedTuple

SPAN = r"`([^`\n]+)`"
_FORBIDDEN = re.compile(rf"(?i)\b(?:never|not|don't|avoid|instead of|rather than|no(?= `))\b[^`.]{{0,60}}{SPAN}")
# An order opens a clause. "The cache never expires" only describes.
_ORDER = re.compile(
    r"(?i)(?:^\W*|[,;:|(—–]\s*|\s-+\s|\b(?:you|we|and|but|please|must|should)\s+)"
    r"(?:never(?! an? )|do not|don['’]t|avoid)\b"
    r"|\b(?:must not|mustn['’]t|forbidden|prohibited|banned|not allowed)\b|禁止|不要|不得|严禁"
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?:\*\*)?\s+|(?<=。)")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_BLOCK_START = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|[|#])")
_BULLET = re.compile(r"^(?:[-*+>]|\d+[.)]|\[[ x]\]|\s)*\s")


class Sentence(NamedTuple):
    rule: RuleEntry
    line: int  # on which its paragraph or list item starts
    text: str
    paragraph: str

    @property
    def reference(self) -> str:
        return f"{self.rule.file.path}:{self.line}"


def sentences_of(rules: Iterable[RuleEntry]) -> Iterator[Sentence]:
    """Outside code blocks and headings. A file that has several names is read once."""
    seen = set()
    for rule in rules:
        key = rule.file.real, rule.passage.start, rule.scope
        if key in seen:
            continue
        seen.add(key)
        for offset, paragraph in _paragraphs(rule.passage.text):
            for text in _split(paragraph):
                yield Sentence(rule, rule.passage.start + offset, text, paragraph)


def sentences_in(text: str) -> list[str]:
    return [sentence for _, paragraph in _paragraphs(text) for sentence in _split(paragraph)]


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each paragraph, list item and table row on one line, with the number of lines before it."""
    blocks: list[tuple[int, list[str]]] = []
    is_code = False
    is_open = False
    for number, line in enumerate(text.split("\n")):
        if _FENCE.match(line):
            is_code = not is_code
        if is_code or _FENCE.match(line) or not line.strip() or re.match(r"#+ ", line):
            is_open = False
        elif is_open and not _BLOCK_START.match(line):
            blocks[-1][1].append(line)
        else:
            blocks.append((number, [line]))
            is_open = True
    for number, lines in blocks:
        yield number, _BULLET.sub("", " ".join(" ".join(lines).split()))


def _split(paragraph: str) -> list[str]:
    masked = re.sub(SPAN, lambda found: "`" * len(found[0]), paragraph)
    sentences = []
    start = 0
    for found in _SENTENCE_BREAK.finditer(masked):
        sentences.append(paragraph[start : found.start()])
        start = found.end()
    sentences.append(paragraph[start:])
    plain = [re.sub(r"(`[^`]*`)|\*\*", lambda found: found[1] or "", sentence) for sentence in sentences]
    return [sentence.strip("| ") for sentence in plain if sentence.strip("| ")]


def forbidden_in(text: str) -> list[str]:
    """The code spans that follow a word of refusal."""
    return _FORBIDDEN.findall(text)


def is_prohibition(sentence: Sentence) -> bool:
    return bool(_ORDER.search(sentence.text))


def is_guarded(sentence: Sentence, guards: Iterable[Guard]) -> bool:
    """Whether a guard for the rule's files quotes the sentence, or blocks what it names."""
    names = forbidden_in(sentence.text)
    for guard in guards:
        if not _reaches(guard, sentence.rule.scope):
            continue
        if sentence.text in guard.reason or any(blocks(guard, name) for name in names):
            return True
    return False


def _reaches(guard: Guard, scope: Scope) -> bool:
    wanted = [pattern for pattern in scope if not pattern.negated]
    if not guard.edit:
        return all(covers(guard.scope, pattern) for pattern in wanted)
    folders = [(own.prefix, pattern.prefix) for own in guard.edit for pattern in wanted]
    return any(holds(one, other) or holds(other, one) for one, other in folders)


def blocks(guard: Guard, name: str) -> bool:
    """Whether the guard is about this command, path or piece of code."""
    if guard.command:
        return name.split()[: len(guard.command)] == guard.command
    if guard.judges_content:
        pattern = re.sub(r"\\[bs]|\\", "", f"{guard.adds} {guard.adds_code}")
        return name.partition("(")[0] in pattern
    path = name.removeprefix("./").rstrip("/*")
    return any(f"/{pattern.text.rstrip('/*')}".endswith(f"/{path}") for pattern in guard.edit)
