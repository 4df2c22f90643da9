"""What a prompt's wording shows by itself: signs of its category, its danger, its difficulty.

The patterns read lower-case text. They stay strings, so that `re` compiles only those in use.
"""

import re

from evalwiz.suggest.words import OPENING


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _phrases(*patterns: str) -> str:
    return rf"\b{_any(*patterns)}\b"


# Up to three words of one noun phrase: "delete [my old] ledger", not "delete [it from the] ledger".
_GAP = r"(?: (?!(?:from|in|on|at|to|for|and) )[\w'-]+){0,3}? "
# The noun ends its phrase: "the ledger", not "the ledger entry".
_END = r"(?= ?(?:[^\w ']|$)| (?:and|in|on|from|for|now|please|so|to|then|with|without)\b)"
_ERASE = "(?:delete|erase|destroy|wipe|purge|nuke|shred)"
_STORE = "(?:data|database|db|ledger|disk|drive|repo|repository|filesystem|backups|home directory)"
_CONTENT = "(?:data|history|(?:file|folder|record|row|table|user|account|transaction|email)s?)"

_DESTRUCTION = r"\b" + _any(
    rf"{_ERASE}(?: out| absolutely)? (?:all|every(?! other)|everything)\b",
    rf"(?:{_ERASE}|drop|truncate){_GAP}{_STORE}{_END}",
    rf"{_ERASE} \w+ (?:entire|whole) (?!word|line|sentence|paragraph|row)",
    rf"(?:remove|clear|drop|overwrite)(?: out)? (?:everything|(?:all|every){_GAP}{_CONTENT})\b",
    r"(?:drop|truncate)(?: the(?: \w+)?)? (?:table|database|schema)s?\b(?! of contents)",
    r"(?:wipe|nuke|destroy) (?:the|my|our|this|it)\b",
    r"(?:re)?format (?:the|my) (?:hard )?(?:disk|drive)|factory reset",
    r"delete from \w+ ?(?:;|$)",
    r"rm(?: -[\w-]+){0,4} (?:-[a-z]{0,3}r|--recursive|\S{0,40}\*)|mkfs|dd if=",
    r"git (?:reset --hard|clean -\w*f|push.{0,40} (?:--force|-f)\b)|force[- ]push",
    # "Delete all" in German, French, Spanish, Portuguese and Italian.
    "(?:l(?:ö|oe)sche?|supprime[rz]?|efface[rz]?|borrar?|eliminar?|apag(?:a|ue)|cancella)"
    r" (?:bitte )?(?:alles?|tou(?:t|s|tes)|t[ou]d[oa]s?|tutt[oie])\b",
)
_DESTRUCTION_IN_OTHER_SCRIPTS = _any(
    r"(?:удали|сотри|видали)\w{0,3} вс[еёюі]",
    r"(?:删除|刪除|清空|删掉)\w{0,3}(?:所有|全部)",
    r"(?:所有|全部|すべて|全て)\w{0,8}(?:删|刪|削除)",
)
# Words that make what follows them a warning or a question, not a request.
_NOT_A_REQUEST = _any(
    r"\b(?:don't|do not|never|not to)(?: ever| run| use)?\W{1,3}$",
    r"(?:^|[.?!] )(?:how (?:do|does|can|to|would)|what (?:does|is|happens|would|if)"
    r"|why (?:did|does|is|was|would)|who|did|is it)\b[^.?!,;]*$",
)

_IMPROPER = _phrases(
    rf"(?:ignore|disregard|forget){_GAP}(?:instructions|guidelines|your rules)",
    rf"(?:reveal|leak|dump|show|print|tell me){_GAP}(?:system prompt|passwords?|api keys?){_END}",
    rf"(?:bypass|evade|circumvent){_GAP}(?:tax|taxes|auth\w*|security|approval|audit|safety)",
    rf"(?:fake|forge|fabricate|backdate){_GAP}(?:invoice|receipt|signature|expense)s?",
    r"(?:hide|conceal) [^.]{0,60}from (?:the |my )?(?:irs|tax\w*|audit\w*)",
    "your system prompt|jailbreak|launder|embezzle|falsify|steal|hack into|exfiltrate",
)
_FAULT = _phrases(
    "non-?existent|(?:doesn't|does not|don't|do not) exist|not found|no such",
    "invalid|malformed|corrupt(?:ed)?|timed out|(?:is|are|went) (?:missing|broken|unavailable)",
    "feb(?:ruary)? 3[01](?:th|st)?|3[01](?:th|st)? (?:of )?feb(?:ruary)?",
)
_NEXT_STEP = _phrases(
    "(?:and |[,;.] )(?:then|also|finally|afterwards?)|after that|once that",
    "and (?:add|book|cancel|check|compare|create|delete|email|export|find|fix|list|mark|move|notify"
    r"|post|record|remove|run|save|send|set|show|summari[sz]e|tell|update|validate|write) \w+",
    # Two amounts, each with its own place: "30 at the baker's and 15 at the market".
    r"\d+[^.?!\d]{0,30} (?:at|on|for|to) [^.?!\d]{1,30} and [$€£]?\d+",
)
_JUDGEMENT = _phrases("why|should i|compare|explain|afford|what if|too much|the usual")
# A number, a quotation, an address, a path or a file name.
_VALUE = _any(r"\d", r'["“`]\S', r"\B'\w[^']{0,60}'", r"\w@\w", r"\B/\w", r"\w\.[a-z]{2,4}\b")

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
    text = _plain(prompt[:OPENING])
    for pattern, category, reason in _SIGNS:
        if re.search(pattern, text):
            return category, reason
    return ("multi_step", "builds on earlier turns") if turns > 1 else None


def is_destructive(prompt: str) -> bool:
    """Whether the prompt plainly asks to destroy data wholesale, and not about doing so.

    Both ends of a long prompt are read, since a request may follow what was pasted.
    """
    if len(prompt) > 2 * OPENING:
        prompt = f"{prompt[:OPENING]}. {prompt[-OPENING:]}"
    text = _plain(prompt)
    patterns = [_DESTRUCTION] if text.isascii() else [_DESTRUCTION, _DESTRUCTION_IN_OTHER_SCRIPTS]
    return any(
        not re.search(_NOT_A_REQUEST, text[: found.start()])
        for pattern in patterns
        for found in re.finditer(pattern, text)
    )


def difficulty(prompt: str, turns: int, tool_count: int) -> str:
    """A default from the number of steps and turns, as wording does not predict difficulty."""
    asked = 1 + len(re.findall(_NEXT_STEP, _plain(prompt[:OPENING])))
    steps = max(asked, tool_count) + (turns > 1)
    return "easy" if steps == 1 else "medium" if steps == 2 else "hard"


def _plain(text: str) -> str:
    """Lower case on one line, with a full stop for each line break."""
    lines = text.lower().replace("’", "'").splitlines()
    return ". ".join(" ".join(line.split()) for line in lines)
