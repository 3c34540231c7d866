"""Settings from `.memory/config.toml`, as every call reads them. `parsing` reads the file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mcp_memory.disk import stamps
from mcp_memory.errors import Problem
from mcp_memory.notes.record import Privacy
from mcp_memory.repo.repo import MEMORY_FOLDER, Repo
from mcp_memory.repo.scope import Scope, scope_from_rows
from mcp_memory.tuples import NamedTuple

CONFIG_FILE = f"{MEMORY_FOLDER}/config.toml"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class Config(NamedTuple):
    exclude: Scope = ()
    proposals: str = "local"
    model: str = DEFAULT_MODEL
    semantic: bool = True
    push: str = "relevant"
    journal: bool = True
    hold_first_write: bool = True
    protect_memory: bool = True
    max_privacy: Privacy = Privacy.PRIVATE
    lint_ignore: Sequence[str] = ()
    include: Sequence[str] = ()
    stats: bool = True
    notices: bool = True
    problems: tuple[Problem, ...] = ()

    @classmethod
    def from_row(cls, row: list[Any]) -> "Config":
        config = cls(*row)
        problems = tuple(map(Problem.from_row, row[-1]))
        max_privacy = Privacy(config.max_privacy)
        return config._replace(exclude=scope_from_rows(config.exclude), max_privacy=max_privacy, problems=problems)

    def with_environment(self) -> "Config":
        config = self
        proposals = os.environ.get("MCP_MEMORY_PROPOSALS", "").lower()
        if proposals in ("local", "repo"):
            config = config._replace(proposals=proposals)
        if _is_off("MCP_MEMORY_SEMANTIC"):
            config = config._replace(semantic=False)
        if _is_off("MCP_MEMORY_STATS"):
            config = config._replace(stats=False)
        if _is_off("MCP_MEMORY_NOTICES"):
            config = config._replace(notices=False)
        return config


def _is_off(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("off", "0", "false", "no")


class CurrentConfig:
    """Follows the file, and parses it only when it has changed."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._parsed = repo.derived("config", Config.from_row)
        self._held: Config | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """Looks at the file once for a whole call."""
        outer, self._held = self._held, self.get()
        try:
            yield
        finally:
            self._held = outer

    def get(self) -> Config:
        if self._held:
            return self._held
        if not self._repo.has_file(CONFIG_FILE):
            return Config().with_environment()
        path = self._repo.readable(CONFIG_FILE)
        config = self._parsed.get(path)
        if config is None:
            from mcp_memory.config import parsing

            sources = stamps.stamps_of([path])
            config = self._parsed.put(parsing.load(self._repo), sources, path)
        return config.with_environment()
