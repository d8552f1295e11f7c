"""Which dictionaries there are, and making one."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from signdex.app.undos import Change
from signdex.web.access import Access, Visit
from signdex.web.answers import DictionaryAnswer, RequestBody, dictionary_answer

router = APIRouter(tags=["dictionaries"])


class SiteAnswer(BaseModel):
    title: str
    host: str = Field(description="Where a visitor's pictures are sent.")
    minutes: int = Field(description="For which a query outlasts its last use.")
    keeper: bool = Field(description="Whether this request has the token, or is signed in.")


class UndoAnswer(BaseModel):
    id: str
    dictionary: str = Field(description="Its key.")
    change: Change
    label: str = Field(description="Of the sign, before the change.")
    new_label: str | None


class Overview(BaseModel):
    dictionaries: list[DictionaryAnswer] = Field(description="The default one is first.")
    may_create: bool
    passages: bool = Field(description="Whether passages can be kept here.")
    samples: tuple[str, ...] = Field(description="The words of the bundled example queries.")
    upload_bytes: int = Field(description="The largest file that is taken.")
    site: SiteAnswer | None = Field(description="Given if this is a public site.")
    undos: list[UndoAnswer] = Field(description="What the keeper can still take back.")


class NewDictionary(RequestBody):
    name: str = Field(max_length=100)
    language: str = Field("", max_length=100)


@router.get("/dictionaries")
def list_dictionaries(visit: Visit) -> Overview:
    """The dictionaries, and what else a page needs to start."""
    catalogues = visit.catalogues()
    dictionaries = [
        dictionary_answer(key, catalogue, visit.may_write(catalogue.dictionary))
        for key, catalogue in catalogues.items()
    ]
    undos = [
        UndoAnswer(id=id_, dictionary=key, change=undo.change, label=undo.label,
                   new_label=undo.new_label)
        for key, catalogue in catalogues.items() if visit.may_write(catalogue.dictionary)
        for id_, undo in visit.service.undos.of(catalogue.dictionary).items()
    ]  # fmt: skip
    return Overview(
        dictionaries=dictionaries,
        may_create=visit.may_write(),
        passages=visit.service.passages is not None,
        samples=visit.samples(),
        upload_bytes=visit.service.settings.upload_bytes,
        site=_site_answer(visit, dictionaries[0].name),
        undos=undos,
    )


def _site_answer(visit: Access, title: str) -> SiteAnswer | None:
    if visit.site is None:
        return None
    minutes = round(visit.service.settings.kept_for / 60)
    return SiteAnswer(title=title, host=visit.site.host, minutes=minutes, keeper=visit.is_keeper)


@router.post("/dictionaries", status_code=201)
def create_dictionary(new: NewDictionary, visit: Visit) -> DictionaryAnswer:
    """Make an empty dictionary in the user's data folder. A repeat gives the same one."""
    visit.check_write()
    key = visit.service.shelf.create(new.name, new.language)
    return dictionary_answer(key, visit.catalogue(key), writable=True)
