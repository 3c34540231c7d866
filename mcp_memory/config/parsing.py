"""Reading `.memory/config.toml`. A bad setting is named, and falls back to its default."""

import re
import tomllib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, TypeAdapter, ValidationError

from mcp_memory.config import CONFIG_FILE, Config
from mcp_memory.config.toml_files import line_of, read_toml
from mcp_memory.errors import Unreadable
from mcp_memory.notes.record import Privacy
from mcp_memory.repo import sparse
from mcp_memory.repo.globs import exclusions
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple


class _Setting(NamedTuple):
    type: Any
    expected: str


_Limit = Annotated[Literal["public", "team", "personal", "private"], AfterValidator(Privacy)]
_SWITCH = _Setting(bool, "true or false")
_SETTINGS = {
    "exclude": _Setting(list[str], 'a list of patterns, such as ["vendor/**"]'),
    "include": _Setting(list[str], 'a list of patterns, such as ["CONVENTIONS.md"]'),
    "lint_ignore": _Setting(list[str], "a list of the names of checks"),
    "proposals": _Setting(Literal["local", "repo"], '"local" or "repo"'),
    "push": _Setting(Literal["relevant", "all"], '"relevant" or "all"'),
    "model": _Setting(str, "a model's name or a folder"),
    "max_privacy": _Setting(_Limit, '"public", "team", "personal" or "private"'),
    "semantic": _SWITCH,
    "journal": _SWITCH,
    "hold_first_write": _SWITCH,
    "protect_memory": _SWITCH,
    "stats": _SWITCH,
    "notices": _SWITCH,
}
_SALVAGED = {
    "stats": r"(?m)^stats\b[^\r\n]*",
    "exclude": r"(?ms)^exclude\s*=\s*\[.*?\][ \t]*(?:#[^\n]*)?$",
    "max_privacy": r"(?m)^max_privacy\b.*",
}
# Whoever mistypes a limit still meant to set one.
_SAFEST = {"max_privacy": {"max_privacy": Privacy.PUBLIC}}


def load(repo: Repo) -> Config:
    try:
        data, text = read_toml(repo, CONFIG_FILE)
    except Unreadable as error:
        *others, last = _SALVAGED
        kept = f"{', '.join(others)} and {last}"
        problem = error.in_file(CONFIG_FILE)._replace(fix=f"{error.fix} (until then, only {kept} apply)")
        return Config(**_salvaged(repo), problems=(problem,))
    values = {}
    problems = []
    for key, value in data.items():
        try:
            values[key] = _checked(key, value)
        except Unreadable as error:
            problems.append(error.on_line(line_of(text, key)).in_file(CONFIG_FILE))
            values |= _SAFEST.get(key.lower().replace("-", "_"), {})
    return Config(**values, problems=tuple(problems))


def _salvaged(repo: Repo) -> dict[str, Any]:
    """A slip elsewhere in the file must not bring back excluded rules, private notes or counting."""
    try:
        text = sparse.read_text(repo.readable(CONFIG_FILE))
    except Unreadable:
        return {"max_privacy": Privacy.TEAM}
    values = {}
    for key, pattern in _SALVAGED.items():
        if found := re.search(pattern, text):
            try:
                values[key] = _checked(key, tomllib.loads(found[0])[key])
            except (Unreadable, tomllib.TOMLDecodeError):
                values |= _SAFEST.get(key, {})
    return values


def _checked(key: str, value: object) -> Any:
    if key not in _SETTINGS:
        raise Unreadable(f"has an unknown key {key!r}, which is ignored", f"the keys are {', '.join(_SETTINGS)}")
    if key in ("exclude", "include") and isinstance(value, str):
        value = [value]
    try:
        checked = TypeAdapter(_SETTINGS[key].type).validate_python(value)
    except ValidationError:
        effect = "so the strictest applies" if key in _SAFEST else "which is ignored"
        raise Unreadable(f"has a bad {key}, {effect}", f"make it {_SETTINGS[key].expected}") from None
    if key == "exclude":
        return exclusions(checked)
    if key == "include":
        return _inclusions(checked)
    return checked


def _inclusions(patterns: list[str]) -> list[str]:
    patterns = [pattern.strip().replace("\\", "/") for pattern in patterns if pattern.strip()]
    if any(pattern.startswith("!") for pattern in patterns):
        raise Unreadable("has a ! pattern in include, which is ignored", "move that pattern to exclude")
    exclusions(patterns)  # raises for one that is malformed
    return patterns
