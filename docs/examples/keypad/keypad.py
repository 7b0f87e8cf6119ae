"""A door's keypad. Three wrong codes in a row block it for a minute."""

from collections import deque
from enum import Enum

CODE = 4711
ATTEMPTS = 3
OPEN_MS = 10_000
BLOCKED_MS = 60_000

Mode = Enum("Mode", "Locked Open Blocked")


class Keypad:
    def __init__(self) -> None:
        self.mode = Mode.Locked
        self.failures = 0
        self._key_turned = False
        self._now = 0
        self._deadline = 0
        self._signals: deque[str] = deque()

    def enter(self, code: int) -> None:
        if self.mode != Mode.Locked:
            return
        if code == CODE:
            self.failures = 0
            self._signals.append("unlatch")
            self.mode = Mode.Open
            self._deadline = self._now + OPEN_MS
        elif self.failures + 1 < ATTEMPTS:
            self.failures += 1
            self._signals.append("beep")
        else:
            self._signals.append("alarm")
            self.mode = Mode.Blocked
            self._deadline = self._now + BLOCKED_MS

    def close(self) -> None:
        if self.mode == Mode.Open:
            self._latch()

    def reset(self) -> None:
        if self.mode == Mode.Blocked and self._key_turned:
            self._unblock()

    def turn_key(self, turned: bool) -> None:
        self._key_turned = turned

    def advance(self, milliseconds: int) -> None:
        self._now += milliseconds
        if self._now < self._deadline:
            return
        if self.mode == Mode.Open:
            self._latch()
        elif self.mode == Mode.Blocked:
            self._unblock()

    def next_signal(self) -> str | None:
        """The oldest signal to the hardware that has not been read."""
        return self._signals.popleft() if self._signals else None

    def _latch(self) -> None:
        self._signals.append("latch")
        self.mode = Mode.Locked

    def _unblock(self) -> None:
        self.failures = 0
        self.mode = Mode.Locked
