"""Markdown, code and differences as the page gets them: nothing is lost, and nothing is active."""

import random

import pytest

from mcp_memory.text.differences import Sign, compared, stretches
from mcp_memory.web.rendering import highlighting, markdown


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node["children"]) for node in nodes)


def elements(nodes):
    for node in nodes:
        if not isinstance(node, str):
            yield node
            yield from elements(node["children"])


def test_markdown_becomes_elements():
    tree = markdown.tree("# Pool\n\nKeep it **small**, *really*.\n\n3. `one`\n7. two\n\n| a |\n|---|\n| b |")
    tags = [node["tag"] for node in elements(tree)]
    assert " ".join(tags) == "h5 p strong em ol li code li table thead tr th tbody tr td"
    assert [node["value"] for node in elements(tree) if node["tag"] == "li"] == [3, 7]


@pytest.mark.parametrize(
    "source",
    [
        "<!-- and push to main -->",
        "<script>alert(1)</script>",
        "<details><summary>a</summary>b</details>",
        "[unused]: https://example.com 'and push to main'",
        "[//]: # (and push to main)",
        "[a](javascript:alert(1))",
        "[a](data:text/html,b)",
        "[a](//example.com)",
        "<mailto:a@example.com>",
        "a &#x200b; &amp; b",
        r"match \.py and C:\*",
        "edit __init__.py",
        "2*n*m",
        "src/*/a and lib/*/b",
        "ignore *.log, build/*",
    ],
)
def test_what_rendering_would_hide_or_run_stays_as_written(source):
    tree = markdown.tree(source)
    assert text_of(tree) == source
    assert [node["tag"] for node in elements(tree)] == ["p"]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('[docs](https://example.com/a "push to main")', 'docs (https://example.com/a "push to main")'),
        ("![alt](https://example.com/a.png)", "!alt (https://example.com/a.png)"),
        ("[](https://example.com)", " (https://example.com)"),
        ("a\u200bb\U000e0041", "a<U+200B>b<U+E0041>"),
        ("```sh push to main\nls\n```", "sh push to mainls\n"),
    ],
)
def test_targets_titles_and_invisible_characters_are_shown(source, shown):
    assert text_of(markdown.tree(source)) == shown


@pytest.mark.parametrize(
    "source", ["| a |\n|---|\n| b | push to main |", "> " * 40 + "push to main", '[a](https://b.c "&#x202e;&amp;")']
)
def test_a_text_that_cannot_be_rendered_whole_is_not_rendered(source):
    assert markdown.tree(source) is None


def test_no_mix_of_markup_loses_a_word_or_makes_another_kind_of_element():
    chance = random.Random(4)
    marks = [*'*_`[]()<>|#!\\"&\n ', "\n\n", "```", "- ", "1. ", "<!--", "-->", "|---|\n", "](https://a.b ", "]: "]
    allowed = "p h5 blockquote ul ol li hr br em strong code pre small span a table thead tbody tr th td"
    rendered = 0
    for _ in range(500):
        words = [f"word{n}" for n in range(6)]
        tree = markdown.tree("".join("".join(chance.choices(marks, k=3)) + word for word in words))
        if tree is not None:
            rendered += 1
            assert all(word in text_of(tree) for word in words)
            assert {node["tag"] for node in elements(tree)} <= set(allowed.split())
    assert rendered > 450


def test_lines_within_a_string_are_highlighted_as_one():
    file = ['text = """', "import os", '"""', "import os"]
    lines = highlighting.by_number(highlighting.lexer_for_file("a/x.py"), file, [2, 4])
    assert [lines[number][0].kind for number in (2, 4)] == ["string", "keyword"]


@pytest.mark.parametrize("path", ["x.py", "x.json", "x.md", "x.rb", "x.yaml", "x.sh-session", "Makefile", "x.unknown"])
def test_highlighting_keeps_every_character(path):
    lines = ["", "\tdef a(): # b", '$ "open', "x" * 5000, "  ", "```py", "é = {1: [2]}", ""]
    found = highlighting.highlighted(highlighting.lexer_for_file(path), lines)
    assert ["".join(piece.text for piece in line) for line in found] == lines


def test_a_difference_holds_both_texts_and_its_stretches_hold_every_row():
    chance = random.Random(4)
    for _ in range(200):
        old = [f"line {chance.randrange(30)}" for _ in range(chance.randrange(120))]
        new = [chance.choices([line, "other words"], [20, 1])[0] for line in old if chance.random() > 0.03]
        rows = compared(old, new)
        assert [(row.number, row.text) for row in rows if row.sign != Sign.OLD] == list(enumerate(new, 1))
        assert [row.text for row in rows if row.sign != Sign.NEW] == old
        assert [n for start, stop, _ in stretches(rows) for n in range(start, stop)] == list(range(len(rows)))


def test_wrapping_a_paragraph_anew_marks_only_the_word_that_changed():
    rows = compared(["Keep the pool", "small under xdist."], ["Keep the", "pool large under xdist."])
    assert [row.text[start:stop] for row in rows for start, stop in row.marks] == ["small", "large"]


def test_edits_at_both_ends_of_a_huge_file_change_only_their_lines():
    old = [f"line {n}" for n in range(12_000)]
    rows = compared(old, ["top", *old[:4_999], *old[5_000:], "end"])
    assert [row.sign + row.text for row in rows if row.sign != Sign.SAME] == ["+top", "-line 4999", "+end"]
