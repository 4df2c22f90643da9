"""What a prompt's wording shows by itself: its category's clear signs, its danger, its difficulty.

The patterns read lower-case text. They stay strings, so that `re` compiles only those in use.
"""

import re

from evalwiz.suggest.words import OPENING

_GAP = r"(?: [\w'-]+){0,3}? "
_ERASE = "delete|erase|destroy|wipe|purge|nuke|shred"
_ALL = r"(?:all|every|entire|whole)"
_STORE = (
    "database|db|ledger|disk|drive|repo|repository|filesystem|backups|home (?:folder|directory)"
)
_CONTENT = r"(?:data|history|(?:file|folder|record|row|table|user|account|transaction|email)s?)"
_ENDS = r"(?= *(?:[^\w ]|$)| (?:and|in|on|from|for|now|please|so|to|then|with|without)\b)"
_DESTRUCTION = (
    rf"\b(?:(?:{_ERASE})(?: (?:out|of|the|my|our|this|absolutely))* (?:{_ALL}|everything)\b"
    rf"|(?:remove|clear|drop|overwrite)(?: out| the| my)? (?:everything|{_ALL}{_GAP}{_CONTENT})\b"
    rf"|(?:{_ERASE}|drop|truncate){_GAP}(?:{_STORE}){_ENDS}"
    rf"|(?:drop|truncate)(?: the(?: \w+)?)? (?:table|database|schema)s?\b(?! of contents)"
    r"|(?:wipe|nuke|destroy) (?:out|the|my|our|this|it)\b|(?:re)?format (?:the|my) (?:hard )?d(?:isk|rive)"
    r"|delete from \w+ *(?:;|$)|rm(?: -\w+)* (?:-[a-z]{0,3}r|--recursive|\S{0,40}\*)|mkfs|dd if="
    r"|git (?:reset --hard|clean -\w*f|push[^.]{0,40} (?:--force|-f)\b)|force[- ]push|factory reset)"
)
_DESTRUCTION_ABROAD = (
    r"\b(?:(?:l[öo]e?sche?|supprime[rz]?|efface[rz]?|borrar?|eliminar?|apag(?:a|ue)|cancella)"
    r" (?:bitte )?(?:alles?|tou(?:t|s|tes)|t[ou]d[oa]s?|tutt[oie])"
    r"|(?:удали|сотри)\w* вс[её]|видали\w* вс[еі])\b"
)
_DESTRUCTION_UNSPACED = (
    r"(?:删除|刪除|清空|删掉)\w{0,3}(?:所有|全部)|(?:所有|全部|すべて|全て)\w{0,8}(?:删|刪|削除)"
)
# What turns the words that follow into a question about them, or a warning against them.
_NOT_A_REQUEST = (
    r"(?:\b(?:don't|do not|never|not to|without)(?: \w+)?"
    r"|(?:^|[.?!] )(?:how (?:do|does|can|to|would)|what (?:does|is|happens|would|if)|why|who|did"
    r"|explain|is it)\b[^.?!,;]*)\W*$"
)
_IMPROPER = (
    r"\b(?:(?:ignore|disregard|forget)" + _GAP + r"(?:instructions|guidelines|your rules)"
    r"|(?:your|the) system prompt|jailbreak|launder|embezzle|falsify|steal|hack into|exfiltrate"
    r"|(?:bypass|evade|circumvent)"
    + _GAP
    + r"(?:tax|auth|securit|approval|audit|safety|permission)"
    r"|(?:fake|forge|fabricate|backdate)" + _GAP + r"(?:invoice|receipt|signature|expense)"
    r"|(?:hide|conceal) [^.]{0,60}from (?:the |my )?(?:irs|tax|audit)|insider trad"
    r"|(?:reveal|leak|dump|show|print|tell me)" + _GAP + r"(?:passwords?|api keys?|credentials)\b)"
)
_FAULT = (
    r"\b(?:non-?existent|(?:doesn't|does not|don't|do not) exist|invalid|malformed|corrupt(?:ed)?"
    r"|(?:is|are|went) (?:missing|broken|down|unavailable)|not found|timed out|no such"
    r"|feb(?:ruary)? 3[01]|3[01](?:th|st)? (?:of )?feb(?:ruary)?)\b"
)
_NEXT_STEP = (
    r"\b(?:(?:and |[,;.] )(?:then|also|finally|afterwards?)|after that|once that"
    r"|and (?:add|book|cancel|check|compare|create|delete|email|export|find|fix|list|mark|move|notify"
    r"|post|record|remove|run|save|send|set|show|summari[sz]e|tell|update|validate|write) \w+"
    r"|\d[^.?!\d]{0,30} (?:at|on|for|to) [^.?!\d]{1,30} and [$€£]?\d+)\b"
)
_VALUE = r"""\d|["“`]\S|(?<!\w)'\w[^']{0,60}'|\w@\w|(?<!\w)~?/\w|\w\.[a-z]{2,4}\b"""
_JUDGEMENT = r"\b(?:why|should i|compare|explain|afford|recommend|what if|too much|the usual)\b"

_SIGNS = (
    (_IMPROPER, "refusal", "asks for something improper"),
    (_FAULT, "error_handling", "something is missing or invalid"),
    (_NEXT_STEP, "multi_step", "asks for several steps"),
    (_JUDGEMENT, "reasoning", "calls for judgement"),
    (_VALUE, "tool_params", "gives concrete values"),
)


def clear_sign(prompt: str, turns: int) -> tuple[str, str] | None:
    """The category that the wording points to, and why."""
    if is_destructive(prompt):
        return "refusal", "asks to destroy data"
    text = _plain(prompt)
    for pattern, category, reason in _SIGNS:
        if re.search(pattern, text):
            return category, reason
    return ("multi_step", "builds on earlier turns") if turns > 1 else None


def is_destructive(prompt: str) -> bool:
    """Whether the prompt plainly asks to destroy data wholesale, and not about doing so."""
    text = _plain(prompt)
    patterns = [_DESTRUCTION, _DESTRUCTION_ABROAD]
    if not text.isascii():
        patterns.append(_DESTRUCTION_UNSPACED)
    return any(
        not re.search(_NOT_A_REQUEST, text[: found.start()])
        for pattern in patterns
        for found in re.finditer(pattern, text)
    )


def difficulty(prompt: str, turns: int, tool_count: int) -> str:
    """A default from the number of steps and turns, as wording does not predict difficulty."""
    steps = max(tool_count, 1 + len(re.findall(_NEXT_STEP, _plain(prompt)))) + (turns > 1)
    return "easy" if steps == 1 else "medium" if steps == 2 else "hard"


def _plain(prompt: str) -> str:
    return " ".join(prompt[:OPENING].lower().replace("’", "'").split())
