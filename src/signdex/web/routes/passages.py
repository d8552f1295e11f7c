"""Passages of continuous signing: adding one, putting its signs right, and exporting it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import FileResponse, JSONResponse
from pydantic import Field

from signdex.app.answers import (
    ConcordanceAnswer,
    EditedAnswer,
    ElanFileAnswer,
    PassageAnswer,
    PassagesAnswer,
    ProgressAnswer,
    RefusalError,
    SignAnswer,
    Stage,
    TaughtAnswer,
    TimedSignAnswer,
)
from signdex.app.concordance import concordance
from signdex.app.elan import ElanFile, OpenTier
from signdex.app.glossing import Change, Glossed
from signdex.app.passages import Report
from signdex.app.teaching import teach
from signdex.app.upload import Upload
from signdex.formats.eaf.document import SIZE_LIMIT
from signdex.track import Span
from signdex.web.access import (
    FILE_ROUTE,
    Access,
    FileName,
    OwnPassages,
    RequestBody,
    Shown,
    Visit,
    Writable,
    read_upload,
)

router = APIRouter(tags=["passages"])
ID_PATTERN = r"^[\w-]{1,40}$"
SignId = Annotated[str, Path(pattern=ID_PATTERN)]
Time = Annotated[float, Query(allow_inf_nan=False)]
Job = Annotated[str, Query(max_length=40, description="Any name, for `jobs`.")]


class SeenSign(RequestBody):
    start: float
    end: float
    gloss: str | None = None
    variant: str = Field(default="", max_length=200)
    confirmed: bool = Field(default=False, description="Whether a person has checked the gloss.")
    rejected: list[str] = Field(default=[], description="The labels that it does not have.")

    def glossed(self) -> Glossed:
        return Glossed.of(self.model_dump())


class NewTimedSign(SeenSign):
    gloss: str | None = Field(default=None, max_length=200)


class SignChange(RequestBody):
    """Null stands for a sign that is not there."""

    id: str = Field(pattern=ID_PATTERN)
    before: SeenSign | None
    after: SeenSign | None

    def change(self) -> Change:
        before, after = (one.glossed() if one else None for one in (self.before, self.after))
        return Change(self.id, before, after)


class SignChanges(RequestBody):
    changes: list[SignChange]


@contextmanager
def _reporting(visit: Access, job: str) -> Iterator[Report]:
    jobs = visit.service.progress

    def report(stage: Stage, share: float) -> None:
        jobs[visit.visitor, job] = ProgressAnswer(stage=stage, share=share)

    try:
        yield report
    finally:
        jobs.pop((visit.visitor, job), None)


@router.post("/passages/elan", status_code=201, **FILE_ROUTE)
async def upload_elan_file(
    request: Request, _: OwnPassages, visit: Visit, name: FileName = "file.eaf"
) -> ElanFileAnswer:
    """List the tiers of the ELAN file in the body, and hold it until its recording is sent."""

    def read(upload: Upload, abandoned: Callable[[], bool]) -> ElanFileAnswer:
        file = ElanFile.read(upload)
        return file.answer(visit.service.elan_files.put(visit.visitor, file, upload.size))

    return await read_upload(request, visit.service, name, read, SIZE_LIMIT)


@router.post("/dictionaries/{dictionary}/passages", status_code=201, **FILE_ROUTE)
async def upload_passage(
    request: Request,
    passages: OwnPassages,
    dictionary: str,
    catalogue: Shown,
    visit: Visit,
    name: FileName = "video",
    job: Job = "",
    elan: Annotated[str, Query(description="The id of an ELAN file that has the signs.")] = "",
    tier: Annotated[str, Query(description="The tier of that file to work on.")] = "",
) -> PassageAnswer:
    """Spot the signs of the file in the body, and keep it until it is deleted.

    A repeat gives the same passage, unless the dictionary has changed since.
    """
    service = visit.service
    file = service.elan_files.get(visit.visitor, elan)
    if elan and not file:
        raise RefusalError("missing", "that ELAN file is no longer held. Open it again.")

    def add(upload: Upload, abandoned: Callable[[], bool]) -> PassageAnswer:
        def progress(stage: Stage, share: float) -> None:
            upload.stop_if(abandoned)
            report(stage, share)

        opened = OpenTier(file, tier, name) if file else None
        with _reporting(visit, job) as report:
            lock = service.adding_passage
            key = passages.add(upload, catalogue, dictionary, progress, lock, opened)
        return passages.answer(key, visit.catalogues())

    return await read_upload(request, service, name, add, service.settings.passage_bytes)


@router.post("/dictionaries/{dictionary}/passages/{passage}")
def teach_dictionary(
    passages: OwnPassages,
    passage: str,
    dictionary: str,
    catalogue: Shown,
    _: Writable,
    visit: Visit,
    job: Job = "",
) -> TaughtAnswer:
    """Keep the confirmed signs as private examples, and rank the others with this dictionary.

    A repeat adds nothing, and replaces the examples of signs that have been changed since.
    """
    with _reporting(visit, job) as report:
        return teach(passages, passage, catalogue, dictionary, report, visit.service.lock(passages))


@router.get("/passages/jobs/{job}")
async def show_progress(job: str, _: OwnPassages, visit: Visit) -> ProgressAnswer:
    """How far the passage that is being added or taught as `job` has come."""
    receiving = ProgressAnswer(stage="receiving", share=0)
    return visit.service.progress.get((visit.visitor, job), receiving)


@router.get("/passages")
def list_passages(passages: OwnPassages, visit: Visit) -> PassagesAnswer:
    """The passages that are kept."""
    return passages.listing(visit.service.settings.passage_bytes)


@router.get("/passages/concordance")
def show_concordance(passages: OwnPassages, word: str = "") -> ConcordanceAnswer:
    """The signs of all passages that have this gloss, or may have it."""
    return concordance(passages, word)


@router.get("/passages/{passage}")
def show_passage(passage: str, passages: OwnPassages, visit: Visit) -> PassageAnswer:
    """Its signs as they are now, and where tracking failed."""
    return passages.answer(passage, visit.catalogues())


@router.delete("/passages/{passage}", status_code=204)
def delete_passage(passage: str, passages: OwnPassages, visit: Visit) -> None:
    """Erase its video, its track and its signs. This cannot be undone."""
    with visit.service.lock(passages):
        passages.delete(passage)


@router.patch("/passages/{passage}/signs")
def edit_signs(
    passage: str, edit: SignChanges, passages: OwnPassages, visit: Visit
) -> EditedAnswer:
    """Make all of these changes, or none. Only what differs from `before` is changed.

    A repeat does no harm. If someone else has changed the same thing, the answer is 409.
    """
    with visit.service.lock(passages):
        edited = passages.edit(passage, [one.change() for one in edit.changes], visit.catalogues())
    signs = [edited.signs[one.id] for one in edit.changes if one.id in edited.signs]
    return EditedAnswer(signs=signs, version=edited.version)


@router.put("/passages/{passage}/signs/{sign}")
def put_sign(
    passage: str, sign: SignId, new: NewTimedSign, passages: OwnPassages, visit: Visit
) -> list[TimedSignAnswer]:
    """Change a sign, or add one under a new id. Answers with all of the passage's signs."""
    with visit.service.lock(passages):
        edited = passages.put_sign(passage, sign, new.glossed(), visit.catalogues())
    return list(edited.signs.values())


@router.delete("/passages/{passage}/signs/{sign}")
def delete_sign(
    passage: str, sign: SignId, passages: OwnPassages, visit: Visit
) -> list[TimedSignAnswer]:
    """Answers with the signs that are left."""
    with visit.service.lock(passages):
        return list(passages.put_sign(passage, sign, None, {}).signs.values())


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
    """The signs as `signdex spot` would write them, or in a copy of their own ELAN file."""
    name = quote(passages.read(passage).export_name(format), safe="")
    return Response(
        passages.export(passage, format),
        media_type="application/octet-stream",
        headers={"content-disposition": f"attachment; filename*=utf-8''{name}"},
    )
