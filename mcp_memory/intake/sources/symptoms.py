"""The error that a write-up is about, as a failing command would print it."""

import re

_MAX_CHARS = 300
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”")
_FENCE = re.compile(r"(?ms)^[ \t]*```(\w*)[^\n]*\n(.*?)^[ \t]*```")
_SHELLS = ("shell", "bash", "sh")
_OUTPUT_LANGUAGES = ("", "text", "txt", "console", "log", "plaintext", *_SHELLS)
_ERROR = re.compile(
    r"(?i)\w*(?:error|exception)(?:\[\w+\])?: +\S|\b(?:panic|fatal):|\b(?:cannot|can't|could not|couldn't|unable to"
    r"|failed to|no such|is not (?:a|defined)|unexpected|undefined \w+|unknown \w+|invalid \w+)\b"
    r"|\w (?:not found|denied|refused|timed out|failed|exceeded|already exists|does not exist)\b"
)
_NOT_OUTPUT = re.compile(r"\s*(?:[#$>]|//|throw |raise |return |echo )")
_REMEDY = re.compile(
    r"(?im)^(?:#+ |[^\w\n]*\*\*)[^\w\n]*(?:the |working )?(?:solution|fix|resolution|workaround|prevention)"
)
_LABEL = r"(?im)^(?:#+ +symptoms?:?\s*\n|[^\w\n]*symptoms?\W*:\W*?\s)\s*"
# Another label on a line of its own ends the symptom.
_LABELLED = re.compile(rf"{_LABEL}(?:[-*] )?(?!```|[#\s]|(?<=\n)\*\*[^*\n]+(?::\*\*|\*\*:))(.+(?:\n[a-z].*)*)")
_LABELLED_BLOCK = re.compile(rf"{_LABEL}```(\w*).*\n((?:(?![ \t]*```).*\n)+)")


def symptom_of(title: str, body: str, stated: list[str]) -> str | None:
    """An error in quotes or in a block of output; failing that, what the write-up calls its symptom."""
    stated = [line.removeprefix("- ") for text in stated for line in text.split("\n")]
    account = _REMEDY.split(body, 1)[0]
    prose = _FENCE.sub("", account)
    blocks = [text for language, text in _FENCE.findall(account) if language in _OUTPUT_LANGUAGES]
    output = [line for block in blocks for line in block.split("\n") if not _NOT_OUTPUT.match(line)]
    candidates = [*_quoted("\n".join(stated)), *stated, *output, *_quoted(title), *_quoted(prose)]
    errors = [text for text in candidates if _ERROR.search(text) and len(text.split()) > 2]
    for text in [*errors, *stated, *_labelled(account, prose)]:
        if len(text) <= _MAX_CHARS and not text.endswith(":"):
            return " ".join(text.split())
    return None


def _labelled(account: str, prose: str) -> list[str]:
    found = []
    for language, block in _LABELLED_BLOCK.findall(account):
        is_a_script = language in _SHELLS or re.search(r"(?m)^\s*# ", block)
        if language in _OUTPUT_LANGUAGES and not is_a_script:
            found += [line for line in block.split("\n") if line.strip() and not _NOT_OUTPUT.match(line)]
    for text in _LABELLED.findall(prose):
        quoted = re.match(r"`([^`]+)`", text)
        # A bare name in backticks says less than its sentence.
        found.append(quoted[1] if quoted and len(quoted[1].split()) > 2 else text)
    return found


def _quoted(text: str) -> list[str]:
    return ["".join(groups) for groups in _QUOTED.findall(text)]
