"""Loading this package's compiled modules with less ceremony, which is a tenth of a hook's run.

Python's own finder makes a dozen system calls for each module, and a hook loads a hundred. This one makes four.
It takes only the usual compiled file, and only if that is up to date. All else is left to Python.
"""

import _imp
import marshal
import os
import sys
from collections.abc import Sequence
from importlib._bootstrap_external import MAGIC_NUMBER  # `importlib.util` has it too, and takes a millisecond to load
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

_PACKAGE = "mcp_memory."
_ENDING = f".{sys.implementation.cache_tag}.pyc"
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_MAX_BYTES = 60_000  # a longer file fails to load here
_HEADER_BYTES = 16


def install() -> None:
    # These settings give compiled files another name or place.
    if not sys.flags.optimize and not sys.pycache_prefix:
        sys.meta_path.insert(0, QuickFinder())


class QuickFinder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith(_PACKAGE) or not path:
            return None
        stem = name.rpartition(".")[2]
        folder = f"{path[0]}{os.sep}{stem}"
        if spec := self._spec(name, path[0], stem):
            return spec
        if spec := self._spec(name, folder, "__init__"):
            spec.submodule_search_locations = [folder]
        return spec

    def _spec(self, name: str, folder: str, stem: str) -> ModuleSpec | None:
        source = f"{folder}{os.sep}{stem}.py"
        code = _compiled(source, f"{folder}{os.sep}__pycache__{os.sep}{stem}{_ENDING}")
        if code is None:
            return None
        return ModuleSpec(name, self, origin=source, loader_state=code)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        spec = module.__spec__
        assert spec
        module.__file__ = spec.origin
        exec(spec.loader_state, vars(module))


def _compiled(source: str, compiled: str) -> CodeType | None:
    try:
        status = os.stat(source)
        file = os.open(compiled, _READING)
        try:
            content = os.read(file, _MAX_BYTES)
        finally:
            os.close(file)
        if not content.startswith(_header_for(status)):
            return None
        code: CodeType = marshal.loads(content[_HEADER_BYTES:])
    except (OSError, EOFError, ValueError, OverflowError):
        return None
    # As Python does, since it may have been compiled in another place.
    _imp._fix_co_filename(code, source)  # type: ignore[attr-defined]
    return code


def _header_for(source: os.stat_result) -> bytes:
    """As PEP 552 has it: the magic number, no flags, and the source's time and size."""
    return MAGIC_NUMBER + bytes(4) + int(source.st_mtime).to_bytes(4, "little") + source.st_size.to_bytes(4, "little")
