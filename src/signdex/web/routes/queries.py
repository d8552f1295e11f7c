"""A visitor's queries: making one from a file or a sample, seeing it, and putting it right."""

from asyncio import to_thread
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from signdex.app.camera import read_take
from signdex.app.query import HeldQuery, Marks
from signdex.app.upload import Upload
from signdex.builtin.samples import sample_track
from signdex.errors import InputError, SigndexError
from signdex.figure import draw_figure
from signdex.matching.segment import Hands
from signdex.track import Side
from signdex.tracking import Person
from signdex.tracking.corrections import Correction
from signdex.web.access import Access, Held, Id, Visit
from signdex.web.answers import QueryAnswer, RequestBody, query_answer
from signdex.web.receiving import FILE_ROUTE, FileName, read_upload
from signdex.web.refusals import RefusalError

router = APIRouter(tags=["queries"])
MOST_CORRECTIONS = 200


class NewMarks(RequestBody):
    start: float | None = None
    end: float | None = None
    hands: Hands | None = None
    dominant: Side | None = None


class Signer(RequestBody):
    person: Person


class NewId(RequestBody):
    id: str = Field(pattern=r"^[\w-]{1,40}$")


@router.post("/queries", status_code=201, **FILE_ROUTE)
async def upload_query(request: Request, visit: Visit, name: FileName = "video") -> QueryAnswer:
    """Track and hold the file in the body: a video, a `.pose` file or a hand path."""
    held = await read_upload(request, visit.service, name, HeldQuery.from_upload)
    return await to_thread(query_answer, visit.service.hold(visit.visitor, held), held)


@router.post("/takes", status_code=201, **FILE_ROUTE)
async def upload_take(request: Request, visit: Visit) -> QueryAnswer:
    """Track and hold a camera's frames again. docs/web.md describes the body."""

    def read(upload: Upload, abandoned: Callable[[], bool]) -> HeldQuery:
        upload.file.stream.seek(0)
        return read_take(upload.file.stream, abandoned)

    held = await read_upload(request, visit.service, "take", read)
    return await to_thread(query_answer, visit.service.hold(visit.visitor, held), held)


@router.post("/samples/{word}", status_code=201)
def sample_query(word: str, visit: Visit) -> QueryAnswer:
    """Hold a bundled example as a query."""
    held = _sample(word, visit)
    return query_answer(visit.service.hold(visit.visitor, held), held)


@router.get("/samples/{word}/figure")
def sample_figure(word: str, visit: Visit) -> JSONResponse:
    """A bundled example as an animated figure."""
    return query_figure(_sample(word, visit))


@router.get("/queries/{query}")
def show_query(query: str, held: Held) -> QueryAnswer:
    """What was found in a query, and what was set."""
    return query_answer(query, held)


@router.delete("/queries/{query}", status_code=204)
async def forget_query(query: str, visit: Visit) -> None:
    """Let go of a query now."""
    visit.service.queries.drop(visit.visitor, query)


@router.put("/queries/{query}/id")
def move_query(query: str, new: NewId, held: Held, visit: Visit) -> QueryAnswer:
    """Give a query that was sent again the id of the one that is no longer held."""
    visit.service.queries.move(visit.visitor, query, new.id)
    return query_answer(new.id, held)


@router.put("/queries/{query}/marks")
def mark_query(query: str, marks: NewMarks, held: Held) -> QueryAnswer:
    """Set the span and the hands. What is left out is found. Nothing is tracked again."""
    try:
        held.mark(Marks(**marks.model_dump()))
    except SigndexError as error:
        raise InputError(str(error)) from None  # it is the visitor's own, so they may hear of it
    return query_answer(query, held)


@router.put("/queries/{query}/corrections")
async def correct_query(
    query: str,
    corrections: Annotated[list[Correction], Body(max_length=MOST_CORRECTIONS)],
    held: Held,
    visit: Visit,
) -> QueryAnswer:
    """Replace the corrections. `side` is 0 for the right hand and 1 for the left."""
    return await _tracked_again(visit, query, held, lambda: held.correct(corrections))


@router.put("/queries/{query}/signer")
async def choose_signer(query: str, signer: Signer, held: Held, visit: Visit) -> QueryAnswer:
    """Follow the person at a point of the picture, or on its "left" or "right"."""
    return await _tracked_again(visit, query, held, lambda: held.follow(signer.person))


@router.get("/queries/{query}/frames/{frame}")
async def query_frame(frame: Id, held: Held) -> Response:
    """One frame as a JPEG, numbered as in `times`."""
    if frame >= len(held.footage):
        raise RefusalError("missing", "the query has no such frame.")
    return Response(held.footage.stills[frame].jpeg, media_type="image/jpeg")


@router.get("/queries/{query}/figure")
def query_figure(held: Held, whole: bool = False) -> JSONResponse:
    """The query's sign, or the whole recording, as an animated figure."""
    return JSONResponse(draw_figure(held.reading.track, None if whole else held.segment().span))


def _sample(word: str, visit: Access) -> HeldQuery:
    if word not in visit.samples():
        raise RefusalError("missing", "there is no such sample. `api/dictionaries` lists them.")
    return HeldQuery(sample_track(word))


async def _tracked_again(
    visit: Access, key: str, held: HeldQuery, change: Callable[[], None]
) -> QueryAnswer:
    with visit.service.uploads.taken():
        await visit.service.track(change)
    return await to_thread(query_answer, key, held)
