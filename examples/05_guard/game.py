"""A small game of its own: a guard, a thief and a door that slams. Run it with --watch to see it played.

Fieldcraft supplies the guard's brain, the paths and the sight lines. The loop and the rules are the game's.
"""

import math
import sys
import time
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

import fieldcraft as fc

MANOR = [
    "########################################",
    "#..............#...........#...........#",
    "#..............#...........#...........#",
    "#..........................#...........#",
    "#......................................#",
    "#..............#.......................#",
    "#..............#...........#...........#",
    "#######..#######...........#...........#",
    "#..............#############...........#",
    "#..............#############...........#",
    "########################################",
]
DOOR = (27, 4, 28, 6)
ROUND = [(3, 2), (12, 2), (12, 5), (3, 5)]
THIEFS_WAY = [(17, 4), (37, 8)]  # in to look, and away through the door
SIGHT, THIEFS_SPEED, DT = 9.0, 3.2, 0.1


@dataclass
class Walker:
    position: np.ndarray

    def walk(self, navigator, goal, distance):
        """Take a step. Returns True on arrival, False if there is no way, and otherwise None."""
        path = navigator.path(self.position, goal, snap=True)
        if path is None:
            return False
        for corner in path.points[1:]:
            gap = math.dist(self.position, corner)
            if gap > distance:
                self.position = self.position + (corner - self.position) * distance / gap
                return None
            self.position, distance = corner, distance - gap
        return True


def draw(guard, thief, is_closed, caption):
    rows = [list(row) for row in MANOR]
    for y in range(DOOR[1], DOOR[3]):
        rows[y][DOOR[0]] = "|" if is_closed else "."
    for walker, letter in ((guard, "G"), (thief, "T")):
        rows[int(walker.position[1])][int(walker.position[0])] = letter
    print("\x1b[H\x1b[J" + "\n".join(map("".join, rows)) + f"\n{caption}")
    time.sleep(DT)


def main(is_watched):
    fc.warm_up()
    here = Path(__file__).parent
    brain = fc.load_bot(here / "guard.bot", vocabulary=fc.Vocabulary.load(here / "manor.toml")).spawn(seed=1)
    level = fc.Level.from_grid([[cell == "." for cell in row] for row in MANOR])
    navigator = fc.analyze(level, radius=0.3).navigator()

    guard, thief = Walker(np.array([3.0, 5.0])), Walker(np.array([37.0, 8.0]))
    stops, errands = cycle(ROUND), list(THIEFS_WAY)
    waypoint, is_closed, looked, doing = next(stops), False, 0.0, None
    for frame in range(350):
        is_near = math.dist(guard.position, thief.position) < SIGHT
        is_seen = is_near and navigator.line_of_sight(guard.position, thief.position)
        orders = brain.step(DT, {"thief": thief.position if is_seen else None, "waypoint": waypoint})

        for order in orders.started:
            if order.action == "LookAround":
                looked = 0.0
        for order in orders:
            outcome = True  # a shout takes no time
            if order.action == "Move":
                outcome = guard.walk(navigator, order.position, order.arguments["speed"] * DT)
                if outcome and order.target == "waypoint":
                    waypoint = next(stops)
            elif order.action == "LookAround":
                looked += DT
                outcome = looked >= order.arguments["seconds"] or None
            if outcome is not None:
                brain.done(order, ok=outcome)

        if (
            errands
            and thief.walk(navigator, errands[0], THIEFS_SPEED * DT)
            and (is_seen or len(errands) == 1)
        ):
            errands.pop(0)
        if len(errands) == 1 and not is_closed and thief.position[0] > DOOR[2] + 0.5:
            navigator.block(DOOR)
            is_closed = True
            print(f"{frame * DT:5.1f} s  the door slams")

        if is_watched:
            draw(guard, thief, is_closed, " ".join(brain.active))
        elif doing != (doing := brain.active):
            print(f"{frame * DT:5.1f} s  {doing[0]}")


if __name__ == "__main__":
    main("--watch" in sys.argv)
