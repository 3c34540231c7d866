"""Text that no reader took. It becomes a note if it gives advice, and is named as left out if it does not."""

import itertools
import re
from collections.abc import Iterable, Iterator

from mcp_memory.intake.sources import cutting, filler, stated, wording
from mcp_memory.intake.sources.page import PageBlock, SourcePage
from mcp_memory.intake.sources.record import ForeignMemory, Found, Omission, as_title

_OPENING_CHARS = 80


def added_to(found: Iterable[Found], page: SourcePage) -> list[Found]:
    found = list(found)
    if any(isinstance(one, Omission) and one.title is None for one in found):
        return found
    return [*found, *_left_in(page, _Taken(found))]


class _Taken:
    def __init__(self, found: list[Found]) -> None:
        texts = [one.whole or one.body for one in found if isinstance(one, ForeignMemory)]
        texts += [one.text for one in found if isinstance(one, Omission)]
        lines = [_words_of(line) for text in texts for line in text.split("\n")]
        self._lines = set(lines)
        self._text = " ".join(filter(None, lines))

    def holds(self, line: str) -> bool:
        """A long line may have been cut between two notes."""
        words = _words_of(line)
        return words in self._lines or (len(words) > _OPENING_CHARS and words[:_OPENING_CHARS] in self._text)


def _words_of(line: str) -> str:
    return " ".join(re.findall(r"\w+", line))


def _left_in(page: SourcePage, taken: _Taken) -> Iterator[Found]:
    def is_left(block: PageBlock) -> bool:
        lines = filter(_words_of, page.lines[block.start : block.stop])
        return not all(map(taken.holds, lines))

    for section in page.root.walk():
        for are_left, run in itertools.groupby(page.blocks(section.body_start, section.own_stop), is_left):
            if are_left:
                blocks = list(run)
                heading = "" if section is page.top else section.heading
                yield from _kept_or_named(page, blocks[0].start, blocks[-1].stop, heading)


def _kept_or_named(page: SourcePage, start: int, stop: int, heading: str) -> Iterator[Found]:
    opening = cutting.first_sentence(page.text(start, stop))
    title = as_title(": ".join(filter(None, (heading, opening))))
    for item in cutting.fitted(page, start, stop, title):
        if wording.gives_advice(item.body):
            yield filler.left_out_if_filler(stated.with_its_subjects(item))
        else:
            yield Omission("It only introduces the text around it.", title, item.body)
