"""What every request passes first: whom it is addressed to, which site sent it, and who it is."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from signdex.web.refusals import RefusalError, error_response
from signdex.web.settings import Settings

COOKIE = "signdex_visitor"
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

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        if reason := self._objection(connection):
            refusal = error_response(RefusalError("forbidden", reason))
            answer = refusal if scope["type"] == "http" else WebSocketClose()
            return await answer(scope, receive, send)
        known = connection.cookies.get(COOKIE)
        visitor = connection.state.visitor = known or secrets.token_urlsafe(16)

        async def send_with_headers(message: Message) -> None:
            if message["type"] in ("http.response.start", "websocket.accept"):
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                # The browser's cache is a disk, and must hold no frame and no removed video.
                headers.setdefault("cache-control", "no-store")
                if not known:
                    cookie = f"{COOKIE}={visitor}; HttpOnly; SameSite=Lax; Path=/"
                    headers.append("set-cookie", cookie)
            await send(message)

        return await self._app(scope, receive, send_with_headers)

    def _objection(self, connection: HTTPConnection) -> str | None:
        headers = connection.headers
        host = headers.get("host", "").lower()
        if re.sub(r":\d+$", "", host) not in self._settings.hosts:
            return "this server does not go by that name. Use the address that it printed."
        foreign = headers.get("origin", f"http://{host}") not in (
            f"http://{host}",
            f"https://{host}",
        )
        embedded = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        if foreign or embedded:
            return "other sites may not use this server. Open its own page."
        return None
