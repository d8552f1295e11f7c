"""One router for each area of the API."""

from signdex.web.routes import camera, dictionaries, editing, keeper, passages, queries, signs

ROUTERS = [
    area.router for area in (dictionaries, signs, editing, queries, camera, passages, keeper)
]
