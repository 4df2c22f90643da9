"""What an error from a model's server means: for one case, one parameter or every call."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from evalwiz.base.jsontext import parse

Kind = Literal["access", "quota", "filtered", "too long", "rejected", "other"]

# Compatible servers agree on neither status nor code, so their words are read too.
_FILTERED = r"content.?(filter|policy|management)|moderation|usage policy|inappropriate content"
_TOO_LONG = (
    r"context.?(length|window|size)|too.?(long|large)|too many (input )?tokens"
    r"|maximum (prompt length|number of tokens)|token limit"
)
_BAD_ACCESS = (
    r"\b(invalid|incorrect|bad|wrong|missing|expired).?(x.)?(api.?)?key(?![a-z])"
    r"|api.?key.{0,20}(invalid|not valid|incorrect|expired|revoked|missing)"
    r"|authentication.?(error|failed)|unauthori[sz]ed|unauthenticated"
    r"|model.?not.?found|(invalid|unknown) model|not a valid model"
)
_NO_CREDIT = (
    r"insufficient.?(quota|credit|balance|funds)|credit balance|out of credits|payment required"
    r"|billing.?(hard.?limit|not.?active|error)|spend(ing)? limit"
)
# To be told to check a quota is not to be told that it is spent.
_SPENT_QUOTA = (
    r"billing|quota.{0,20}(exceeded|exhausted|reached)|(exceeded|reached|out of).{0,20}quota"
)
_PASSES_SOON = r"rate.?limit|per.?min|(retry|try again) (in|after)"
_NAMES = {
    "temperature": r"temperature",
    "response_format": r"response.?(format|schema)|json.?(schema|mode)|structured.?output",
}
# Under these keys, servers repeat the request or the reply, which may hold any words at all.
_ECHOES = ("input", "body", "messages", "failed_generation", "flagged_input")


@dataclass(frozen=True)
class Fault:
    kind: Kind
    message: str
    parameter: str | None = None
    """The one optional parameter that the server named."""

    @property
    def meets_every_call(self) -> bool:
        return self.kind in ("access", "quota")

    @property
    def is_of_request(self) -> bool:
        """Whether what was sent is the cause."""
        return self.kind in ("filtered", "too long", "rejected")


def fault_in(status: int, content: bytes) -> Fault:
    """The meaning of an error response."""
    try:
        said = " ".join(_texts(parse(content)))
    except ValueError:
        said = content.decode(errors="replace")
    named = [name for name, pattern in _NAMES.items() if re.search(pattern, said, re.IGNORECASE)]
    parameter = named[0] if len(named) == 1 else None
    return Fault(_kind(status, said, bool(named)), f"HTTP {status}: {said}", parameter)


def _kind(status: int, said: str, names_parameter: bool) -> Kind:
    def says(pattern: str) -> bool:
        return bool(re.search(pattern, said, re.IGNORECASE))

    if status == 402 or says(_NO_CREDIT):
        return "quota"
    if status in (401, 404):
        return "access"
    if says(_FILTERED):
        return "filtered"
    if status == 413 or (status != 429 and says(_TOO_LONG)):
        return "too long"
    if status < 500 and says(_SPENT_QUOTA) and not says(_PASSES_SOON):
        return "quota"
    if status == 403 or (says(_BAD_ACCESS) and not names_parameter):
        return "access"
    return "rejected" if status in (400, 422) else "other"


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [inner for key, inner in value.items() if key not in _ECHOES]
    if isinstance(value, list):
        return [text for inner in value for text in _texts(inner)]
    return [value] if isinstance(value, str) else []
