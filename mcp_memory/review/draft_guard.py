"""From a rule that keeps being broken to a guard that blocks it."""

import json
import re
from collections.abc import Mapping

from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Refusal, Unreadable, WrongCall
from mcp_memory.guards.definitions import GUARDS_FILE
from mcp_memory.guards.prohibitions import SPAN, forbidden_in, sentences_in
from mcp_memory.index.entries import NoteEntry, RuleEntry
from mcp_memory.notes.ids import is_id
from mcp_memory.notes.record import Kind
from mcp_memory.repo.scope import Scope, holds, join
from mcp_memory.review import code_rules, records
from mcp_memory.review.results import Blocked
from mcp_memory.tuples import NamedTuple
from mcp_memory.workspace import Workspace

_ONE_BEFORE_ANOTHER = re.compile(rf"{SPAN}[^`.]{{0,40}}\bbefore\b[^`.]{{0,40}}{SPAN}")
_WAS_RUN = re.compile(r"\b[Rr]an ([a-z][\w-]* [a-z][\w-]*)")
REASON_CHARS = 200
_NAME_WORDS = 4


class _Broken(NamedTuple):
    """The rule or note that was broken."""

    text: str
    scope: Scope


def violations_of(workspace: Workspace, violates: str | None) -> list[NoteEntry]:
    current = [record.entry for record in records.everything(workspace).records if record.is_current]
    return [entry for entry in current if entry.note.kind == Kind.VIOLATION and entry.note.violates == violates]


def draft_guard(workspace: Workspace, entry: NoteEntry, given: Blocked) -> Patch:
    cases = violations_of(workspace, entry.note.violates)
    broken = _broken(workspace, entry.note.violates or "") or _Broken("", entry.scope)
    blocked, what = _what_to_block(given, broken.text, "\n".join(case.note.text for case in cases))
    # A guard on commands needs a folder to run in, which a rule's glob need not be.
    folders = sorted({pattern.prefix for pattern in broken.scope if not pattern.negated})
    # A rule names paths from its own folder.
    if blocked.edit and not given.edit and len(folders) == 1 and not holds(folders[0], blocked.edit):
        blocked = blocked._replace(edit=join(folders[0], blocked.edit))
    patch = Patch.of(GUARDS_FILE, workspace.repo.absolute(GUARDS_FILE))
    judges_content = bool(blocked.adds or blocked.adds_code)
    fields = {
        "scope": None if blocked.edit or judges_content else scope_value(folders),
        **blocked._asdict(),
        "reason": (_sentence_about(what, broken.text) or entry.note.title)[:REASON_CHARS],
    }
    if judges_content and not blocked.edit:
        fields["edit"] = code_rules.files_of(broken.scope, workspace.repo.tree.files())
    keys = toml_keys(fields)
    # A promotion that was cut short has written it already.
    if re.search(rf"(?m)^id = .*\n{re.escape(keys)}", patch.text):
        return patch
    days = ", ".join(sorted({case.note.created for case in cases}))
    comment = " ".join(f"# {entry.note.violates} was broken on {days}.".split())
    return patch.appending(f'{comment}\n[[guard]]\nid = "{_free_name(what, entry, patch.text)}"\n{keys}')


def toml_keys(fields: Mapping[str, object]) -> str:
    return "".join(f"{key} = {_as_toml(value)}\n" for key, value in fields.items() if value)


def _as_toml(value: object) -> str:
    """A regular expression is easier to read without doubled backslashes."""
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)


def _what_to_block(given: Blocked, rule: str, accounts: str) -> tuple[Blocked, str]:
    """And the words by which the rule names it."""
    if given.command and given.edit:
        raise WrongCall("Give --command or --edit, not both.")
    if content := given.adds_code or given.adds:
        _check_content(given)
        return given, max(re.findall(r"[\w.]+", re.sub(r"\\\w|\$[A-Z_]+|\\", "", content)), key=len, default="").strip(
            "."
        )
    if given.command or given.edit:
        return given, given.command or given.edit or ""
    if ordered := _ONE_BEFORE_ANOTHER.search(rule):
        return Blocked(command=ordered[2], requires=given.requires or ordered[1]), ordered[2]
    what = _forbidden(rule, accounts)
    if what is None:
        options = '--command "...", --edit GLOB, --adds REGEX or --adds-code PATTERN'
        raise Refusal(f"Neither the rule nor its violations name what to block. Add {options}.")
    return _guess(what, _sentence_about(f"`{what}`", rule) or "")._replace(requires=given.requires), what


def _check_content(given: Blocked) -> None:
    if given.command:
        raise WrongCall("--adds and --adds-code are about files. Leave out --command.")
    if given.adds:
        from mcp_memory.guards.content import expressions

        try:
            expressions.check(given.adds)
        except Unreadable as error:
            raise WrongCall(f"The guard {error}.") from None


def _forbidden(rule: str, accounts: str) -> str | None:
    """What the rule forbids, preferring what the violations mention too."""
    forbidden = forbidden_in(rule)
    candidates: list[str] = [span for span in forbidden if span in accounts]
    candidates += forbidden + re.findall(SPAN, accounts) + _WAS_RUN.findall(accounts)
    return next(iter(candidates), None)


def _guess(what: str, sentence: str) -> Blocked:
    if content := code_rules.as_content(what, sentence):
        return content
    if " " not in what and re.search(r"/|\*|\.\w+$", what):
        return Blocked(edit=what)
    return Blocked(command=what)


def guard_name(what: str) -> str:
    return "no-" + "-".join(re.findall(r"[a-z0-9]+", what.lower())[:_NAME_WORDS])


def _free_name(what: str, entry: NoteEntry, guards: str) -> str:
    name = guard_name(what)
    if f'"{name}"' in guards:
        return f"{name}-{entry.id[2:6]}"
    return name


def scope_value(folders: list[str]) -> str | list[str] | None:
    if "" in folders:
        return None
    if len(folders) == 1:
        return folders[0]
    return folders


def _sentence_about(what: str, rule: str) -> str | None:
    for sentence in sentences_in(rule):
        if what in sentence:
            return sentence
    return None


def _broken(workspace: Workspace, violates: str) -> _Broken | None:
    if is_id(violates):
        record = records.maybe(workspace, violates)
        return record and _Broken(record.entry.body, record.entry.scope)
    path, _, lines = violates.rpartition(":")
    passages = [entry for entry in workspace.index.rules() if entry.file.path == path]
    if not passages:
        return None
    numbers = list(map(int, re.findall(r"\d+", lines))) or [0]
    first, last = numbers[0], numbers[-1]
    # The file may have changed since, so the nearest passage stands in.
    rule = min(passages, key=lambda entry: max(entry.passage.start - first, first - entry.passage.end))
    return _Broken(_cited_lines(rule, first, last), rule.scope)


def _cited_lines(rule: RuleEntry, first: int, last: int) -> str:
    passage = rule.passage
    if not passage.start <= first <= passage.end:
        return rule.body
    cited = passage.text.split("\n")[first - passage.start : last + 1 - passage.start]
    return rule._replace(passage=passage._replace(text="\n".join(cited))).body
