"""Verdicts in plain words."""

from collections import Counter
from collections.abc import Sequence

from fieldcraft.games.protocol import MatchResult
from fieldcraft.lab.analysis.findings import Meeting, Rank, Scope, Standings
from fieldcraft.lab.inference.estimates import CONFIDENCE, EVEN, Estimate, Interval

_MOST_NAMED = 3
_REVERSED = {"a": "b", "b": "a", "undecided": "undecided"}


def where(scope: Scope, maps: Sequence[str]) -> str:
    """What a claim covers, to follow a word. Nothing need be said of worlds, since it covers them all."""
    if scope == "generated":
        return " on generated maps"
    return "" if scope == "worlds" else f" on {maps[0]}" if len(maps) == 1 else f" on these {len(maps)} maps"


def figures(score: float, interval: Interval) -> str:
    return f"{score:.1%} ({CONFIDENCE:.0%} interval {interval[0]:.1%} to {interval[1]:.1%})"


def of_match(names: Sequence[str], result: MatchResult) -> str:
    outcome = "A draw" if result.winner is None else f"{names[result.winner]} (team {result.winner}) wins"
    return f"{outcome} by {result.ending} after {result.game_seconds:g} s."


def of_meeting(meeting: Meeting, scope: Scope, place: str, *, all_drawn: bool) -> str:
    """For a line-up of just two different bots."""
    leader, trailer = meeting.bot, next(name for name in meeting.against if name != meeting.bot)
    score, (low, high), even = meeting.score, meeting.interval, meeting.even
    if meeting.verdict == "b" and len(meeting.against) == 1:
        leader, trailer, score, low, high = trailer, leader, 1 - score, 1 - high, 1 - low
    result = f"scores {figures(score, (low, high))}"
    par = "" if even == EVEN else f", where an equal would score {even:.1%}"
    if meeting.verdict == "undecided":
        advice = _advice(meeting, scope, all_drawn)
        return f"Undecided{place}: {leader} {result} against {trailer}{par}. {advice}"
    return f"{leader} is {'better' if score > even else 'worse'} than {trailer}{place}: it {result}{par}."


def of_challenge(name: str, overall: Estimate, meetings: Sequence[Meeting], place: str) -> str:
    """`meetings` are all of the case's. One of just two bots is told once, and perhaps by the other."""
    verdicts = Counter[str]()
    for meeting in meetings:
        if meeting.bot == name:
            verdicts[meeting.verdict] += 1
        elif {*meeting.against} - {meeting.bot} == {name}:
            verdicts[_REVERSED[meeting.verdict]] += 1
    return (
        f"{name} scores {figures(overall.score, overall.interval)} against the field{place}: it beats "
        f"{verdicts['a']}, loses to {verdicts['b']}, and is undecided against {verdicts['undecided']}."
    )


def of_ranking(ranking: Sequence[Rank], meetings: Sequence[Meeting], place: str, *, all_drawn: bool) -> str:
    if all_drawn:
        return f"Undecided{place}: every match was drawn. Try a longer duration, or bots that go for the win."
    first, field = ranking[0], f"{len(ranking)} bots{place}"
    if rivals := [rank.name for rank in ranking[1:] if rank.name not in first.above]:
        return (
            f"{first.name} leads the {field} with a score of {first.score:.1%}, "
            f"but cannot yet be told apart from {listed(rivals)}."
        )
    banes = [winner for winner, loser in victories(meetings) if loser == first.name]
    caveat = f", though it loses to {listed(banes)} head to head" if banes else ""
    return f"{first.name} is the best of the {field}: it scores {first.score:.1%}{caveat}."


def of_cases(cases: Sequence[Standings], place: str) -> str:
    if len(cases) == 1:
        return cases[0].summary
    contested = [case for case in cases if case.meetings]
    if not contested:
        return f"In all {len(cases)} cases a bot plays only itself, so there is no verdict between bots."
    best = Counter(case.best for case in contested if case.best)
    parts = [f"{name} is best in {count}" for name, count in best.most_common()]
    if undecided := len(contested) - best.total():
        parts.append(f"{undecided} {'is' if undecided == 1 else 'are'} undecided")
    if mirrors := len(cases) - len(contested):
        parts.append(f"in {mirrors} a bot plays only itself")
    return f"Of {len(cases)} cases{place}, {listed(parts, most=len(parts))}."


def victories(meetings: Sequence[Meeting]) -> list[tuple[str, str]]:
    """The winner and the loser of each meeting of two teams that has a verdict."""
    return [
        (meeting.bot, meeting.against[0]) if meeting.verdict == "a" else (meeting.against[0], meeting.bot)
        for meeting in meetings
        if len(meeting.against) == 1 and meeting.verdict != "undecided"
    ]


def listed(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _advice(meeting: Meeting, scope: Scope, all_drawn: bool) -> str:
    if all_drawn:
        return "Every match was drawn; try a longer duration, or bots that go for the win."
    if not meeting.interval[0] <= meeting.even <= meeting.interval[1]:
        return "Among so many comparisons, that could be chance."
    unit = "map" if scope == "generated" else "pair"
    if meeting.more_needed is None:
        return f"Neither has a lead to speak of; four times as many {unit}s would halve the interval."
    count = int(float(f"{meeting.more_needed:.2g}"))
    return f"About {count:,} more {unit}{'s' * (count > 1)} would settle a difference of this size."
