"""A pattern's clues only save time: they never hide a match."""

import importlib
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcp_memory
from mcp_memory.text.patterns import LazyPattern

PACKAGE = Path(mcp_memory.__file__).parent
GAP = "\0"


def patterns_in(value):
    if isinstance(value, LazyPattern):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from patterns_in(item)


def with_clues():
    found = {}
    for file in sorted(PACKAGE.rglob("*.py")):
        if "LazyPattern(" in file.read_text(encoding="utf-8"):
            module = importlib.import_module(".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts))
            found |= {each.source: each for each in patterns_in(tuple(vars(module).values())) if each.clues}
    return list(found.values())


def spellings(parsed):
    """Each way through a parsed pattern, as its literal text with a gap for whatever else stands there."""
    ways = {""}
    for operator, value in parsed:
        match str(operator):
            case "LITERAL":
                endings = {chr(value)}
            case "IN" if all(str(kind) == "LITERAL" for kind, _ in value):
                endings = {chr(code) for _, code in value}
            case "BRANCH":
                endings = set().union(*map(spellings, value[1]))
            case "SUBPATTERN":
                endings = spellings(value[-1])
            case "MAX_REPEAT" | "POSSESSIVE_REPEAT" if value[0] > 0:
                endings = {GAP + way + GAP for way in spellings(value[-1])}
            case _:
                endings = {GAP}
        ways = {way + ending for way in ways for ending in endings}
    return ways


@pytest.mark.parametrize("pattern", with_clues(), ids=lambda pattern: ascii(pattern.source[:40]))
def test_every_way_to_match_holds_a_clue(pattern):
    assert [way for way in spellings(re._parser.parse(pattern.source)) if not pattern.may_match(way)] == []


def test_a_missing_clue_would_be_noticed():
    pattern = LazyPattern("(?:pass|token)=.+", "pass")
    assert not all(map(pattern.may_match, spellings(re._parser.parse(pattern.source))))


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(["sig", "SIG", "\u017fig", "s\u0131g", "s", "=", " ", "é"])).map("".join))
def test_it_answers_as_a_compiled_pattern_does(text):
    source = r"(?i)sig=(\w)"
    for method in ("search", "match", "fullmatch", "findall"):
        assert repr(getattr(LazyPattern(source, "sig"), method)(text)) == repr(getattr(re, method)(source, text))
    assert LazyPattern(source, "sig").sub("_", text) == re.sub(source, "_", text)
