"""Mutated bots give a clean error or a bot that works. Here a kernel's stray index raises."""

import json
import random
import re
import warnings

import pytest

import fieldcraft as fc
from fieldcraft.brains.language.syntax import KEYWORDS
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.space.arena import SpaceArena
from fieldcraft.games.space.settings import SpaceSettings

from support import ROOT

SOURCES = [path.read_text() for path in sorted((ROOT / "src").rglob("*.bot"))]
LINES = [line for source in SOURCES for line in source.splitlines()]
ODDITIES = [
    "",
    "0",
    "-1",
    "1e308",
    "1e999",
    "(",
    ")",
    "\0",
    "é",
    "²",
    "self",
    "true",
    "rank(rank(1))",
    '"x.bot"',
    ".",
    "\t",
]
PREFIXES = ["REPEAT", "INVERT", "EVERY 0", "TIMEOUT -1", "RETRY"]
WORDS = [*KEYWORDS, *ODDITIES, *re.findall(r"[\w.]+", " ".join(line.partition("#")[0] for line in LINES))]


def mutated(dice):
    lines = [line for line in dice.choice(SOURCES).splitlines() if line.partition("#")[0].strip()]
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(lines))
        parts = re.split(r"([\w.]+)", lines[at])
        parts[dice.randrange(len(parts))] = dice.choice(WORDS)
        indent = re.match(" *", lines[at])[0]
        lines[at : at + 1] = dice.choice(
            [
                ["".join(parts)],
                [lines[at][: dice.randrange(len(lines[at]) + 1)]],
                [" " * dice.randrange(7) + lines[at].strip()],
                [lines[at], indent + dice.choice(LINES).strip()],
                [lines[at], dice.choice(lines)],
                [f"{indent}{dice.choice(PREFIXES)} {lines[at].strip()}"],
                [],
            ]
        )
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(2))
def test_a_mutated_bot_is_refused_or_plays(seed):
    dice, played = random.Random(seed), 0
    arenas = {
        "ctf": CtfArena(fc.load_map("arena:1"), CtfSettings(duration=30)),
        "space": SpaceArena(SpaceSettings(duration=10, team_size=2)),
    }
    for _ in range(500):
        try:
            bot = fc.compile_bot(mutated(dice))
        except fc.InputError:
            continue
        match = arenas[bot.game].start([bot, bot], seed)
        while match.advance(100):
            match.explain(0)
        played += match.result().ticks > 0 and bot.diagram().startswith("flowchart")
    assert 100 < played < 400


def test_a_damaged_saved_agent_is_refused_or_carries_on(script):
    dice, refused = random.Random(0), 0
    bot = script((ROOT / "tests" / "samples" / "brains" / "everything.bot").read_text())
    for _ in range(1500):
        bot(dice.random(), a=dice.random() < 0.5, b=dice.random() < 0.2, player=dice.choice([None, (1, 1)]))
        state = json.loads(json.dumps(bot.agent.state()))
        node = dice.choice(list(state["nodes"].values()))
        holder = dice.choice([node, node, node, state, state["variables"]])
        holder[dice.choice(list(holder))] = dice.choice(
            [None, True, False, 0, 1, 2, 4, 99, -1, "nan", *state["nodes"]][: dice.choice([10, 99])]
        )
        try:
            with warnings.catch_warnings(action="ignore", category=fc.InputWarning):
                loaded = script(bot.bot, state=state)
        except fc.InputError:
            refused += 1
        else:
            loaded(a=True), loaded(a=False, b=False)
            assert loaded.agent.explain()
    assert 300 < refused < 1200
