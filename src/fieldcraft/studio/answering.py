"""How every request is answered: its message is checked, work is done on a thread, and bad input is told."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MEGABYTE
from fieldcraft.studio.background import in_background
from fieldcraft.studio.folder import ConflictError
from fieldcraft.studio.messages import MAX_MESSAGE_BYTES, Message
from fieldcraft.studio.workshop import Workshop

M = TypeVar("M", bound=Message)


def describe(error: InputError, workshop: Workshop) -> dict[str, Any]:
    """The first fault only, with files named from the folder."""
    plain = InputError(error.cause, file=error.file, line=error.line)
    return {"error": str(plain).replace(f"{workshop.folder.root}{os.sep}", "")}


def post(path: str, kind: type[M], workshop: Workshop, answer: Callable[[M], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            message = kind.parse(await _body_of(request))
            return await in_background(lambda: JSONResponse(answer(message)))
        except InputError as error:
            return JSONResponse(describe(error, workshop), 409 if isinstance(error, ConflictError) else 400)
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(path, endpoint, methods=["POST"])


async def _body_of(request: Request) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MAX_MESSAGE_BYTES:
            raise InputError(f"A request is limited to {MAX_MESSAGE_BYTES // MEGABYTE} MB.")
    return bytes(body)
