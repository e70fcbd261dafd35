"""A game with no map and a known best bot: keep each fish of 300 grams or more, and release the rest."""

from functools import lru_cache

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.core.settings import Settings
from fieldcraft.games.registry import GAMES
from fieldcraft.games.results import MatchResult

FISH, LEGAL_WEIGHT = 30, 300
LAKE = np.arange(1000.0)  # the weights


@lru_cache(maxsize=64)
def sort_the_lake(bot):
    """Which fish the bot gets wrong, and how often its lines fired."""
    crowd, depth = bot.spawn_many(len(LAKE)), np.random.default_rng(0).permutation(LAKE)
    orders = crowd.step(0.1, {"weight": LAKE, "depth": depth, "isShiny": depth % 2 < 1})
    return orders["movement"].action != (LAKE < LEGAL_WEIGHT), tuple(crowd.fired.values())


class Catch:
    """One match: both bots sort the same fish, and the one with fewer mistakes wins."""

    def __init__(self, bots, seed, bot_ticks):
        self._bots, self._seed, self._bot_ticks = bots, seed, bot_ticks

    def advance(self, ticks=None):
        return False

    def result(self):
        caught = np.random.default_rng(self._seed).integers(len(LAKE), size=FISH)
        wrong, fired = zip(*map(sort_the_lake, self._bots), strict=True)
        mistakes = [int(each[caught].sum()) for each in wrong]
        return MatchResult(
            winner=None if mistakes[0] == mistakes[1] else int(np.argmin(mistakes)),
            ending="sorted",
            ticks=1,
            game_seconds=0.1,
            teams=tuple({"kills": FISH - count, "deaths": count} for count in mistakes),
            fired=fired,
            bot_ticks=self._bot_ticks,
            sim_seconds=0.0,
            digest=str(mistakes),
        )


class Fishing:
    vocabulary = fc.Vocabulary(
        {
            "game": "fishing",
            "senses": {
                "weight": {"type": "number", "range": [0, np.inf]},
                "depth": {"type": "number", "terrain": True},
                "isShiny": "fact",
            },
            "actions": {"Keep": {}, "Release": {}},
        }
    )
    settings, team_counts, default_map, baseline = Settings, range(2, 3), None, "angler"
    rules_version = 1

    def __init__(self, baseline_file):
        self.bundled_bots, self.seeds, self.bot_ticks = {"angler": baseline_file}, [], 2 * FISH

    def mistakes(self, bot):
        return sort_the_lake(bot)[0].sum()

    def prepare(self, level, settings):
        return self

    def start(self, bots, seed):
        self.seeds.append(seed)
        return Catch(bots, seed, self.bot_ticks)


@pytest.fixture
def fishing(monkeypatch, tmp_path):
    """The game, registered. The current folder is a new one, with the baseline in it."""
    monkeypatch.chdir(tmp_path)
    angler = tmp_path / "angler.bot"
    angler.write_text(
        "GAME fishing\nPARAM least = 360 IN 0..1000\nIF weight >= least THEN Keep\nELSE Release\n"
    )
    monkeypatch.setitem(GAMES, "fishing", game := Fishing(angler))
    return game
