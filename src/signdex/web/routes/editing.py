"""Changing one's own dictionary."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from signdex.dictionary import Dictionary, Filing, Removal
from signdex.web.access import Access, OneExample, OneSign, Shown, Visit, Writable
from signdex.web.answers import Body, SignAnswer, sign_answer
from signdex.web.refusals import RefusalError

router = APIRouter(prefix="/dictionaries/{dictionary}", tags=["editing"])


class Name(Body):
    gloss: str = Field(max_length=200)
    variant: str = Field("", max_length=200)


class NewExample(Name):
    query: str = Field(description="The id of a held query.")


class Removed(BaseModel):
    undo: str


@router.post("/examples", status_code=201)
def add_example(new: NewExample, writable: Writable, catalogue: Shown, visit: Visit) -> SignAnswer:
    """Keep a query as an example of a sign, which is made if it is new."""
    # Someone's own recording is not for the public until they say so.
    filing = Filing(new.gloss, new.variant, public=False)
    visit.query(new.query).save(writable, filing)
    return sign_answer(catalogue, writable.named(new.gloss, new.variant))


@router.patch("/signs/{sign}")
def rename_sign(name: Name, writable: Writable, catalogue: Shown, sign: OneSign) -> SignAnswer:
    """A name that another sign has is refused."""
    return sign_answer(catalogue, writable.rename(sign.id, name.gloss, name.variant))


@router.delete("/signs/{sign}")
def remove_sign(writable: Writable, sign: OneSign, visit: Visit) -> Removed:
    """Erase a sign from the disk. What undoing needs is held in memory for a while."""
    return _undoable(visit, writable, writable.remove(signs=[sign.id], undoable=True))


@router.delete("/signs/{sign}/examples/{example}")
def remove_example(writable: Writable, example: OneExample, visit: Visit) -> Removed:
    """The same for one example. A sign goes with its last example."""
    return _undoable(visit, writable, writable.remove(examples=[example.id], undoable=True))


@router.post("/undo/{undo}", status_code=204)
def undo_removal(undo: str, writable: Writable, visit: Visit) -> None:
    """Put back what was removed."""
    held = visit.service.removals.get(visit.visitor, undo)
    if held is None or held[0].folder != writable.folder:
        raise RefusalError("missing", "this removal can no longer be undone.")
    writable.restore(held[1])
    visit.service.removals.drop(visit.visitor, undo)


def _undoable(visit: Access, dictionary: Dictionary, removal: Removal) -> Removed:
    size = sum(map(len, removal.clips))
    return Removed(undo=visit.service.removals.put(visit.visitor, (dictionary, removal), size))
