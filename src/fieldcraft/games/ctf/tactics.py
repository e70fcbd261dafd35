"""The tactical map of a baked level, and binding a match to it. Only tactical bots need this module."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from fieldcraft.brains.ir import Program
from fieldcraft.brains.vm.tactics import runtime
from fieldcraft.brains.vm.tactics.state import Member, Tactics
from fieldcraft.brains.vm.tactics.words import GROUND_WORDS, SIGHTING_WORDS
from fieldcraft.core.pointers import Pinned
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, columns, table
from fieldcraft.core.tactics.tables import TacticalTables
from fieldcraft.games.ctf.baked_level import BakedLevel
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.ctf.sim.tactical import MAX_CORNERS, TacticalBot, TacticalWorld, run_phase
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.maps.level import CostRegion, Level
from fieldcraft.terrain.analysis import analyze
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.tactical.spaces import bake_space

_SPACING = 1.5  # diameters between spots, unless that would make too many
_MAX_OPEN_SPOTS = 2500
_MEMORY = 30.0  # seconds for which a team remembers a sighting or a loss
_SHIFT = 0.2, 0.4  # the range of a placebo's shift, as a share of the level; a half could be a symmetry
_MEASURES = ("width", "curvature", "clearance", "exposure", "traffic")


class TacticalBinding(NamedTuple):
    """A world whose callbacks are bound, and what they point at, which must be kept while it is played."""

    world: World
    brains: Pinned[Tactics]
    phases: Pinned[TacticalWorld]

    @property
    def changing(self) -> list[Any]:
        """The tables outside the world that a match changes. Scratch memory affects no result."""
        tactics = self.brains.value
        return [tactics.teams, tactics.enemies, tactics.ground, self.phases.value.extras]


def bake_tactical_tables(baked: BakedLevel, is_placebo: bool) -> TacticalTables:
    """A tactical map of the game's own cells, so that its sight and its walks are the game's.

    Its units are cells. Its measures are the senses of the same names, which a placebo displaces. A
    placebo's sight is false too. Its spots and walks stay true, since a bot must be able to get there.
    """
    tables, rules, cost = baked.tables, baked.rules[0], baked.grid.cost
    standable = tables.clearance > 0
    costs = [
        CostRegion(Level.from_grid(standable & (cost == value)).floor, value)
        for value in np.unique(cost[standable & (cost != 1)]).tolist()
    ]
    level = Level.from_grid(standable, costs=costs, see_through=(tables.sight > 0) & ~standable)
    spacing = max(_SPACING * rules.diameter, math.sqrt(standable.sum() / _MAX_OPEN_SPOTS))
    tactical = analyze(level, radius=float(rules.wall_margin)).tactical_map(float(spacing))._tables
    baked.bake_words(_MEASURES)
    spots = columns(tactical.spots)
    cells = columns(tables.terrain).reshape(standable.shape)[spots["y"].astype(int), spots["x"].astype(int)]
    for measure in _MEASURES:
        spots[measure] = cells[measure]
    return _with_false_sight(tactical, tables.sight > 0) if is_placebo else tactical


def _with_false_sight(tables: TacticalTables, is_clear: Bools) -> TacticalTables:
    """The same map, on which sight is blocked by the outlines of the walls, shifted across the level.

    Solid walls would hold many of the spots, which would then see nothing at all.
    """
    outlines = ndimage.binary_dilation(is_clear, np.ones((3, 3), bool)) & ~is_clear
    random = np.random.RandomState(derive_key("placebo", np.packbits(is_clear).tobytes().hex()) % 2**32)
    shift = (random.uniform(*_SHIFT, 2) * outlines.shape).astype(int)
    level = Level.from_grid(~np.roll(outlines, shift, axis=(0, 1)))
    sight, corners = bake_space(Pipeline(level, 0.0).navigation.sight_space)
    return tables._replace(sight=sight, reflex_corners=corners, sight_bits=tables.sight_bits[:0])


def bind_world(world: World, tables: TacticalTables, programs: Sequence[Program]) -> TacticalBinding:
    """Give a world that has not begun its tactical tables."""
    rules, count = world.rules[0], len(world.bots)
    words = {word for program in programs for word in program.tactical_words}
    speed = rules.speed * TICKS_PER_SECOND if "belief" in words else 0.0
    memory = runtime.memory_rules(speed, rules.sight, 2 * math.degrees(math.acos(rules.view_cos)), _MEMORY)
    members = table(Member, count, team=np.arange(count) >= count // 2)
    teams = runtime.new_team_tables(2, len(tables.spots) if words & GROUND_WORDS else 0)
    brains = runtime.bind(world.bytecode, world.pool, tables, memory, members, teams)
    remembered = GROUND_WORDS | SIGHTING_WORDS
    phases = Pinned(
        TacticalWorld(
            brains.value,
            world.bots,
            world.progress,
            world.rules,
            remembers=np.array([bool(program.tactical_words & remembered) for program in programs]),
            extras=table(TacticalBot, count),
            paths=np.zeros((count, MAX_CORNERS, 2)),
            threat=np.zeros((1, 2)),
        )
    )
    bound = world._replace(bytecode=brains.value.bytecode, tactical_phase=phases.callback(run_phase))
    return TacticalBinding(bound, brains, phases)
