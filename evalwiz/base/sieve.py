"""Whether a pattern of many words is anywhere in a text, at a tenth of the time that `re` takes.

`re` tries each word at each place. Pydantic's patterns look for them all at once, but they cannot
look ahead or behind, and do not say where they match.
"""

import re
import sys
from collections.abc import Callable
from functools import cache

lazy from pydantic_core import SchemaValidator, core_schema


def is_found(pattern: str, text: str) -> bool:
    if "pydantic_core" not in sys.modules:  # Loading it would delay the interview's first question.
        return bool(re.search(pattern, text))
    return _finder(pattern)(text.encode(errors="replace"))  # A lone surrogate would match nothing.


@cache
def _finder(pattern: str) -> Callable[[bytes], bool]:
    return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
