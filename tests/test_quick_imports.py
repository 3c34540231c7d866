"""Our own finder loads what Python would, or steps aside."""

import os
import py_compile
from importlib.util import module_from_spec
from pathlib import Path

import pytest

from mcp_memory.quick_imports import QuickFinder


def compiled(source, text="ANSWER = 1\n", mode=py_compile.PycInvalidationMode.TIMESTAMP):
    source.parent.mkdir(exist_ok=True)
    source.write_text(text)
    return Path(py_compile.compile(str(source), invalidation_mode=mode))


def found(folder, name="mcp_memory.part"):
    return QuickFinder().find_spec(name, [str(folder)])


@pytest.mark.parametrize("file", ["part.py", "part/__init__.py"])
def test_it_loads_a_module_or_a_package(tmp_path, file):
    compiled(tmp_path / file)
    spec = found(tmp_path)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    assert (module.ANSWER, Path(module.__file__)) == (1, tmp_path / file)
    assert getattr(module, "__path__", None) == ([str(tmp_path / "part")] if "/" in file else None)


def test_tracebacks_name_the_file_where_it_is_after_a_move(tmp_path):
    compiled(tmp_path / "built" / "part.py", "def answer(): pass\n")
    moved = (tmp_path / "built").rename(tmp_path / "installed")
    spec = found(moved)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.answer.__code__.co_filename == str(moved / "part.py")


FAULTS = {
    "edited": lambda source, cache: source.write_text("ANSWER = 22\n"),
    "touched": lambda source, cache: os.utime(source, (5, 5)),
    "source deleted": lambda source, cache: source.unlink(),
    "never compiled": lambda source, cache: cache.unlink(),
    "cut short": lambda source, cache: cache.write_bytes(cache.read_bytes()[:30]),
    "another Python's": lambda source, cache: cache.write_bytes(b"XX" + cache.read_bytes()[2:]),
    "checked by hash": lambda source, cache: compiled(source, mode=py_compile.PycInvalidationMode.CHECKED_HASH),
    "very long": lambda source, cache: compiled(source, f"ANSWER = '{'x' * 200_000}'\n"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_any_other_file_is_left_to_python(tmp_path, fault):
    source = tmp_path / "part.py"
    FAULTS[fault](source, compiled(source))
    assert found(tmp_path) is None


def test_other_packages_are_left_to_python(tmp_path):
    compiled(tmp_path / "part.py")
    assert found(tmp_path, "other.part") is None
