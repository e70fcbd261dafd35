"""The public face of perception: view cones, awareness, memory and hearing."""

import math
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Bools, Floats, Ints, columns, table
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
from fieldcraft.terrain.agents.body import TOUCH_RANGE
from fieldcraft.terrain.agents.hearing import loudest_noises
from fieldcraft.terrain.agents.spatial_hash import new_spatial_hash
from fieldcraft.terrain.agents.tracking import NO_TRACK, OUT_OF_ROOM, Eyesight, Frame, Track, update_tracks
from fieldcraft.terrain.geometry import as_points
from fieldcraft.terrain.tactical.tactical_map import TacticalMap, tables_of

_MOST_AGENTS = 1_000_000
_SPARE_TRACKS = 16  # at first; the room doubles whenever it runs out


class Perception:
    """What each of some `observers` sees, hears and remembers of some `targets`. Both are counts.

    A target is in view if it is within `sight`, inside the `field_of_view` (in degrees) or within
    `close_range` (by default three radii), and not behind a wall or a closed door. `sight` and
    `field_of_view` are one number, or one for each observer.

    Awareness of a target in view rises to 1 in `notice_time` seconds at the limit of sight, and sooner in
    proportion when it is nearer. From then on the target is *perceived* whenever it is in view, until
    awareness has faded to 0, which takes `fade_time` seconds. Places are forgotten after `memory` seconds.
    A noise passes through walls and closed doors for the share `through_walls` of its reach.

    Each result is a new array, with a row for each observer. A missing place is NaN.
    """

    def __init__(
        self,
        tactical_map: TacticalMap,
        observers: int,
        targets: int,
        *,
        sight: ArrayLike,
        field_of_view: ArrayLike = 120.0,
        close_range: float | None = None,
        notice_time: float = 1.0,
        fade_time: float = 3.0,
        memory: float = 10.0,
        through_walls: float = 0.25,
    ) -> None:
        self._map = checked_map(tactical_map)
        self._observers = observers = whole_number("observers", observers, least=0, most=_MOST_AGENTS)
        self._targets = whole_number("targets", targets, least=0, most=_MOST_AGENTS)
        angles = amounts_for("field_of_view", field_of_view, observers)
        if (angles > 360).any():
            raise InputError("`field_of_view` is the whole width of the view cone, from 0 to 360 degrees.")
        if close_range is None:
            close_range = TOUCH_RANGE * 2 * tactical_map.radius
        self._eyesight = Eyesight(
            amounts_for("sight", sight, observers),
            np.cos(np.radians(angles / 2)),
            checked_number("close_range", close_range),
            checked_number("notice_time", notice_time),
            checked_number("fade_time", fade_time),
            checked_number("memory", memory),
        )
        self._through_walls = checked_number("through_walls", through_walls, most=1)
        self._tracks: Any = columns(table(Track, 0))  # sorted by observer
        self._room = observers + _SPARE_TRACKS  # for the tracks of the next step
        self._noises: list[tuple[Floats, Floats]] = []  # the places and reaches reported since the last step
        self._heard = np.full((observers, 2), math.nan)
        self._heard_age = np.full(observers, math.inf)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tracks": plain_columns(self._tracks)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _tracks=from_plain_columns(Track, state["_tracks"]))

    def __copy__(self) -> Self:
        """A copy has its own memory, on the same map."""
        return deepcopy(self, {id(self._map): self._map})

    @property
    def sightings(self) -> Floats:
        """Each target's position where it is now perceived, in an array of shape (observers, targets, 2)."""
        return self._places(self._tracks[self._tracks["is_perceived"]])

    @property
    def nearest(self) -> Floats:
        """The position of the nearest target that each observer perceives."""
        tracks, places = self._nearest_tracks(), np.full((self._observers, 2), math.nan)
        places[tracks["observer"], 0], places[tracks["observer"], 1] = tracks["x"], tracks["y"]
        return places

    @property
    def nearest_id(self) -> Ints:
        """The row of the target at `nearest`; -1 where there is none."""
        tracks, ids = self._nearest_tracks(), np.full(self._observers, -1, np.int64)
        ids[tracks["observer"]] = tracks["target"]
        return ids

    @property
    def awareness(self) -> Floats:
        """The awareness of each target, from 0 to 1, in an array of shape (observers, targets)."""
        return self._by_pair("awareness", 0.0)

    @property
    def last_seen(self) -> Floats:
        """Where each target was last perceived, in an array of shape (observers, targets, 2)."""
        return self._places(self._tracks)

    @property
    def last_seen_age(self) -> Floats:
        """The seconds since each place of `last_seen`; infinite where there is none."""
        return self._by_pair("age", math.inf)

    @property
    def heard(self) -> Floats:
        """The place of the latest noise that each observer heard. Of several in one step, the loudest."""
        return self._heard.copy()

    @property
    def heard_age(self) -> Floats:
        """The seconds since each noise of `heard`: 0 in the step that heard it, and infinite for none."""
        return self._heard_age.copy()

    def report_noise(self, place: ArrayLike, reach: ArrayLike) -> None:
        """Report a noise, or an array of them, for the next step to hear. A place that is NaN is skipped.

        It carries for the distance `reach`, along a line of sight or round corners as an agent would walk.
        """
        count = as_points(place).size // 2
        places, reaches = points_for("place", place, count), amounts_for("reach", reach, count)
        if (is_made := ~np.isnan(places[:, 0]) & (reaches > 0)).any():
            self._noises.append((places[is_made], reaches[is_made]))

    def forget(self, *, observers: ArrayLike = (), targets: ArrayLike = ()) -> None:
        """Clear all that `observers` know, and all that anyone knows of `targets`. Give rows or masks."""
        who, whom = Selection(observers, self._observers).rows, Selection(targets, self._targets).rows
        tracks = self._tracks
        self._tracks = tracks[~(np.isin(tracks["observer"], who) | np.isin(tracks["target"], whom))]
        self._heard[who], self._heard_age[who] = math.nan, math.inf

    def step(
        self,
        dt: float,
        positions: ArrayLike,
        headings: ArrayLike,
        targets: ArrayLike,
        *,
        visibility: ArrayLike = 1.0,
    ) -> None:
        """Look and listen, `dt` game seconds after the last step.

        `positions` and `headings` are the observers'. A heading is a vector of any length. An observer at
        NaN senses nothing and forgets everything; a target at NaN cannot be seen. Each target's `visibility`
        multiplies the distance from which it can be seen: 0.5 for sneaking, say, or 0 for hidden.
        """
        factors = amounts_for("visibility", visibility, self._targets)
        frame = Frame(
            checked_dt(dt),
            points_for("positions", positions, self._observers),
            directions_for("headings", headings, self._observers),
            points_for("targets", targets, self._targets),
            factors,
            float(factors.max(initial=0.0)),
        )
        is_present = ~np.isnan(frame.positions[:, 0])
        if (np.isnan(frame.headings[:, 0]) & is_present).any():
            raise InputError("A heading is a direction, such as (1, 0). It cannot be zero or NaN.")
        self._look(frame)
        self._listen(frame, is_present)

    def _look(self, frame: Frame) -> None:
        farthest = float(self._eyesight.sight.max(initial=0.0)) * frame.most_visible
        grid = new_spatial_hash(self._targets, farthest or 1.0)
        while True:
            track_of, tracks = np.full(self._targets, NO_TRACK, np.int64), table(Track, self._room)
            arguments = tables_of(self._map), self._eyesight, frame, grid, track_of, self._tracks, tracks
            if (count := specialised(update_tracks, *arguments)(*arguments)) != OUT_OF_ROOM:
                self._tracks = columns(tracks)[:count]
                return
            self._room *= 2

    def _listen(self, frame: Frame, is_present: Bools) -> None:
        self._heard_age += frame.dt
        is_forgotten = (self._heard_age > self._eyesight.memory) | ~is_present
        self._heard[is_forgotten], self._heard_age[is_forgotten] = math.nan, math.inf
        noises, self._noises = self._noises, []
        if noises and is_present.any():
            places, reaches = (np.concatenate(parts) for parts in zip(*noises, strict=True))
            rows = np.flatnonzero(is_present)
            hearers, noise = loudest_noises(
                self._map, frame.positions[rows], places, reaches, self._through_walls
            )
            self._heard[rows[hearers]], self._heard_age[rows[hearers]] = places[noise], 0.0

    def _nearest_tracks(self) -> Any:
        """For each observer that perceives any target, the track of the nearest."""
        tracks = self._tracks[self._tracks["is_perceived"]]
        tracks = tracks[np.lexsort((tracks["target"], tracks["distance"], tracks["observer"]))]
        return tracks[np.diff(tracks["observer"], prepend=-1) != 0]

    def _places(self, tracks: Any) -> Floats:
        places = np.full((self._observers, self._targets, 2), math.nan)
        for axis, name in enumerate("xy"):
            places[tracks["observer"], tracks["target"], axis] = tracks[name]
        return places

    def _by_pair(self, name: str, missing: float) -> Floats:
        values = np.full((self._observers, self._targets), missing)
        values[self._tracks["observer"], self._tracks["target"]] = self._tracks[name]
        return values
