"""A real pseudo-terminal, and the screen that a person would see in it."""

import os
import re
import time

import pexpect
import pyte

from tests.support import EVALWIZ

ENTER, DOWN, UP, SHIFT_TAB, CTRL_C = "\r", "\x1b[B", "\x1b[A", "\x1b[Z", "\x03"
ESCAPE = "\x1b"
_CONTROL_KEY = r"\x1b\[[A-Z]|[\x00-\x1f]|^ $"


class Terminal:
    def __init__(self, *arguments, columns=80, rows=24, command=EVALWIZ, **env):
        self.screen = pyte.Screen(columns, rows)
        self.raw = b""
        self.keys, self.typed = 0, ""
        """How many control keys were pressed, and what else was typed."""
        self._stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(
            command[0],
            [*command[1:], *map(str, arguments)],
            dimensions=(rows, columns),
            env=os.environ | {"TERM": "xterm-256color"} | env,
        )
        self.child.delaybeforesend = None

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait(self, words):
        """Wait until the screen shows these words, however they are wrapped."""
        deadline = time.monotonic() + 30
        while words not in " ".join(self.text.split()):
            assert self._read() and time.monotonic() < deadline, f"no {words!r} in:\n{self.text}"  # noqa: PT018
        return self

    def answer(self, question, keys=""):
        self.wait(question).send(keys + ENTER)
        return self

    def send(self, keys):
        self.keys += len(re.findall(_CONTROL_KEY, keys))
        self.typed += re.sub(_CONTROL_KEY, "", keys)
        self.child.send(keys.encode())
        return self

    def exit_code(self):
        deadline = time.monotonic() + 30
        while self._read():
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
        self.child.close()
        return self.child.exitstatus

    def _read(self):
        try:
            data = self.child.read_nonblocking(65536, timeout=0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self._stream.feed(data)
        return True
