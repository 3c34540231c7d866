"""What the wording of a heading or an entry shows. It knows English only."""

import re

from mcp_memory.intake.sources.page import bare

_PART_WORDS = (
    r"problem|issue|symptom|error|mistake|context|background|cause|root cause|diagnosis|reason|why|fix|solution"
    r"|resolution|workaround|correction|prevention|lesson|rule|takeaway|example|decision|rationale|consequence"
    r"|implication|impact|status|verification|step|detail|result|pattern|trigger|wrong|correct|option|date"
)
_PART = re.compile(
    rf"(?:the |possible |common |likely |quick |key )?(?:{_PART_WORDS})(?:e?s)?(?: message| learned)?"
    r"|what (?:happened|went wrong|to do)|why (?:this|it) \w+|how to (?:fix|apply|avoid|prevent)(?: it)?"
)
_LABEL = re.compile(r"[^:\n]{2,30}(?=:)")
_ADVICE = re.compile(
    r"(?i)\b(?:always|never|must|should|do not|don't|avoid|prefer|instead|because|otherwise|unless|cannot|can't"
    r"|caused?|make sure|requires?)\b"
)
_WORK = (
    r"(?:added|built|completed|created|deployed|finished|fixed|implemented|merged|migrated|refactored|released"
    r"|removed|renamed|reviewed|shipped|upgraded|worked on)"
)
_WORK_BEFORE_A_DAY = re.compile(rf"(?i)\b{_WORK}(?: on)?[ (]+\d{{4}}-\d\d-\d\d")
_WORK_AFTER_A_DAY = re.compile(rf"(?i)\W*\d{{4}}-\d\d-\d\d\W+{_WORK}\b")
_REPORT = re.compile(rf"(?i)[\W\d]*(?:(?:we|i) )?{_WORK}\b|.*\b(?:was|were|ha(?:s|ve) been) (?:\w+ly )?{_WORK}\b")
_PROGRESS = re.compile(
    r"(?:\w+ )?(?:statistics|to ?dos?|roadmap|backlog)|(?:current|project|overall) (?:status|focus|work)"
    r"|(?:\w+ ){0,2}(?:implementation|completion) status|(?:\w+ )?next (?:steps|actions|up)|progress (?:log|tracking)"
    r"|(?:\w+ )?(?:recent|latest) (?:changes|work|activity|updates)|last updated|change ?log"
    r"|(?:completed|pending|open|remaining|outstanding|planned|upcoming) (?:tasks|work|features|items)"
    r"|future (?:\w+ )?(?:vision|work|plans?|enhancements|improvements|features|decisions(?: to \w+)?)"
    r"|(?:(?:current|project|overall|recent|development|implementation|migration|task|sprint|(?:work )?in) )?progress"
    r"|(?:version|revision|update) history|accomplishments|success metrics(?: for \w+)?"
    r"|files? (?:changes|changed|modified|created)|(?:changed|modified) files"
)
_STAGE = re.compile(r"(?i)\W*(?:phase|sprint|milestone|stage|week) ?\d")
_SCHEDULE = re.compile(r"(?i)\b(?:(?:weeks?|days?|sprint) \d|\d (?:weeks?|days)\b|q[1-4]\b|in progress|not started)")
_ASIDE = re.compile(r"\([^()]*\)")


def names_progress(heading: str) -> bool:
    return bool(_PROGRESS.fullmatch(bare(_ASIDE.sub("", heading))))


def names_a_scheduled_stage(heading: str) -> bool:
    """Without a time, "Phase 2" may be a step of the program itself."""
    return bool(_STAGE.match(heading) and _SCHEDULE.search(heading))


def names_a_part(name: str) -> bool:
    """Whether a bare heading or label names a part of one lesson, as "fix" does."""
    return bool(_PART.fullmatch(name))


def label_of(text: str) -> str:
    """The few words before the colon that a text opens with, bare."""
    label = _LABEL.match(text)
    return bare(label[0]) if label else ""


def gives_advice(text: str) -> bool:
    return bool(_ADVICE.search(text))


def reports_work(line: str) -> bool:
    return bool(_REPORT.match(line))


def tells_of_work(text: str) -> bool:
    """Whether an entry says what was done on a day, as "Checkout reviewed 2026-03-02:" does, and draws no lesson."""
    first, *others = text.split("\n")
    if any(names_a_part(label_of(line)) for line in others if not line.startswith(("-", "* ", " "))):
        return False
    if first.rstrip("*_ ").endswith(":") and _WORK_BEFORE_A_DAY.search(first):
        return not gives_advice(first)
    return bool(_WORK_AFTER_A_DAY.match(first)) and not gives_advice(text)
