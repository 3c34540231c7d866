"""Rules that a tool has written out for every client that it knows, of which the team uses one or two."""

import posixpath

from mcp_memory.lint.checkout import Checkout, Rule

_MANY_CLIENTS = 3
_MIN_SHARED_LINES = 0.5  # each client's copy has its own header and its own form of links


def for_many_clients(checkout: Checkout, path: str) -> set[str]:
    """The rule at `path` and its copies. Empty unless they are for three clients or more."""
    rules = [rule for rule in checkout.rules if rule.is_in_rule_folder and rule.file.path == rule.file.real]
    own = next((rule for rule in rules if rule.file.path == path), None)
    if own is None:
        return set()
    copies = [rule for rule in rules if _is_a_copy(rule, own)]
    if len({rule.file.dialect for rule in copies}) < _MANY_CLIENTS:
        return set()
    return {rule.file.path for rule in copies}


def _is_a_copy(rule: Rule, original: Rule) -> bool:
    if (rule.base, _stem(rule)) != (original.base, _stem(original)):
        return False
    lines = _lines(original)
    return len(lines & _lines(rule)) >= _MIN_SHARED_LINES * len(lines)


def _stem(rule: Rule) -> str:
    return posixpath.basename(rule.file.path).partition(".")[0]


def _lines(rule: Rule) -> set[str]:
    return {line.strip() for line in rule.head.body.splitlines() if line.strip()}
