"""One router for each area of the API."""

from signdex.web.routes import camera, dictionaries, editing, queries, signs

ROUTERS = [area.router for area in (dictionaries, signs, editing, queries, camera)]
