"""Changing one's own dictionary."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from signdex.dictionary import Filing
from signdex.web.access import OneExample, OneSign, Shown, Visit, Writable
from signdex.web.answers import RequestBody, SignAnswer, sign_answer
from signdex.web.refusals import RefusalError

router = APIRouter(prefix="/dictionaries/{dictionary}", tags=["editing"])


class Name(RequestBody):
    gloss: str = Field(max_length=200)
    variant: str = Field("", max_length=200)


class NewExample(Name):
    query: str = Field(description="The id of a held query.")


class Removed(BaseModel):
    undo: str


@router.post("/examples", status_code=201)
def add_example(new: NewExample, writable: Writable, catalogue: Shown, visit: Visit) -> SignAnswer:
    """Keep a query as an example of a sign, which is made if it is new. A repeat adds nothing."""
    # Someone's own recording is not for the public until they say so.
    filing = Filing(new.gloss, new.variant, public=False)
    visit.query(new.query).save(writable, filing)
    return sign_answer(catalogue, writable.named(new.gloss, new.variant))


@router.patch("/signs/{sign}")
def rename_sign(
    name: Name,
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
    return sign_answer(catalogue, renamed)


@router.delete("/signs/{sign}")
def remove_sign(writable: Writable, sign: OneSign, visit: Visit) -> Removed:
    """Erase a sign from the disk. Its undo is held in memory until it is used or dismissed."""
    return Removed(undo=visit.service.undos.remove(writable, sign))


@router.delete("/signs/{sign}/examples/{example}")
def remove_example(writable: Writable, sign: OneSign, example: OneExample, visit: Visit) -> Removed:
    """The same for one example. A sign goes with its last example."""
    return Removed(undo=visit.service.undos.remove(writable, sign, example))


@router.post("/undo/{undo}", status_code=204)
def use_undo(undo: str, writable: Writable, visit: Visit) -> None:
    """Take back a removal or a rename."""
    if not visit.service.undos.use(writable, undo):
        raise RefusalError(
            "missing", "this was undone or dismissed already, or signdex has stopped since."
        )


@router.delete("/undo/{undo}", status_code=204)
def dismiss_undo(undo: str, writable: Writable, visit: Visit) -> None:
    """Make a removal or a rename final."""
    visit.service.undos.dismiss(writable, undo)
