"""Which dictionaries there are, and making one."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from signdex.builtin.samples import SAMPLE_WORDS
from signdex.web.access import Visit
from signdex.web.answers import Body, DictionaryAnswer, dictionary_answer

router = APIRouter(tags=["dictionaries"])


class Overview(BaseModel):
    dictionaries: list[DictionaryAnswer] = Field(description="The default one is first.")
    may_create: bool
    samples: tuple[str, ...] = Field(description="The words of the bundled example queries.")
    upload_bytes: int = Field(description="The largest file that is taken.")


class NewDictionary(Body):
    name: str = Field(max_length=100)
    language: str = Field("", max_length=100)


@router.get("/dictionaries")
def list_dictionaries(visit: Visit) -> Overview:
    """The dictionaries, and what else a page needs to start."""
    return Overview(
        dictionaries=[
            dictionary_answer(key, catalogue, visit.may_write(catalogue.dictionary))
            for key, catalogue in visit.catalogues().items()
        ],
        may_create=visit.may_write(),
        samples=SAMPLE_WORDS,
        upload_bytes=visit.service.settings.upload_bytes,
    )


@router.post("/dictionaries", status_code=201)
def create_dictionary(new: NewDictionary, visit: Visit) -> DictionaryAnswer:
    """Make an empty dictionary in the user's data folder."""
    visit.check_write()
    key = visit.service.shelf.create(new.name, new.language)
    return dictionary_answer(key, visit.catalogue(key), writable=True)
