"""The repository's files and folders, found by the ways in which people name them."""

import os
import re
from collections import defaultdict
from functools import cached_property

from mcp_memory.errors import WrongCall
from mcp_memory.intake import drafting, mentions, write_ups
from mcp_memory.repo import paths
from mcp_memory.repo.scope import Target, holds, lineage, parent
from mcp_memory.search.name_batch import words_in_file
from mcp_memory.workspace import Workspace

_MAX_NAMESAKES = 3
_MAX_FILE_BYTES = 200_000  # a larger one was not written by hand
_DOCS = re.compile(r"(?i)(?:docs?|documentation)(?:/|$)")
_DOCS_OR_HIDDEN = re.compile(r"(?i)(?:^|/)(?:\.[^/]+|[^/]*docs?|documentation|website|site|memory-bank)/")
_NOT_CODE = re.compile(
    r"(?i)\.(?:mdx?|mdc|markdown|rst|adoc|txt|jsonl?|csv|lock|log|snap|svg|png|jpe?g|gif|webp|pdf)$"
    r"|(?:^|/)(?:\.(?!github/)[^/]+|node_modules|vendor|third[-_]party)/"
)
_NEARLY_EVERYTHING = 0.75
_SITE_CONTENT = re.compile(r"(?:^|/)(?:src|content)(?:/|$)")
_QUALIFIED_NAME = re.compile(r"(?<![\w/.])[a-z]+(?:\.[a-z]\w*)+")
_DOTTED_LANGUAGES = (".py", ".java", ".kt", ".scala")
_TRIAL = re.compile(
    r"(?:^|[/._-])(?:[Tt]ests?|specs?|e2e|testdata|fixtures|examples?|bench(?:es|marks?)?)(?:[/._-]|$)"
    r"|[a-z]Tests?(?:[/.]|$)"
)


def only_tries_code(path: str) -> bool:
    """Whether it is a test, a benchmark or an example, or a folder of them."""
    return bool(_TRIAL.search(path))


def is_documentation(path: str) -> bool:
    return bool(_DOCS.match(path))


class RepoLayout:
    """A module is given by its folder, and the root by an empty one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repo = workspace.repo

    # By path

    def modules_in(self, text: str) -> list[str]:
        """One for each path in a text. Another document is where to read on, not what the text is about."""
        words = [*filter(self._is_a_path, mentions.words_in(text)), *mentions.quoted_words_in(text)]
        folders = [self._folder_for(word) for word in dict.fromkeys(words) if not write_ups.is_markdown(word)]
        return [self._module_of(folder) for folder in folders if folder is not None and folder in self._code_folders]

    def files_in(self, text: str) -> list[str]:
        """Those that it tells from all others."""
        found = [self._files_for(word) for word in mentions.words_in(text)]
        return [files[0] for files in found if len(files) == 1]

    def _module_of(self, folder: str) -> str:
        if not folder:
            return ""
        return drafting.default_scope(self._workspace, Target(folder, is_folder=True))

    def _is_a_path(self, word: str) -> bool:
        """A `Makefile` is one, and "backend/frontend" is two words."""
        steps = word.split("/")
        if len(steps) > 1 and word not in self.folders and self.folders.issuperset(steps):
            return False
        return bool(re.search(r"[/.\\]", word) or (word.endswith("file") and self._files_for(word)))

    def _files_for(self, word: str) -> list[str]:
        """People name a file by as little of its path as they think tells it from the others."""
        word = word.removeprefix("./").removeprefix("/")
        namesakes = self._files_by_name.get(word.rpartition("/")[2], [])
        if word in namesakes:
            return [word]
        if "." not in word:
            return []
        return [path for path in namesakes if path.endswith(f"/{word}")]

    def _folder_for(self, word: str) -> str | None:
        if files := self.files_in(word):
            return parent(files[0])
        ending = word.strip("/")
        if "/" in ending and ending not in self.folders:
            matches = [folder for folder in self.folders if folder.endswith(f"/{ending}")]
            if len(matches) == 1:
                return matches[0]
        return self._nearest_folder(word)

    def _nearest_folder(self, word: str) -> str | None:
        """A file that is gone still says which module was meant."""
        try:
            target = paths.resolve(self._repo, word)
        except WrongCall:
            return None
        return next((step for step in reversed(lineage(target.path)[1:]) if step in self.folders), None)

    # By name

    def modules_called(self, label: str) -> list[str]:
        """For a label that is nothing but a name, as "Backend" is."""
        found = self._main_folders.get(mentions.letters(label), [])
        return found if len(found) == 1 else []

    def is_in_the_projects_name(self, word: str) -> bool:
        return word in mentions.name_parts(os.path.basename(self._repo.root))

    def main_folders_hinted_by(self, text: str) -> list[str]:
        """Those whose name ends in one of its words, as `shop-backend` does in "the backend"."""
        words = set(re.findall(r"\b[a-z]+\b", text.lower()))
        folders = [folder for found in self._main_folders.values() for folder in found if not only_tries_code(folder)]
        return [folder for folder in folders if words.intersection(mentions.name_parts(folder)[-1:])]

    def modules_maybe_called(self, label: str) -> list[str]:
        """The few folders of that name, however deep."""
        name = mentions.letters(label)
        found = [folder for folder in self._code_folders if mentions.letters(folder.rpartition("/")[2]) == name]
        found = sorted(folder for folder in found if folder and not only_tries_code(folder))
        return list(map(self._module_of, found)) if len(found) <= _MAX_NAMESAKES else []

    def modules_spelled_out(self, text: str) -> list[str]:
        """`StripeProvider` and "the Stripe provider" both name `providers/stripe`."""
        parts = mentions.name_parts(_QUALIFIED_NAME.sub(self._if_declared_here, text))
        runs = ["".join(parts[start:stop]) for start in range(len(parts)) for stop in range(start + 2, start + 6)]
        found = [self._folders_by_kind.get(run, set()) for run in runs]
        return [self._module_of(folder) for folders in found if len(folders) == 1 for folder in folders]

    def _if_declared_here(self, name: re.Match[str]) -> str:
        """A name such as `org.junit` is a library's, unless source files lie in a folder of that path."""
        folder = "/".join(name[0].split(".")[:2]) + "/"
        is_ours = any(path.startswith(folder) and path.endswith(_DOTTED_LANGUAGES) for path in self.files)
        return name[0] if is_ours else ""

    def packages_in(self, title: str) -> list[str]:
        """A plain word counts only as the first, as in "Frontend testing", and for a package in the root."""
        found = []
        for position, word in enumerate(mentions.words_in(title)):
            for folder in self.packages.intersection(self.modules_called(word)):
                if not word.isalpha() or (position == 0 and "/" not in folder):
                    found.append(folder)
        return found

    def package_around(self, document: str) -> str | None:
        """Not a documentation site, which has a manifest too and is about everything else."""
        folder, *below_docs = _DOCS_OR_HIDDEN.split(document)
        if not below_docs:
            folder = parent(document)
        elif _SITE_CONTENT.search(folder):
            return None
        return folder if paths.has_manifest(self._repo.absolute(folder)) else None

    # What there is

    def part_of(self, file: str, depth: int = 1) -> str:
        """Its package, else its folder at that depth."""
        steps = lineage(parent(file))
        packages = [step for step in steps if step in self.packages]
        return (packages or steps[: depth + 1])[-1]

    def words_in(self, file: str) -> set[bytes]:
        return words_in_file(self._repo, file, _MAX_FILE_BYTES)

    def is_nearly_everything(self, folder: str) -> bool:
        """As `src` is. To narrow a note to it would only hide it from the tests."""
        if "/" in folder or folder in self.packages:
            return False
        return sum(holds(folder, path) for path in self.code) > _NEARLY_EVERYTHING * len(self.code)

    @cached_property
    def code(self) -> list[str]:
        """Tests and examples use every module's names, so they tell nothing."""
        code = [path for path in self.files if not _NOT_CODE.search(path) and not is_documentation(path)]
        return [path for path in code if not only_tries_code(path)]

    @cached_property
    def files(self) -> list[str]:
        return self._repo.tree.files()

    @cached_property
    def folders(self) -> set[str]:
        return _folders_of(self.files)

    @cached_property
    def packages(self) -> set[str]:
        """The folders below the root that have a manifest."""
        found = {parent(path) for path in self.files if paths.is_manifest(path.rpartition("/")[2])}
        return {folder for folder in found if folder and not is_documentation(folder)}

    @cached_property
    def _code_folders(self) -> set[str]:
        """With anything but documents, that is."""
        return _folders_of([path for path in self.files if not write_ups.is_markdown(path)])

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            found[path.rpartition("/")[2]].append(path)
        return found

    @cached_property
    def _main_folders(self) -> dict[str, list[str]]:
        """Packages and the root's folders, by their letters. The project's own name means all of it."""
        found = defaultdict(list)
        in_the_root = {folder for folder in self._code_folders if "/" not in folder and not folder.startswith(".")}
        for folder in self.packages | in_the_root:
            found[mentions.letters(folder.rpartition("/")[2])].append(folder)
        for name in ("", os.path.basename(self._repo.root)):
            found.pop(mentions.letters(name), None)
        return found

    @cached_property
    def _folders_by_kind(self) -> dict[str, set[str]]:
        """Only folders two deep, as one word alone names a folder too often by chance."""
        found = defaultdict(set)
        for folder in self._code_folders:
            if folder.count("/") == 1 and not is_documentation(folder):
                outer, inner = folder.split("/")
                for kind in (outer, outer.removesuffix("s")):
                    found[mentions.letters(kind + inner)].add(folder)
                    found[mentions.letters(inner + kind)].add(folder)
        return found


def _folders_of(files: list[str]) -> set[str]:
    return {step for folder in set(map(parent, files)) for step in lineage(folder)}
