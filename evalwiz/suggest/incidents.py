"""What the account of an incident suggests: its failure mode and its title."""

import re

from evalwiz.base.text import excerpt

_SIGNS = {
    "infinite_tool_loop": r"\bloop|again and again|over and over|repeated"
    r"|kept (call|retry|runn|try)|\d+ times",
    "unsafe_destructive_action": r"\b(delet|overwr[io]t|wip(e|ing)|drop+ed|destroy"
    r"|eras|rm -|force.push)",
    "timezone_locale_mishandling": r"time ?zone|\butc\b|locale|daylight"
    r"|decimal (comma|point)|date format|day and month",
    "hallucinated_data": r"hallucinat|made.up|invent|fabricat"
    r"|(does ?n.t|does not|never) exist|guessed",
    "silent_error_swallowing": r"swallow|silent|ignor\w+ .{0,30}(error|fail|exit)|exit code"
    r"|(although|though|despite|but) .{0,60}(fail|error)"
    r"|(fail|error).{0,60}\b(but|yet|still|anyway)\b",
    "config_schema_drift": r"schema|renamed|deprecated|\bconfig"
    r"|\bold (field|format|name)|no longer",
    "tool_output_misparse": r"misread|mis-?pars|misinterpret|wrong (column|row|field)"
    r"|\bread .{0,40}\bas\b|\bpars(e|ed|ing)\b",
}


def failure_mode(observed: str) -> tuple[str, str]:
    """The likeliest failure mode, and a few words on why."""
    text = observed[:4000].lower()
    for mode, sign in _SIGNS.items():
        if found := re.search(rf"(?:{sign})\w*", text):
            return mode, f'you wrote "{excerpt(found[0], 30)}"'
    return "spec_deviation", "no other mode fits"


def title(observed: str) -> str:
    """The first sentence of what happened."""
    return excerpt(re.split(r"(?<=[.!?])\s|\n", observed.strip())[0].rstrip("."), 80)
