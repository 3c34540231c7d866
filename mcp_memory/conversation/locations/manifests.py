"""The names that manifests give to folders."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from mcp_memory.conversation.locations.modules import key_of
from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import join, parent
from mcp_memory.shell.selectors import BuildTool

_Named = tuple[BuildTool, Any, str]  # the name is whatever the file holds; the folder is relative to the root
_GO_MODULE = re.compile(r'(?m)^module[ \t]+"?([^\s"]+)')
_XML_TAG = re.compile(r"<(/?)([\w.:-]++)[^<>]*+>([^<]*+)")
_GRADLE_PROJECT = re.compile(r"""["'](:?[\w.-]++(?::[\w.-]++)*+)["']""")
_GRADLE_MOVED = re.compile(
    r"""project\(["'](:[\w.:-]++)["']\)\.projectDir *+= *+(?:file|new File|File)\((?:\w++, *+)?"""
    r"""["'](?:\$\{?(?:root|settings)Dir\}?/)?([^"'$\n]++)["']"""
)


def read(repo: Repo, paths: list[str]) -> dict[str, list[str]]:
    """The folders that go by each name, under `key_of` it. A broken manifest names nothing."""
    folders: dict[str, list[str]] = {}
    for path in paths:
        try:
            named = list(_names_in(repo, path))
        except (Unreadable, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue
        for tool, name, folder in named:
            if isinstance(name, str):
                folders.setdefault(key_of(tool, name), []).append(folder)
    return folders


def _names_in(repo: Repo, path: str) -> Iterator[_Named]:
    folder = parent(path)
    text = files.read_text(repo.absolute(path))
    match posixpath.basename(path):
        case "package.json" | "project.json":
            yield BuildTool.NODE, json.loads(text)["name"], folder
        case "Cargo.toml":
            yield BuildTool.CARGO, tomllib.loads(text)["package"]["name"], folder
        case "pyproject.toml":
            yield BuildTool.PYTHON, tomllib.loads(text)["project"]["name"], folder
        case "go.mod":
            yield BuildTool.GO, _GO_MODULE.findall(text)[0], folder
        case "pom.xml":
            yield BuildTool.MAVEN, _artifact_id(text), folder
        case "settings.gradle" | "settings.gradle.kts":
            yield from _gradle_projects(text, folder)


def _artifact_id(pom: str) -> str | None:
    """The project's own: its parent, dependencies and plugins have theirs one level down or more."""
    depth = 0
    for tag in _XML_TAG.finditer(_without_comments(pom)):
        is_closing, name, content = tag.groups()
        if is_closing:
            depth -= 1
        elif depth == 1 and name == "artifactId":
            return content.strip()
        elif "/>" not in tag[0]:
            depth += 1
    return None


def _without_comments(xml: str) -> str:
    first, *others = xml.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in others)


def _gradle_projects(settings: str, build: str) -> Iterator[_Named]:
    """Settings are a program, so each string that could be a project is taken. Only one with a folder is ever used."""
    moved = dict(_GRADLE_MOVED.findall(settings))
    for written in dict.fromkeys(_GRADLE_PROJECT.findall(settings)):
        steps = written.removeprefix(":").split(":")
        # Including a project includes those above it.
        for count in range(1, len(steps) + 1):
            name = ":" + ":".join(steps[:count])
            below = moved.get(name, "/".join(steps[:count]))
            yield BuildTool.GRADLE, name, posixpath.normpath(join(build, below))
