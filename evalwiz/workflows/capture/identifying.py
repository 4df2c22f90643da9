"""Which of a call's arguments say what it was for, and will be the same in another run."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from evalwiz.base.jsontext import Record, compact
from evalwiz.base.masking.secret_names import MARK
from evalwiz.base.matching import is_matcher
from evalwiz.base.spelling import name_words
from evalwiz.suggest.words import STOP_WORDS, stem, words

_REMARKS = frozenset(
    """message msg body subject title summary description reason note notes comment memo
    explanation justification thought""".split()  # noqa: SIM905
)
"""What a call tells, and that does not decide what comes back."""
_CODE = frozenset("sql statement pattern regex command cmd script expression".split())  # noqa: SIM905
_FREE_TEXT = _REMARKS.union(
    _CODE,
    """query queries q search term terms keyword keywords question text content contents prompt
    instruction instructions task input string""".split(),  # noqa: SIM905
)
_PROSE = r"[^\W\d_]{2}[\w\s.,:'’\"?!#&-]*"
_TUNING = frozenset(("limit", "timeout", "ms", "results", "k", "tokens", "verbose", "retries"))
_NAMING = re.compile(r"name|path|file|dir|city|location|address|customer|account|user|product")
_MOST_WORDS = 3
_LONGEST = 300
_TERM = r"(?i)(\b(?:from|join|into|update)\s+)?(\w[\w./-]*\w|\d)"


def identifying(arguments: Record) -> Record:
    """Ids, amounts, names, paths and enums, at any depth; not what a model words anew each time."""
    if is_matcher(arguments):
        return arguments
    kept = {}
    for name, value in arguments.items():
        if isinstance(value, dict):
            if inner := identifying(value):
                kept[name] = inner
        elif value is not None and _identifies(name, value):
            kept[name] = value
    return kept


def _identifies(name: str, value: Any) -> bool:
    last_word = "".join(name_words(name)[-1:])
    if isinstance(value, list):
        return bool(value) and all(_identifies(name, item) for item in value)
    if isinstance(value, dict):  # In a list, where it must match whole.
        return all(_identifies(*pair) for pair in value.items())
    if not isinstance(value, str):
        return last_word not in _TUNING
    if last_word in _FREE_TEXT or not 0 < len(value) <= _LONGEST or "\n" in value:
        return False
    if last_word == "code":  # A coupon's, or a program's.
        return bool(re.fullmatch(r"[\w-]+", value))
    if _NAMING.search(last_word):
        return True
    return len(value.split()) <= _MOST_WORDS and (value.isascii() or len(value) <= 20)


def deciding(arguments: Record, wanted: Record, prompt: str) -> Record:
    """What else a call must have to get this call's success, which its free text may decide.

    A question in words must keep its numbers and what it took from the prompt. Anything else,
    such as a sum or a query, must be the same.
    """
    kept = {}
    for name, value in arguments.items() if not is_matcher(wanted) else ():
        last_word = "".join(name_words(name)[-1:])
        if value is None or last_word in _REMARKS or last_word in _TUNING:
            continue
        if isinstance(value, dict) and not is_matcher(value):
            if inner := deciding(value, wanted.get(name, {}), prompt):
                kept[name] = wanted.get(name, {}) | inner
        elif not _identifies(name, value):
            is_prose = (
                isinstance(value, str) and last_word not in _CODE and re.fullmatch(_PROSE, value)
            )
            kept[name] = (is_prose and _with_same_terms(value, prompt)) or literal(value)
    return kept


def _with_same_terms(text: str, prompt: str) -> Record | None:
    asked = {stem(word) for word in words(prompt)}
    terms = []
    for term in re.findall(r"\w+", text[:_LONGEST].lower()):
        if re.search(r"\d", term):
            terms.append(rf"\b{term}\b")
        elif term not in STOP_WORDS and stem(term) in asked:
            terms.append(stem(term))
    ahead = "".join(f"(?=.*{term})" for term in dict.fromkeys(terms))
    return {"$regex": f"(?is)^{ahead}"} if terms else None


def literal(value: Any) -> Any:
    """What matches just this value, though it has keys such as a database query's `$gt`."""
    if is_matcher(value):
        # Beside a real `$in`, a matcher with no other key would be taken for the query itself.
        return {"$in": [value]} | ({"$exists": True} if "$in" in value else {})
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    return [literal(item) for item in value] if isinstance(value, list) else value


def wanted_for(calls: Sequence[tuple[Record, Hashable]], prompt: str) -> list[Record]:
    """The arguments to match, for each of one tool's calls: given as its arguments and outcome."""
    wanted = [literal(identifying(arguments)) for arguments, _ in calls]
    alike: dict[str, list[int]] = defaultdict(list)
    for at, arguments in enumerate(wanted):
        alike[_key(arguments)].append(at)
    for places in alike.values():
        if len({calls[at][1] for at in places}) > 1 and not is_matcher(wanted[places[0]]):
            marks = _telling_apart([calls[at][0] for at in places], prompt)
            for at, mark in zip(places, marks, strict=True):
                wanted[at] = wanted[at] | mark
    _rule_out_extras(wanted, [outcome for _, outcome in calls])
    return wanted


def _telling_apart(calls: list[Record], prompt: str) -> list[Record]:
    """More to match on, for calls that look alike. Without any, their order tells them apart."""
    for name in calls[0]:
        values = [arguments.get(name) for arguments in calls]
        if all(isinstance(value, int | float) for value in values) and len(set(values)) > 1:
            return [{name: value} for value in values]
        texts = [value for value in values if isinstance(value, str)]
        if len(texts) == len(calls) and (terms := _own_terms(texts, prompt)):
            return [{name: {"$contains": terms[text]}} for text in texts]
    return [{} for _ in calls]


def _own_terms(texts: list[str], prompt: str) -> dict[str, str]:
    """For each text, a term that no other has and that a rewording would keep; or none at all."""
    asked = {term.lower() for _, term in re.findall(_TERM, prompt[:4000])} - STOP_WORDS
    lasting: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for text in dict.fromkeys(texts):
        found = re.findall(_TERM, re.sub(MARK, " ", text)[:_LONGEST])
        counts.update({term for _, term in found})
        lasting[text] = [term for _, term in found if term.lower() in asked]
        lasting[text] += [term for table, term in found if table or re.search(r"[./]", term)]
    own = {text: [term for term in terms if counts[term] == 1] for text, terms in lasting.items()}
    if len(own) < 2 or not all(own.values()):
        return {}
    return {text: terms[0] for text, terms in own.items()}


def _rule_out_extras(wanted: list[Record], outcomes: list[Hashable]) -> None:
    """Where one more argument changed the outcome, the call without it must still lack it."""
    outcome_of = {_key(one): outcome for one, outcome in zip(wanted, outcomes, strict=True)}
    extras: dict[str, Record] = defaultdict(dict)
    for arguments, outcome in zip(wanted, outcomes, strict=True):
        for name in arguments:
            rest = _key({other: value for other, value in arguments.items() if other != name})
            if outcome_of.get(rest, outcome) != outcome and not name.startswith("$"):
                extras[rest][name] = {"$exists": False}
    for at, arguments in enumerate(wanted):
        wanted[at] = arguments | extras.get(_key(arguments), {})


def _key(arguments: Record) -> str:
    return compact(sorted(arguments.items()))
