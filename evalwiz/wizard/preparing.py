"""Doing slow work while a person reads a question, so that a later key need not wait for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Timer

_AFTER_SECONDS = 0.06
"""By then the question is on the screen."""


class Preparing:
    """The jobs only fill caches, so one that fails or never runs changes nothing."""

    def __init__(self, jobs: list[Callable[[], None]]) -> None:
        self._jobs = jobs
        self._is_answered = False

    @contextmanager
    def meanwhile(self) -> Iterator[None]:
        """No job outlasts this, so the caller never meets one half done."""
        timer = Timer(_AFTER_SECONDS, self._work)
        self._is_answered = False
        timer.start()
        try:
            yield
        finally:
            self._is_answered = True
            timer.cancel()
            timer.join()

    def _work(self) -> None:
        while self._jobs and not self._is_answered:
            with suppress(Exception):  # It comes up again where the work is really needed.
                self._jobs.pop(0)()
