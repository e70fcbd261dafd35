from dataclasses import replace

import numpy as np
import pytest
from tactical_bots import SQUAD

import fieldcraft as fc
from fieldcraft.games.kit.recording import RecordOptions
from fieldcraft.games.registry import GAMES
from fieldcraft.lab.match import load_matchup
from fieldcraft.replay.recording import MatchInfo, record_match


@pytest.fixture(scope="session")
def lanes():
    """One Level, so that it is prepared once."""
    return fc.load_map("lanes")


@pytest.fixture(scope="session")
def matches(lanes):
    """The bots and options of some matches, for `play`, `simulate` and `record` alike."""
    return {
        "ctf": (["tactician", "rusher"], {"map": lanes, "seed": 1}),
        "two_flags": (
            ["brawler", "rusher"],
            {"map": fc.load_map("town:10"), "settings": {"mode": "two_flags", "duration": 59}},
        ),
        "space": (["dragon", "fsm"], {"seed": 1, "settings": {"duration": 40}}),
        "networked": (
            ["dragon", "fsm"],
            {"settings": {"duration": 15, "team_size": 10, "overlay": "psense"}},
        ),
    }


@pytest.fixture(scope="session")
def recorded(matches):
    replays = {}

    def recorded(name):
        bots, options = matches[name]
        return replays.get(name) or replays.setdefault(name, fc.record(*bots, **options))

    return recorded


@pytest.fixture
def started(matches):
    """The same match, not yet begun."""

    def started(name):
        bots, options = matches[name]
        matchup = load_matchup(bots, None, options.get("settings"))
        return matchup.arena(options.get("map")).start(matchup.bots, options.get("seed", 0))

    return started


@pytest.fixture(scope="session")
def squad():
    return fc.compile_bot(SQUAD, name="squad")


@pytest.fixture(scope="session")
def squad_replay(squad):
    return fc.record(squad, "wanderer", map="keep", seed=2)


PLANNER = """
ACTION Fetch
  GIVES thisBot is carryingFlag
  Move flagPoint
ACTION Return
  NEEDS thisBot is carryingFlag
  GIVES self = myBase
  Move myBase
PLAN
  WANT health > 2
  WANT time < 0
  WANT thisBot is carryingFlag AND distance(myBase) < 1
"""


@pytest.fixture
def planned(lanes):
    """Record a bot's first seconds, with the game's own recorders or the default one."""

    def planned(is_bare, source=PLANNER):
        bots, settings = [fc.compile_bot(source), fc.load_bot("rusher")], {"duration": 2, "team_size": 1}
        if not is_bare:
            return fc.record(*bots, map=lanes, settings=settings)
        match = load_matchup(bots, None, settings).arena(lanes).start(bots, 0)
        info = MatchInfo(BareGame("ctf"), bots)
        return fc.Replay(*record_match(BareMatch(match), info, RecordOptions(lanes)))

    return planned


class BareGame:
    """A bundled game, seen through the Game protocol and nothing more."""

    def __init__(self, name):
        self.vocabulary, self.rules_version = GAMES[name].vocabulary, 1


class BareMatch:
    """It counts health up to 100, and has a column of words."""

    def __init__(self, match):
        self._match, self.explain, self.result = match, match.explain, match.result

    def step(self):
        tick = self._match.step()
        moods = np.array(["calm"] * len(tick.states["x"]))
        return replace(tick, states={**tick.states, "health": tick.states["health"] * 100, "mood": moods})

    @property
    def game_seconds(self):
        return self._match.game_seconds


@pytest.fixture
def recorded_bare(matches, started):
    def recorded_bare(name, **brief):
        bots, options = matches[name]
        info = MatchInfo(BareGame(name), list(map(fc.load_bot, bots)))
        return fc.Replay(
            *record_match(BareMatch(started(name)), info, RecordOptions(options.get("map"), **brief))
        )

    return recorded_bare
