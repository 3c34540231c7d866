"""The fixes and reverts in git's history whose messages say what the cause was."""

import re
import time
from collections.abc import Sequence

from mcp_memory.notes import credentials
from mcp_memory.notes.redaction import redact
from mcp_memory.notes.screening import suspicion_of
from mcp_memory.repo.git import Commit
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import common_ancestor, parent
from mcp_memory.text.characters import visible
from mcp_memory.tuples import NamedTuple

_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|reverts?|reverted|workaround)\b|修复|修正|回滚")
_CHORE = re.compile(r"(?i)^(?:docs?|feat|style|release)\b|^(?:\w+(?:\(.*?\))?: )?(?:bump|release)\b|\btypos?\b")
_CAUSE = re.compile(
    r"(?i)\b(?:because|caus(?:e[sd]?|ing)|due to|le[ad]+s? to|leading to|result(?:s|ed|ing) in|turns out|broke"
    r"|(?:problem|issue|bug|reason) (?:is|was)|which (?:meant|made)|regress\w+)\b|, so (?!that\b)|原因|导致|因为|由于"
)
_ERROR = re.compile(r"\b(?:\w*(?:Error|Exception)|error|ERROR|panic|fatal|E[A-Z]{4,}):\s+\S")
_BOILERPLATE = re.compile(
    r"(?im)^(?:[a-z]+(?:-[a-z]+)*-(?:by|id|revid|session): .*|[ \t]*[-*] \[[ x]\].*(?:\n(?![-*#]).+)*"
    r"|this reverts commit \w+\.?|[^\w\n]*generated with .*|#+ .*|[-=_]{3,}[ \t]*)$"
)
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|$)")
# These go with a fix anywhere, so they do not say where it belongs.
_COMPANION = re.compile(
    r"(?i)\.(?:mdx?|rst|txt|lock|snap|sum)$|-lock\.\w+$"
    r"|(?:^|/)(?:_*tests?_*|specs?|e2e|\.changeset)/|[._](?:test|spec)\.\w+$"
)
_MIN_BODY_CHARS = 40
_OPENING_CHARS = 400
_READ_CHARS = 20_000
_MAX_FILES = 30  # a change to more is no single fix
_BATCH = 200


class ExplainedFix(NamedTuple):
    commit: Commit
    files: Sequence[str]  # those that it is about, and that are still there
    folder: str  # the deepest that holds all that it is about

    @property
    def quotes_an_error(self) -> bool:
        return bool(_ERROR.search(self.commit.message))


def explained(commits: Sequence[Commit]) -> list[Commit]:
    return [commit for commit in commits if _explains_a_fix(commit.message)]


def _explains_a_fix(message: str) -> bool:
    subject, _, body = message.partition("\n")
    if not _FIX.search(subject) or _CHORE.search(subject):
        return False
    body = "\n".join(_paragraphs(body))
    return len(body.encode(errors="replace")) >= _MIN_BODY_CHARS and bool(_CAUSE.search(body))


def _paragraphs(body: str) -> list[str]:
    body = _BOILERPLATE.sub("", _COMMENT.sub("", body[:_READ_CHARS].replace("\r\n", "\n")))
    return [" ".join(part.split()) for part in re.split(r"\n\s*\n", body) if part.strip()]


def located(repo: Repo, commits: Sequence[Commit], seconds: float) -> tuple[list[ExplainedFix], int]:
    """The fixes whose code is still there, and how many commits there was no time for. Raises `GitFailed`."""
    cache = repo.derived("fixed-files", dict)
    known: dict[str, list[str]] = cache.get() or {}
    waiting = [commit.id for commit in commits if commit.id not in known]
    deadline = time.monotonic() + seconds
    while waiting:
        batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
        changed = repo.git.changed_by(batch)
        known |= {each: _subject_files(changed.get(each, [])) for each in batch}
        cache.put(known, {})
        if time.monotonic() > deadline:
            break
    fixes = []
    for commit in commits:
        paths = known.get(commit.id, [])
        if present := [path for path in paths if repo.has_file(path)]:
            fixes.append(ExplainedFix(commit, present, common_ancestor(map(parent, paths))))
    return fixes, len(waiting)


def _subject_files(paths: list[str]) -> list[str]:
    if len(paths) > _MAX_FILES:
        return []
    return [path for path in paths if not _COMPANION.search(path)] or paths


def why_withheld(fix: ExplainedFix) -> str | None:
    """Anyone may have written a commit, so it is screened as a note is."""
    text = "\n".join([fix.commit.message[:_READ_CHARS], *fix.files])
    # The excerpt joins lines, which can put together what they kept apart.
    for form in (text, "\n".join(_paragraphs(text))):
        if credentials.find(visible(form)):
            return "it seems to hold a credential"
        if suspicion := suspicion_of(form):
            return suspicion
    return None


def excerpt(fix: ExplainedFix, max_chars: int) -> str:
    """The subject, then as much of the body as fits, preferring the paragraphs with an error or a cause."""
    message, _ = redact(visible(fix.commit.message[:_READ_CHARS]))
    subject, _, body = message.partition("\n")
    subject = subject[: max_chars // 4]
    paragraphs = _paragraphs(body)
    room = max_chars - len(subject)
    kept: dict[int, str] = {}
    for position, text in sorted(enumerate(paragraphs), key=lambda each: _rank(*each)):
        if len(text) >= room and not kept:
            text = text[: room - 2] + "…"
        if len(text) >= room:
            break
        kept[position] = text
        room -= len(text) + 1
    lines = [subject, *(kept[position] for position in sorted(kept))]
    if len(kept) < len(paragraphs):
        lines.append("[…]")
    return "\n".join(lines)


def _rank(position: int, paragraph: str) -> tuple[bool, bool, int]:
    """The first paragraph mostly says what went wrong."""
    is_the_opening = position == 0 and len(paragraph) < _OPENING_CHARS
    return not (is_the_opening or _ERROR.search(paragraph)), not (is_the_opening or _CAUSE.search(paragraph)), position
