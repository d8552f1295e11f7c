"""Values that are built from a dictionary, and built again when it changes."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from signdex.dictionary.snapshot import OutdatedError
from signdex.dictionary.store import Dictionary
from signdex.matching.methods import own_models_revision

Value = TypeVar("Value")
Result = TypeVar("Result")


class Derived(Generic[Value]):
    """Keeps what `build` makes, until the dictionary or its own encoder changes.

    Threads may share one. They wait for each other only while the value is being built.
    """

    def __init__(self, dictionary: Dictionary, build: Callable[[], Value]) -> None:
        self._dictionary = dictionary
        self._build = build
        self._lock = threading.RLock()
        self._latest: tuple[object, Value] | None = None

    def get(self) -> Value:
        """The value for the dictionary as it is now."""
        return self.use(lambda value: value)

    def use(self, job: Callable[[Value], Result]) -> Result:
        """Give the value to `job`, and start again if signs are removed while either reads them."""
        while True:
            try:
                return job(self._current())
            except OutdatedError:
                self._latest = None

    def _current(self) -> Value:
        with self._lock:
            state = self._dictionary.revision(), own_models_revision(self._dictionary.folder)
            latest = self._latest
            if latest is None or latest[0] != state:
                latest = self._latest = state, self._build()
            return latest[1]
