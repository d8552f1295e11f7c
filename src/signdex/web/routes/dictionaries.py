"""Listing, making and changing dictionaries, and signing in to a public site to do so."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from signdex.app.answers import (
    DictionaryAnswer,
    OverviewAnswer,
    RefusalError,
    SignAnswer,
    SiteAnswer,
)
from signdex.app.dictionaries import overview
from signdex.web.access import OneExample, OneSign, RequestBody, Shown, Visit, Writable
from signdex.web.guard import KEEPER, cookie

router = APIRouter(tags=["dictionaries"])
DICTIONARY = "/dictionaries/{dictionary}"


class NewDictionary(RequestBody):
    name: str = Field(max_length=100)
    language: str = Field("", max_length=100)


class NewName(RequestBody):
    gloss: str = Field(max_length=200)
    variant: str = Field("", max_length=200)


class NewExample(NewName):
    query: str = Field(description="The id of one of this visitor's queries.")


class RemovalAnswer(BaseModel):
    undo: str


class SignIn(RequestBody):
    token: str


class SignInAnswer(BaseModel):
    signed_in: bool


@router.get("/dictionaries")
def list_dictionaries(visit: Visit) -> OverviewAnswer:
    """The dictionaries, and what else a page needs to start."""
    service = visit.service
    answer = overview(
        visit.catalogues(),
        samples=visit.samples(),
        upload_bytes=service.settings.upload_bytes,
        undos=service.undos if visit.is_keeper else None,
        may_create=visit.site is None,
        passages=service.passages is not None,
    )
    if site := visit.site:
        title, minutes = answer["dictionaries"][0]["name"], round(service.settings.kept_for / 60)
        answer["site"] = SiteAnswer(
            title=title, host=site.host, minutes=minutes, keeper=visit.is_keeper
        )
    return answer


@router.post("/dictionaries", status_code=201)
def create_dictionary(new: NewDictionary, visit: Visit) -> DictionaryAnswer:
    """Make an empty dictionary in the user's data folder. A repeat gives the same one."""
    visit.check_keeper()
    if visit.site:
        raise RefusalError("forbidden", "a public site has one dictionary, and makes no more.")
    with visit.service.lock(dictionaries := visit.service.dictionaries):
        key = dictionaries.create(new.name, new.language)
    return visit.catalogue(key).answer(key, writable=True)


@router.post(DICTIONARY + "/examples", status_code=201)
def add_example(new: NewExample, writable: Writable, catalogue: Shown, visit: Visit) -> SignAnswer:
    """Keep a query as an example of a sign, which is made if it is new. A repeat adds nothing."""
    with visit.service.lock(query := visit.query(new.query)):
        query.save(writable, new.gloss, new.variant)
    return catalogue.sign_answer(writable.named(new.gloss, new.variant))


@router.patch(DICTIONARY + "/signs/{sign}")
def rename_sign(
    name: NewName,
    writable: Writable,
    catalogue: Shown,
    sign: OneSign,
    visit: Visit,
    undoable: bool = False,
) -> SignAnswer:
    """A name that another sign has is refused. An `undoable` rename is listed among the undos."""
    renamed = writable.rename(sign.id, name.gloss, name.variant)
    if undoable:
        visit.service.undos.renamed(writable, sign, renamed)
    return catalogue.sign_answer(renamed)


@router.delete(DICTIONARY + "/signs/{sign}")
def remove_sign(writable: Writable, sign: OneSign, visit: Visit) -> RemovalAnswer:
    """Erase a sign from the disk. Its undo stays in memory until it is used or dismissed."""
    with visit.service.lock(undos := visit.service.undos):
        return RemovalAnswer(undo=undos.remove(writable, sign))


@router.delete(DICTIONARY + "/signs/{sign}/examples/{example}")
def remove_example(
    writable: Writable, sign: OneSign, example: OneExample, visit: Visit
) -> RemovalAnswer:
    """The same for one example. A sign goes with its last example."""
    with visit.service.lock(undos := visit.service.undos):
        return RemovalAnswer(undo=undos.remove(writable, sign, example))


@router.post(DICTIONARY + "/undo/{undo}", status_code=204)
def use_undo(undo: str, writable: Writable, visit: Visit) -> None:
    """Take back a removal or a rename."""
    with visit.service.lock(undos := visit.service.undos):
        undos.use(writable, undo)


@router.delete(DICTIONARY + "/undo/{undo}", status_code=204)
def dismiss_undo(undo: str, writable: Writable, visit: Visit) -> None:
    """Make a removal or a rename final."""
    with visit.service.lock(undos := visit.service.undos):
        undos.dismiss(writable, undo)


@router.get("/keeper")
async def show_sign_in(request: Request) -> SignInAnswer:
    """Whether this browser is signed in. Asking does not keep it so."""
    keepers, key = request.app.state.service.keepers, request.cookies.get(KEEPER, "")
    return SignInAnswer(signed_in=keepers.has(request.state.visitor, key))


@router.post("/keeper", status_code=204)
async def sign_in(given: SignIn, visit: Visit, response: Response) -> None:
    """Exchange the token for a cookie. A script can send `Authorization: Bearer TOKEN` instead."""
    # A browser needs the cookie, since a video element cannot send a header.
    if not (visit.site and visit.site.accepts(given.token)):
        raise RefusalError("unauthorized", "that is not this site's token. Check it and try again.")
    key = visit.service.keepers.put(visit.visitor, True, 0)
    response.headers.append("set-cookie", cookie(KEEPER, key, visit.site))


@router.delete("/keeper", status_code=204)
async def sign_out(request: Request, visit: Visit) -> None:
    """Make the cookie worthless."""
    visit.service.keepers.drop(visit.visitor, request.cookies.get(KEEPER, ""))
