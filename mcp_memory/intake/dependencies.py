"""Which package declares a library that a title names."""

import contextlib
import re
from functools import cached_property

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable
from mcp_memory.intake.layout import RepoLayout, is_documentation, only_tries_code
from mcp_memory.repo import paths
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import parent

# A name before a version, as in JSON, TOML and requirements files, or in the coordinates of Maven and Gradle.
_DECLARED = re.compile(r"""([\w-]+)["']?\s*(?:[:=]\s*["'][~^]?|[=>~]=\s*)\d|\w\.[\w-]+:([\w-]+)|<artifactId>([\w-]+)""")
# A plain word is a library's name too often by chance, so it takes a hyphen or a version to show one.
_HYPHENATED = re.compile(r"(?<![\w/.-])[a-z]+(?:-[a-z]+)+(?![\w/-])")
_WITH_A_VERSION = re.compile(r"\b((?:[A-Z][a-z]+ ){1,2})v?\d")


class DeclaredLibraries:
    def __init__(self, repo: Repo, layout: RepoLayout) -> None:
        self._repo = repo
        self._layout = layout

    def only_user_of(self, title: str) -> str:
        """The root, unless just one package declares what the title names."""
        names = set(_HYPHENATED.findall(title))
        families = tuple(words.lower().replace(" ", "-") for words in _WITH_A_VERSION.findall(title))
        if not names and not families:
            return ""
        users = {folder for folder, name in self._declared if name in names or f"{name}-".startswith(families)}
        return users.pop() if len(users) == 1 else ""

    @cached_property
    def _declared(self) -> list[tuple[str, str]]:
        found = []
        for path in filter(self._is_a_manifest, self._layout.files):
            with contextlib.suppress(Unreadable):
                matches = _DECLARED.findall(files.read_text(self._repo.absolute(path)))
                found += [(parent(path), "".join(groups).lower()) for groups in matches]
        return found

    def _is_a_manifest(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        if name != "requirements.txt" and not paths.is_manifest(name):
            return False
        return not is_documentation(path) and not only_tries_code(path) and self._repo.real(path) == path
