"""`tune`: a search on some maps and seeds, and then one test on others."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.files import FileName, is_file, read_bytes
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Floats
from fieldcraft.games.protocol import WholeMatchArena, as_external, passed_file_of
from fieldcraft.games.registry import BotLike, GameLike, as_bot, game_of
from fieldcraft.lab.match import ArenaSpec, MatchSpec, Matchup, load_matchup
from fieldcraft.lab.plan.builder import (
    MAX_PAIRS,
    PAIRS_ON_GENERATED_MAP,
    PAIRS_ON_LISTED_MAP,
    MapsLike,
    build_case,
)
from fieldcraft.lab.plan.entrants import (
    EntryList,
    describe_bot,
    describe_external_game,
    describe_game,
    describe_map_files,
)
from fieldcraft.lab.run.executor import Executor, ProgressCallback, RunOptions, open_executor
from fieldcraft.lab.stats.intervals import estimate_on_generated_maps, estimate_on_listed_maps
from fieldcraft.lab.tuning.evaluation import MIN_BUDGET, SIDES, Evaluator, Training
from fieldcraft.lab.tuning.league.search import search_exploiter, search_league
from fieldcraft.lab.tuning.map_split import MapSplit, split_maps
from fieldcraft.lab.tuning.parameter_search import search_parameters, tunable_ranges
from fieldcraft.lab.tuning.result import (
    Exploitability,
    OpponentScore,
    Tuning,
    check_new_bot_file,
    tuned_file_contents,
)
from fieldcraft.lab.tuning.rule_parts import find_rule_parts
from fieldcraft.lab.tuning.rule_search import search_rules
from fieldcraft.lab.tuning.source_editor import RuleEditor, SourceEditor
from fieldcraft.lab.tuning.store import ResumingExecutor, TuningPlan, open_tuning, progress_folder
from fieldcraft.maps.level import Level

BUDGET_FOR_PARAMETERS = 10_000  # matches, by default
BUDGET_FOR_RULES = 30_000
LEAGUE_RULES = 8  # the default limit, unless the bot has more

_EXPLOITER_SHARE = 0.25  # of a league's budget, which the fresh search against its result gets on top
_LONG_MATCH_BOT_TICKS = 10_000  # if a match takes n times as many, the default budget is divided by n


def tune(
    bot: BotLike,
    *,
    against: Iterable[BotLike] | BotLike = (),
    rules: int | None = None,
    blind: bool = False,
    league: bool = False,
    budget: int | None = None,
    maps: MapsLike = (),
    generate: int | None = None,
    family: str | None = None,
    test_maps: MapsLike = (),
    pairs: int | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: ProgressCallback | None = None,
) -> Tuning:
    """Search for better PARAMs for `bot`, or for a better list of at most `rules` rules, and test the result.

    The search plays at most `budget` matches `against` some bots, by default the original and the game's
    baseline (rusher, or fsm in space), on `maps` or on `generate` generated maps of a `family`. A `blind`
    search adds no terrain words. A `league` searches rules and PARAMs together, in rounds, and each round's
    bot joins the opponents. A fresh search then measures how far its result can still be exploited.

    The result and the original then play `pairs` pairs with each opponent on each test map.
    The test maps are `test_maps`. Without those, a search on generated maps is tested on other generated
    maps, and a search on `maps` is tested on the same maps with new seeds.

    If the bot changed, it is written to the new file `out`. With `resume`, matches are stored in the folder
    `out` + ".progress", and any that are there already are not played again. The other arguments are those
    of `compare`.
    """
    path = None if out is None else Path(out)
    if resume and path is None:
        raise InputError(
            "A tuning is resumed by the name of the bot file that it writes. Give that as `out`."
        )
    if path and not (resume and is_file(path) and progress_folder(path).is_dir()):
        check_new_bot_file(path)
    options = RunOptions(workers, cluster, path, resume, progress)

    original = as_bot(bot, game)
    if file := passed_file_of(original):
        raise InputError("Only a .bot file can be tuned. Any file can be its opponent.", file=file.path)
    editor = SourceEditor(original)
    seed = whole_number("seed", seed, least=0)
    opponents = _opponents(editor.bot, against)
    first, *_ = [load_matchup([editor.bot, opponent], game, settings) for opponent in opponents]  # checks all
    matchup = replace(first, bots=(*first.bots, *opponents[1:]))
    if rules is not None:
        rules = whole_number("rules", rules, least=1)
    elif league:
        rules = max(LEAGUE_RULES, len(RuleEditor(editor).rules))
    elif blind:
        raise InputError("Only a search of rules can be blind. Give its size limit with --rules N.")
    else:
        tunable_ranges(editor)
    budget = None if budget is None else whole_number("budget", budget, least=MIN_BUDGET)
    split = split_maps(matchup, maps, test_maps, generate, seed, family=family)
    default_pairs = PAIRS_ON_GENERATED_MAP if split.unseen == "generated maps" else PAIRS_ON_LISTED_MAP
    pairs = default_pairs if pairs is None else whole_number("pairs", pairs, least=1)
    tuner = _Tuner(editor, opponents, matchup, split, rules, bool(blind), bool(league), budget, pairs, seed)
    if tuner.test_pairs + (budget or 0) // SIDES > MAX_PAIRS:
        raise InputError(f"That is over the limit of {MAX_PAIRS:,} pairs. Lower the budget or the pairs.")

    with ExitStack() as stack:
        executor = stack.enter_context(open_executor(options, [matchup]))
        arenas = tuner.training_arenas(prepare=cluster is None)
        if rules and (external := as_external(matchup.game)):
            _check_counts_firings(arenas[0], matchup.bots[:2], external.file)
        if path and resume:
            levels = [level for level in (*split.training, *split.test) if level]
            stored = open_tuning(progress_folder(path), tuner.describe(), matchup.game, levels)
            executor = ResumingExecutor(executor, stack.enter_context(stored), matchup.game)
        result = tuner.run(executor, arenas, progress)
    if path and result.verdict != "unchanged":
        _save(result, path, resume)
    return result


@dataclass(frozen=True)
class _Tuner:
    """The checked arguments of `tune`."""

    editor: SourceEditor
    opponents: Sequence[Bot]
    matchup: Matchup  # its bots are the original and then the opponents
    split: MapSplit
    rules: int | None
    blind: bool
    league: bool
    budget: int | None
    pairs: int
    seed: int

    @property
    def test_pairs(self) -> int:
        lineups = 2 * len(self.opponents) + self.league  # the original's and the result's; the exploiter's
        return len(self.split.test) * lineups * self.pairs

    def training_arenas(self, *, prepare: bool) -> list[ArenaSpec]:
        """Maps are prepared now, so that an unplayable map is refused before the search starts."""
        if self.split.unseen == "listed maps":
            for level in self.split.test:
                self.matchup.arena(level)
        arenas = [self._arena(level) for level in self.split.training]
        for arena in arenas if prepare else ():
            _ = arena.prepared
        return arenas

    def describe(self) -> TuningPlan:
        game, bots = self.matchup.game, self.matchup.bots
        lineups = [(0, opponent) for opponent in range(1, len(bots))]
        return TuningPlan(
            game=game.vocabulary.game,
            python_game=describe_game(game),
            external_game=describe_external_game(game),
            rules_version=game.rules_version,
            entrants=tuple(map(describe_bot, bots)),
            case=build_case(EntryList(bots), lineups, self.matchup.settings.model_dump(mode="json")),
            tuning_maps=_names(self.split.training),
            test_maps=_names(self.split.test),
            map_files=describe_map_files(game, (*self.split.training, *self.split.test)),
            rules=self.rules,
            blind=self.blind,
            league=self.league,
            budget=self.budget,
            pairs=self.pairs,
            seed=self.seed,
        )

    def run(
        self, executor: Executor, arenas: Sequence[ArenaSpec], progress: ProgressCallback | None
    ) -> Tuning:
        original = self.editor.bot
        budget = self.budget or self._default_budget(executor, arenas[0])
        exploiter_budget = max(int(_EXPLOITER_SHARE * budget), MIN_BUDGET) if self.league else 0
        total = budget + exploiter_budget + SIDES * self.test_pairs
        evaluator = Evaluator(executor, total, progress)
        key = derive_key("tuning matches", self.seed)
        tuned = self._search(Training(evaluator, arenas, self.opponents, budget // SIDES, key))
        result = Tuning(
            bot=original,
            original=original,
            verdict="unchanged",
            gain=0.0,
            interval=None,
            showings=(),
            changes={},
            unseen=self.split.unseen,
            tuning_maps=_names(self.split.training),
            test_maps=_names(self.split.test),
            search_matches=evaluator.done,
            test_matches=0,
        )
        is_changed = tuned.source != original.source
        if is_changed or self.league:
            evaluator.advance_to(budget)
            exploiter = self._exploiter(tuned, evaluator, arenas, exploiter_budget) if self.league else None
            exploiter_matches = evaluator.done - budget
            evaluator.advance_to(budget + exploiter_budget)
            scores, exploits = [], []
            for number, level in enumerate(self.split.test):
                arena, key = self._arena(level), derive_key("test", self.seed, number)
                if is_changed:
                    scores.append(evaluator.test([original, tuned], arena, self.opponents, self.pairs, key))
                if exploiter:
                    exploits.append(evaluator.test([exploiter], arena, [tuned], self.pairs, key).ravel())
            if is_changed:
                result = _with_test_results(result, tuned, self.opponents, np.array(scores))
            if exploiter:
                result = _with_exploitability(result, exploiter, exploiter_matches, np.array(exploits))
        evaluator.advance_to(total)
        return result

    @property
    def _terrain_words(self) -> frozenset[str] | None:
        return frozenset() if self.blind else None

    def _exploiter(self, tuned: Bot, evaluator: Evaluator, arenas: Sequence[ArenaSpec], budget: int) -> Bot:
        assert self.rules
        key = derive_key("exploiter", self.seed)
        training = Training(evaluator, arenas, [tuned], budget // SIDES, key)
        return search_exploiter(tuned, training, self.rules, key, terrain_words=self._terrain_words)

    def _arena(self, level: Level | None) -> ArenaSpec:
        return ArenaSpec(self.matchup.game, level, self.matchup.settings)

    def _default_budget(self, executor: Executor, arena: ArenaSpec) -> int:
        """Smaller if a sample match is long. Length is in bot-ticks, so the machine's speed has no effect."""
        (sample,) = executor.play([MatchSpec(arena, self.matchup.bots[:2], seed=0)])
        matches = BUDGET_FOR_RULES if self.rules else BUDGET_FOR_PARAMETERS
        return max(matches // max(sample.result.bot_ticks // _LONG_MATCH_BOT_TICKS, 1), MIN_BUDGET)

    def _search(self, training: Training) -> Bot:
        key = derive_key("search", self.seed)
        if self.rules is None:
            return search_parameters(self.editor, training, key)
        if self.league:
            rounds = search_league(self.editor, training, self.rules, key, terrain_words=self._terrain_words)
            return rounds[-1].bot
        parts = find_rule_parts(self.editor, training, blind=self.blind)
        return search_rules(RuleEditor(self.editor), parts, training, self.rules, key)


def _names(levels: Iterable[Level | None]) -> tuple[str, ...]:
    return tuple(level.name for level in levels if level)


def _check_counts_firings(arena: ArenaSpec, bots: Sequence[Bot], game_file: Path) -> None:
    """A search of rules finds its thresholds, and drops its dead rules, by how often lines fire."""
    if not cast(WholeMatchArena, arena.prepared).counts_firings(bots):
        cause = "A search of rules needs to know which lines fire, and the game does not say."
        raise InputError(f'{cause} Add "fired" to its answers, or tune only PARAMs.', file=game_file)


def _save(result: Tuning, path: Path, resume: bool) -> None:
    """A finished tuning that is resumed finds its own bot at `path`, and leaves it."""
    if not (resume and is_file(path)):
        result.save(path)
    elif read_bytes(path) != tuned_file_contents(result, path):
        cause = "That file exists, and is not the bot that this tuning found. Move it away, and resume again."
        raise InputError(cause, file=path)


def _opponents(original: Bot, against: Iterable[BotLike] | BotLike) -> list[Bot]:
    """By default the baseline too: against the original alone, a search learns that one bot's faults."""
    sources = against if isinstance(against, Iterable) and not isinstance(against, str) else [against]
    game = game_of(original)
    if named := [as_bot(source, game) for source in sources]:
        return named
    if as_external(game) and not game.bundled_bots:
        return [original]
    baseline = as_bot(game.bundled_bots[game.baseline], game)
    return [original] if baseline.source == original.source else [original, baseline]


def _with_exploitability(tuning: Tuning, exploiter: Bot, search_matches: int, scores: Floats) -> Tuning:
    """Add a fresh search's result. `scores` are the exploiter's against the tuned bot, by [map, pair]."""
    estimator = estimate_on_generated_maps if tuning.unseen == "generated maps" else estimate_on_listed_maps
    low, high = estimator(list(scores)).interval
    gain, interval = float(scores.mean()) - 0.5, (low - 0.5, high - 0.5)
    found = Exploitability(gain, interval, exploiter.source, search_matches, SIDES * scores.size)
    return replace(tuning, exploitability=found)


def _with_test_results(untested: Tuning, tuned: Bot, opponents: Sequence[Bot], scores: Floats) -> Tuning:
    """Add the test to a result. `scores` is indexed [map, original or tuned, opponent, pair]."""
    gains = (scores[:, 1] - scores[:, 0]).mean(axis=1)
    estimator = estimate_on_generated_maps if untested.unseen == "generated maps" else estimate_on_listed_maps
    estimate = estimator(list((1 + gains) / 2))  # as a score, for which no gain is a half
    low, high = (2 * end - 1 for end in estimate.interval)
    before, after = scores.mean(axis=(0, 3)).tolist()
    was, now = untested.original.parameters, tuned.parameters
    return replace(
        untested,
        bot=replace(tuned, name=f"{tuned.name}-tuned"),
        verdict="better" if low > 0 else "worse" if high < 0 else "undecided",
        gain=float(gains.mean()),
        interval=(low, high),
        showings=tuple(map(OpponentScore, (bot.name for bot in opponents), before, after)),
        changes={name: (was[name].value, now[name].value) for name in was if was[name] != now[name]},
        test_matches=SIDES * scores.size,
    )
