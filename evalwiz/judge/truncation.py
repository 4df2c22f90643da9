"""Telling from a server's token count that it dropped part of a prompt without saying so."""

import re
from typing import Any

from evalwiz.base.paths import get

_SMALLEST_WINDOW = 256
_MARGIN = 0.85
_CHARACTERS_PER_ESTIMATED_TOKEN = 4

_SYMBOLS = r"!-/:-@\[-`{-~"
_CHINESE_AND_JAPANESE = r"\u3040-\u30ff\u3400-\u9fff"
_THAI_AND_LAO = r"\u0e00-\u0eff"
# The most text that one token usually holds. Spaces count for nothing.
_LONGEST_TOKEN = "|".join(
    [
        r"(\w)\1{3,31}",
        r"\d{1,3}",
        rf"[{_CHINESE_AND_JAPANESE}]{{1,3}}",
        rf"[{_THAI_AND_LAO}]{{1,8}}",
        rf"[{_SYMBOLS}]?[^\s\d{_SYMBOLS}{_CHINESE_AND_JAPANESE}{_THAI_AND_LAO}]{{1,32}}",
        rf"(?:\\+[nrt]|[{_SYMBOLS}]){{1,128}}",
    ]
)


def tokens_read(response: Any) -> int:
    """How many of the prompt's tokens the server says that it read; 0 if it does not say."""

    def count(path: str) -> int:
        value = get(response, path)
        return int(value) if isinstance(value, int | float) else 0

    read = count("usage.prompt_tokens")
    if read <= 0:
        return 0
    cached = max(
        count("usage.prompt_tokens_details.cached_tokens"),
        count("usage.prompt_cache_hit_tokens"),
        count("timings.cache_n"),
    )
    if cached > read:  # These are meant to be part of prompt_tokens, but here they cannot be.
        read += cached
    read += count("usage.cache_read_input_tokens") + count("usage.cache_creation_input_tokens")
    return read


def was_cut(text: str, read: int) -> bool:
    """Whether `read` tokens are too few to hold the text, whichever tokenizer counted them."""
    fewest = len(re.findall(_LONGEST_TOKEN, text))
    if not read or fewest < _SMALLEST_WINDOW:
        return False
    # Ollama keeps its whole window or half of it, and a token or two: 4,096 or 2,050.
    if read >= 1024 and read % 1024 <= 4:
        return read < fewest
    estimated = len(text) / _CHARACTERS_PER_ESTIMATED_TOKEN  # Some gateways do not count at all.
    return read < _MARGIN * min(fewest, estimated)
