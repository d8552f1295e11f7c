"""Passages of continuous signing: adding one, putting its signs right, and exporting it."""

from asyncio import to_thread
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, Field

from signdex.app.catalogue import Catalogue
from signdex.app.passages import (
    LONGEST,
    Annotation,
    Candidate,
    Edit,
    MissingError,
    Passage,
    Passages,
    Stage,
    add_passage,
    candidates_of,
)
from signdex.app.upload import Upload
from signdex.errors import InputError, SigndexError
from signdex.figure import draw_figure
from signdex.formats.transcripts import render
from signdex.matching.span import find_segment
from signdex.spotting.results import CANDIDATES
from signdex.track import Span
from signdex.web.access import Access, Shown, Visit
from signdex.web.answers import SignAnswer, sign_answer
from signdex.web.receiving import FILE_ROUTE, FileName, read_upload
from signdex.web.refusals import RefusalError

router = APIRouter(tags=["passages"])
SignId = Annotated[str, Path(pattern=r"^[\w-]{1,40}$")]
Time = Annotated[float, Query(allow_inf_nan=False)]


async def _passages(visit: Visit) -> AsyncIterator[Passages]:
    try:
        yield visit.passages()
    except MissingError as error:
        raise RefusalError("missing", str(error)) from None


Kept = Annotated[Passages, Depends(_passages)]


class Listed(BaseModel):
    id: str
    name: str | None = Field(description="None if it is damaged, and can only be deleted.")
    made: datetime | None = None
    signs: int = 0
    confirmed: int = 0


class ListAnswer(BaseModel):
    passages: list[Listed] = Field(description="The newest is first.")
    folder: str
    longest: int = Field(description="The limit, in seconds.")


class PassageAnswer(BaseModel):
    id: str
    name: str
    dictionary: str = Field(description="The name of the one that the candidates come from.")
    dictionary_key: str | None = Field(description="None if it is no longer there.")
    whole: Span
    timed: bool
    video: bool = Field(description="Whether it has one. Its time zero is the start of `whole`.")
    signs: list[Annotation]
    untracked: list[Span]
    warnings: tuple[str, ...]


class Progress(BaseModel):
    stage: Stage = "receiving"
    share: float = Field(default=0, description="Of this stage, from 0 to 1.")


_running: dict[tuple[str, str], Progress] = {}
"""By visitor and job."""


@router.post("/dictionaries/{dictionary}/passages", status_code=201, **FILE_ROUTE)
async def upload_passage(
    request: Request,
    kept: Kept,
    dictionary: str,
    catalogue: Shown,
    visit: Visit,
    name: FileName = "video",
    job: Annotated[str, Query(max_length=40, description="Any name, for `jobs`.")] = "",
) -> PassageAnswer:
    """Spot the signs of the file in the body, and keep it until it is deleted.

    A repeat gives the same passage, unless the dictionary has changed since.
    """

    def add(upload: Upload, abandoned: Callable[[], bool]) -> str:
        def report(stage: Stage, share: float) -> None:
            if abandoned():
                raise InputError(f"{name}: reading it was cancelled.")
            _running[visit.visitor, job] = Progress(stage=stage, share=share)

        try:
            return add_passage(kept, upload, catalogue.transcriber, dictionary, report)
        finally:
            _running.pop((visit.visitor, job), None)

    key = await read_upload(request, visit.service, name, add)
    return await to_thread(show_passage, key, kept, visit)


@router.get("/passages/jobs/{job}", dependencies=[Depends(_passages)])
async def show_progress(job: str, visit: Visit) -> Progress:
    """How far the passage that is being added as `job` has come."""
    return _running.get((visit.visitor, job), Progress())


@router.get("/passages")
def list_passages(kept: Kept) -> ListAnswer:
    """The passages that are kept."""
    listed = [_listed(key, passage) for key, passage in kept.listed().items()]
    listed.sort(key=lambda one: -one.made.timestamp() if one.made else 0)
    return ListAnswer(passages=listed, folder=str(kept.home.absolute()), longest=LONGEST)


@router.get("/passages/{passage}")
def show_passage(passage: str, kept: Kept, visit: Visit) -> PassageAnswer:
    """Its signs as they are now, and where tracking failed."""
    read = kept.read(passage)
    key, _ = _source(read, visit)
    fields: dict[str, Any] = dict(read) | {"dictionary_key": key}
    return PassageAnswer(id=passage, video=bool(kept.video(passage)), **fields)


@router.delete("/passages/{passage}", status_code=204)
def delete_passage(passage: str, kept: Kept) -> None:
    """Erase its video, its track and its signs. This cannot be undone."""
    kept.delete(passage)


@router.put("/passages/{passage}/signs/{sign}")
def put_sign(passage: str, sign: SignId, edit: Edit, kept: Kept, visit: Visit) -> list[Annotation]:
    """Change a sign, or add one under a new id. Answers with all of the passage's signs."""

    def look_up(span: Span) -> list[Candidate]:
        _, catalogue = _source(edited, visit)
        with suppress(SigndexError):  # a sign may be marked where no hand was tracked
            if catalogue:
                segment = find_segment(kept.track(passage), start=span.start, end=span.end)
                return candidates_of(catalogue.searcher.rank(segment, top=CANDIDATES).matches)
        return []

    with kept.editing(passage) as edited:
        edited.put(sign, edit, look_up)
    return edited.signs


@router.delete("/passages/{passage}/signs/{sign}")
def delete_sign(passage: str, sign: SignId, kept: Kept) -> list[Annotation]:
    """Answers with the signs that are left."""
    with kept.editing(passage) as edited:
        edited.remove(sign)
    return edited.signs


@router.get("/passages/{passage}/signs/{sign}/candidates")
def show_candidates(passage: str, sign: SignId, kept: Kept, visit: Visit) -> list[SignAnswer]:
    """The entries of a sign's candidates, as far as its dictionary still has them."""
    read = kept.read(passage)
    _, catalogue = _source(read, visit)
    if catalogue is None:
        return []
    named = {(entry.gloss, entry.variant): entry for entry in catalogue.dictionary.signs()}
    candidates = [each for one in read.signs if one.id == sign for each in one.candidates]
    found = [(named.get((one.gloss, one.variant)), one.score) for one in candidates]
    return [sign_answer(catalogue, entry, score) for entry, score in found if entry]


@router.get("/passages/{passage}/video")
def passage_video(passage: str, kept: Kept) -> FileResponse:
    """A small copy of the recording, as an MP4 without sound."""
    if video := kept.video(passage):
        return FileResponse(video, media_type="video/mp4")
    raise RefusalError("missing", "this passage has no video.")


@router.get("/passages/{passage}/figure")
def passage_figure(passage: str, start: Time, end: Time, kept: Kept) -> JSONResponse:
    """A stretch of the passage as an animated figure."""
    return JSONResponse(draw_figure(kept.track(passage), Span(start, end)))


@router.get("/passages/{passage}/export/{format}")
def export_passage(
    passage: str, format: Literal["eaf", "vtt", "csv", "json"], kept: Kept
) -> Response:
    """The signs as `signdex spot` would write them, with the edits."""
    read = kept.read(passage)
    name = quote(f"{PurePath(read.name).stem}.{format}", safe="")
    return Response(
        render([read.transcript()], format),
        media_type="application/octet-stream",
        headers={"content-disposition": f"attachment; filename*=utf-8''{name}"},
    )


def _source(passage: Passage, visit: Access) -> tuple[str | None, Catalogue | None]:
    """Its dictionary goes by name, since a key may stand for another one after a restart."""
    catalogues = visit.catalogues()
    for key in sorted(catalogues, key=lambda key: key != passage.dictionary_key):
        if catalogues[key].dictionary.about().name == passage.dictionary:
            return key, catalogues[key]
    return None, None


def _listed(key: str, passage: Passage | None) -> Listed:
    if passage is None:
        return Listed(id=key, name=None)
    confirmed = sum(sign.confirmed for sign in passage.signs)
    return Listed(
        id=key, name=passage.name, made=passage.made, signs=len(passage.signs), confirmed=confirmed
    )
