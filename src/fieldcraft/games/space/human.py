"""A person at the controls of a ship: the keys of Wulffert's section 2.1, and the heads-up display."""

import math
from typing import NamedTuple

import numpy as np

from fieldcraft.core.tables import Bools, Floats, Ints, columns
from fieldcraft.games.kit import human
from fieldcraft.games.kit.human import Gauge, Hud, HumanController, HumanInput, KeyBinding
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.recording import score_of
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.sim.combat import is_drained
from fieldcraft.games.space.sim.state import NOTHING, World, heading_of
from fieldcraft.games.space.sim.vectors import place_of

_DEAD_ZONE = 0.04  # of the stick's travel, so that a hand at rest flies straight
_LOW_SHIELD = 0.3  # as a share of a full shield
_MAX_POINTERS = 5  # to the nearest enemies


class _KnownShips(NamedTuple):
    """The other living ships, as one ship knows of them. Each array has a row for each such ship."""

    ships: Ints
    lives: Ints
    health: Floats
    places: Floats
    velocities: Floats
    distances: Floats
    is_enemy: Bools
    is_in_vision: Bools

    def enemies_in_vision(self) -> Ints:
        """Their rows, nearest first."""
        rows = np.flatnonzero(self.is_enemy & self.is_in_vision)
        return rows[np.argsort(self.distances[rows])]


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

    def __init__(self, world: World, settings: SpaceSettings, index: int) -> None:
        self._world = world
        self._settings = settings
        self._me = world.ships[index]
        self._locked_lives = (0, 0)  # of this ship and its target; a lock ends when either dies

    def apply_input(self, human_input: HumanInput) -> None:
        me = self._me
        me.accelerate, me.slide = human_input.axis("back", "forward"), human_input.axis("left", "right")
        me.boost, me.fire = "boost" in human_input.held, "fire" in human_input.held
        me.steer_right, me.steer_up = map(_stick_response, human_input.aim or (0.0, 0.0))
        known = self._known_ships()
        me.lock = self._target(known)
        if "lock" in human_input.pressed:
            if me.lock == NOBODY:
                self._lock_on_enemy_ahead(known)
            else:
                me.lock = NOBODY

    def hud(self) -> Hud:
        world, me, known = self._world, self._me, self._known_ships()
        ticks_left = world.rules[0].time_limit - world.status.progress[0].tick
        minutes, seconds = divmod(ticks_left // TICKS_PER_SECOND, 60)
        target, enemies = self._target(known), known.enemies_in_vision()
        is_shown = ~known.is_enemy | known.is_in_vision
        is_hidden = columns(world.ships)["alive"].copy()
        is_hidden[[me.index, *known.ships[is_shown]]] = False
        shooters = columns(world.bullets)["shooter"][: world.status.progress[0].bullets]
        pointed_to = enemies[:_MAX_POINTERS] if me.alive else ()
        return Hud(
            alive=bool(me.alive),
            gauges=(
                Gauge("Health", float(max(me.shield, 0.0)), float(me.full_shield)),
                Gauge("Energy", float(me.energy), float(me.full_energy)),
            ),
            goal=_describe_goal(self._settings),
            facts=(
                *self._standing().items(),
                ("Upgrades", f"+{me.full_shield - 1:.0%}"),
                ("Enemies near", str(len(enemies))),
                ("Time left", f"{minutes}:{seconds:02}"),
            ),
            notice=self._notice(),
            target=None if target == NOBODY else target,
            hidden=tuple(np.flatnonzero(is_hidden).tolist()),
            waypoint=self._point_to_take() if me.alive and not len(enemies) else None,
            pointers=tuple((f"{known.distances[row]:.0f} m", int(known.ships[row])) for row in pointed_to),
            beliefs=_beliefs(known, is_shown) if world.rules[0].is_networked else None,
            hidden_bullets=tuple(np.flatnonzero(is_hidden[shooters]).tolist()),
        )

    def _known_ships(self) -> _KnownShips:
        """What a bot in this seat would know: its peer's latest updates, or with no network the truth."""
        world, me, truth = self._world, self._me, columns(self._world.ships)
        if world.rules[0].is_networked:
            states = columns(world.interface.known)[me.index, : world.interface.known_counts[me.index]]
            states = states[(states["health"] > 0) & (states["player"] != me.index)]
            ships, health = states["player"], states["health"]
        else:
            states = truth[truth["alive"] & (truth["index"] != me.index)]
            ships, health = states["index"], states["shield"] / states["full_shield"]
        places = np.column_stack([states[name] for name in ("x", "y", "z")]).astype(float)
        distances = np.linalg.norm(places - place_of(me), axis=1)
        return _KnownShips(
            ships=ships,
            lives=states["life"],
            health=health,
            places=places,
            velocities=np.column_stack([states[name] for name in ("vx", "vy", "vz")]),
            distances=distances,
            is_enemy=truth["team"][ships] != me.team,
            is_in_vision=distances <= me.view_radius,
        )

    def _target(self, known: _KnownShips) -> int:
        """The ship that is locked on, or NOBODY. The engine drops a lock on a ship that is not in view."""
        me, (own_life, its_life) = self._me, self._locked_lives
        holds = me.life == own_life and ((known.ships == me.lock) & (known.lives == its_life)).any()
        return int(me.lock) if holds else NOBODY

    def _lock_on_enemy_ahead(self, known: _KnownShips) -> None:
        """Lock on the enemy in vision that is closest to the nose, if there is one."""
        me, rows = self._me, known.enemies_in_vision()
        if len(rows):
            cosines = (known.places[rows] - place_of(me)) @ heading_of(me) / known.distances[rows]
            row = rows[np.argmax(cosines)]
            me.lock = known.ships[row]
            self._locked_lives = me.life, known.lives[row]

    def _standing(self) -> dict[str, str]:
        """The team's figures against the best rival's, by label. The score that decides comes first."""
        settings, teams, own = self._settings, columns(self._world.status.teams), self._me.team

        def against_best_rival(values: Floats, decimals: int = 0) -> str:
            pair = values[own], np.delete(values, own).max()
            return " to ".join(f"{round(value, decimals) + 0:,.10g}" for value in pair)

        kills = {"Kills": against_best_rival(teams["kills"])}
        if settings.victory == "knockout":
            return {"Points held": against_best_rival(teams["points"])} | kills
        held = {"Points held": f"{teams['points'][own]} of {len(self._world.belt.points)}"}
        if settings.victory == "points":
            return {"Point-seconds": against_best_rival(score_of(teams, settings))} | held | kills
        if settings.death_penalty:
            return {"Score": against_best_rival(score_of(teams, settings), decimals=3)} | kills | held
        return kills | held

    def _point_to_take(self) -> tuple[str, tuple[float, ...]] | None:
        """The nearer of the upgrade points that a bot would sense as freePoint and enemyPoint."""
        me, points = self._me, self._world.belt.points
        places = [place_of(points[index]) for index in (me.free_point, me.enemy_point) if index != NOTHING]
        if not places:
            return None
        return "Point", tuple(map(float, min(places, key=lambda place: math.dist(place, place_of(me)))))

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


def _describe_goal(settings: SpaceSettings) -> str:
    if settings.victory == "knockout":
        return "A team that holds no upgrade point is out. If time runs out, the team with most points wins."
    if settings.victory == "points":
        return "Each upgrade point held scores 1 a second. Win with the highest score, or by holding all."
    if settings.death_penalty:
        return f"A kill scores 1 and a death costs {settings.death_penalty:g}. The highest score wins."
    return "The team with most kills wins."


def _beliefs(known: _KnownShips, is_shown: Bools) -> dict[int, dict[str, float]]:
    """`Hud.beliefs`. An update has no heading, so a ship that is moving is drawn facing its way."""
    beliefs = {}
    for row in np.flatnonzero(is_shown):
        state = {"alive": 1, "life": known.lives[row], "health": known.health[row]}
        state.update(zip(("x", "y", "z"), known.places[row], strict=True))
        if speed := math.hypot(*known.velocities[row]):
            state.update(
                zip(("heading_x", "heading_y", "heading_z"), known.velocities[row] / speed, strict=True)
            )
        beliefs[int(known.ships[row])] = {name: round(float(value), 3) for name, value in state.items()}
    return beliefs


def _stick_response(tilt: float) -> float:
    """The steering for a stick's tilt: gentle near the middle, for aiming, and full at the edge."""
    travel = min(max(abs(tilt) - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE), 1.0)
    return math.copysign(travel * math.sqrt(travel), tilt)
