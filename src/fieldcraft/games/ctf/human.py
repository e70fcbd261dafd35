"""A person as the controller of one bot, which walks, turns, sees and shoots by the usual rules."""

import math

import numpy as np

from fieldcraft.core.geometry import length, unit
from fieldcraft.core.tables import columns
from fieldcraft.games.ctf.sim.perception import can_see, visible_range
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.kit import human
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.terrain.nav_grid import NavGrid

_SIGHTS_COS = 0.94  # an enemy within 20 degrees of the aim is in the sights
_CLASSIC_GOAL = "Carry the flag to your base, or kill every enemy. If time runs out, it is a draw."
_TWO_FLAGS_GOAL = "Carry their flag to your base. The team with more captures at the end wins."
_WALK = human.KeyBinding("walk", ("ShiftLeft", "ShiftRight"), "Walk ready, in silence, instead of running")


class CtfHumanController(human.HumanController):
    """Turns a person's keys and mouse into one bot's movement, look direction and fire target."""

    aiming: human.Aiming = "point"
    controls: tuple[human.KeyBinding, ...] = (
        human.KeyBinding("up", ("KeyW", "ArrowUp"), "Walk up"),
        human.KeyBinding("down", ("KeyS", "ArrowDown"), "Walk down"),
        human.KeyBinding("left", ("KeyA", "ArrowLeft"), "Walk left"),
        human.KeyBinding("right", ("KeyD", "ArrowRight"), "Walk right"),
        human.KeyBinding("fire", (human.MOUSE_BUTTON, "Space"), "Shoot at the enemy in your sights"),
    )

    def __init__(self, world: World, grid: NavGrid, index: int, y_up: bool) -> None:
        self._world, self._grid, self._me = world, grid, world.bots[index]
        self._flag = world.flags[world.teams[self._me.team].flag]  # the one that it may carry
        self._has_two_flags = len(world.flags) == 2
        if self._has_two_flags:
            self.controls = (*self.controls, _WALK)
        self._y_axis = ("down", "up") if y_up else ("up", "down")

    def apply_input(self, human_input: human.HumanInput) -> None:
        me, rules, level = self._me, self._world.rules[0], self._world.level
        pace = float(level.ground[int(me.y) * level.clearance.shape[1] + int(me.x)].pace)
        me.move_x, me.move_y = unit(human_input.axis("left", "right"), human_input.axis(*self._y_axis))
        me.max_step = rules.speed * pace * (rules.carrier_speed if self._has_flag() else 1.0)
        me.walks_ready = "walk" in human_input.held
        me.max_step *= rules.walk_speed if me.walks_ready else 1.0
        if human_input.aim is None:
            me.look_x, me.look_y = me.move_x, me.move_y
        else:
            x, y = self._grid.to_grid(np.array(human_input.aim)).tolist()
            me.look_x, me.look_y = unit(x - me.x, y - me.y)
        me.fire_target = self._in_sights() if "fire" in human_input.held else NOBODY

    def hud(self) -> human.Hud:
        me, rules, progress = self._me, self._world.rules[0], self._world.progress[0]
        allies, enemies = (self._world.teams[team].alive for team in (me.team, 1 - me.team))
        loaded = rules.reload - max(me.ready_at - progress.tick, 0)
        minutes, seconds = divmod((rules.time_limit - progress.tick) // TICKS_PER_SECOND, 60)
        target = self._in_sights() if me.alive else NOBODY
        bots = columns(self._world.bots)
        unseen = np.flatnonzero(bots["alive"] & (bots["team"] != me.team) & ~bots["is_seen"]).tolist()
        living = np.flatnonzero(bots["alive"] & (bots["team"] == me.team)).tolist()
        gauges: tuple[human.Gauge, ...] = (
            human.Gauge("Health", float(me.health), 1.0),
            human.Gauge("Weapon", float(loaded / rules.reload), 1.0),
        )
        facts: tuple[tuple[str, str], ...] = (
            ("Standing", f"{allies} against {enemies}"),
            ("Time left", f"{minutes}:{seconds:02}"),
        )
        if self._has_two_flags:
            tables = self._world.two_flags
            ours, theirs = (tables.teams[team].captures for team in (me.team, 1 - me.team))
            readiness = 1 - tables.bots[me.index].aim_left / tables.rules[0].aim_running
            gauges += (human.Gauge("Aim", max(float(readiness), 0.0), 1.0),)
            facts = (("Captures", f"{ours} to {theirs}"), *facts)
        return human.Hud(
            alive=bool(me.alive),
            gauges=gauges,
            goal=_TWO_FLAGS_GOAL if self._has_two_flags else _CLASSIC_GOAL,
            facts=facts,
            notice=self._notice(),
            target=None if target == NOBODY else target,
            hidden=tuple(index for index in unseen if index != target),
            waypoint=self._waypoint(),
            stand_in=None if me.alive else next(iter(living), None),
        )

    def _has_flag(self) -> bool:
        return self._flag.carrier == self._me.index

    def _in_sights(self) -> int:
        """The visible enemy in weapon range that is most nearly straight ahead, or NOBODY."""
        me, rules, blockers = self._me, self._world.rules[0], self._world.level.sight
        enemies = self._world.teams[1 - me.team]
        best, straightest = NOBODY, _SIGHTS_COS
        for index in range(enemies.first, enemies.end):
            other = self._world.bots[index]
            x, y = unit(other.x - me.x, other.y - me.y)
            ahead = x * me.face_x + y * me.face_y
            is_in_range = other.alive and length(other.x - me.x, other.y - me.y) <= rules.weapon_range
            is_better = is_in_range and ahead >= straightest
            if is_better and can_see(rules, blockers, me, other.x, other.y, visible_range(rules, other)):
                best, straightest = index, ahead
        return best

    def _waypoint(self) -> tuple[str, tuple[float, ...]] | None:
        team = self._world.teams[self._me.team]
        if not (self._me.alive and team.knows_flag):
            return None
        place = (team.base_x, team.base_y) if self._has_flag() else (self._flag.x, self._flag.y)
        return "Base" if self._has_flag() else "Flag", tuple(self._grid.to_level(np.array(place)).tolist())

    def _notice(self) -> str:
        world, me = self._world, self._me
        if not me.alive and self._has_two_flags:
            period = world.rules[0].wave_period
            return f"You return in {math.ceil(-world.progress[0].tick % period / TICKS_PER_SECOND)} s."
        if not me.alive:
            return "You are out. Your team plays on."
        if self._has_flag():
            return "You have the flag. Take it to your base."
        carriers = {world.bots[flag.carrier].team for flag in world.flags if flag.carrier != NOBODY}
        if 1 - me.team in carriers:
            return f"They have {'your' if self._has_two_flags else 'the'} flag. Stop them."
        return "Your team has the flag. Cover its carrier." if carriers else ""
