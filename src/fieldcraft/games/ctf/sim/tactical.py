"""The phases of a tick that only tactical bots need: what each team remembers, and walking out of sight.

The engine reaches them through a callback, so they are compiled only when such a bot plays.
"""

from typing import NamedTuple

from fieldcraft.brains.vm.evaluator import is_known
from fieldcraft.brains.vm.format import SELF
from fieldcraft.brains.vm.tactics import team_memory
from fieldcraft.brains.vm.tactics.state import Tactics
from fieldcraft.core.geometry import length, unit
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Table
from fieldcraft.core.tactics.hidden_path import find_hidden_path
from fieldcraft.core.tactics.sight import can_walk
from fieldcraft.games.ctf.sim.state import OBSERVE, BotState, CtfProgress, Rules
from fieldcraft.games.ctf.vocabulary import AVOID
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND

MAX_CORNERS = 16  # of a hidden path that are kept; the rest is planned when they are used up

_OBSERVE_EVERY = 3  # ticks, as often as bots look
_CAUTION = 4.0  # a step in the threat's sight costs as much as five hidden steps
_REPLAN_AFTER = TICKS_PER_SECOND // 2  # ticks for which a path stands, whatever has moved
_MOVED = 2.0  # diameters that the goal or the threat must move for the path to be planned again


class TacticalBot:
    """What these phases keep for one bot."""

    is_death_noted: bool
    corners: int  # in its hidden path; 0 if it has none
    next_corner: int
    replan_at: int  # the earliest tick for a new path
    goal_x: float  # for which the path was planned, as is the threat
    goal_y: float
    threat_x: float
    threat_y: float


class TacticalWorld(NamedTuple):
    """The tables of a match that these phases work on."""

    tactics: Tactics
    bots: Table[BotState]
    progress: Table[CtfProgress]
    rules: Table[Rules]
    remembers: Bools  # for each team, whether its bot reads its memory
    extras: Table[TacticalBot]
    paths: Floats  # [bot, corner, xy]
    threat: Floats  # scratch: one row, of x and y


@entry_point
def run_phase(world: TacticalWorld, phase: int, _second: int, _third: int) -> float:
    """Run the phase OBSERVE or STEER."""
    if phase == OBSERVE:
        _observe(world)
    else:
        for me in world.bots:
            _steer(world, me)
    return 0.0


@kernel
def _observe(world: TacticalWorld) -> None:
    """Tell each team where its bots stand, whom they see, whom it has lost, and what ground is in view."""
    tactics, progress = world.tactics, world.progress[0]
    for me in world.bots:
        tactics.pool.values[me.index, SELF], tactics.pool.values[me.index, SELF + 1] = me.x, me.y
    for team in range(2):
        tactics.teams[team].clock = progress.tick / TICKS_PER_SECOND
        if not world.remembers[team]:
            continue
        for me in world.bots:
            if me.team != team and me.alive and me.is_seen:
                team_memory.note_sighting(tactics, team, me.index, me.x, me.y)
            elif not (me.alive or world.extras[me.index].is_death_noted):
                if me.team == team:
                    team_memory.note_loss(tactics, team, me.x, me.y)
                else:
                    team_memory.forget_enemy(tactics, team, me.index)
        team_memory.advance(tactics, team)
        for me in world.bots:
            if me.team == team and me.alive and progress.tick % _OBSERVE_EVERY == 0:
                team_memory.note_view(tactics, team, me.x, me.y, me.face_x, me.face_y)
    for me in world.bots:
        world.extras[me.index].is_death_noted = not me.alive


@kernel
def _steer(world: TacticalWorld, me: BotState) -> None:
    """Set the direction of a bot whose order has a threat to avoid."""
    tactics, extra, path = world.tactics, world.extras[me.index], world.paths[me.index]
    values = tactics.pool.values[me.index]
    me.is_hiding = me.alive and me.order != NOBODY and not me.arrived and is_known(values, AVOID)
    if not me.is_hiding:
        extra.corners = 0
        return
    goal = me if me.target_bot == NOBODY else world.bots[me.target_bot]
    goal_x, goal_y = (me.goal_x, me.goal_y) if me.target_bot == NOBODY else (goal.x, goal.y)
    moved = max(
        length(goal_x - extra.goal_x, goal_y - extra.goal_y),
        length(values[AVOID] - extra.threat_x, values[AVOID + 1] - extra.threat_y),
    )
    corner = min(extra.next_corner, MAX_CORNERS - 1)
    is_stale = moved > _MOVED * world.rules[0].diameter or extra.next_corner == MAX_CORNERS
    is_stale = is_stale or not can_walk(tactics.tables, me.x, me.y, path[corner, 0], path[corner, 1])
    if extra.corners == 0 or (is_stale and world.progress[0].tick >= extra.replan_at):
        extra.goal_x, extra.goal_y = goal_x, goal_y
        extra.threat_x, extra.threat_y = world.threat[0, 0], world.threat[0, 1] = (
            values[AVOID],
            values[AVOID + 1],
        )
        count = find_hidden_path(
            tactics.tables, tactics.searches, me.x, me.y, goal_x, goal_y, world.threat, _CAUTION, path
        )
        extra.corners, extra.next_corner = max(count, 1), 1
        extra.replan_at = world.progress[0].tick + _REPLAN_AFTER
    _follow(world, me, extra, path)


@kernel
def _follow(world: TacticalWorld, me: BotState, extra: TacticalBot, path: Floats) -> None:
    """Head for the next corner. A corner that is near is passed once the one after it can be walked to."""
    rules = world.rules[0]
    while extra.next_corner < extra.corners:
        corner = extra.next_corner
        distance = length(path[corner, 0] - me.x, path[corner, 1] - me.y)
        after = min(corner + 1, extra.corners - 1)
        is_cut = distance < rules.diameter and can_walk(
            world.tactics.tables, me.x, me.y, path[after, 0], path[after, 1]
        )
        if distance > rules.speed / 2 and not is_cut:
            me.hiding_x, me.hiding_y = unit(path[corner, 0] - me.x, path[corner, 1] - me.y)
            return
        extra.next_corner += 1
    me.is_hiding = False  # the usual navigation takes it the rest of the way
