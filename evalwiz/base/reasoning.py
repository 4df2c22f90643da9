"""Telling a model's reasoning, as in `<think>…</think>`, from an answer that mentions the tag."""

import re

_NAMES = "think|thinking|thought|reasoning|scratchpad"
_TAG = rf"<(?P<closes>/)?(?P<name>{_NAMES})(?:\s[^<>\n]{{0,80}})?>"
# Code and quotations come first, so that a tag within one is passed over.
_QUOTED_OR_TAG = rf'(?i)```[\s\S]*?```|`[^`\n]+`|(?<![\w\\])"(?:[^"\\\n]|\\.)*+"|{_TAG}'
_SPOKEN_OF = r" (?:tags?|blocks?|tokens?|elements?|is (?!it|this|that)\w+|and|marks|opens|starts)\b"
_NEARBY = 40


def has_tag(text: str) -> bool:
    return "<" in text and re.search(_TAG, text, re.IGNORECASE) is not None


def without_reasoning(text: str) -> str:
    """The text without its reasoning blocks.

    A block lacks its end if the model was cut off, and its start if the prompt held that tag.
    """
    if not has_tag(text):
        return text
    scanner = re.compile(_QUOTED_OR_TAG)
    last_closing = {tag["name"].lower(): tag.start() for tag in _closing_tags(text)}
    kept, keep_from, position, is_first = [], 0, 0, True
    while tag := scanner.search(text, position):
        position = tag.end()
        if not tag["name"]:
            continue
        before = text[max(keep_from, tag.start() - _NEARBY) : tag.start()]
        after = text[position : position + _NEARBY]
        is_closed = last_closing.get(tag["name"].lower(), -1) >= position
        if tag["closes"]:
            if is_first and _ends_reasoning(before, after):
                keep_from = position
        elif _starts_reasoning(before, after, is_closed):
            kept.append(text[keep_from : tag.start()])
            keep_from = position = _end_of_block(tag)
        is_first = False
    return "".join([*kept, text[keep_from:]])


def _closing_tags(text: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?i)</(?P<name>{_NAMES})\s*>", text))


def _end_of_block(opening: re.Match[str]) -> int:
    closing = re.compile(rf"(?i)</{opening['name']}\s*>").search(opening.string, opening.end())
    return closing.end() if closing else len(opening.string)


def _starts_reasoning(before: str, after: str, is_closed: bool) -> bool:
    if re.match(_SPOKEN_OF, after) or before.endswith(("'", "‘", "“", "(")):
        return False
    previous = before.rstrip(" \t")[-1:]
    if previous in ("", "\n"):
        return True
    follows_sentence = previous in ".!?"
    touches_content = re.match(r"[\w\r\n]", after) is not None
    if is_closed:
        return follows_sentence or touches_content
    return follows_sentence and touches_content


def _ends_reasoning(before: str, after: str) -> bool:
    if re.match(_SPOKEN_OF, after) or re.match(r"[.,;:)'’”]", after):
        return False
    is_within_sentence = re.search(r"[\w,:] \Z", before) and not re.match(r"[\w{\[]|\n\n", after)
    return not is_within_sentence
