"""Reading text as people really save it, and writing files so that a crash loses nothing."""

import codecs
import contextlib
import errno
import os
import re
import stat
import time
import zlib
from collections.abc import Callable

from mcp_memory.errors import NotSaved, ProblemCode, Refusal, Unreadable

MAX_FILE_BYTES = 1024 * 1024
SCRATCH_SUFFIX = ".tmp"
_WINDOWS_IN_USE = (5, 32)  # access denied, sharing violation
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5)  # seconds
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def detect_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark, if any, and the encoding of what follows it."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    if encoding_of_zeros := _unmarked_utf_16(data[:200]):
        return b"", encoding_of_zeros
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return b"", "cp1252"
    return b"", "utf-8"


def _unmarked_utf_16(head: bytes) -> str | None:
    """In mostly Latin text every second byte is zero."""
    even = head[0::2].count(0)
    odd = head[1::2].count(0)
    if max(even, odd) * 4 <= len(head) or min(even, odd) * 20 >= len(head):
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def decode(data: bytes) -> str:
    """Text with `\\n` line ends, whatever encoding and line ends it was saved with."""
    mark, encoding = detect_encoding(data)
    text = data[len(mark) :].decode(encoding, "replace").lstrip("\ufeff")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable("holds binary data", "save it as UTF-8 text", line, ProblemCode.NOT_TEXT)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """A regular file's content. Raises `Unreadable` for anything else, or for more than `limit` bytes."""
    try:
        # Opening a named pipe would block for ever.
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise Unreadable("is not a regular file", "replace it with one", code=ProblemCode.NOT_TEXT)
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                cause = f"is larger than the limit of {limit / 2**20:g} MiB"
                raise Unreadable(cause, "split it", code=ProblemCode.TOO_LARGE)
            return file.read()
    except OSError as error:
        cause = f"cannot be opened ({error.strerror})"
        raise Unreadable(cause, "check that it exists and is readable", code=ProblemCode.INACCESSIBLE) from None


def read_text(path: str, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit))


def names_in(folder: str) -> list[str]:
    """Empty where there is no such folder, or it cannot be listed."""
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def write_atomic(path: str, data: bytes, scratch_folder: str | None = None, is_durable: bool = True) -> None:
    """Replace `path` whole or not at all. When this returns, durable data survives a power cut.

    A killed process leaves a scratch file: in `scratch_folder` if that is on the same disk, else beside `path`.
    """
    folder, name = os.path.split(path)
    scratch = os.path.join(folder, f".{os.urandom(6).hex()}{SCRATCH_SUFFIX}")
    try:
        make_folders(folder)
        if scratch_folder and _can_rename(scratch_folder, folder):
            scratch = os.path.join(scratch_folder, os.path.basename(scratch))
        elif scratch_folder:
            # Running the command again then takes the leftover's place.
            scratch = os.path.join(folder, f".{zlib.crc32(os.fsencode(name)):012x}{SCRATCH_SUFFIX}")
            remove(scratch)
        _write_new(scratch, data, is_durable)
        with contextlib.suppress(FileNotFoundError):
            os.chmod(scratch, stat.S_IMODE(os.stat(path).st_mode))
        _once_released(lambda: os.replace(scratch, path))
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        raise not_saved(folder, error) from None
    if is_durable:
        sync_folder(folder)


def _write_new(path: str, data: bytes, is_durable: bool) -> None:
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        if is_durable:
            os.fsync(file.fileno())


def _can_rename(source_folder: str, target_folder: str) -> bool:
    """Two mounts of one disk look alike, but Linux refuses a rename between them even of a file that is not there."""
    name = f".{os.urandom(6).hex()}{SCRATCH_SUFFIX}"
    try:
        os.makedirs(source_folder, exist_ok=True)
        os.rename(os.path.join(source_folder, name), os.path.join(target_folder, name))
    except FileNotFoundError:
        return os.access(source_folder, os.W_OK) and os.stat(source_folder).st_dev == os.stat(target_folder).st_dev
    except OSError:
        return False
    return True


def is_scratch(name: str) -> bool:
    return re.fullmatch(rf"\.[0-9a-f]{{12}}{re.escape(SCRATCH_SUFFIX)}", name) is not None


def move(source: str, target: str) -> None:
    folder = os.path.dirname(target)
    try:
        make_folders(folder)
        _once_released(lambda: os.replace(source, target))
    except OSError as error:
        raise not_saved(folder, error) from None
    sync_folder(folder)
    sync_folder(os.path.dirname(source))


def remove(path: str) -> None:
    """Delete `path` durably, if it is there."""
    try:
        _once_released(lambda: os.unlink(path))
    except FileNotFoundError:
        return
    except OSError as error:
        raise Refusal(f"Not deleted: {path} ({error.strerror}). {remedy(error)}, then try again.") from None
    sync_folder(os.path.dirname(path))


def _once_released(change: Callable[[], None]) -> None:
    """Windows refuses to replace or delete a file while a server, a hook or a virus scanner reads it."""
    for pause in _PAUSES:
        try:
            return change()
        except PermissionError as error:
            if not _is_in_use(error):
                raise
        time.sleep(pause)
    return change()


def _is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _WINDOWS_IN_USE


def remedy(error: OSError) -> str:
    """What to do about a change that the system refused."""
    if _is_in_use(error):
        return "Close the program that has it open, or make it writable"
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "Make the folder writable"
    return "Free some space or make the folder writable"


def not_saved(folder: str, error: OSError) -> NotSaved:
    return NotSaved(f"cannot write in {folder} ({error.strerror}). {remedy(error)}, then try again.")


def make_folders(folder: str) -> None:
    """Create `folder` and its parents durably."""
    if os.path.isdir(folder):
        return
    parent = os.path.dirname(folder)
    if parent != folder:
        make_folders(parent)
    os.makedirs(folder, exist_ok=True)
    sync_folder(parent)


def sync_folder(folder: str) -> None:
    # Windows cannot open a folder, and some network file systems cannot sync one.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Both are absolute and normalised; `scope.holds` is for the rest."""
    return os.path.normcase(os.path.join(path, "")).startswith(os.path.normcase(os.path.join(folder, "")))
