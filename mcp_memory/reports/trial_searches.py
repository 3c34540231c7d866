"""Searches that show a newcomer what their own rules give: a short topic, asked from a file that the rule is about."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.guards.content.languages import DATA_LANGUAGES, language_of
from mcp_memory.index.entries import RuleEntry
from mcp_memory.index.terms import query_words
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Scope, Target, depth, home_of, match
from mcp_memory.reports.results import TrialSearch

_RULES_TRIED = 30
_SCOPES_TRIED = 6
_FILES_READ = 150  # for each scope
_MAX_FILE_BYTES = 200_000
_MAX_RULE_CHARS = 700
_QUERY_WORDS = 4
_NAMES_SHARED = 2
_PLAIN_PATH = re.compile(r"\w[\w./-]*")  # which every shell takes as it is
_NOT_THE_PRODUCT = re.compile(r"(?i)/\.|\.config\.|\.d\.ts$|(?<![a-z])(?:tests?|specs?|examples?|vendor)(?![a-z])")
_DIRECTIVE = re.compile(r"(?i)\b(?:never|always|must|do not|don['’]t|avoid|prefer|instead of)\b")
_FENCED = re.compile(r"(?s)```.*?(?:```|\Z)")
_CODE_SPAN = re.compile(r"`([^`\n]+)`")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]*\W*")


def trial_searches(repo: Repo, rules: Sequence[RuleEntry]) -> list[TrialSearch]:
    """Best first: those whose file uses what the rule names."""
    ranked = sorted((rule for rule in rules if rule.file.is_automatic and _query(rule)), key=_rank)
    found = list(islice(_with_files(repo, ranked), _RULES_TRIED))
    found.sort(key=lambda pair: -pair[0])
    by_query: dict[str, TrialSearch] = {}
    for _, search in found:
        by_query.setdefault(search.query, search)
    return list(by_query.values())


def _rank(rule: RuleEntry) -> tuple[bool, ...]:
    """A folder's own rule shows best what scopes are for."""
    merits = (
        bool(_DIRECTIVE.search(_prose(rule))),
        len(rule.passage.headings) > 1 and 1 < len(_words(rule.passage.headings[-1])) <= _QUERY_WORDS,
        bool(_names(rule)),
        len(rule.body) <= _MAX_RULE_CHARS,
        bool(home_of(rule.scope)),
    )
    return tuple(not merit for merit in merits)


def _with_files(repo: Repo, ranked: list[RuleEntry]) -> Iterator[tuple[int, TrialSearch]]:
    """Each with the number of the rule's names that its file uses. A rule that only describes gets no credit."""
    plain = sorted(filter(_PLAIN_PATH.fullmatch, repo.tree.files()), key=depth)
    texts: dict[Scope, dict[str, str]] = {}
    for rule in ranked:
        if rule.scope not in texts and sum(map(bool, texts.values())) < _SCOPES_TRIED:
            covered = [path for path in plain if match(rule.scope, Target(path))]
            texts[rule.scope] = {path: _text_of(repo, path) for path in _typical(covered)}
        names = _names(rule)
        uses = {path: sum(name in text for name in names) for path, text in texts.get(rule.scope, {}).items()}
        if uses:
            file = max(uses, key=uses.__getitem__)
            credit = min(uses[file], _NAMES_SHARED) if _DIRECTIVE.search(_prose(rule)) else 0
            yield credit, TrialSearch(file, _query(rule), rule.id)


def _typical(paths: list[str]) -> list[str]:
    """The product's own files in its main language, where there are any."""
    paths = [path for path in paths if not _NOT_THE_PRODUCT.search(path)] or paths
    paths = [path for path in paths if language_of(path) not in (None, *DATA_LANGUAGES)] or paths
    types = Counter(map(_type_of, paths))
    commonest = max(types, key=types.__getitem__, default="")
    return [path for path in paths if _type_of(path) == commonest][:_FILES_READ]


def _type_of(path: str) -> str:
    return language_of(path) or posixpath.splitext(path)[1]


def _text_of(repo: Repo, path: str) -> str:
    try:
        return files.read_text(repo.absolute(path), _MAX_FILE_BYTES)
    except Unreadable:
        return ""


def _prose(rule: RuleEntry) -> str:
    return _FENCED.sub("", rule.body)


def _names(rule: RuleEntry) -> set[str]:
    """Its code spans, except those that any file may hold by chance."""
    spans = (span.removesuffix(")") for span in _CODE_SPAN.findall(_prose(rule)))
    return {span for span in spans if len(span) > 3 and not _PLAIN_WORD.fullmatch(span)}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]\w*", text)


def _query(rule: RuleEntry) -> str:
    """Its heading if that is short. Else the telling words of that, or of the sentence that directs."""
    headings = rule.passage.headings
    sentences = re.split(r"(?<=[.!?])\s|\n", _prose(rule))
    topic = next(filter(_DIRECTIVE.search, sentences), "")
    if len(headings) > 1 or not topic:
        topic = (headings or [rule.passage.text])[-1]
    words = _words(topic)
    if len(words) > _QUERY_WORDS:
        words = _words(" ".join(query_words(_DIRECTIVE.sub("", topic))))
    return " ".join(words[:_QUERY_WORDS]).lower()
