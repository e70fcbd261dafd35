"""The public face of the tactical map."""

import math
import pathlib
import threading
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, write_atomically
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Floats, columns
from fieldcraft.core.tactics.searches import Searches, forget_searches, new_searches
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalTables
from fieldcraft.maps.level import Level
from fieldcraft.terrain.geometry import as_point_pairs, as_points, reshape_result
from fieldcraft.terrain.paths.navigator import Area, Navigator, Path
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.tactical import batches
from fieldcraft.terrain.tactical.baking import DoorOutlines, bake, close_doors, free_spaces
from fieldcraft.terrain.tactical.file_format import TacticsFile, write_tactics
from fieldcraft.terrain.tactical.named_doors import Doors, bake_doors

if TYPE_CHECKING:
    from fieldcraft.core.report.rows import Rows

DEFAULT_CAUTION = 4.0  # a step in a threat's sight costs as much as five hidden steps

_SPOT_COLUMNS = ("x", "y", "width", "curvature", "clearance", "exposure", "traffic")


class BakedTerrain:
    """The tables of a terrain with every door open, which all its tactical maps of one spacing share."""

    def __init__(self, pipeline: Pipeline, spacing: float | None) -> None:
        self.pipeline = pipeline
        self.tables = bake(pipeline, spacing)

    def __reduce__(self) -> tuple[Any, ...]:
        """Typed tables cannot be pickled, so they are baked again, which gives the same tables."""
        return _bake_again, (self.pipeline.level, self.pipeline.radius, self.tables.spacing)


class TacticalMap:
    """Sight, walking distances and hidden paths on a terrain, from `Terrain.tactical_map` or a file.

    Bots' queries choose among its `spots`. Each function of places takes points and returns a Python value,
    or takes arrays of shape (..., 2) and returns an array; a single point pairs with each of many. Closing a
    door affects only this map. Several threads may use it at once.
    """

    def __init__(self, baked: BakedTerrain) -> None:
        self._baked = baked
        self._tables = baked.tables  # replaced, never changed, when a door opens or closes
        self._navigator = Navigator(baked.pipeline.navigation)  # keeps the closed doors
        self._lock = threading.RLock()

    def __copy__(self) -> Self:
        """A copy shares the tables, and has its own doors, which start as this map's are."""
        twin = type(self)(self._baked)
        with self._lock:
            twin._tables, twin._navigator = self._tables, copy(self._navigator)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return copy(self)

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            return type(self), (self._baked,), tuple(self._navigator._blocked)

    def __setstate__(self, areas: Iterable[Area]) -> None:
        for area in areas:
            self._navigator.block(area)
        self._update_tables()

    def __repr__(self) -> str:
        name = self._baked.pipeline.level.name
        return f"<TacticalMap of {name!r}: spots={len(self._tables.spots)}, spacing={self.spacing:g}>"

    def _repr_html_(self) -> str | None:
        from fieldcraft.core.report.summary import as_html
        from fieldcraft.maps.picture import level_picture  # Matplotlib is slow to import

        level = self._baked.pipeline.level
        headline = f"{level.name}: {len(self._tables.spots):,} spots, {self.spacing:.3g} apart on open ground"
        return as_html([headline, level_picture(level, f"The spots of {level.name}", self.spots)])

    def rows(self) -> "Rows":
        """Flat rows for `pandas.DataFrame`: each of `spots`, with its width, exposure and other measures."""
        from fieldcraft.core.report.rows import columns_to_rows, flat_rows

        spots = columns(self._tables.spots)
        return flat_rows(columns_to_rows({name: spots[name].tolist() for name in _SPOT_COLUMNS}))

    @property
    def spots(self) -> Floats:
        """The places among which queries choose, as an array of shape (n, 2). The body fits at each."""
        spots = columns(self._tables.spots)
        return np.column_stack([spots["x"], spots["y"]])

    @property
    def spacing(self) -> float:
        """The distance between neighbouring spots on open ground."""
        return self._tables.spacing

    @property
    def radius(self) -> float:
        """The radius of the agent's body, which is the terrain's."""
        return self._baked.pipeline.radius

    @property
    def doors(self) -> tuple[str, ...]:
        """The names of the doors of a map from `load_tactical_map`. Other maps have none."""
        return ()

    def sees(self, a: ArrayLike, b: ArrayLike) -> Any:
        """Whether no wall or closed door lies between `a` and `b`. Sight crosses see-through ground."""
        return _plain(self._ask(batches.answer_sees, bool, a, b))

    def walk(self, a: ArrayLike, b: ArrayLike) -> Any:
        """The walking distance from `a` to `b`, weighted by the ground's travel cost. Infinite if cut off.

        It is quickest with one `a` and many `b`.
        """
        return _plain(self._ask(batches.answer_walk, float, a, b))

    def overlooks(self, place: ArrayLike, a: ArrayLike, b: ArrayLike) -> Any:
        """The share, 0 to 1, of the shortest route from `a` to `b` that the spot nearest to `place` sees."""
        return _plain(self._ask(batches.answer_overlooks, float, place, a, b))

    def detour(self, place: ArrayLike, a: ArrayLike, b: ArrayLike) -> Any:
        """How much longer the walk from `a` to `b` becomes by way of `place`. Infinite if any is cut off."""
        _stacked(place, a, b)
        with self._lock:
            there, back, direct = (self.walk(*ends) for ends in ((a, place), (b, place), (a, b)))
        is_cut_off = np.isinf(direct)
        return _plain(np.where(is_cut_off, math.inf, there + back - np.where(is_cut_off, 0, direct)))

    def angle(self, at: ArrayLike, a: ArrayLike, b: ArrayLike) -> Any:
        """The angle at `at` between `a` and `b`, from 0 to 180 degrees. It is 0 if either of them is `at`."""
        places = _stacked(at, a, b) / 2  # so that no difference overflows
        arms = places[..., 1:, :] - places[..., :1, :]
        headings = np.degrees(np.arctan2(arms[..., 1], arms[..., 0]))
        turn = np.abs(headings[..., 0] - headings[..., 1])
        return _plain(np.where(arms.any(axis=-1).all(axis=-1), np.minimum(turn, 360 - turn), 0.0))

    def vantage(self, cover: ArrayLike, threat: ArrayLike) -> Floats:
        """The spot that sees `threat` and is the shortest walk from `cover`, within 2.5 spacings, or NaN."""
        found = self._ask(batches.answer_vantage, np.int64, cover, threat)
        spots = columns(self._tables.spots)
        points = np.stack([spots["x"][found], spots["y"][found]], axis=-1)
        return np.where(found[..., None] == NO_SPOT, math.nan, points)

    def width(self, place: ArrayLike) -> Any:
        """`Terrain.width` at the spot nearest to `place`."""
        return self._measure("width", place)

    def curvature(self, place: ArrayLike) -> Any:
        """`Terrain.curvature` at the spot nearest to `place`."""
        return self._measure("curvature", place)

    def clearance(self, place: ArrayLike) -> Any:
        """`Terrain.clearance` at the spot nearest to `place`."""
        return self._measure("clearance", place)

    def exposure(self, place: ArrayLike) -> Any:
        """`Terrain.exposure` at the spot nearest to `place`."""
        return self._measure("exposure", place)

    def traffic(self, place: ArrayLike) -> Any:
        """`Terrain.traffic` at the spot nearest to `place`."""
        return self._measure("traffic", place)

    def block(self, area: Area | str) -> None:
        """Close a door: neither walks nor sight cross `area`, which is as for `Navigator.block`.

        A map from `load_tactical_map` takes one of the names in `doors` instead.
        """
        self._change_door(self._navigator.block, area)

    def unblock(self, area: Area | str) -> None:
        """Open a door. `area` must be the same area, or name, that was given to `block`."""
        self._change_door(self._navigator.unblock, area)

    def save(self, path: FileName, *, doors: Doors = ()) -> None:
        """Write a `.tactics` file, with every door open, for `load_tactical_map` or for another language.

        `doors` are those that the loaded map can close: a dict from names to areas, or a list of the names,
        classes or ids of the level's markers.
        """
        write_atomically(pathlib.Path(path), write_tactics(self._contents(doors)))

    def path(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        avoid: Iterable[ArrayLike | None] = (),
        caution: float = DEFAULT_CAUTION,
    ) -> Any:
        """A `Path` that prefers ground which the threats in `avoid` cannot see, or None if there is none.

        Each unit of length that a threat sees costs `caution` more, and the path is never more exposed than
        the shortest. A threat that is None or NaN is skipped. An end at which the body does not fit is moved
        to the nearest place where it does. Arrays of starts and goals give a list.
        """
        if not (isinstance(caution, Real) and 0 <= caution < math.inf):
            raise InputError(f"The caution must be a number, zero or more, not {caution!r}.")
        ends, threats = as_point_pairs(start, goal), _as_threats(avoid)
        if ends.ndim > 3:
            raise InputError("Give the starts and the goals as arrays of shape (n, 2).")
        with self._lock:
            if ends.ndim == 2:
                return self._path(ends, threats, float(caution))
            return [self._path(pair, threats, float(caution)) for pair in ends]

    @cached_property
    def _searches(self) -> Searches:
        return new_searches(self._tables)

    def _contents(self, doors: Doors) -> TacticsFile:
        return TacticsFile(self.radius, self._baked.tables, bake_doors(self._baked.pipeline, doors))

    def _path(self, ends: Floats, threats: Floats, caution: float) -> Path | None:
        shortest: Path | None = self._navigator.path(*ends)
        if shortest is None:
            ends = self._navigator.nearest_floor(ends)
            shortest = self._navigator.path(*ends) if np.isfinite(ends).all() else None
        if shortest is None or len(threats) == 0:
            return shortest
        points = np.empty((len(self._searches.corners), 2))
        question = np.ascontiguousarray(shortest.points), threats, caution
        count = _call(batches.improve_on_shortest, self._tables, self._searches, *question, points)
        return replace(shortest, points=points[:count].copy()) if count else shortest

    def _ask(self, answer: Callable[..., None], kind: type, *places: ArrayLike) -> NDArray[Any]:
        """Call one of the entry points in `batches`. The answers have the shape of the places, less xy."""
        stacked = _stacked(*places)
        questions = np.ascontiguousarray(stacked.reshape(-1, len(places), 2))
        answers: NDArray[Any] = np.empty(len(questions), kind)
        with self._lock:
            _call(answer, self._tables, self._searches, questions, answers)
        return answers.reshape(stacked.shape[:-2])

    def _measure(self, name: str, place: ArrayLike) -> Any:
        nearest = self._ask(batches.answer_nearest_spot, np.int64, place)
        return _plain(np.asarray(columns(self._tables.spots)[name][nearest], float))

    def _change_door(self, change: Callable[[Area], None], area: Area | str) -> None:
        if isinstance(area, str):
            raise InputError("An area is a shape, a marker or a box. Only a map from a file has door names.")
        with self._lock:
            before = len(self._navigator._blocked)
            change(area)
            if len(self._navigator._blocked) != before:
                self._update_tables()

    def _update_tables(self) -> None:
        in_spaces = [self._navigator._doors_in(space).closed for space in free_spaces(self._baked.pipeline)]
        outlines = [DoorOutlines(*(each.walls for each in door)) for door in zip(*in_spaces, strict=True)]
        self._tables = close_doors(self._baked.tables, outlines)
        forget_searches(self._searches)


def tables_of(tactical_map: TacticalMap) -> TacticalTables:
    """A map's tables as its doors now stand. They are a new object after each change of a door."""
    return tactical_map._tables


def _bake_again(level: Level, radius: float, spacing: float) -> BakedTerrain:
    return BakedTerrain(Pipeline(level, radius), spacing)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call an entry point without Numba's check of the tables' types, which is slower than most answers."""
    return specialised(function, *arguments)(*arguments)


def _stacked(*places: ArrayLike) -> Floats:
    """Check a user's points, and pair them up as an array of (..., place, xy)."""
    points = [as_points(place, finite=True) for place in places]
    if all(each.ndim == 1 for each in points):
        return np.array(points)
    try:
        return np.stack(np.broadcast_arrays(*points), axis=-2)
    except ValueError:
        shapes = " and ".join(str(each.shape) for each in points)
        raise InputError(f"Arrays of points of shapes {shapes} do not pair up.") from None


def _plain(answers: NDArray[Any]) -> Any:
    """The answers as they are, or a Python value if there is just one point's."""
    return reshape_result(answers, answers.shape)


def _as_threats(avoid: Iterable[ArrayLike | None]) -> Floats:
    """Check a user's threats, and convert those that are known to an array of (threat, xy)."""
    try:
        known: list[Any] = [threat for threat in avoid if threat is not None]
        threats = np.ascontiguousarray(as_points(known))
    except (TypeError, InputError):
        threats = np.empty(0)
    if threats.ndim != 2:
        raise InputError("Give `avoid` as a list of points, such as [(3, 4)], even for one threat.")
    return threats if np.isfinite(threats).all() else threats[np.isfinite(threats).all(axis=1)]
