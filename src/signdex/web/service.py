"""The state that one server's requests share."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from signdex.browsing import Shelf
from signdex.dictionary import Dictionary, Removal
from signdex.interactive import HeldQuery
from signdex.web.holdings import Holdings
from signdex.web.refusals import RefusalError
from signdex.web.settings import Settings

Result = TypeVar("Result")
UNDOS_EACH = 20


class Places:
    """So many of something at once. Nobody waits for a place."""

    def __init__(self, count: int, what: str) -> None:
        self._free, self._what = threading.Semaphore(count), what

    @contextmanager
    def taken(self) -> Iterator[None]:
        if not self._free.acquire(blocking=False):
            raise RefusalError(
                "busy", f"the server is busy with other {self._what}. Try again in a moment."
            )
        try:
            yield
        finally:
            self._free.release()


class Service:
    def __init__(self, shelf: Shelf, settings: Settings) -> None:
        self.shelf, self.settings = shelf, settings
        self.cameras = Places(settings.cameras, "cameras")
        self.uploads = Places(settings.uploads, "files")
        most, size, seconds = settings.queries, settings.query_bytes, settings.kept_for
        self.queries = Holdings[HeldQuery](
            each=settings.queries_each, most=most, most_bytes=size, seconds=seconds
        )
        self.removals = Holdings[tuple[Dictionary, Removal]](
            each=UNDOS_EACH, most=most, most_bytes=size, seconds=seconds
        )
        self.trackers = ThreadPoolExecutor(max(1, settings.cameras + settings.uploads), "tracking")

    async def track(self, work: Callable[[], Result]) -> Result:
        """Each place has a thread of its own, so tracking holds up no other request."""
        return await asyncio.wrap_future(self.trackers.submit(work))

    def hold(self, visitor: str, query: HeldQuery) -> str:
        return self.queries.put(visitor, query, query.footage.size)

    def expire(self) -> None:
        self.queries.expire()
        self.removals.expire()
