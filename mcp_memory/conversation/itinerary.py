"""Where a conversation began and which repositories it has been to. A cache that belongs to none of them."""

import contextlib
import json
import os
import sys
import time
from functools import cached_property

from mcp_memory.disk.files import names_in
from mcp_memory.text.fingerprints import fingerprint

_KEEP_SECONDS = 14 * 24 * 3600
_LAUNCH = "launch"
_VISIT = "visit "


def _user_cache() -> str:
    """platformdirs knows this too, but is too slow to import for a hook's usual path."""
    if os.name == "nt":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(usual)


class Itinerary:
    """Lines are only appended, so parallel hooks need no lock. The last line with a key counts."""

    def __init__(self, session: str) -> None:
        self._session = session

    @cached_property
    def _file(self) -> str:
        return os.path.join(_user_cache(), "mcp-memory", "itineraries", f"{fingerprint(self._session)}.jsonl")

    @cached_property
    def _folders(self) -> dict[str, str]:
        folders = {}
        with contextlib.suppress(OSError), open(self._file, "rb") as lines:
            for line in lines:
                with contextlib.suppress(ValueError, TypeError):
                    key, folder = json.loads(line)
                    folders[str(key)] = str(folder)
        return folders

    def folder(self, key: str) -> str:
        return self._folders.get(key, "")

    def keep(self, key: str, folder: str) -> None:
        if not self._session or self.folder(key) == folder:
            return
        if not self._folders:
            self._drop_old_ones()
        self._folders[key] = folder
        with contextlib.suppress(OSError):
            os.makedirs(os.path.dirname(self._file), exist_ok=True)
            with open(self._file, "a", encoding="utf-8") as lines:
                lines.write(json.dumps([key, folder]) + "\n")

    @property
    def launch(self) -> str:
        return self.folder(_LAUNCH)

    def note_launch(self, folder: str) -> None:
        self.keep(_LAUNCH, folder)

    @property
    def visited(self) -> list[str]:
        return [root for key, root in self._folders.items() if key.startswith(_VISIT) and os.path.isdir(root)]

    def note_visit(self, root: str) -> None:
        self.keep(_VISIT + root, root)

    def _drop_old_ones(self) -> None:
        folder = os.path.dirname(self._file)
        for name in names_in(folder):
            path = os.path.join(folder, name)
            with contextlib.suppress(OSError):
                if os.path.getmtime(path) < time.time() - _KEEP_SECONDS:
                    os.unlink(path)
