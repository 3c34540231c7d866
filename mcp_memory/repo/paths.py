"""From a path as a caller writes it to a `Target` in the repository."""

import os
import re
from collections.abc import Callable

from mcp_memory.disk.files import names_in
from mcp_memory.errors import WrongCall
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import Target, join, lineage, nfc, parent
from mcp_memory.text.patterns import LazyPattern

MAX_PATH_CHARS = 4096
MANIFESTS = frozenset(
    "package.json pyproject.toml setup.py setup.cfg Cargo.toml go.mod pom.xml build.gradle build.gradle.kts "  # noqa: SIM905
    "Gemfile composer.json mix.exs pubspec.yaml Package.swift deno.json Chart.yaml build.sbt".split()
)
_MANIFEST_SUFFIXES = (".csproj", ".fsproj", ".gemspec", ".cabal")
_POSITION = LazyPattern(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$", ":", "#L")  # :12, :12-20, :12:4 or #L12-L20
_FROM_DRIVE_OR_HOME = r"[A-Za-z]:/|~/"
_FILE_URL_START = r"(?i)^file://(?:localhost)?"
_SLASH_BEFORE_DRIVE = r"^/(?=[A-Za-z]:)"
_UNPRINTABLE = r"[\x00-\x1f\x85\u2028\u2029\ud800-\udfff]"


def resolve(repo: Repo, given: str, cwd: str | None = None, from_cwd: bool = False) -> Target:
    """A relative path starts at the root unless more of it exists under `cwd`, or `from_cwd` is set."""
    text = _clean(given)
    path = _root_relative(repo, text, cwd, from_cwd)
    if path is None:
        raise WrongCall(f"{given!r} is outside the repository at {repo.root}. Give a path inside it.")
    if not os.path.lexists(repo.absolute(path)):
        path = _POSITION.sub("", path)
    ignore_case = repo.ignore_case
    if ignore_case:
        path = _spelled_as_on_disk(repo, path)

    real = repo.real(path)
    if real == path:
        real = None
    on_disk = repo.absolute(path)
    is_folder = os.path.isdir(on_disk) or (text.endswith("/") and not os.path.exists(on_disk))
    return Target(path, is_folder, real, ignore_case)


def _clean(given: str) -> str:
    text = given.strip()
    if text.lower().startswith("file://"):
        text = _path_in_url(text)
    if not text:
        raise WrongCall('The path is empty. Give the file that you are working on, or "." for the whole repository.')
    if len(text) > MAX_PATH_CHARS:
        raise WrongCall(f"The path is longer than the limit of {MAX_PATH_CHARS} characters. Give one file's path.")
    if not text.isprintable() and re.search(_UNPRINTABLE, text):
        raise WrongCall("The path holds a control character or a line break. Give one file's path.")
    return text.replace("\\", "/")


def _path_in_url(url: str) -> str:
    # Every hook loads this module, and few are given a URL.
    from urllib.parse import unquote

    path = unquote(re.sub(_FILE_URL_START, "", url))
    return re.sub(_SLASH_BEFORE_DRIVE, "", path)


def _root_relative(repo: Repo, text: str, cwd: str | None, from_cwd: bool) -> str | None:
    """None if `text` leads outside the repository."""
    if os.path.isabs(text) or re.match(_FROM_DRIVE_OR_HOME, text):
        return _inside(repo, os.path.expanduser(text))

    under_root = _inside(repo, os.path.join(repo.root, text))
    here = cwd and cwd != repo.root and repo.relative(os.path.realpath(cwd))
    if not here:
        return under_root
    under_cwd = _inside(repo, os.path.join(repo.absolute(here), text))
    if from_cwd or under_root is None:
        return under_cwd
    if under_root == "" or under_cwd is None:
        return under_root
    if _missing_segments(repo, under_cwd) < _missing_segments(repo, under_root):
        return under_cwd
    return under_root


def _inside(repo: Repo, absolute: str) -> str | None:
    if not os.path.isabs(absolute):
        return None
    absolute = os.path.normpath(absolute)
    path = repo.relative(absolute)
    if path is not None:
        return path

    # The caller may reach the root through a symlink, as /tmp is on macOS.
    parts = absolute.split(os.sep)
    for count in range(2, len(parts) + 1):
        ancestor = os.sep.join(parts[:count])
        if not os.path.lexists(ancestor):
            break
        path = repo.relative(os.path.realpath(ancestor))
        if path is None:
            continue
        for part in parts[count:]:
            path = join(path, part)
        return nfc(path)
    return None


def _missing_segments(repo: Repo, path: str) -> int:
    """How many of the path's last segments do not exist."""
    missing = 0
    for step in lineage(_POSITION.sub("", path)):
        if not os.path.lexists(repo.absolute(step)):
            missing += 1
    return missing


def _spelled_as_on_disk(repo: Repo, path: str) -> str:
    if not path:
        return path
    spelled = ""
    for part in path.split("/"):
        spelled = join(spelled, _name_on_disk(repo.absolute(spelled), part))
    return spelled


def _name_on_disk(folder: str, wanted: str) -> str:
    names = [nfc(name) for name in names_in(folder)]
    if wanted in names:
        return wanted
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    return wanted


def absolute(repo: Repo, given: str) -> str:
    return os.path.join(repo.root, _clean(given))


def spelled_out(given: str) -> str:
    """A path as the system takes it: no URL, and no `~`."""
    return os.path.expanduser(_clean(given))


def is_nearer(given: str, folder: str, other_folder: str) -> bool:
    """Whether more of a relative path exists under `folder` than under `other_folder`."""
    return _missing_segments(Repo(folder), given) < _missing_segments(Repo(other_folder), given)


def worktree_of(repo: Repo, given: str) -> str | None:
    """The root of another worktree of this repository, if the path `given` lies in one."""
    if not repo.common_dir or not repo.top:
        return None
    if not os.path.isdir(os.path.join(repo.common_dir, "worktrees")):
        return None
    other = Repo.find(cwd=absolute(repo, given))
    if other.common_dir != repo.common_dir or other.top == repo.top:
        return None
    subfolder = os.path.relpath(repo.root, repo.top)
    root = os.path.normpath(os.path.join(other.root, subfolder))
    if not os.path.isdir(root):
        return None
    return root


def missing_folder(repo: Repo, target: Target) -> str | None:
    """The target's folder, if it does not exist: often the sign of a mistyped path."""
    folder = _folder_of(target)
    if os.path.isdir(repo.absolute(folder)) or (repo.left_out and repo.left_out.has_any_at(folder)):
        return None
    return folder


def module_of(repo: Repo, target: Target, has_rules: Callable[[str], bool]) -> str:
    """The nearest folder below the root with rules or a manifest, else the target's own folder.

    A file in the root is its own module.
    """
    folder = _folder_of(target)
    return enclosing_module(repo, folder, has_rules) or folder or target.path


def enclosing_module(repo: Repo, folder: str, has_rules: Callable[[str], bool]) -> str:
    """The nearest folder at or above this one with rules or a manifest, else the root."""
    below_root = lineage(folder)[1:]
    for step in reversed(below_root):
        if has_rules(step) or has_manifest(repo.absolute(step)):
            return step
    return ""


def _folder_of(target: Target) -> str:
    if target.is_folder:
        return target.path
    return parent(target.path)


def has_manifest(folder: str) -> bool:
    return any(map(is_manifest, names_in(folder)))


def is_manifest(name: str) -> bool:
    return name in MANIFESTS or name.endswith(_MANIFEST_SUFFIXES)
