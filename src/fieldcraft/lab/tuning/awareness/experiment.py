"""Running the awareness experiment: every search, and then the test."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fieldcraft.brains.bot import Bot, compile_text
from fieldcraft.core.errors import whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.registry import as_bot, find_game
from fieldcraft.lab.match import ArenaSpec
from fieldcraft.lab.run.executor import Executor, ProgressCallback, ThreadExecutor
from fieldcraft.lab.run.resume import CheckpointFolder
from fieldcraft.lab.store.run_folder import REPORT_FILE
from fieldcraft.lab.tuning.awareness.analysis import AwarenessResult, ScoresOnMap, analyse_scores
from fieldcraft.lab.tuning.awareness.design import (
    GAME,
    PLACEBO_ARMS,
    SEARCHED_ARMS,
    STARTING_BOT,
    TEST_OPPONENTS,
    TESTED_ARMS,
    TUNING_OPPONENTS,
    Arm,
    AwarenessDesign,
)
from fieldcraft.lab.tuning.awareness.report import render_awareness_report
from fieldcraft.lab.tuning.evaluation import SIDES, Evaluator, Training
from fieldcraft.lab.tuning.map_split import generated_maps
from fieldcraft.lab.tuning.rule_parts import find_rule_parts
from fieldcraft.lab.tuning.rule_search import search_rules
from fieldcraft.lab.tuning.source_editor import RuleEditor, SourceEditor
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class _SearchResult:
    source: str  # of the bot that it found
    matches: int


def study_awareness(
    *,
    design: Mapping[str, object] | None = None,
    seed: int = 0,
    out: FileName | None = None,
    resume: bool = False,
    workers: int | None = None,
    progress: ProgressCallback | None = None,
) -> AwarenessResult:
    """Find out whether knowing the terrain makes searched bots better at capture the flag.

    `design` overrides sizes of `AwarenessDesign`. The folder `out` gets each bot as its search ends, and
    finally result.json and report.html. With `resume`, results that are there already are not played again.
    """
    sizes = AwarenessDesign.parse(design or {})
    seed = whole_number("seed", seed, least=0)
    executor = ThreadExecutor(workers)
    facts = {**sizes.model_dump(), "seed": seed}
    checkpoints = CheckpointFolder(None if out is None else Path(out), facts, find_game(GAME), resume=resume)
    result = _AwarenessExperiment(sizes, seed, checkpoints, executor, progress).run()
    if out is not None:
        checkpoints.write("result.json", json.dumps(result.as_json(), indent=2))
        checkpoints.write(REPORT_FILE, render_awareness_report(result))
    return result


class _AwarenessExperiment:
    def __init__(
        self,
        design: AwarenessDesign,
        seed: int,
        checkpoints: CheckpointFolder,
        executor: Executor,
        progress: ProgressCallback | None,
    ) -> None:
        self._design = design
        self._seed = seed
        self._checkpoints = checkpoints
        self._game = find_game(GAME)
        self._start = self._compile(STARTING_BOT, "start")
        self._training_opponents = self._load(TUNING_OPPONENTS)
        self._arenas: dict[tuple[int, bool], ArenaSpec] = {}  # by map and placebo
        opponents = len(TEST_OPPONENTS) + design.rivals
        bots = len(TESTED_ARMS) * design.searches + 1  # with the starting bot
        self._matches_per_test_map = SIDES * design.pairs * opponents * bots
        self._matches = design.test_maps * self._matches_per_test_map
        searches = len(SEARCHED_ARMS) * design.searches + design.rivals
        self._evaluator = Evaluator(executor, self._matches + searches * design.budget, progress)

    def run(self) -> AwarenessResult:
        """Rivals get the first seeds and the test the first maps, so adding searches changes neither."""
        design = self._design
        opponents = self._load(TEST_OPPONENTS)
        for number in range(design.rivals):
            opponents.append(self._best_bot(f"rival-{number + 1}", "blind", number))
            self._arenas.clear()
        bots: dict[Arm, list[Bot]] = {arm: [] for arm in SEARCHED_ARMS}
        for number in range(design.searches):
            for arm in SEARCHED_ARMS:
                bots[arm].append(self._best_bot(f"{arm}-{number + 1:02}", arm, design.rivals + number))
            self._arenas.clear()
        bots["misled"] = bots["aware"]

        map_scores = []
        for number in range(design.test_maps):
            done = self._evaluator.done
            file, play = f"test/map-{number + 1:02}.json", partial(self._test, number, bots, opponents)
            map_scores.append(self._checkpoints.load_or_compute(file, ScoresOnMap, play))
            self._evaluator.advance_to(done + self._matches_per_test_map)
            self._arenas.clear()
        names = [bot.name for bot in opponents]
        return analyse_scores(design, self._seed, bots, names, map_scores, self._matches)

    def _best_bot(self, name: str, arm: Arm, round_: int) -> Bot:
        done = self._evaluator.done
        play = partial(self._search, arm, round_)
        search = self._checkpoints.load_or_compute(f"searches/{name}.json", _SearchResult, play)
        self._checkpoints.write(f"bots/{name}.bot", search.source)
        self._evaluator.advance_to(done + self._design.budget)
        self._matches += search.matches
        return self._compile(search.source, name)

    def _search(self, arm: Arm, round_: int) -> _SearchResult:
        """One search. The searches of one round, one in each arm, share their maps and seeds."""
        design = self._design
        done = self._evaluator.done
        editor = SourceEditor(self._start)
        first = design.test_maps + round_ * design.tuning_maps
        arenas = [self._arena(number, arm) for number in range(first, first + design.tuning_maps)]
        key = derive_key("awareness", self._seed, round_)
        training = Training(self._evaluator, arenas, self._training_opponents, design.budget // SIDES, key)
        parts = find_rule_parts(editor, training, blind=arm == "blind")
        bot = search_rules(RuleEditor(editor), parts, training, design.rules, key)
        return _SearchResult(bot.source, self._evaluator.done - done)

    def _test(self, number: int, bots: Mapping[Arm, Sequence[Bot]], opponents: Sequence[Bot]) -> ScoresOnMap:
        def scores(arm: Arm, bots: Sequence[Bot]) -> list[list[float]]:
            arena, key = self._arena(number, arm), derive_key("awareness test", self._seed, number)
            table = self._evaluator.test(bots, arena, opponents, self._design.pairs, key)
            return list(table.mean(axis=2).tolist())

        start = scores("blind", [self._start])[0]
        arms = {arm: scores(arm, bots[arm]) for arm in TESTED_ARMS}
        return ScoresOnMap(self._level(number).name, start, arms)

    def _level(self, number: int) -> Level:
        return next(generated_maps(derive_key("awareness maps", self._seed), skip=number))

    def _arena(self, number: int, arm: Arm) -> ArenaSpec:
        placebo = arm in PLACEBO_ARMS
        if (number, placebo) not in self._arenas:
            settings = self._game.settings.parse({"placebo": placebo})
            self._arenas[number, placebo] = ArenaSpec(self._game, self._level(number), settings)
        return self._arenas[number, placebo]

    def _load(self, sources: Sequence[FileName]) -> list[Bot]:
        """A file in the current folder must not stand in for a bundled bot."""
        return [as_bot(self._game.bundled_bots.get(str(source), source), GAME) for source in sources]

    def _compile(self, source: str, name: str) -> Bot:
        return compile_text(source, self._game.vocabulary, name=name, file=f"<{name}>")
