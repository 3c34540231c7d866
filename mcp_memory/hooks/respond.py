"""From a client's event, as JSON text, to the reply in that client's form."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from datetime import datetime

from mcp_memory import clients
from mcp_memory.clients.base import Client, Json
from mcp_memory.clients.events import Answer, Event
from mcp_memory.guards.definitions import Action
from mcp_memory.memory import Memory, repositories_of
from mcp_memory.repo import trouble_log
from mcp_memory.repo.repo import Repo
from mcp_memory.text.dates import Clock


def respond(client: Client, text: str, clock: Clock = datetime.now) -> Json:
    answer = Answer()
    asked: list[tuple[Repo, Memory]] = []
    try:
        raw = json.loads(text)
        client = clients.sender(raw, client)
        event = client.read_event(raw)
        if event is None:
            return {}
        answer = _ask_each_repository(client, event._replace(payload=text), clock, asked)
    except Exception as error:
        trouble_log.report_hook_fault(None, error)
    reply = client.write_answer(raw, answer) if any(answer) else {}
    for repo, memory in asked:
        with _surviving(repo):
            memory.count_event(client.hear(raw, reply))
    return reply


@contextlib.contextmanager
def _surviving(repo: Repo) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        trouble_log.report_hook_fault(repo, error)


def _ask_each_repository(client: Client, event: Event, clock: Clock, asked: list[tuple[Repo, Memory]]) -> Answer:
    """A fault in one repository silences no other. Each that is asked is added to `asked`."""
    shares = repositories_of(client, event)
    answers = [Answer()] * len(shares)
    with contextlib.ExitStack() as stack:
        begun = {}
        for position, share in enumerate(shares):
            with _surviving(share.repo):
                memory = Memory.for_hook(share.repo, clock)
                stack.enter_context(_surviving(share.repo))
                stack.callback(memory.close)
                asked.append((share.repo, memory))
                begun[position] = memory.on_event(share.client, share.event)
                answers[position] = next(begun[position])
        # Rules that went out beside a refusal would count as told.
        is_refused = any(answer.decision == Action.DENY for answer in answers)
        for position, fuller_answers in begun.items():
            share = shares[position]
            if share.only_guards or (is_refused and answers[position].decision != Action.DENY):
                continue
            with _surviving(share.repo):
                for fuller in fuller_answers:
                    answers[position] = fuller
    return _joined([share.labelled(answer) for share, answer in zip(shares, answers, strict=True)])


def _joined(answers: list[Answer]) -> Answer:
    """The stricter ruling wins."""
    if len(answers) == 1:
        return answers[0]
    decisions = {answer.decision for answer in answers}
    decision = next((action for action in (Action.DENY, Action.ASK) if action in decisions), None)
    reason = _paragraphs(answer.reason for answer in answers if answer.decision == decision)
    context = _paragraphs(answer.context for answer in answers)
    notice = _paragraphs(answer.notice for answer in answers)
    if decision == Action.DENY:
        # Of a refusal, some clients pass on only the reason.
        return Answer(decision, _paragraphs([reason, context]), notice=notice)
    request = _paragraphs(answer.request for answer in answers)
    news = " ".join(dict.fromkeys(answer.news for answer in answers if answer.news))
    return Answer(decision, reason, context, notice, request, news)


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
