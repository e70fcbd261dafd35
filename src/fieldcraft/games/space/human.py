"""A person at the controls of a ship: the keys of Wulffert's section 2.1, and the heads-up display."""

import math

import numpy as np

from fieldcraft.core.tables import Bools, Floats, columns
from fieldcraft.games.kit import human
from fieldcraft.games.kit.human import Gauge, Hud, HumanController, HumanInput, KeyBinding
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.sim.combat import is_drained
from fieldcraft.games.space.sim.state import World, heading_of
from fieldcraft.games.space.sim.vectors import place_of

_DEAD_ZONE = 0.04  # of the stick's travel, so that a hand at rest flies straight
_LOW_SHIELD = 0.3  # as a share of a full shield


class SpaceHumanController(HumanController):
    """Flies one ship from a person's keys and stick."""

    aiming: human.Aiming = "stick"
    controls = (
        KeyBinding("forward", ("KeyW", "ArrowUp"), "Accelerate"),
        KeyBinding("back", ("KeyS", "ArrowDown"), "Reverse"),
        KeyBinding("left", ("KeyA", "ArrowLeft"), "Slide left"),
        KeyBinding("right", ("KeyD", "ArrowRight"), "Slide right"),
        KeyBinding("boost", ("Space",), "Boost"),
        KeyBinding("fire", (human.MOUSE_BUTTON,), "Fire"),
        KeyBinding("lock", ("KeyE",), "Lock on an enemy ahead, or let go"),
    )

    def __init__(self, world: World, index: int) -> None:
        self._world, self._me = world, world.ships[index]
        self._locked_lives = (0, 0)  # of this ship and its target; a lock ends when either dies

    def apply_input(self, human_input: HumanInput) -> None:
        me = self._me
        me.accelerate, me.slide = human_input.axis("back", "forward"), human_input.axis("left", "right")
        me.boost, me.fire = "boost" in human_input.held, "fire" in human_input.held
        me.steer_right, me.steer_up = map(_stick_response, human_input.aim or (0.0, 0.0))
        me.lock = self._target()
        if "lock" in human_input.pressed:
            me.lock = self._most_nearly_ahead() if me.lock == NOBODY else NOBODY
            self._locked_lives = me.life, self._world.ships[me.lock].life

    def hud(self) -> Hud:
        me, rules, teams = self._me, self._world.rules[0], self._world.status.teams
        ticks_left = rules.time_limit - self._world.status.progress[0].tick
        minutes, seconds = divmod(ticks_left // TICKS_PER_SECOND, 60)
        best_rival = np.delete(columns(teams)["kills"], me.team).max()
        target = self._target()
        return Hud(
            alive=bool(me.alive),
            gauges=(
                Gauge("Health", float(max(me.shield, 0.0)), float(me.full_shield)),
                Gauge("Energy", float(me.energy), float(me.full_energy)),
            ),
            facts=(
                ("Upgrades", f"+{me.full_shield - 1:.0%}"),
                ("Points held", f"{teams[me.team].points} of {len(self._world.belt.points)}"),
                ("Enemies near", str((self._enemies() & self._in_vision()).sum())),
                ("Kills", f"{teams[me.team].kills} to {best_rival}"),
                ("Time left", f"{minutes}:{seconds:02}"),
            ),
            notice=self._notice(),
            target=None if target == NOBODY else target,
            hidden=tuple(np.flatnonzero(self._enemies() & ~self._in_vision()).tolist()),
        )

    def _target(self) -> int:
        me, other = self._me, self._world.ships[self._me.lock]
        holds = me.lock != NOBODY and other.alive and (me.life, other.life) == self._locked_lives
        return int(me.lock) if holds else NOBODY

    def _most_nearly_ahead(self) -> int:
        """The enemy in vision that is closest to the nose. The engine drops a lock on one not in view."""
        seen = np.flatnonzero(self._enemies() & self._in_vision())
        if not len(seen):
            return NOBODY
        offsets = self._offsets()[seen]
        return int(seen[np.argmax(offsets @ heading_of(self._me) / np.linalg.norm(offsets, axis=1))])

    def _enemies(self) -> Bools:
        ships = columns(self._world.ships)
        return np.asarray(ships["alive"] & (ships["team"] != self._me.team))

    def _in_vision(self) -> Bools:
        return np.asarray(np.linalg.norm(self._offsets(), axis=1) <= self._me.view_radius)

    def _offsets(self) -> Floats:
        ships = columns(self._world.ships)
        return np.asarray(np.column_stack([ships["x"], ships["y"], ships["z"]]) - place_of(self._me))

    def _notice(self) -> str:
        me = self._me
        if not me.alive:
            is_out = self._world.status.teams[me.team].is_out
            return "Your team is out." if is_out else "Waiting to launch."
        if me.safe_until > self._world.status.progress[0].tick:
            return "A new ship: nothing can hurt you for a moment."
        if me.shield < _LOW_SHIELD * me.full_shield:
            return "Health is low. Find a shield generator."
        if is_drained(self._world.rules[0], me):
            return "No energy. It returns while you neither fire nor boost."
        return ""


def _stick_response(tilt: float) -> float:
    """The steering for a stick's tilt: gentle near the middle, for aiming, and full at the edge."""
    travel = min(max(abs(tilt) - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE), 1.0)
    return math.copysign(travel * math.sqrt(travel), tilt)
