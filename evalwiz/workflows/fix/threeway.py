"""Merging the two sides of a conflict in the settings or the tool list, value by value."""

import tomllib
from typing import Any

from evalwiz.base import jsontext
from evalwiz.base.conflict import Conflict
from evalwiz.base.paths import get

_ABSENT = sentinel("_ABSENT")


def merged_tools(conflict: Conflict, base: bytes | None, clashes: list[str]) -> bytes:
    """Where both sides changed one value, ours is kept, and its name is added to `clashes`."""
    ours, theirs = _json(b"".join(conflict.ours)), _json(b"".join(conflict.theirs))
    return jsontext.indented(_merged(_json(base) if base else _ABSENT, ours, theirs, "", clashes))


def merged_settings(conflict: Conflict, base: bytes | None) -> bytes:
    """Raises ValueError unless one result is clearly right. Comments stay with their settings."""
    texts = [b"".join(side).decode("utf-8-sig") for side in (conflict.ours, conflict.theirs)]
    ours, theirs = map(tomllib.loads, texts)
    clashes: list[str] = []
    settings = _merged(tomllib.loads((base or b"").decode("utf-8-sig")), ours, theirs, "", clashes)
    if settings.get("agent") not in (ours.get("agent"), theirs.get("agent")):
        clashes.append("agent")  # Its words were merged as a set, which they are not.
    vouched = [side.get("agent") for side in (ours, theirs) if side.get("sandboxed")]
    is_vouched = settings.get("agent") in vouched and (base is not None or len(vouched) == 2)
    if settings.get("sandboxed") and not is_vouched:
        clashes.append("sandboxed")  # No merge may extend it to another agent, or bring it back.
    if clashes:
        raise ValueError(f"the two sides disagree on {clashes[0]}")
    our_text, their_text = map(_statements, texts)
    lines = []
    for name, value in settings.items():
        if ours.get(name) == value:
            lines.append(our_text[name])
        elif theirs.get(name) == value:
            lines.append(their_text[name])
        else:
            comments = our_text[name].splitlines(keepends=True)
            lines += [line for line in comments if line.lstrip().startswith("#")]
            lines.append(f"{name} = {jsontext.compact(value)}\n")
    lines += dict.fromkeys([our_text[""], their_text[""]])
    if tomllib.loads(text := "".join(lines)) != settings:
        raise ValueError("it is not a plain list of settings")
    return text.encode()


def _merged(base: Any, ours: Any, theirs: Any, name: str, clashes: list[str]) -> Any:
    if jsontext.same(ours, theirs) or jsontext.same(base, theirs):
        return ours
    if jsontext.same(base, ours):
        return theirs
    if isinstance(ours, list) and isinstance(theirs, list):
        return list(_merged(_keyed(base), _keyed(ours), _keyed(theirs), name, clashes).values())
    if isinstance(ours, dict) and isinstance(theirs, dict):
        before, result = base if isinstance(base, dict) else {}, {}
        for key in ours | theirs:
            old, our, their = (part.get(key, _ABSENT) for part in (before, ours, theirs))
            value = _merged(old, our, their, f"{name}.{key}".lstrip("."), clashes)
            if value is not _ABSENT:
                result[key] = value
        return result
    clashes.append(name)
    return theirs if ours is _ABSENT else ours


def _keyed(items: Any) -> dict[str, Any]:
    """A list's items by their names, or else by their contents."""
    keyed = {}
    for item in items if isinstance(items, list) else []:
        name = get(item, "name") or get(item, "function.name") or jsontext.compact(item)
        keyed[str(name)] = item
    return keyed


def _json(data: bytes) -> Any:
    return jsontext.parse(data.removeprefix(b"\xef\xbb\xbf"))


def _statements(text: str) -> dict[str, str]:
    """Each setting's lines, with the comments above it. Those at the end are under no name."""
    statements, pending = {}, ""
    for line in text.removesuffix("\n").split("\n"):
        pending += line + "\n"
        try:
            names = list(tomllib.loads(pending))
        except tomllib.TOMLDecodeError:  # The value goes on in the next line.
            continue
        if names:
            statements[names[0]], pending = pending, ""
    return statements | {"": pending}
