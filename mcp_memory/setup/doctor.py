"""Checking each client's wiring, first by reading it and then by running it."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from mcp_memory import clients
from mcp_memory.clients.base import Client
from mcp_memory.errors import Refusal
from mcp_memory.repo.repo import Repo
from mcp_memory.reports.results import Diagnosis, Health
from mcp_memory.setup import probes, replay
from mcp_memory.setup.config_file import ConfigFile
from mcp_memory.setup.hook_check import HookCheck
from mcp_memory.setup.installed import Installed
from mcp_memory.setup.recognising import command_line
from mcp_memory.tuples import NamedTuple

_AT_ONCE = 4
_CLIENTS_NOT_RUN = "the clients themselves, which were not started: their events were replayed"


class Examination(NamedTuple):
    checks: list[Diagnosis]
    unchecked: list[str]  # each completes "Not checked:"


class _Wired(NamedTuple):
    """One client, in the project or at user level."""

    name: str
    installed: Installed
    is_user: bool

    @property
    def client(self) -> Client:
        return clients.load(self.name)

    def subject(self, part: str) -> str:
        if self.is_user:
            return f"{self.client.title} {part} (user)"
        return f"{self.client.title} {part}"

    @property
    def fix(self) -> str:
        if self.is_user:
            return f"Run `mcp-memory init --user --client {self.name}`."
        return f"Run `mcp-memory init --client {self.name}`."


def examine_clients(repo: Repo) -> Examination:
    every = [*_wired(repo, is_user=False), *_wired(repo, is_user=True)]
    if not every:
        fix = "Run `mcp-memory init`."
        return Examination([Diagnosis(Health.FAULT, "clients", "None is wired up in this repository.", fix)], [])

    checks: list[Diagnosis] = []
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        lines = dict.fromkeys(filter(None, map(_server_line, every)))
        servers = {line: pool.submit(_try_server, repo, line) for line in lines}
        hooks = [pool.submit(_try_hooks, wired, every) for wired in every]
        for wired, hook_checks in zip(every, hooks, strict=True):
            checks += [Diagnosis(Health.FAULT, wired.client.title, text, wired.fix) for text in wired.installed.faults]
            if line := _server_line(wired):
                checks.append(servers[line].result()._replace(subject=wired.subject("server")))
            else:
                checks += _missing_server(wired, every)
            checks += hook_checks.result()
            checks += _obstacles(repo, wired)
            checks += _subfolders(wired, every)
    return Examination(list(dict.fromkeys(checks)), _unchecked(every))


def _wired(repo: Repo, is_user: bool) -> list[_Wired]:
    found = [_Wired(name, Installed(repo, wiring), is_user) for name, wiring in clients.wirings(is_user).items()]
    return [wired for wired in found if _was_asked_for(wired, found)]


def _was_asked_for(wired: _Wired, others: list[_Wired]) -> bool:
    """A server in a file that several clients read does not say which of them was meant; their hooks do."""
    installed = wired.installed
    if installed.has_hooks:
        return True
    sharers = [other for other in others if installed.shares_server_with(other.installed.wiring)]
    if installed.faults:
        return wired == sharers[0] or not set(installed.faults) <= set(sharers[0].installed.faults)
    return bool(installed.servers) and wired == sharers[0] and not any(each.installed.has_hooks for each in sharers)


def _levels(wired: _Wired, every: list[_Wired]) -> list[_Wired]:
    return [other for other in every if other.name == wired.name]


def _server_line(wired: _Wired) -> tuple[str, ...]:
    return tuple(command_line(next(iter(wired.installed.servers.values()), None)))


def _try_server(repo: Repo, line: tuple[str, ...]) -> Diagnosis:
    if repo.may_keep_caches:
        return probes.try_server(repo.root, line)
    with replay.scratch_place() as place:
        return probes.try_server(place.root, line)


def _missing_server(wired: _Wired, every: list[_Wired]) -> Iterator[Diagnosis]:
    if not wired.installed.faults and not any(level.installed.servers for level in _levels(wired, every)):
        finding = f"{wired.installed.wiring.server_file} lacks it."
        yield Diagnosis(Health.FAULT, wired.subject("server"), finding, wired.fix)


def _try_hooks(wired: _Wired, every: list[_Wired]) -> list[Diagnosis]:
    is_hooked_elsewhere = any(level.installed.has_hooks for level in _levels(wired, every))
    if wired.installed.faults or (is_hooked_elsewhere and not wired.installed.has_hooks):
        return []
    return list(HookCheck(wired.name, wired.installed, wired.subject("hooks"), wired.fix).run())


def _obstacles(repo: Repo, wired: _Wired) -> Iterator[Diagnosis]:
    """Settings at either level can switch off what the other one wires."""
    client = wired.client
    settings = Installed(repo, client.wiring()).settings | wired.installed.settings
    if own := client.wiring().user_file:
        with contextlib.suppress(Refusal):
            settings[own] = ConfigFile(repo, own).get(())
    for name, data in settings.items():
        for part, finding, fix, is_partial in client.obstacles(data, list(wired.installed.servers)):
            status = Health.WARNING if is_partial else Health.FAULT
            yield Diagnosis(status, f"{client.title} {part}", f"{name} {finding}", fix)
    for name in wired.installed.hooks:
        if missing := [key for key in wired.installed.wiring.preamble if key not in settings[name]]:
            yield Diagnosis(Health.FAULT, wired.subject("hooks"), f"{name} lacks {', '.join(missing)}.", wired.fix)


def _subfolders(wired: _Wired, every: list[_Wired]) -> Iterator[Diagnosis]:
    if any(level.is_user and level.installed.has_hooks for level in _levels(wired, every)):
        return
    personal = wired.installed.wiring.personal_file
    if personal and personal not in wired.installed.hooks:
        finding = f"Without {personal} they do not run when it starts in a subfolder."
        yield Diagnosis(Health.WARNING, wired.subject("hooks"), finding, wired.fix)
    elif wired.client.misses_subfolders:
        finding = f"Started in one, {wired.client.title} has neither the server nor the guards."
        yield Diagnosis(Health.WARNING, "subfolders", finding, wired._replace(is_user=True).fix)


def _unchecked(every: list[_Wired]) -> list[str]:
    found = [_CLIENTS_NOT_RUN]
    if trusting := dict.fromkeys(wired.client.title for wired in every if wired.client.trust_step):
        found.append(f"whether you have taken the trust step that `init` names ({', '.join(trusting)})")
    for wired in every:
        if wired.client.unchecked:
            found.append(f"{wired.client.unchecked.rstrip('.')} ({wired.client.title})")
        for name in wired.installed.own_files:
            found.append(f"whether {name} runs: it was only compared with what `init` writes")
    return list(dict.fromkeys(found))
