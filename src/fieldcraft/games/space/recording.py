"""The recorders of a replay: the scene, the chat, and what some peers of a network know."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.expressions import PLACE_TYPES
from fieldcraft.brains.ir import MessageType
from fieldcraft.core.tables import Floats, Ints, Table, columns
from fieldcraft.games.kit.place_trace import PlaceRecorder
from fieldcraft.games.kit.recording import Sheet, StaticData, TableHistory
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.sim.senses import LIFE_STRIDE
from fieldcraft.games.space.sim.state import AUDIENCE_NAMES, LANDMARK_RANGE, SHIP_RADIUS, World
from fieldcraft.net.network import Network

_PLACE_STEP = 1 / 16  # metres

_SHIP_COLUMNS = ("team", "alive", "life", "x", "y", "z", "boost", "lock")
_HEADINGS = ("heading_x", "heading_y", "heading_z")
_SHIP_STEPS = dict.fromkeys("xyz", _PLACE_STEP) | dict.fromkeys(_HEADINGS, 1 / 256)
_SHIP_STEPS |= {"health": 0.005, "energy": 0.01}
_BULLET_STEPS = dict.fromkeys("xyz", 1.0) | dict.fromkeys(_HEADINGS, 1 / 64)

_ADDRESS = ("kind", "sender", "audience", "addressee")

_MOST_PEERS = 12  # that are recorded; each knows dozens of ships, so recording all would swamp the replay

_ERROR_STEP = _TARGET_STEP = 1.0  # metres


class SceneRecorder:
    """Records ships, bullets, claims on upgrade points and scores."""

    def __init__(self, world: World, settings: SpaceSettings) -> None:
        self._world, self._settings = world, settings
        self._ships = TableHistory(world.ships)
        self._points = TableHistory(world.belt.points)
        self._teams = TableHistory(world.status.teams)
        self._bullets = TableHistory(world.bullets)
        self._progress = columns(world.status.progress)[["tick", "bullets"]]
        self._ticks: list[int] = []

    def capture(self) -> None:
        tick, bullets = self._progress.item()
        self._ticks.append(tick)
        self._ships.capture()
        self._points.capture()
        self._teams.capture()
        self._bullets.capture(bullets)

    def collect(self) -> Mapping[str, Sheet]:
        ticks, self._ticks, points = np.array(self._ticks)[:, None], [], self._points.stacked()
        ships = self._ships.stacked()
        states = {name: ships[name] for name in _SHIP_COLUMNS} | derived_states(ships, ticks)
        claims = {name: points[name] for name in ("owner", "claimant", "claim")}
        return {
            "bots": Sheet.dense(states, steps=_SHIP_STEPS),
            "bullets": self._bullet_sheet(*self._bullets.ragged()),
            "claims": Sheet.dense(claims),
            "teams": self._team_sheet(self._teams.stacked()),
        }

    def static_data(self) -> StaticData:
        rules, belt = self._world.rules[0], self._world.belt
        facts = {name: getattr(rules, name).item() for name in ("radius", "vision", "bullet_speed")}
        facts |= {"aura": LANDMARK_RANGE, "ship_radius": SHIP_RADIUS}
        facts |= {"capture_ticks": int(rules.capture_time), "victory": self._settings.victory}
        sheets = {
            "rocks": _places(belt.asteroids, "radius"),
            "points": _places(belt.points),
            "generators": _places(belt.generators),
        }
        return StaticData(facts, sheets)

    def _bullet_sheet(self, bullets: NDArray[Any], counts: NDArray[Any]) -> Sheet:
        rows = {axis: bullets[axis] for axis in "xyz"}
        rows |= {f"heading_{axis}": bullets[f"v{axis}"] / self._settings.bullet_speed for axis in "xyz"}
        rows["team"] = bullets["shooter"] // self._settings.team_size
        return Sheet(rows, counts, _BULLET_STEPS)

    def _team_sheet(self, teams: NDArray[Any]) -> Sheet:
        figures = {name: teams[name] for name in ("kills", "deaths", "points", "messages")}
        return Sheet.dense({"score": score_of(teams, self._settings), **figures}, steps={"score": 0.001})


def derived_states(ships: NDArray[Any], tick: int | Ints) -> dict[str, NDArray[Any]]:
    """The columns of `Tick.states` and of a replay that are computed from rows of `Ship`."""
    return {
        "heading_x": ships["east"] * ships["level"],
        "heading_y": ships["north"] * ships["level"],
        "heading_z": ships["climb"].copy(),
        "health": ships["shield"] / ships["full_shield"],
        "energy": ships["energy"] / ships["full_energy"],
        "invulnerable": ships["safe_until"] > tick,
    }


def score_of(team: Any, settings: SpaceSettings) -> Any:
    """The score of a row of `Team`, given as a dict, or the scores of an array of such rows."""
    if settings.victory == "kills":
        return team["kills"] - settings.death_penalty * team["deaths"]
    return team["point_ticks"] / TICKS_PER_SECOND if settings.victory == "points" else team["points"]


def _places(objects: Table[Any], *others: str) -> Sheet:
    names = ("x", "y", "z", *others)
    return Sheet({name: columns(objects)[name] for name in names}, steps=dict.fromkeys(names, _PLACE_STEP))


class SpacePlaceRecorder(PlaceRecorder):
    """Records targets and variables. The id of a ship also counts its lives, which a replay leaves out."""

    ids_are_bots = True

    def __init__(self, bots: Sequence[Bot], world: World) -> None:
        super().__init__(bots, world.pool, _TARGET_STEP)

    def convert(self, x: Floats, y: Floats, ids: Floats) -> None:
        ids[ids > 0] %= LIFE_STRIDE


class ChatRecorder:
    """Records messages. With `hide_source`, it keeps who spoke to whom but not what was said."""

    def __init__(self, world: World, bots: Sequence[Bot], *, hide_source: bool) -> None:
        self._messages, self._payloads = columns(world.chat.messages), world.chat.payloads
        self._written, self._seen = columns(world.status.progress)["messages"], 0
        programs = dict.fromkeys(program_of(bot) for bot in bots)
        messages = [message for program in programs for message in program.messages]
        types = dict(zip(world.chat.kinds.tolist(), map(_describe_message, messages), strict=True))
        self._types = [] if hide_source else [types[kind] for kind in range(len(types))]
        self._slots = sorted({s for kind in self._types for part in kind["fields"] for s in part["columns"]})
        self._counts: list[int] = []
        self._copies = [(self._messages[:0].tobytes(), self._payloads[:0])]

    def capture(self) -> None:
        first, self._seen = self._seen, self._written.item()
        self._counts.append(self._seen - first)
        if self._seen > first:
            rows = np.arange(first, self._seen) % len(self._messages)
            self._copies.append((self._messages.take(rows).tobytes(), self._payloads.take(rows, 0)))

    def collect(self) -> Mapping[str, Sheet]:
        messages = np.frombuffer(b"".join(message for message, _ in self._copies), self._messages.dtype)
        payloads, counts = np.concatenate([text for _, text in self._copies]), np.array(self._counts)
        del self._copies[1:], self._counts[:]
        rows = {name: messages[name] for name in _ADDRESS}
        rows |= {str(slot): payloads[:, slot] for slot in self._slots}
        return {"chat": Sheet(rows, counts, labels={"audience": AUDIENCE_NAMES})}

    def static_data(self) -> StaticData:
        return StaticData({"messages": self._types})


def _describe_message(message: MessageType) -> dict[str, Any]:
    """A message type for the viewer. A field takes one column of the sheet, or three if it is a place."""
    fields = []
    for part in message.parts[1:]:
        first = part.slot - message.inbox
        slots = list(range(first, first + (3 if part.type in PLACE_TYPES else 1)))
        fields.append({"name": part.name, "type": part.type, "columns": slots})
    return {"name": message.name, "fields": fields}


class NetworkRecorder:
    """Records some peers' links, and how far off their knowledge of each other ship is."""

    def __init__(self, network: Network, overlay: str, focus: int | None) -> None:
        self._network, self._overlay, interface = network, overlay, network.interface
        count = len(interface.players)
        spread = np.linspace(0, count, min(count, _MOST_PEERS), endpoint=False).astype(np.int64)
        self._peers = np.union1d(spread, np.array([] if focus is None else [focus], np.int64))
        self._is_recorded = np.isin(np.arange(count + 1), self._peers)  # the last host is the server
        self._known, self._players = columns(interface.known), columns(interface.players)
        self._known_bytes = self._known.view(np.uint8).reshape(*self._known.shape, -1)
        self._places = np.arange(self._known.shape[1])
        self._frames: list[tuple[Ints, NDArray[np.uint8], bytes, int]] = []
        self._links: list[tuple[Ints, Ints]] = []

    def capture(self) -> None:
        network = self._network
        row, place = (self._places < network.interface.known_counts[self._peers, None]).nonzero()
        peer = self._peers[row]
        update = self._known_bytes[peer, place]
        self._frames.append((peer, update, self._players.tobytes(), network.now_ms))
        holder, held = network.overlay.edges()
        is_shown = self._is_recorded[holder]
        self._links.append((holder[is_shown], held[is_shown]))

    def collect(self) -> Mapping[str, Sheet]:
        (peers, sightings, truths, clocks), links = zip(*self._frames, strict=True), self._links
        self._frames, self._links, counts = [], [], np.array(list(map(len, peers)))
        frame = np.repeat(np.arange(len(counts)), counts)
        update = np.concatenate(sightings).view(self._known.dtype)[:, 0]
        truth = np.frombuffer(b"".join(truths), self._players.dtype).reshape(len(counts), -1)
        rows: dict[str, Any] = {"peer": np.concatenate(peers), "bot": update["player"]}
        rows |= {f"error_{axis}": update[axis] - truth[axis][frame, update["player"]] for axis in "xyz"}
        steps = {f"error_{axis}": _ERROR_STEP for axis in "xyz"} | {"age": 0.01}
        rows |= {"age": (np.array(clocks)[frame] - update["sent_at"]) / 1000, "alive": update["health"] > 0}
        holder, held = map(np.concatenate, zip(*links, strict=True))
        return {
            "beliefs": Sheet(rows, counts, steps),
            "links": Sheet({"peer": holder, "host": held}, np.array([len(ends) for ends, _ in links])),
        }

    def static_data(self) -> StaticData:
        return StaticData({"network": {"overlay": self._overlay, "peers": self._peers.tolist()}})
