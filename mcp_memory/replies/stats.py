"""`stats`, as text, as JSON and as the page's charts."""

from collections.abc import Iterator
from typing import Any

from mcp_memory.replies.stat_charts import CHARTS, Bar, Chart
from mcp_memory.reports.stat_lines import Stats
from mcp_memory.text.characters import one_line
from mcp_memory.text.plurals import counted

_LINES_SHOWN = 10
_CLAIM = "These counts show what was delivered to agents on this machine, not whether it helped."
_OFF = "Counting is switched off, by `stats = false` in .memory/config.toml or by MCP_MEMORY_STATS=off."


def as_data(stats: Stats) -> dict[str, Any]:
    """These keys are public."""
    data = stats._asdict()
    for chart in CHARTS:
        data[chart.key] = [line._asdict() | {"action": chart.bar_of(line).action} for line in data[chart.key]]
    return data


def as_charts(stats: Stats) -> dict[str, Any]:
    charts = []
    for chart in CHARTS:
        lines = getattr(stats, chart.key)
        bars = list(map(chart.bar_of, lines))
        rows = [bar._asdict() | _link(line) for line, bar in zip(lines, bars, strict=True)]
        heading = {"key": chart.key, "title": chart.title, "unit": chart.unit, "total": _total(chart, bars)}
        charts.append(heading | {"bars": rows})
    return {"since": stats.since, "until": stats.until, "remarks": list(_remarks(stats)), "charts": charts}


def render(stats: Stats) -> str:
    parts = ["\n".join([f"From {stats.since} to {stats.until}.", *_remarks(stats)])]
    parts += ["\n".join(_chart_lines(chart, getattr(stats, chart.key))) for chart in CHARTS]
    return "\n\n".join(parts)


def _chart_lines(chart: Chart, lines: list[Any]) -> Iterator[str]:
    bars = list(map(chart.bar_of, lines))
    yield f"{chart.title}: {_total(chart, bars)}"
    for line, bar in zip(lines[:_LINES_SHOWN], bars, strict=False):
        value = "" if chart.counts_lines else f"{bar.value:,}"
        note_id = f" [{line.note}]" if hasattr(line, "note") else ""
        yield f"{value:>9}  {one_line(bar.label)}{note_id} ({one_line(bar.detail)})"
        yield f"{'':>9}  → {one_line(bar.action)}"
    if len(lines) > _LINES_SHOWN:
        yield f"{'':>9}  {len(lines) - _LINES_SHOWN:,} more: --json has them all."


def _total(chart: Chart, bars: list[Bar]) -> str:
    if not bars:
        return "none"
    if chart.counts_lines:
        return counted(len(bars), "note")
    return counted(sum(bar.value for bar in bars), chart.unit)


def _link(line: Any) -> dict[str, str]:
    if hasattr(line, "note"):
        return {"note": line.note}
    return {"path": line.path}


def _remarks(stats: Stats) -> Iterator[str]:
    yield _CLAIM
    if not stats.is_counting:
        yield _OFF
    if stats.full_days:
        yield f"Counting stopped early on {', '.join(stats.full_days)}, at the limit for one day."
