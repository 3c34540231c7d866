"""A change to one file that a person sees before it is made."""

import contextlib
import os
from difflib import unified_diff

from mcp_memory.disk import files
from mcp_memory.errors import Refusal, Unreadable
from mcp_memory.tuples import NamedTuple

_MAX_BYTES = 256 * 2**20  # a client may keep its whole history in its settings


class Patch(NamedTuple):
    name: str  # for people
    path: str  # on disk
    before: bytes | None  # None where there is no file
    after: bytes | None

    @classmethod
    def of(cls, name: str, path: str) -> "Patch":
        """A patch that changes nothing yet."""
        if not os.path.lexists(path):
            return cls(name, os.path.realpath(path), None, None)
        try:
            data = files.read_bytes(path, _MAX_BYTES)
            files.decode(data)
        except Unreadable as error:
            raise Refusal(f"{name} {error}.") from None
        return cls(name, os.path.realpath(path), data, data)

    @property
    def text(self) -> str:
        return files.decode(self.after or b"")

    def with_text(self, text: str | None) -> "Patch":
        """The file keeps its encoding and line ends. None removes it."""
        if text is None:
            return self._replace(after=None)
        if self.after is not None and text == self.text:
            return self
        before = self.before or b""
        mark, encoding = files.detect_encoding(before)
        if "\r\n" in before.decode(encoding, "replace"):
            text = text.replace("\n", "\r\n")
        try:
            return self._replace(after=mark + text.encode(encoding))
        except UnicodeEncodeError:
            return self._replace(after=text.encode())

    def appending(self, paragraph: str) -> "Patch":
        """Unless the file has it already, as after a command that was cut short."""
        if f"\n{paragraph.rstrip()}\n" in f"\n{self.text}\n":
            return self
        if not self.text.strip():
            return self.with_text(paragraph)
        return self.with_text(self.text.rstrip("\n") + "\n\n" + paragraph)

    def diff(self) -> str:
        old_name, old_lines = self._side(self.before)
        new_name, new_lines = self._side(self.after)
        return "\n".join(unified_diff(old_lines, new_lines, old_name, new_name, lineterm=""))

    def _side(self, data: bytes | None) -> tuple[str, list[str]]:
        if data is None:
            return "/dev/null", []
        return self.name, files.decode(data).splitlines()

    def apply(self, scratch_folder: str | None = None) -> None:
        if Patch.of(self.name, self.path).before != self.before:
            raise Refusal(f"{self.name} changed after the diff was shown. Run the command again.")
        if self.after == self.before:
            return
        if self.after is not None:
            files.write_atomic(self.path, self.after, scratch_folder)
        elif self.before is not None:
            files.remove(self.path)
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(self.path))
