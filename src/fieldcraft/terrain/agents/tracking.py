"""Sight and memory: a track for each target that an observer sees, is aware of or remembers."""

import math
from typing import NamedTuple

from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Floats, Ints, Table
from fieldcraft.core.tactics.sight import sees
from fieldcraft.core.tactics.tables import TacticalTables
from fieldcraft.terrain.agents import spatial_hash
from fieldcraft.terrain.agents.body import in_view_cone
from fieldcraft.terrain.agents.spatial_hash import SpatialHash

NO_TRACK = -1
OUT_OF_ROOM = -1

_FULL = 1 - 1e-9  # awareness; so that steps which add up to the notice time are not cut short by rounding


class Track:
    """What one observer knows of one target."""

    observer: int
    target: int
    awareness: float  # 0 to 1
    is_noticed: bool  # whether awareness has reached 1, and has not since faded to 0
    is_perceived: bool  # whether the target is noticed and in view
    distance: float  # when it was last in view
    x: float  # where it was last perceived; NaN if it never was, or has been forgotten
    y: float
    age: float  # seconds since then, or infinity


class Eyesight(NamedTuple):
    """How the observers see and remember. `Perception` describes the fields."""

    sight: Floats  # by observer
    view_cos: Floats  # by observer: the cosine of half the field of view
    close_range: float
    notice_time: float
    fade_time: float
    memory: float


class Frame(NamedTuple):
    """What the game reports in one step. A missing position is NaN."""

    dt: float
    positions: Floats  # [observer, xy]
    headings: Floats  # [observer, xy]: unit vectors
    targets: Floats  # [target, xy]
    visibility: Floats  # by target
    most_visible: float


@entry_point
def update_tracks(
    tables: TacticalTables,
    eyesight: Eyesight,
    frame: Frame,
    grid: SpatialHash,
    track_of: Ints,
    old: Table[Track],
    new: Table[Track],
) -> int:
    """Write to `new` what follows from `old`. Returns how many tracks there are, or OUT_OF_ROOM.

    Both tables are sorted by observer. `track_of` is scratch, with NO_TRACK for each target.
    """
    spatial_hash.clear(grid)
    for target in range(len(frame.targets)):
        if not math.isnan(frame.targets[target, 0]):
            spatial_hash.insert(grid, target, frame.targets[target, 0], frame.targets[target, 1])
    read = count = 0
    for observer in range(len(frame.positions)):
        first_old = read
        while read < len(old) and old[read].observer == observer:
            read += 1
        x, y = frame.positions[observer, 0], frame.positions[observer, 1]
        if math.isnan(x):
            continue
        near = spatial_hash.find_near(grid, x, y, eyesight.sight[observer] * frame.most_visible)
        if count + near + read - first_old > len(new):
            return OUT_OF_ROOM
        for index in range(first_old, read):
            track_of[old[index].target] = index
        for found in range(near):
            target = grid.found[found]
            if _is_in_view(tables, eyesight, frame, observer, target):
                if track_of[target] == NO_TRACK:
                    _start(new[count], observer, target)
                else:
                    new[count] = old[track_of[target]]
                    track_of[target] = NO_TRACK
                _watch(eyesight, frame, new[count])
                count += 1
        for index in range(first_old, read):
            if track_of[old[index].target] != NO_TRACK:
                track_of[old[index].target] = NO_TRACK
                new[count] = old[index]
                _fade(eyesight, frame.dt, new[count])
                count += int(new[count].awareness > 0 or new[count].age < math.inf)
    return count


@kernel
def _is_in_view(tables: TacticalTables, eyesight: Eyesight, frame: Frame, observer: int, target: int) -> bool:
    x, y = frame.positions[observer, 0], frame.positions[observer, 1]
    target_x, target_y = frame.targets[target, 0], frame.targets[target, 1]
    dx, dy = target_x - x, target_y - y
    distance = length(dx, dy)
    ahead = max(-distance, dx * frame.headings[observer, 0] + dy * frame.headings[observer, 1])
    sight = eyesight.sight[observer] * frame.visibility[target]
    is_in_cone = in_view_cone(ahead, distance, sight, eyesight.view_cos[observer], eyesight.close_range)
    return is_in_cone and sight > 0 and sees(tables, x, y, target_x, target_y)


@kernel
def _start(track: Track, observer: int, target: int) -> None:
    track.observer = observer
    track.target = target
    track.awareness = 0.0
    track.is_noticed = False
    track.x = track.y = math.nan
    track.age = math.inf


@kernel
def _watch(eyesight: Eyesight, frame: Frame, track: Track) -> None:
    """Raise the awareness of a target in view. The time to notice it is in proportion to its distance."""
    x, y = frame.targets[track.target, 0], frame.targets[track.target, 1]
    track.distance = length(x - frame.positions[track.observer, 0], y - frame.positions[track.observer, 1])
    sight = eyesight.sight[track.observer] * frame.visibility[track.target]
    needed = eyesight.notice_time * track.distance / sight
    track.awareness += frame.dt / needed if needed > 0 else 1.0
    if track.awareness >= _FULL:
        track.awareness = 1.0
        track.is_noticed = True
    track.is_perceived = track.is_noticed
    if track.is_perceived:
        track.x, track.y = x, y
        track.age = 0.0
    else:
        _grow_old(eyesight, frame.dt, track)


@kernel
def _fade(eyesight: Eyesight, dt: float, track: Track) -> None:
    """Lower the awareness of a target that is out of view."""
    track.awareness = max(track.awareness - dt / eyesight.fade_time, 0.0) if eyesight.fade_time > 0 else 0.0
    track.is_noticed &= track.awareness > 0
    track.is_perceived = False
    _grow_old(eyesight, dt, track)


@kernel
def _grow_old(eyesight: Eyesight, dt: float, track: Track) -> None:
    track.age += dt
    if track.age > eyesight.memory:
        track.x = track.y = math.nan
        track.age = math.inf
