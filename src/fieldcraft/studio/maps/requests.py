"""What the server answers to each request of the map editor. web/map/types.js has the answers' types."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fieldcraft.core.errors import InputError
from fieldcraft.studio.base_message import Message, OpenRequest
from fieldcraft.studio.maps import messages
from fieldcraft.studio.maps.analysis import analysis, heat_map, probe
from fieldcraft.studio.maps.edits import apply_edits
from fieldcraft.studio.maps.store import MapStore


def map_requests(maps: MapStore) -> list[tuple[str, type[Message], Callable[[Any], object]]]:
    """Each request's path, its kind of message, and the function that answers it."""

    def status(request: messages.MapStatusRequest) -> dict[str, Any]:
        """A file that is gone or cannot be read is no error here, since edits to it can still be saved."""
        found: dict[str, Any] = {"version": None, "stamp": None}
        with suppress(InputError):
            loaded = maps.original(request.name)
            found = {"version": loaded.version, "stamp": loaded.stamp}
        is_lost = request.version is not None and not maps.has_version(request.version)
        return found | {"lostVersion": request.version if is_lost else None}

    def writable_stamp(request: OpenRequest) -> str | None:
        loaded = maps.original(request.name)
        return None if loaded.loss else loaded.stamp

    def analyse(draft: messages.MapDraft) -> dict[str, Any]:
        unedited = maps.unedited(draft)
        level, refused = apply_edits(unedited.level, draft.edits)
        return analysis(level) | {"warnings": unedited.warnings, "refused": list(refused.items())}

    return [
        ("map/status", messages.MapStatusRequest, status),
        ("map/open", OpenRequest, writable_stamp),
        ("map/new", messages.NewMapRequest, lambda m: maps.create(m.name, m.width, m.height)),
        ("map/analysis", messages.MapDraft, analyse),
        ("map/heatmap", messages.HeatMapRequest, lambda m: heat_map(maps.level(m.map), m.measure)),
        ("map/probe", messages.ProbeRequest, lambda m: probe(maps.level(m.map), m.point)),
        ("map/save", messages.SaveMapRequest, lambda m: maps.save(m.name, m.map, m.stamp)),
    ]
