"""The check on rules that name a file which git saw go."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from mcp_memory.errors import GitFailed
from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.lint.wording import Surroundings, heads_a_log
from mcp_memory.repo.scope import holds, join, parent
from mcp_memory.rules.markdown import matches_with_lines
from mcp_memory.rules.sources import MARKDOWN
from mcp_memory.tuples import NamedTuple

_ENTRY_FILES = ("index", "__init__", "mod")
_PATH_IN_CODE = re.compile(r"`(?:\./)?([\w.@-]+(?:/[\w.@\[\]$-]+)+|[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5})/?(?::\d+)?`")


class _Mention(NamedTuple):
    rule_path: str
    line: int
    written: str
    beside: tuple[str, ...]  # all the paths in its paragraph
    rule_text: str
    is_supposed: bool
    is_to_be_made: bool


class _Past:
    """Where git cannot say, a mention counts as stale."""

    def __init__(self, checkout: Checkout) -> None:
        self._git = checkout.repo.git
        self._commits_of_lines = cache(self._git.commits_of_lines)
        self._times_emptied = cache(self._git.times_emptied)

    def explains(self, mention: _Mention, path: str) -> bool:
        """Whether the path comes and goes, as a folder of drafts does, or the author wrote with it already gone."""
        try:
            commit = self._commits_of_lines(mention.rule_path).get(mention.line)
            if commit and self._was_gone_at(commit, path):
                return True
            return self._times_emptied(path) > 1
        except GitFailed:
            return False

    def _was_gone_at(self, commit: str, path: str) -> bool:
        """Not if it was yet to come, as when a rule is committed just before the file that it names."""
        return not self._git.files_at(commit, [path]) and bool(self._git.last_commit_touching([path], up_to=commit))


def stale_references(checkout: Checkout) -> Iterator[Fault]:
    mentions = _mentions_of_missing_files(checkout)
    gone = missing.once_tracked(checkout, mentions)
    if not gone:
        return  # also where there is no git to ask
    past = _Past(checkout)
    reported: set[_Mention] = set()
    # Longest first, so that a mention is reported once, for the reading nearest its rule.
    for path in sorted(gone, key=len, reverse=True):
        if missing.is_ignored(checkout, path):
            continue
        new = missing.new_name(checkout, path)
        for mention in set(mentions[path]) - reported:
            reported.add(mention)
            fault = _fault(checkout, mention, path, new)
            yield fault._replace(named=path, is_advice=fault.is_advice or _is_meant(past, mention, path, new))


def _is_meant(past: _Past, mention: _Mention, path: str, new: str | None) -> bool:
    """An author who knows of a rename gives the new name too."""
    if mention.is_supposed or (mention.is_to_be_made and not new):
        return True
    if new and not _gives_new_name(mention, new):
        return False
    return past.explains(mention, path)


def _gives_new_name(mention: _Mention, new: str) -> bool:
    """In full anywhere in the rule, or by its end in the same paragraph."""
    if re.search(rf"(?<![\w./-]){re.escape(new)}(?![\w-])", mention.rule_text):
        return True
    return any(f"/{new}".endswith(f"/{other}") for other in mention.beside)


def _fault(checkout: Checkout, mention: _Mention, path: str, new: str | None) -> Fault:
    place = mention.rule_path, mention.line
    folder, ending = posixpath.splitext(path)
    inside = [other for other in checkout.paths if parent(other) == folder and other.endswith(ending)]
    only_moved = new == join(folder, posixpath.basename(path))
    if ending and inside and not only_moved and (not new or parent(new) == folder):
        # With an entry file it is still the same module, imported by the same name.
        has_an_entry = any(posixpath.basename(other).removesuffix(ending) in _ENTRY_FILES for other in inside)
        is_the_same = has_an_entry and ending not in MARKDOWN
        return Fault(*place, f"{path} is now a folder", f"Write {folder}/", subject=folder, is_advice=is_the_same)
    if new and missing.is_a_spoilt_rule_name(path, new):
        return Fault(*place, f"{path} was renamed", f"Rename {new} back, since clients skip it", subject=path)
    if new:
        return Fault(*place, f"{path} was renamed", f"Write {new}", subject=missing.move_of(path, new))
    lost = missing.first_missing(checkout, path)
    cause = f"{path} was deleted"
    if lost != path:
        cause += f", as was all of {lost}"
    fix = "Update the rule"
    meant = missing.namesake(checkout, path) if ending else None
    if meant and _is_near(meant, parent(path)):
        fix += f"; {meant} exists"
    return Fault(*place, cause, fix, subject=lost)


def _is_near(path: str, folder: str) -> bool:
    """Below the folder, or in one with a name from its path. Any other namesake is more likely a stranger."""
    is_below = bool(folder) and holds(folder, path)
    return is_below or posixpath.basename(parent(path)) in folder.split("/")


def _mentions_of_missing_files(checkout: Checkout) -> dict[str, list[_Mention]]:
    """Under each path that the mention could mean."""
    mentions = defaultdict(list)
    for rule in missing.prose_rules(checkout):
        for mention in _paths_in_code(rule):
            written = mention.written
            # Authors often give only the end of a path.
            namesakes = checkout.by_name.get(posixpath.basename(written), [])
            if any(f"/{path}".endswith(f"/{written}") for path in namesakes):
                continue
            places = [path for path in missing.readings(rule, written) if not missing.is_outside(path)]
            if any(os.path.lexists(checkout.repo.absolute(place)) for place in places):
                continue
            for place in places:
                mentions[place].append(mention)
    return mentions


def _paths_in_code(rule: Rule) -> Iterator[_Mention]:
    """Less those that the rule says are gone, and the labels of links, which `broken-link` judges by their targets."""
    for text, first_line in rule.document.prose(with_code=True):
        beside = tuple(_PATH_IN_CODE.findall(text))
        for found, line in matches_with_lines(_PATH_IN_CODE, text, first_line):
            around = Surroundings.around(found)
            if not text.startswith("](", found.end()) and not around.says_it_is_gone:
                # "Like `src/a.ts`" names a model to follow, but a path from nowhere in particular is only a sample.
                is_a_sample = around.gives_a_bad_example or (around.gives_an_example and found[1].startswith("../"))
                is_supposed = around.only_supposes or is_a_sample or _is_in_a_log(rule, line)
                yield _Mention(rule.file.real, line, found[1], beside, rule.text, is_supposed, around.says_to_make_it)


def _is_in_a_log(rule: Rule, line: int) -> bool:
    passages = [passage for passage in rule.file.passages if passage.start <= line <= passage.end]
    return any(heads_a_log(heading) for passage in passages for heading in passage.headings)
