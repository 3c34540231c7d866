"""What config files say about rules: which other files hold some, and which are shut out."""

import math
import os
import tomllib
from collections.abc import Sequence
from typing import Any

from mcp_memory.disk import files, stamps
from mcp_memory.errors import Problem, Unreadable
from mcp_memory.repo.globs import Style, compile_globs
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import Scope, Target, join, match, nfc
from mcp_memory.rules.dialects import DIALECTS, INCLUDED
from mcp_memory.rules.dialects.base import Dialect, Setting
from mcp_memory.text import jsonc
from mcp_memory.tuples import NamedTuple

ANCHORED = Style(names_float=False, descendants=False)
_OWN_CONFIG = f"{MEMORY_FOLDER}/config.toml"


class Value(NamedTuple):
    """One entry of a setting."""

    text: str
    config: str  # the file that holds it


class Configs:
    """Reads the clients' config files in one folder. `stamps` holds all that the answers depended on."""

    def __init__(self, repo: Repo, base: str) -> None:
        self._repo = repo
        self._base = base
        self._present = set(files.names_in(repo.absolute(base)))
        self.stamps: dict[str, str] = {}
        self.problems: list[Problem] = []

    def values(self, setting: Setting | None) -> list[Value]:
        if setting is None:
            return []
        found = []
        for name in setting.files:
            if name.partition("/")[0] not in self._present:
                continue
            path = join(self._base, name)
            try:
                found += [Value(nfc(text), path) for text in self._read(path, setting.keys)]
            except Unreadable as error:
                self.add_problem(path, error)
        return found

    def add_problem(self, path: str, error: Unreadable) -> None:
        if error.in_file(path) not in self.problems:
            self.problems.append(error.in_file(path))

    def _read(self, path: str, keys: tuple[str, ...]) -> list[str]:
        absolute = self._repo.absolute(path)
        self.stamps.setdefault(path, stamps.stamp(absolute))
        if not os.path.isfile(absolute):
            return []
        text = files.read_text(absolute)
        # A fault in a file that says nothing about rules is its client's to report.
        mentioned = [key for key in keys if key.rpartition(".")[2] in text]
        if not mentioned:
            return []
        data = _parsed(path, text, mentioned[0])
        found = []
        for key in mentioned:
            found += _strings_at(data, key)
        return found


def _parsed(path: str, text: str, key: str) -> Any:
    import yaml

    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        if path.endswith(".yml"):
            return yaml.safe_load(text)
        return jsonc.load(text, max_values=math.inf)
    except (Unreadable, ValueError, RecursionError, yaml.YAMLError):
        raise Unreadable(f"cannot be parsed, so its `{key}` is ignored", "correct its syntax") from None


def _strings_at(data: Any, key: str) -> list[str]:
    for step in key.split("."):
        if not isinstance(data, dict) or data.get(step) is None:
            return []
        data = data[step]
    if isinstance(data, str):
        data = [data]
    if not isinstance(data, list) or not all(isinstance(item, str) for item in data):
        raise Unreadable(f"has a bad `{key}`, which is ignored", "make it a list of strings")
    return [item.strip() for item in data if item.strip()]


class RootSettings:
    """The settings at the repository's root that bear on every folder."""

    def __init__(self, repo: Repo, include: Sequence[str] = ()) -> None:
        self._repo = repo
        self.configs = Configs(repo, "")
        # By dialect. Names count in every folder; `included_paths` start at the root.
        self.names = {dialect.name: self.configs.values(dialect.names) for dialect in DIALECTS}
        self.included_paths: list[Value] = []
        for pattern in include:
            self._include(nfc(pattern))
        self._shut_out = {dialect.name: self._absolute_scope(dialect.shut_out) for dialect in DIALECTS}

    def _include(self, pattern: str) -> None:
        name = pattern.removeprefix("**/")
        if "/" in name:
            self.included_paths.append(Value(pattern.lstrip("/"), _OWN_CONFIG))
        else:
            self.names[INCLUDED.name].append(Value(name, _OWN_CONFIG))

    def _absolute_scope(self, setting: Setting | None) -> Scope:
        scope: Scope = ()
        for text, config in self.configs.values(setting):
            try:
                scope += compile_globs([(text.replace("\\", "/"), 1)], "", ANCHORED)
            except Unreadable as error:
                self.configs.add_problem(config, error)
        return scope

    def first_names(self) -> list[str]:
        """Regexes for the entries of any folder at which a configured name starts."""
        found = []
        for values in self.names.values():
            for value in values:
                first = value.text.removeprefix("./").partition("/")[0]
                try:
                    found += [pattern.regex or ".*" for pattern in compile_globs([(first, 1)], "", ANCHORED)]
                except Unreadable:
                    continue  # reported when the root's rules are read
        return found

    def summary(self) -> str:
        """Changes when any folder's rules might."""
        return repr((self.names, self.included_paths, self._shut_out, self.configs.problems))

    def why_shut_out(self, dialect: Dialect, path: str) -> str | None:
        absolute = nfc(self._repo.absolute(path)).replace(os.sep, "/").lstrip("/")
        if dialect.shut_out and match(self._shut_out[dialect.name], Target(absolute)):
            return f"{dialect.shut_out.keys[0]} shuts it out"
        return None
