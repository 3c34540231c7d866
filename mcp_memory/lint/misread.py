"""The check on rules that their own client reads differently than they are meant."""

from collections.abc import Iterator

from mcp_memory.errors import Unreadable
from mcp_memory.lint.checkout import Checkout, Fault, Rule
from mcp_memory.repo.globs import GITIGNORE, compile_globs
from mcp_memory.repo.scope import Target, folder_scope, holds, match, parent
from mcp_memory.rules import quirks
from mcp_memory.rules.dialects import DIALECTS, FALLBACK, SCOPE_KEYS

_RULES_IN_A_HABIT = 4
# Globs that cover this share of the files would bring their rule into most sessions.
_WIDE_SHARE = 0.25


def misread(checkout: Checkout) -> Iterator[Fault]:
    for rule in checkout.rules:
        if rule.file.importer:
            yield from _in_import(checkout, rule, rule.file.importer)
        elif rule.is_in_rule_folder and _is_shared_by_a_link(checkout, rule):
            # What would suit this client would break the rule for the one that it was written for.
            yield from (fault._replace(is_advice=True) for fault in _in_rule_folder(checkout, rule))
        elif rule.is_in_rule_folder:
            yield from _in_rule_folder(checkout, rule)
        elif rule.file.path == rule.file.real and not rule.file.named_by:
            yield from _in_lone_file(checkout, rule)


def _is_shared_by_a_link(checkout: Checkout, rule: Rule) -> bool:
    if rule.file.path == rule.file.real:
        return False
    return any(other.file.path == rule.file.real and other.dialect is not rule.dialect for other in checkout.rules)


def _in_rule_folder(checkout: Checkout, rule: Rule) -> Iterator[Fault]:
    # A habit that runs through many files is one fault.
    for quirk in quirks.find(rule.dialect, rule.head, rule.text):
        is_meant = _is_meant_for_every_file(rule) or _is_always_by_habit(checkout, rule)
        is_moot = rule.file.is_automatic and (is_meant or _is_widened_little(checkout, rule))
        yield Fault(rule.file.real, quirk.line, quirk.cause, quirk.fix, subject=quirk.cause, is_advice=is_moot)
    if rule.dialect.file_quirks:
        # These only give a rule to a few files more than were meant.
        for quirk in rule.dialect.file_quirks(rule.head, rule.base, rule.file.scope, checkout):
            yield Fault(rule.file.real, quirk.line, quirk.cause, quirk.fix, subject=quirk.cause, is_advice=True)


def _is_meant_for_every_file(rule: Rule) -> bool:
    """By globs such as `**/*`, so that no scope is there to lose."""
    try:
        globs = rule.head.globs(*SCOPE_KEYS)
    except Unreadable:
        return False
    return any(glob.text in ("*", "**", "**/*") for glob in globs) and rule.file.scope == folder_scope(rule.base)


def _is_always_by_habit(checkout: Checkout, rule: Rule) -> bool:
    """Whoever writes "always" in each of many rules wants them all loaded, and uses globs as labels."""
    folder = parent(rule.file.path)
    neighbours = [other for other in checkout.rules if parent(other.file.path) == folder]
    says_always = all(quirks.says_always(other.dialect, other.head) for other in neighbours)
    return says_always and len(neighbours) >= _RULES_IN_A_HABIT and rule.text.startswith("---")


def _is_widened_little(checkout: Checkout, rule: Rule) -> bool:
    """Whether the header says "always", beside globs that would load the rule most of the time anyway."""
    if not quirks.says_always(rule.dialect, rule.head) or not rule.text.startswith("---"):
        return False
    try:
        globs = [(glob.text, glob.line) for glob in rule.head.globs(*SCOPE_KEYS)]
        scope = compile_globs(globs, rule.base, GITIGNORE)
    except Unreadable:
        return False
    paths = [path for path in checkout.paths if holds(rule.base, path)]
    covered = [path for path in paths if match(scope, Target(path))]
    return len(covered) >= _WIDE_SHARE * len(paths)


def _in_lone_file(checkout: Checkout, rule: Rule) -> Iterator[Fault]:
    for dialect in DIALECTS:
        field = rule.head.field(dialect.scope_key)
        if field is None or dialect.key_needs_mode or _is_linked_from_rule_folder(checkout, rule):
            continue
        cause = f"`{field.key}:` has no effect in this file, which covers its whole folder"
        fix = "Move the text to a scoped rule"
        if template := rule.dialect.template or FALLBACK.template:
            fix += f", as in {parent(template.path)}"
        # Another tool's key is left over from the file that this one was copied from.
        is_moot = field.key != rule.dialect.scope_key or _names_no_folder(rule)
        yield Fault(rule.file.real, field.line, cause, fix, subject=cause, is_advice=is_moot)


def _names_no_folder(rule: Rule) -> bool:
    """Globs such as `**/*.ts` in a project's main rule only say what the project is written in."""
    try:
        globs = rule.head.globs(*SCOPE_KEYS)
    except Unreadable:
        return False
    return bool(globs) and not any("/" in glob.text.removeprefix("**/") for glob in globs)


def _is_linked_from_rule_folder(checkout: Checkout, rule: Rule) -> bool:
    return any(other.file.real == rule.file.real and other.is_in_rule_folder for other in checkout.rules)


def _in_import(checkout: Checkout, rule: Rule, importer: str) -> Iterator[Fault]:
    file = rule.file
    imports = rule.dialect.imports
    if imports is None:
        return
    if file.import_fault:
        cause, fix = file.import_fault
        yield Fault(importer, _line_of_import(checkout, importer, file.path), cause, fix)
    elif imports.loses_scope and file.scope != folder_scope(rule.base):
        line = _line_of_import(checkout, importer, file.path)
        yield Fault(importer, line, imports.loses_scope.format(path=file.path), "Put the text in the rule")


def _line_of_import(checkout: Checkout, importer: str, imported: str) -> int:
    """1 if `importer` reaches the file only through another."""
    name = imported.rpartition("/")[2]
    for rule in checkout.rules:
        if rule.file.path != importer:
            continue
        for mention in rule.document.mentions():
            if mention.path.endswith(name) or (mention.longer_path or "").endswith(name):
                return mention.line
    return 1
