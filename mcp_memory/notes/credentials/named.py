"""Values that follow a name: in assignments, JSON, YAML, XML, headers, queries, long flags, tables and prose."""

import re
import string
from collections.abc import Iterator

from mcp_memory.notes.credentials.lookalikes import OF_NO_SECRET
from mcp_memory.notes.credentials.values import Holds, Sureness, Suspect
from mcp_memory.tuples import NamedTuple

# The last word of a name that holds a secret. `password_file` and `token_url` end otherwise.
_PASSWORD_KEYWORD = (
    r"pass(?:word|wd|wort|phrase|code|)|pwd?|pswd?|psk|authtok|creds|community"
    r"|密码|密碼|パスワード|비밀번호|пароль|contraseña|senha|kennwort|mot de passe|wachtwoord|hasło"
)
_KEYWORD = (
    rf"({_PASSWORD_KEYWORD}|pat|pepper|secret|tok(?:en|)|key|auth(?:orization|)|bearer|credentials?"
    r"|sessionid|sessid|session|sig(?:nature|)|salt|seed|cookie|code|appid|密钥)"
    r"(?:[_-]?(?:base|value|prod|production|staging|live|old|new|data|b64|\d\d?))?(?![a-z0-9_]|-[a-z])"
)
# These are ordinary words, or the ends of some, so they count only with a sign after them.
_EVERYDAY_KEYWORDS = ("pass", "auth", "session", "sig", "signature", "salt", "pepper")
_SHORT_KEYWORDS = ("pass", "pat", "sig", "key", "auth", "tok")
_JOINED_TO = (
    r"db|pg|ssh|store|key|require|admin|root|user|smtp|mail|master|api|app|secret|access|priv|private|auth|license"
    r"|bind|ftp|sql|ldap|proxy|enc|sign"
)
_OF_A_SECRET_KEY = (
    r"(?:api|access|secret|priv|private|auth|signing|licen[cs]e|encryption|master|account|subscription|app"
    r"|application|service|role|admin|client|consumer|session|hmac|aes|jwt|webhook|shared|write|deploy|unseal"
    r"|recovery|functions|server|integration|ingest|stream|enc|sign)$"
)
_OF_NO_SECRET = f"{OF_NO_SECRET}$"
# These words name a secret only after one of these qualifiers.
_ONLY_OF = {
    "seed": r"otp|mfa|2fa|wallet",
    "community": r"snmp|\br[ow]$",
    "cookie": r"erlang|release|magic",
    "code": r"(?:recovery|backup)$",
}

_CLOSERS = r"""[\\"'`*\]]{0,4}"""
_VALUE = r"""(?x: (?:[NEbru@](?=["']))?
    (?: \\?" (?P<double>[^"\n]{1,200}?) \\?" | ' (?P<single>[^'\n]{1,200}) ' ) | ` (?P<tick>[^`\s]{1,200}) `
    | ["'`“‘]? (?P<bare>[^\s"'`”’，。]{1,200}) )"""
_SCHEME = r"(?:(?i:bearer|basic|token|bot|apikey|api-key|key|ssws)[ ]+|(?<=[Aa]uthorization:[ ])[\w-]{2,20}[ ])"
_TYPE = r"(?::[ ]?&?(?:[sS]tr|[sS]tring|SecretStr)|[ ]string)"
_ASIDE = r"(?:[ ]\([^()\n]{1,40}\))?"
_WHOSE = r"(?P<whose>[ ](?:for|of|on|in|at|from|we|I|you|that|used)(?:[ ][\w.@'`/-]{1,40}){1,5}?)?"
# What can stand between a name and its value. The first that fits decides.
_LINKS = rf"""(?x:
      (?P<attribute> {_CLOSERS} ,? \s{{1,20}} "?[Vv]alue"? [ ]?[:=][ ]?
        | "[ ]\{{ [^{{}}]{{0,200}}? \bdefault[ ]{{1,20}}=[ ]
        | </key>\s{{0,20}}<string> | ["']\]?["']?\)\.(?:fill|type|send_?[kK]eys)\( (?=["'])
        | :[ ][|>][-+]?\n[ ]{{1,20}} (?=\S{{1,200}}(?:\n|$)) )
    | (?P<element> "?> )
    | (?P<fallback> :- (?=[^\s}}]{{1,200}}\}}) | ["']?[)\]]? [ ](?:\|\||\?\?|or)[ ] (?=["']) )
    | {_CLOSERS} {_TYPE}? (?P<sign> [ \t]{{0,20}} (?:=>|:=|\?=|={{1,3}}|:(?!:)|：) ) \*{{0,2}} (?P<gap>[ \t]{{0,20}})
    | (?P<cell> {_CLOSERS} [ ]{{1,30}} \| [ ] )
    | (?P<argument> (?: ["'],[ ]? | \( | "[ ] | [ ]-[ ]<<<[ ] ) (?=["']) )
    | (?P<verb> {_CLOSERS} {_ASIDE} {_WHOSE}
        (?: [ ](?:is|was|to|ist|lautet|est|es|é)
            (?:[ ](?:now|still|just|currently|always|(?:set|changed|reset|rotated)[ ]to))?:?
          | : | 's | [ ](?:=|->|→|-|—) | [是为は] )
        (?: [ ] | \s{{1,4}}```\w{{0,10}}\n | (?<=:)\s{{1,8}}(?=\S{{1,200}}(?:\n|$)) | (?<=[是为は]) ) \*{{0,2}} )
    | (?P<space> [ \t]{{1,20}} ) )"""
_LINK_AND_VALUE = rf"{_LINKS}{_SCHEME}?{_VALUE}"
# Most keywords stand in a sentence with no value in sight.
_SIGN_OF_A_VALUE = r"""[^a-z\s.,]|[a-z]{12}"""
_SPEAKS_OF_AN_ID = r"(?i)\b(?:commit|sha|hash|digest|id|fingerprint|checksum|name|version|branch|file)\b"
_ANOTHER_FLAG = r"(?:^|\s)--?[a-zA-Z][\w-]*[ =]\S+ +$|\b(?:login|connect) +$"
_DIRECTIVE = r"\w[\w-]*(?:pw|psk|shared-key)|[a-z]+(?:pass|auth)|_auth\w*"
_IN_A_TAG = r"""<(?:\w+:|\w+ (?:key|name)=")?$"""
_END_OF_A_VALUE = r"&[\w.-]+=|;[\w ]+=|,[\w.-]+=|</|\\n"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_CONTEXT_CHARS = 80


class _Name(NamedTuple):
    keyword: str  # in lower case
    whole: str  # as written, such as DB_PASSWORD or --api-key
    stem: str  # what it has before the keyword
    before: str  # on its line

    @property
    def qualifier(self) -> str:
        """What says whose it is: the `api` of `api_key` and of `API key`."""
        return (self.stem or self.before).rstrip("_-. ").lower()

    @property
    def is_flag(self) -> bool:
        return self.whole.startswith("-")


def candidates(text: str, lowered: str) -> Iterator[Suspect]:
    for keyword in re.finditer(_KEYWORD, lowered):
        if not _may_have_a_value(text, keyword):
            continue
        link = re.compile(_LINK_AND_VALUE).match(text, keyword.end())
        if not link:
            continue
        name = _name_at(text, keyword)
        holds = _what_it_holds(name)
        sureness = holds and _sureness(name, link)
        if holds and sureness:
            kind = "password" if holds == Holds.PASSWORD else "key or token"
            yield Suspect(kind, link.end() - 1, _value_of(link), holds, sureness)


def held_under(heading: str) -> Holds | None:
    """What a column of this name holds."""
    keyword = re.search(f"{_KEYWORD}$", heading.replace("İ", "I").lower())
    if not keyword or keyword[1] in _EVERYDAY_KEYWORDS:
        return None
    return _what_it_holds(_name_at(heading, keyword))


def _may_have_a_value(text: str, keyword: re.Match[str]) -> bool:
    if keyword[1].startswith("p"):
        return True  # a password can be any word
    return bool(re.compile(_SIGN_OF_A_VALUE).search(text, keyword.end(), keyword.end() + _CONTEXT_CHARS))


def _name_at(text: str, keyword: re.Match[str]) -> _Name:
    start = keyword.start()
    context = text[max(0, start - _CONTEXT_CHARS) : start].rpartition("\n")[2]
    before = context.rstrip(_NAME_CHARACTERS)
    stem = context.removeprefix(before)
    return _Name(keyword[1], stem + text[start : keyword.end()], stem, before)


def _what_it_holds(name: _Name) -> Holds | None:
    if name.keyword in _SHORT_KEYWORDS and _ends_another_word(name):
        return None
    is_in_a_query = name.before.endswith(("?", "&"))
    if name.whole == "code" and is_in_a_query:
        return Holds.KEY_OR_ID
    if name.keyword in _ONLY_OF and not re.search(_ONLY_OF[name.keyword], name.qualifier):
        return None
    if re.fullmatch(_PASSWORD_KEYWORD, name.keyword) or _is_a_login(name):
        if name.stem and re.search(_OF_NO_SECRET, name.qualifier):
            return None
        return Holds.PASSWORD
    if re.search(_OF_NO_SECRET, name.qualifier):
        return None
    if name.keyword in ("sig", "signature", "appid"):
        return Holds.KEY if is_in_a_query else None
    if name.keyword == "session":
        return Holds.KEY_OR_ID
    if name.keyword == "key" and "PUBLIC_" in name.stem:
        return None  # a bundler ships it to every browser
    if name.keyword != "key" or is_in_a_query or re.search(_OF_A_SECRET_KEY, name.qualifier):
        return Holds.KEY
    if name.stem and name.whole.isupper():
        return Holds.KEY
    return Holds.KEY_OR_ID


def _is_a_login(name: _Name) -> bool:
    return name.keyword == "auth" and bool(re.search(r"(?:redis|cli|basic|master|neo4j)$", name.qualifier))


def _ends_another_word(name: _Name) -> bool:
    """As in `bypass` and `monkey`, but not in `dbpass` or `dbPass`."""
    last = name.stem[-1:]
    if not last.isalpha():
        return False
    if last.islower() and name.whole[len(name.stem)].isupper():
        return False
    return not re.search(f"(?:{_JOINED_TO})$", name.qualifier)


def _sureness(name: _Name, link: re.Match[str]) -> Sureness | None:
    """None if this link gives the name no value."""
    if link["attribute"]:
        return Sureness.LITERAL
    if link["element"]:
        return Sureness.LITERAL if re.search(_IN_A_TAG, name.before) and "</" in link[0] else None
    if link["fallback"]:
        return Sureness.LITERAL if name.whole.rpartition(".")[2].isupper() else None
    if link["sign"] == ":" and name.before.endswith(":") and not link["gap"]:
        return None  # one part of a longer name, such as an ARN
    if link["sign"]:
        return _after_a_sign(name, link)
    if name.keyword in _EVERYDAY_KEYWORDS and not name.stem:
        return Sureness.LOOSE if name.keyword == "pass" and link["verb"] == " is " else None
    if link["verb"]:
        return _in_a_sentence(link)
    if link["argument"]:
        return _as_an_argument(name)
    if link["space"] and _is_a_directive(name, link):
        return Sureness.LITERAL
    if name.keyword == "password" and link["double"] and re.search(r"\b(?:with|using)(?: the)? $", name.before):
        return Sureness.LITERAL
    if name.is_flag and (not link["bare"] or re.search(_ANOTHER_FLAG, name.before)):
        return Sureness.LITERAL
    if name.is_flag or (link["space"] and name.stem and name.whole.isupper()):
        return Sureness.STATED
    return Sureness.LOOSE


def _as_an_argument(name: _Name) -> Sureness:
    if name.whole.isupper() and name.before.endswith(("define('", 'define("', "= ")):
        return Sureness.LITERAL
    if name.whole.isupper() or name.stem.endswith(("set", "with")) or name.before.endswith(":"):
        return Sureness.STATED
    return Sureness.LOOSE


def _is_a_directive(name: _Name, link: re.Match[str]) -> bool:
    """As `bindpw x` is: a name that is no word, and then the last word of a line that is no sentence."""
    if not re.fullmatch(_DIRECTIVE, name.whole) or link[0].endswith((".", ",", ":", ";", "?")):
        return False
    return _ends_its_line(link) and bool(re.search(r"(?i)(?:^\s*|\bset (?:\S+:)?)$", name.before))


def _ends_its_line(link: re.Match[str]) -> bool:
    return link.string[link.end() : link.end() + 1] in ("", "\n")


def _after_a_sign(name: _Name, link: re.Match[str]) -> Sureness:
    if name.whole.lower() in _EVERYDAY_KEYWORDS and link["sign"] == ":" and link["bare"]:
        return Sureness.LOOSE
    if not link["bare"]:
        return Sureness.LITERAL
    if link["sign"] == "=" and not link["gap"]:
        is_an_argument = link["bare"].endswith((",", ")")) and not name.whole.isupper()
        return Sureness.STATED if is_an_argument else Sureness.LITERAL
    is_a_whole_line = not name.before.strip(" \t-") and _ends_its_line(link)
    if is_a_whole_line and link["bare"].isalpha() and link["bare"].islower():
        return Sureness.LITERAL
    return Sureness.STATED


def _in_a_sentence(link: re.Match[str]) -> Sureness | None:
    if re.search(_SPEAKS_OF_AN_ID, link["whose"] or ""):
        return None
    if link["verb"].rstrip().endswith((" to", "-", "—")):
        return Sureness.LOOSE  # as often a recipient or an aside as a value
    if link["bare"] or link["whose"]:
        return Sureness.STATED
    return Sureness.LITERAL


def _value_of(link: re.Match[str]) -> str:
    if quoted := link["double"] or link["single"] or link["tick"]:
        return re.sub(f"^{_SCHEME}", "", quoted)
    value = re.split(_END_OF_A_VALUE, link["bare"])[0]
    return value.rstrip(".,;:)}]?|\\").removesuffix("**")
