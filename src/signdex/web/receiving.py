"""Taking a file from a request, within the limits, and tracking it."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Query, Request
from starlette.requests import ClientDisconnect

from signdex.app.upload import Upload
from signdex.errors import InputError
from signdex.support.reading import MEGABYTE
from signdex.web.refusals import RefusalError
from signdex.web.service import Service

Result = TypeVar("Result")
FileName = Annotated[
    str,
    Query(
        pattern=r"^[^\x00-\x1f]{1,255}$", description="Its suffix tells what kind of file it is."
    ),
]
FILE_ROUTE: dict[str, Any] = {
    # The limit is kept by `read_upload`, which names it, in place of the one for JSON.
    "max_body_size": 2**62,
    "openapi_extra": {"requestBody": {"required": True, "content": {"*/*": {}}}},
}


async def read_upload(
    request: Request,
    service: Service,
    name: str,
    read: Callable[[Upload, Callable[[], bool]], Result],
) -> Result:
    """`read` gets the request's body, and a way to ask whether its sender has gone."""
    _check_size(int(request.headers.get("content-length", 0)), name, service)
    with service.uploads.taken():
        upload, chunks = Upload(name), request.stream()
        try:
            while chunk := await asyncio.wait_for(anext(chunks, b""), service.settings.silence):
                _check_size(upload.file.stream.tell() + len(chunk), name, service)
                await asyncio.to_thread(upload.file.stream.write, chunk)
        except (TimeoutError, ClientDisconnect):
            raise InputError(f"{name}: the upload broke off. Send it again.") from None
        gone = asyncio.ensure_future(request.receive())
        try:
            return await service.track(lambda: read(upload, gone.done))
        finally:
            gone.cancel()


def _check_size(size: int, name: str, service: Service) -> None:
    limit = service.settings.upload_bytes
    if size > limit:
        raise RefusalError(
            "too_large",
            f"{name}: it is larger than the limit of {limit / MEGABYTE:g} MB. "
            "Cut out the part with the sign.",
        )
