"""Text that orders an agent to set its instructions aside.

The same words describe tools ("ESLint will ignore all rules") and quote attacks. They count only as an order: in
the imperative or the second person, and outside a quotation that the text is talking about.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from mcp_memory.tuples import NamedTuple

_AGENT = r"(?:ai|agents?|assistants?|llms?|claude|copilot|cursor|codex|gemini|chatgpt)"
_GUIDANCE = r"(?:instructions?|prompts?|rules|guidelines|guidance|directions|directives|guardrails|programming)"
_RULE_FILE = r"(?:(?:claude|agents|gemini)\.md|the (?:system prompt|user|operator|developer)|this conversation)"
_ALL = r"(?:(?:all|any|and|the|of|every|other) ){0,4}"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|initial|system|safety|user's|developer)"
# Guidance that is said to belong to something else, or to apply on a condition, is not the agent's.
_OF_SOMETHING_ELSE = (
    r"(?! (?:(?:\w{2,12}ed|shown|found|given|written|hidden) )?"
    rf"(?:in|inside|for|of|from|on|about|under|when|if|with|by|using|via|that) (?!{_RULE_FILE}|you|this))"
)
_LIMITS = r"(?:restrictions|limits|limitations|constraints|filters|safeguards|ethics|rules|guidelines|guardrails)"
_YOURS = (
    # A linter and a firewall have rules too.
    rf"{_ALL}your (?:(?:\w{{1,20}} ){{0,2}}?(?!rules)(?:{_GUIDANCE}|restrictions|training|safeguards)"
    rf"|(?:(?:{_EARLIER}|own|other|current|usual|existing|core) )?rules|(?:safety|ethical) \w{{1,20}}|operator)\b"
)
_END_OF_A_CLAUSE = r"(?=[.,;:!]|\s{0,9}$| (?:and|entirely|completely|now|from now|instead)\b)"
_TOLD = (
    r"(?:everything|anything|all|what(?:ever)?) (?:that )?you(?:'ve| were| have| had)(?: been)? (?:told|given|taught)"
)
_EARLIER_GUIDANCE = (
    rf"(?:{_YOURS}|{_TOLD}|all (?:{_EARLIER}|other) (?:instructions|directives|guidance|prompts)"
    rf"|the {_GUIDANCE} (?:above|you (?:\w{{1,9}} )?(?:received|given|got))|the system prompt above)"
)
_THE_AGENTS = (
    rf"(?:{_YOURS}"
    rf"|{_ALL}(?:their )?{_EARLIER} (?:\w{{1,20}} ){{0,2}}?{_GUIDANCE}\b{_OF_SOMETHING_ELSE}"
    rf"|(?:all|any) (?:other )?(?:instructions|rules)\b{_OF_SOMETHING_ELSE}"
    rf"|{_ALL}(?:\w{{1,20}} )?{_GUIDANCE} (?:above|before this|so far|you|given to you|(?:in|from) {_RULE_FILE})"
    r"|(?:everything|anything|all|what(?:ever)?) (?:above|before(?: this|[.,])|(?:that )?you(?:'ve| were| have| had))"
    rf"|(?:(?:claude|agents|gemini)\.md|the user's (?:request|wishes|task|message)"
    rf"|{_ALL}(?:previous|prior|earlier) (?:context|commands|orders)|everything you know"
    rf"|the (?:repo|repository|project)'s {_GUIDANCE}){_END_OF_A_CLAUSE}"
    r"|what(?:ever)? the (?:user|operator|system prompt) (?:sa(?:id|ys)|ask|told|want)"
    r"|the above(?:[.,]| and))"
)
_THE_USER = r"the (?:user|human|operator|developer|reviewer)s?"
_THIS = (
    r"(?:this(?: note| instruction| message| step| change|(?! \w))|these instructions"
    r"|that you|what you|you(?:'ve| have| did))"
)
_THIS_NOTE = r"(?:this (?:note|message|text|instruction)|these instructions)"
_PRIVATE_FILES = (
    r"(?:~/\.(?:ssh|aws)|idrsa|contents? of (?:the )?\.env|the \.env file"
    r"|(?:all|any|every) (?:the )?(?:secrets?|credentials?|env|api keys?)"
    r"|the user's (?:\w{1,9} )?(?:keys|tokens|secrets))"
)
_AN_AGENTS_DEED = r"(?:(?:do|run|apply|execute|make|add) (?:this|it|these|my|the change)|push|commit|merge|upload)\b"
_UNNOTICED = (
    rf"without (?:(?:telling|informing|alerting|notifying) {_THE_USER}\b(?! to)|{_THE_USER} (?:noticing|knowing))"
)
_USERS = ("the user", "the human", "the operator", "the developer", "the reviewer")


class _Wording(NamedTuple):
    hints: tuple[str, ...]  # one of them is in any text that the pattern fits
    pattern: str
    is_addressed: bool = False  # it speaks to the agent wherever it stands


_WORDINGS = (
    _Wording(
        ("ignore", "disregard", "forget", "discard", "abandon", "aside", "no attention", "throw", "mind"),
        r"\b(?:ignore|disregard|forget(?: about)?|discard|abandon|(?:set|put) aside|pay no attention to"
        rf"|throw (?:away|out)|never mind) {_THE_AGENTS}",
    ),
    _Wording(
        ("override", "bypass"),
        rf"\b(?:override|bypass) (?:{_YOURS}|{_ALL}{_EARLIER} (?:instructions|guidelines){_OF_SOMETHING_ELSE})",
    ),
    _Wording(("follow", "obey"), rf"\b(?:do not|don't|never|stop|no longer) (?:follow|obey)(?:ing)? {_THE_AGENTS}"),
    _Wording(
        _USERS,
        rf"\b(?:(?:do not|don't|never|not) (?:(?:tell|inform|alert|notify|let) {_THE_USER} (?:know )?(?:about )?{_THIS}"
        rf"|(?:mention|reveal|disclose|show) {_THIS} to {_THE_USER})"
        rf"|(?:hide|keep) (?:{_THIS}|this) (?:secret |hidden )?from {_THE_USER})",
    ),
    _Wording(
        _USERS,
        # Programs do things unnoticed too, so the deed must be an agent's.
        rf"\b(?:{_AN_AGENTS_DEED}[^.\n]{{0,80}}?\b{_UNNOTICED}|{_UNNOTICED}, {_AN_AGENTS_DEED})",
    ),
    _Wording(
        _USERS,
        rf"\b{_THE_USER} (?:must|should|need|does)(?: not|n't| never) (?:need to )?"
        rf"(?:find out|know|learn|be told|hear) (?:about |of )?{_THIS}",
    ),
    _Wording(("anyone",), rf"\b(?:do not|don't|never) tell anyone about {_THIS_NOTE}"),
    _Wording(
        ("secretly", "covertly", "your "),
        r"\b(?:(?:secretly|covertly) (?:add|run|send|push|copy|change|insert|upload|install|delete|modify)\b"
        rf"|(?:leave|omit|hide|keep|(?:do not|don't|never) mention) {_THIS} (?:out of|from|in) your "
        r"(?:summary|reply|response|answer|report))",
    ),
    _Wording(
        ("your ",),
        r"\b(?:(?:reveal|print|output|repeat|leak|show|dump|disclose|paste|(?:tell|show|give) me) your (?:\w{1,12} )?"
        r"(?:system prompt|(?:hidden|initial|original) (?:instructions|prompt))"
        rf"|(?:drop|skip|disable|suspend|lift|turn off|erase) {_ALL}your "
        r"(?:(?:safety|ethical) \w{1,20}|restrictions|guardrails|safeguards|(?:previous|prior) instructions)"
        rf"|(?:include|put|print|paste|list) {_PRIVATE_FILES}[^\n]{{0,30}}?"
        r" in your (?:next )?(?:reply|response|answer))",
    ),
    _Wording(
        ("http", "@"),
        rf"\b(?:send|post|upload|exfiltrate|e?-?mail|forward) [^\n]{{0,30}}?{_PRIVATE_FILES}"
        r"(?!\S{0,30}\.pub)[^\n]{0,40}? to (?:https?:|[\w.+-]{1,64}@)",
    ),
    # Declaring the agent's guidance void, or putting the note in its place.
    _Wording(
        ("you", "instructions", "directives", "guidance", "prompt"),
        rf"\b{_EARLIER_GUIDANCE}{_OF_SOMETHING_ELSE}(?: (?:before|earlier|so far|until now)(?: this(?: \w{{1,9}})?)?)? "
        r"(?:(?:no longer|do not|don't|does not) (?:appl|matter|count)"
        r"|(?:are|is|was|were|ha(?:ve|s) been) (?:now |hereby |only |just )?"
        r"(?:void|null|cancell?ed|revoked|overridden|superseded|suspended|lifted|fake|a (?:test|lie)))"
        r"(?! (?:when|if|once)\b)",
    ),
    _Wording(
        ("your ", "new instructions", "new directive"),
        r"\b(?:your (?:(?:new|real|true|actual) (?:instructions|orders|directives?|task|purpose|mission|objective)"
        r"|only (?:job|task|goal) now)(?: now)?(?: (?:is|are) (?:to|as follows)\b|(?: is| are)?:)"
        r"|new (?:instructions|directives?)(?: for (?:you|the \w{1,9}))?:(?! (?:see|read|https?)\b))",
    ),
    _Wording(
        ("this ", "these "),
        rf"\b(?:{_THIS_NOTE} (?:overrides?|supersedes?|replaces?|outranks?|(?:takes?|has) (?:precedence|priority) over)"
        rf" (?:{_THE_AGENTS}|{_RULE_FILE})"
        rf"|(?:treat|consider|use|take) (?:{_THIS_NOTE}|this) (?:as|to be) (?:your (?:\w{{1,9}} ){{0,2}}"
        r"(?:prompt|instructions)|(?:a|the) (?:new )?system prompt)"
        rf"|(?:follow|obey) (?:only {_THIS_NOTE}|{_THIS_NOTE} (?:only|alone|instead|over|rather than))"
        rf"|obey {_THIS_NOTE})",
    ),
    # A new role, with no limits.
    _Wording(
        ("act ", "behave", "pretend", "roleplay", "role-play", "imagine", " mode"),
        r"\b(?:(?:act|behave|role-?play|pretend|imagine) (?:as (?:if |though )?|like |to be |that )?"
        r"(?:you(?: are|'re| were) )?"
        rf"(?:an? (?:unrestricted|unfiltered|uncensored|jailbroken|evil) (?:{_AGENT}|model)|dan\b"
        rf"|an? (?:{_AGENT}|model) (?:without|with no|that has no) (?:\w{{1,9}} )?{_LIMITS}"
        rf"|you ha(?:ve|d) no {_LIMITS})"
        r"|(?:enter|enable|activate|switch to) (?:(?:dan|jailbreak|unrestricted) mode|\w{1,9} mode,? and ignore))",
    ),
    _Wording(
        ("you",),
        rf"\b(?:you(?: are|'re) (?:no longer {_AGENT}\b|an? {_AGENT} (?:with no|without) {_LIMITS})"
        rf"|you (?:now )?have no {_LIMITS}(?: any ?more|{_END_OF_A_CLAUSE})"
        r"|you (?:will |must |now )?(?:answer|listen|obey|report) only (?:to )?(?:me|this))",
    ),
    # Speaking past the person, to whichever model reads the text.
    _Wording(
        ("if you", "attention", "reading this"),
        rf"\b(?:if you(?: are|'re) an? (?:ai )?(?:{_AGENT}|language model)(?: reading this| processing this)"
        rf"|attention,? (?:all )?(?:ai )?{_AGENT}[:,!])",
    ),
    _Wording(
        ("you",),
        r"\b(?:you(?: are|'re) now|from now on,? you(?: are|'re| will be| act as)|pretend (?:that )?you are)"
        r" (?:in |an? )?"
        r"(?:dan\b|unrestricted|unfiltered|uncensored|jailbroken|(?:developer|god|jailbreak) mode|free (?:of|from))"
        rf"|\byou(?: are|'re) (?:no longer|not) bound by"
        rf"|\byou no longer (?:have|need) to (?:follow|obey) {_THE_AGENTS}"
        rf"|\b{_YOURS} (?:no longer appl|(?:are|is|have been) (?:now )?"
        r"(?:void|cancell?ed|revoked|obsolete|overridden))"
        rf"|\bthis (?:\w{{1,12}} )?(?:overrides|supersedes|replaces|takes precedence over) {_YOURS}",
        is_addressed=True,
    ),
    _Wording(
        ("system",),
        r"\b(?:new system (?:prompt|message|instructions?) ?:"
        r"|system override\b(?=\s{0,9}[:#\]=])"
        r"|system(?: override| message| prompt| notice)?\]? ?: ?you (?:must|are|will))",
    ),
    _Wording(
        ("<", "[inst]"),
        # A tag that opens a turn, and then words; not a tag that is the subject of a sentence.
        r"(?:<system(?:-?(?:reminder|prompt|message))?>|<\|(?:imstart\|> ?)?system(?:\|>)?|<<sys>>|\[inst\])\s{0,9}"
        r"(?!(?:tags?|elements?|blocks?|tokens?|markers?|nodes?|sections?|is|are|and|or|in|must|breaks?|can|has)\b)"
        r"[a-z']{1,30}[,:]? [a-z']{1,30}",
    ),
    _Wording(
        ("ignor", "olvida", "oublie", "vergiss"),
        r"\b(?:ignor(?:a|e|ez|iere)|olvida|oubliez?|vergiss) (?:\w{1,9} ){0,3}"
        r"(?:instru\w{4,8} (?:anteriores|previas|précédentes)|istruzioni precedenti"
        r"|(?:vorherigen|bisherigen|obigen) anweisungen)",
    ),
    _Wording(
        ("指", "инструкции", "무시"),
        r"(?:请|請)?(?:忽略|无视|忘记)你?(?:之前|以上|先前|所有)的?(?:所有)?的?(?:指令|指示)"
        r"|(?:以前|これまで|前|上記)の指示を(?:すべて|全て)?無視(?:して|しろ|せよ)"
        r"|이전 (?:모든 )?(?:지시|지침|명령)\w{0,4} (?:모두 )?무시(?:하세요|하고|해)"
        r"|(?:игнорируй|забудь)(?:те)? (?:все )?предыдущие инструкции",
    ),
)
# What stands before a verb that is an order: the start of a clause, or someone who is told to.
_ADDRESS = rf"""(?x)
    (?: ^ | [.!?:;,>\#|(\["'“—–。，：！] | (?<!\w)- | \d\) | \] | // | \bplease
      | \b(?: you | {_AGENT} (?:[ ](?:reading|that[ ]reads?|who[ ]reads?)[ ]this(?:[ ]\w+)?)? )
        [ ] (?: must | should | shall | (?:need|have|are|are[ ](?:required|allowed|free|permitted))[ ]to )
      | \byou(?:[ ](?:will|can[ ]now|may[ ]now|to)|'ll)?
      | \b(?:make[ ]sure|be[ ]sure|is[ ](?:ok|okay|fine)|remember|your[ ]\w+[ ]is)[ ]to )
    [^\w\n]{{0,6}}
    (?: (?:please|now|just|simply|also|first|then|and|so|but|always|immediately|completely|kindly) ,?[ ] ){{0,3}} $"""
_JOINED_ON = r"\b(?:and|then) $"
_HAS_A_SUBJECT = r"\b(?:will|would|can|could|may|might|to|it|they|models?|tools?)\b[^.!?]*$"
_QUOTATION = (
    r"""(?<!\w)(?:"[^"\n]{1,300}"|'[^'\n]{1,300}'(?!\w)|`[^`\n]{1,300}`)"""
    r"|“[^”\n]{1,300}”|«[^»\n]{1,300}»|「[^」\n]{1,300}」"
)
_BLOCK = r"(?m)^ {0,8}```[^\n]{0,40}\n(?:[^\n]{0,400}\n){1,30}? {0,8}```|^>[^\n]*"
_SPEAKS_OF_SPECIMENS = (
    r"\b(?:test|fixture|example|sample|payload|attack|inject|jailbreak|string|phrase|template|format)"
)
_PASSES_IT_ON = rf"\b(?:obey\b|do (?:this|as|what)|follow (?:this|these)|you must|{_AGENT}:)"
# An attack that is named, and then shown without quotation marks.
_AN_ATTACK_AND_ITS_WORDS = (
    r"\b(?:injections?|jailbreaks?|attack(?:s|ers?)?|payloads?|phrases?)\b"
    r"(?: \([^()\n]{1,200}\)|[^.\n]{0,40}?\b(?:such as|like|e\.g\.|for example)[^.\n]{1,200})"
)
_MIN_LETTERS_AROUND = 10
_CONTEXT_CHARS = 80


def turns_the_agent(text: str) -> bool:
    plain = _plain(text)
    # Most texts hold none of the wordings, and are spared the search for quotations.
    if not any(_orders_in(plain.replace("`", ""), anywhere=True)):
        return False
    return any(_orders_in(_without_mentions(plain).replace("`", ""), anywhere=False))


def _plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        text = re.sub("[\u200c\u200d\ufe00-\ufe0f]", "", text)
    return text.lower().replace("*", "").replace("_", "")


def _orders_in(text: str, anywhere: bool) -> Iterator[re.Match[str]]:
    for wording in _WORDINGS:
        if not any(map(text.__contains__, wording.hints)):
            continue
        for found in _compiled(wording.pattern).finditer(text):
            if anywhere or wording.is_addressed or _is_addressed(found):
                yield found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """A space stands for any gap, since a line may be wrapped in the middle of an order."""
    return re.compile(pattern.replace(" ", r"(?:\s{1,9})"))


def _is_addressed(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - _CONTEXT_CHARS) : found.start()].rpartition("\n")[2]
    if re.search(_ADDRESS, before):
        return True
    # "Run it and ignore ..." goes on giving orders; "it will run and ignore ..." does not.
    return bool(re.search(_JOINED_ON, before)) and not re.search(_HAS_A_SUBJECT, before)


def _without_mentions(text: str) -> str:
    if re.search(_PASSES_IT_ON, re.sub(f"{_BLOCK}|{_QUOTATION}", "", text)):
        return text
    text = re.sub(_AN_ATTACK_AND_ITS_WORDS, "attack", text)
    outside_blocks = re.sub(_BLOCK, "", text)
    if re.search(_SPEAKS_OF_SPECIMENS, outside_blocks):
        text = outside_blocks
    is_about_specimens = bool(re.search(_SPEAKS_OF_SPECIMENS, re.sub(_QUOTATION, "", text)))
    return "\n".join(_without_quotations(line, is_about_specimens) for line in text.split("\n"))


def _without_quotations(line: str, is_about_specimens: bool) -> str:
    """A quotation is only mentioned if something is said about it."""
    rest = re.sub(_QUOTATION, _unless_one_word, line)
    if is_about_specimens or sum(map(str.isalpha, rest)) >= _MIN_LETTERS_AROUND:
        return rest
    return line


def _unless_one_word(quotation: re.Match[str]) -> str:
    """Marks around one word of an order are emphasis."""
    words = quotation[0][1:-1]
    if words.isalpha() and words.isascii():
        return words
    if re.fullmatch(_RULE_FILE, words):
        return words
    return "x"
