"""The application: the API under `api/`, and the page."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from signdex.app.dictionaries import Dictionaries
from signdex.errors import SigndexError
from signdex.tracking import make_tracker
from signdex.video import Frame
from signdex.web.guard import Guard
from signdex.web.refusals import answer_errors
from signdex.web.routes import ROUTERS, strings
from signdex.web.service import Service
from signdex.web.settings import Settings

STATIC = Path(__file__).with_name("static")


def create_app(shelf: Dictionaries, settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    app = FastAPI(
        title="signdex",
        summary="Look up a sign by signing it.",
        version=version("signdex"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # both of FastAPI's pages load scripts from other sites
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        max_body_size=settings.json_bytes,
        redirect_slashes=False,  # it would send a proxy's visitors to an inner address
        lifespan=_lifespan,
    )
    app.state.service = Service(shelf, settings)
    answer_errors(app)
    app.add_middleware(Guard, site=settings.site)
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    app.include_router(strings.router)
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry may say otherwise
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def warm_up(service: Service) -> None:
    """Start loading the dictionary and the models, so that the first sign need not wait.

    A fault is reported later, to the request that it concerns.
    """

    def load() -> None:
        with suppress(SigndexError):
            service.front.warm_up()
        with suppress(SigndexError):
            make_tracker().push(Frame(0.0, np.zeros((64, 64, 3), np.uint8)))

    service.trackers.submit(load)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service

    async def keep_expiring() -> None:
        while True:
            await asyncio.sleep(service.settings.kept_for / 30)
            service.expire()

    expiring = asyncio.create_task(keep_expiring())
    yield
    expiring.cancel()
    service.trackers.shutdown(wait=False, cancel_futures=True)
