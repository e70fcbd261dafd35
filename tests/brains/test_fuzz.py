"""Mutated bots give a clean error or a bot that works. Here a kernel's stray index raises."""

import json
import random
import re
import warnings

import pytest

import fieldcraft as fc
from fieldcraft.brains.bot import program_of
from fieldcraft.brains.compiler.parser import KEYWORDS
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.vocabulary import TWO_FLAGS_WORDS
from fieldcraft.games.space.arena import SpaceArena
from fieldcraft.games.space.settings import SpaceSettings

from support import ROOT

SOURCES = [path.read_text() for path in sorted((ROOT / "src").rglob("*.bot"))]
LINES = [line for source in SOURCES for line in source.splitlines()]
ODD_TOKENS = [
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
WORDS = [*KEYWORDS, *ODD_TOKENS, *re.findall(r"[\w.]+", " ".join(line.partition("#")[0] for line in LINES))]


def mutated(rng):
    lines = [line for line in rng.choice(SOURCES).splitlines() if line.partition("#")[0].strip()]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(lines))
        parts = re.split(r"([\w.]+)", lines[at])
        parts[rng.randrange(len(parts))] = rng.choice(WORDS)
        indent = re.match(" *", lines[at])[0]
        lines[at : at + 1] = rng.choice(
            [
                ["".join(parts)],
                [lines[at][: rng.randrange(len(lines[at]) + 1)]],
                [" " * rng.randrange(7) + lines[at].strip()],
                [lines[at], indent + rng.choice(LINES).strip()],
                [lines[at], rng.choice(lines)],
                [f"{indent}{rng.choice(PREFIXES)} {lines[at].strip()}"],
                [],
            ]
        )
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(2))
def test_a_mutated_bot_is_refused_or_plays(seed):
    rng, played = random.Random(seed), 0
    two_flags = CtfSettings(mode="two_flags", duration=30)
    arenas = {
        "ctf": CtfArena(bake(fc.load_map("arena:1"), CtfSettings(duration=30)), CtfSettings()),
        "two_flags": CtfArena(bake(fc.load_map("arena:1"), two_flags), two_flags),
        "space": SpaceArena(SpaceSettings(duration=10, team_size=2)),
    }
    for _ in range(500):
        try:
            bot = fc.compile_bot(mutated(rng))
        except fc.InputError:
            continue
        needs_two_flags = bot.game == "ctf" and program_of(bot).senses & TWO_FLAGS_WORDS
        match = arenas["two_flags" if needs_two_flags else bot.game].start([bot, bot], seed)
        while match.advance(100):
            match.explain(0)
        played += match.result().ticks > 0 and bot.diagram().startswith("flowchart")
    assert 100 < played < 400


def test_a_damaged_saved_agent_is_refused_or_carries_on(driver):
    rng, refused = random.Random(0), 0
    bot = driver((ROOT / "tests" / "samples" / "brains" / "everything.bot").read_text())
    for _ in range(1500):
        bot(rng.random(), a=rng.random() < 0.5, b=rng.random() < 0.2, player=rng.choice([None, (1, 1)]))
        state = json.loads(json.dumps(bot.agent.state()))
        node = rng.choice(list(state["nodes"].values()))
        holder = rng.choice([node, node, node, state, state["variables"]])
        holder[rng.choice(list(holder))] = rng.choice(
            [None, True, False, 0, 1, 2, 4, 99, -1, "nan", *state["nodes"]][: rng.choice([10, 99])]
        )
        try:
            with warnings.catch_warnings(action="ignore", category=fc.InputWarning):
                loaded = driver(bot.bot, state=state)
        except fc.InputError:
            refused += 1
        else:
            loaded(a=True), loaded(a=False, b=False)
            assert loaded.agent.explain()
    assert 300 < refused < 1200
