"""The three tools as clients see them: their arguments, descriptions and schemas."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from mcp_memory.errors import WrongCall
from mcp_memory.notes.record import Kind, Privacy
from mcp_memory.search.filters import Where
from mcp_memory.tuples import NamedTuple

INSTRUCTIONS = """\
This repository's rules and earlier agents' notes, by file: call memory_search with your file before you edit it \
(unless "Memory for" text has come) or on an error, and memory_propose to save a lesson.
What holds in one folder can be wrong in the next, so never carry an answer to another folder.
- Where hooks are on, text headed "Memory for" arrives by itself as you open files. Never fetch it again: once any \
has come, you need no search without a query.
- Otherwise, before you first edit or run commands in a folder: memory_search with that file and no query.
- On an error, or when unsure of a command or convention: memory_search with the error text or question.
- When a reply is cut, or you need a note's evidence: memory_get with the id in brackets.
- After solving something non-obvious that the next agent would meet again: memory_propose, with the error \
as symptom and the code as evidence. Leave out secrets, guesses and what the code or rules already say.
- To pick up earlier work: memory_search with ".". Leaving work unfinished: memory_propose with kind "task".
RULES are written by people: follow them. NOTES are written by agents: verify them."""


def _as_list(value: object) -> object:
    """Models often send one path, or a list as JSON text, where a list is due."""
    if isinstance(value, str) and value.lstrip().startswith(('["', "[]")):
        return json.loads(value)
    return [value] if isinstance(value, str) else value


_Paths = Annotated[list[str], BeforeValidator(_as_list)]
_ActiveFile = Annotated[
    str,
    Field(description='The file or folder you are working on. It need not exist. "." is the repository root.'),
]


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class SearchArguments(_Arguments):
    active_file: _ActiveFile
    query: str = Field("", description="A question, keywords or pasted error. Empty: all that applies.")
    other_files: _Paths = Field([], description="More files of the same task.")
    source: Where = Field(Where.ALL, description="imported: notes whose scope is still to be checked.")
    kind: Kind | None = Field(None, description="Only notes of this kind.")
    since: str | None = Field(None, description="YYYY-MM-DD; notes and journal only.")
    until: str | None = Field(None, description="YYYY-MM-DD")
    include_inactive: bool = Field(False, description="Add archived, expired and superseded notes.")
    max_chars: int = Field(4000, description="Limit on the whole reply.")
    offset: int = Field(0, description="From the previous reply, to continue.")


class GetArguments(_Arguments):
    id: str = Field(description="A note id, or a rule as path, path:12-18 or path#heading.")
    active_file: _ActiveFile
    max_chars: int = 12_000
    offset: int = Field(0, description="In characters, from the previous reply.")


class ProposeArguments(_Arguments):
    active_file: _ActiveFile
    title: str = Field(description="One line.")
    body: str = Field(description="The cause and the fix, or the fact, in a few sentences.")
    kind: Kind = Field(Kind.DEBUGGING, description="task: unfinished work. log: a journal entry.")
    symptom: str | None = Field(None, description="The exact error text that should recall this note.")
    scope: _Paths | None = Field(
        None, description='Root-relative paths or globs. Default: the file\'s module. ["."] is everywhere.'
    )
    evidence: _Paths = Field([], description="Code that shows it, as path or path:10-20.")
    supersedes: str | None = Field(None, description="Id of the note that this replaces.")
    closes: str | None = Field(None, description="Id of a finished task or wrong note; body is the reason.")
    rescopes: _Paths = Field([], description="Ids of imported notes to give this scope; body is the reason.")
    violates: str | None = Field(None, description="With kind violation: the reference of the broken rule.")
    expires: str | None = Field(None, description="YYYY-MM-DD")
    privacy: Privacy = Privacy.TEAM
    confidence: float | None = Field(None, description="0 to 1.")
    stated_by_user: bool = Field(False, description="True only if the user said it.")


def _plain(field: dict[str, Any], choices: dict[str, Any]) -> dict[str, Any]:
    """An optional field as its one real type, and an enum in place."""
    merged = field.pop("anyOf", [{}])[0] | field
    if reference := merged.pop("$ref", None):
        merged |= {"enum": choices[reference.rpartition("/")[2]]["enum"], "type": "string"}
    return {key: value for key, value in sorted(merged.items()) if key != "title" and value is not None}


class Tool(NamedTuple):
    name: str
    title: str
    description: str
    arguments: type[_Arguments]
    read_only: bool = True

    def schema(self) -> dict[str, Any]:
        """Plain types only: some clients reject `anyOf`, and every byte is sent with each request."""
        full = self.arguments.model_json_schema()
        choices = full.get("$defs", {})
        properties = {name: _plain(field, choices) for name, field in full["properties"].items()}
        return {"type": "object", "properties": properties, "required": full["required"]}

    def parse(self, given: dict[str, Any]) -> dict[str, Any]:
        """Checked arguments. Null, and `""` for a choice, mean "not given". Errors never echo a value."""
        fields = self.arguments.model_fields
        kept = {}
        for name, value in given.items():
            is_optional = name in fields and not fields[name].is_required()
            if value is not None and not (value == "" and is_optional):
                kept[name] = value
        try:
            return vars(self.arguments.model_validate(kept))
        except ValidationError as error:
            faults = [f"{str(fault['loc'][0])[:40]}: {fault['msg']}" for fault in error.errors()[:5]]
            raise WrongCall(f"{'; '.join(faults)}. {self.name} takes {', '.join(fields)}.") from None


SEARCH = Tool(
    "memory_search",
    "Search memory",
    "Rules and notes that apply to one file. Call it with a question or error text when unsure or stuck, "
    'and with no query before working in a new folder, unless hooks are sending you "Memory for" text.',
    SearchArguments,
)
GET = Tool(
    "memory_get",
    "Read a memory",
    "Read a whole note, with its evidence and history, or a rule's whole section, by the id in a search reply.",
    GetArguments,
)
PROPOSE = Tool(
    "memory_propose",
    "Propose a note",
    "Save a verified, non-obvious lesson for later agents in this part of the repository. "
    "It is recalled at once as unreviewed, until a person approves it. It never changes a rule. No secrets.",
    ProposeArguments,
    read_only=False,
)
TOOLS = {tool.name: tool for tool in (SEARCH, GET, PROPOSE)}
PROMPTS = {
    "brief": "Where work stood: your profile, open tasks and the last two days of the journal.",
    "reflect": "Turn the recent journal into a few lessons worth keeping.",
    "bootstrap": "Draw notes and guards from one folder's past fixes and its rules. Run it again to continue.",
}
