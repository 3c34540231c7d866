"""Which part of the repository an imported text is about. A scope that is too narrow hides it, so doubt means all."""

import re
from pathlib import PurePosixPath

from mcp_memory.intake import mentions
from mcp_memory.intake.layout import Layout, is_documentation
from mcp_memory.intake.name_uses import NameUses
from mcp_memory.intake.sources.record import ForeignMemory
from mcp_memory.notes.record import Kind
from mcp_memory.repo.scope import common_ancestor, holds
from mcp_memory.workspace import Workspace

_ROOT = ""
_MAX_MODULES = 3
_SHORT_CHARS = 800
_SHORT_SENTENCES = 4
_CHARS_PER_MENTION = 1500
_OPENING_CHARS = 200
_TELLING_WORD_CHARS = 4
_OVERVIEW = re.compile(
    r"(?i)\b(?:overview|tech(?:nology)? stack|(?:project|repo\w*|codebase) (?:structure|layout|purpose)"
    r"|(?:suggested|common|useful) commands|task completion|style guid\w+|code style|critical patterns)\b"
)
_MEMORY_BANK_OVERVIEW = re.compile(r"(?i)(?:^|/)(?:project_?brief|(?:product|tech)_?context|system_?patterns)\.md$")


class Subjects:
    def __init__(self, workspace: Workspace) -> None:
        self._layout = Layout(workspace)
        self._uses = NameUses(workspace.repo, self._layout)

    def scope_of(self, item: ForeignMemory, kept_at: str | None = None) -> list[str]:
        """`kept_at` is the file of a write-up, which in a package is about that package."""
        if _OVERVIEW.search(item.title) or _MEMORY_BANK_OVERVIEW.search(kept_at or ""):
            # It lists the parts of its subject, so only its title can narrow it.
            modules = self._in_title(item)
        else:
            modules = self._subjects_of(item)
        if scope := self._as_scope(modules):
            return scope
        if kept_at and (package := self._layout.package_around(kept_at)):
            return [package]
        return ["."]

    def _subjects_of(self, item: ForeignMemory) -> list[str]:
        """What its source states and the paths that it dwells on, else where the code uses its names."""
        prose = mentions.prose_of(item.body)
        stated = [module for label in item.about for module in self._labelled(label)]
        in_title = self._in_title(item)
        opening = " ".join([item.title, *mentions.sentences_of(prose)[:2]])
        if not in_title and mentions.speaks_of_everywhere(opening):
            return stated
        in_body = self._in_body(item, prose)
        if in_title or self._dwells_on_them(item, prose, in_body):
            return stated + self._without_passing_root_files(in_title + [m for found in in_body for m in found], prose)
        if mentions.speaks_of_everywhere(prose):
            return stated
        if modules := stated + self._echoed(item, prose):
            return modules
        if modules := self._used_in(item, prose) or self._hinted(prose):
            # On such evidence, a path that it names even in passing is not ruled out.
            return modules + [module for found in in_body for module in found]
        return []

    # The evidence

    def _labelled(self, label: str) -> list[str]:
        """A label may give a path, or a module's name in words."""
        layout = self._layout
        return layout.modules_in(f"{label} `{label}`") or layout.modules_called(label) or layout.modules_spelled_out(label)

    def _in_title(self, item: ForeignMemory) -> list[str]:
        """With the headings above it."""
        layout = self._layout
        headings = [*item.headings, *item.title.split(": ")]
        called = [module for heading in headings for module in layout.modules_called(heading)]
        named = layout.modules_in(item.title) or layout.modules_spelled_out(item.title)
        return called + named + layout.packages_in(item.title)

    def _in_body(self, item: ForeignMemory, prose: str) -> list[list[str]]:
        """The modules of each sentence, then those of each file that it quotes."""
        return [self._layout.modules_in(text) for text in mentions.sentences_of(prose) + self._quoted_files(item)]

    def _quoted_files(self, item: ForeignMemory) -> list[str]:
        return self._layout.files_in(" ".join(mentions.files_above_code(item.body)))

    def _dwells_on_them(self, item: ForeignMemory, prose: str, in_body: list[list[str]]) -> bool:
        """Whether the paths that it names are more than passing mentions."""
        layout = self._layout
        times = sum(map(bool, in_body))
        if not times:
            return False
        if times >= max(2, len(prose) / _CHARS_PER_MENTION) or self._quoted_files(item):
            return True
        if len(prose) <= _SHORT_CHARS:
            if in_body[0] or (len(in_body) <= _SHORT_SENTENCES and layout.files_in(prose)):
                return True
        opening = prose[:_OPENING_CHARS]
        has_one_subject = len({module for found in in_body for module in found}) == 1
        return has_one_subject and bool(layout.modules_in(opening) and layout.files_in(opening))

    def _without_passing_root_files(self, modules: list[str], prose: str) -> list[str]:
        """A file in the root speaks for the whole repository, if the text opens with it or has many."""
        opens_with_one = self._layout.modules_in(prose[:_OPENING_CHARS])[:1] == [_ROOT]
        if opens_with_one or 3 * modules.count(_ROOT) >= len(modules):
            return modules
        return [module for module in modules if module != _ROOT]

    def _echoed(self, item: ForeignMemory, prose: str) -> list[str]:
        """One mention of a file is enough if the title or front matter has its name too."""
        heading = mentions.name_parts(" ".join([item.title, *item.about]))
        telling = {word for word in heading if len(word) >= _TELLING_WORD_CHARS}
        files = self._layout.files_in(prose)
        echoed = [file for file in files if telling.intersection(mentions.name_parts(PurePosixPath(file).stem))]
        return self._layout.modules_in(" ".join(echoed))

    def _hinted(self, prose: str) -> list[str]:
        """Several paths that each fit more than one file."""
        modules = self._layout.modules_around_namesakes(prose)
        return modules if len(modules) > 1 else []

    def _used_in(self, item: ForeignMemory, prose: str) -> list[str]:
        home = self._uses.home_of(mentions.identifiers_in("\n".join([item.title, *item.about, prose])))
        return [home] if home else []

    # From modules to a scope

    def _as_scope(self, modules: list[str]) -> list[str]:
        """Empty for the whole repository."""
        modules = [module for module in modules if not is_documentation(module)] or modules
        if _ROOT in modules:
            return []
        modules = [one for one in dict.fromkeys(modules) if not self._is_meant_inside_another(one, modules)]
        widest = [one for one in modules if not any(other != one and holds(other, one) for other in modules)]
        if len(widest) > _MAX_MODULES:
            widest = list(dict.fromkeys(_shared_with_neighbours(one, widest) for one in widest))
        if len(widest) > _MAX_MODULES:
            return []
        return widest

    def _is_meant_inside_another(self, name: str, modules: list[str]) -> bool:
        """Beside `apps/web`, a bare `scripts/` most likely means the one in there."""
        deeper = [other for other in modules if "/" in other]
        return "/" not in name and any(f"{other}/{name}" in self._layout.folders for other in deeper)


def _shared_with_neighbours(module: str, modules: list[str]) -> str:
    return common_ancestor(other for other in modules if other.split("/")[0] == module.split("/")[0])
