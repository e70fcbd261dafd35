"""Running an awareness experiment: every search, and then the test."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fieldcraft.brains.bot import Bot, compile_text
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.registry import as_bot, find_game
from fieldcraft.lab.match import ArenaSpec
from fieldcraft.lab.run.executor import Executor, ProgressCallback, ThreadExecutor
from fieldcraft.lab.run.resume import CheckpointFolder
from fieldcraft.lab.store.run_folder import REPORT_FILE
from fieldcraft.lab.tuning.awareness.analysis import AwarenessResult, ScoresOnMap, analyse_scores
from fieldcraft.lab.tuning.awareness.design import (
    EXPERIMENTS,
    GAME,
    GIVEN_MAP_FACTOR,
    PLACEBO_ARMS,
    TERRAIN_WORDS,
    Arm,
    AwarenessDesign,
)
from fieldcraft.lab.tuning.awareness.report import render_awareness_report
from fieldcraft.lab.tuning.evaluation import SIDES, Evaluator, Training
from fieldcraft.lab.tuning.league.search import search_league
from fieldcraft.lab.tuning.map_split import generated_maps
from fieldcraft.lab.tuning.rule_parts import find_rule_parts
from fieldcraft.lab.tuning.rule_search import search_rules
from fieldcraft.lab.tuning.source_editor import RuleEditor, SourceEditor
from fieldcraft.maps.level import Level
from fieldcraft.maps.serialization import pack_level


@dataclass(frozen=True)
class _SearchResult:
    source: str  # of the bot that it found
    matches: int
    halfway_source: str = ""  # of a league's leader after half of its rounds


@dataclass(frozen=True)
class _Entrants:
    """The bots of the test."""

    arms: Mapping[Arm, Sequence[Bot]]
    halfway: Mapping[Arm, Sequence[Bot]]
    opponents: Sequence[Bot]


def study_awareness(
    name: str = "awareness",
    *,
    design: Mapping[str, object] | None = None,
    maps: Sequence[Level] = (),
    seed: int = 0,
    out: FileName | None = None,
    resume: bool = False,
    workers: int | None = None,
    progress: ProgressCallback | None = None,
) -> AwarenessResult:
    """Run one of `EXPERIMENTS`: does knowing the terrain make searched bots better at capture the flag?

    `design` overrides sizes of `AwarenessDesign`. The bots are also tested on `maps`, which are analysed
    apart. The folder `out` gets each bot as its search ends, and finally result.json and report.html. With
    `resume`, results that are there already are not played again.
    """
    sizes = AwarenessDesign.parse({**EXPERIMENTS[name].sizes, **(design or {})})
    seed = whole_number("seed", seed, least=0)
    if len(maps) == 1:
        raise InputError("One map gives no interval over maps. Give --map at least twice, or not at all.")
    executor = ThreadExecutor(workers)
    # The first experiment's folders were stored without a name.
    facts = {**sizes.model_dump(), "seed": seed, "study": name if EXPERIMENTS[name].is_league else None}
    checkpoints = CheckpointFolder(None if out is None else Path(out), facts, find_game(GAME), resume=resume)
    result = _AwarenessRun(name, sizes, maps, seed, checkpoints, executor, progress).run()
    if out is not None:
        checkpoints.write("result.json", json.dumps(result.as_json(), indent=2))
        checkpoints.write(REPORT_FILE, render_awareness_report(result))
    return result


class _AwarenessRun:
    def __init__(
        self,
        name: str,
        design: AwarenessDesign,
        given_maps: Sequence[Level],
        seed: int,
        checkpoints: CheckpointFolder,
        executor: Executor,
        progress: ProgressCallback | None,
    ) -> None:
        self._name = name
        self._experiment = experiment = EXPERIMENTS[name]
        self._design = design
        self._given_maps = given_maps
        self._seed = seed
        self._checkpoints = checkpoints
        self._game = find_game(GAME)
        self._start = self._compile(self._load([experiment.start])[0].source, "start")
        self._training_opponents = self._load(experiment.tuning_opponents)
        self._arenas: dict[tuple[int | Level, bool], ArenaSpec] = {}  # by map and placebo
        opponents = len(experiment.test_opponents) + design.rivals
        groups = len(experiment.tested_arms) + experiment.is_league * len(experiment.searched_arms)
        bots = groups * design.searches + 1  # with the starting bot
        self._matches_per_test_map = SIDES * design.pairs * opponents * bots
        self._matches = (design.test_maps + GIVEN_MAP_FACTOR * len(given_maps)) * self._matches_per_test_map
        searches = len(experiment.searched_arms) * design.searches + design.rivals
        self._evaluator = Evaluator(executor, self._matches + searches * design.budget, progress)

    def run(self) -> AwarenessResult:
        entrants = self._find_entrants()
        generated = [
            self._test(f"map-{number + 1:02}", number, 1, entrants)
            for number in range(self._design.test_maps)
        ]
        given = [
            self._test(f"given-{_short_digest(level)}", level, GIVEN_MAP_FACTOR, entrants)
            for level in self._given_maps
        ]
        names = [bot.name for bot in entrants.opponents]
        analyse = partial(
            analyse_scores,
            self._design,
            self._seed,
            entrants.arms,
            names,
            matches=self._matches,
            study=self._name,
        )
        return replace(analyse(generated), on_given_maps=analyse(given) if given else None)

    def _find_entrants(self) -> _Entrants:
        """Rivals get the first seeds and the test the first maps, so adding searches changes neither."""
        design, experiment = self._design, self._experiment
        opponents = self._load(experiment.test_opponents)
        for number in range(design.rivals):
            name = f"rival-{number + 1}"
            opponents.append(self._compile(self._stored_search(name, "blind", number).source, name))
            self._arenas.clear()
        bots: dict[Arm, list[Bot]] = {arm: [] for arm in experiment.searched_arms}
        halfway: dict[Arm, list[Bot]] = {arm: [] for arm in bots if experiment.is_league}
        for number in range(design.searches):
            for arm in experiment.searched_arms:
                name = f"{arm}-{number + 1:02}"
                search = self._stored_search(name, arm, design.rivals + number)
                bots[arm].append(self._compile(search.source, name))
                if experiment.is_league:
                    halfway[arm].append(self._compile(search.halfway_source, name))
            self._arenas.clear()
        return _Entrants(bots | {"misled": bots["aware"]}, halfway, opponents)

    def _stored_search(self, name: str, arm: Arm, round_: int) -> _SearchResult:
        done = self._evaluator.done
        play = partial(self._search, arm, round_)
        search = self._checkpoints.load_or_compute(f"searches/{name}.json", _SearchResult, play)
        self._checkpoints.write(f"bots/{name}.bot", search.source)
        self._evaluator.advance_to(done + self._design.budget)
        self._matches += search.matches
        return search

    def _search(self, arm: Arm, round_: int) -> _SearchResult:
        """One search. The searches of one round, one in each arm, share their maps and seeds."""
        design = self._design
        done = self._evaluator.done
        editor = SourceEditor(self._start)
        first = design.test_maps + round_ * design.tuning_maps
        arenas = [self._arena(number, arm) for number in range(first, first + design.tuning_maps)]
        key = derive_key("awareness", self._seed, round_)
        training = Training(self._evaluator, arenas, self._training_opponents, design.budget // SIDES, key)
        if self._experiment.is_league:
            rounds = search_league(editor, training, design.rules, key, terrain_words=TERRAIN_WORDS.get(arm))
            halfway = rounds[len(rounds) // 2 - 1].bot
            return _SearchResult(rounds[-1].bot.source, self._evaluator.done - done, halfway.source)
        parts = find_rule_parts(editor, training, blind=arm == "blind")
        bot = search_rules(RuleEditor(editor), parts, training, design.rules, key)
        return _SearchResult(bot.source, self._evaluator.done - done)

    def _test(self, file: str, map_: int | Level, factor: int, entrants: _Entrants) -> ScoresOnMap:
        """The scores on a given map, or on the generated map of that number. `factor` multiplies pairs."""
        key = derive_key("awareness test", self._seed, map_ if isinstance(map_, int) else file)

        played: dict[tuple[str, bool], list[float]] = {}

        def scores(arm: Arm, bots: Sequence[Bot]) -> list[list[float]]:
            """Equal bots play only once. The placebo has no effect on a blind bot."""
            arena, pairs = self._arena(map_, arm), factor * self._design.pairs
            labels = [(bot.source, bot.aware and arm in PLACEBO_ARMS) for bot in bots]
            if new := {label: bot for label, bot in zip(labels, bots, strict=True) if label not in played}:
                results = self._evaluator.test(list(new.values()), arena, entrants.opponents, pairs, key)
                played.update(zip(new, results.mean(axis=2).tolist(), strict=True))
            return [played[label] for label in labels]

        def play() -> ScoresOnMap:
            start = scores("blind", [self._start])[0]
            arms = {arm: scores(arm, bots) for arm, bots in entrants.arms.items()}
            halfway = {arm: scores(arm, bots) for arm, bots in entrants.halfway.items()}
            return ScoresOnMap(self._level(map_).name, start, arms, halfway)

        done = self._evaluator.done
        on_map = self._checkpoints.load_or_compute(f"test/{file}.json", ScoresOnMap, play)
        self._evaluator.advance_to(done + factor * self._matches_per_test_map)
        self._arenas.clear()
        return on_map

    def _level(self, map_: int | Level) -> Level:
        if isinstance(map_, Level):
            return map_
        key = derive_key("awareness maps", self._seed)
        return next(generated_maps(key, skip=map_, family=self._experiment.family))

    def _arena(self, map_: int | Level, arm: Arm) -> ArenaSpec:
        placebo = arm in PLACEBO_ARMS
        if (map_, placebo) not in self._arenas:
            settings = self._game.settings.parse({"mode": self._experiment.mode, "placebo": placebo})
            self._arenas[map_, placebo] = ArenaSpec(self._game, self._level(map_), settings)
        return self._arenas[map_, placebo]

    def _load(self, sources: Sequence[FileName]) -> list[Bot]:
        """A file in the current folder must not stand in for a bundled bot."""
        return [as_bot(self._game.bundled_bots.get(str(source), source), GAME) for source in sources]

    def _compile(self, source: str, name: str) -> Bot:
        return compile_text(source, self._game.vocabulary, name=name, file=f"<{name}>")


def _short_digest(level: Level) -> str:
    return hashlib.blake2b(pack_level(level), digest_size=8).hexdigest()
