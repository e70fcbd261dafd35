from functools import cache
from textwrap import dedent

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.core.tables import columns
from fieldcraft.games.kit.commands import HUMAN
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.sim.belt import sorted_into_grid
from fieldcraft.games.space.sim.state import Asteroid, Belt, Landmark
from fieldcraft.lab.match import load_matchup

FAR_APART = 2500  # ships that a scene does not place wait round the rim, out of each other's sight


class Scene:
    """A match in a belt that holds only what it is given. `ships` are places, first team first."""

    def __init__(self, *bots, ships=(), asteroids=(), points=(), generators=(), seed=0, **settings):
        bots = [self._bot(bot) for bot in bots]
        matchup = load_matchup(bots, "space", {"team_size": 1, "invulnerability": 0, "spread": 0} | settings)
        self.match = matchup.arena(None).start(matchup.bots, seed)
        world = self.match.world
        radius, asteroids = world.rules[0].radius, np.reshape(asteroids, (-1, 4)).astype(float)
        belt = Belt(
            *sorted_into_grid(Asteroid, asteroids, radius, radius=asteroids[:, 3]),
            *sorted_into_grid(Landmark, np.reshape(points, (-1, 3)), radius, owner=NOBODY, visitor=NOBODY),
            *sorted_into_grid(Landmark, np.reshape(generators, (-1, 3)), radius),
        )
        self.match.world = world._replace(
            belt=belt, known_owners=np.zeros((len(world.ships), len(points)), np.int8)
        )
        self.ships, self.teams, self.events = world.ships, world.status.teams, []
        for index in range(len(self.ships)):
            turn = 2 * np.pi * index / len(self.ships)
            self.put(
                index,
                ships[index] if index < len(ships) else FAR_APART * np.array([np.sin(turn), np.cos(turn), 0]),
            )

    @staticmethod
    @cache
    def _bot(bot):
        if not isinstance(bot, str):
            return bot
        return fc.load_bot(bot) if bot.islower() else fc.compile_bot(dedent(bot), game="space")

    def put(self, index, place=None, **fields):
        """Given a place, the ship is left there at rest, facing along x."""
        if place is not None:
            fields = (
                dict(zip("xyz", place, strict=True), vx=0, vy=0, vz=0, east=1, north=0, level=1, climb=0)
                | fields
            )
        for name, value in fields.items():
            columns(self.ships)[name][index] = value
        return self

    def drive(self, index, **controls):
        return self.put(index, controller=HUMAN, **controls)

    def give(self, place, team):
        point = next(point for point in self.match.world.belt.points if (point.x, point.y, point.z) == place)
        point.owner = team
        self.teams[team].points += 1
        return self

    def run(self, seconds=0.1):
        for _ in range(round(seconds * 10)):
            self.tick = self.match.step()
            self.events += self.tick.events
            if self.tick.result:
                break
        return self

    def place(self, index):
        return np.array([self.ships[index].x, self.ships[index].y, self.ships[index].z])

    def happened(self, kind):
        return [event for event in self.events if event.kind == kind]

    def doing(self, index, keyword):
        """The name on the running line that starts with `keyword`, such as STATE or GOAL."""
        lines = (reason.line.code.split() for reason in self.match.explain(index))
        return next((words[1] for words in lines if words[0] == keyword and len(words) > 1), None)

    def read(self, index, name):
        """The value of something that the running lines read."""
        return next(reason.values[name] for reason in self.match.explain(index) if name in reason.values)


@pytest.fixture
def scene():
    return Scene
