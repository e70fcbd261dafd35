"""The main job: which of two bots is better, by how much, and how surely."""

from collections.abc import Mapping
from dataclasses import dataclass

from fieldcraft.core.files import FileName
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.analysis.findings import Scope
from fieldcraft.lab.inference.estimates import Interval, Verdict
from fieldcraft.lab.matches import arrange
from fieldcraft.lab.planning.drafting import Maps, draft, draft_case
from fieldcraft.lab.planning.entrants import Field, renamed
from fieldcraft.lab.planning.schedule import count_matches
from fieldcraft.lab.runs.conducting import Logistics, Progress, conduct


@dataclass(frozen=True)
class MapScore:
    name: str
    score: float


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. Scores are bot A's: 1 for a win, 0.5 for a draw. `str()` gives the verdict."""

    bots: tuple[str, str]
    summary: str
    verdict: Verdict
    score: float
    interval: Interval  # at 95% confidence
    scope: Scope
    more_needed: int | None  # about how many more pairs, or generated maps, would settle "undecided"
    maps: tuple[MapScore, ...]  # none in a game where each seed draws its own world
    matches: int
    stopped_early: bool
    wins: tuple[int, int]  # of A and of B
    side_wins: tuple[int, int]  # of the first and of the second team
    draws: int
    endings: Mapping[str, int]
    fired: tuple[tuple[int, ...], ...]  # for A and for B, how often each of its `Bot.lines` did
    bot_ticks: int
    sim_seconds: float  # CPU time in matches
    digest: str

    def __str__(self) -> str:
        return self.summary


def compare(
    a: BotLike,
    b: BotLike,
    *,
    maps: Maps = (),
    generate: int = 0,
    pairs: int | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    stop_early: bool = False,
    hide_source: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Play `pairs` pairs of matches, sides swapped, on each of `maps` or of `generate` generated maps.

    With `stop_early`, play ends as soon as the verdict is sure. The run is stored in the folder `out`, with
    its report, and `resume` goes on with the one there. Matches are played on `workers` threads, or on the
    Dask scheduler at the address `cluster`; the result depends on neither. `progress` is called with the
    matches played and their total.
    """
    logistics = Logistics(workers, cluster, out, resume, progress)
    first, second = arrange([a, b], game, settings).bots
    if first.name == second.name:
        first, second = renamed(first, f"{first.name} (A)"), renamed(second, f"{second.name} (B)")
    field = Field((first, second))
    experiment = draft(
        field,
        [draft_case(field, [(0, 1)], settings)],
        maps=maps,
        generate=generate,
        pairs=pairs,
        seed=seed,
        kind="comparison",
        title=f"{first.name} against {second.name}",
        stop_early=stop_early,
        hide_source=hide_source,
    )
    findings, tally = conduct(experiment, logistics)

    (standings,), board = findings.cases, tally.cases[0].scoreboard
    (meeting,) = standings.meetings
    return Comparison(
        bots=(first.name, second.name),
        summary=findings.summary,
        verdict=meeting.verdict,
        score=meeting.score,
        interval=meeting.interval,
        scope=findings.scope,
        more_needed=meeting.more_needed,
        maps=tuple(MapScore(name, scores[first.name]) for name, scores in standings.by_map.items()),
        matches=findings.matches,
        stopped_early=findings.matches < count_matches(experiment.plan),
        wins=(board.won[0], board.won[1]),
        side_wins=(board.side_wins[0], board.side_wins[1]),
        draws=board.draws,
        endings=standings.endings,
        fired=(tuple(board.fired[0]), tuple(board.fired[1])),
        bot_ticks=findings.bot_ticks,
        sim_seconds=findings.sim_seconds,
        digest=findings.digest,
    )
