"""The state that one server's requests share."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from signdex.app.catalogue import Catalogue
from signdex.app.dictionaries import Dictionaries
from signdex.app.passages import Passages
from signdex.app.query import HeldQuery
from signdex.app.undos import Undos
from signdex.web.holdings import Holdings
from signdex.web.refusals import RefusalError
from signdex.web.settings import Settings
from signdex.web.translation import read_strings

Result = TypeVar("Result")
MOST_KEEPERS = 100


class Slots:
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
    def __init__(self, shelf: Dictionaries, settings: Settings) -> None:
        self.shelf, self.settings = shelf, settings
        self.default = shelf.catalogues()[shelf.default]
        self.front = Catalogue(self.default.dictionary.public()) if settings.site else self.default
        """What the page opens on for someone who has no token."""
        self.strings = read_strings(shelf.named)
        self.passages = None if settings.site else Passages(shelf.home.with_name("passages"))
        """They are this computer's user's own, so a public site has none."""
        self.cameras = Slots(settings.cameras, "cameras")
        self.uploads = Slots(settings.uploads, "files")
        most, size, seconds = settings.queries, settings.query_bytes, settings.kept_for
        self.queries = Holdings[HeldQuery](
            each=settings.queries_each, most=most, most_bytes=size, seconds=seconds
        )
        self.undos = Undos()
        self.keepers = Holdings[bool](
            each=1, most=MOST_KEEPERS, most_bytes=0, seconds=settings.signed_in_for
        )
        self.trackers = ThreadPoolExecutor(max(1, settings.cameras + settings.uploads), "tracking")

    async def track(self, work: Callable[[], Result]) -> Result:
        """Each place has a thread of its own, so tracking holds up no other request."""
        return await asyncio.wrap_future(self.trackers.submit(work))

    def hold(self, visitor: str, query: HeldQuery) -> str:
        file_size = os.fstat(query.upload.file.stream.fileno()).st_size if query.upload else 0
        return self.queries.put(visitor, query, query.footage.size + file_size)

    def expire(self) -> None:
        self.queries.expire()
        self.keepers.expire()
