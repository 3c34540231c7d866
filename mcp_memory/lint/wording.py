"""What the sentence around a path says of it. Only English is read; git's history speaks for other languages."""

import re

from mcp_memory.tuples import NamedTuple

_END_OF_SENTENCE = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;](?:\s|$)")
_CODE_SPAN = re.compile(r"`[^`]*`")
_DONE_AWAY = r"(?:removed|deleted|dropped|gone|retired|renamed|moved|replaced|merged|split|superseded)"
# These end just before the path, or before a list of paths.
_GONE_BEFORE = re.compile(
    rf"""(?ix) \b(?: no | former(?:ly)? | previously | old | was | instead\ of | replace[sd] | {_DONE_AWAY}(?:\ from)?
        | no\ longer\b.* | used\ to\b.* | (?:not|n't|never)\ (?:re-?)?(?:create|add|introduce|restore) )
    (?:\W|\b(?:the|an?|or|and|more)\b)*$"""
)
# These start just after it.
_GONE_AFTER = re.compile(
    rf"""(?ix) (?:\W|\b(?:or|and|file|folder|directory|module|script|which|that|it)s?\b)*
    (?: (?:(?:was|were|is|are|has|have|been|now|since|got)\ )* {_DONE_AWAY}\b
      | (?:(?:is|are)\ )?no\ longer | (?:does|do)(?:\ not|n't)\ exist | used\ to\ (?:be|hold|live) )"""
)
_EXAMPLE_BEFORE = re.compile(r"(?i)\b(?:examples?\W*:|for\ example|e\.g\.|such\ as|like)\W*$")
# The sentence is there to show a form, or does not claim that the file exists.
_SUPPOSING = re.compile(
    r"(?i)^\W*examples?\W*:|\b(?:hypothetical|(?:might|(?:if|assuming) (?:it|one|they)) exists?)\b"
    r"|\b(?:is|are|all|now) (?:wrong|outdated|obsolete|out of date)\b"
)
_PLANNED = re.compile(r"(?i)\b(?:planned|tbd|todo|wip|coming soon|not yet|(?:to|will) be (?:created|written|added))\b")
_MAKING_BEFORE = re.compile(
    r"(?i)\b(?:(?:re)?(?:creat|generat|produc)(?:e|es|ing)"
    r"|(?:writ(?:es?|ten)|save[sd]?|outputs?)(?: \w+){,2} (?:in)?to)"
    r"(?:[^\w:|]|\b(?:an?|the|new|file|at|in)\b)*$"
)
# The whole heading, since "Updating the changelog" heads a rule. A date or a remark may follow.
_HEADING_OF_A_LOG = re.compile(
    r"""(?ix) [\W\d]* (?: change\ ?log | (?:recent|latest)\ (?:changes|updates|work)
        | (?:change|version|session|update)\ history | (?:work|session|progress)\ log
        | (?:recently\ )?completed(?:\ \w+)? | files\ (?:changed|modified|created)(?:\W+(?:and\ )?\w+ed)? )
    (?: [\W\d]* | \ ?[(:—-].* )"""
)
_WARDING_OFF = re.compile(r"(?i)\b(?:not|never|avoid|prevents?|forbid(?:s|den)?)\b|n't\b")


class Surroundings(NamedTuple):
    """The words on each side of a mention. Other code spans are blanked."""

    before: str
    after: str

    @classmethod
    def around(cls, found: re.Match[str]) -> "Surroundings":
        before = _END_OF_SENTENCE.split(_plain(found.string[: found.start()]))[-1]
        after = _END_OF_SENTENCE.split(_plain(found.string[found.end() :]))[0]
        return cls(before, after)

    @property
    def says_it_is_gone(self) -> bool:
        return bool(_GONE_BEFORE.search(self.before) or _GONE_AFTER.match(self.after))

    @property
    def only_supposes(self) -> bool:
        return bool(_SUPPOSING.search(f"{self.before} {self.after}"))

    @property
    def says_to_make_it(self) -> bool:
        return bool(_MAKING_BEFORE.search(self.before))

    @property
    def says_it_is_planned(self) -> bool:
        return bool(_PLANNED.search(self.after))

    @property
    def gives_a_bad_example(self) -> bool:
        """What must not be there is rightly absent. An earlier clause may ward off something else."""
        lead = _EXAMPLE_BEFORE.search(self.before)
        if lead is None:
            return False
        clause = self.before[: lead.start()].rstrip(", (").rpartition(",")[2]
        return bool(_WARDING_OFF.search(clause))

    @property
    def gives_an_example(self) -> bool:
        return bool(_EXAMPLE_BEFORE.search(self.before))


def heads_a_log(heading: str) -> bool:
    """What stands below it was true on its day, and is not kept up."""
    return bool(_HEADING_OF_A_LOG.fullmatch(heading))


def _plain(text: str) -> str:
    return " ".join(_CODE_SPAN.sub("``", text).split())
