"""Plays the scripted players against the squad, and measures how the soldiers behave.

python measure.py --seeds 10 --seconds 90
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise

import numpy as np
from game import DT, HERE, PLAYER, RADIUS, VOCABULARY, Game, Point
from players import PLAYERS

import fieldcraft as fc

OVERLAP = 0.99 * 2 * RADIUS  # two soldiers overlap if their centres are nearer than this
# A soldier is stuck if, for STUCK_TIME, its goal is over STUCK_GOAL away and it stays within STUCK_MOVE.
STUCK_TIME, STUCK_GOAL, STUCK_MOVE = 2.0, 1.0, 0.5
AT_THE_NOISE = 1.5  # tiles

Figures = defaultdict[str, list[float]]  # each figure's samples


@dataclass(frozen=True)
class Moment:
    """One soldier in one frame."""

    position: Point
    player: Point
    tactical: fc.TacticalMap  # with the doors as they stood
    state: str
    role: str  # empty for none
    goal: tuple[float, ...] | None  # of its Move
    avoids: bool  # whether that Move keeps out of sight
    waypoint: tuple[float, ...]
    noise: Point  # NaN for none
    sees_player: bool
    shoots: bool


def record(game: Game, player: str, seconds: float, *, mortal: bool = False) -> list[list[Moment]]:
    """Each soldier's life. The player cannot die, and nor can the soldiers unless they are `mortal`."""
    script, tactical = PLAYERS[player](game), copy(game.tactical)
    lives: list[list[Moment]] = [[] for _ in game.soldiers]
    while game.time < seconds and not game.is_over:
        game.health[PLAYER if mortal else 0 :] = 1
        controls, next_shot = next(script), game.next_shot.copy()
        game.step(controls)
        positions, tactical = game.bodies.positions, copy(game.tactical) if controls.use_door else tactical
        for soldier in game.soldiers:
            row, legs = soldier.row, soldier.orders.on("movement")
            moment = Moment(
                position=positions[row],
                player=positions[PLAYER],
                tactical=tactical,
                state=soldier.state,
                role=soldier.role,
                goal=legs.position if legs and legs.action == "Move" else None,
                avoids=bool(legs and legs.arguments.get("avoid")),
                waypoint=soldier.patrol[0],
                noise=game.eyes.heard[row],
                sees_player=game.eyes.nearest_id[row] >= 0,
                shoots=game.next_shot[row] > next_shot[row],
            )
            lives[row].append(moment)
    return lives


def overlaps(lives: list[list[Moment]]) -> list[bool]:
    """For each frame, whether any two soldiers overlap."""
    frames = [False] * max(map(len, lives))
    for one, other in combinations(lives, 2):
        for frame, (a, b) in enumerate(zip(one, other, strict=False)):
            frames[frame] |= math.dist(a.position, b.position) < OVERLAP
    return frames


def stuck(life: list[Moment]) -> Iterator[Moment]:
    """Each time that a soldier is stuck, in a doorway or anywhere else."""
    since = 0
    for frame, now in enumerate(life):
        has_far_to_go = now.goal is not None and math.dist(now.position, now.goal) > STUCK_GOAL
        if not has_far_to_go or math.dist(now.position, life[since].position) > STUCK_MOVE:
            since = frame
        elif frame - since == round(STUCK_TIME / DT):
            yield now


def role_gaps(life: list[Moment]) -> list[float]:
    """The seconds between a soldier's changes of role. Taking one up and dropping it are both changes."""
    changes = [frame for frame in range(1, len(life)) if life[frame].role != life[frame - 1].role]
    return list(np.diff(changes) * DT)


def measure_flank(stay: list[Moment], figures: Figures) -> None:
    """Compare a flanker's walk with the shortest path between its ends, walked in the same time."""
    figures["flank: ends with a view of the player"].append(
        any(now.sees_player and not now.avoids for now in stay)
    )
    stay = [now for now in stay if now.avoids] or stay[:1]  # without the last step, out of cover
    walked = np.array([moment.position for moment in stay])
    steps = np.hypot(*np.diff(walked, axis=0, prepend=walked[:1]).T)
    path = stay[-1].tactical.path(walked[0], walked[-1])
    if path is None or not steps.any():
        return
    corners = np.cumsum(np.hypot(*np.diff(path.points, axis=0, prepend=path.points[:1]).T))
    progress = steps.cumsum() / steps.sum() * corners[-1]
    shortest = np.column_stack([np.interp(progress, corners, axis) for axis in path.points.T])
    for name, places, length in (("flank", walked, steps.sum()), ("shortest path", shortest, corners[-1])):
        seen = [now.tactical.sees(now.player, place) for now, place in zip(stay, places, strict=True)]
        figures[f"{name}: tiles walked"].append(length)
        figures[f"{name}: tiles in the player's sight"].append(length * np.average(seen, weights=steps))
        figures[f"{name}: under 2 tiles in sight"].append(length * np.average(seen, weights=steps) < 2)


def measure_stay(stay: list[Moment], next_state: str, figures: Figures) -> None:
    """What a soldier really did during one stay in a state."""
    first, last = stay[0], stay[-1]
    if first.state == "Patrol":
        figures["patrol: stops reached"].append(len(list(groupby(now.waypoint for now in stay))) - 1)
    elif first.state == "Investigate":
        noises = [now.noise for now in stay if not np.isnan(now.noise[0])]
        figures["hear: the player was out of sight"].append(
            not first.tactical.sees(first.position, first.player)
        )
        got_there = bool(noises) and min(math.dist(now.position, noises[-1]) for now in stay) < AT_THE_NOISE
        figures["investigate: reached the noise"].append(got_there)
        figures["investigate: the squad found the player"].append(next_state == "Advance")
    elif first.state == "TakeCover":
        figures["cover: ends hidden from the player"].append(
            not last.tactical.sees(last.player, last.position)
        )
    elif first.role == "suppressor":
        figures["suppress: shots"].append(sum(now.shoots for now in stay))
        figures["suppress: shots at a player out of view"].append(
            sum(now.shoots and not now.sees_player for now in stay)
        )
    elif first.role == "flanker":
        measure_flank(stay, figures)
    elif first.state == "Search":
        figures["search: seconds"].append(len(stay) * DT)
        figures["search: the squad found or heard the player"].append(next_state != "Patrol")


def measure(lives: list[list[Moment]], figures: Figures) -> None:
    """Add one game's samples to `figures`."""
    figures["frames with an overlap"] += overlaps(lives)
    for life in lives:
        figures["times stuck, for each soldier"].append(len(list(stuck(life))))
        figures["seconds between changes of role"] += role_gaps(life)
        stays = [list(stay) for _, stay in groupby(life, lambda moment: moment.state)]
        for stay, following in pairwise(stays):
            measure_stay(stay, following[0].state, figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--seeds", type=int, default=2, help="games for each player; soldiers can die in every other one"
    )
    parser.add_argument("--bot", default=HERE / "squad.bot", help="the soldiers' brain")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=90)
    options = parser.parse_args()
    bot = fc.load_bot(options.bot, vocabulary=VOCABULARY)
    figures: Figures = defaultdict(list)
    for player in PLAYERS:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            measure(record(Game(seed, bot), player, options.seconds, mortal=seed % 2 == 1), figures)
    print(f"{'':46}{'samples':>9}{'mean':>9}{'least':>9}{'most':>9}")
    for name, samples in sorted(figures.items()):
        if samples:
            print(f"{name:46}{len(samples):9}{np.mean(samples):9.2f}{min(samples):9.2f}{max(samples):9.2f}")


if __name__ == "__main__":
    main()
