"""What `import` prints: each thing that it did, and then a line of totals for each kind of thing."""

from collections import Counter
from collections.abc import Iterator

from mcp_memory.intake.receipt import Imported, ImportOutcome, ImportUnit
from mcp_memory.replies.scope_check import INVITATION
from mcp_memory.text.characters import one_line, spelled_out

_COLUMN = 8
_HEADINGS = {
    ImportUnit.FILE: "Files",
    ImportUnit.PART: "Parts of files",
    ImportUnit.ENTRY: "Journal entries",
    ImportUnit.NOTE: "Notes",
}
_NEXT_STEPS = (
    "",
    "Import only guesses scopes. To have your agent check them, send it the MCP prompt `bootstrap`, or these words:",
    f"  {INVITATION}",
    "Then go through the proposed notes with `mcp-memory review`.",
)


def of_notes(results: list[Imported], dry_run: bool) -> str:
    totals = [_total(results, unit, dry_run) for unit in _HEADINGS if _has(results, unit) or unit == ImportUnit.NOTE]
    is_proposed = any(one.outcome == ImportOutcome.NEW for one in results)
    if is_proposed and not dry_run:
        totals += _NEXT_STEPS
    return _with_details(results, totals)


def of_conversations(results: list[Imported], dry_run: bool) -> str:
    totals = [f"Conversations: {', '.join(_conversation_counts(results))}."]
    if cut := sum(one.unit == ImportUnit.PART for one in results):
        totals.append(f"Transcripts with records too large to read: {cut:,}.")
    if _has(results, ImportUnit.FILE):
        totals.append(_total(results, ImportUnit.FILE, dry_run))
    totals.append(_total(results, ImportUnit.ENTRY, dry_run))
    return _with_details(results, totals)


def _conversation_counts(results: list[Imported]) -> Iterator[str]:
    """By name, since a subagent's transcript may be one more file of the same conversation."""
    ours = [one for one in results if one.unit in (ImportUnit.CONVERSATION, ImportUnit.ENTRY)]
    read = {one.source for one in ours if one.outcome != ImportOutcome.OMITTED}
    with_news = {one.source for one in ours if one.outcome == ImportOutcome.NEW}
    yield f"{len(with_news):,} with something new"
    yield f"{len(read - with_news):,} with nothing new"
    if left_out := {one.source for one in ours} - read:
        yield f"{len(left_out):,} left out"


def _has(results: list[Imported], unit: ImportUnit) -> bool:
    return any(one.unit == unit for one in results)


def _total(results: list[Imported], unit: ImportUnit, dry_run: bool) -> str:
    counts = Counter(one.outcome for one in results if one.unit == unit)
    parts = []
    if unit in (ImportUnit.NOTE, ImportUnit.ENTRY):
        verb = "proposed" if unit == ImportUnit.NOTE else "added"
        if dry_run:
            verb = f"would be {verb}"
        parts.append(f"{counts[ImportOutcome.NEW] + counts[ImportOutcome.LOGGED]:,} {verb}")
        parts.append(f"{counts[ImportOutcome.KNOWN]:,} already known")
    if omitted := counts[ImportOutcome.OMITTED]:
        why = "no longer in their source" if unit == ImportUnit.NOTE else "left out on purpose"
        parts.append(f"{omitted:,} {why}")
    if skipped := counts[ImportOutcome.SKIPPED]:
        parts.append(f"{skipped:,} skipped (see why above)")
    return f"{_HEADINGS[unit]}: {', '.join(parts)}."


def _with_details(results: list[Imported], totals: list[str]) -> str:
    lines = [_detail(result) for result in results if result.outcome != ImportOutcome.KNOWN]
    if lines:
        lines.append("")
    return spelled_out("\n".join(lines + totals))


def _detail(result: Imported) -> str:
    scope = f"({', '.join(result.scope)})" if result.scope else None
    about = " ".join(filter(None, [result.id, scope, result.title, result.reason]))
    return f"{result.outcome:{_COLUMN}}" + one_line(f"{result.source}: {about}")
