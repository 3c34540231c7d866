"""The one table of a note's fields. It drives reading, writing and screening, for note files and the journal."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BaseModel, BeforeValidator, FailFast

from mcp_memory.notes.record import (
    ID_PATTERN,
    Approval,
    Evidence,
    Kind,
    Note,
    Origin,
    Priority,
    Privacy,
    Source,
    Status,
)
from mcp_memory.repo.glob_braces import split_outside_braces
from mcp_memory.text.dates import parse_day
from mcp_memory.tuples import NamedTuple


class Screening(Enum):
    PROSE = auto()  # checked, and addresses and home folders are redacted
    NAMES = auto()  # checked, but kept as written
    NONE = auto()  # its type leaves no room for text


def _all_texts(value: Any) -> Iterable[str]:
    if isinstance(value, str):
        return [value]
    return [item for item in value if isinstance(item, str)]


class Field(NamedTuple):
    name: str
    type: Any = str  # as pydantic validates it
    expected: str = "a text"  # completes "make it ..."
    screening: Screening = Screening.NAMES
    journal_key: str | None = None  # set if the journal keeps it too
    texts: Callable[[Any], Iterable[str]] = _all_texts  # the parts of a value that are screened


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _as_scope(value: object) -> object:
    """One line may list several entries. Commas inside braces belong to a glob."""
    if not isinstance(value, str):
        return value
    first, *rest = split_outside_braces(value)
    return [first, *map(str.lstrip, rest)]


def _as_citation(value: object) -> object:
    if isinstance(value, str) and (found := re.fullmatch(r"(.+?)(?::(\d+(?:-\d+)?))?", value)):
        return {"path": found[1], "lines": found[2]}
    return value


_Day = Annotated[str, AfterValidator(parse_day)]
_Id = Annotated[str, pydantic.Field(pattern=f"^{ID_PATTERN}$")]
# Only the first error is reported, and gathering thousands is slow.
_Strings = Annotated[tuple[str, ...], FailFast()]
_Texts = Annotated[_Strings, BeforeValidator(_as_list)]
_Scope = Annotated[_Strings, BeforeValidator(_as_scope), pydantic.Field(min_length=1)]
_Share = Annotated[float, pydantic.Field(ge=0, le=1)]


class _SourceKeys(BaseModel):
    origin: Origin = Origin.PERSON
    client: str | None = None
    branch: str | None = None
    commit: str | None = None
    imported_from: str | None = None
    file: str | None = None


class _CitationKeys(BaseModel):
    path: str
    lines: Annotated[str, pydantic.Field(pattern=r"^[0-9]{1,9}(-[0-9]{1,9})?$")] | None = None
    digest: str | None = None
    shape: str | None = None
    marks: str | None = None
    blob: str | None = None


class _ApprovalKeys(BaseModel):
    by: str | None = None
    at: _Day | None = None
    digest: str | None = None


_Source = Annotated[_SourceKeys, AfterValidator(lambda keys: Source(**vars(keys)))]
_Approval = Annotated[_ApprovalKeys, AfterValidator(lambda keys: Approval(**vars(keys)))]
_Citation = Annotated[_CitationKeys, BeforeValidator(_as_citation), AfterValidator(lambda keys: Evidence(**vars(keys)))]
_Citations = Annotated[tuple[_Citation, ...], FailFast(), BeforeValidator(_as_list)]


def _choice(name: str, choices: type[Enum], journal_key: str | None = None) -> Field:
    return Field(name, choices, "one of " + ", ".join(member.value for member in choices), Screening.NONE, journal_key)


def _day(name: str, journal_key: str | None = None) -> Field:
    return Field(name, _Day, "a date, as YYYY-MM-DD", Screening.NONE, journal_key)


def _texts(name: str, journal_key: str | None = None) -> Field:
    return Field(name, _Texts, "a list of texts", journal_key=journal_key)


def _cited_paths(evidence: Iterable[Evidence]) -> list[str]:
    return [cited.path for cited in evidence]


def _approver(approval: Approval) -> list[str]:
    return [approval.by or ""]


_AN_ID = "n- and 10 characters of a-z0-9"
_A_SCOPE = 'a list of paths, such as [services/api], or ["."] for the whole repository'
_A_SOURCE = "a mapping whose origin is one of " + ", ".join(Origin)

# The frontmatter, in the order in which it is written.
FRONTMATTER = (
    Field("id", _Id, _AN_ID, Screening.NONE, journal_key="id"),
    Field("title", screening=Screening.PROSE),
    _choice("kind", Kind),
    Field("scope", _Scope, _A_SCOPE, journal_key="scope"),
    Field("scope_by"),
    Field("scope_reason", screening=Screening.PROSE),
    Field("symptom", screening=Screening.PROSE, journal_key="symptom"),
    _choice("status", Status, journal_key="status"),
    Field("reason", screening=Screening.PROSE, journal_key="reason"),
    Field("status_by"),
    _choice("privacy", Privacy, journal_key="privacy"),
    _choice("priority", Priority),
    Field("confidence", _Share, "a number from 0 to 1", Screening.NONE),
    _day("created"),
    _day("updated"),
    _day("review_by"),
    _day("expires", journal_key="expires"),
    Field("source", _Source, _A_SOURCE),
    Field("evidence", _Citations, "a list of paths, or of {path, lines}", texts=_cited_paths),
    _texts("anchors"),
    _texts("supersedes"),
    Field("closes", _Id, _AN_ID, Screening.NONE),
    _texts("conflicts"),
    _texts("likes"),
    _texts("links", journal_key="repeats"),
    _texts("aliases"),
    Field("violates", screening=Screening.PROSE),
    Field("approved", _Approval, "a mapping of by, at and digest", texts=_approver),
)
FIELDS = (*FRONTMATTER, Field("body", screening=Screening.PROSE))

if {field.name for field in FIELDS} != set(Note._fields):
    raise TypeError("Each attribute of Note needs a row in FIELDS, or it would be neither saved nor screened.")


class BadField(Exception):
    def __init__(self, name: str) -> None:
        self.field = next(field for field in FIELDS if field.name == name)


def _frontmatter_model() -> type[BaseModel]:
    definitions: dict[str, Any] = {field.name: (field.type, None) for field in FRONTMATTER}
    definitions["scope"] = (_Scope, ...)
    return pydantic.create_model("Frontmatter", **definitions)


_MODEL = _frontmatter_model()


def validated(data: dict[str, Any]) -> dict[str, Any]:
    """The known fields that `data` gives, as `Note` holds them. Only the scope is required. Raises `BadField`."""
    try:
        model = _MODEL.model_validate(data)
    except pydantic.ValidationError as error:
        raise BadField(str(error.errors()[0]["loc"][0])) from None
    return {name: value for name, value in vars(model).items() if value is not None}
