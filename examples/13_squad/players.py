"""Scripted players, for a game with nobody at the keyboard.

A script is a generator that yields the controls for each frame.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np
from game import DOOR_REACH, DT, PLAYER, SIGHT, Controls, Game, Point, load_terrain

Script = Iterator[Controls]
NEAR = 0.15  # tiles; a corner of a path counts as reached from this near
PATIENCE = 15.0  # seconds, after which a player gives up a walk
BURST = 0.6  # the seconds of every three in which a player shoots


def target(game: Game) -> Point | None:
    """The nearest soldier in the player's sight."""
    positions = game.bodies.positions
    here, soldiers = positions[PLAYER], positions[[soldier.row for soldier in game.soldiers]]
    distances = np.where(game.tactical.sees(here, soldiers), np.hypot(*(soldiers - here).T), math.inf)
    return soldiers[distances.argmin()] if distances.min() < SIGHT else None


def within(seconds: float, script: Script) -> Script:
    return islice(script, round(seconds / DT))


def stand(game: Game, *, armed: bool) -> Script:
    while True:
        aim = target(game) if armed else None
        yield Controls(aim=aim, fire=aim is not None and game.time % 3 < BURST)


def walk(game: Game, goal: Point | tuple[float, float], *, sneak: bool = False) -> Script:
    path = game.tactical.path(game.bodies.positions[PLAYER], goal)
    deadline = game.time + PATIENCE
    for corner in path.points if path else ():
        while math.dist(here := game.bodies.positions[PLAYER], corner) > NEAR and game.time < deadline:
            yield Controls(move=corner - here, sneak=sneak)


def anywhere(game: Game) -> Point:
    return np.asarray(game.random.choice(game.tactical.spots))


def approach(game: Game) -> Script:
    """Run about until a soldier has noticed the player."""
    while True:
        yield Controls()
        for controls in walk(game, anywhere(game)):
            if (game.eyes.nearest_id >= 0).any():
                return
            yield controls


def camper(game: Game) -> Script:
    """Picks a fight, and stands its ground."""
    while True:
        yield from approach(game)
        yield from within(30, stand(game, armed=True))


def raider(game: Game) -> Script:
    """Picks a fight, and then runs far away and hides."""
    while True:
        yield from approach(game)
        yield from within(game.random.uniform(6, 12), stand(game, armed=True))
        here = game.bodies.positions[PLAYER]
        hideouts = [anywhere(game) for _ in range(5)]
        yield from walk(game, max(hideouts, key=lambda place: math.dist(here, place)))
        yield from within(20, stand(game, armed=False))


def prowler(game: Game) -> Script:
    """Runs and sneaks from place to place, and never shoots."""
    while True:
        yield from walk(game, anywhere(game), sneak=game.random.random() < 0.5)
        yield from within(game.random.uniform(1, 5), stand(game, armed=False))


def trickster(game: Game) -> Script:
    """Stays where it starts, and throws stones."""
    while True:
        yield from within(10, stand(game, armed=False))
        yield Controls(aim=anywhere(game), throw=True)


def blocker(game: Game) -> Script:
    """Stands in one doorway after another, and shoots."""
    while True:
        yield from walk(game, game.random.choice([gap.position for gap in load_terrain().chokepoints]))
        yield from within(20, stand(game, armed=True))


def slammer(game: Game) -> Script:
    """Goes from door to door, opening and closing each in the soldiers' faces."""
    while True:
        for door in game.is_closed:
            spots = game.tactical.spots
            distances = np.hypot(*(spots - door.position).T)
            yield from walk(
                game, game.random.choice(spots[(distances > 1) & (distances < DOOR_REACH - NEAR)])
            )
            for _ in range(5):
                yield Controls(use_door=True)
                yield from within(game.random.uniform(1, 4), stand(game, armed=True))


PLAYERS: dict[str, Callable[[Game], Script]] = {
    script.__name__: script for script in (camper, raider, prowler, trickster, blocker, slammer)
}
