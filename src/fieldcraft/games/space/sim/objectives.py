"""Shield generators, capturing upgrade points, and deciding when the match is over."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY, PLAYING
from fieldcraft.games.space.sim import state
from fieldcraft.games.space.sim.grid import items_near, rows_near
from fieldcraft.games.space.sim.state import Belt, MatchStatus, Rules, Ship, add_event
from fieldcraft.games.space.sim.vectors import is_within, place_of


@kernel
def repair(belt: Belt, rules: Rules, me: Ship, tick: int) -> None:
    """Repair a ship that is near a generator, unless it is under fire: otherwise it could never be killed."""
    if tick < me.shot_until or me.shield == me.full_shield:
        return
    here = place_of(me)
    for row in rows_near(belt.generator_grid, here, state.LANDMARK_RANGE):
        for index in items_near(belt.generator_grid, row, here, state.LANDMARK_RANGE):
            if is_within(place_of(belt.generators[index]), here, state.LANDMARK_RANGE):
                me.shield = min(me.shield + rules.repair, me.full_shield)
                return


@kernel
def visit_points(belt: Belt, ships: Table[Ship], me: Ship) -> None:
    """Mark the upgrade points that a ship is at, for `update_captures`."""
    here = place_of(me)
    for row in rows_near(belt.point_grid, here, state.LANDMARK_RANGE):
        for index in items_near(belt.point_grid, row, here, state.LANDMARK_RANGE):
            point = belt.points[index]
            if is_within(place_of(point), here, state.LANDMARK_RANGE):
                point.is_contested |= point.visitor != NOBODY and ships[point.visitor].team != me.team
                point.visitor = me.index


@kernel
def update_captures(status: MatchStatus, belt: Belt, rules: Rules, ships: Table[Ship]) -> None:
    """A claim on a point grows while one team is alone there, pauses while contested, and otherwise fades."""
    for index in range(len(belt.points)):
        point = belt.points[index]
        team = NOBODY if point.visitor == NOBODY else ships[point.visitor].team
        if point.is_contested:
            pass
        elif team == NOBODY or team == point.owner:
            point.claim = max(point.claim - 1, 0)
        else:
            point.claimant, point.claim = team, point.claim + 1 if team == point.claimant else 1
            if point.claim >= rules.capture_time:
                if point.owner != NOBODY:
                    status.teams[point.owner].points -= 1
                point.owner, point.claim = team, 0
                status.teams[team].points += 1
                status.teams[team].captures += 1
                add_event(status, state.CAPTURE, point.visitor, NOBODY, index)
        point.visitor, point.is_contested = NOBODY, False


@kernel
def end_tick(status: MatchStatus, rules: Rules, points: int) -> None:
    """Count the tick, score the points that are held, and end the match if it is over."""
    progress = status.progress[0]
    progress.tick += 1
    standing, survivor = 0, NOBODY
    for number in range(len(status.teams)):
        team = status.teams[number]
        team.point_ticks += team.points
        team.is_out |= rules.victory == state.BY_KNOCKOUT and team.points == 0
        if not team.is_out:
            standing, survivor = standing + 1, number
        if rules.victory == state.BY_POINTS and team.points == points:
            progress.ending, progress.winner = state.CONQUEST, number
    if standing == 1:
        progress.ending, progress.winner = state.LAST_STANDING, survivor
    if progress.ending == PLAYING and progress.tick >= rules.time_limit:
        progress.ending = state.TIME_UP
    if progress.ending != PLAYING or progress.tick % rules.sample_period == 0:
        _take_sample(status)


@kernel
def _take_sample(status: MatchStatus) -> None:
    progress = status.progress[0]
    for number in range(len(status.teams)):
        team, sample = status.teams[number], status.samples[progress.samples][number]
        sample.tick = progress.tick
        sample.kills, sample.deaths, sample.points = team.kills, team.deaths, team.points
    progress.samples += 1
