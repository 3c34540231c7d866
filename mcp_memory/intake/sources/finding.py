"""Which files an import reads, and with which reader."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from mcp_memory.disk import files
from mcp_memory.errors import Unreadable, WrongCall
from mcp_memory.intake import write_ups
from mcp_memory.intake.receipt import ImportKind
from mcp_memory.intake.sources import assistants, claude, filler, graph, markdown, serena
from mcp_memory.intake.sources.record import Found, Omission, SourceFile, SourceListing, day_in, names_below
from mcp_memory.repo.repo import Repo
from mcp_memory.tuples import NamedTuple

_MAX_BYTES = 64 * 2**20
_LINK = "It is reached by a link that leaves the repository's own files. Give its real path to import it."
_READERS = {
    ImportKind.CLAUDE: claude.READER,
    ImportKind.SERENA: serena.READER,
    ImportKind.OPENCLAW: assistants.READER,
    ImportKind.HERMES: assistants.READER,
    ImportKind.JSONL: graph.READER,
    ImportKind.MARKDOWN: markdown.READER,
}


class Reading(NamedTuple):
    kind: ImportKind
    file: SourceFile
    found: list[Found]


def read(repo: Repo, path: str | None, kind: ImportKind | None) -> Iterator[Reading]:
    if not path:
        listings = _usual(repo, kind)
    elif not os.path.exists(path):
        raise WrongCall(f"{path} does not exist. Give a memory folder, a workspace, write-ups or a memory.jsonl.")
    else:
        kind = kind or _detect(repo, path)
        listings = [(kind, _listing(repo, path, kind))]
    for its_kind, listing in listings:
        yield from _read_all(repo, its_kind, listing)


def _usual(repo: Repo, wanted: ImportKind | None) -> list[tuple[ImportKind, SourceListing]]:
    """Those that belong to this repository. A workspace of another agent must be named."""
    folders = dict.fromkeys(claude.usual_folders(repo), ImportKind.CLAUDE)
    folders[repo.absolute(serena.FOLDER)] = ImportKind.SERENA
    found = [
        (kind, _READERS[kind].files_in(folder))
        for folder, kind in folders.items()
        if wanted in (None, kind) and os.path.isdir(folder)
    ]
    if wanted in (None, ImportKind.CLAUDE) and (of_subagents := claude.subagent_memory(repo)).names:
        found.append((ImportKind.CLAUDE, of_subagents))
    if wanted in (None, ImportKind.MARKDOWN) and (names := write_ups.found_in(repo)):
        found.append((ImportKind.MARKDOWN, SourceListing(repo.root, names)))
    if not found:
        raise WrongCall("No memory was found for this repository. Give the path of a folder or a memory.jsonl.")
    return found


def _listing(repo: Repo, path: str, kind: ImportKind) -> SourceListing:
    if not os.path.isdir(path):
        return SourceListing(os.path.dirname(path), [os.path.basename(path)])
    if kind == ImportKind.MARKDOWN and os.path.samefile(path, repo.root):
        return SourceListing(repo.root, write_ups.found_in(repo))
    return _READERS[kind].files_in(path)


def _detect(repo: Repo, path: str) -> ImportKind:
    def has(pattern: str) -> bool:
        return bool(glob.glob(pattern, root_dir=path))

    if os.path.isfile(path):
        return _kind_of_file(repo, os.path.realpath(path))
    folders = os.path.abspath(path).split(os.sep)
    if ".serena" in folders or has(serena.FOLDER):
        return ImportKind.SERENA
    if ".hermes" in folders or has("memories/MEMORY.md") or has("memories/USER.md"):
        return ImportKind.HERMES
    if has("USER.md") or has("memory/????-??-??*.md"):
        return ImportKind.OPENCLAW
    if has("MEMORY.md") or has("memory/MEMORY.md") or set(folders[-2:]).intersection(claude.SUBAGENT_FOLDERS):
        return ImportKind.CLAUDE
    if any(write_ups.genre_of(f"{'/'.join(folders[-2:])}/{name}") for name in names_below(path)):
        return ImportKind.MARKDOWN
    if has("memory*.jsonl"):
        return ImportKind.JSONL
    raise WrongCall(f"{path} is not a kind of memory that is known. Name it with --from.")


def _kind_of_file(repo: Repo, location: str) -> ImportKind:
    name = os.path.basename(location)
    inside = repo.relative(location)
    if not write_ups.is_markdown(name):
        return ImportKind.JSONL
    if ".serena" in location.split(os.sep):
        return ImportKind.SERENA
    if inside is None or name == "USER.md":
        return ImportKind.OPENCLAW
    if not write_ups.genre_of(inside) and (name == "MEMORY.md" or day_in(name[: len("YYYY-MM-DD")])):
        return ImportKind.CLAUDE
    return ImportKind.MARKDOWN


def _read_all(repo: Repo, kind: ImportKind, listing: SourceListing) -> Iterator[Reading]:
    locations = {name: os.path.abspath(os.path.join(listing.folder, name)) for name in listing.names}
    everything = frozenset(locations.values())
    for name, location in locations.items():
        if _is_led_astray(repo, location):
            yield _left_out(kind, name, _LINK)
            continue
        path = repo.relative(os.path.realpath(location))
        # A write-up has one name, by whichever path it was given.
        source = f"{kind}:{path if path and kind == ImportKind.MARKDOWN else name}"
        file = SourceFile(source, location, "", path, everything - {location})
        try:
            file = file._replace(text=files.read_text(location, _MAX_BYTES))
            found = _found_in(file, kind)
        except Unreadable as error:
            found = [error.in_file(source)]
        yield Reading(kind, file, found)
    for name in listing.left_out:
        reason = "It is not Markdown."
        if write_ups.is_markdown(name):
            reason = "It is not one of the workspace's memory files. Give its path to import it."
        yield _left_out(kind, name, reason)


def _found_in(file: SourceFile, kind: ImportKind) -> list[Found]:
    if filler.is_encoded(file.text):
        return [Omission("It seems to be encrypted. Import a decrypted copy.")]
    return list(_READERS[kind].read(file)) or [Omission("It holds nothing to remember.")]


def _left_out(kind: ImportKind, name: str, reason: str) -> Reading:
    return Reading(kind, SourceFile(f"{kind}:{name}", name, "", None, frozenset()), [Omission(reason)])


def _is_led_astray(repo: Repo, location: str) -> bool:
    """Whoever can commit chooses a link's target, so it must not be outside, in `.git`, or ignored as `.env` is."""
    steps = [Path(location), *Path(location).parents]
    links = [step for step in steps if step.is_symlink()]
    if all(repo.relative(os.path.realpath(link.parent)) is None for link in links):
        return False
    target = repo.relative(os.path.realpath(location))
    return target is None or target not in repo.tree.files()
