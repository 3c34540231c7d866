"""The check on Markdown links."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from mcp_memory.lint import copies, missing
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.lint.fences import lines_meant_as_code
from mcp_memory.lint.places import from_git_root, from_project_root
from mcp_memory.lint.wording import Surroundings
from mcp_memory.rules.markdown import matches_with_lines
from mcp_memory.tuples import NamedTuple

_LINK = re.compile(r"(?<![\w\]])\[[^\]\n]*\]\(\s*(<[^>\n]+>|(?:[^\s()]|\([^\s()]*\))+)(?:\s+\"[^\"]*\")?\s*\)")
_PATH_AS_LABEL = re.compile(r"\[`?([^\]\s`]+)`?\]\(")
_IN_A_HOME_FOLDER = re.compile(r"/(?:Users|home)/[^/]+/")
_STEPS_TO_A_HOME = 3
_FROM_THE_ROOT = ("mdc:", "/")
_HAS_FOLDER_OR_ENDING = re.compile(r"/|\.\w+$")
_URL_OR_PLACEHOLDER = re.compile(r"^[\w+-]+:|^//|^~|[<{$*\0]|\.\.\.|(?:^|/)path/to/")
_SITE_ROUTE = re.compile(r"/[^.]*")
_HOST_AND_PATH = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,3}/")
_EXAMPLES_LABEL = re.compile(r"(?i)\W*(?:good|bad|right|wrong|(?:in)?correct) examples?\b")
_LINE_NUMBERS = re.compile(r":\d+(?:[-:]\d+)?$")


class _Given(NamedTuple):
    """A link's target, and how the rule speaks of it."""

    target: str
    line: int
    is_example: bool = False
    is_supposed: bool = False  # an example may still name a file that has moved; this names none
    is_planned: bool = False


class _Link(NamedTuple):
    rule: Rule
    given: _Given
    written: str
    places: list[str]  # where it could lead


def broken_links(checkout: Checkout) -> Iterator[Fault]:
    broken = []
    for rule in missing.prose_rules(checkout):
        for link in _links_to_files(checkout, rule):
            if not any(missing.may_exist(checkout, place) for place in link.places):
                broken.append(link)
    gone = missing.once_tracked(checkout, (place for link in broken for place in link.places))
    for link in broken:
        fault = _fault(checkout, link, gone)
        is_yet_to_come = link.given.is_planned and gone.isdisjoint(link.places)
        is_advice = fault.is_advice or link.given.is_supposed or is_yet_to_come
        yield fault._replace(named=link.written, is_advice=is_advice)


def _fault(checkout: Checkout, link: _Link, gone: set[str]) -> Fault:
    target = next((place for place in link.places if place in gone), link.places[0])
    cause = f"The link to {link.written} names no file"
    fault = Fault(link.rule.file.real, link.given.line, cause, "Correct or remove it")
    if target in gone and (new := missing.new_name(checkout, target)):
        return fault._replace(fix=f"It is now {_as_seen_from(link, new)}", subject=missing.move_of(target, new))
    if _HOST_AND_PATH.match(link.written):
        return fault._replace(fix="If it is a web address, write https:// before it")
    if _IN_A_HOME_FOLDER.match(link.written):
        return _on_one_machine(checkout, link, fault)
    meant = missing.namesake(checkout, target) if posixpath.splitext(target)[1] else None
    subject = _subject(checkout, link, target, gone, meant)
    if meant:
        fix = f"{fault.fix}; {_as_seen_from(link, meant)} exists"
        return fault._replace(fix=fix, subject=subject, is_advice=link.given.is_example)
    if target in gone:
        return fault._replace(subject=subject)
    respellings = (path for place in link.places for path in missing.respellings(checkout, place))
    if respelt := next(filter(checkout.has, respellings), None):
        fault = fault._replace(fix=f"{fault.fix}; {_as_seen_from(link, respelt)} exists")
    is_stock = not respelt and bool(copies.for_many_clients(checkout, link.rule.file.real))
    return fault._replace(subject=subject, is_advice=is_stock or _may_mean_no_file_here(checkout, link))


def _as_seen_from(link: _Link, path: str) -> str:
    relative = missing.from_rule(link.rule, path)
    if relative == path or link.given.target.startswith(_FROM_THE_ROOT):
        return path
    return f"{path} ({relative} from here)"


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
    labels = _PATH_AS_LABEL.findall(link.rule.text.split("\n")[link.given.line - 1])
    is_labelled = any(own in missing.readings(link.rule, label) for label in labels)
    relative = missing.from_rule(link.rule, own)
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
    return link.given.is_example or not has_ending or missing.is_outside(from_git_root(checkout.repo, link.places[0]))


def _links_to_files(checkout: Checkout, rule: Rule) -> Iterator[_Link]:
    for given in _targets(rule):
        if written := _linked_path(given.target):
            places = missing.readings(rule, written)
            if written.startswith("/"):
                places.append(from_project_root(checkout.repo, written))
            yield _Link(rule, given, written, places)


def _targets(rule: Rule) -> Iterator[_Given]:
    for target, line in rule.document.link_definitions():
        yield _Given(target, line)
    templates = lines_meant_as_code(rule.text)
    for text, first_line in rule.document.prose():
        for link, line in matches_with_lines(_LINK, text, first_line):
            around = Surroundings.around(link)
            is_example = around.gives_an_example or bool(_EXAMPLES_LABEL.match(text))
            is_supposed = around.only_supposes or line in templates
            yield _Given(link[1].strip("<>"), line, is_example, is_supposed, around.says_it_is_planned)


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
