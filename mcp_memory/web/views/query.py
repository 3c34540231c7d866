"""The arguments of a request for data."""

Query = dict[str, str]


def number(given: Query, name: str, default: int) -> int:
    text = given.get(name, "")
    return int(text) if text.isdecimal() else default
