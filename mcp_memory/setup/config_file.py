"""One configuration file, JSON or TOML, changed without losing a key or a comment."""

import math
import os
import tomllib
from collections.abc import Collection
from typing import Any

import tomlkit

from mcp_memory.disk.patches import Patch
from mcp_memory.errors import Refusal, Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.text import jsonc
from mcp_memory.text.jsonc import Path

# Cursor's hooks file needs a version, so with only that it holds nothing.
_EMPTY_VALUES: tuple[object, ...] = ({}, [], {"version": 1})
_EMPTY_TEXTS = ("", "{}", '{"version":1}')  # without whitespace
_KIND_NAMES: dict[type, str] = {list: "a list", dict: "an object"}


def patch_of(repo: Repo, name: str) -> Patch:
    """An absolute name is one of the user's own files, which may link anywhere."""
    if os.path.isabs(name):
        return Patch.of(name, name)
    if repo.real(name) is None:
        raise Refusal(f"{name} links outside the repository. Replace the link, or add the entries by hand.")
    return Patch.of(name, repo.absolute(name))


class ConfigFile:
    def __init__(self, repo: Repo, name: str) -> None:
        self.name = name
        self._is_toml = name.endswith(".toml")
        self._is_link = os.path.islink(repo.absolute(name))
        # A client may keep its whole history beside the user's servers.
        self._max_values = math.inf if os.path.isabs(name) else jsonc.MAX_VALUES
        self._loaded: tuple[str, dict[str, Any]] | None = None
        self._patch = patch_of(repo, name)
        self.existed = self._patch.before is not None

        self._text = self._patch.text
        if not self._is_toml and not self._text.strip():
            self._text = "{}\n"
        self._original_text = self._text
        self._check_syntax()

    def _check_syntax(self) -> None:
        try:
            self._load()
        except Unreadable as error:
            place = f"{self.name}:{error.line}"
            raise Refusal(f"{place}: {error.cause}. {error.fix.capitalize()}; nothing was changed.") from None
        except tomlkit.exceptions.TOMLKitError as error:
            line = getattr(error, "line", 1)
            raise Refusal(f"{self.name}:{line}: is not valid TOML. Correct it; nothing was changed.") from None

    def _load(self) -> dict[str, Any]:
        if self._loaded is None or self._loaded[0] != self._text:
            self._loaded = (self._text, self._parse())
        return self._loaded[1]

    def _parse(self) -> dict[str, Any]:
        if self._is_toml:
            return tomlkit.parse(self._text).unwrap()
        return jsonc.load(self._text, self._max_values)

    def get(self, path: Path) -> Any:
        value: Any = self._load()
        for step in path:
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, list) and isinstance(step, int):
                value = value[step]
            else:
                return None
        return value

    def container(self, path: Path, kind: type) -> Any:
        """The object or list at `path`; an empty one if there is none."""
        for depth in range(1, len(path)):
            self._check_kind(path[:depth], dict)
        if path:
            self._check_kind(path, kind)
        return self.get(path) or kind()

    def _check_kind(self, path: Path, kind: type) -> None:
        parent = self.get(path[:-1]) or {}
        if path[-1] in parent and not isinstance(self.get(path), kind):
            dotted = ".".join(map(str, path))
            raise Refusal(f"{self.name}: {dotted} must be {_KIND_NAMES[kind]}. Correct it.")

    def put(self, path: Path, value: Any) -> None:
        """Set a key that is missing."""
        parent, key = path[:-1], path[-1]
        if self._is_toml:
            self._put_toml_table(path, value)
        elif self.get(parent) is None:
            self.put(parent, {key: value})
        else:
            self._text = jsonc.added(self._text, parent, str(key), value)

    def _put_toml_table(self, path: Path, value: Any) -> None:
        section_name, key = path
        if self._append_toml_table(path, value):
            return
        document = tomlkit.parse(self._text)
        section = document.setdefault(str(section_name), tomlkit.table(is_super_table=True))
        if isinstance(section, tomlkit.items.InlineTable):
            section[str(key)] = value
        else:
            table = tomlkit.table()
            table.update(value)
            section[str(key)] = table
        self._text = tomlkit.dumps(document)

    def _append_toml_table(self, path: Path, value: Any) -> bool:
        """At the end it parts no comment from its table. TOML forbids that for a section that was written inline."""
        table = tomlkit.dumps({str(path[0]): {path[1]: value}})
        text = "\n\n".join(filter(None, [self._text.rstrip("\n"), table]))
        try:
            tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return False
        self._text = text
        return True

    def append(self, path: Path, item: Any) -> None:
        if self.get(path) is None:
            self.put(path, [item])
        else:
            self._text = jsonc.added(self._text, path, None, item)

    def remove(self, path: Path, keep: list[str]) -> None:
        """Remove an entry, and the containers that it leaves empty unless they were so before `init`."""
        if self._is_toml:
            self._remove_toml_table(path)
            return
        self._text = jsonc.removed(self._text, path)
        parent = path[:-1]
        if parent and not self.get(parent) and self.label(parent) not in keep:
            self.remove(parent, keep)

    def _remove_toml_table(self, path: Path) -> None:
        section_name, key = path
        document: Any = tomlkit.parse(self._text)
        del document[section_name][key]
        self._text = tomlkit.dumps(document).rstrip("\n") + "\n"

    def label(self, path: Path) -> str:
        return f"{self.name}#{'/'.join(map(str, path))}"

    def empty_containers(self, keys: Collection[str]) -> list[str]:
        """Of the file and those under `keys`: their labels, which `remove` and `patch` take as `keep`."""
        if not self.existed:
            return []
        settings = self._load()
        if settings in _EMPTY_VALUES:
            return [self.label(())]
        return [label for key in keys if key in settings for label in self._empty_containers_in((key,), settings[key])]

    def _empty_containers_in(self, path: Path, value: Any) -> list[str]:
        if value in _EMPTY_VALUES:
            return [self.label(path)]
        labels = []
        if isinstance(value, dict):
            for key, child in value.items():
                labels += self._empty_containers_in((*path, key), child)
        return labels

    def patch(self, keep: list[str]) -> Patch:
        """The change to the file. One that is left empty is deleted, unless it is a link or was so before."""
        if self._text == self._original_text:
            return self._patch
        is_empty = "".join(self._text.split()) in _EMPTY_TEXTS
        if is_empty and not self._is_link and self.label(()) not in keep:
            return self._patch.with_text(None)
        return self._patch.with_text(self._text)
