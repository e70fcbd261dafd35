"""The server's routes: JSON requests, the WebSockets of Compare and Play, and the page's own files."""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE
from fieldcraft.games.registry import GAMES
from fieldcraft.replay.page import web_files
from fieldcraft.studio import messages
from fieldcraft.studio.base_message import MAX_MESSAGE_BYTES, Message, OpenRequest
from fieldcraft.studio.editing import at_caret, words_in_scope
from fieldcraft.studio.folder import ConflictError
from fieldcraft.studio.maps.analysis import markers
from fieldcraft.studio.maps.requests import map_requests
from fieldcraft.studio.matches import InputBuffer, LiveMatch, VersionComparison, watch
from fieldcraft.studio.workspace import Workspace

_WEB = Path(__file__).with_name("web")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_PROGRESS_PERIOD = 0.1  # seconds between reports of a comparison's progress

SocketHandler = Callable[[WebSocket, Workspace], Awaitable[None]]
M = TypeVar("M", bound=Message)
Result = TypeVar("Result")


def routes_for(workspace: Workspace) -> list[BaseRoute]:
    """Every route under the token. None of them is public API."""
    bots = workspace.bots
    maps = workspace.maps
    post = partial(_post_route, workspace)

    def files(_: Message) -> dict[str, Any]:
        return {"folder": workspace.folder.root.as_uri(), "bots": bots.listing(), "maps": maps.listing()}

    def open_bot(message: OpenRequest) -> dict[str, Any]:
        text, stamp = bots.read(message.name)
        return {"text": text, "stamp": stamp}

    def check_bot(draft: messages.CheckBotRequest) -> list[dict[str, Any]]:
        return bots.problems(draft.name, workspace.game(draft.game), draft.drafts)

    def uses(request: messages.UsesRequest) -> dict[str, list[str]]:
        game = workspace.game(request.game)
        return {name: bots.files_used_by(name, game, request.drafts) for name in request.names}

    def find_markers(options: messages.GameOptions) -> dict[str, Any] | None:
        game = workspace.game(options.game)
        level = workspace.level(options)
        return markers(game, level, workspace.settings(options)) if level else None

    return [
        post("catalogue", Message, lambda _: workspace.catalogue()),
        post("files", Message, files),
        post("bot/open", OpenRequest, open_bot),
        post("bot/check", messages.CheckBotRequest, check_bot),
        post("bot/words", messages.CheckBotRequest, partial(words_in_scope, workspace)),
        post("bot/caret", messages.CaretRequest, partial(at_caret, workspace)),
        post("bot/uses", messages.UsesRequest, uses),
        post("bot/save", messages.SaveBotRequest, lambda m: bots.save(m.name, m.text, m.stamp)),
        *starmap(post, map_requests(maps)),
        post("map/markers", messages.GameOptions, find_markers),
        post("settings/check", messages.GameOptions, lambda m: workspace.settings(m).model_dump()),
        post("match", messages.MatchSetup, partial(watch, workspace)),
        WebSocketRoute("/api/compare", partial(_serve_socket, workspace=workspace, handler=_compare)),
        WebSocketRoute("/api/play", partial(_serve_socket, workspace=workspace, handler=_play)),
        Route("/{name:path}", _serve_file),
    ]


def _serve_file(request: Request) -> Response:
    """Serve one of the page's files. The path is only looked up in a list, and never joined to a folder."""
    if (path := _files().get(request.path_params["name"])) is None:
        return PlainTextResponse("There is no such page.", 404)
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])


@cache
def _files() -> dict[str, Path]:
    """The page's files, at their paths in the package, so that their relative imports work."""
    own = {f"studio/web/{path.relative_to(_WEB).as_posix()}": path for path in _WEB.rglob("*.*")}
    served = {"": _WEB / "index.html", **own, **web_files(GAMES.values())}
    return {name: path for name, path in served.items() if path.suffix in _MEDIA_TYPES}


def _describe(error: InputError, workspace: Workspace) -> dict[str, Any]:
    """An error as JSON: its first problem only, with files named relative to the folder."""
    plain = InputError(error.cause, file=error.file, line=error.line)
    return {"error": str(plain).replace(f"{workspace.folder.root}{os.sep}", "")}


def _post_route(workspace: Workspace, path: str, kind: type[M], answer: Callable[[M], object]) -> Route:
    """A route that parses a message of this kind, answers it on a thread, and reports bad input as JSON."""

    async def endpoint(request: Request) -> Response:
        try:
            message = kind.parse(await _body_of(request))
            return await _run_in_thread(lambda: JSONResponse(answer(message)))
        except InputError as error:
            return JSONResponse(_describe(error, workspace), 409 if isinstance(error, ConflictError) else 400)
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(f"/api/{path}", endpoint, methods=["POST"])


async def _body_of(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_MESSAGE_BYTES:
            raise InputError(f"A request is limited to {MAX_MESSAGE_BYTES // MEGABYTE} MB.")
    return bytes(body)


async def _serve_socket(socket: WebSocket, workspace: Workspace, handler: SocketHandler) -> None:
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await handler(socket, workspace)
        except InputError as error:
            await socket.send_json(_describe(error, workspace))
        await socket.close()


async def _compare(socket: WebSocket, workspace: Workspace) -> None:
    """Run a comparison and report its progress. Closing the socket cancels the comparison."""
    request = messages.CompareRequest.parse(await _receive(socket))
    comparison = await _run_in_thread(lambda: VersionComparison(workspace, request))
    await socket.send_json({"changes": comparison.changes()})
    share = 0.0
    is_wanted = True

    def progress(done: float) -> None:
        nonlocal share
        share = done
        if not is_wanted:
            raise CancelledError

    work = _run_in_thread(lambda: comparison.run(progress))
    try:
        while not (await asyncio.wait([work], timeout=_PROGRESS_PERIOD))[0]:
            await socket.send_json({"progress": share})
        await socket.send_json({"comparisons": work.result()})
    finally:
        is_wanted = False
        work.cancel()


async def _play(socket: WebSocket, workspace: Workspace) -> None:
    """Run a live match in real time. It starts paused, and input is read while waiting for each tick."""
    setup = messages.MatchSetup.parse(await _receive(socket))
    match = await _run_in_thread(lambda: LiveMatch(workspace, setup))
    await socket.send_bytes(match.opening)
    await socket.send_json({"seat": match.seat_info()})
    inputs = InputBuffer()
    due = None  # the time of the next tick, or None while paused
    while match.is_running:
        if due is None or due > time.monotonic():
            with suppress(TimeoutError):
                async with asyncio.timeout(due and due - time.monotonic()):
                    inputs.add(latest := messages.PlayerInput.parse(await _receive(socket)))
                due = None if latest.paused else due or time.monotonic()
        else:
            update, seconds = match.tick(inputs.take())
            await socket.send_json(update)
            due = max(due + seconds, time.monotonic() + seconds / 2)  # a late tick is not followed by a rush


async def _receive(socket: WebSocket) -> str | bytes:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return message.get("text") or message.get("bytes") or ""


def _run_in_thread(work: Callable[[], Result]) -> asyncio.Future[Result]:
    """Run slow work on a daemon thread. A pool's thread would keep Ctrl+C waiting for a match to end."""
    outcome = Future[Result]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    outcome.set_running_or_notify_cancel()
    threading.Thread(target=run, name="fieldcraft-studio", daemon=True).start()
    return asyncio.wrap_future(outcome)
