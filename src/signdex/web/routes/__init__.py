"""One router for each area of the API."""

from signdex.web.routes import dictionaries, passages, queries, signs

ROUTERS = [area.router for area in (dictionaries, signs, queries, passages)]
