"""What a request may reach. Routes get their dictionary, query and right to write here alone."""

from typing import Annotated

from fastapi import Depends, Path, Query
from starlette.requests import HTTPConnection

from signdex.app.catalogue import Catalogue
from signdex.app.passages import Passages
from signdex.app.query import HeldQuery
from signdex.builtin.samples import SAMPLE_WORDS
from signdex.dictionary import Dictionary, Example, Sign
from signdex.web.cookies import KEEPER
from signdex.web.refusals import RefusalError
from signdex.web.service import Service

Id = Annotated[int, Path(ge=0, lt=2**63)]
Seen = Annotated[str | None, Query(description="As last seen. If it differs now, nothing is done.")]


class Access:
    def __init__(self, connection: HTTPConnection) -> None:
        self.service: Service = connection.app.state.service
        self.visitor: str = connection.state.visitor
        self.site = self.service.settings.site
        self.is_keeper = connection.state.is_keeper = self._is_keeper(connection)

    def _is_keeper(self, connection: HTTPConnection) -> bool:
        """Never by the sender's address: behind a proxy, everyone comes from this computer."""
        if self.site is None:
            return True
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self.site.accepts(token):
            return True
        return bool(self.service.keepers.get(self.visitor, connection.cookies.get(KEEPER, "")))

    def catalogues(self) -> dict[str, Catalogue]:
        service = self.service
        if self.site is None:
            return service.shelf.catalogues()
        return {service.shelf.default: service.default if self.is_keeper else service.front}

    def catalogue(self, key: str) -> Catalogue:
        if catalogue := self.catalogues().get(key) if self.site else self.service.shelf.get(key):
            return catalogue
        raise RefusalError("missing", "there is no such dictionary. Choose another.")

    def samples(self) -> tuple[str, ...]:
        """They are the built-in dictionary's, and would mislead on another dictionary's site."""
        return () if self.site and self.service.shelf.named else SAMPLE_WORDS

    def may_write(self, dictionary: Dictionary | None = None) -> bool:
        """Whether this visitor may change a dictionary or, given none, make one."""
        return self.is_keeper and not (dictionary.built_in if dictionary else self.site)

    def check_write(self, dictionary: Dictionary | None = None) -> None:
        if not self.is_keeper:
            raise RefusalError("unauthorized", "a change needs the keeper's token. Sign in.")
        if self.may_write(dictionary):
            return
        if dictionary is None:
            raise RefusalError("forbidden", "a public site has one dictionary, and makes no more.")
        raise RefusalError("forbidden", "this dictionary cannot be changed. Use your own.")

    def passages(self) -> Passages:
        if passages := self.service.passages:
            return passages
        raise RefusalError("forbidden", "a public site keeps no passages. Use `signdex serve`.")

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


def _writable(catalogue: Shown, visit: Visit, folder: Seen = None) -> Dictionary:
    """After a restart, the same key may stand for another dictionary."""
    visit.check_write(catalogue.dictionary)
    if folder not in (None, str(catalogue.dictionary.folder.absolute())):
        raise RefusalError("changed", "signdex now serves another dictionary. Nothing was changed.")
    return catalogue.dictionary


def _sign(sign: Id, catalogue: Shown, gloss: Seen = None, variant: Seen = None) -> Sign:
    found = catalogue.sign(sign)
    if found is None:
        raise RefusalError("missing", "this sign is no longer in the dictionary. Search again.")
    if gloss not in (None, found.gloss) or variant not in (None, found.variant):
        raise RefusalError("changed", f"this sign is now called {found.label!r}. Open it again.")
    return found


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
