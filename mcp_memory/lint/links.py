"""The check on Markdown links."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from mcp_memory.lint import missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.lint.fences import lines_meant_as_code
from mcp_memory.lint.places import from_git_root, from_project_root
from mcp_memory.lint.wording import Surroundings
from mcp_memory.repo.scope import parent
from mcp_memory.rules.markdown import matches_with_lines
from mcp_memory.tuples import NamedTuple

_LINK = re.compile(r"(?<![\w\]])\[[^\]\n]*\]\(\s*(<[^>\n]+>|(?:[^\s()]|\([^\s()]*\))+)(?:\s+\"[^\"]*\")?\s*\)")
_PATH_AS_LABEL = re.compile(r"\[`?([^\]\s`]+)`?\]\(")
_IN_A_HOME_FOLDER = re.compile(r"/(?:Users|home)/[^/]+/")
_STEPS_TO_A_HOME = 3
_HAS_FOLDER_OR_ENDING = re.compile(r"/|\.\w+$")
_URL_OR_PLACEHOLDER = re.compile(r"^[\w+-]+:|^//|^~|[<{$*\0]|\.\.\.|(?:^|/)path/to/")
_SITE_ROUTE = re.compile(r"/[^.]*")
_HOST_AND_PATH = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,3}/")
_EXAMPLES_LABEL = re.compile(r"(?i)\W*(?:good|bad|right|wrong|(?:in)?correct) examples?\b")
_LINE_NUMBERS = re.compile(r":\d+(?:[-:]\d+)?$")


class _Link(NamedTuple):
    rule: Rule
    line: int
    written: str
    places: list[str]  # where it could lead
    is_example: bool
    is_supposed: bool  # an example may still name a file that has moved; this names none


def broken_links(checkout: Checkout) -> Iterator[Fault]:
    broken = []
    for rule in missing.prose_rules(checkout):
        for link in _links_to_files(checkout, rule):
            if not any(missing.may_exist(checkout, place) for place in link.places):
                broken.append(link)
    gone = missing.once_tracked(checkout, (place for link in broken for place in link.places))
    for link in broken:
        fault = _fault(checkout, link, gone)
        yield fault._replace(is_advice=fault.is_advice or link.is_supposed)


def _fault(checkout: Checkout, link: _Link, gone: set[str]) -> Fault:
    target = next((place for place in link.places if place in gone), link.places[0])
    fault = Fault(link.rule.file.real, link.line, f"The link to {link.written} names no file", "Correct or remove it")
    if target in gone and (new := missing.new_name(checkout, target)):
        return fault._replace(fix=f"It is now {new}", subject=missing.move_of(target, new))
    if _HOST_AND_PATH.match(link.written):
        return fault._replace(fix="If it is a web address, write https:// before it")
    if _IN_A_HOME_FOLDER.match(link.written):
        return _on_one_machine(checkout, link, fault)
    meant = missing.namesake(checkout, target) if posixpath.splitext(target)[1] else None
    subject = _subject(checkout, link, target, gone, meant)
    if meant:
        return fault._replace(fix=f"{fault.fix}; {meant} exists", subject=subject, is_advice=link.is_example)
    if target in gone:
        return fault._replace(subject=subject)
    is_stock = checkout.is_copied_for_many_clients(link.rule.file.real)
    return fault._replace(subject=subject, is_advice=is_stock or _may_mean_no_file_here(checkout, link))


def _on_one_machine(checkout: Checkout, link: _Link, fault: Fault) -> Fault:
    """All links into one person's checkout are one fault. An agent reads the label too, which may be right."""
    steps = link.written.split("/")
    endings = ["/".join(steps[start:]) for start in range(_STEPS_TO_A_HOME, len(steps))]
    # A bare name could be any file's, unless only the checkout's own folder stands between it and the home.
    is_in_the_root = len(steps) == _STEPS_TO_A_HOME + 2
    own = next(filter(checkout.has, endings if is_in_the_root else endings[:-1]), None)
    if own is None:
        return fault._replace(fix="It is a path on one machine. Correct or remove it", subject=link.written)
    fault = fault._replace(subject="/".join(steps[:_STEPS_TO_A_HOME]))
    labels = _PATH_AS_LABEL.findall(link.rule.text.split("\n")[link.line - 1])
    is_labelled = any(own in missing.readings(link.rule, label) for label in labels)
    relative = posixpath.relpath(own, parent(link.rule.file.real) or ".")
    return fault._replace(fix=f"It is a path on one machine. Link to {relative}", is_advice=is_labelled)


def _subject(checkout: Checkout, link: _Link, target: str, gone: set[str], meant: str | None) -> str:
    """Links with one subject are one fault, as are all those into one absent folder."""
    absent = missing.first_missing(checkout, target)
    if meant and absent == target:
        return meant
    if link.rule.is_in_rule_folder and target not in gone:
        # Rules that link to what was never here were copied from another project.
        return f"/{link.rule.dialect.name}/{link.rule.base}"
    return absent


def _may_mean_no_file_here(checkout: Checkout, link: _Link) -> bool:
    """As an example does, a web page, a folder that may be made one day, or a file of a checkout beside this one."""
    has_ending = bool(posixpath.splitext(link.written)[1])
    return link.is_example or not has_ending or missing.is_outside(from_git_root(checkout.repo, link.places[0]))


def _links_to_files(checkout: Checkout, rule: Rule) -> Iterator[_Link]:
    for target, line, is_example, is_supposed in _targets(rule):
        if written := _linked_path(target):
            places = missing.readings(rule, written)
            if written.startswith("/"):
                places.append(from_project_root(checkout.repo, written))
            yield _Link(rule, line, written, places, is_example, is_supposed)


def _targets(rule: Rule) -> Iterator[tuple[str, int, bool, bool]]:
    """Each with its line, whether it is given as an example, and whether it is only supposed."""
    for target, line in rule.document.link_definitions():
        yield target, line, False, False
    templates = lines_meant_as_code(rule.text)
    for text, first_line in rule.document.prose():
        for link, line in matches_with_lines(_LINK, text, first_line):
            around = Surroundings.around(link)
            is_example = around.gives_an_example or bool(_EXAMPLES_LABEL.match(text))
            is_planned = around.says_it_is_planned
            yield link[1].strip("<>"), line, is_example, around.only_supposes or is_planned or line in templates


def _linked_path(target: str) -> str | None:
    """None for a link to anything but a file."""
    # Cursor writes `mdc:` before a path, and its rules get copied into other tools' files.
    target = target.removeprefix("mdc:")
    written = _LINE_NUMBERS.sub("", unquote(target.partition("#")[0].partition("?")[0]))
    if not _HAS_FOLDER_OR_ENDING.search(written):
        return None
    if _URL_OR_PLACEHOLDER.search(written) or _SITE_ROUTE.fullmatch(written):
        return None
    return written
