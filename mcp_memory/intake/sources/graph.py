"""The knowledge graph of the reference memory server and its forks. An entity and its relations are one note."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from mcp_memory.disk import files
from mcp_memory.errors import Problem
from mcp_memory.intake.sources import cutting
from mcp_memory.intake.sources.record import ForeignMemory, Found, Reader, SourceFile, SourceListing, as_title
from mcp_memory.notes.record import Kind

_PERSONAL_ENTITIES = {"person", "user", "preference", "preferences", "user_preference", "userpreference"}
# "Implemented in" and "part of" say where a thing is. "Calls" and "depends on" do not.
_PLACING = re.compile(r"(?:\b(?i:in|inside|within|of|belongs to)|[a-z](?:In|Of))$")


class _Graph:
    def __init__(self) -> None:
        self.observations: defaultdict[str, list[str]] = defaultdict(list)
        self.relations: list[tuple[str, str, str]] = []
        self.people: set[str] = set()

    def add(self, record: Any) -> None:
        """Raises `KeyError`, `TypeError` or `AttributeError` for what is neither an entity nor a relation."""
        if not record or str(record.get("type")).startswith("_"):
            return  # a fork's mark of its own files
        if "from" in record:
            verb = record.get("relationType") or record["relation_type"]
            self.relations.append((record["from"].strip(), verb.replace("_", " "), record["to"].strip()))
            return
        if not isinstance(record["observations"], list):
            raise TypeError("observations must be a list")
        name = record["name"].strip()
        facts = [fact["content"] if isinstance(fact, dict) else fact for fact in record["observations"]]
        self.observations[name] += [fact.strip() for fact in facts if fact.strip()]
        if str(record.get("entityType") or record.get("entity_type")).lower() in _PERSONAL_ENTITIES:
            self.people.add(name)

    def notes(self) -> Iterator[ForeignMemory]:
        related = defaultdict(list)
        places = defaultdict(list)
        for start, verb, end in self.relations:
            # A relation to a person is personal, whichever way it points.
            related[end if end in self.people else start].append(f"{start} {verb} {end}.")
            if _PLACING.search(verb):
                places[start].append(end)
        for name in dict.fromkeys([*self.observations, *related]):
            facts = (*self.observations[name], *related[name])
            if not facts:
                continue
            title = name if self.observations[name] or len(facts) > 1 else facts[0]
            kind = Kind.PREFERENCE if name in self.people else Kind.FACT
            parts = cutting.in_parts(listed(facts))
            separable = facts if len(parts) == 1 else ()
            for part in parts:
                yield ForeignMemory(as_title(title), part, kind, about=tuple(places[name]), facts=separable)


def listed(facts: tuple[str, ...]) -> str:
    if len(facts) == 1:
        return facts[0]
    return "\n".join(f"- {fact}" for fact in facts)


def _read(file: SourceFile) -> Iterator[Found]:
    graph = _Graph()
    for number, record in _records(file.text):
        try:
            graph.add(record)
        except (KeyError, TypeError, AttributeError):
            yield Problem(file.source, number, "is not an entity or a relation", "correct the line")
    yield from graph.notes()


def _records(text: str) -> list[tuple[int, Any]]:
    """One to a line, or all in one JSON document."""
    whole = _parsed(text)
    if isinstance(whole, dict) and isinstance(whole.get("entities"), list):
        relations = whole.get("relations")
        whole = whole["entities"] + (relations if isinstance(relations, list) else [])
    if isinstance(whole, list):
        return [(1, record) for record in whole]
    return [(number, _parsed(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _files_in(folder: str) -> SourceListing:
    return SourceListing(folder, sorted(name for name in files.names_in(folder) if name.endswith(".jsonl")))


READER = Reader(_files_in, _read)
