"""The facade for agents. Tools, prompts and hooks all come through here, always with an audience.

Each answer's module is imported when it is first asked for: a hook cannot afford the libraries of a search,
nor a search those of a proposal.
"""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from mcp_memory.errors import WrongCall
from mcp_memory.index.policy import FOR_AGENT_COMMANDS, FOR_COMMANDS, FOR_HOOKS, FOR_SERVERS, Policy
from mcp_memory.notes.record import Kind, Privacy
from mcp_memory.repo.repo import EVIDENCE_FOLDERS, Repo
from mcp_memory.text.dates import Clock, day_argument
from mcp_memory.workspace import Workspace, Worktrees

if TYPE_CHECKING:
    from mcp_memory.answers.reply import Reply
    from mcp_memory.clients.base import Client
    from mcp_memory.clients.events import Answer, Event
    from mcp_memory.clients.rehearsal import Heard
    from mcp_memory.conversation.handler import Handler
    from mcp_memory.conversation.shares import Share
    from mcp_memory.intake.receipt import Proposal
    from mcp_memory.search.kept_views import KeptViews
    from mcp_memory.search.visibility import Viewer

MAX_QUERY_CHARS = 20_000
MAX_OTHER_FILES = 100
MIN_REPLY_CHARS = 100


class Memory:
    def __init__(
        self,
        repo: Repo,
        policy: Policy = FOR_COMMANDS,
        *,
        max_privacy: Privacy = Privacy.PERSONAL,
        clock: Clock = datetime.now,
        cwd: str | None = None,
        paths_from_cwd: bool = False,
        counts_recalls: bool = True,
        views: "KeptViews | None" = None,
    ) -> None:
        self._worktrees = Worktrees(repo, policy, clock, cwd, paths_from_cwd)
        self._max_privacy = max_privacy
        self._cwd = cwd
        self._counts_recalls = counts_recalls
        self._views = views
        self._handler: Handler | None = None

    @classmethod
    def for_command(cls, repo: Repo) -> "Memory":
        return cls(repo, FOR_AGENT_COMMANDS, cwd=os.getcwd(), paths_from_cwd=True)

    @classmethod
    def for_server(cls, repo: Repo, max_privacy: Privacy, read_only: bool, cwd: str) -> "Memory":
        from mcp_memory.search.kept_views import KeptViews

        return cls(repo, FOR_SERVERS, max_privacy=max_privacy, cwd=cwd, counts_recalls=not read_only, views=KeptViews())

    @classmethod
    def for_hook(cls, repo: Repo, clock: Clock) -> "Memory":
        return cls(repo, FOR_HOOKS, clock=clock)

    def close(self) -> None:
        self._worktrees.close()

    def _viewer(self, workspace: Workspace, include_inactive: bool = False) -> "Viewer":
        """The config is committed, and a teammate may have written it, so it can only make the limit stricter."""
        from mcp_memory.search.visibility import Audience, Viewer

        limit = min(self._max_privacy, workspace.config.max_privacy, key=lambda privacy: privacy.strictness)
        return Viewer(workspace, Audience(limit, include_inactive), self._views)

    def _counted(self, workspace: Workspace, reply: "Reply", query: str = "") -> "Reply":
        if self._counts_recalls:
            workspace.activity.recalled(reply.recalled, query, workspace.today)
            workspace.activity.shown(reply.listed, workspace.today)
        return reply

    # Tools

    def search(
        self,
        active_file: str,
        query: str = "",
        other_files: Sequence[str] = (),
        source: str = "all",
        kind: str | None = None,
        since: str | None = None,
        until: str | None = None,
        include_inactive: bool = False,
        max_chars: int = 4000,
        offset: int = 0,
    ) -> "Reply":
        from mcp_memory.answers import scope_check
        from mcp_memory.answers.search import count_if_unanswered, search
        from mcp_memory.search.filters import Filter, Where
        from mcp_memory.search.pointers import note_asks

        _check_paging(max_chars, offset)
        if len(query) > MAX_QUERY_CHARS:
            raise WrongCall(f"query is longer than the limit of {MAX_QUERY_CHARS:,} characters. Send its key lines.")
        if len(other_files) > MAX_OTHER_FILES:
            raise WrongCall(f"other_files has more than the limit of {MAX_OTHER_FILES} paths. Give fewer.")
        query = query.encode("utf-8", "replace").decode().strip()
        with self._worktrees.at(active_file) as (workspace, target), workspace.only_reading():
            others = [self._worktrees.resolve(workspace, given) for given in other_files]
            targets = list(dict.fromkeys([target, *others]))
            first_day = day_argument("since", since, workspace.today)
            last_day = day_argument("until", until, workspace.today)
            wanted = Filter(Where(source), Kind(kind) if kind else None, first_day, last_day)
            viewer = self._viewer(workspace, include_inactive)
            if wanted == Filter(Where.IMPORTED) and not query:
                return scope_check.waiting(workspace, viewer, targets, self._counts_recalls, max_chars, offset)
            reply = search(workspace, viewer, targets, query, wanted, max_chars, offset)
            if self._counts_recalls and not offset:
                note_asks(workspace, reply.elsewhere, target)
                count_if_unanswered(workspace, reply, query, target)
            return self._counted(workspace, reply, query)

    def get(self, id: str, active_file: str, max_chars: int = 12_000, offset: int = 0) -> "Reply":
        from mcp_memory.answers.get import get

        _check_paging(max_chars, offset)
        with self._worktrees.at(active_file) as (workspace, target):
            viewer = self._viewer(workspace, include_inactive=True)
            return self._counted(workspace, get(workspace, viewer, target, id, max_chars, offset), id)

    def propose(self, active_file: str, proposal: "Proposal") -> "Reply":
        from mcp_memory.answers.propose import propose

        with self._worktrees.at(active_file) as (workspace, target):
            proposal = proposal._replace(cwd=self._cwd, evidence=self._worktrees.from_here(proposal.evidence))
            return propose(workspace, self._viewer(workspace), target, proposal)

    # Prompts

    def brief(self, active_file: str | None) -> str:
        from mcp_memory.answers.prompts import brief, with_indexing_notice

        with self._worktrees.at(active_file or self._launch_folder()) as (workspace, target):
            reply = brief(workspace, self._viewer(workspace), target)
            text = self._counted(workspace, reply).text or "No open work is on record."
            return with_indexing_notice(workspace, text)

    def reflect(self, active_file: str | None) -> str:
        from mcp_memory.answers.prompts import reflect

        with self._worktrees.at(active_file or self._launch_folder()) as (workspace, target):
            return self._counted(workspace, reflect(workspace, self._viewer(workspace), target)).text

    def bootstrap(self, active_file: str | None) -> str:
        from mcp_memory.answers.bootstrap import bootstrap

        with self._worktrees.at(active_file or self._launch_folder()) as (workspace, target):
            return bootstrap(workspace, self._viewer(workspace), target, may_record=self._counts_recalls)

    def _launch_folder(self) -> str:
        if self._cwd and self._worktrees.own.repo.relative(os.path.realpath(self._cwd)):
            return self._cwd
        return "."

    # Hooks

    def on_event(self, client: "Client", event: "Event") -> "Iterator[Answer]":
        """Ever fuller answers, of which the last counts. A guard's ruling comes first, so no later fault loses it."""
        from mcp_memory.clients.events import Moment
        from mcp_memory.conversation.handler import Handler

        workspace = self._worktrees.own
        handler = self._handler = Handler(workspace, self._viewer, client, event)
        yield handler.ruling
        yield handler.answer()
        if event.moment == Moment.START:
            self.prune()

    def count_event(self, heard: "Heard") -> None:
        """After `on_event`, once it is known what the client makes of the answer."""
        if self._handler:
            self._handler.count(heard)

    # A server's idle time

    def finish_evidence_checks(self) -> bool:
        """Some of those that replies and hooks postponed; says whether there were any. Any thread may call it."""
        found_work = False
        for repo in filter(_has_postponed_checks, self._worktrees.repos()):
            from mcp_memory.search.evidence_check import finish_postponed

            found_work |= finish_postponed(repo)
        return found_work

    def warm_up(self) -> None:
        self._worktrees.own.index.warm_up()

    def index_more(self) -> bool:
        return self._worktrees.index_more()

    def prune(self) -> None:
        from mcp_memory.upkeep import prune_daily

        prune_daily(self._worktrees.own)

    def load_model(self) -> None:
        """Starts it on a thread of its own."""
        if embedder := self._worktrees.own.index.text.embedder():
            embedder.start()


def repositories_of(client: "Client", event: "Event") -> "list[Share]":
    """Each repository that an event concerns, with the event as that repository should see it."""
    from mcp_memory.conversation.shares import shares_of

    return shares_of(client, event)


def _has_postponed_checks(repo: Repo) -> bool:
    """Until it has, a server need not load the code that makes them."""
    _, waiting = EVIDENCE_FOLDERS
    return os.path.isdir(os.path.join(repo.cache_dir, waiting))


def _check_paging(max_chars: int, offset: int) -> None:
    if max_chars < MIN_REPLY_CHARS:
        raise WrongCall(f"max_chars must be {MIN_REPLY_CHARS} or more.")
    if offset < 0:
        raise WrongCall("offset must be 0 or more.")
