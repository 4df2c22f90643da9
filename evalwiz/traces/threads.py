"""Which separately logged model calls are one conversation: each repeats the last one's history."""

from evalwiz.base.jsontext import Record


class Threads:
    """Numbers conversations from 0, in time that is linear in the length of the histories."""

    def __init__(self) -> None:
        self._open: dict[int, tuple[int, bool]] = {}
        self._count = 0

    def place(self, history: list[Record], *, failed: bool = False) -> int:
        """The thread that this history extends, or a new one.

        The very same history again is another run, unless it retries a call that `failed`.
        """
        prefixes: list[int] = []
        for message in history:
            prefixes.append(hash((*prefixes[-1:], repr(message))))
        thread = self._take(prefixes)
        if prefixes:
            self._open[prefixes[-1]] = thread, failed
        return thread

    def _take(self, prefixes: list[int]) -> int:
        for prefix in reversed(prefixes):
            if prefix in self._open:
                thread, failed = self._open[prefix]
                if failed or prefix != prefixes[-1]:
                    del self._open[prefix]
                    return thread
        self._count += 1
        return self._count - 1
