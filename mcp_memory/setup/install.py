"""The changes that wire the product into a repository's clients or the user's, or take it out again."""

import contextlib
import os
import shutil
from collections.abc import Sequence

from mcp_memory import clients
from mcp_memory.clients.base import Client, Json, Wiring
from mcp_memory.disk import files
from mcp_memory.disk.patches import Patch
from mcp_memory.errors import GitFailed, Refusal, Unreadable, WrongCall
from mcp_memory.notes import profile
from mcp_memory.repo.repo import Repo
from mcp_memory.setup import released
from mcp_memory.setup.config_file import ConfigFile, patch_of
from mcp_memory.setup.installed import Installed
from mcp_memory.setup.recognising import handlers_in, is_our_file, is_our_hook, our_servers
from mcp_memory.tuples import NamedTuple

_SERVER_NAMES = ("memory", "scoped-memory", "mcp-scoped-memory")  # the later ones, where another server has the first


class Plan(NamedTuple):
    clients: dict[str, Client]
    patches: list[Patch]
    were_empty: list[str]  # what `--remove` must leave, though it ends up empty
    ignored: list[str]  # files that the team needs, and that git ignores
    is_user: bool


def plan(repo: Repo, names: Sequence[str], remove: bool = False, is_user: bool = False) -> Plan:
    """Reads everything first: one broken file stops the whole change before it starts."""
    wirings = clients.wirings(is_user)
    chosen = _chosen(repo, wirings, names, remove)
    others = [wiring for name, wiring in wirings.items() if name not in chosen]
    to_wire = [(clients.load(name), wiring) for name, wiring in chosen.items()]
    planner = _Planner(repo, to_wire, others, remove, is_user)
    for client, wiring in to_wire:
        planner.wire(client, wiring)
    patches = [patch for patch in planner.patches() if patch.before != patch.after]

    planned = Plan({name: clients.load(name) for name in chosen}, patches, [], [], is_user)
    if remove:
        return planned
    return planned._replace(were_empty=sorted(set(planner.keep)), ignored=_ignored(repo, list(chosen.values())))


def apply(repo: Repo, planned: Plan) -> None:
    if planned.were_empty:
        if not planned.is_user:
            repo.prepare_local_dir()
        files.write_atomic(_record_path(repo, planned.is_user), "\n".join(planned.were_empty).encode())
    for patch in planned.patches:
        folder = os.path.dirname(patch.path)
        patch.apply(repo.scratch_dir if repo.git_dir and not planned.is_user else folder)
        # A folder goes with its last file, but a link to it would then lead nowhere.
        if os.path.islink(os.path.dirname(repo.absolute(patch.name))):
            files.make_folders(folder)


def _chosen(repo: Repo, wirings: dict[str, Wiring], names: Sequence[str], remove: bool) -> dict[str, Wiring]:
    for name in names:
        if name not in wirings:
            raise WrongCall(f"{clients.load(name).title} cannot be wired at user level. Leave out --user.")
    if names:
        return {name: wiring for name, wiring in wirings.items() if name in names}
    detected = {name: wiring for name, wiring in wirings.items() if remove or _is_used(repo, name, wiring)}
    if not detected:
        raise WrongCall(f"No client was detected. Name one with --client: {', '.join(clients.CLIENTS)}.")
    return detected


def _is_used(repo: Repo, name: str, wiring: Wiring) -> bool:
    client = clients.load(name)
    signs = [*client.signs, *wiring.hook_files, *wiring.own_files]
    if os.path.isabs(wiring.server_file):
        signs.append(wiring.server_file)
    return any(os.path.exists(repo.absolute(sign)) for sign in signs) or bool(shutil.which(client.program))


def _ignored(repo: Repo, wirings: list[Wiring]) -> list[str]:
    shared = set()
    for wiring in wirings:
        shared |= {wiring.server_file, *wiring.hook_files, *wiring.own_files} - {wiring.personal_file or ""}
    if not repo.git_dir:
        return []
    return sorted(repo.tree.ignored([name for name in shared if not os.path.isabs(name)]))


def _record_path(repo: Repo, is_user: bool) -> str:
    folder = os.path.dirname(profile.path()) if is_user else repo.local_dir
    return os.path.join(folder, "empty-before-init.txt")


class _Planner:
    def __init__(
        self, repo: Repo, chosen: list[tuple[Client, Wiring]], others: list[Wiring], remove: bool, is_user: bool
    ) -> None:
        self._repo = repo
        self._others = others
        self._remove = remove
        self._is_user = is_user
        self._files: dict[str, ConfigFile] = {}
        self._own_files: dict[str, Patch] = {}
        self._personal_files: list[str] = []
        self.keep: list[str] = []
        for client, wiring in chosen:
            edited_keys = {wiring.server_key, "hooks", *(path[0] for path, _ in client.consent(""))}
            for name in (wiring.server_file, *wiring.hook_files):
                self._files[name] = ConfigFile(repo, name)
                self.keep += self._files[name].empty_containers(edited_keys)
        with contextlib.suppress(Unreadable):
            self.keep += files.read_text(_record_path(repo, is_user)).splitlines()

    def wire(self, client: Client, wiring: Wiring) -> None:
        server = self._wire_server(wiring)
        for name in wiring.hook_files:
            self._wire_hooks(wiring, self._files[name])
        for name, text in wiring.own_files.items():
            self._wire_own_file(name, text)
        if wiring.personal_file:
            self._personal_files.append(wiring.personal_file)
            # Some repositories commit that file, and one person's consent is not the team's.
            if server and (self._is_user or not self._is_committed(wiring.personal_file)):
                self._consent(client, self._files[wiring.personal_file], server)

    def patches(self) -> list[Patch]:
        found = [file.patch(self.keep) for file in self._files.values()]
        found += self._own_files.values()
        if self._personal_files and self._repo.common_dir and not self._is_user:
            found.append(self._kept_out_of_git(self._repo.common_dir))
        return found

    def _wire_server(self, wiring: Wiring) -> str | None:
        """Returns the server's name. An entry of ours that someone has adjusted is left as it is."""
        file = self._files[wiring.server_file]
        key = wiring.server_key
        servers = file.container((key,), dict)
        ours = our_servers(servers)
        if self._remove:
            if not self._is_server_still_needed(wiring):
                for name in ours:
                    file.remove((key, name), self.keep)
        elif not ours:
            ours = [name for name in _SERVER_NAMES if name not in servers] or [_SERVER_NAMES[-1]]
            file.put((key, ours[0]), wiring.server)
        elif servers[ours[0]] in released.SERVERS and servers[ours[0]] != wiring.server:
            file.remove((key, ours[0]), keep=[file.label((key,))])
            file.put((key, ours[0]), wiring.server)
        return ours[0] if ours else None

    def _is_server_still_needed(self, wiring: Wiring) -> bool:
        """By a client that stays wired, and reads the same file."""
        staying = (Installed(self._repo, other) for other in self._others)
        return any(other.shares_server_with(wiring) and (other.has_hooks or other.faults) for other in staying)

    def _wire_own_file(self, name: str, text: str) -> None:
        patch = patch_of(self._repo, name)
        is_ours = is_our_file(patch.text, text)
        if self._remove:
            if is_ours:
                self._own_files[name] = patch.with_text(None)
        elif is_ours or patch.before is None:
            self._own_files[name] = patch.with_text(text)
        else:
            raise Refusal(f"{name} exists, and `init` did not write it. Rename it; nothing was changed.")

    def _wire_hooks(self, wiring: Wiring, file: ConfigFile) -> None:
        wanted = {} if self._remove else wiring.hooks
        for key, value in wiring.preamble.items():
            if wanted and file.get((key,)) is None:
                file.put((key,), value)
        for event in dict.fromkeys([*file.container(("hooks",), dict), *wanted]):
            path = ("hooks", event)
            if event in wanted and wanted[event] not in file.container(path, list):
                file.append(path, wanted[event])
            self._remove_others_of_ours(file, event, wanted.get(event))

    def _remove_others_of_ours(self, file: ConfigFile, event: str, wanted: Json | None) -> None:
        entries = file.get(("hooks", event))
        if not isinstance(entries, list):
            return
        # From the end, so that the entries before keep their positions.
        for position, entry in reversed(list(enumerate(entries))):
            path = ("hooks", event, position)
            if is_our_hook(entry):
                if entry != wanted:
                    file.remove(path, self.keep)
                continue
            for place, handler in reversed(list(enumerate(handlers_in(entry)))):
                if is_our_hook(handler):
                    file.remove((*path, "hooks", place), self.keep)

    def _is_committed(self, path: str) -> bool:
        try:
            return bool(self._repo.git.in_head([path]))
        except GitFailed:
            return False

    def _consent(self, client: Client, file: ConfigFile, server: str) -> None:
        for path, item in client.consent(server):
            items = file.container(path, list)
            if self._remove and item in items:
                file.remove((*path, items.index(item)), self.keep)
            elif not self._remove and item not in items:
                file.append(path, item)

    def _kept_out_of_git(self, common_dir: str) -> Patch:
        path = os.path.join(common_dir, "info", "exclude")
        patch = Patch.of(self._repo.shown(path), path)
        has_other_worktrees = os.path.isdir(os.path.join(common_dir, "worktrees"))
        for name in self._personal_files:
            lines = f"# mcp-memory\n**/{name}\n"
            if self._remove and lines in patch.text and not has_other_worktrees:
                patch = patch.with_text(patch.text.replace(lines, ""))
            elif not self._remove and lines not in patch.text and not self._repo.tree.ignored([name]):
                start = patch.text and patch.text.removesuffix("\n") + "\n"
                patch = patch.with_text(start + lines)
        return patch
