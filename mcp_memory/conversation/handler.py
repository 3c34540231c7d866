"""What to do about one hook event.

A hook starts once for each tool call, and most have nothing to say. What only some events need is imported by them.
"""

import contextlib
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from mcp_memory.clients.base import Client
from mcp_memory.clients.events import Answer, Event, Moment
from mcp_memory.clients.rehearsal import Heard
from mcp_memory.conversation import progress
from mcp_memory.conversation.session import Session
from mcp_memory.conversation.state import Conversation, Mark
from mcp_memory.conversation.tool_call import ToolCall, call_key
from mcp_memory.guards import definitions
from mcp_memory.guards.definitions import Action
from mcp_memory.replies import hooks as wording
from mcp_memory.repo.scope import Target
from mcp_memory.shell.calls import may_move
from mcp_memory.text.fingerprints import fingerprint
from mcp_memory.workspace import Workspace

if TYPE_CHECKING:
    from mcp_memory.conversation.delivery import Delivery
    from mcp_memory.conversation.tally import Tally
    from mcp_memory.guards.rulings import Ruling
    from mcp_memory.search.visibility import Viewer

_SECOND_COPY_SECONDS = 10
_MAX_OPEN_CALLS = 20
_LOCK_SECONDS = 4
_LOCK_SECONDS_WITH_A_RULING = 0.3


class Handler:
    def __init__(
        self, workspace: Workspace, viewer_of: "Callable[[Workspace], Viewer]", client: Client, event: Event
    ) -> None:
        if event.shares_terminal:
            from mcp_memory.conversation import terminal

            event = terminal.followed(workspace.repo, event)
        self._workspace = workspace
        self._viewer_of = viewer_of
        self._client = client
        self._event = event
        self._call = ToolCall(workspace.repo, event)
        self._held_rules = ""
        self._fired: Ruling | None = None
        self._begun_tally: Tally | None = None

    def _tally(self) -> "Tally":
        if self._begun_tally is None:
            from mcp_memory.conversation.tally import Tally

            self._begun_tally = Tally(self._workspace, self._call)
        return self._begun_tally

    def count(self, heard: Heard) -> None:
        if self._fired:
            self._tally().note_ruling(self._fired)
        if self._begun_tally:
            self._begun_tally.keep(heard)

    @cached_property
    def _viewer(self) -> "Viewer":
        return self._viewer_of(self._workspace)

    @cached_property
    def _guards(self) -> definitions.Guards:
        return definitions.current(self._workspace.repo)

    def _note_result(self, succeeded: bool) -> None:
        if any(guard.requires for guard in self._guards.guards):
            from mcp_memory.guards.requirements import Requirements

            requirements = Requirements(self._workspace.repo, self._guards.guards, self._call.locate)
            requirements.note_result(self._call.script, succeeded)

    @cached_property
    def ruling(self) -> Answer:
        """Guards need no session, and answer every copy of an event alike."""
        event = self._event
        if event.moment != Moment.BEFORE_TOOL or not (event.command or event.writes):
            return Answer()
        from mcp_memory.guards.judge import Judge

        judge = Judge(self._workspace, self._guards.guards, self._call.locate)
        ruling = judge.rule(self._call.script, self._call.written_paths, event.writing)
        self._guards = self._guards._replace(problems=self._guards.problems + judge.faults)
        self._fired = ruling
        return Answer(ruling.action, ruling.reason) if ruling else Answer()

    @cached_property
    def _session(self) -> Session:
        patience = _LOCK_SECONDS_WITH_A_RULING if self.ruling.decision else _LOCK_SECONDS
        return Session(self._workspace.repo, self._event.session, self._event.agent, patience)

    @property
    def _conversation(self) -> Conversation:
        return self._session.conversation

    def answer(self) -> Answer:
        with contextlib.closing(self._session):
            answer = self.ruling if self._is_second_copy() else self._respond()._replace(news=self._news())
            if self._session.save():
                return answer
        return self._without_insisting(answer)

    def _without_insisting(self, answer: Answer) -> Answer:
        """With nowhere to record it, a write would be turned back, and a stop refused, for ever."""
        if answer.decision and not self.ruling.decision:
            return Answer(context=self._held_rules, notice=answer.notice)
        return answer._replace(request="")

    def _is_second_copy(self) -> bool:
        """Two installations, such as the plugin and the settings, each pass on the same event."""
        conversation = self._conversation
        if self._event.identity:
            return not conversation.note_event(self._event.identity)
        if self._event.moment == Moment.LOADED:
            return False
        if self._event.moment not in (Moment.START, Moment.AFTER_BATCH):
            conversation.last_event = ""
            return False  # the second copy finds everything already said
        now = self._workspace.clock().timestamp()
        mark = fingerprint(self._event.payload)
        is_second_copy = mark == conversation.last_event and now - conversation.last_event_at < _SECOND_COPY_SECONDS
        conversation.last_event = mark
        conversation.last_event_at = now
        return is_second_copy

    def _respond(self) -> Answer:
        event = self._event
        progress.follow(self._session, event)
        if may_move(event.command):
            self._keep_starting_folder()
        match event.moment:
            case Moment.START:
                return self._at_start()
            case Moment.PROMPT:
                return self._on_prompt()
            case Moment.BEFORE_TOOL:
                return self._before_tool()._replace(notice=self._notice())
            case Moment.AFTER_TOOL:
                return self._after_tool()
            case Moment.STOP:
                return self._at_stop()
            case Moment.LOADED:
                self._on_loaded()
        return Answer()

    @cached_property
    def _launch(self) -> Target:
        folder = self._event.project or self._conversation.launch
        located = self._call.locate(f"{folder}/") if folder else None
        return located or Target("", is_folder=True)

    @cached_property
    def _delivery(self) -> "Delivery":
        from mcp_memory.conversation.delivery import Delivery

        return Delivery(self._workspace, self._viewer, self._session, self._client, self._launch, self._tally)

    def _keep_starting_folder(self) -> None:
        """After a command, the event's folder is where its `cd` led, not where it began."""
        event = self._event
        known = self._conversation.starting_folders
        key = call_key(event)
        if event.moment == Moment.BEFORE_TOOL:
            self._conversation.starting_folders = dict([*known.items(), (key, event.cwd)][-_MAX_OPEN_CALLS:])
        elif key in known:
            self._call = ToolCall(self._workspace.repo, event._replace(cwd=known[key]))

    def _notice(self) -> str:
        """Faults in the guards or the config go to the person, at each start and when they are new."""
        text = wording.notice([*self._guards.problems, *self._workspace.config.problems])
        is_new = text != self._conversation.notice
        self._conversation.notice = text
        return text if is_new or self._event.moment == Moment.START else ""

    def _news(self) -> str:
        event = self._event
        recalled = self._begun_tally.recalled if self._begun_tally else []
        if not (recalled or event.receipt or event.moment == Moment.START):
            return ""
        if not self._client.shows_news or not self._workspace.config.notices:
            return ""
        if event.moment == Moment.START and not self._workspace.index.undecided().notes:
            return ""
        from mcp_memory.conversation import news

        if recalled:
            return news.of_recalled(recalled)
        if event.receipt:
            return news.of_saved(self._workspace, self._viewer, self._conversation, event.receipt)
        return news.of_waiting(self._workspace)

    def _at_start(self) -> Answer:
        from mcp_memory.answers.prompts import brief

        self._conversation.launch = self._conversation.launch or self._event.cwd
        self._session.drop_old_sessions(self._workspace.clock().timestamp())
        self._delivery.begin()
        reply = brief(self._workspace, self._viewer, self._launch)
        if self._session.told.has(Mark.SENT, fingerprint(reply.text)):
            return Answer(notice=self._notice())
        self._session.told.add(Mark.SENT, [fingerprint(reply.text)])
        self._workspace.activity.shown(reply.listed, self._workspace.today)
        return Answer(context=reply.text, notice=self._notice())

    def _on_loaded(self) -> None:
        for target in self._call.touched:
            self._delivery.note_loaded(self._workspace.index.rule_file(target.path), lambda _: True)

    def _before_tool(self) -> Answer:
        if self.ruling.decision == Action.DENY:
            return self.ruling
        may_hold = self._call.written and not self.ruling.decision and self._workspace.config.hold_first_write
        if may_hold and (reason := self._hold_once()):
            self._tally().note_hold(reason)
            return Answer(Action.DENY, reason)
        if self._event.may_fail_unseen and not self.ruling.decision:
            self._note_result(succeeded=False)  # until its pass is reported
        self._conversation.note_edits(list(map(str, self._call.written)))
        if self._event.command:
            self._conversation.note_command(self._call.command_key, time.time_ns())
        return self.ruling._replace(context=self._context())

    def _hold_once(self) -> str | None:
        """Whatever a client's events make us forget in between, a write's retry goes through."""
        turned_back = self._conversation.turned_back
        key = fingerprint(f"{self._event.agent} {self._call.written}")
        if key in turned_back:
            turned_back.remove(key)
            return None
        hold = self._delivery.hold(self._call.written, self._event.new_text)
        if not hold:
            return None
        self._conversation.turned_back = [*turned_back, key][-_MAX_OPEN_CALLS:]
        self._held_rules = hold.rules
        return wording.held(hold.rules)

    def _context(self) -> str:
        event = self._event
        if event.moment not in (self._client.context_moment, Moment.AFTER_TOOL) or not self._call.touched:
            return ""
        if event.moment != self._client.context_moment:
            event = event._replace(new_text="")  # it was weighed before the call
        with self._workspace.repo.git_settings_held(), self._workspace.only_reading():
            return self._delivery.on_touch(self._call.touched, event)

    def _after_tool(self) -> Answer:
        if self._event.proposes:
            self._conversation.has_proposed = True
        changed = self._changed_files()
        recalled = self._after_command() if self._event.command else ""
        if not self._event.takes_context:
            return Answer()
        page = recalled or self._postponed() or self._context()
        return Answer(context=self._with_side_effects(page, changed) if changed else page)

    def _changed_files(self) -> list[Target]:
        if not self._event.command:
            return []
        from mcp_memory.conversation.side_effects import changed_files

        changed = changed_files(self._workspace.repo, self._conversation, self._call)
        self._conversation.note_edits(list(map(str, changed)))
        return changed

    def _with_side_effects(self, page: str, changed: list[Target]) -> str:
        """A reply has room for one page. Rules that must wait come when their files are next touched."""
        from mcp_memory.conversation.side_effects import guard_warnings

        repo, told = self._workspace.repo, self._session.told
        by_guard = guard_warnings(repo, self._guards.guards, told, changed, self._call.written)
        for guard, warning in by_guard.items():
            self._tally().note_warning(guard, warning)
        warnings = "\n".join(by_guard.values())
        page = page or self._delivery.after_changes(changed, beside=warnings)
        return "\n\n".join(filter(None, [warnings, page]))

    def _postponed(self) -> str:
        if not self._session.told.postponed:
            return ""
        from mcp_memory.conversation import postponed

        failure_keys = postponed.failure_keys(self._session.told)
        text = self._delivery.recall(postponed.take(self._session.told, self._viewer))
        self._tally().await_reruns(self._conversation, failure_keys)
        return f"{wording.EARLIER_FAILURE}\n{text}" if text else ""

    def _after_command(self) -> str:
        """Returns the notes that its output recalls."""
        from mcp_memory.conversation.fixes import failure_key
        from mcp_memory.conversation.results import on_result

        if self._event.succeeded is not None:
            self._note_result(self._event.succeeded)
        recalled = on_result(self._workspace, self._viewer, self._conversation, self._call, self._tally)
        if not recalled or not (recalled.notes or recalled.elsewhere):
            return ""
        key = failure_key(self._call)
        if not self._event.takes_context:
            from mcp_memory.conversation import postponed

            postponed.keep(self._session.told, recalled, key)
            return ""
        text = self._delivery.recall(recalled)
        self._tally().await_reruns(self._conversation, {shown.entry.id: key for shown in recalled.notes})
        return text

    def _on_prompt(self) -> Answer:
        from mcp_memory.conversation.results import on_prompt

        recalled = on_prompt(self._workspace, self._viewer, self._call)
        return Answer(context=self._delivery.recall(recalled) if recalled else "")

    def _at_stop(self) -> Answer:
        conversation = self._conversation
        is_settled = conversation.has_proposed or conversation.was_asked_to_reflect
        if self._event.is_repeat or is_settled or not conversation.has_fixed:
            return Answer()
        conversation.was_asked_to_reflect = True
        return Answer(request=wording.REFLECT)
