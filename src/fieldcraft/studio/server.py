"""The studio's server, which listens on loopback only, and its access control.

Only the studio's own page may talk to it. The token keeps out other users of the machine. The Host check
defeats DNS rebinding, and the Origin check defeats other sites' forms and WebSockets. The token starts every
path. It is not a cookie, because a browser would send a cookie to every other port of this host too.
"""

import logging
import secrets
import socket
from pathlib import Path
from secrets import compare_digest

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.routing import Mount
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from fieldcraft.core.errors import InputError
from fieldcraft.games.protocol import as_external
from fieldcraft.games.registry import GameLike, as_game
from fieldcraft.studio.base_message import MAX_MESSAGE_BYTES
from fieldcraft.studio.routes import routes_for
from fieldcraft.studio.workspace import Workspace

DEFAULT_PORT = 8750  # fixed, because a browser keeps unsaved edits by port
_SHUTDOWN_SECONDS = 1  # that requests get to finish, once the server is told to stop
LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Studio:
    def __init__(self, folder: Path, port: int | None = None, game: GameLike | None = None) -> None:
        """Start listening. Port 0 is any free port, and so is None if the default port is taken.

        With `game`, the studio offers only that game. This is the only way for it to run a Python file.
        """
        chosen = None if game is None else as_game(game)
        if external := as_external(chosen):
            cause = "The studio cannot play a game in another process. Use `fieldcraft match --replay`."
            raise InputError(cause, file=external.file)
        workspace = Workspace(folder, chosen)
        token = secrets.token_urlsafe(18)
        self.folder = workspace.folder.root
        self.socket = _listen(port)
        port = self.socket.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{port}/{token}/"
        app = Starlette(routes=[Mount(f"/{token}", routes=routes_for(workspace))])
        config = uvicorn.Config(
            AccessControl(app, port=port, token=token),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Answer requests until `stop` is called or, on the main thread, until Ctrl+C."""

        def is_before_shutdown(_: logging.LogRecord) -> bool:
            return not self._server.should_exit  # Uvicorn reports each request that stopping cuts short

        log = logging.getLogger("uvicorn.error")
        log.addFilter(is_before_shutdown)
        try:
            self._server.run([self.socket])
        finally:
            log.removeFilter(is_before_shutdown)
            self.socket.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, DEFAULT_PORT if port is None else port))
    except OSError:
        if port is None:
            return _listen(0)
        raise InputError(
            f"Cannot listen on port {port}: it is in use or forbidden. Choose another."
        ) from None


class AccessControl:
    """ASGI middleware that refuses any request with the wrong host, origin or token."""

    def __init__(self, app: ASGIApp, *, port: int, token: str) -> None:
        self._app = app
        self._token = token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if refusal := self._refusal(scope):
            app = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host"), headers.get("origin")
        if host not in self._hosts:
            return f"The studio answers only at {LOOPBACK} and localhost."
        is_plain_visit = origin is None and scope.get("method") in ("GET", "HEAD")
        if origin != f"http://{host}" and not is_plain_visit:
            return "The studio answers only its own page."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not compare_digest(given.encode(errors="replace"), self._token.encode()):
            return "Open the whole address that `fieldcraft studio` printed. It is new at each start."
        return None
