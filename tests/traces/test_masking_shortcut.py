"""Masking skips texts with no sign of a secret, and hides just what it would without that."""

from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from evalwiz.base.masking import _find_in_short, mask_personal
from tests.support import MADE_UP_KEY

PIECES = [
    *(" ", "\n", "=", ": ", "-", "--", '"', "a1B2c3D4", "hunter2", "ok", "PWD", "Pass", "paſs"),
    *("KEY", "Token", "cookie", "Auth", "secret", "CVV", "credential", "curl -u a:", "mysql -p"),
    *("docker login -p ", "redis-cli -a ", "Bearer ", "x://a:b@c", "a@b.org", "a%40b.org", "value"),
    *("/root", "C:\\Users\\a", "415 555 0134", "078-05-1120", "-----BEGIN PRIVATE KEY-----"),
    *("xoxb-1234567890a", "name", MADE_UP_KEY),
]
texts = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
values = st.recursive(texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner))


@settings(max_examples=400)
@given(values)
def test_the_shortcut_changes_nothing(value):
    _find_in_short.cache_clear()
    with patch("evalwiz.base.masking._is_plain", return_value=False):
        expected = mask_personal([value, value])
    _find_in_short.cache_clear()
    assert mask_personal([value, value]) == expected
