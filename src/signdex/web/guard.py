"""What every request passes first: whom it is addressed to, which site sent it, and who it is."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from signdex.web.cookies import VISITOR, cookie
from signdex.web.refusals import RefusalError, error_response
from signdex.web.site import Site, is_loopback

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "permissions-policy": "camera=(self), microphone=()",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}


class Guard:
    """Refuses other sites, and tells visitors apart by a random cookie: `state.visitor`."""

    def __init__(self, app: ASGIApp, site: Site | None) -> None:
        self._app, self._site = app, site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        if reason := self._objection(connection):
            refusal = error_response(RefusalError("forbidden", reason), connection)
            answer = refusal if scope["type"] == "http" else WebSocketClose()
            return await answer(scope, receive, send)
        if site := self._site:
            if scope["type"] == "http" and scope["path"] == site.prefix:
                # The page's addresses are relative, so it needs the last slash.
                return await RedirectResponse(site.url)(scope, receive, send)
            _put_under(site.prefix, scope)
        known = connection.cookies.get(VISITOR)
        visitor = connection.state.visitor = known or secrets.token_urlsafe(16)

        async def send_with_headers(message: Message) -> None:
            if message["type"] in ("http.response.start", "websocket.accept"):
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                # The browser's cache is a disk, and must hold no frame and no removed video.
                headers.setdefault("cache-control", "no-store")
                if not known:
                    headers.append("set-cookie", cookie(VISITOR, visitor, self._site))
            await send(message)

        return await self._app(scope, receive, send_with_headers)

    def _objection(self, connection: HTTPConnection) -> str | None:
        headers = connection.headers
        host = headers.get("host", "").lower()
        name, site = re.sub(r":\d+$", "", host), self._site
        origins = {None, site.origin} if site else {None}
        if is_loopback(name):
            origins |= {f"http://{host}", f"https://{host}"}
        elif not site or name != site.host:
            return "this server does not go by that name. Use the address that it printed."
        foreign = headers.get("origin") not in origins
        embedded = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        if foreign or embedded:
            return "other sites may not use this server. Open its own page."
        return None


def _put_under(prefix: str, scope: Scope) -> None:
    """Some proxies pass the sub-path on, and some take it off."""
    if not scope["path"].startswith(f"{prefix}/"):
        scope["path"] = prefix + scope["path"]
    scope["root_path"] = prefix
