"""The check on credentials.

Screening refuses a note on suspicion, which costs its author a rewording. A finding fails a build, and rule files are
full of logins for local services. So in a rule, what opens nothing beyond a developer's machine is only advice.
"""

import re
from collections.abc import Iterator

from mcp_memory.errors import GitFailed, ProblemCode
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.notes import credentials, evidence
from mcp_memory.notes.credentials.randomness import is_random
from mcp_memory.notes.credentials.tokens import OF_NO_KNOWN_PROVIDER

_FIX = "Name where it is kept instead, and rotate it if it is real"
_MIN_GENERATED_CHARS = 16
_HOST_AFTER_A_LOGIN = re.compile(r"[^\s@/]*@(?:tcp\()?(\[::1\]|[\w.-]+)")
# A name without a dot is a container's. The endings are reserved for examples and private use.
_LOCAL_HOST = re.compile(r"[^.]+|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal|.*\.(?:localhost|local|test|example)")
_NAMES_THIS_MACHINE = re.compile(r"\blocalhost\b|\b127\.0\.0\.1\b")
_ACCOUNT_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}")  # of a blockchain's "token"; a private key has 64 digits
_ID_WITH_AN_ADDRESS = re.compile(rf"\w{_ACCOUNT_ADDRESS.pattern}\b")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LEFT_OUT_PART = re.compile(r"\.<[a-z_ -]+>|\.\.\.|…")
_CALLED_A_SPECIMEN = re.compile(
    r"(?i)(?<!\S)(?:#|//) \W*(?:an? )?"
    r"(?:(?:fake|dummy|mock)\b|(?:test|example|sample) (?:key|token|secret|password|value))"
)
_WORD_FOR_A_SECRET = re.compile(r"(?i)key|token|secret|pass|pwd|auth|bearer|credential|log ?in")
_LINES_OF_CONTEXT = 4
_ESCAPED_VARIABLE = re.compile(r"\$\$[A-Z_][A-Z0-9_]*")  # as a Makefile or a Compose file writes one


def secrets(checkout: Checkout) -> Iterator[Fault]:
    for problem in checkout.note_problems:
        if problem.code == ProblemCode.CREDENTIAL:
            yield Fault.of(problem)
    for rule in checkout.texts:
        yield from _in_rule(checkout, rule)


def _in_rule(checkout: Checkout, rule: Rule) -> Iterator[Fault]:
    lines = rule.text.split("\n")
    # These are sought in the whole text, since a private key spans lines.
    tokens = {found.line: found.kind for found in credentials.by_form(rule.text)}
    for number, line in enumerate(lines, 1):
        if number in tokens:
            # All private keys start with the same line, so the next is part of the subject.
            fault = _fault(rule, number, tokens[number], subject="".join(lines[number - 1 : number + 1]))
            is_an_id = tokens[number] == OF_NO_KNOWN_PROVIDER and _is_an_id(lines, number)
            yield fault._replace(is_advice=is_an_id)
            continue
        for suspect in credentials.by_place(line):
            is_harmless = _is_harmless(checkout, rule, number, suspect.value, line)
            yield _fault(rule, number, suspect.kind, subject=suspect.value)._replace(is_advice=is_harmless)


def _fault(rule: Rule, line: int, kind: str, subject: str) -> Fault:
    return Fault(rule.file.real, line, f"This line seems to hold a credential ({kind})", _FIX, subject=subject)


def _is_an_id(lines: list[str], number: int) -> bool:
    """Many ids look like keys, so a key takes a word on this line or just above."""
    if _ID_WITH_AN_ADDRESS.search(lines[number - 1]):
        return True
    return not any(map(_WORD_FOR_A_SECRET.search, lines[max(0, number - _LINES_OF_CONTEXT) : number]))


def _is_harmless(checkout: Checkout, rule: Rule, number: int, value: str, line: str) -> bool:
    before, _, after = line.partition(value)
    if "://" in before and (host := _HOST_AFTER_A_LOGIN.match(after)):
        return bool(_LOCAL_HOST.fullmatch(host[1]) or re.search(r"(?:^|\.)example\.\w+$", host[1]))
    if _LEFT_OUT_PART.search(value + after.partition(" ")[0]) or _is_a_specimen(rule, number):
        return True
    if _ACCOUNT_ADDRESS.fullmatch(value) or _ESCAPED_VARIABLE.fullmatch(value):
        return True
    if _UUID.fullmatch(value) and not _WORD_FOR_A_SECRET.search(line):
        return True
    if len(value) >= _MIN_GENERATED_CHARS and is_random(value):
        return _is_an_example_in_the_code(checkout, value)
    # A chosen password that a seed script, a test or a compose file also holds is a published default.
    return _is_sample_code(rule, number) or _is_about_this_machine(rule, number) or bool(_code_with(checkout, value))


def _is_a_specimen(rule: Rule, number: int) -> bool:
    """By a comment on its line of sample code, or on the line above."""
    lines = rule.text.split("\n")[max(0, number - 2) : number]
    return any(map(_CALLED_A_SPECIMEN.search, lines)) and _is_sample_code(rule, number)


def _is_sample_code(rule: Rule, number: int) -> bool:
    prose = rule.document.prose(with_code=True)
    return not any(first <= number <= first + text.count("\n") for text, first in prose)


def _is_about_this_machine(rule: Rule, number: int) -> bool:
    for passage in rule.file.passages:
        if passage.start <= number <= passage.end:
            return bool(_NAMES_THIS_MACHINE.search(passage.text))
    return False


def _is_an_example_in_the_code(checkout: Checkout, value: str) -> bool:
    """As an API's description gives one. A real key is often in the code too, so that alone says nothing."""
    example = re.compile(rf"(?i:\bexamples?)\W{{1,20}}{re.escape(value)}")
    return any(example.search(evidence.read(checkout.repo, path) or "") for path in _code_with(checkout, value))


def _code_with(checkout: Checkout, value: str) -> list[str]:
    try:
        holders = checkout.repo.git.files_of_types_with([value], [""])
    except GitFailed:
        return []
    others = set(holders).difference(rule.file.real for rule in checkout.rules)
    return [path for path in others if checkout.has(path) and not path.endswith((".md", ".mdc"))]
