"""Running the awareness experiment: every search, and then the test."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from fieldcraft.brains.bot import Bot, compile_text
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import Arena
from fieldcraft.games.registry import as_bot, find_game
from fieldcraft.lab.matches import count_workers
from fieldcraft.lab.runs.store import REPORT
from fieldcraft.lab.tuning.awareness.design import (
    DECEIVED,
    GAME,
    SEARCHED,
    START,
    TEST_OPPONENTS,
    TESTED,
    TUNING_OPPONENTS,
    Arm,
    Design,
)
from fieldcraft.lab.tuning.awareness.findings import Awareness, Sitting, conclude
from fieldcraft.lab.tuning.awareness.notebook import Notebook
from fieldcraft.lab.tuning.awareness.page import awareness_page
from fieldcraft.lab.tuning.evolution import search_rules
from fieldcraft.lab.tuning.grounds import fresh_maps
from fieldcraft.lab.tuning.manuscript import Manuscript
from fieldcraft.lab.tuning.phrases import gather_phrases
from fieldcraft.lab.tuning.rules import RuleSheet
from fieldcraft.lab.tuning.trials import SIDES, Practice, Referee
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class _Search:
    source: str  # of the bot that it found
    matches: int


def study_awareness(
    *,
    design: Mapping[str, object] | None = None,
    seed: int = 0,
    out: FileName | None = None,
    resume: bool = False,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Awareness:
    """Find out whether knowing the terrain makes searched bots better at capture the flag.

    `design` changes the sizes in `Design`. The folder `out` gets each bot as its search ends, and at last
    result.json and report.html. With `resume`, whatever is there already is not played again.
    """
    plan, seed = Design.parse(design or {}), whole_number("seed", seed, least=0)
    workers = count_workers(workers)
    facts = {**plan.model_dump(), "seed": seed, "rules_version": find_game(GAME).rules_version}
    notebook = Notebook(None if out is None else Path(out), facts, resume=resume)
    result = _Experiment(plan, seed, notebook, workers, progress).run()
    if out is not None:
        notebook.write("result.json", json.dumps(result.as_json(), indent=2))
        notebook.write(REPORT, awareness_page(result))
    return result


class _Experiment:
    def __init__(
        self,
        design: Design,
        seed: int,
        notebook: Notebook,
        workers: int | None,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self._design, self._seed, self._notebook, self._game = design, seed, notebook, find_game(GAME)
        self._start = self._compile(START, "start")
        self._sparring = self._load(TUNING_OPPONENTS)
        self._arenas: dict[tuple[int, bool], Arena] = {}  # by map and placebo
        opponents, bots = len(TEST_OPPONENTS) + design.rivals, len(TESTED) * design.searches + 1
        self._sitting_matches = SIDES * design.pairs * opponents * bots
        self._matches = design.test_maps * self._sitting_matches
        searches = len(SEARCHED) * design.searches + design.rivals
        self._referee = Referee(self._matches + searches * design.budget, workers, progress)

    def run(self) -> Awareness:
        """Rivals take the first rounds and the test the first maps, so that more searches change neither."""
        design = self._design
        opponents = self._load(TEST_OPPONENTS)
        for number in range(design.rivals):
            opponents.append(self._champion(f"rival-{number + 1}", "blind", number))
            self._arenas.clear()
        bots: dict[Arm, list[Bot]] = {arm: [] for arm in SEARCHED}
        for number in range(design.searches):
            for arm in SEARCHED:
                bots[arm].append(self._champion(f"{arm}-{number + 1:02}", arm, design.rivals + number))
            self._arenas.clear()
        bots["misled"] = bots["aware"]

        sittings = []
        for number in range(design.test_maps):
            done, sit = self._referee.done, partial(self._sit, number, bots, opponents)
            sittings.append(self._notebook.recall(f"test/map-{number + 1:02}.json", Sitting, sit))
            self._referee.reach(done + self._sitting_matches)
            self._arenas.clear()
        return conclude(design, self._seed, bots, [bot.name for bot in opponents], sittings, self._matches)

    def _champion(self, name: str, arm: Arm, round_: int) -> Bot:
        done = self._referee.done
        search = self._notebook.recall(f"searches/{name}.json", _Search, partial(self._search, arm, round_))
        self._notebook.write(f"bots/{name}.bot", search.source)
        self._referee.reach(done + self._design.budget)
        self._matches += search.matches
        return self._compile(search.source, name)

    def _search(self, arm: Arm, round_: int) -> _Search:
        """The arms of one round share their maps and their seeds."""
        design, done, manuscript = self._design, self._referee.done, Manuscript(self._start)
        first = design.test_maps + round_ * design.tuning_maps
        arenas = [self._arena(number, arm) for number in range(first, first + design.tuning_maps)]
        key = derive_key("awareness", self._seed, round_)
        practice = Practice(self._referee, arenas, self._sparring, design.budget, key)
        phrases = gather_phrases(manuscript, practice, blind=arm == "blind")
        bot = search_rules(RuleSheet(manuscript), phrases, practice, design.rules, key)
        return _Search(bot.source, self._referee.done - done)

    def _sit(self, number: int, bots: Mapping[Arm, Sequence[Bot]], opponents: Sequence[Bot]) -> Sitting:
        def scores(arm: Arm, bots: Sequence[Bot]) -> list[list[float]]:
            arena, key = self._arena(number, arm), derive_key("awareness test", self._seed, number)
            table = self._referee.examine(bots, arena, opponents, self._design.pairs, key)
            return list(table.mean(axis=2).tolist())

        start = scores("blind", [self._start])[0]
        return Sitting(self._level(number).name, start, {arm: scores(arm, bots[arm]) for arm in TESTED})

    def _level(self, number: int) -> Level:
        return next(fresh_maps(derive_key("awareness maps", self._seed), skip=number))

    def _arena(self, number: int, arm: Arm) -> Arena:
        placebo = arm in DECEIVED
        if (number, placebo) not in self._arenas:
            settings = self._game.settings.parse({"placebo": placebo})
            self._arenas[number, placebo] = self._game.prepare(self._level(number), settings)
        return self._arenas[number, placebo]

    def _load(self, sources: Sequence[FileName]) -> list[Bot]:
        """A file in the current folder must not stand in for a bundled bot."""
        return [as_bot(self._game.bundled_bots.get(str(source), source), GAME) for source in sources]

    def _compile(self, source: str, name: str) -> Bot:
        return compile_text(source, self._game.vocabulary, name=name, file=f"<{name}>")
