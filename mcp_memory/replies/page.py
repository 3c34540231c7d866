"""One page of a search's results, within `max_chars`, that says what it leaves out."""

from collections.abc import Sequence

from mcp_memory.index.entries import RuleEntry
from mcp_memory.replies import blocks
from mcp_memory.replies.excerpts import excerpt
from mcp_memory.replies.notices import notices
from mcp_memory.search.results import Found, Hit
from mcp_memory.search.shown import Shown, ShownNote, ShownRule, rule_order
from mcp_memory.text.characters import one_line
from mcp_memory.tuples import NamedTuple

CUT = "cut: memory_get has the rest"
_CLOSEST = "Closest, though weak:"
_HIT_CHARS = 900  # of one hit for a query
_WEAK_HIT_CHARS = 500
_SMALLEST_EXCERPT = 30
_SHORTEST_NOTE_LABEL = 45


class Layout(NamedTuple):
    title: str
    max_chars: int
    offset: int = 0
    note_chars: int | None = None  # where notes are only listed
    opening: str = ""  # stands before the hits
    is_pushed: bool = False  # sent unasked, so there is no call for an offset to continue


class Page(NamedTuple):
    text: str
    hits: Sequence[Hit]
    next_offset: int | None = None
    closest: Sequence[Hit] = ()
    rule_lengths: Sequence[tuple[ShownRule, int]] = ()  # if pushed: each labelled run of rules, by its first


def contenders(found: Found, layout: Layout) -> list[Hit]:
    """The hits that might fit on the page. Only these need labels, which can be costly."""
    if not found.hits:
        return list(found.closest)
    longest = _longest_excerpt(found, layout)
    room = layout.max_chars
    chosen: list[Hit] = []
    for hit in found.hits[layout.offset :]:
        # The first two are shortened until they fit.
        if len(chosen) >= 2:
            room -= _least_chars(hit.shown, longest, layout)
        if room < 0:
            break
        chosen.append(hit)
    return chosen


def _longest_excerpt(found: Found, layout: Layout) -> int:
    if found.closest:
        return min(_WEAK_HIT_CHARS, layout.max_chars)
    if found.query:
        return min(_HIT_CHARS, layout.max_chars)
    return layout.max_chars


def _least_chars(shown: Shown, longest: int, layout: Layout) -> int:
    """An excerpt ends at a line or a word, but keeps three quarters of its room."""
    if isinstance(shown, ShownRule):
        return min(len(shown.entry.passage.text), longest * 3 // 4)
    room = min(longest, layout.note_chars or longest)
    return _SHORTEST_NOTE_LABEL + min(len(shown.entry.body), room * 3 // 4)


def render(found: Found, labelled: list[Hit], layout: Layout) -> Page:
    """`labelled` are the contenders, with their labels."""
    return _Composer(found, labelled, layout).page()


class _Composer:
    def __init__(self, found: Found, labelled: list[Hit], layout: Layout) -> None:
        self._found = found
        self._hits = labelled
        self._layout = layout
        self._remaining = len(found.hits) - layout.offset
        self._room = layout.max_chars
        if layout.opening:
            self._room -= len(layout.opening) + 2
        self._title = one_line(layout.title, self._room // 2)
        self._notices = notices(found, self._room // 4)
        self._limit = min(_longest_excerpt(found, layout), self._room)
        self._excerpts: dict[tuple[int, int], str] = {}
        self._notes: dict[tuple[int, int], str] = {}
        self._layouts: dict[tuple[int, int], str] = {}
        self._labels = {hit.shown.entry.row: hit.labels for hit in labelled}

    def page(self) -> Page:
        if self._found.closest and (count := self._closest_that_fit()):
            return Page(blocks.paragraphs(self._title, self._below_title(count)), [], closest=self._hits[:count])
        if not self._hits or self._found.closest:
            return Page(self._without_hits(), [])
        count = self._make_room()
        if not count:
            return self._too_small()
        count = self._most_that_fit(count)
        text = blocks.paragraphs(self._title, self._layout.opening, self._below_title(count))
        next_offset = self._layout.offset + count if count < self._remaining else None
        return Page(text, self._hits[:count], next_offset, rule_lengths=self._rule_lengths(count))

    def _rule_lengths(self, count: int) -> list[tuple[ShownRule, int]]:
        if not self._layout.is_pushed:
            return []
        rules = [hit.shown for hit in self._hits[:count] if isinstance(hit.shown, ShownRule)]
        return [(run[0], len(self._rule(run))) for run in _runs(rules)]

    def _closest_that_fit(self) -> int:
        fitting = (count for count in range(len(self._hits), 0, -1) if self._fits(count))
        return 0 if self._layout.offset else next(fitting, 0)

    def _without_hits(self) -> str:
        if self._layout.is_pushed or self._layout.opening:
            return self._bounded(self._notices)
        return self._bounded(self._why_nothing(), notices(self._found, self._room // 2))

    def _why_nothing(self) -> str:
        count = len(self._found.hits)
        if count:
            return f"Nothing more: the last of {count} is at offset {count - 1}."
        if self._found.is_narrowed:
            return "No match found with these filters. Try without source, kind, since and until."
        if self._found.query:
            return "No match found in this scope. Try other words, or no query for all that applies."
        return "No match found: no rule or note that is on record applies here."

    def _too_small(self) -> Page:
        advice = f"Raise max_chars for [{self._hits[0].shown.entry.id}]"
        if self._remaining == 1:
            return Page(self._bounded(one_line(f"{advice}."), self._notices), [])
        after = self._layout.offset + 1
        return Page(self._bounded(one_line(f"{advice}, or skip it: offset={after}"), self._notices), [], after)

    def _bounded(self, *parts: str) -> str:
        text = blocks.paragraphs(self._title, self._layout.opening, *parts)
        if len(text) <= self._layout.max_chars:
            return text
        return text[: self._layout.max_chars - 1] + "…"

    def _make_room(self) -> int:
        """Shorten long items until the page holds its first ones: without a query, a rule and a note."""
        longest = self._limit
        starts_with_both = len({type(hit.shown) for hit in self._hits[:2]}) == 2
        if starts_with_both and not self._found.query and self._shorten_for(2):
            return 2
        self._limit = longest
        return 1 if self._shorten_for(1) else 0

    def _shorten_for(self, count: int) -> bool:
        while self._limit >= _SMALLEST_EXCERPT:
            if self._fits(count):
                return True
            self._limit = self._limit * 4 // 5
        return False

    def _most_that_fit(self, fitting: int) -> int:
        """By halving: a page can hold three hits or three thousand."""
        if self._fits(len(self._hits)):
            return len(self._hits)
        too_many = len(self._hits)
        while too_many - fitting > 1:
            middle = (fitting + too_many) // 2
            if self._fits(middle):
                fitting = middle
            else:
                too_many = middle
        return fitting

    def _fits(self, count: int) -> bool:
        return len(self._title) + 2 + len(self._below_title(count)) <= self._room

    def _below_title(self, count: int) -> str:
        key = (count, self._limit)
        if key not in self._layouts:
            self._layouts[key] = self._laid_out(count)
        return self._layouts[key]

    def _laid_out(self, count: int) -> str:
        chosen = [hit.shown for hit in self._hits[:count]]
        rules = [shown for shown in chosen if isinstance(shown, ShownRule)]
        if self._found.query:
            rules.sort(key=rule_order)
        notes = [shown for shown in chosen if isinstance(shown, ShownNote)]
        memories = blocks.paragraphs(
            _block(blocks.RULES, list(map(self._rule, _runs(rules)))),
            _block(blocks.NOTES, list(map(self._note, notes))),
        )
        if self._found.closest:
            return blocks.paragraphs(self._why_nothing(), self._notices, f"{_CLOSEST}\n{memories}")
        return blocks.paragraphs(memories, self._notices, self._left_out(count))

    def _room_for(self, shown: ShownNote) -> int:
        """A note may end with its cure, so one that is the best hit gets more."""
        is_the_best = bool(self._found.query and self._found.hits) and shown is self._found.hits[0].shown
        return self._limit * 2 if is_the_best and self._limit * 3 < self._room else self._limit

    def _excerpt(self, shown: Shown, text: str, room: int) -> str:
        key = (shown.entry.row, room)
        if key not in self._excerpts:
            self._excerpts[key] = excerpt(text, room, self._found.query, shown.entry.heading)
        return self._excerpts[key]

    def _labels_of(self, shown: Shown, is_cut: bool) -> list[str]:
        labels = list(self._labels[shown.entry.row])
        if len(self._found.targets) > 1:
            labels.append("for " + ", ".join(map(str, shown.applies_to)))
        if is_cut:
            labels.append(CUT)
        return labels

    def _rule(self, run: list[ShownRule]) -> str:
        first = run[0].entry.passage
        text = first.lead and first.lead + "\n"
        end = first.start
        is_cut = False
        for shown in run:
            passage = shown.entry.passage
            text += "\n" * min(2, passage.start - end)
            text += self._excerpt(shown, passage.text, self._limit)
            end = passage.end
            is_cut |= len(passage.text) > self._limit
        if self._goes_on(run[-1]):
            text += "\n…"
        label = blocks.rule_label(run[0].entry, first.start, end, self._labels_of(run[0], is_cut))
        return f"{label}\n{blocks.rule_text(text)}"

    def _goes_on(self, shown: ShownRule) -> bool:
        """Whether its section has more. An overview names what it leaves out, so it needs no mark."""
        passage = shown.entry.passage
        is_chosen = bool(self._found.query or self._found.unsent_rules)
        return is_chosen and passage.goes_on and len(passage.text) <= self._limit

    def _note(self, shown: ShownNote) -> str:
        """A page is laid out several times to see what fits."""
        key = (shown.entry.row, self._limit)
        if key not in self._notes:
            self._notes[key] = self._written_out(shown)
        return self._notes[key]

    def _written_out(self, shown: ShownNote) -> str:
        entry = shown.entry
        room = self._room_for(shown)
        room = min(room, self._layout.note_chars or room)
        heading = blocks.note_heading(entry)
        heading_room = max(room * 3 // 4, _SMALLEST_EXCERPT)
        text = "\n".join(filter(None, [excerpt(heading, heading_room), self._excerpt(shown, entry.body, room)]))
        is_cut = len(entry.body) > room or len(heading) > heading_room
        return f"{blocks.note_label(entry, self._labels_of(shown, is_cut))}\n{blocks.quoted(text)}"

    def _left_out(self, count: int) -> str:
        rest = self._remaining - count
        if not rest:
            return ""
        offset = self._layout.offset + count
        if self._found.query:
            return f"{rest} more match: offset={offset}"
        onward = "memory_get has them" if self._layout.is_pushed else f"offset={offset}"
        if listed := _references(self._found.hits[offset:], self._room // 12):
            return f"{rest} more left out ({listed}): {onward}"
        return f"{rest} more left out: {onward}"


def _block(heading: str, items: list[str]) -> str:
    if not items:
        return ""
    return heading + "\n" + "\n\n".join(items)


def _runs(rules: list[ShownRule]) -> list[list[ShownRule]]:
    """Neighbours under one heading share a label."""
    runs: list[list[ShownRule]] = []
    for shown in rules:
        if runs and _follows(runs[-1][-1], shown):
            runs[-1].append(shown)
        else:
            runs.append([shown])
    return runs


def _follows(earlier: ShownRule, later: ShownRule) -> bool:
    one, other = earlier.entry, later.entry
    same_place = one.file == other.file and one.passage.headings == other.passage.headings
    return same_place and other.position == one.position + 1 and earlier.applies_to == later.applies_to


def _references(hits: list[Hit], room: int) -> str:
    """One span for each rule file, then the notes' ids, as far as there is room."""
    starts: dict[str, int] = {}
    ends: dict[str, int] = {}
    ids = []
    for hit in hits:
        entry = hit.shown.entry
        if isinstance(entry, RuleEntry):
            path, passage = entry.file.path, entry.passage
            starts[path] = min(passage.start, starts.get(path, passage.start))
            ends[path] = max(passage.end, ends.get(path, 0))
        else:
            ids.append(entry.id)
    listed: list[str] = []
    for name in [f"{path}:{start}-{ends[path]}" for path, start in starts.items()] + ids:
        room -= len(name) + 2
        if room < 0:
            if listed:
                listed.append("…")
            break
        listed.append(name)
    return one_line(", ".join(listed))
