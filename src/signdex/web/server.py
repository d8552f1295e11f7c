"""Running the application on this computer alone."""

import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from signdex.errors import SigndexError
from signdex.interactive.footage import MOST_FRAME_BYTES

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000


def listen(port: int | None = None) -> socket.socket:
    """Without a port, the usual one is taken or, if that is in use, any that is free."""
    if port is None:
        with suppress(SigndexError):
            return listen(USUAL_PORT)
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        raise SigndexError(
            f"port {port} is in use or not allowed. Choose another with --port."
        ) from error


def address_of(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/"


def make_server(app: FastAPI) -> uvicorn.Server:
    """Start it with `.run([listener])`. It logs no requests, whose addresses hold file names."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=2 * MOST_FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
