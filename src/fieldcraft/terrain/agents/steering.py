"""The public face of path following and local avoidance."""

import math
from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Bools, Floats, Ints, columns, table
from fieldcraft.core.tactics.tables import TacticalTables
from fieldcraft.terrain.agents.arguments import (
    Selection,
    amounts_for,
    checked_dt,
    checked_map,
    checked_number,
    directions_for,
    from_plain_columns,
    plain_columns,
    points_for,
)
from fieldcraft.terrain.agents.avoidance import advance
from fieldcraft.terrain.agents.collision import MAX_STEP, Obstacles, new_obstacles
from fieldcraft.terrain.agents.path_following import move_bodies, set_goals, take_path
from fieldcraft.terrain.agents.walkers import (
    ABSENT,
    ARRIVED,
    DRIVEN,
    NO_PATH,
    RETURNING,
    TRAVELLING,
    Walker,
    new_scene,
)
from fieldcraft.terrain.geometry import as_points
from fieldcraft.terrain.tactical.loaded_map import LoadedMap
from fieldcraft.terrain.tactical.tactical_map import TacticalMap, tables_of

_FIRST_PATH_ROOM = 16  # points for each agent; the room grows when a path needs more
_LONGEST_SUBSTEP = 0.1  # seconds, so that slow agents react in time too
_MOST_SUBSTEPS = 100_000


class Steering:
    """Walks round bodies to their goals on a `TacticalMap`, clear of walls, closed doors and each other.

    Each agent is a row of `positions`, and has the map's radius. An agent at NaN has no body until it is
    placed. `speed` is in the level's units a second, and `turn_rate` in degrees a second.

    The methods take `agents` as rows or as a mask. Each other argument is one value for all those agents,
    or has one for each of them. With a mask, it may instead have one for every row.
    """

    def __init__(
        self,
        tactical_map: TacticalMap,
        positions: ArrayLike,
        *,
        speed: ArrayLike,
        turn_rate: float = 540.0,
        headings: ArrayLike = (1.0, 0.0),
    ) -> None:
        self._map = checked_map(tactical_map)
        if isinstance(tactical_map, LoadedMap):
            raise InputError("Steering needs the level, which a file lacks. Give it terrain.tactical_map().")
        if tactical_map.radius == 0:
            raise InputError("Steering needs bodies with a size. Analyse the level with a radius above 0.")
        count = as_points(positions).size // 2
        places, speeds = points_for("positions", positions, count), amounts_for("speed", speed, count)
        face_x, face_y = directions_for("headings", headings, count).T
        if np.isnan(face_x).any():
            raise InputError("A heading is a direction, such as (1, 0). It cannot be zero or NaN.")
        self._turn_rate = math.radians(checked_number("turn_rate", turn_rate))
        walkers = table(Walker, count, speed=speeds, usual_speed=speeds, face_x=face_x, face_y=face_y)
        for name in ("x", "y", "facing_x"):
            columns(walkers)[name] = math.nan
        columns(walkers)["handedness"] = 1.0
        self._scene = new_scene(walkers, np.zeros((count, _FIRST_PATH_ROOM, 3)), 2 * tactical_map.radius)
        self._velocities = np.zeros((count, 2))
        self._now = 0.0
        self._read_doors()
        self.place(~np.isnan(places[:, 0]), places)

    def __getstate__(self) -> dict[str, Any]:
        self._follow_doors()
        state = {name: vars(self)[name] for name in ("_map", "_turn_rate", "_velocities", "_now")}
        return state | {"_scene": (plain_columns(self._scene.walkers), self._scene.paths)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        walkers, paths = state["_scene"]
        self._scene = new_scene(from_plain_columns(Walker, walkers), paths.copy(), 2 * self._map.radius)
        self._read_doors()

    def __copy__(self) -> Self:
        """A copy has its own agents, on the same map."""
        return deepcopy(self, {id(self._map): self._map})

    def __len__(self) -> int:
        """The number of rows, including those of agents with no body."""
        return len(self._scene.walkers)

    @property
    def positions(self) -> Floats:
        """Where each agent is, as an array of shape (n, 2); NaN if it has no body."""
        return self._pairs("x", "y")

    @property
    def velocities(self) -> Floats:
        """Each agent's mean velocity during the last step, in the level's units a second."""
        return self._velocities.copy()

    @property
    def headings(self) -> Floats:
        """The direction in which each agent faces, as a unit vector."""
        return self._pairs("face_x", "face_y")

    @property
    def arrived(self) -> Bools:
        """Whether each agent has reached its goal, or has stopped beside others who stand on it.

        It stays true while the agent steps aside for another, unless that takes it far from its goal.
        """
        state = self._columns["state"]
        return np.asarray((state == ARRIVED) | (state == RETURNING))

    @property
    def no_path(self) -> Bools:
        """Whether walls or closed doors cut each agent off from its goal. It sets out if a way opens."""
        return np.asarray(self._columns["state"] == NO_PATH)

    def move_to(
        self,
        agents: ArrayLike,
        goals: ArrayLike | None,
        *,
        avoid: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        speed: ArrayLike | None = None,
    ) -> None:
        """Send agents to `goals`, in place of their earlier orders. A goal that is NaN or None stops one.

        The path keeps out of the sight of a threat at `avoid`. The agent turns to the place `facing`, or
        else the way that it walks. Where `speed` is NaN, it walks at its usual speed. Repeating an order in
        every frame is cheap. Agents with no body are skipped.
        """
        chosen = Selection(agents, len(self))
        ends, threats = chosen.points("goals", goals), chosen.points("avoid", avoid)
        faced, rows = chosen.points("facing", facing), chosen.rows
        speeds = self._columns["usual_speed"][rows]
        if speed is not None:
            speeds = chosen.amounts("speed", speed, missing=speeds)
        self._follow_doors()
        self._set_motion(rows, speeds, faced)
        self._call(set_goals, self._obstacles, self._now, rows, ends, threats)

    def drive(self, agents: ArrayLike, velocities: ArrayLike, *, facing: ArrayLike | None = None) -> None:
        """Move agents at `velocities` until their next order, as for a player. They slide along walls.

        Other agents make way for a driven one and never push it, even when its velocity is zero.
        """
        chosen = Selection(agents, len(self))
        drives, faced = chosen.points("velocities", velocities), chosen.points("facing", facing)
        if np.isnan(drives).any():
            raise InputError("A velocity cannot be NaN. Give (0, 0) to stand still.")
        rows, walkers = chosen.rows, self._columns
        self._set_motion(rows, np.hypot(*drives.T), faced)
        walkers["drive_x"][rows], walkers["drive_y"][rows] = drives.T
        walkers["state"][rows] = np.where(walkers["state"][rows] == ABSENT, ABSENT, DRIVEN)
        walkers["needs_path"][rows] = walkers["has_arrived"][rows] = False

    def place(self, agents: ArrayLike, positions: ArrayLike) -> None:
        """Put agents at `positions`, or as near as they fit. They keep their orders. NaN removes one.

        Use it to teleport, to bring back a removed agent, or to report where a physics engine has left one.
        """
        chosen = Selection(agents, len(self))
        places = chosen.points("positions", positions)
        is_given = ~np.isnan(places[:, 0])
        self._follow_doors()
        if not is_given.all():
            self.remove(chosen.rows[~is_given])
        self._place(chosen.rows[is_given], places[is_given])

    def remove(self, agents: ArrayLike) -> None:
        """Take away agents' bodies and orders, as when they die. They keep their rows."""
        rows, walkers = Selection(agents, len(self)).rows, self._columns
        walkers["state"][rows] = ABSENT
        walkers["needs_path"][rows] = False
        walkers["drift_x"][rows] = walkers["drift_y"][rows] = self._velocities[rows] = 0.0
        walkers["x"][rows] = walkers["y"][rows] = walkers["facing_x"][rows] = math.nan

    def step(self, dt: float) -> None:
        """Move and turn every agent for `dt` game seconds. A long step is taken in several short ones."""
        dt, walkers = checked_dt(dt), self._columns
        fastest = np.maximum(walkers["speed"], walkers["usual_speed"]).max(initial=0.0)
        needed = dt * max(fastest / (MAX_STEP * self._map.radius), 1 / _LONGEST_SUBSTEP)
        if needed > _MOST_SUBSTEPS:
            raise InputError(f"{dt:g} s at a speed of {fastest:g} is too long a step. Is `dt` in seconds?")
        self._follow_doors()
        self._find_paths()
        if dt == 0:
            return
        substeps = max(math.ceil(needed), 1)
        angle = min(self._turn_rate * dt / substeps, math.pi)
        before, turn = self.positions, (math.cos(angle), math.sin(angle))
        for _ in range(substeps):
            self._now += dt / substeps
            order = self._right_of_way()
            self._call(advance, self._obstacles, order, self._now, dt / substeps, *turn)
            self._find_paths()
        self._velocities = (self.positions - before) / dt
        self._velocities[walkers["state"] == ABSENT] = 0.0

    @property
    def _columns(self) -> Any:
        return columns(self._scene.walkers)

    def _pairs(self, x: str, y: str) -> Floats:
        pairs = np.empty((len(self), 2))
        pairs[:, 0], pairs[:, 1] = self._columns[x], self._columns[y]
        return pairs

    def _call(self, function: Callable[..., None], *more: Any) -> None:
        arguments = self._scene, *more
        specialised(function, *arguments)(*arguments)

    def _set_motion(self, rows: Ints, speeds: Floats, faced: Floats) -> None:
        walkers = self._columns
        walkers["speed"][rows] = speeds
        walkers["facing_x"][rows], walkers["facing_y"][rows] = faced.T

    def _right_of_way(self) -> Ints:
        """The rows in order: agents that need room, driven ones, those that set out first, the rest."""
        walkers = self._columns
        needs_room = (walkers["escape_left"] > 0) | walkers["is_overlapping"]
        return np.lexsort((walkers["waiting_since"], -walkers["state"], ~needs_room))

    def _place(self, rows: Ints, places: Floats) -> None:
        has_jumped = np.empty(len(rows), bool)
        self._call(move_bodies, self._obstacles, self._now, rows, places, has_jumped)
        if has_jumped.any():
            rows, places = rows[has_jumped], self._map._navigator.nearest_floor(places[has_jumped])
            self._columns["x"][rows], self._columns["y"][rows] = places.T
            if (is_lost := np.isnan(places[:, 0])).any():  # closed doors cover all the floor
                self.remove(rows[is_lost])

    def _read_doors(self) -> None:
        floor, doors = self._map._baked.pipeline.level.floor, tuple(self._map._navigator._blocked)
        self._tables: TacticalTables = tables_of(self._map)
        self._obstacles: Obstacles = new_obstacles(floor, doors, self._map.radius)

    def _follow_doors(self) -> None:
        """If a door has opened or closed, move any body out of it, and have every path found again."""
        if tables_of(self._map) is self._tables:
            return
        self._read_doors()
        walkers, places = self._columns, self.positions
        rows = np.flatnonzero(walkers["state"] != ABSENT)
        is_covered = ~self._map.sees(places[rows], places[rows])
        walkers["x"][rows[is_covered]] = math.nan  # so that it counts as having jumped
        self._place(rows, places[rows])
        walkers["needs_path"] |= np.isin(walkers["state"], (TRAVELLING, RETURNING, NO_PATH))

    def _find_paths(self) -> None:
        for row in self._columns["needs_path"].nonzero()[0].tolist():
            me = self._scene.walkers[row]
            threats = () if math.isnan(me.threat_x) else [(me.threat_x, me.threat_y)]
            path = self._map.path((me.x, me.y), (me.goal_x, me.goal_y), avoid=threats)
            points = np.empty((0, 2)) if path is None else path.points
            if len(points) >= self._scene.paths.shape[1]:
                paths = np.pad(self._scene.paths, ((0, 0), (0, len(points)), (0, 0)))
                self._scene = self._scene._replace(paths=paths)
            self._call(take_path, row, points)
