"""Credentials that their own form gives away: providers' tokens, JWTs, webhook addresses and private keys."""

import math
import re
from collections.abc import Iterator
from functools import cache

from mcp_memory.notes.credentials.lookalikes import is_placeholder
from mcp_memory.notes.credentials.randomness import HEX, UUID, is_random

OF_NO_KNOWN_PROVIDER = "key or token"  # a kind: some prefix, and then random characters
# A prefix is listed if its tokens are short, in hex or without a separator. The general shape takes in the rest.
_PREFIXES = {
    "AWS": "AKIA ASIA ABIA ACCA amzn.mws.",
    "Aiven": "AVNS_",
    "Alibaba": "LTAI",
    "Artifactory": "cmVmdGtu",
    "Atlassian": "ATATT ATCTT ATBB",
    "Databricks": "dapi",
    "DigitalOcean": "dop_v1_ doo_v1_ dor_v1_",
    "Docker": "dckr_pat_ dckr_oat_",
    "Doppler": "dp.st. dp.pt. dp.sa. dp.ct.",
    "Dropbox": "sl.",
    "Dynatrace": "dt0c01.",
    "EasyPost": "EZAK EZTK",
    "Facebook": "EAA",
    "Flutterwave": "FLWSECK",
    "Fly.io": "fo1_ fm2_",
    "GitHub": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
    "GitLab": "glpat- gldt- glrt- glptt- gloas- glcbt-",
    "Google": "AIza GOCSPX- ya29. 1//0",
    "Grafana": "glsa_ glc_",
    "Heroku": "HRKU-",
    "Mailgun": "key-",
    "New Relic": "NRAK- NRII- NRAA-",
    "NuGet": "oy2",
    "Postman": "PMAK-",
    "Sentry": "sntryu_",
    "Shopify": "shpat_ shpss_ shpca_ shppa_",
    "Slack": "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxe. xapp-",
    "Sonar": "sqp_ squ_ sqa_",
    "Square": "sq0atp- sq0csp-",
    "Stripe": "sk_live_ sk_test_ rk_live_ rk_test_ whsec_",
    "Supabase": "sb_secret_",
    "Vault": "hvs. hvb. hvr.",
    "Yandex": "AQVN y0_",
    "age": "AGE-SECRET-KEY-",
    "API": """sk- sk. hf_ npm_ pypi- gsk_ xai- pplx- r8_ nvapi- lin_api_ ntn_ figd_ sbp_ pul- rubygems_ tskey- bkua_
        xkeysib- xsmtpsib- lsv2_ pat-na1- pat-eu1- CFPAT- CCIPAT_ pscale_ sgp_ tfp_ nfp_ rnd_ dnkey- cio
        CLOJARS_ fc- ops_eyJ SWMTKN- api_org_ napi_ waka_ duffel_ shippo_""",
}
_MIN_CHARS = 20
_MIN_CHARS_AFTER_A_PREFIX = 16
_MIN_CHARS_AFTER_A_TELLING_PREFIX = 20
_MIN_CHARS_AFTER_ANY_PREFIX = 28
_MIN_HEX_CHARS = 32
_WORD_CHARS_JUDGED = 400
_CONTEXT_CHARS = 30

_LONG_WORD = rf"[A-Za-z0-9][\w.+/-]{{{_MIN_CHARS - 1},}}"
_GENERAL_SHAPE = r"((?:[A-Za-z][A-Za-z0-9]{0,9}[_-]){1,3}|[a-z]{2,4}\.)([A-Za-z0-9]{20,}[\w+/-]*)(\.[\w.-]+)?"
_TELLING_PREFIX = r"(?i)(?:^|[_-])(?:sk|pat|key|apikey|tok|token|secret|live)[_-]"
# After a vendor's name these say where a key works. Alone, `prod_` starts a product's id.
_ENVIRONMENT = r"(?<=[a-z])[_-](?:prod|test|dev|stg|staging|sandbox)(?=[_-])"
_PREFIXES_OF_IDS = """sha sha1 sha256 sha384 sha512 md5 hash pk pub public phc id uid cache build tmp temp test img file
chunk main index data blob rev ref req resp msg run job task txn tx evt event trace span user usr org acct cus sub price
prod pi cs call toolu fc rs ws chatcmpl cmpl batch thread asst conv dpl prj team doc item idx order vs cntr
uk fk uq uniq ix ck chk df rel in ch si pm seti cur node wf wfr exec inv ord"""
_PREFIX_OF_A_SECRET = r"(?i)sk|key|api|secret|tok"
_SAID_TO_BE_AN_ID = r"(?i)(?:id|hash|digest|commit|sha\d*|checksum|etag|cursor|nonce|name|slug)\W{0,3}(?:is )?\W{0,2}$"
_FILE_EXTENSION = r"\.[a-z][a-z0-9]{0,4}$"

# Each with a word that is in any text that it fits. The group is the part that must be random.
_FORMS = (
    ("JSON Web Token", "eyj", r"(?<![\w-])eyJ[\w-]{8,400}\.[\w-]{8,4000}\.([\w-]{16,200})"),
    ("private key", "private key", r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?s:.{0,200}?)([A-Za-z0-9+/]{20,200})"),
    ("private key", "putty-user-key", r"Private-Lines: \d{1,3}\s{1,9}([A-Za-z0-9+/]{20,200})"),
    ("private key", "ls0tls1crudjtib", r"LS0tLS1CRUdJTiB(?:SU0EgUFJJVkFURS|QUklWQVRFIEtFWS|FQyBQUklWQVRF)(\w{20,200})"),
    ("Terraform token", ".atlasv1.", r"\.atlasv1\.([\w-]{40,200})"),
    ("Azure client secret", "q~", r"\dQ~([\w~.-]{30,40})"),
    ("Telegram token", ":aa", r"(?<!\d)\d{8,10}:AA([\w-]{32,34})"),
    ("Resend token", "re_", r"\bre_[A-Za-z0-9]{8}_([A-Za-z0-9]{20,30})"),
    ("Airtable token", "pat", r"\bpat\w{14}\.([0-9a-f]{64})"),
    ("Firebase server key", ":apa91b", r"\bAAAA[\w-]{7}:APA91b([\w-]{100,200})"),
    ("Sentry token", "sntrys_", r"\bsntrys_([\w+/]{16,200})"),
    ("AWS token", "absk", r"\bABSK([A-Za-z0-9+/]{60,200})"),
    ("Cloudflare tunnel token", "cloudflared", r"(?:install|--token) eyJ([\w+/]{60,200})"),
    ("OpenShift token", "sha256~", r"sha256~([\w-]{43})"),
    ("Rancher token", "token-", r"\btoken-[a-z0-9]{5}:([a-z0-9]{40,80})"),
    ("Braintree token", "access_token$", r"access_token\$\w{1,12}\$\w{16}\$([0-9a-f]{32})"),
    ("Neon password", "npg_", r"\bnpg_([A-Za-z0-9]{12,40})"),
    ("Asana token", "/", r"(?<![\w/])[12]/\d{16}(?:/\d{16})?:([0-9a-f]{32})"),
    ("X token", "aaaaaaaaaa", r"(?<!\w)A{19,22}([B-Za-z0-9][\w%]{60,200})"),
    ("key in a URL", "/v", r"\.(?:infura\.io|alchemy(?:api)?\.(?:com|io))/(?:ws/)?v\d/([\w-]{20,200})"),
    ("key in a URL", "/with/key/", r"/with/key/([\w-]{16,200})"),
    ("authorization header", "basic ", r"\bBasic ([A-Za-z0-9+/]{16,200})"),
    (
        "webhook address",
        "hook",
        r"(?:://hooks?\.[\w.-]{1,60}|/(?:api/webhooks|webhookb2|webhook|(?:build_)?hooks?))/(?:[\w@-]{1,80}/){0,5}"
        rf"(?!{UUID})([\w-]{{20,200}})",
    ),
)
# Whoever has such an address can call it, however short its last part is.
_SHORT_WEBHOOK = (
    r"https://(?:hooks?\.[\w.-]{1,60}/(?:[\w-]{1,80}/){2,5}"
    r"|api\.[\w.-]{1,60}/(?:[\w-]{1,40}/){0,3}deploy/[\w-]{16,80}(?:/|\?key=))([\w-]{6,200})(?![\w-]|/\w)"
)
# With nothing after it, a header is being named; at the end of its line, it starts a key, however little follows.
_START_OF_A_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\n|\\n) {0,20}(?:MI|b3Bl)[\w+/]{1,200}(?![\w+/.…])"
)
# The providers whose tokens detect-secrets knows by more than a prefix.
_LIBRARY_KINDS = ("Artifactory", "Discord", "GitLab", "Mailchimp", "SendGrid", "Twilio")
_TWILIO_ACCOUNT = r"AC[0-9a-f]{32}"


def find(text: str, lowered: str) -> Iterator[tuple[str, int]]:
    """The kind of each, and where it starts."""
    if max(map(len, text.split()), default=0) >= _MIN_CHARS_AFTER_A_PREFIX:
        yield from _forms(text, lowered)
        yield from _short_webhooks(text)
        yield from _prefixed(text)
    if "private key" in lowered and (found := re.search(_START_OF_A_KEY, text)):
        yield "private key", found.start()


def _forms(text: str, lowered: str) -> Iterator[tuple[str, int]]:
    for kind, hint, pattern in _FORMS:
        if hint not in lowered:
            continue
        for found in re.finditer(pattern, text):
            if is_random(found[1]) and not is_placeholder(found[1]):
                yield kind, found.start()


def _short_webhooks(text: str) -> Iterator[tuple[str, int]]:
    for found in re.finditer(_SHORT_WEBHOOK, text):
        # So few characters cannot prove to be random, but they can fail to be a word or a number.
        if not re.fullmatch(r"[a-z_-]+|[a-z]+[_-][a-z_-]+\d|[A-Z_]+|\d+", found[1]) and not is_placeholder(found[0]):
            yield "webhook address", found.start()


def _prefixed(text: str) -> Iterator[tuple[str, int]]:
    for found in re.finditer(_LONG_WORD, text):
        word = found[0][:_WORD_CHARS_JUDGED].rstrip(".")
        if not re.search(r"[A-Z0-9]", word) or is_placeholder(word):
            continue
        before = text[max(0, found.start() - _CONTEXT_CHARS) : found.start()]
        if kind := _by_provider(word) or _by_shape(word, before) or _by_library(word):
            yield kind, found.start()


@cache
def _providers() -> tuple[re.Pattern[str], dict[str, str]]:
    names = {prefix: provider for provider, prefixes in _PREFIXES.items() for prefix in prefixes.split()}
    alternatives = "|".join(map(re.escape, names))
    return re.compile(rf"(?:^|(?<=/))({alternatives})([\w.+-]{{{_MIN_CHARS_AFTER_A_PREFIX},}})"), names


def _by_provider(word: str) -> str | None:
    pattern, names = _providers()
    found = pattern.search(word)
    if not found or re.search(_FILE_EXTENSION, found[2]):
        return None
    # The prefix has said much already, so a run of capitals and digits need not prove itself.
    if is_random(found[2]) or re.fullmatch(rf"[A-Z0-9]{{16,}}|[a-z]{{2}}-{UUID}", found[2]):
        return f"{names[found[1]]} token"
    return None


def _by_shape(word: str, before: str) -> str | None:
    """A short prefix, a separator and a long random run."""
    found = re.fullmatch(_GENERAL_SHAPE, word)
    if not found or re.search(_FILE_EXTENSION, word) or re.search(_SAID_TO_BE_AN_ID, before):
        return None
    prefix, rest = found[1], found[2]
    if before.endswith("/") or not is_random(rest) or len(rest) < _min_chars_after(prefix, rest):
        return None
    return OF_NO_KNOWN_PROVIDER


def _min_chars_after(prefix: str, rest: str) -> float:
    words = re.split("[_.-]", re.sub(_ENVIRONMENT, "", prefix.lower()))
    names_an_id = set(words).intersection(_PREFIXES_OF_IDS.split())
    if names_an_id and not re.match(_PREFIX_OF_A_SECRET, prefix):
        return math.inf
    if re.search(_TELLING_PREFIX, prefix):
        return _MIN_CHARS_AFTER_A_TELLING_PREFIX
    if not re.fullmatch(HEX, re.split("[_/-]", rest)[0]):
        return _MIN_CHARS_AFTER_ANY_PREFIX
    # A word and a hash make a tag or a cache key. Providers abbreviate, and prefer an underscore.
    if re.fullmatch(r"[a-z]{2,4}_(?:v\d_)?", prefix):
        return _MIN_HEX_CHARS
    return math.inf


def _by_library(word: str) -> str | None:
    """Given one word at a time, since some of its patterns are not linear; and few, since it is slow to import."""
    runs = re.findall(r"[A-Za-z0-9]{12,}", word)
    if re.fullmatch(f"{HEX}|{_TWILIO_ACCOUNT}", word) or not any(map(is_random, runs)):
        return None
    for kind, pattern in _library_patterns():
        if pattern.match(word):
            return kind
    return None


@cache
def _library_patterns() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    plugins: dict[str, type] = get_mapping_from_secret_type_to_class()
    patterns = []
    for kind, plugin in sorted(plugins.items()):
        if kind.startswith(_LIBRARY_KINDS):
            patterns += [(kind, pattern) for pattern in plugin().denylist]
    return patterns
