"""Passages of continuous signing: adding one, putting its signs right, and exporting it."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import Field

from signdex.app.answers import (
    PassageAnswer,
    PassagesAnswer,
    ProgressAnswer,
    RefusalError,
    SignAnswer,
    Stage,
    TimedSignAnswer,
)
from signdex.app.upload import Upload
from signdex.spotting.results import TimedSign
from signdex.track import Span
from signdex.web.access import (
    FILE_ROUTE,
    FileName,
    OwnPassages,
    RequestBody,
    Shown,
    Visit,
    read_upload,
)

router = APIRouter(tags=["passages"])
SignId = Annotated[str, Path(pattern=r"^[\w-]{1,40}$")]
Time = Annotated[float, Query(allow_inf_nan=False)]


class NewTimedSign(RequestBody):
    start: float
    end: float
    gloss: str | None = Field(default=None, max_length=200)
    confirmed: bool = Field(default=False, description="Whether a person has checked the gloss.")


@router.post("/dictionaries/{dictionary}/passages", status_code=201, **FILE_ROUTE)
async def upload_passage(
    request: Request,
    passages: OwnPassages,
    dictionary: str,
    catalogue: Shown,
    visit: Visit,
    name: FileName = "video",
    job: Annotated[str, Query(max_length=40, description="Any name, for `jobs`.")] = "",
) -> PassageAnswer:
    """Spot the signs of the file in the body, and keep it until it is deleted.

    A repeat gives the same passage, unless the dictionary has changed since.
    """
    service = visit.service

    def add(upload: Upload, abandoned: Callable[[], bool]) -> PassageAnswer:
        def report(stage: Stage, share: float) -> None:
            upload.stop_if(abandoned)
            service.progress[visit.visitor, job] = ProgressAnswer(stage=stage, share=share)

        try:
            key = passages.add(upload, catalogue, dictionary, report, service.adding_passage)
        finally:
            service.progress.pop((visit.visitor, job), None)
        return passages.answer(key, visit.catalogues())

    return await read_upload(request, service, name, add)


@router.get("/passages/jobs/{job}")
async def show_progress(job: str, _: OwnPassages, visit: Visit) -> ProgressAnswer:
    """How far the passage that is being added as `job` has come."""
    receiving = ProgressAnswer(stage="receiving", share=0)
    return visit.service.progress.get((visit.visitor, job), receiving)


@router.get("/passages")
def list_passages(passages: OwnPassages) -> PassagesAnswer:
    """The passages that are kept."""
    return passages.listing()


@router.get("/passages/{passage}")
def show_passage(passage: str, passages: OwnPassages, visit: Visit) -> PassageAnswer:
    """Its signs as they are now, and where tracking failed."""
    return passages.answer(passage, visit.catalogues())


@router.delete("/passages/{passage}", status_code=204)
def delete_passage(passage: str, passages: OwnPassages, visit: Visit) -> None:
    """Erase its video, its track and its signs. This cannot be undone."""
    with visit.service.lock(passages):
        passages.delete(passage)


@router.put("/passages/{passage}/signs/{sign}")
def put_sign(
    passage: str, sign: SignId, new: NewTimedSign, passages: OwnPassages, visit: Visit
) -> list[TimedSignAnswer]:
    """Change a sign, or add one under a new id. Answers with all of the passage's signs."""
    edit = TimedSign(new.start, new.end, new.gloss, (), new.confirmed)
    with visit.service.lock(passages):
        return passages.put_sign(passage, sign, edit, visit.catalogues())


@router.delete("/passages/{passage}/signs/{sign}")
def delete_sign(
    passage: str, sign: SignId, passages: OwnPassages, visit: Visit
) -> list[TimedSignAnswer]:
    """Answers with the signs that are left."""
    with visit.service.lock(passages):
        return passages.remove_sign(passage, sign)


@router.get("/passages/{passage}/signs/{sign}/candidates")
def show_candidates(
    passage: str, sign: SignId, passages: OwnPassages, visit: Visit
) -> list[SignAnswer]:
    """The entries of a sign's candidates, as far as its dictionary still has them."""
    return passages.candidates(passage, sign, visit.catalogues())


@router.get("/passages/{passage}/video")
def passage_video(passage: str, passages: OwnPassages) -> FileResponse:
    """A small copy of the recording, as an MP4 without sound."""
    if video := passages.video(passage):
        return FileResponse(video, media_type="video/mp4")
    raise RefusalError("missing", "this passage has no video.")


@router.get("/passages/{passage}/figure")
def passage_figure(passage: str, start: Time, end: Time, passages: OwnPassages) -> JSONResponse:
    """A stretch of the passage as an animated figure."""
    return JSONResponse(passages.figure(passage, Span(start, end)))


@router.get("/passages/{passage}/export/{format}")
def export_passage(
    passage: str, format: Literal["eaf", "vtt", "csv", "json"], passages: OwnPassages
) -> Response:
    """The signs as `signdex spot` would write them, with the edits."""
    read = passages.read(passage)
    name = quote(f"{PurePath(read.name).stem}.{format}", safe="")
    return Response(
        read.export(format),
        media_type="application/octet-stream",
        headers={"content-disposition": f"attachment; filename*=utf-8''{name}"},
    )
