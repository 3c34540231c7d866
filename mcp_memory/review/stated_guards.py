"""Guards for what the rules forbid outright. A sentence with any condition is left to a reader who understands it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Refusal, Unreadable
from mcp_memory.guards import definitions
from mcp_memory.guards.definitions import GUARDS_FILE, Action
from mcp_memory.guards.prohibitions import SPAN, Sentence, is_guarded, sentences_of
from mcp_memory.repo.globs import note_scope
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Scope, Target, covers, join, match
from mcp_memory.review import code_rules
from mcp_memory.review.draft_guard import REASON_CHARS, guard_name, scope_value, toml_keys
from mcp_memory.review.results import StatedGuard
from mcp_memory.text.characters import one_line
from mcp_memory.workspace import Workspace

_REFUSAL = r"(?:never|do not|don['’]t|must not)"
_OUTRIGHT = re.compile(
    rf"(?i)(?:^\W*|[;—–]\s*|\s-+\s)(?:you (?:must |should )?)?{_REFUSAL} (?:ever |manually |directly )?(?:hand-)?"
    r"(?P<verb>run|use|call|import|edit|modify|touch) (?:(?:anything|files) (?:under|in) )?"
    r"(?P<names>`[^`]+`(?:(?:,? or|,? nor|,) (?:deprecated )?`[^`]+`)*)"
    r"(?P<manner> directly| manually| by hand)?"
    r"(?:[.!]?$|\s*[;—–]|:\s|\s-+\s|,? (?:as it|because|since)\b|, (?:always )?use\b| \((?:deprecated|use|it)\b)"
)
_CONDITION = re.compile(r"(?i)\b(?:unless|except|exceptions?|if|when|whenever|while|until|without|only for)\b")
_EXCEPTION = re.compile(r"(?i)\b(?:unless|except|exceptions?)\b")
_COMMAND = re.compile(r"(?:\./)?[a-z][\w./-]*(?: [\w@:./=-]+)*")
_KEYWORDS = re.compile(r"(?:import|from|export|as|new|async|await|const|let|var|use|using|return|throw|catch|type)\b")
_EDITING = ("edit", "modify", "touch")

_Fields = dict[str, object]


def stated_guards(workspace: Workspace) -> list[StatedGuard]:
    """Those that the team's rules state and no guard holds yet. Commands come first, then the widest rules."""
    repo = workspace.repo
    guards = definitions.current(repo).guards
    rules = [rule for rule in workspace.index.rules() if rule.file.is_automatic and not rule.file.personal]
    rules = [rule for rule in rules if "`" in rule.body and re.search(_REFUSAL, rule.body, re.IGNORECASE)]
    drafter = _Drafter(repo)
    taken = {guard.id for guard in guards}
    found = []
    reach: defaultdict[str, list[Scope]] = defaultdict(list)  # of the rules that forbid each thing
    for sentence in sorted(sentences_of(rules), key=_narrowness):
        scope = sentence.rule.scope
        for what, fields in drafter.drafts(sentence):
            wider = reach[str(fields["edit"]) if _kind(fields) == "edit" else what]
            is_repeated = any(all(covers(other, pattern) for pattern in scope) for other in wider)
            wider.append(scope)
            if is_repeated or is_guarded(sentence._replace(text=f"Never `{what}`"), guards):
                continue
            name = _free(guard_name(what), taken)
            reason = one_line(f"{sentence.text} {_what_follows(sentence)}", REASON_CHARS)
            table = toml_keys({"id": name, **fields, "reason": reason})
            toml = f"# From {one_line(sentence.reference)}\n[[guard]]\n{table}"
            found.append(StatedGuard(name, _kind(fields), what, sentence.reference, toml))
    return sorted(found, key=lambda guard: guard.kind != "command")


def with_guards(repo: Repo, guards: Sequence[StatedGuard]) -> Patch:
    for problem in definitions.current(repo).problems:
        raise Refusal(f"{GUARDS_FILE} {problem.cause}. Mend it first: `mcp-memory lint` says how.")
    patch = Patch.of(GUARDS_FILE, repo.absolute(GUARDS_FILE))
    for guard in guards:
        patch = patch.appending(guard.toml)
    return patch


class _Drafter:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._files = cache(repo.tree.files)
        self._code_of = cache(self._find_code_of)

    def drafts(self, sentence: Sentence) -> Iterator[tuple[str, _Fields]]:
        order = _OUTRIGHT.search(sentence.text)
        if not order or _CONDITION.search(re.sub(SPAN, "", sentence.text)) or _EXCEPTION.search(sentence.paragraph):
            return
        for what in re.findall(SPAN, order["names"]):
            if fields := self._fields(what, order["verb"].lower(), bool(order["manner"]), sentence.rule.scope):
                yield what, fields

    def _fields(self, what: str, verb: str, has_a_wrapper: bool, scope: Scope) -> _Fields | None:
        if verb in _EDITING:
            return self._for_a_path(what, scope)
        has_words = " " in what and not _KEYWORDS.match(what)
        if _COMMAND.fullmatch(what) and (verb == "run" or (verb == "use" and has_words)):
            return {"scope": scope_value(_folders(scope)), "command": what}
        content = code_rules.as_content(what, f"Never {verb} `{what}`")
        if content is None or verb == "run" or not (files := self._code_of(scope)):
            return None
        fields: _Fields = {"edit": files, "adds": content.adds, "adds_code": content.adds_code}
        if has_a_wrapper:
            # What may not be used "directly" is still used in the one place that wraps it.
            fields["action"] = Action.ASK
        return fields

    def _for_a_path(self, what: str, scope: Scope) -> _Fields | None:
        """Only a path that is there, since a bare name may mean any file of that name."""
        name = what.removeprefix("./").strip("/")
        if ".." in name or not re.fullmatch(r"[\w@./*-]+", name):
            return None
        for folder in [*_folders(scope), ""]:
            path = join(folder, name)
            if "*" in path and self._matching([path]):
                return {"edit": path}
            if os.path.isdir(self._repo.absolute(path)):
                return {"edit": f"{path}/**"}
            if self._repo.has_file(path):
                return {"edit": path}
        return None

    def _find_code_of(self, scope: Scope) -> str | list[str] | None:
        """Globs for the rule's code, unless they would reach further than the rule does."""
        if not any(pattern.regex or pattern.negated for pattern in scope):
            return code_rules.files_of(scope, self._files_below(scope))
        own_globs = [pattern.text for pattern in scope]
        for globs in (code_rules.files_of(scope, self._files_below(scope)), own_globs):
            paths = self._matching([globs] if isinstance(globs, str) else globs)
            if paths and all(match(scope, Target(path)) for path in paths):
                return globs
        return None

    def _matching(self, globs: list[str]) -> list[str]:
        try:
            scope = note_scope(globs)
        except Unreadable:
            return []
        return [path for path in self._files_below(scope) if match(scope, Target(path))]

    def _files_below(self, scope: Scope) -> list[str]:
        prefixes = tuple(pattern.prefix for pattern in scope)
        return [path for path in self._files() if path.startswith(prefixes)]


def _narrowness(sentence: Sentence) -> tuple[int, bool]:
    scope = sentence.rule.scope
    return len(_folders(scope)[0]), any(pattern.regex for pattern in scope)


def _folders(scope: Scope) -> list[str]:
    return sorted({pattern.prefix for pattern in scope if not pattern.negated}) or [""]


def _what_follows(sentence: Sentence) -> str:
    """The rest of the paragraph, which often says what to do instead."""
    return sentence.paragraph.replace("**", "").partition(sentence.text)[2].replace("|", " ").strip(" —")


def _kind(fields: _Fields) -> str:
    if fields.get("command"):
        return "command"
    if fields.get("adds") or fields.get("adds_code"):
        return "code"
    return "edit"


def _free(name: str, taken: set[str]) -> str:
    free = name
    number = 1
    while free in taken:
        number += 1
        free = f"{name}-{number}"
    taken.add(free)
    return free
