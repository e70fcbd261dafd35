"""A person in a fighter's place. They walk, turn, see and shoot by the same rules as a bot."""

import numpy as np

from fieldcraft.core.geometry import length, unit
from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.perception import can_see, sight_of
from fieldcraft.games.ctf.state import World
from fieldcraft.games.kit.human import (
    MOUSE_BUTTON,
    Aiming,
    Gauge,
    Hud,
    HumanController,
    HumanInput,
    KeyBinding,
)
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.terrain.nav_grid import NavGrid

_SIGHTS_COS = 0.94  # an enemy within 20 degrees of the aim is in the sights


class CtfSeat(HumanController):
    aiming: Aiming = "point"
    controls = (
        KeyBinding("up", ("KeyW", "ArrowUp"), "Walk up"),
        KeyBinding("down", ("KeyS", "ArrowDown"), "Walk down"),
        KeyBinding("left", ("KeyA", "ArrowLeft"), "Walk left"),
        KeyBinding("right", ("KeyD", "ArrowRight"), "Walk right"),
        KeyBinding("fire", (MOUSE_BUTTON, "Space"), "Shoot at the enemy in your sights"),
    )

    def __init__(self, world: World, grid: NavGrid, index: int, y_up: bool) -> None:
        self._world, self._grid, self._me = world, grid, world.bots[index]
        self._y_axis = ("down", "up") if y_up else ("up", "down")

    def apply_input(self, human_input: HumanInput) -> None:
        me, rules, board = self._me, self._world.rules[0], self._world.board
        pace = float(board.ground[int(me.y) * board.legroom.shape[1] + int(me.x)].pace)
        me.way_x, me.way_y = unit(human_input.axis("left", "right"), human_input.axis(*self._y_axis))
        me.stride = rules.speed * pace * (rules.carrier_speed if self._has_flag() else 1.0)
        if human_input.aim is None:
            me.look_x, me.look_y = me.way_x, me.way_y
        else:
            x, y = self._grid.to_grid(np.array(human_input.aim)).tolist()
            me.look_x, me.look_y = unit(x - me.x, y - me.y)
        me.foe = self._in_sights() if "fire" in human_input.held else NOBODY

    def hud(self) -> Hud:
        me, rules, progress = self._me, self._world.rules[0], self._world.progress[0]
        allies, enemies = (self._world.teams[team].alive for team in (me.team, 1 - me.team))
        loaded = rules.reload - max(me.ready_at - progress.tick, 0)
        minutes, seconds = divmod((rules.time_limit - progress.tick) // TICKS_PER_SECOND, 60)
        target = self._in_sights() if me.alive else NOBODY
        bots = columns(self._world.bots)
        unseen = np.flatnonzero(bots["alive"] & (bots["team"] != me.team) & ~bots["is_seen"]).tolist()
        standing = np.flatnonzero(bots["alive"] & (bots["team"] == me.team)).tolist()
        return Hud(
            alive=bool(me.alive),
            gauges=(
                Gauge("Health", float(me.health), 1.0),
                Gauge("Weapon", float(loaded / rules.reload), 1.0),
            ),
            facts=(("Standing", f"{allies} against {enemies}"), ("Time left", f"{minutes}:{seconds:02}")),
            notice=self._notice(),
            target=None if target == NOBODY else target,
            hidden=tuple(index for index in unseen if index != target),
            waypoint=self._waypoint(),
            stand_in=None if me.alive else next(iter(standing), None),
        )

    def _has_flag(self) -> bool:
        return self._world.progress[0].carrier == self._me.index

    def _in_sights(self) -> int:
        """Of the enemies that it can see and reach, the one most nearly ahead."""
        me, rules, walls = self._me, self._world.rules[0], self._world.board.sight
        enemies = self._world.teams[1 - me.team]
        best, straightest = NOBODY, _SIGHTS_COS
        for index in range(enemies.first, enemies.end):
            other = self._world.bots[index]
            x, y = unit(other.x - me.x, other.y - me.y)
            ahead = x * me.face_x + y * me.face_y
            is_in_range = other.alive and length(other.x - me.x, other.y - me.y) <= rules.weapon_range
            is_better = is_in_range and ahead >= straightest
            if is_better and can_see(rules, walls, me, other.x, other.y, sight_of(rules, other)):
                best, straightest = index, ahead
        return best

    def _waypoint(self) -> tuple[str, tuple[float, ...]] | None:
        team, progress = self._world.teams[self._me.team], self._world.progress[0]
        if not (self._me.alive and team.knows_flag):
            return None
        place = (team.base_x, team.base_y) if self._has_flag() else (progress.flag_x, progress.flag_y)
        return "Base" if self._has_flag() else "Flag", tuple(self._grid.to_level(np.array(place)).tolist())

    def _notice(self) -> str:
        carrier = self._world.progress[0].carrier
        if not self._me.alive:
            return "You are out. Your team plays on."
        if carrier == NOBODY:
            return ""
        if self._has_flag():
            return "You have the flag. Take it to your base."
        is_ours = self._world.bots[carrier].team == self._me.team
        return "Your team has the flag. Cover its carrier." if is_ours else "They have the flag. Stop them."
