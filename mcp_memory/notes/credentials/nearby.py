"""Values that look like a secret, and have a hint of one nearby: in their sentence, their command or their row.

No list knows every program or turn of phrase, so this starts from the value. The less its shape says, the more its
surroundings must.
"""

import re
from collections.abc import Iterator

from mcp_memory.notes.credentials import lookalikes
from mcp_memory.notes.credentials.randomness import HEX, is_random
from mcp_memory.notes.credentials.values import Holds, Sureness, Suspect
from mcp_memory.tuples import NamedTuple

# It has a digit, or else is long.
_WORD = (
    r"""(?<![^\s"'`(=:,|>“])(?=[\w!@#$%^&*+~/.-]{0,30}\d|[A-Za-z]{24})"""
    r"""[\w!@#$%^&*+~/.-]{7,300}={0,2}(?![^\s"'`),;|<”:]|:\S)"""
)
_END_OF_A_SENTENCE = r"[.!?] (?=[A-Z])|\n"
_CONTEXT_CHARS = 120
_MIN_KEY_CHARS = 20
_MIN_HEX_CHARS = 32
_MIN_UNNAMED_KEY_CHARS = 32
_MIN_GENERATED_PASSWORD_CHARS = 12

_WITH_A_SYMBOL = r"(?=.*[A-Za-z].*[A-Za-z])(?=.*\d)(?=.*[!@#$%^&*])[A-Za-z0-9][\w!@#$%^&*+~-]{7,39}"
# An issue, a selector, a version, a glob, an escape, a formula, a resource or a video's measures.
_OTHER_USE_OF_A_SYMBOL = (
    r"[\w-]*[A-Za-z]{2}#[A-Z]?\d+|[a-z]+#[a-z-]+\d|[a-z][\w-]*@[\w-]+|.*[_-]\*.*|.*\*[_-].*|.*%[0-9A-F]{2}.*"
    r"|[a-z\d*^]+|.*-[0-9a-f]{8}-.*|\d+(?:m?s|[pkK])@\d+(?:[pkK]|fps|Hz)"
)
_WORDS_AND_A_NUMBER = r"[A-Za-z][a-z]{2,}(?:[_-]?[A-Za-z][a-z]{2,}){0,3}[_-]?\d{2,4}"
_KEY = r"(?!AAAA[BCE])[A-Za-z0-9][\w+/-]*(?:\.[\w-]{16,})*={0,2}"  # public SSH keys start with AAAA

_PASSWORD = r"(?:pass(?:word|phrase|code|wd)|pwd?|creds|credentials|(?:wi-?fi|access|door|unlock)[ ](?:code|key))"
_SIGNING_IN = r"(?:(?:log(?:ged|s)?|sign(?:ed|s)?|ssh|get|got)[ -]?(?:in|on|into)|authenticat\w+|unlock\w*|decrypt\w*)"
_ACCOUNT = r"\b(?:admin\w*|root|sa|user(?:name)?|ops|deploy|superuser)\b"
_LOCKED = r"sudo|account|secret|prompt(?:ed|s)|wi-?fi|vpn|keystore|keychain|protected|encrypted"
_SPEAKS_OF_A_LOGIN = rf"(?i)\b(?:{_PASSWORD}|{_SIGNING_IN}|{_LOCKED})\b|{_ACCOUNT}"
_SPEAKS_OF_A_SPECIMEN = r"(?i)\b(?:like|such as|e\.g|example|containing|contains|characters?|match\w*|regex|escap\w+)\b"
_OPENER = r"""[ "'`(“*]{1,4}$"""
_BEFORE_A_PASSWORD = rf"""(?ix)
    (?: \b{_PASSWORD}
        (?: (?:[ ](?:for|of|on|that|which|we|I|you)\b|[ ]\()[^;,]{{0,70}} | [;,][ ](?:it|the[ ]\w+[ ]one) )?
        (?: [ ](?:is|was|be|became|remains)(?:[ ](?:now|still|just))? | 's | : )
      | \b(?:{_PASSWORD}|sudo[ ](?:asks|prompts|wants))\b .{{0,50}} \b(?:enter|type|paste)
      | \b(?:chang|set|reset|rotat|updat)\w*[ ].{{0,40}}\b(?:password|passphrase)
        (?:[ ](?:for|of|from|on)[ ].{{1,40}}|[ ]back)? [ ]to
      | \b{_SIGNING_IN} .{{0,40}} (?:[ ]as[ ]\S+[ ](?:with|using)|[ ]with[ ]\S+[ ]and)
      | \b(?:unlock|decrypt|protect|encrypt)(?:s|ed)?[ ](?:(?:it|the[ ]\w+)[ ])?with
      | \bnet[ ]user[ ]\S+ | \buser(?:name)?:?[ ]\S+[ ](?:pass|pw)(?:word)? | \b(?:password|secret)[ ][07]
      | \|[ ]*(?:admin|root|sa)[ ]*\| )
    {_OPENER}"""
_AFTER_A_PASSWORD = (
    r"""(?i)["'`]? (?:is|was|as|for) (?:the|its|my|our|a) (?:\w+ ){0,2}pass(?:word|phrase)(?! [a-z]{5})"""
)

_FLAG = r"""(?:\s-[A-Za-z] |\s/[pP][ :])["']?$"""
_PASSWORD_FLAG = r"""\s[-/][pP][ :]["']?$"""
_HAS_A_LOGIN = r"(?i)\s(?:[-/]u|--user(?:name)?|--login)[ :=](?!-)|login|keychain|keystore|unlock|\.(?:p12|pfx|jks)\b"
_OWN_CREDENTIAL_FLAG = r"""\bsnmp\w+ .*-[AXc] ["']?$"""
# The password follows the user's name.
_IN_A_LOGIN = (
    r"""(?:\s(?:-[uU]|--user)[ =]["']?[\w.@-]+[,:]|(?<![^\s`])(?:admin|root):"""
    r"""|(?:(?i:connect)\w*\([^()]*, ?|(?i:login|auth|credentials?)\()["'][\w.@-]+["'], ?["'])$"""
)

_SPEAKS_OF_A_KEY = (
    r"(?i)(?<![a-z])(?:tokens?|secrets?|passwords?|cred(?:ential)?s?|(?:api)?keys?|o?auth|bearer|unseal|licen[cs]e"
    rf"|{_SIGNING_IN}|authori[sz]\w+|revoked?|rotated?|leaked|40[13]|works with)(?![a-z])"
)
_SPEAKS_OF_AN_ID = (
    r"(?i)(?<![a-z])(?:(?:uu|gu|ul|app|client|user)?ids?|hash\w*|digest|sha\d*|md5|checksum|(?:finger|thumb)print|publi\w+"
    r"|cursor|nonce|example|commit|revision|trace|etag|address|integrity|constraint|index|encod\w+|base64|version"
    r"|folder|sheet|verification|build|slug|name|challenge|state|kid|serial|keyring)(?![a-z])"
    rf"|(?-i:[a-z]I[Dd]\b)|(?<![a-z])(?!use|is){lookalikes.OF_NO_SECRET}[ _-]?(?:key|token)"
)
# The secret is what the sentence is about, as it is not in "the token refresh".
_BEFORE_A_KEY = rf"""(?ix)
    \b(?:key|token|secret)
    (?: (?:[ ](?:for|from|of|that|which|we|I|you|turned)\b|[ ]\()[^;,]{{0,70}} | [;,][ ](?:it|the[ ]\w+[ ]one) )?
    (?: [ ](?:is|was|be)(?:[ ]now)? | : ) {_OPENER}"""
# After any other noun, as in "the request x", a value is that thing's id.
_AFTER_NO_OTHER_NOUN = r"""(?ix)
    (?: ^ | [:,=(] | \b(?:us(?:e[ds]?|ing)|with|to|past\w+|got|gave[ ]us|needs|wants|takes|try|sen[dt]
        |(?:one|it|value)[ ](?:is|was)|,[ ]is
        |token|secret|bearer|login|unseal|revoked?|rotated?|leaked|(?:api|access|private|signing)[ ]key) )
    [ "'`(“*]{0,4}$"""
_KEY_FLAG = r"""\s-[ktapPru] ["']?$"""
_TAKES_A_KEY_IN_HEX = r"""(?:\s-k |login[ =])["']?$"""
_VARIABLE = r"""\b(?!\w*(?:SHEET|SPACE|PROJECT|TENANT|ORG|TEAM|USER|ACCOUNT|ZONE))[A-Z][A-Z0-9_]{2,60}=["']?$"""
_AFTER_AN_ADDRESS = r"https?://\S+ [\w.-]+ $"


class _Place(NamedTuple):
    """The rest of a word's sentence."""

    before: str
    after: str

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.before} {self.after}"))

    def follows(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.before))


def candidates(text: str) -> Iterator[Suspect]:
    for found in re.finditer(_WORD, text):
        word = _without_emphasis(found[0].rstrip("."), found)
        if _looks_generated(word) and _is_given_as_a_key(word, _place_of(word, found)):
            yield Suspect("key or token", found.start(), word, Holds.KEY, Sureness.LOOSE)
        elif _looks_like_a_password(word) and _is_given_as_a_password(word, _place_of(word, found)):
            yield Suspect("password", found.start(), word, Holds.PASSWORD, Sureness.STATED)


def _without_emphasis(word: str, found: re.Match[str]) -> str:
    """The stars that close Markdown's emphasis are no symbols of a password."""
    bare = word.rstrip("*")
    stars = word.removeprefix(bare)
    if not stars:
        return word
    before = found.string[max(0, found.start() - _CONTEXT_CHARS) : found.start()]
    if re.search(rf"(?<![\w*]){re.escape(stars)}\w[^*\n]*$", before):
        return bare
    return word


def _place_of(word: str, found: re.Match[str]) -> _Place:
    start = found.start()
    end = start + len(word)
    before = found.string[max(0, start - _CONTEXT_CHARS) : start]
    after = found.string[end : end + _CONTEXT_CHARS]
    return _Place(re.split(_END_OF_A_SENTENCE, before)[-1], re.split(_END_OF_A_SENTENCE, after)[0])


def _looks_generated(word: str) -> bool:
    if len(word) < _MIN_KEY_CHARS or not re.fullmatch(_KEY, word):
        return False
    if re.fullmatch(HEX, word):
        return len(word) >= _MIN_HEX_CHARS
    # Words joined to a hash or a UUID name a thing.
    if re.search(r"(?:^|[_/-]|0x)[0-9a-f]{8,}(?:$|[_/-])", word) or re.match(r"[a-z]{2,}[_/-]", word):
        return False
    return is_random(word) and not lookalikes.has_plain_parts(word)


def _is_given_as_a_key(word: str, place: _Place) -> bool:
    if place.mentions(_SPEAKS_OF_AN_ID) or place.follows(r"\w:$(?<!auth:)"):
        return False
    if place.follows(_BEFORE_A_KEY):
        return True
    if re.fullmatch(HEX, word):
        return place.follows(_TAKES_A_KEY_IN_HEX)  # most are commits
    if place.follows(_KEY_FLAG) or place.follows(_AFTER_AN_ADDRESS):
        return True
    if place.mentions(_SPEAKS_OF_A_KEY) and place.follows(_AFTER_NO_OTHER_NOUN):
        return True
    return len(word) >= _MIN_UNNAMED_KEY_CHARS and place.follows(_VARIABLE)


def _looks_like_a_password(word: str) -> bool:
    if _has_a_symbol(word) or re.fullmatch(_WORDS_AND_A_NUMBER, word):
        return True
    is_one_run = word.isalnum() and word.isascii() and not re.fullmatch(HEX, word)
    return is_one_run and len(word) >= _MIN_GENERATED_PASSWORD_CHARS and is_random(word)


def _has_a_symbol(word: str) -> bool:
    """Where little but a password has one."""
    return bool(re.fullmatch(_WITH_A_SYMBOL, word)) and not re.fullmatch(_OTHER_USE_OF_A_SYMBOL, word)


def _is_given_as_a_password(word: str, place: _Place) -> bool:
    if place.follows(_PASSWORD_FLAG) and place.mentions(_HAS_A_LOGIN):
        # To MySQL a detached word is a database, and to `mkdir` or `cargo` a folder or a package.
        return _has_a_symbol(word) or not place.follows(r"\b(?:mysql|mariadb|mkdir|cargo|compose)")
    if place.follows(_IN_A_LOGIN) or place.follows(_OWN_CREDENTIAL_FLAG):
        return True
    if place.follows(_BEFORE_A_PASSWORD) or re.match(_AFTER_A_PASSWORD, place.after):
        return True
    if not _has_a_symbol(word) or place.mentions(_SPEAKS_OF_A_SPECIMEN):
        return False
    return place.follows(_FLAG) or place.mentions(_SPEAKS_OF_A_LOGIN)
