"""What the server answers to each request of the map editor."""

from collections.abc import Callable
from typing import Any

from fieldcraft.studio.base_message import Message, OpenRequest
from fieldcraft.studio.maps import messages
from fieldcraft.studio.maps.analysis import analysis, heat_map, probe
from fieldcraft.studio.maps.store import MapStore


def map_requests(maps: MapStore) -> list[tuple[str, type[Message], Callable[[Any], object]]]:
    """Each request's path, its kind of message, and the function that answers it."""

    def analyse(draft: messages.MapDraft) -> dict[str, Any]:
        return analysis(maps.level(draft)) | {"warnings": maps.original(draft.name).warnings}

    return [
        ("map/open", OpenRequest, lambda m: maps.original(m.name).stamp),
        ("map/analysis", messages.MapDraft, analyse),
        ("map/heatmap", messages.HeatMapRequest, lambda m: heat_map(maps.level(m.map), m.measure)),
        ("map/probe", messages.ProbeRequest, lambda m: probe(maps.level(m.map), m.point)),
        ("map/save", messages.SaveMapRequest, lambda m: maps.save(m.name, m.map, m.stamp)),
    ]
