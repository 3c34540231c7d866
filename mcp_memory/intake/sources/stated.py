"""What a text states to be its subject, in a field such as "- **Affected component:** `api/pay.py`"."""

import re

from mcp_memory.intake import mentions
from mcp_memory.intake.sources.page import HEADING_LINE
from mcp_memory.intake.sources.record import ForeignMemory

FIELDS = ("module", "modules", "component", "components", "files", "affected_files", "related_files", "paths", "scope")
_LABEL = rf"(?:\w+ )?(?:{'|'.join(FIELDS)}|file|location)(?: \w+ed)?"
# Its value is the rest of the line, or else the bullets below it.
_FIELD = re.compile(rf"(?im)^[ \t*_-]*{_LABEL}[*_]*:[ \t*_]*+(.+|(?:\n[ \t]*[-*] (?!\*\*).+)+)")


def subjects_in(text: str) -> list[str]:
    return _FIELD.findall(mentions.prose_of(text))


def with_its_subjects(item: ForeignMemory) -> ForeignMemory:
    """A field below one of several headings speaks only for that part, and is not read."""
    sections = [text for text in HEADING_LINE.split(mentions.prose_of(item.body)) if text.strip()]
    if not sections or (len(sections) > 1 and HEADING_LINE.match(item.body)):
        return item
    return item._replace(about=(*item.about, *_FIELD.findall(sections[0])))
