"""Reading a dictionary: searching, browsing, and what each sign looks like."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, cast

from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import FileResponse, JSONResponse

from signdex.app.catalogue import Catalogue, Filters, Place
from signdex.app.query import HeldQuery
from signdex.app.upload import Upload
from signdex.errors import InputError, explain
from signdex.figure import draw_figure
from signdex.matching.segment import Hands
from signdex.tracking import TrackingOptions
from signdex.web.access import OneExample, OneSign, Shown, Visit
from signdex.web.answers import EntryAnswer, PageAnswer, sign_answer
from signdex.web.receiving import FILE_ROUTE, FileName, read_upload
from signdex.web.refusals import RefusalError

router = APIRouter(prefix="/dictionaries/{dictionary}", tags=["signs"])
Count = Annotated[int, Query(ge=1, le=100)]
NOTE = "note."


async def _filters(
    request: Request,
    word: Annotated[str, Query(max_length=200)] = "",
    hands: Annotated[int | None, Query(ge=1, le=2)] = None,
    place: Place | None = None,
) -> Filters:
    given = request.query_params.items()
    notes = {name.removeprefix(NOTE): value for name, value in given if name.startswith(NOTE)}
    return Filters(word.strip(), cast(Hands | None, hands), place, notes)


@router.get("/signs")
def list_signs(
    catalogue: Shown,
    visit: Visit,
    filters: Annotated[Filters, Depends(_filters)],
    query: str | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Count = 8,
) -> PageAnswer:
    """The signs that pass the filters: by a held query's ranking if one is given, or by word.

    `note.COLUMN=VALUE` filters by a note column.
    """
    page = slice(offset, offset + limit)
    if query is None:
        signs = catalogue.browse(filters)
        return PageAnswer(signs=[sign_answer(catalogue, s) for s in signs[page]], total=len(signs))
    signs, scores, confident, warnings = catalogue.rank(visit.query(query).segment(), filters)
    shown = [sign_answer(catalogue, sign, scores[sign.id]) for sign in signs[page]]
    return PageAnswer(signs=shown, total=len(signs), confident=confident, warnings=warnings)


@router.post("/search", **FILE_ROUTE)
async def search(
    request: Request, catalogue: Shown, visit: Visit, name: FileName = "video", top: Count = 10
) -> dict[str, Any]:
    """Look up the file in the body, and hold nothing. Answers as `signdex search --json` does."""

    def look_up(upload: Upload, abandoned: Callable[[], bool]) -> dict[str, Any]:
        _check_has_signs(catalogue)
        try:
            segment = HeldQuery.from_upload(upload, abandoned).segment()
        except InputError as error:
            raise InputError(explain(error, name)) from None
        return catalogue.searcher.rank(segment, top=top, name=name).as_json()

    return await read_upload(request, visit.service, name, look_up)


@router.post("/spot", **FILE_ROUTE)
async def spot(
    request: Request, catalogue: Shown, visit: Visit, name: FileName = "video"
) -> dict[str, Any]:
    """Spot signs in the file in the body, and hold nothing. Answers as `signdex spot --json`."""

    def transcribe(upload: Upload, abandoned: Callable[[], bool]) -> dict[str, Any]:
        _check_has_signs(catalogue)
        track, _ = upload.read(TrackingOptions(), abandoned)
        return replace(catalogue.transcriber.spot(track), query=name).as_json()

    return await read_upload(request, visit.service, name, transcribe)


def _check_has_signs(catalogue: Catalogue) -> None:
    if not catalogue.dictionary.signs():
        raise RefusalError("refused", "this dictionary has no signs yet. Try again when it has.")


@router.get("/signs/{sign}")
def show_sign(catalogue: Shown, sign: OneSign) -> EntryAnswer:
    """One sign, with its notes, its variants and the signs that look like it."""
    return EntryAnswer(
        sign=sign_answer(catalogue, sign),
        notes=dict(sign.notes),
        **catalogue.make_of(sign)._asdict(),
        variants=[sign_answer(catalogue, other) for other in catalogue.variants(sign)],
        similar=[sign_answer(catalogue, other) for other in catalogue.similar(sign)],
    )


@router.get("/signs/{sign}/examples/{example}/figure")
def example_figure(catalogue: Shown, example: OneExample) -> JSONResponse:
    """The example as an animated figure: see `signdex.figure.Drawing`."""
    for _, segment in catalogue.dictionary.segments([example.id]):
        return JSONResponse(draw_figure(segment.track, segment.span))
    raise RefusalError("missing", "this example has no track to draw.")


@router.get("/signs/{sign}/examples/{example}/video")
def example_video(example: OneExample) -> FileResponse:
    """The example as an MP4."""
    if example.video is None or not example.video.is_file():
        raise RefusalError("missing", "this example has no video.")
    return FileResponse(example.video, media_type="video/mp4")
