"""What the server keeps in memory for its visitors, and for how long."""

import secrets
import threading
import time
from dataclasses import dataclass
from typing import Generic, TypeVar

Thing = TypeVar("Thing")


@dataclass
class _Held(Generic[Thing]):
    visitor: str
    thing: Thing
    size: int
    used: float


class Holdings(Generic[Thing]):
    """Only its own visitor gets a thing back. Past a limit, the longest unused ones go."""

    def __init__(self, *, each: int, most: int, most_bytes: int, seconds: float) -> None:
        self._each, self._most, self._most_bytes, self._seconds = each, most, most_bytes, seconds
        self._held: dict[str, _Held[Thing]] = {}
        self._lock = threading.Lock()

    def put(self, visitor: str, thing: Thing, size: int) -> str:
        with self._lock:
            held = self._held
            own = [key for key in held if held[key].visitor == visitor]
            for key in own[: max(0, len(own) + 1 - self._each)]:
                del held[key]
            while held and (
                len(held) >= self._most
                or size + sum(other.size for other in held.values()) > self._most_bytes
            ):
                del held[next(iter(held))]
            key = secrets.token_urlsafe(16)
            held[key] = _Held(visitor, thing, size, time.monotonic())
            return key

    def get(self, visitor: str, key: str) -> Thing | None:
        with self._lock:
            held = self._held.get(key)
            if held is None or held.visitor != visitor:
                return None
            held.used = time.monotonic()
            self._held[key] = self._held.pop(key)  # the order is that of last use
            return held.thing

    def drop(self, visitor: str, key: str) -> None:
        with self._lock:
            if key in self._held and self._held[key].visitor == visitor:
                del self._held[key]

    def expire(self) -> None:
        oldest = time.monotonic() - self._seconds
        with self._lock:
            self._held = {key: held for key, held in self._held.items() if held.used > oldest}
