"""Pinned digests: the same arguments must give the same matches as in the last release.

A change that is meant to alter matches raises the game's `rules_version`. Then, and when you add a scenario,
run this file as a script to rewrite golden/digests.json.
"""

import hashlib
import json
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft import envs
from fieldcraft.games.ctf.vocabulary import TWO_FLAGS_WORDS

DIGESTS = Path(__file__).parent / "golden" / "digests.json"
HILL = Path(__file__).parents[1] / "examples" / "12_hill" / "hill.py"
SHORT = {"duration": 20}

CTF_TEAMWORK = """
VAR foe: entity
MESSAGE spotted(who: entity)
ALWAYS
  IF nearestEnemy is known THEN SET foe = nearestEnemy
  IF nearestEnemy is known THEN SAY spotted(nearestEnemy)
IF thisBot is carryingFlag THEN Move myBase
IF rank(distance(flagPoint)) == 0 THEN Move flagPoint
IF foe is known THEN Attack foe
IF spotted.who is known THEN Attack spotted.who
IF alliesInView > 1 THEN Camp freeCover
ELSE Defend randomAlly
"""


def digest(*parts):
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def rounded(columns):
    return {name: np.round(np.asarray(values, float), 6).tolist() for name, values in sorted(columns.items())}


def random_bot(game, answers, **attributes):
    """A Python bot that gives every kind of answer at random, and logs all that it senses."""
    names = fc.Vocabulary.load(Path(fc.__file__).parent / "games" / game / "vocabulary.toml").senses
    names = [name for name in names if name not in TWO_FLAGS_WORDS]

    class RandomBot:
        log: ClassVar = []

        def decide(self, senses):
            readings = [getattr(senses, name, None) for name in names]
            self.log.append([sorted(value) if isinstance(value, frozenset) else value for value in readings])
            if not hasattr(self, "answer") or senses.random() < 0.3:
                self.answer = answers[int(senses.random() * len(answers))]
            return self.answer

    return type("RandomBot", (RandomBot,), {"game": game, **attributes})


CTF_ANSWERS = [
    *(None, None, None, ()),
    *("Move flagPoint", "Attack flagPoint", "Attack nearestEnemy", "Attack randomEnemy", "Sneak randomEnemy"),
    *("Camp currentPoint", "Move currentPoint", "Move randomPoint", "Defend flagCarrier", "Flee nearestAlly"),
    *("Move myBase", ("Defend", "randomAlly")),
]
TERRAIN_ANSWERS = ["Camp freeCover", "Move nearestChoke", "Move sideLane"]
SPACE_ANSWERS = [
    *(None, None, None, (), "Fire", "Evade", "Fly right=0.3 up=-1 Fire", "Fly slide=1"),
    *("Pursue nearestEnemy", "Pursue nearestEnemy gap=300 Fire", ["Pursue", "weakestEnemy", {"boost": 1}]),
    *("Seek centre", "Seek nearestAlly Fire", "Navigate randomPoint boost=0", "Navigate freePoint"),
]


def matches(*bots, seeds=3, **options):
    results = [fc.play(*bots, seed=seed, **options) for seed in range(seeds)]
    return digest([(result.digest, result.teams, result.fired, result.bot_ticks) for result in results])


def ctf_teamwork():
    return matches(fc.compile_bot(CTF_TEAMWORK), "tactician", seeds=6)


def python_bot(game, answers, opponent, settings, **attributes):
    bot = random_bot(game, answers, **attributes)
    played = [matches(bot, opponent, settings=settings), matches(opponent, bot, settings=settings)]
    return digest(played, explanation(bot, opponent, settings=settings), bot.log)


def ticks(*bots, **options):
    return digest(
        [
            (
                rounded(tick.states),
                rounded(tick.controls),
                [tuple(vars(event).values()) for event in tick.events],
            )
            for seed in range(3)
            for tick in fc.simulate(bots, seed=seed, **options)
        ]
    )


def explanation(*bots, **options):
    return digest([(each.game_seconds, *map(str, each.reasons)) for each in fc.explain(*bots, **options)])


def replay(*bots, **options):
    return digest(rounded(fc.record(*bots, **options).states()))


def episodes(make, opponent, steps=150, **options):
    """Random actions, some of them held, in a batch whose worlds end and restart."""
    env, random = make(opponent, **options), np.random.RandomState(0)
    batch = env.batch(3)
    log, actions = [batch.reset(seed=5).round(4).tolist()], np.zeros((3, len(batch.agents)), int)
    for _ in range(steps):
        drawn = random.randint(len(env.interface.orders), size=actions.shape)
        actions = np.where(random.random_sample(actions.shape) < 0.2, drawn, actions)
        log.append([np.round(array.astype(float), 4).tolist() for array in batch.step(actions)])
    return digest(log)


def policy(game, opponent):
    interface = envs.Interface(game, ticks_per_step=3)
    bot = interface.bot(lambda observation: int(observation.round(2).sum() * 3) % len(interface.orders))
    return digest(matches(bot, opponent, settings=SHORT), explanation(bot, opponent, settings=SHORT))


def overlay(name, **settings):
    [run] = fc.compare_overlays(name, peers=60, seed=1, settings={"duration": 10, **settings}).runs
    return digest(rounded(run.metrics))


def custom_game():
    return matches("shover", "climber", game=HILL)


def crowd():
    bot = fc.compile_bot(CTF_TEAMWORK.replace("IF alliesInView > 1 THEN Camp freeCover\n", ""))
    agents, random, log = bot.spawn_many(12, team=np.arange(12) % 2), np.random.RandomState(0), []
    for _ in range(30):
        places = random.randint(9, size=(12, 2)).astype(float)
        enemy = random.randint(12, size=12)
        senses = {
            "position": places,
            "thisBot": [["notCarryingFlag", "healthy"]] * 12,
            "nearestEnemy.id": enemy,
        }
        senses |= {"myBase": (0, 0), "flagPoint": (4, 4), "randomAlly": places[::-1]}
        senses["nearestEnemy"] = np.where(random.random_sample((12, 1)) < 0.1, places[enemy], np.nan)
        orders = agents.step(0.1, senses, places)["movement"]
        log.append([orders.action.tolist(), orders.entity.tolist(), orders.position.tolist()])
    return digest(log, agents[3].state())


OVERLAYS = ("ideal", "server", "psense", "bubblestorm")
ctf_python = partial(python_bot, "ctf", opponent="tactician")
space_python = partial(python_bot, "space", SPACE_ANSWERS, "dragon")
CLOSE = {"duration": 15, "spawn_radius": 200, "damage": 0.2}  # so that ships die and respawn

SCENARIOS = {
    **{
        f"ctf {bot}": partial(matches, bot, "rusher")
        for bot in ("guard", "opportunist", "raider", "sentry", "tactician", "veteran", "wanderer")
    },
    **{f"ctf {bot}": partial(matches, bot, "tactician") for bot in ("strategist", "sergeant")},
    "two flags planners": partial(matches, "strategist", "sergeant", settings={"mode": "two_flags"}),
    "ctf on keep": partial(matches, "tactician", "raider", map="keep", settings={"team_size": 12}),
    "ctf on polygons": partial(matches, "sentry", "opportunist", map="marsh"),
    "ctf on a generated map": lambda: matches("tactician", "sentry", map=fc.generate_map(seed=3)),
    "ctf by Morris's rules": partial(
        matches,
        "tactician",
        "raider",
        settings={"triggers": "morris", "flocking": "particles", "flag_known": False},
    ),
    "ctf with a placebo": partial(matches, "tactician", "sentry", settings={"placebo": True}),
    "ctf thinking periodically": partial(matches, "veteran", "raider", settings={"triggers": "periodic"}),
    "two flags": partial(matches, "vanguard", "brawler", map="town:3", settings={"mode": "two_flags"}),
    "two flags with a placebo": partial(
        matches, "vanguard", "brawler", settings={"mode": "two_flags", "placebo": True}
    ),
    "two flags episodes": partial(
        episodes,
        envs.ctf_env,
        "brawler",
        version=2,
        settings={"mode": "two_flags", "duration": 40},
        ticks_per_step=4,
    ),
    "ctf teamwork": ctf_teamwork,
    "ctf Python bot": partial(ctf_python, CTF_ANSWERS + TERRAIN_ANSWERS, settings={}),
    "ctf blind Python bot": partial(ctf_python, CTF_ANSWERS, settings={"triggers": "morris"}, aware=False),
    "ctf ticks": partial(ticks, "tactician", "rusher"),
    "ctf explanation": partial(explanation, "opportunist", "sentry"),
    "ctf replay": partial(replay, "raider", "guard"),
    "ctf episodes": partial(episodes, envs.ctf_env, "rusher", ticks_per_step=4),
    "ctf self-play episodes": partial(episodes, envs.ctf_env, None, terrain=False, settings={"duration": 9}),
    "ctf episodes against Python": lambda: episodes(
        envs.ctf_env, random_bot("ctf", CTF_ANSWERS), ticks_per_step=2
    ),
    "ctf policy": partial(policy, "ctf", "rusher"),
    "space": partial(matches, "dragon", "fsm", settings={"duration": 60}),
    "space with three teams": partial(
        matches,
        "admiral",
        "dragon",
        "fsm",
        settings={"duration": 60, "victory": "points", "respawn": "point"},
    ),
    "space planners": partial(matches, "corsair", "commodore", settings={"duration": 60}),
    "space knockout": partial(matches, "admiral", "fsm", settings={"duration": 60, "victory": "knockout"}),
    "space Python bot": partial(space_python, CLOSE),
    "space Python bot over a server": partial(space_python, CLOSE | {"overlay": "server", "duration": 5}),
    "space ticks": partial(ticks, "admiral", "dragon", settings=CLOSE),
    "space explanation": partial(explanation, "dragon", "fsm", settings=CLOSE),
    "space replay": partial(replay, "dragon", "fsm", settings=CLOSE),
    "space episodes": partial(episodes, envs.space_env, "dragon", settings=CLOSE, ticks_per_step=2),
    "space episodes over a server": partial(
        episodes, envs.space_env, "dragon", settings=CLOSE | {"overlay": "server"}, ticks_per_step=2
    ),
    "space policy": partial(policy, "space", "fsm"),
    **{
        f"space over {name}": partial(
            matches, "dragon", "admiral", seeds=1, settings=SHORT | {"overlay": name, "team_size": 15}
        )
        for name in OVERLAYS[1:]
    },
    **{f"overlay {name}": partial(overlay, name) for name in OVERLAYS},
    **{f"overlay {name} on slow links": partial(overlay, name, link="dsl-2008") for name in OVERLAYS[1:]},
    "custom game": custom_game,
    "crowd": crowd,
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenario_gives_its_pinned_digest(name):
    assert SCENARIOS[name]() == json.loads(DIGESTS.read_text())[name]


if __name__ == "__main__":
    DIGESTS.write_text(json.dumps({name: run() for name, run in SCENARIOS.items()}, indent=2) + "\n")
