"""Signing in to a public site. A browser needs a cookie, since a video cannot send a header."""

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from signdex.web.access import Visit
from signdex.web.answers import RequestBody
from signdex.web.cookies import KEEPER, cookie
from signdex.web.refusals import RefusalError

router = APIRouter(prefix="/keeper", tags=["keeper"])


class Token(RequestBody):
    token: str


class Standing(BaseModel):
    signed_in: bool


@router.get("")
async def show_standing(request: Request) -> Standing:
    """Whether this browser is signed in. Asking does not keep it so."""
    keepers, key = request.app.state.service.keepers, request.cookies.get(KEEPER, "")
    return Standing(signed_in=keepers.has(request.state.visitor, key))


@router.post("", status_code=204)
async def sign_in(given: Token, visit: Visit, response: Response) -> None:
    """Exchange the token for a cookie. A script can send `Authorization: Bearer TOKEN` instead."""
    site = visit.service.settings.site
    if not (site and site.accepts(given.token)):
        raise RefusalError("unauthorized", "that is not this site's token. Check it and try again.")
    key = visit.service.keepers.put(visit.visitor, True, 0)
    response.headers.append("set-cookie", cookie(KEEPER, key, site))


@router.delete("", status_code=204)
async def sign_out(request: Request, visit: Visit) -> None:
    """Make the cookie worthless."""
    visit.service.keepers.drop(visit.visitor, request.cookies.get(KEEPER, ""))
