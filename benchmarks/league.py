"""Whether a league's bots are harder to exploit than those of a plain search of rules.

    python benchmarks/league.py [--seeds N] [--budget MATCHES] [--out FOLDER]

For each seed, every method tunes the same bot on the same maps, in the same number of matches. Both kinds of
search then attack each result, on other maps and with other seeds. An attacker starts as a copy of its target
and plays only that target. A third set of maps measures its score, and the higher of the two scores counts.
All searches are blind. Intervals are 95% t-intervals over the seeds, and differences are paired by seed.
Each seed's scores are kept in the folder `--out`, and a run that finds them there does not play them again.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import stats

import fieldcraft as fc
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.registry import find_game
from fieldcraft.lab.match import ArenaSpec
from fieldcraft.lab.run.executor import ThreadExecutor
from fieldcraft.lab.tuning.evaluation import SIDES, Evaluator, Training
from fieldcraft.lab.tuning.league.search import search_exploiter, search_league
from fieldcraft.lab.tuning.map_split import generated_maps
from fieldcraft.lab.tuning.rule_parts import find_rule_parts
from fieldcraft.lab.tuning.rule_search import search_rules
from fieldcraft.lab.tuning.source_editor import RuleEditor, SourceEditor

from measuring import head, show

CTF = find_game("ctf")
START = "GAME ctf\nIF thisBot is carryingFlag THEN Move myBase\nELSE Attack flagPoint\n"
OPPONENTS = ("rusher", "guard", "sentry", "tactician")
UNSEEN_OPPONENTS = ("raider", "opportunist")
RULES = 8
MAPS = 20  # in each of the three sets
ATTACK_BUDGET = 4000  # matches, for each attacker
TEST_PAIRS = 12  # on each map

Search = Callable[[fc.Bot, Training], fc.Bot]


def plain(bot: fc.Bot, training: Training) -> fc.Bot:
    editor = SourceEditor(bot)
    parts = find_rule_parts(editor, training, blind=True)
    return search_rules(RuleEditor(editor), parts, training, RULES, derive_key(training.key, "search"))


def league(bot: fc.Bot, training: Training) -> fc.Bot:
    key = derive_key(training.key, "search")
    return search_league(SourceEditor(bot), training, RULES, key, terrain_words=())[-1].bot


def league_attack(bot: fc.Bot, training: Training) -> fc.Bot:
    return search_exploiter(bot, training, RULES, derive_key(training.key, "search"), terrain_words=())


METHODS: dict[str, Search] = {"`--rules`": plain, "`--league`": league}


def measure(seed: int, budget: int) -> list[list[float]]:
    """For each method: the scores of the stronger attacker and of each, and its bot's against unseen bots."""
    evaluator = Evaluator(ThreadExecutor(1))
    levels = generated_maps(derive_key("league benchmark", seed))
    tuning_maps, attack_maps, test_maps = (
        [ArenaSpec(CTF, level, CTF.settings()) for level in islice(levels, MAPS)] for _ in range(3)
    )

    def score(bot: fc.Bot, opponents: Sequence[fc.Bot]) -> float:
        pairs = TEST_PAIRS // len(opponents)
        scores = [
            evaluator.test([bot], arena, opponents, pairs, derive_key("test", seed, number))
            for number, arena in enumerate(test_maps)
        ]
        return float(np.mean(scores))

    given, unseen = ([fc.load_bot(name) for name in names] for names in (OPPONENTS, UNSEEN_OPPONENTS))
    rows = []
    for search in METHODS.values():
        training = Training(evaluator, tuning_maps, given, budget // SIDES, derive_key("tuning", seed))
        bot, attacks = search(fc.compile_bot(START), training), []
        for attack in (plain, league_attack):
            training = Training(
                evaluator, attack_maps, [bot], ATTACK_BUDGET // SIDES, derive_key("attack", seed)
            )
            attacks.append(score(attack(bot, training), [bot]))
        rows.append([max(attacks), *attacks, score(bot, unseen)])
    return rows


def stored(folder: Path | None, seed: int, budget: int) -> list[list[float]]:
    if folder is None:
        return measure(seed, budget)
    if not (file := folder / f"{budget}-{seed}.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(measure(seed, budget)))
    return json.loads(file.read_text())


def with_interval(values: np.ndarray, sign: str = "") -> str:
    mean, half = values.mean(), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{mean:{sign}.1f} ({mean - half:{sign}.1f} to {mean + half:{sign}.1f})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=16)
    parser.add_argument("--budget", type=int, default=12_000, help="matches, for each method")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    head("Seed", *METHODS)
    results = []
    for seed in range(options.seeds):
        results.append(100 * np.array(stored(options.out, seed, options.budget)))
        show(seed, *(f"{score:.1f}" for score in results[-1][:, 0]))
    *others, leagues = by_method = np.transpose(results, (1, 2, 0))
    head("Method", "Stronger attacker", "Plain attacker", "League's attacker", "Against unseen bots")
    for name, columns in zip(METHODS, by_method, strict=True):
        show(name, *map(with_interval, columns))
    for name, columns in zip(METHODS, others, strict=False):
        show(f"`--league` minus {name}", *(with_interval(each, "+") for each in leagues - columns))
