"""Which part of the repository an imported text is about. A scope that is too narrow hides it, so doubt means all."""

import re
from pathlib import PurePosixPath

from mcp_memory.intake import mentions
from mcp_memory.intake.alike_files import AlikeFiles
from mcp_memory.intake.layout import RepoLayout, is_documentation, only_tries_code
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
_GENERAL_WORDS = frozenset(
    """and architecture checklist code codebase coding commands conventions core development general guide guidelines
    map post project rules setup standards style system task the workflow""".split()  # noqa: SIM905
)
_MEMORY_BANK_OVERVIEW = re.compile(r"(?i)(?:^|/)(?:project_?brief|(?:product|tech)_?context|system_?patterns)\.md$")


class Subjects:
    def __init__(self, workspace: Workspace) -> None:
        self._layout = RepoLayout(workspace)
        self._uses = NameUses(self._layout)
        self._alike = AlikeFiles(self._layout)

    def scope_of(self, item: ForeignMemory, kept_at: str | None = None) -> list[str]:
        """`kept_at` is the file of a write-up, which in a package is about that package."""
        item = item._replace(body=item.whole or item.body)
        if self._is_an_overview(item.title) or _MEMORY_BANK_OVERVIEW.search(kept_at or ""):
            # It lists the parts of its subject, so only its title can narrow it.
            modules = self._in_title(item)
        else:
            alike = self._alike.home_of(" ".join([item.title, *item.about]), item.body)
            modules = _widened_to(alike, self._subjects_of(item, alike))
        scope = self._as_scope(self._with_labelled_folders(modules, item))
        if item.kind == Kind.DECISION and not item.about and not _is_about_trials(item):
            # A decision is about the code, and not about the benchmarks that bear it out.
            scope = [module for module in scope if not only_tries_code(module)]
            if not self._in_title(item):
                # Nor about the documents that describe it.
                scope = [module for module in scope if not is_documentation(module)]
        package = kept_at and self._layout.package_around(kept_at)
        if package and not any(holds(package, module) or holds(module, package) for module in scope):
            scope.insert(0, package)
        return scope or ["."]

    def scope_by_paths(self, item: ForeignMemory) -> list[str]:
        """From the plainest evidence alone. It decides where a text is cut, and so which ids its notes have."""
        prose = mentions.prose_of(item.body)
        modules = self._layout.modules_in(item.title) or self._layout.modules_spelled_out(item.title)
        by_sentence = self._in_body(item, prose)
        if modules or self._dwells_on_them(item, prose, by_sentence):
            modules += self._layout.modules_in(prose)
        return self._as_scope(modules) or ["."]

    def _subjects_of(self, item: ForeignMemory, alike: str) -> list[str]:
        """What its source states and the paths that it dwells on, else where the code has its names or words."""
        prose = mentions.without_commands(mentions.prose_of(item.body))
        stated = [module for label in item.about for module in self._labelled(label)]
        in_title = self._in_title(item)
        by_sentence = self._in_body(item, prose)
        in_body = [module for modules in by_sentence for module in modules]
        text = "\n".join([item.title, *item.about, prose])

        if in_title:
            return self._without_passing_root_files(stated + in_title + in_body, prose) + stated
        if mentions.speaks_of_everywhere(" ".join([item.title, *mentions.sentences_of(prose)[:2]])):
            return stated
        if self._dwells_on_them(item, prose, by_sentence):
            modules = self._without_passing_root_files(stated + in_body, prose) + stated
            if not stated and self._are_beside_the_point(modules, item, text):
                modules.append(self._uses.home_of(text))
            return modules
        if mentions.speaks_of_everywhere(prose):
            return stated
        if modules := stated + self._echoed(item, prose):
            if not stated and _are_mostly_proofs(in_body, item):
                modules.append(self._uses.home_of(text))
            return modules
        # On weaker evidence, a path that it names in passing is not ruled out.
        if home := self._uses.home_of(text):
            return [home, *in_body]
        if seconded := self._seconded_by_title(item, in_body + self._uses.owners_of(text)):
            return seconded
        if home := self._home_of_a_remark(item, text) or alike:
            return [home, *in_body]
        return []

    # The evidence

    def _is_an_overview(self, title: str) -> bool:
        """A title such as "Code conventions" or "Shop architecture" has no word for any one part."""
        words = mentions.name_parts(title.rpartition(": ")[2])
        own_words = [word for word in words if not self._layout.is_in_the_projects_name(word)]
        return bool(_OVERVIEW.search(title)) or (bool(own_words) and _GENERAL_WORDS.issuperset(own_words))

    def _labelled(self, label: str) -> list[str]:
        """A label may give a path, or a module's name in words."""
        layout = self._layout
        label = label.replace("/`", "`")
        by_path = layout.modules_in(f"{label} `{label}`")
        return by_path or layout.modules_called(label) or layout.modules_spelled_out(label)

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

    def _dwells_on_them(self, item: ForeignMemory, prose: str, by_sentence: list[list[str]]) -> bool:
        """Whether the paths that it names are more than passing mentions."""
        layout = self._layout
        times = sum(map(bool, by_sentence))
        if not times:
            return False
        if times >= max(2, len(prose) / _CHARS_PER_MENTION) or self._quoted_files(item):
            return True
        is_its_point = by_sentence[0] or (len(by_sentence) <= _SHORT_SENTENCES and layout.files_in(prose))
        if is_its_point and len(prose) <= _SHORT_CHARS:
            return True
        opening = prose[:_OPENING_CHARS]
        has_one_subject = len({module for found in by_sentence for module in found}) == 1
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

    def _seconded_by_title(self, item: ForeignMemory, hinted: list[str]) -> list[str]:
        """Passing mentions are enough if all point to one place, and the title has a word for it."""
        if not hinted:
            return []
        place = common_ancestor(hinted)
        own_title = mentions.name_parts(item.title.rpartition(": ")[2])
        return [place] if set(mentions.name_parts(place)[-1:]).intersection(own_title) else []

    def _home_of_a_remark(self, item: ForeignMemory, text: str) -> str:
        """A lesson of one short paragraph has no room for passing mentions. A whole write-up has no `lines`."""
        if not item.lines or len(item.body) > _SHORT_CHARS or not mentions.is_one_paragraph(item.body):
            return ""
        home = self._uses.home_of_short(text)
        elsewhere = [folder for folder in self._layout.main_folders_hinted_by(item.body) if not holds(folder, home)]
        return "" if elsewhere else home

    def _are_beside_the_point(self, modules: list[str], item: ForeignMemory, text: str) -> bool:
        """A text may name only the tests or the scripts that bear it out, and not the code that it is about."""
        if _is_about_trials(item):
            return False
        if _are_mostly_proofs(modules, item):
            return True
        if set(mentions.name_parts(item.title)).intersection(mentions.name_parts(" ".join(modules))):
            return False
        return self._uses.is_foreign_to(text, modules)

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

    def _with_labelled_folders(self, modules: list[str], item: ForeignMemory) -> list[str]:
        """A label may be a deep folder's name by chance, so it can widen a scope and never sets one."""
        if not modules:
            return []
        labelled = [self._layout.modules_maybe_called(label) for label in item.about]
        return modules + [module for found in labelled if set(found).isdisjoint(modules) for module in found]

    def _is_meant_inside_another(self, name: str, modules: list[str]) -> bool:
        """Beside `apps/web`, a bare `scripts/` most likely means the one in there."""
        deeper = [other for other in modules if "/" in other]
        return "/" not in name and any(f"{other}/{name}" in self._layout.folders for other in deeper)


def _widened_to(alike: str, modules: list[str]) -> list[str]:
    """A text may name one place, such as a sample that shows its point, and read like the files of another."""
    if not alike or not modules or any(holds(alike, module) or holds(module, alike) for module in modules):
        return modules
    return [*modules, alike]


def _is_about_trials(item: ForeignMemory) -> bool:
    return only_tries_code("/".join(mentions.name_parts(item.title)))


def _are_mostly_proofs(modules: list[str], item: ForeignMemory) -> bool:
    if item.kind != Kind.DECISION or _is_about_trials(item):
        return False
    return 2 * sum(map(only_tries_code, modules)) > len(modules)


def _shared_with_neighbours(module: str, modules: list[str]) -> str:
    return common_ancestor(other for other in modules if other.split("/")[0] == module.split("/")[0])
