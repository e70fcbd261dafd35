"""The studio's server. It listens on loopback, and there is no way to make it listen elsewhere."""

import logging
import secrets
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from fieldcraft.core.errors import InputError
from fieldcraft.studio.guard import LOOPBACK, Guard
from fieldcraft.studio.messages import MAX_MESSAGE_BYTES
from fieldcraft.studio.routes import routes_for
from fieldcraft.studio.workshop import Workshop

# A browser keeps unsaved edits by port, so it finds them again only if the port is the same.
USUAL_PORT = 8750

_GRACE = 1  # seconds for requests to end once it is told to stop


class Studio:
    def __init__(self, folder: Path, port: int | None = None) -> None:
        """Listens at once. Port 0 is any that is free, and so is None if the usual one is taken."""
        workshop, token = Workshop(folder), secrets.token_urlsafe(18)
        self.folder, self.socket = workshop.folder.root, _listen(port)
        port = self.socket.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{port}/{token}/"
        config = uvicorn.Config(
            Guard(
                Starlette(routes=[Mount(f"/{token}", routes=routes_for(workshop))]), port=port, token=token
            ),
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE,
        )
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Until `stop`, or on the main thread until an interrupt."""

        def is_news(_: logging.LogRecord) -> bool:
            return not self._server.should_exit  # Uvicorn reports each request that stopping cuts short

        log = logging.getLogger("uvicorn.error")
        log.addFilter(is_news)
        try:
            self._server.run([self.socket])
        finally:
            log.removeFilter(is_news)
            self.socket.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return _listen(0)
        raise InputError(
            f"Cannot listen on port {port}: it is in use or forbidden. Choose another."
        ) from None
