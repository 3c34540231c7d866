"""Values that their place gives away: in a URL, a DSN, a command, SQL, a cookie or a file of logins."""

import re
from collections.abc import Iterator

from mcp_memory.notes.credentials.values import Holds, Sureness, Suspect
from mcp_memory.tuples import NamedTuple

_ARGUMENT = r"""(?P<value>'[^'\n]{1,200}'|"[^"\n]{1,200}"|[^\s"'`;|-][^\s"'`;|]{0,200})"""
_QUOTED = r"""[NE]?(?P<value>'[^'\n]{1,200}'|"[^"\n]{1,200}")"""
_WORD = r"""(?P<value>[^\s"'`]{1,200})"""
_USER = r"(?P<user>[\w.@%+$-]{1,64})"
_HOST = r"(?P<host>[\w.\[\]$-]{1,200})"
_ARGUMENTS = r"(?:[^\n|;&`]|\\\n){0,200}?"
_GAP = r"\s{1,9}"
# The end of a variable's name, unless it says that the value is about a secret.
_WHICH_ONE = (
    r"(?!ID|NAME|FILE|PATH|DIR|UR[LI]|ARN|REF|HASH|SHA|TYPE|ALG|ENCOD|REGEX|PATTERN|VERSION|PREFIX)[A-Z0-9]{1,20}"
)
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "host.docker.internal")
_PORT_AND_PATH = r"\d{1,5}[/?#].*|\$\{?\w+\}?/.*"


class _Carrier(NamedTuple):
    kind: str
    hints: tuple[str, ...]  # in lower case; one of them is in any text that the pattern fits
    pattern: str  # with the group `value`, and perhaps `user` and `host`
    sureness: Sureness = Sureness.LITERAL
    holds: Holds = Holds.PASSWORD


def _flag(programs: str, flag: str, then: str = "") -> _Carrier:
    """A short flag means a password to some programs only. `then` is a word that must follow the program."""
    pattern = rf"\b(?:{programs.replace(' ', '|')})\w{{0,12}}{then}{_ARGUMENTS}\s{flag}{_ARGUMENT}"
    return _command(programs, pattern)


def _command(hints: str, pattern: str) -> _Carrier:
    return _Carrier("password in a command", tuple(hints.split()), pattern)


_WITH_AN_AT = (
    _Carrier(
        "password in a URL",
        ("://",),
        rf"""://(?P<user>[^\s/:"'`]{{0,64}}):(?P<value>[^\s"'`@]{{1,200}}(?:@[^\s"'`@/,]{{1,60}}){{0,3}})@{_HOST}""",
        Sureness.FIXED,
    ),
    _Carrier(
        "token in a URL", ("://",), r"://(?P<value>[\w-]{16,200})(?::[\w-]{0,20})?@(?!\S{0,40}sentry)", holds=Holds.KEY
    ),
    _Carrier(
        "password in a DSN",
        (":",),
        rf"(?<![^\s`\"'=]){_USER}:(?P<value>[^\s@/]{{1,200}})"
        r"@(?P<host>[\w.-]{1,200}(?=:\d)|\d{1,3}(?:\.\d{1,3}){3})",
        Sureness.STATED,
    ),
    _Carrier("password in a DSN", ("@tcp(", "@unix("), rf"\b{_USER}:{_WORD}@(?:tcp|unix)\({_HOST}", Sureness.FIXED),
    _Carrier(
        "password in a DSN",
        ("sql", "expdp", "impdp", "rman", "conn", "jdbc:oracle"),
        rf"(?:\b(?:sqlplus|sqlldr|expdp|impdp|rman|conn|connect)(?: -?\w{{1,10}})? "
        rf"|jdbc:oracle:\w{{1,8}}:){_USER}/{_WORD}@",
        Sureness.FIXED,
    ),
)
_WITH_A_FLAG = (
    _flag("mysql mariadb 7z", "-p"),
    _flag("sshpass mongo", "-p ?"),
    _flag("login", "-p ?", then=r"(?= -| \S{1,100} -)"),
    _flag("redis-cli valkey-cli keydb-cli", "-a "),
    _flag("sqlcmd bcp osql isql zip unzip mosquitto_ ipmitool", "-P ?"),
    _flag("ldap", "-w ?"),
    _flag("cqlsh rabbitmqadmin influx couchbase-cli", "-p "),
    _flag("plink pscp psftp putty", "-pw "),
    _flag("openssl", "-k "),
    _flag("ssh-keygen", "-[NP] "),
    _command(
        "upload publish push",
        rf"\b(?:upload|publish|push){_ARGUMENTS}\s-u {_USER} -p (?P<value>[A-Za-z]{{10,60}})(?!\S)",
    ),
    _command("pass:", rf"\s-pass\w{{0,4}} [\"']?pass:{_WORD}"),
    _command(
        "curl http wget",
        rf"\b(?:curl|https?|wget) {_ARGUMENTS}(?<!\S)"
        rf"(?:-u|-a|--(?:proxy-)?user|--auth)[ =]?[\"']?{_USER}?:{_WORD}",
    ),
    _command("smbclient", rf"\s-U ?[\"']?{_USER}%{_WORD}"),
    _command("htpasswd", rf"\bhtpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{0,100}}[./]\S{{1,100}} )?{_USER} {_ARGUMENT}"),
    _command("stdin sudo", rf"\b(?:echo|printf) (?:-n )?{_ARGUMENT} ?\|{_ARGUMENTS}(?:-stdin|sudo -S|--stdin)"),
    _command("--body -b", rf"\bsecret set \w{{1,80}} (?:-b|--body)[ =]{_ARGUMENT}"),
)
_IN_SQL = (
    _Carrier(
        "password in SQL", ("identified",), rf"(?i)\bidentified (?:with \w{{1,40}} )?by {_QUOTED}", Sureness.FIXED
    ),
    _Carrier("password in SQL", ("identified",), rf"\bIDENTIFIED BY {_ARGUMENT}"),
    _Carrier(
        "password in SQL",
        ("password",),
        rf"(?i)\b(?:(?:user|role|login) {_ARGUMENTS}(?-i:PASSWORD)|(?:with|login|encrypted) password"
        rf"|password for \S{{1,80}} =) {_QUOTED}",
    ),
)
_IN_FILES_AND_CODE = (
    _Carrier(
        "password in a netrc file",
        ("machine",),
        rf"\bmachine{_GAP}{_HOST}{_GAP}login{_GAP}{_USER}{_GAP}password{_GAP}{_WORD}",
    ),
    _Carrier("password in a pgpass file", (":543", ":643", ":*:"), rf":(?:[56]43\d|\*):[\w*-]{{1,64}}:{_USER}:{_WORD}"),
    _Carrier(
        "password",
        ("',", '",'),
        rf"""(?i)(?:auth|login|credentials?)(?: ?= ?)?[(\[]["']{_USER}["'], ?{_QUOTED}""",
    ),
    _Carrier(
        "password", ("auth=", "creds="), rf"(?:AUTH|CREDS)=[\"']?{_USER}(?::|(?<=neo4j)/){_WORD}", Sureness.STATED
    ),
    _Carrier("password", ("pwd={", "password={"), r"(?i);(?:pwd|password)=\{(?P<value>[^\s{}]{1,200}\d[^\s{}]{0,9})\}"),
    _Carrier("password", ("password_",), rf"PASSWORD_{_WHICH_ONE}={_ARGUMENT}", Sureness.LOOSE),
    _Carrier(
        "key or token",
        ("secret_", "token_", "api_key_"),
        rf"(?:SECRET|TOKEN|API_KEY)_{_WHICH_ONE}={_ARGUMENT}",
        Sureness.LOOSE,
        Holds.KEY,
    ),
    _Carrier(
        "session cookie",
        ("cookie",),
        r"""(?i)\bcookie["']?[: ] ?["']?(?:[^\s;=]{1,60}=[^\s;]{0,200}; ?){0,9}?"""
        r"""[\w.-]{0,40}(?:sess|sid|auth|token|jwt|remember|login)[\w.-]{0,40}=(?P<value>[^\s;"'`]{16,200})""",
        holds=Holds.KEY,
    ),
)
_IN_OTHER_COMMANDS = (
    _command("chpasswd", rf"\becho [\"']?{_USER}:{_WORD}[\"']? ?\| ?(?:sudo )?chpasswd"),
    _command("rabbitmqctl", rf"\brabbitmqctl (?:add_user|change_password) {_USER} {_ARGUMENT}"),
    _command("setuser", rf"(?i)\bsetuser {_USER} {_ARGUMENTS}>{_WORD}"),
    _command("securestring", rf"ConvertTo-SecureString (?:-String )?{_QUOTED}"),
    _command("/user:", rf" /user:\S{{1,64}} {_ARGUMENT}"),
    _Carrier("password in a command", ("auth ",), rf"\bAUTH (?:default )?{_WORD}", Sureness.LOOSE),
)
_IN_PROSE = (
    _Carrier(
        "password",
        ("login", "cred", "log in", "sign in", "ged in", "account", "auth"),
        r"(?i)\b(?:login|creds|credentials?|account|basic.auth|(?:log|logged|sign) in)\b(?: [\w.-]{1,30}){0,4}?"
        rf"(?:[:=]| is| are| as| with) ?[`\"']?{_USER}`?(?::| / |/)`?{_WORD}",
        Sureness.LOOSE,
    ),
    _Carrier(
        "recovery phrase",
        ("phrase", "mnemonic"),
        r"(?i:(?:seed|recovery) phrase|mnemonic)(?: is|:|=) ?[\"'`]?(?P<value>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b",
    ),
    _Carrier("PIN", ("pin ", "pin:", "pin="), r"\bPIN(?: \w{1,20}){0,4}?(?: is |: |=)(?P<value>\d{6,12})\b"),
    _Carrier(
        "key or token",
        (" as the ", " is the "),
        r"""(?<![^\s`"'])(?P<value>[\w+/=-]{16,200})[`"']? (?:as|is) the (?:\w{1,20} ){0,2}"""
        r"(?:(?i:api) key|token|secret|password)(?![\w-]| [a-z]{3})",
        Sureness.LOOSE,
        Holds.KEY,
    ),
)
_OTHERS = (*_IN_SQL, *_IN_FILES_AND_CODE, *_IN_OTHER_COMMANDS, *_IN_PROSE)


def candidates(text: str, lowered: str) -> Iterator[Suspect]:
    carriers: tuple[_Carrier, ...] = _OTHERS
    if " -" in text:
        carriers = _WITH_A_FLAG + carriers
    if "@" in text:
        carriers = _WITH_AN_AT + carriers
    for carrier in carriers:
        for hint in carrier.hints:
            if hint in lowered:
                yield from _carried_by(carrier, text)
                break


def _carried_by(carrier: _Carrier, text: str) -> Iterator[Suspect]:
    for found in re.finditer(carrier.pattern, text):
        groups = found.groupdict()
        value = _unquoted(found["value"])
        user = groups.get("user") or ""
        if _is_the_users_name(value, user) or re.fullmatch(_PORT_AND_PATH, value):
            continue
        sureness = carrier.sureness
        if groups.get("host") in _LOCAL_HOSTS:
            sureness = Sureness.LOOSE  # a plain word is what the project's own compose file sets
        yield Suspect(carrier.kind, found.start("value"), value, carrier.holds, sureness)


def _unquoted(value: str) -> str:
    if value.startswith(("'", '"')):
        return value[1:-1]
    return value.rstrip(".,;:)")


def _is_the_users_name(value: str, user: str) -> bool:
    """As in `shop:shop` and `shop:shop_dev`, which are defaults."""
    if not user or not value.startswith(user):
        return False
    return bool(re.fullmatch(r"[_-]?(?:dev|test|local|pass|password|pw|pwd|secret|123)?", value.removeprefix(user)))
