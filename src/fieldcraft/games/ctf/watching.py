"""A match as its spectators see it, in the level's own coordinates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.state import CAPTURE, NOBODY, TICKS_PER_SECOND, World
from fieldcraft.games.protocol import Columns, Event
from fieldcraft.terrain.grid import Grid


def states_of(world: World, grid: Grid) -> Columns:
    bots = columns(world.bots)
    x, y = grid.to_level(np.column_stack([bots["x"], bots["y"]])).T
    stride = grid.cell * TICKS_PER_SECOND
    return {
        "team": bots["team"].copy(),
        "alive": bots["alive"].copy(),
        "x": x,
        "y": y,
        "vx": bots["step_x"] * stride * bots["alive"],
        "vy": bots["step_y"] * stride * bots["alive"],
        "heading_x": bots["face_x"].copy(),
        "heading_y": bots["face_y"].copy(),
        "health": bots["health"].copy(),
        "has_flag": bots["index"] == world.progress[0].carrier,
    }


def controls_of(world: World, before: NDArray[Any]) -> Columns:
    bots = columns(world.bots)
    steering = {"move_x": "way_x", "move_y": "way_y", "look_x": "look_x", "look_y": "look_y"}
    controls = {name: bots[column] * before["alive"] for name, column in steering.items()}
    return controls | {"fire": bots["ready_at"] > before["ready_at"]}


def events_of(world: World, before: NDArray[Any], carrier_before: int) -> Iterator[Event]:
    """What the last tick did to the bots as they were `before` it."""
    bots, progress = columns(world.bots), world.progress[0]
    for index in np.flatnonzero(bots["ready_at"] > before["ready_at"]).tolist():
        yield Event("shot", index, int(bots["foe"][index]))
    for index in np.flatnonzero(bots["health"] < before["health"]).tolist():
        yield Event("hit", index)
    for index in np.flatnonzero(before["alive"] & ~bots["alive"]).tolist():
        yield Event("death", index, detail="enemy_fire")
    if (carrier := int(progress.carrier)) != carrier_before:
        yield Event("drop", carrier_before) if carrier == NOBODY else Event("pickup", carrier)
    if progress.ending == CAPTURE:
        yield Event("capture", carrier)


def deaths_of(world: World, grid: Grid) -> tuple[tuple[int, float, float], ...]:
    """The dead lie where they fell."""
    (left, top), cell = grid.origin.tolist(), grid.cell
    rows = columns(world.bots)[["alive", "team", "x", "y"]].tolist()
    return tuple((team, left + x * cell, top + y * cell) for alive, team, x, y in rows if not alive)
