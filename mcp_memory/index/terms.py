"""Turning prose, code and CJK text into search terms. Queries and memories take the same path."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import tantivy

from mcp_memory.repo.scope import nfc

# Thai, Lao, kana, Han and Hangul, in which a run of letters may be several words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
# A run of those, or a word with its hyphens and the ending of `C++` or `C#`.
_WORD = rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*(?:\+\+|#(?!\w))?"
# Those ranges are slow to compile, and most text needs none of them.
_ASCII_WORD = re.compile(r"\w+(?:-\w+)*(?:\+\+|#(?!\w))?", re.ASCII)
# The parts of an identifier: `URLs`, `HTTP`, `Server` or `42`.
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
_MAX_TERM_CHARS = 64
STOP_WORDS = frozenset(
    """a about am an and any are as at be been being but by can could did do does doing for from had has have
    he her here his how i if in into is it its just me my of on or our s she should so some such t than that
    the their them then there these they this those to us ve was we were what when where which while who whom
    why will with would you your ll re m d""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    decomposed = unicodedata.normalize("NFKD", text)
    return re.findall(_WORD, nfc(_ACCENT.sub("", decomposed)))


def terms(text: str) -> list[str]:
    return _terms_of(words(text))


@lru_cache(maxsize=16)
def query_words(query: str) -> tuple[str, ...]:
    """The distinct words that carry a query's meaning. Unspaced text counts by pairs of characters."""
    every = []
    for word in words(query):
        if _is_unspaced(word):
            every += _pairs(word)
        else:
            every.append(word)

    telling = [word for word in every if word.lower() not in STOP_WORDS]
    if not telling:
        telling = every
    return tuple(word for word in dict.fromkeys(telling) if word_terms(word))


def query_terms(query: str) -> list[str]:
    found = _terms_of(query_words(query))
    return list(dict.fromkeys(found))


@lru_cache(maxsize=20_000)
def word_terms(word: str) -> tuple[str, ...]:
    """A word's stem; for an identifier also its parts, so `getUserById` meets `get_user_by_id`."""
    if _is_unspaced(word):
        return _unspaced_terms(word)

    whole = word.replace("-", "").replace("_", "")
    forms = [_folded(whole)]
    for part in _PART.findall(word):
        form = _folded(part)
        if len(form) > 1 and form not in STOP_WORDS:
            forms.append(form)
    stems = _stemmer().analyze(" ".join(forms))
    return tuple(dict.fromkeys(stems))


def _terms_of(words: Iterable[str]) -> list[str]:
    found: list[str] = []
    for word in words:
        found += word_terms(word)
    return found


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


def _unspaced_terms(run: str) -> tuple[str, ...]:
    """Each pair of characters, then each character."""
    if len(run) == 1:
        return (run,)
    return (*_pairs(run), *run)


def _pairs(run: str) -> list[str]:
    if len(run) == 1:
        return [run]
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _folded(word: str) -> str:
    return word.casefold()[:_MAX_TERM_CHARS]


@cache
def _stemmer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.stemmer("english")).build()
