"""The findings of one case."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fieldcraft.lab.analysis import sentences
from fieldcraft.lab.analysis.evidence import Evidence
from fieldcraft.lab.analysis.findings import Meeting, Rank, Scope, Standings
from fieldcraft.lab.inference.estimates import RISK, Average
from fieldcraft.lab.inference.ratings import ELO_PER_LOGIT
from fieldcraft.lab.planning.plan import Lineup, Plan

_MOST_CYCLES = 10


def standings_of(
    plan: Plan,
    evidence: Evidence,
    shares: Mapping[tuple[Lineup, int], float],
    gaps: Mapping[tuple[int, int], float],
    scope: Scope,
    place: str,
) -> Standings:
    """`shares` and `gaps` are the corrected p-values of the evidence's own."""
    names, board, generated = plan.names, evidence.tally.scoreboard, evidence.generated
    meetings = tuple(_meeting(names, evidence, *key, p) for key, p in shares.items())
    above = [(names[high], names[low]) for (high, low), p in gaps.items() if p < RISK]
    if len(meetings) == 1 and meetings[0].verdict != "undecided":  # which then also orders the two ratings
        (played,) = evidence.lineups.values()
        first, second = (names[bot] for bot in played.bots)
        above = [(first, second) if meetings[0].verdict == "a" else (second, first)]
    ranking = tuple(sorted(_ranks(names, evidence, above), key=lambda rank: -round(rank.rating, 6)))
    challenge = None if plan.challenger is None else evidence.against_the_rest([plan.challenger])

    all_drawn = board.draws == board.matches
    if not meetings:
        is_alone = all(len(set(lineup)) == 1 for lineup in board.lineups)
        cause = "each line-up holds only one bot" if is_alone else "no pair of matches is complete"
        summary = f"There is no verdict between bots: {cause}."
    elif len(meetings) == 1:
        summary = sentences.of_meeting(meetings[0], scope, place, all_drawn=all_drawn)
    elif challenge and plan.challenger is not None:
        summary = sentences.of_challenge(names[plan.challenger], challenge, meetings, place)
    else:
        summary = sentences.of_ranking(ranking, meetings, place, all_drawn=all_drawn)

    by_map, columns = defaultdict[str, dict[str, float]](dict), defaultdict[str, dict[str, Average]](dict)
    for (number, bot), (teams, points) in sorted(board.points.items() if plan.maps else ()):
        by_map[plan.maps[number]][names[bot]] = points / teams
    figures, sizes = evidence.tally.columns, set(map(len, board.lineups))
    for (bot, column), sample in figures.of_bots.items():
        columns[names[bot]][column] = sample.average(generated=generated)
    first_group = evidence.against_the_rest(next(iter(plan.groups.values()))) if plan.groups else None
    return Standings(
        name=evidence.name,
        summary=summary,
        best=next((rank.name for rank in ranking if len(rank.above) == len(ranking) - 1), None),
        matches=board.matches,
        ranking=ranking,
        meetings=meetings,
        cycles=_cycles(meetings),
        challenge=challenge,
        side_wins=tuple(board.side_wins),
        draws=board.draws,
        endings=dict(board.endings.most_common()),
        by_map=dict(by_map),
        columns=dict(columns),
        leaders={
            column: sample.share(generated=generated, even=1 / min(sizes))
            for column, sample in figures.leaders.items()
            if len(sizes) == 1
        },
        network={name: sample.average(generated=generated) for name, sample in figures.network.items()},
        groups=evidence.tally.sheet.analyse(plan, first_group),
    )


def _meeting(names: Sequence[str], evidence: Evidence, lineup: Lineup, bot: int, p: float) -> Meeting:
    share, against = evidence.shares[lineup, bot], [names[other] for other in lineup]
    against.remove(names[bot])
    return Meeting(
        bot=names[bot],
        against=tuple(against),
        pairs=len(evidence.lineups[lineup].maps),
        score=share.score,
        interval=share.interval,
        even=share.even,
        p=p,
        verdict=share.verdict_at(p),
        more_needed=share.more_needed,
    )


def _ranks(names: Sequence[str], evidence: Evidence, above: Sequence[tuple[str, str]]) -> Iterator[Rank]:
    board, beaten = evidence.tally.scoreboard, defaultdict[str, list[str]](list)
    for higher, lower in above:
        beaten[higher].append(lower)
    for place, bot in enumerate(evidence.bots):
        low, high = evidence.ratings.interval(place)
        yield Rank(
            name=names[bot],
            rating=ELO_PER_LOGIT * float(evidence.ratings.strengths[place]),
            interval=(ELO_PER_LOGIT * low, ELO_PER_LOGIT * high),
            score=board.score(bot),
            matches=board.played[bot],
            wins=board.won[bot],
            draws=board.drawn[bot],
            above=tuple(beaten[names[bot]]),
        )


def _cycles(meetings: Sequence[Meeting]) -> tuple[tuple[str, str, str], ...]:
    """Ratings put bots in a line, and so cannot show these."""
    beats = defaultdict[str, set[str]](set)
    for winner, loser in sentences.victories(meetings):
        beats[winner].add(loser)
    found = (
        (a, b, c) for a in list(beats) for b in beats[a] for c in beats[b] if a in beats[c] and a < min(b, c)
    )
    return tuple(sorted(found)[:_MOST_CYCLES])
