"""Filming the space game: ships, bullets, points and what befalls them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Table, columns
from fieldcraft.games.kit.recording import Sheet, StaticData, TableHistory
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.state import AURA, SHIP_RADIUS, World

PLACE_STEP = 1 / 16  # metres

_HEADINGS = ("heading_x", "heading_y", "heading_z")
_SHIP_STEPS = dict.fromkeys("xyz", PLACE_STEP) | dict.fromkeys(_HEADINGS, 1 / 256)
_SHIP_STEPS |= {"health": 0.005, "energy": 0.01}
_BULLET_STEPS = dict.fromkeys("xyz", 1.0) | dict.fromkeys(_HEADINGS, 1 / 64)


class SpaceCamera:
    def __init__(self, world: World, settings: SpaceSettings) -> None:
        self._world, self._settings, ledger = world, settings, world.ledger
        self._ships, self._points, self._teams = map(
            TableHistory, (world.ships, world.field.points, ledger.teams)
        )
        self._bullets = TableHistory(world.bullets)
        self._progress = columns(ledger.progress)[["tick", "bullets"]]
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
        claims = {name: points[name] for name in ("owner", "claimant", "claim")}
        return {
            "bots": _ships(self._ships.stacked(), ticks),
            "bullets": self._shots(*self._bullets.ragged()),
            "claims": Sheet.dense(claims),
            "teams": self._scores(self._teams.stacked()),
        }

    def static_data(self) -> StaticData:
        rules, field = self._world.rules[0], self._world.field
        facts = {name: getattr(rules, name).item() for name in ("radius", "vision", "bullet_speed")}
        facts |= {"aura": AURA, "ship_radius": SHIP_RADIUS, "capture_ticks": int(rules.capture_time)}
        sheets = {
            "rocks": _places(field.rocks, "radius"),
            "points": _places(field.points),
            "generators": _places(field.generators),
        }
        return StaticData(facts | {"victory": self._settings.victory}, sheets)

    def _shots(self, bullets: NDArray[Any], counts: NDArray[Any]) -> Sheet:
        rows = {axis: bullets[axis] for axis in "xyz"}
        rows |= {f"heading_{axis}": bullets[f"v{axis}"] / self._settings.bullet_speed for axis in "xyz"}
        rows["team"] = bullets["shooter"] // self._settings.team_size
        return Sheet(rows, counts, _BULLET_STEPS)

    def _scores(self, teams: NDArray[Any]) -> Sheet:
        scores = {
            "kills": teams["kills"] - self._settings.death_penalty * teams["deaths"],
            "points": teams["point_ticks"] / TICKS_PER_SECOND,
            "knockout": teams["points"],
        }
        figures = {name: teams[name] for name in ("kills", "deaths", "points", "messages")}
        return Sheet.dense({"score": scores[self._settings.victory], **figures}, steps={"score": 0.001})


def _ships(ships: NDArray[Any], ticks: NDArray[Any]) -> Sheet:
    copied = ("team", "alive", "life", "x", "y", "z", "boost", "lock")
    rows = {name: ships[name] for name in copied} | {
        "heading_x": ships["east"] * ships["level"],
        "heading_y": ships["north"] * ships["level"],
        "heading_z": ships["climb"],
        "health": ships["shield"] / ships["full_shield"],
        "energy": ships["energy"] / ships["full_energy"],
        "invulnerable": ships["safe_until"] > ticks,
    }
    return Sheet.dense(rows, steps=_SHIP_STEPS)


def _places(things: Table[Any], *others: str) -> Sheet:
    names = ("x", "y", "z", *others)
    return Sheet({name: columns(things)[name] for name in names}, steps=dict.fromkeys(names, PLACE_STEP))
