"""The live camera. docs/web.md describes its messages."""

import asyncio
import struct
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from signdex.app.camera import Camera
from signdex.errors import InputError, SigndexError
from signdex.tracking import Hand
from signdex.web.access import Access, Visit
from signdex.web.answers import query_answer, rounded
from signdex.web.refusals import error_json

router = APIRouter()
HEADER = struct.Struct("<d?")
"""Before each JPEG: its time in seconds, and whether the record button is on."""


@router.websocket("/camera")
async def watch_camera(socket: WebSocket, visit: Visit) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            with visit.service.cameras.taken():
                await _watch(socket, visit)
        except SigndexError as error:
            await socket.send_json(error_json(error, socket))
            await socket.close()


async def _watch(socket: WebSocket, visit: Access) -> None:
    service = visit.service
    camera = await service.track(Camera)
    latest: asyncio.Queue[bytes | None] = asyncio.Queue()
    receiving = asyncio.create_task(_keep_latest(socket, latest))
    try:
        while True:
            try:
                message = await asyncio.wait_for(latest.get(), service.settings.silence)
            except TimeoutError:
                raise InputError("the camera sent nothing for too long. Start it again.") from None
            if message is None:
                return
            await socket.send_json(await service.track(partial(_look, camera, message, visit)))
    finally:
        receiving.cancel()


async def _keep_latest(socket: WebSocket, latest: asyncio.Queue[bytes | None]) -> None:
    """A frame that is still waiting when the next arrives is dropped. None ends the stream."""
    connected = True
    while connected:
        event = await socket.receive()
        connected = event["type"] == "websocket.receive"
        if not latest.empty():
            latest.get_nowait()
        latest.put_nowait((event.get("bytes") or b"") if connected else None)


def _look(camera: Camera, message: bytes, visit: Access) -> dict[str, Any]:
    if len(message) <= HEADER.size:
        raise InputError("a message is not a frame. Send a time, a flag and a JPEG, as bytes.")
    time, recording = HEADER.unpack_from(message)
    glance = camera.push(time, message[HEADER.size :], recording=recording)
    answer: dict[str, Any] = {"time": time}
    if glance:
        hands = [_hand_json(hand) for hand in glance.seen.hands]
        answer |= {"phase": glance.phase, "hint": glance.hint, "hands": hands}
    if glance and glance.query:
        key = visit.service.hold(visit.visitor, glance.query)
        answer |= {"query": query_answer(key, glance.query).model_dump(), "lowered": glance.lowered}
    return answer


def _hand_json(hand: Hand | None) -> dict[str, Any] | None:
    return None if hand is None else {"box": rounded(hand.box), "joints": rounded(hand.joints)}
