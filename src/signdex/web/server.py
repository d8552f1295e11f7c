"""Running the application."""

import errno
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

import uvicorn
from fastapi import FastAPI

from signdex.app.footage import MOST_FRAME_BYTES
from signdex.errors import SigndexError

LOOPBACK = IPv4Address("127.0.0.1")
USUAL_PORT = 8000


def listen(port: int | None = None, address: IPv4Address | IPv6Address = LOOPBACK) -> socket.socket:
    """Without a port, the usual one is taken or, if that is in use, any that is free."""
    if port is None:
        with suppress(SigndexError):
            return listen(USUAL_PORT, address)
    family = socket.AF_INET if address.version == 4 else socket.AF_INET6
    try:
        listener = socket.create_server((str(address), port or 0), family=family)
    except OSError as error:
        if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise SigndexError(
                f"{address} is not an address of this computer. Choose another with --host."
            ) from error
        raise SigndexError(
            f"port {port} is in use or not allowed. Choose another with --port."
        ) from error
    # asyncio does not do this for a socket that it is given, and answers would wait 40 ms each.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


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
