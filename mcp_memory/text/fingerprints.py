"""Short names for texts, to tell whether one has been seen before. They protect nothing."""

import zlib


def fingerprint(text: str) -> str:
    data = text.encode("utf-8", "replace")
    return f"{zlib.crc32(data):x}{zlib.adler32(data):x}"
