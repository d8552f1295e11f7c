"""What the server keeps in memory for its visitors, and for how long."""

import secrets
import threading
import time
from dataclasses import dataclass
from typing import Generic, TypeVar

Thing = TypeVar("Thing")


@dataclass
class _Held(Generic[Thing]):
    thing: Thing
    size: int
    used: float


class Holdings(Generic[Thing]):
    """Only its own visitor gets a thing back. Past a limit, the longest unused ones go."""

    def __init__(self, *, each: int, most: int, most_bytes: int, seconds: float) -> None:
        self._each, self._most, self._most_bytes, self._seconds = each, most, most_bytes, seconds
        self._held: dict[tuple[str, str], _Held[Thing]] = {}
        """By visitor and key, in order of last use."""
        self._lock = threading.Lock()

    def put(self, visitor: str, thing: Thing, size: int) -> str:
        with self._lock:
            held = self._held
            own = [place for place in held if place[0] == visitor]
            for place in own[: max(0, len(own) + 1 - self._each)]:
                del held[place]
            while held and (
                len(held) >= self._most
                or size + sum(other.size for other in held.values()) > self._most_bytes
            ):
                del held[next(iter(held))]
            key = secrets.token_urlsafe(16)
            held[visitor, key] = _Held(thing, size, time.monotonic())
            return key

    def get(self, visitor: str, key: str) -> Thing | None:
        with self._lock:
            held = self._held.pop((visitor, key), None)
            if held is None:
                return None
            held.used = time.monotonic()
            self._held[visitor, key] = held
            return held.thing

    def has(self, visitor: str, key: str) -> bool:
        """Asking does not count as a use."""
        with self._lock:
            return (visitor, key) in self._held

    def move(self, visitor: str, key: str, new_key: str) -> None:
        with self._lock:
            if held := self._held.pop((visitor, key), None):
                self._held[visitor, new_key] = held

    def drop(self, visitor: str, key: str) -> None:
        with self._lock:
            self._held.pop((visitor, key), None)

    def expire(self) -> None:
        oldest = time.monotonic() - self._seconds
        with self._lock:
            self._held = {key: held for key, held in self._held.items() if held.used > oldest}
