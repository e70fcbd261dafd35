"""What `fieldcraft match` does with a match: play it, and on request trace, store and record it."""

from pathlib import Path

from fieldcraft.games.results import MatchResult
from fieldcraft.lab.match import Decision, MatchSpec, trace_decisions
from fieldcraft.lab.match_api import described
from fieldcraft.lab.plan.builder import build_case, build_plan
from fieldcraft.lab.plan.entrants import EntryList, distinct_names, renamed
from fieldcraft.lab.replays import record_match
from fieldcraft.lab.run.executor import RunOptions
from fieldcraft.lab.run.runner import run_plan


def run_match(
    spec: MatchSpec, *, explain: int | None, out: Path | None, replay: Path | None, hide_source: bool
) -> tuple[MatchResult, list[Decision]]:
    """The result of a match, and the decisions of bot `explain` if that is given.

    The match is stored as a run in the folder `out`, and recorded as the page `replay`, if those are given.
    """
    decisions = [] if explain is None else trace_decisions(spec, explain)
    result = None if out is None else _store(spec, out, hide_source)
    if replay is not None:
        recording = record_match(spec, explain, hide_source)
        recording.save(replay)
        result = result or recording.result
    return described(result or spec.play(), spec), decisions


def _store(spec: MatchSpec, out: Path, hide_source: bool) -> MatchResult:
    names = distinct_names([bot.name for bot in spec.bots])
    entries = EntryList(tuple(map(renamed, spec.bots, names)))
    loaded = build_plan(
        entries,
        [build_case(entries, [tuple(range(len(names)))], spec.arena.settings.model_dump(mode="json"))],
        maps=spec.arena.level or (),
        generate=0,
        pairs=1,
        seed=spec.seed,
        kind="match",
        hide_source=hide_source,
        title=" against ".join(names) if len(names) == 2 else f"A match of {len(names)} teams",
    )
    result = run_plan(loaded, RunOptions(workers=1, out=out))[1].single_match
    assert result
    return result
