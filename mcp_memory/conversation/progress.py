"""Following a conversation's course: the model's replies, its subagents, and the loss of its context."""

from mcp_memory.clients.events import Event, Moment
from mcp_memory.conversation.session import Session
from mcp_memory.conversation.state import Conversation, Told
from mcp_memory.text.fingerprints import fingerprint


def follow(session: Session, event: Event) -> None:
    _count_batches(session.conversation, event)
    _count_subagents(session.conversation, event.moment)
    if _has_lost_its_context(session.conversation, event):
        session.told = Told()
        session.conversation.was_compacted = True


def _count_batches(conversation: Conversation, event: Event) -> None:
    if event.reports_batches:
        conversation.batch = conversation.batch or 1
    if event.moment == Moment.AFTER_BATCH:
        conversation.batch += 1
    if event.batch and event.batch != conversation.batch_name:
        conversation.batch_name = event.batch
        conversation.batch += 1


def _count_subagents(conversation: Conversation, moment: Moment) -> None:
    if moment == Moment.DELEGATED:
        conversation.subagents_started += 1
        conversation.subagents_running += 1
    elif moment == Moment.RETURNED:
        conversation.subagents_running = max(0, conversation.subagents_running - 1)
    elif moment in (Moment.START, Moment.PROMPT, Moment.STOP):
        conversation.subagents_running = 0  # one that was cancelled never returns


def _has_lost_its_context(conversation: Conversation, event: Event) -> bool:
    if event.last_cut and fingerprint(event.last_cut) != conversation.last_cut:
        conversation.last_cut = fingerprint(event.last_cut)
        return True
    return event.moment == Moment.COMPACTED or (event.moment == Moment.START and event.is_fresh)
