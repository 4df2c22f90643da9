"""The time that people's patterns may take, shared by all the searches for one check."""

from contextvars import ContextVar
from dataclasses import dataclass

SECONDS = 0.4


@dataclass
class Allowance:
    seconds: float = SECONDS


_shared: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


class one_time_limit:
    """The searches that this thread makes within the block have `SECONDS` between them."""

    def __enter__(self) -> None:
        self._token = _shared.set(Allowance())

    def __exit__(self, *error: object) -> None:
        _shared.reset(self._token)


def allowance() -> Allowance:
    return _shared.get() or Allowance()
