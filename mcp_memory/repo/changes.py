"""The files that a change touches, with their text before and after. The text is read only when asked for."""

import os
from collections import Counter
from collections.abc import Iterable

from mcp_memory.disk import files
from mcp_memory.errors import ProblemCode, Refusal, Unreadable
from mcp_memory.repo.repo import Repo
from mcp_memory.repo.scope import nfc
from mcp_memory.tuples import NamedTuple

MAX_TEXT_BYTES = 8 * 2**20
_SNIFFED_BYTES = 8000  # as far as git looks to tell a binary file
_REGULAR, _LINK, _SUBMODULE, _ABSENT = "100", "120", "160", "000"  # how git's modes start


class Version(NamedTuple):
    path: str
    kind: str
    blob: str = ""  # none for content that is only in the working tree

    @property
    def is_file(self) -> bool:
        return self.kind == _REGULAR

    @property
    def is_submodule(self) -> bool:
        return self.kind == _SUBMODULE


class ChangedFile(NamedTuple):
    old: Version
    new: Version
    is_untracked: bool = False


class ChangeSet:
    def __init__(self, repo: Repo, changed: list[ChangedFile]) -> None:
        self.files = changed
        self._repo = repo
        self._blobs: dict[str, bytes] = {}

    @classmethod
    def between(cls, repo: Repo, old: str, new: str) -> "ChangeSet":
        return cls(repo, _parsed(repo.git.raw_diff(old, new)))

    @classmethod
    def staged(cls, repo: Repo, since: str | None, index_file: str | None = None) -> "ChangeSet":
        start = since or repo.git.empty_tree()
        return cls(repo, _parsed(repo.git.raw_diff("--cached", start, index_file=index_file)))

    @classmethod
    def in_working_tree(cls, repo: Repo, since: str | None, with_untracked: bool = True) -> "ChangeSet":
        changed = _parsed(repo.git.raw_diff(since or repo.git.empty_tree()))
        if with_untracked:
            changed += [_untracked(repo, path) for path in repo.git.untracked_files() if not path.endswith("/")]
        return cls(repo, changed)

    def load(self, versions: Iterable[Version]) -> None:
        """Asks git for many at once."""
        wanted = {version.blob for version in versions if version.is_file and version.blob}
        self._blobs |= self._repo.git.contents(wanted - self._blobs.keys())

    def text(self, version: Version) -> str | None:
        """None if it is binary. Raises `Unreadable`."""
        if not version.is_file:
            return ""
        data = self._bytes(version)
        mark, encoding = files.detect_encoding(data[:MAX_TEXT_BYTES])
        text = data[len(mark) : MAX_TEXT_BYTES].decode(encoding, "replace")
        if "\0" in text[:_SNIFFED_BYTES]:
            return None
        if len(data) > MAX_TEXT_BYTES:
            cause = f"is larger than {MAX_TEXT_BYTES // 2**20} MiB"
            raise Unreadable(cause, 'leave it out of the guard\'s edit with a "!" pattern', code=ProblemCode.TOO_LARGE)
        return text.replace("\r\n", "\n")

    def text_before_a_move(self, text: str) -> str:
        """Of the deleted file that shares most lines with `text`, as git sees no rename to an untracked file."""
        deleted = [file.old for file in self.files if file.new.kind == _ABSENT]
        self.load(deleted)
        lines = Counter(text.splitlines())
        best, best_share = "", 0.5
        for version in deleted:
            try:
                old = self.text(version) or ""
            except Unreadable:
                continue
            old_lines = Counter(old.splitlines())
            share = (lines & old_lines).total() / max(lines.total(), old_lines.total(), 1)
            if share >= best_share:
                best, best_share = old, share
        return best

    def _bytes(self, version: Version) -> bytes:
        if version.blob:
            self.load([version])
            if version.blob not in self._blobs:
                raise Unreadable("has a version that this partial clone lacks", "run `git diff` to fetch it")
            return self._blobs[version.blob]
        try:
            with open(self._repo.absolute(version.path), "rb") as file:
                return file.read(MAX_TEXT_BYTES + 1)
        except OSError as error:
            raise Unreadable(f"cannot be opened ({error.strerror})", "check that it is readable") from None


def _parsed(raw: bytes) -> list[ChangedFile]:
    fields = iter(nfc(os.fsdecode(raw)).split("\0")[:-1])
    found = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header.removeprefix(":").split()
        old_path = new_path = next(fields)
        if status.startswith("R"):
            new_path = next(fields)
        if status == "U":
            raise Refusal(f"{new_path} has a merge conflict. Resolve it and stage the file first.")
        found.append(ChangedFile(_version(old_path, old_mode, old_blob), _version(new_path, new_mode, new_blob)))
    return found


def _version(path: str, mode: str, blob: str) -> Version:
    if not blob.strip("0"):
        return Version(path, mode[:3])
    return Version(path, mode[:3], blob)


def _untracked(repo: Repo, path: str) -> ChangedFile:
    kind = _LINK if os.path.islink(repo.absolute(path)) else _REGULAR
    return ChangedFile(Version(path, _ABSENT), Version(path, kind), is_untracked=True)
