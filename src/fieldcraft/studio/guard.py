"""Who may talk to the studio: its own page, on this machine, opened at the address that it printed.

The token keeps out other users of the machine. The Host check defeats DNS rebinding, and the Origin check
other sites' forms and WebSockets. The token is the first step of every path rather than a cookie, since a
browser would send a cookie to every other port of this host too.
"""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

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


class Guard:
    def __init__(self, app: ASGIApp, *, port: int, token: str) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if objection := self._objection(scope):
            app = PlainTextResponse(objection, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _objection(self, scope: Scope) -> str | None:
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
