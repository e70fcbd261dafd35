import pytest
import shapely

import fieldcraft as fc
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings

HALL = fc.Level.from_grid([[True] * 100] * 40)


class Scene:
    """A match whose bots can be put anywhere. Bots are 0.8 cells across unless a test says so."""

    def __init__(self, first, second, level=HALL, seed=0, **settings):
        places = {"bases": ((5.5, 20.5), (94.5, 20.5)), "flag": (50.0, 20.5)} if level is HALL else {}
        parsed = CtfSettings.parse({"bot_size": 0.8, "team_size": 1} | places | settings)
        self.arena = CtfArena(bake(level, parsed), parsed)
        self._brains = [fc.compile_bot(first), fc.compile_bot(second)]
        self.restart(seed)

    def restart(self, seed):
        self.match = self.arena.start(self._brains, seed)
        self.match.advance(0)
        self.bots, self.progress = self.match.world.bots, self.match.world.progress[0]
        self.teams, self.flag = self.match.world.teams, self.match.world.flags[0]
        return self

    def put(self, index, x, y, facing=(1, 0)):
        me = self.bots[index]
        (me.x, me.y), (me.face_x, me.face_y) = self.arena.baked.grid.to_grid((x, y)), facing
        return self

    def where(self, index):
        me = self.bots[index]
        return shapely.Point(
            self.arena.baked.grid.to_level(shapely.get_coordinates(shapely.Point(me.x, me.y)))
        )

    def play(self, ticks=None):
        self.match.advance(ticks)
        return self.match.result()


@pytest.fixture
def scene():
    return Scene
