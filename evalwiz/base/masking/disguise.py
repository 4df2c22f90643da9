"""Made-up values that look real, in place of personal ones, so that an agent behaves as it did.

Domains, phone numbers, card numbers and network addresses come from ranges that belong to no one.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

lazy from faker import Faker

from evalwiz.base.masking.people import Personal
from evalwiz.base.masking.personal import (
    PERSONAL_SIGNS,
    iban_remainder,
    is_card,
    personal_in,
)
from evalwiz.base.masking.replacing import (
    Place,
    Replacer,
    Spelling,
    date_in,
    parts_of,
    spelled_date,
    without_number,
)
from evalwiz.base.sieve import is_found

_AREA_CODES = ("202", "212", "312", "415", "617", "702", "808")
_MOST_TRIES = 20


class Swap(NamedTuple):
    real: Personal
    made_up: str


class Disguise(Replacer):
    """One value always gets one stand-in, and two values never share one.

    Stand-ins follow from the seed and from their order, and so say nothing of what they stand for.
    """

    def __init__(self, seed: str, *, made_up: Iterable[str] = ()) -> None:
        """`made_up` are values to leave as they are."""
        super().__init__()
        self.finds_shapes = True
        """Whether to replace what is personal by its shape, though it has not been met before."""
        self._seed = seed
        self._swaps: dict[str, Swap] = {}
        self._left: set[str] = set()
        for value in made_up:
            self._leave(value)

    @property
    def swaps(self) -> list[Swap]:
        """Those that have been made."""
        return list(self._swaps.values())

    def learn(self, values: Iterable[Personal]) -> None:
        """A value with a shape of its own, such as an e-mail address, is found by that."""
        for found in (*parts_of(whole) for whole in values):
            shapes = list(personal_in(found.value, found.field))
            has_shape = any(shape.end - shape.start == len(found.value) for shape in shapes)
            if not has_shape and found.value.casefold() not in self._left:
                super().learn([found])

    def put_back(self, swap: Swap) -> Replacer:
        """Stop replacing this value. What is given back undoes the swap where it has been made."""
        self._swaps = {key: other for key, other in self._swaps.items() if other != swap}
        self.forget(swap.real.value)
        self._leave(swap.real.value)
        undoing = Disguise(self._seed)
        undoing.finds_shapes = False
        made_up = swap.real._replace(value=swap.made_up)
        Replacer.learn(undoing, [made_up])
        undoing._swaps[made_up.value.casefold()] = Swap(made_up, swap.real.value)
        return undoing

    def add(self, text: str) -> None:
        """Replace this too, as a person asks."""
        self._left -= {text.casefold(), *(found.identity for found in personal_in(text))}
        kind = "birth" if date_in(text) else "text"
        if re.fullmatch(r"[^\W\d_]+(?: [^\W\d_]+){0,2}", text) and text.istitle():
            kind = "name"
        self._left -= {part.value.casefold() for part in parts_of(Personal(kind, text))}
        self.learn([Personal(kind, text)])
        with self.finding_shapes():
            self(text)

    @contextmanager
    def finding_shapes(self) -> Iterator[None]:
        before, self.finds_shapes = self.finds_shapes, True
        try:
            yield
        finally:
            self.finds_shapes = before

    def places(self, text: str, field: str) -> Iterator[Place]:
        for found in personal_in(text, field) if is_found(PERSONAL_SIGNS, text) else ():
            said = text[found.start : found.end]
            if found.identity in self._left:
                yield Place(found.start, found.end, said)
            elif self.finds_shapes or found.identity in self._swaps:
                made_up = self._made_up_for(found.identity, Personal(found.kind, said))
                yield Place(found.start, found.end, _laid_out(made_up, said, found.kind))
        yield from super().places(text, field)

    def stand_in(self, spelling: Spelling) -> str:
        made_up = self._made_up_for(spelling.of.value.casefold(), spelling.of)
        if spelling.form == "json":
            return json.dumps(made_up)[1:-1]
        if spelling.form == "street":
            return without_number(made_up)
        day = date_in(made_up) if spelling.form else None
        return spelled_date(day, spelling.form) if day else made_up

    def _made_up_for(self, key: str, real: Personal) -> str:
        if key not in self._swaps:
            for _ in range(_MOST_TRIES):
                made_up = self._make_up(real)
                if not any(made_up.casefold() in taken for taken in (self._left, self._known)):
                    break
            else:
                made_up += self._faker.lexify("????").lower()
            self._swaps[key] = Swap(real, made_up)
            self._leave(made_up)
        return self._swaps[key].made_up

    def _leave(self, value: str) -> None:
        self._left |= {value.casefold(), *(found.identity for found in personal_in(value, "phone"))}

    @cached_property
    def _faker(self) -> Faker:
        faker = Faker("en_US", use_weighting=False)
        faker.seed_instance(self._seed)
        return faker

    def _make_up(self, real: Personal) -> str:
        value = real.value
        if real.kind == "home":
            count = sum(swap.real.kind == "home" for swap in self._swaps.values())
            folder = re.match(r".*?(?:home|Users)[\\/-]+|", value)
            return f"{(folder and folder[0]) or '/home/'}user{count + 1 if count else ''}"
        faker = self._faker
        match real.kind:
            case "name":
                is_last = re.search("(?i)last|sur|family|maiden", real.field)
                return faker.last_name() if is_last else faker.first_name()
            case "birth" if day := date_in(value):
                return (
                    day + timedelta(faker.random_int(20, 150) * faker.random_element((-1, 1)))
                ).isoformat()
            case "email":
                return f"{faker.first_name()}.{faker.last_name()}@example.org".lower()
            case "street" if not re.fullmatch(r"[^\W\d]{2,9}\.? #?\d+\w?", value):
                return f"{faker.random_int(10, 999)} {faker.last_name()} {faker.street_suffix()}"
            case "city":
                return faker.city()
            case "ip":
                return (
                    faker.hexify("2001:db8::^^^")
                    if ":" in value
                    else faker.numerify("203.0.113.1##")
                )
            case "phone" | "card" | "ssn" | "iban":
                return _laid_out(self._reserved_number(real), value, real.kind)
        if address := re.match(r"https?://[^/]*", value):
            return f"https://example.org{self._of_same_shape(value[address.end() :])}"
        if real.kind == "street":  # Such as Suite 217.
            return faker.numerify(re.sub(r"\d", "%", value.replace("#", "")))
        if re.search(r"\d", value) and len(value.split()) <= 2:
            return self._of_same_shape(value)
        words = " ".join(faker.words(min(len(value.split()), 40)))
        return words.capitalize() if value[0].isupper() else words

    def _of_same_shape(self, text: str) -> str:
        shape = re.sub(r"[^\W\d_]", "?", re.sub(r"\d", "%", re.sub("[?#%!@$]", "-", text)))
        made_up = self._faker.bothify(shape)
        return made_up.upper() if text.isupper() else made_up.lower()

    def _reserved_number(self, real: Personal) -> str:
        faker, digits = self._faker, re.sub(r"\D", "", real.value)
        if real.kind == "ssn":
            return faker.numerify("666%#%###")
        if real.kind == "card":  # Under the networks' numbers for tests.
            body = faker.numerify("400000".ljust(len(digits) - 1, "#"))
            return next(filter(is_card, (f"{body}{check}" for check in range(10))), f"{body}0")
        if real.kind == "iban":  # No bank has the code zero.
            account = faker.numerify("######").zfill(len(real.value.replace(" ", "")) - 4)
            return (
                f"{real.value[:2]}{98 - iban_remainder(f'{real.value[:2]}00{account}'):02}{account}"
            )
        if re.fullmatch(r"1?[2-9]\d{9}", digits) and not re.match(r"\(?\+[^1]", real.value):
            return faker.numerify(f"1{faker.random_element(_AREA_CODES)}55501##")
        return faker.numerify("+447700900###")  # The United Kingdom keeps these for fiction.


def _laid_out(made_up: str, said: str, kind: str) -> str:
    """The stand-in with the spaces, dashes or escapes that the value has in this place."""
    if kind == "email":
        return made_up.replace("@", "%40") if "%40" in said else made_up
    if kind == "home" or made_up.startswith("+44"):
        return made_up
    marks = list(
        re.sub(r"[^0-9A-Z]", "", made_up if kind == "iban" else re.sub(r"\D", "", made_up))
    )
    marks = ["1", *marks] if kind == "phone" else marks
    slot = r"[0-9A-Z]" if kind == "iban" else r"\d"
    return re.sub(slot, lambda _: marks.pop() if marks else "0", said[::-1])[::-1]
