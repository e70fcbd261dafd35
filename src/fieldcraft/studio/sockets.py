"""The conversations that last: a comparison with its progress, and live play. Closing one ends its work."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from fieldcraft.core.errors import InputError
from fieldcraft.studio.answering import describe
from fieldcraft.studio.background import in_background
from fieldcraft.studio.messages import Input, Setup, Trial
from fieldcraft.studio.playing import Bout, Keyboard
from fieldcraft.studio.trials import try_versions
from fieldcraft.studio.workshop import Workshop

_PROGRESS_PERIOD = 0.1  # seconds

Conversation = Callable[[WebSocket, Workshop], Awaitable[None]]


async def converse(socket: WebSocket, workshop: Workshop, conversation: Conversation) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await conversation(socket, workshop)
        except InputError as error:
            await socket.send_json(describe(error, workshop))
        await socket.close()


async def compare(socket: WebSocket, workshop: Workshop) -> None:
    trial, share, is_wanted = Trial.parse(await _hear(socket)), 0.0, True

    def progress(done: float) -> None:
        nonlocal share
        share = done
        if not is_wanted:
            raise CancelledError

    work = in_background(lambda: try_versions(workshop, trial, progress))
    try:
        while not (await asyncio.wait([work], timeout=_PROGRESS_PERIOD))[0]:
            await socket.send_json({"progress": share})
        await socket.send_json({"meetings": work.result()})
    finally:
        is_wanted = False
        work.cancel()


async def play(socket: WebSocket, workshop: Workshop) -> None:
    """It starts paused. Input is heard while waiting for each tick to fall due."""
    setup = Setup.parse(await _hear(socket))
    bout = await in_background(lambda: Bout(workshop, setup))
    await socket.send_bytes(bout.opening)
    await socket.send_json({"briefing": bout.briefing()})
    keyboard, due = Keyboard(), None
    while bout.goes_on:
        if due is None or due > time.monotonic():
            with suppress(TimeoutError):
                async with asyncio.timeout(due and due - time.monotonic()):
                    keyboard.note(latest := Input.parse(await _hear(socket)))
                due = None if latest.paused else due or time.monotonic()
        else:
            news, seconds = bout.tick(keyboard.take())
            await socket.send_json(news)
            due = max(due + seconds, time.monotonic() + seconds / 2)  # a late tick is not followed by a rush


async def _hear(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""
