"""What is served at each path under the token. None of it is public API."""

from functools import cache, partial
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute

from fieldcraft.games.registry import GAMES, find_game
from fieldcraft.replay.assets import assets
from fieldcraft.studio import messages as said
from fieldcraft.studio import sockets, surveying
from fieldcraft.studio.answering import post
from fieldcraft.studio.catalogue import offerings
from fieldcraft.studio.watching import watch
from fieldcraft.studio.workshop import Workshop, settings_of

_WEB = Path(__file__).with_name("web")
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}


def routes_for(shop: Workshop) -> list[BaseRoute]:
    bots, maps = shop.bots, shop.maps

    def files(_: said.Message) -> dict[str, Any]:
        return {"folder": shop.folder.root.as_uri(), "bots": bots.listing(), "maps": maps.listing()}

    def open_bot(message: said.Naming) -> dict[str, Any]:
        text, stamp = bots.read(message.name)
        return {"text": text, "stamp": stamp}

    def check_bot(draft: said.BotDraft) -> list[dict[str, Any]]:
        return bots.problems(draft.name, find_game(draft.game), draft.drafts)

    def pieces(venue: said.Venue) -> dict[str, Any] | None:
        level = shop.level(venue)
        return surveying.furnishing(find_game(venue.game), level, settings_of(venue)) if level else None

    def survey(draft: said.MapDraft) -> dict[str, Any]:
        return surveying.survey(maps.level(draft)) | {"cautions": maps.original(draft.name).cautions}

    return [
        post("/api/offerings", said.Message, shop, lambda _: offerings()),
        post("/api/files", said.Message, shop, files),
        post("/api/bot/open", said.Naming, shop, open_bot),
        post("/api/bot/check", said.BotDraft, shop, check_bot),
        post("/api/bot/save", said.BotSaving, shop, lambda m: bots.save(m.name, m.text, m.stamp)),
        post("/api/map/open", said.Naming, shop, lambda m: maps.original(m.name).stamp),
        post("/api/map/survey", said.MapDraft, shop, survey),
        post("/api/map/pieces", said.Venue, shop, pieces),
        post(
            "/api/map/shading", said.Shading, shop, lambda m: surveying.shading(maps.level(m.map), m.measure)
        ),
        post("/api/map/probe", said.Probe, shop, lambda m: surveying.probe(maps.level(m.map), m.point)),
        post("/api/map/save", said.MapSaving, shop, lambda m: maps.save(m.name, m.map, m.stamp)),
        post("/api/settings/check", said.Venue, shop, lambda m: settings_of(m).model_dump()),
        post("/api/match", said.Setup, shop, partial(watch, shop)),
        WebSocketRoute(
            "/api/compare", partial(sockets.converse, workshop=shop, conversation=sockets.compare)
        ),
        WebSocketRoute("/api/play", partial(sockets.converse, workshop=shop, conversation=sockets.play)),
        Route("/{name:path}", _serve_file),
    ]


def _serve_file(request: Request) -> Response:
    """A path is only looked up in a list, and never joined to a folder."""
    if (path := _files().get(request.path_params["name"])) is None:
        return PlainTextResponse("There is no such page.", 404)
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])


@cache
def _files() -> dict[str, Path]:
    """Modules lie as they do in the package, so that they can import each other by relative paths."""
    own = {f"studio/web/{path.relative_to(_WEB).as_posix()}": path for path in _WEB.rglob("*.*")}
    served = {"": _WEB / "index.html", **own, **assets(GAMES.values())}
    return {name: path for name, path in served.items() if path.suffix in _MEDIA_TYPES}
