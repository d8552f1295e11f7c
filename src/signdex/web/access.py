"""What a request may reach. Routes get their dictionary, query and right to write here alone."""

from typing import Annotated

from fastapi import Depends, Path
from starlette.requests import HTTPConnection

from signdex.browsing import Catalogue
from signdex.dictionary import Dictionary, Example, Sign
from signdex.interactive import HeldQuery
from signdex.web.refusals import RefusalError
from signdex.web.service import Service

Id = Annotated[int, Path(ge=0, lt=2**63)]


class Access:
    def __init__(self, connection: HTTPConnection) -> None:
        self.service: Service = connection.app.state.service
        self.visitor: str = connection.state.visitor

    def catalogues(self) -> dict[str, Catalogue]:
        return self.service.shelf.catalogues()

    def catalogue(self, key: str) -> Catalogue:
        if catalogue := self.service.shelf.get(key):
            return catalogue
        raise RefusalError("missing", "there is no such dictionary. Choose another.")

    def may_write(self, dictionary: Dictionary | None = None) -> bool:
        """Whether this visitor may change a dictionary or, given none, make one."""
        return not (dictionary and dictionary.built_in)

    def check_write(self, dictionary: Dictionary | None = None) -> None:
        if not self.may_write(dictionary):
            raise RefusalError("forbidden", "this dictionary cannot be changed. Use your own.")

    def query(self, key: str) -> HeldQuery:
        if query := self.service.queries.get(self.visitor, key):
            return query
        raise RefusalError("expired", "this recording is no longer held. Sign or open it again.")


async def _access(connection: HTTPConnection) -> Access:
    return Access(connection)


Visit = Annotated[Access, Depends(_access)]


def _catalogue(dictionary: str, visit: Visit) -> Catalogue:
    return visit.catalogue(dictionary)


Shown = Annotated[Catalogue, Depends(_catalogue)]


def _writable(catalogue: Shown, visit: Visit) -> Dictionary:
    visit.check_write(catalogue.dictionary)
    return catalogue.dictionary


def _sign(sign: Id, catalogue: Shown) -> Sign:
    if found := catalogue.sign(sign):
        return found
    raise RefusalError("missing", "this sign is no longer in the dictionary. Search again.")


Writable = Annotated[Dictionary, Depends(_writable)]
OneSign = Annotated[Sign, Depends(_sign)]


def _example(example: Id, sign: OneSign, catalogue: Shown) -> Example:
    if found := [one for one in catalogue.examples(sign) if one.id == example]:
        return found[0]
    raise RefusalError("missing", "this example is no longer in the dictionary. Search again.")


async def _query(query: str, visit: Visit) -> HeldQuery:
    return visit.query(query)


OneExample = Annotated[Example, Depends(_example)]
Held = Annotated[HeldQuery, Depends(_query)]
