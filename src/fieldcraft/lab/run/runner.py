"""Running a plan: playing the matches that are not stored yet, storing them, and judging the whole run."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cache, lru_cache
from itertools import islice, tee
from pathlib import Path

from fieldcraft.brains.bot import Bot
from fieldcraft.lab.match import ArenaSpec, MatchSpec, Matchup
from fieldcraft.lab.outcome import MatchRecord
from fieldcraft.lab.plan.builder import LoadedPlan
from fieldcraft.lab.plan.schedule import MatchSlot, count_matches, schedule
from fieldcraft.lab.run.executor import Executor, RunOptions, open_executor
from fieldcraft.lab.run.referee import Referee
from fieldcraft.lab.run.resume import MATCHES_SAMPLED, check_same_digests, open_run, warn_of_other_digests
from fieldcraft.lab.stats.findings import Findings
from fieldcraft.lab.stats.totals import RunTotals
from fieldcraft.lab.stats.verdicts import compute_findings
from fieldcraft.lab.store.rebuild import TrustedCode
from fieldcraft.lab.store.results_csv import write_results_csv
from fieldcraft.lab.store.run_folder import CSV_FILE, REPORT_FILE, StoredRun, describe_rule_change
from fieldcraft.maps.level import Level


def run_plan(loaded: LoadedPlan, options: RunOptions) -> tuple[Findings, RunTotals]:
    """Play or resume a run. With `options.out`, the folder also gets the run's table and its report."""
    plan, game = loaded.plan, loaded.game
    total = count_matches(plan)
    tally = RunTotals(plan, in_detail=plan.kind != "comparison" or options.out is not None)
    matchups = (Matchup(game, loaded.bots, game.settings.parse(case.settings)) for case in plan.cases)
    referee = Referee(forfeit=plan.forfeit, bot_timeout=options.bot_timeout)
    with ExitStack() as stack:
        executor = stack.enter_context(open_executor(options, matchups, referee))
        run = None
        if options.out is not None:
            run = stack.enter_context(open_run(Path(options.out), loaded, resume=options.resume))

        with closing(_records(loaded, executor, referee, run)) as records:
            for record in records:
                tally.add(record)
                if options.progress:
                    options.progress(tally.matches, total)
                if tally.is_settled:
                    break
        findings = compute_findings(tally, total)
        if run:
            _write_results(run, loaded, findings, tally)
    return findings, tally


def _records(
    loaded: LoadedPlan, executor: Executor, referee: Referee, run: StoredRun | None
) -> Generator[MatchRecord, None, None]:
    """Every match of the plan: first the stored ones, and then the rest as they are played."""
    stored = run.count() if run else 0
    if run and (change := describe_rule_change(run.plan.rules_version, loaded.game)):
        one, other = tee(record for record in run.records() if not record.outcome.offenders)
        specs = _match_specs(loaded, (record.slot for record in one), run)
        digests = (record.outcome.result.digest for record in other)
        check_same_digests(executor, zip(specs, digests, strict=True), change, run)
    elif run and stored and run.plan.external_game:
        sample = [run.record(number) for number in range(0, stored, -(-stored // MATCHES_SAMPLED))]
        specs = _match_specs(loaded, (record.slot for record in sample), run)
        digests = (record.outcome.result.digest for record in sample)
        warn_of_other_digests(executor, list(zip(specs, digests, strict=True)))
    for record in run.records() if run else ():
        referee.count_timeouts([loaded.bots[index].name for index in record.slot.bots], record.outcome)
        yield record
    to_play, to_record = tee(islice(schedule(loaded.plan), stored, None))
    with closing(executor.play(_match_specs(loaded, to_play, run))) as outcomes:
        for number, record in enumerate(map(MatchRecord, to_record, outcomes), stored):
            if run:
                run.add(number, record)
            yield record


def _match_specs(
    loaded: LoadedPlan, slots: Iterable[MatchSlot], run: StoredRun | None
) -> Iterator[MatchSpec]:
    """The match of each slot. Generated maps are stored in `run` as they come up."""
    plan, game = loaded.plan, loaded.game

    @lru_cache(maxsize=1)
    def level(number: int) -> Level | None:
        if not (run and plan.generated):
            return loaded.level(number)
        if (found := run.level(number)) is None and (found := loaded.level(number)):
            run.add_level(number, found)
        return found

    @lru_cache(maxsize=plan.map_count if plan.takes_maps_in_turn else 1)
    def arena(case: int, map_index: int) -> ArenaSpec:
        return ArenaSpec(game, level(map_index), game.settings.parse(plan.cases[case].settings))

    @cache
    def bot(case: int, entrant: int) -> Bot:
        return loaded.bots[entrant].with_parameters(plan.cases[case].params.get(entrant, {}))

    for slot in slots:
        yield MatchSpec(arena(slot.case, slot.map), [bot(slot.case, index) for index in slot.bots], slot.seed)


def _write_results(run: StoredRun, loaded: LoadedPlan, findings: Findings, tally: RunTotals) -> None:
    from fieldcraft.lab.report.run_report import write_report  # Matplotlib is slow to import
    from fieldcraft.lab.report.typical_matches import record_typical_matches

    plan = loaded.plan
    run.commit()
    write_results_csv(run, run.path.with_name(CSV_FILE))
    page = run.path.with_name(REPORT_FILE)
    level_of = run.level if plan.generated else loaded.level
    overlays = {str(case.settings["overlay"]) for case in plan.cases if case.python_overlay}
    trusted = TrustedCode(loaded.bots, loaded.game, overlays)
    shown = record_typical_matches(
        run, findings, page, hide_source=plan.hide_source, load_map=level_of, trusted=trusted
    )
    write_report(findings, tally, run.level, page, shown)
