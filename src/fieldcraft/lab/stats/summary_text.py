"""The sentences that sum up a match, a comparison, a tournament or a study.

The argument `where` is always the phrase that `describe_scope` returns.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from fieldcraft.games.results import MatchResult
from fieldcraft.lab.stats.findings import Meeting, Rank, Scope, SideAdvantage, Standings
from fieldcraft.lab.stats.intervals import CONFIDENCE, EVEN_SCORE, Estimate, Interval

_MAX_NAMES = 3  # in a list; any more are only counted
_MAX_TEAMS = 8  # whose scores are all given; of more, only the best two
_TIE_ELO = 1e-4  # ratings closer than this differ only by rounding
_OPPOSITE = {"a": "b", "b": "a", "undecided": "undecided"}


def describe_scope(scope: Scope, maps: Sequence[str]) -> str:
    """The maps that a verdict holds for, such as " on lanes". Empty for a game that has no maps."""
    if scope == "generated":
        return " on generated maps"
    return "" if scope == "worlds" else f" on {maps[0]}" if len(maps) == 1 else f" on these {len(maps)} maps"


def describe_match(names: Sequence[str], result: MatchResult) -> str:
    """Say who won a match, how, when and by what score, the winner's first. `names` has each team's bot."""
    outcome = "A draw" if result.winner is None else f"{names[result.winner]} (team {result.winner}) wins"
    length = f" after {result.game_seconds:g} s"
    if not (result.game_seconds or result.bot_ticks):  # an external game need not say how long it lasted
        length = f" after {result.ticks:,} ticks" if result.ticks else ""
    winner_first = sorted(range(len(result.teams)), key=lambda team: team != result.winner)
    figures = ", ".join(_describe_scores([result.teams[team] for team in winner_first]))
    return f"{outcome} by {result.ending}{length}{f' ({figures})' if figures else ''}."


def _describe_scores(teams: Sequence[Mapping[str, float]]) -> list[str]:
    """Phrases such as "score 12 to 7", in the order of `teams`: what decided, and kills if they differ."""
    columns = {name: [team.get(name, math.nan) for team in teams] for name in ("score", "captures", "kills")}
    columns = {name: values for name, values in columns.items() if values and all(map(math.isfinite, values))}
    shown = list(columns)[:1]
    if "kills" in columns and columns["kills"] != columns[shown[0]]:
        shown.append("kills")
    is_many = len(teams) > _MAX_TEAMS
    phrases = []
    for name in shown:
        values = sorted(columns[name], reverse=True)[:2] if is_many else columns[name]
        phrases.append(f"{name} {' to '.join(f'{value:,.10g}' for value in values)}{' at best' * is_many}")
    return phrases


def describe_meeting(
    meeting: Meeting, scope: Scope, where: str, margin: float | None, *, all_drawn: bool
) -> str:
    """Give the verdict of a line-up of two different bots, with advice if it is undecided."""
    bot, other = meeting.bot, next(name for name in meeting.against if name != meeting.bot)
    score, (low, high), even = meeting.score, meeting.interval, meeting.even
    if meeting.verdict == "b" and len(meeting.against) == 1:  # name the winner first
        bot, other, score, low, high = other, bot, 1 - score, 1 - high, 1 - low
    result = f"scores {_format_score(score, (low, high))}"
    par = "" if even == EVEN_SCORE else f", where an equal would score {even:.1%}"
    within = ""
    if margin and meeting.within_margin:
        within = f"within the margin of {100 * (even - margin):g}% to {100 * (even + margin):g}%"
    if meeting.verdict == "undecided" and within and not all_drawn:
        return f"{bot} and {other} are evenly matched{where}: {bot} {result}, which is {within}."
    if meeting.verdict == "undecided":
        return f"Undecided{where}: {bot} {result} against {other}{par}. {_advice(meeting, scope, all_drawn)}"
    verdict = f"{bot} is {'better' if score > even else 'worse'} than {other}{where}: it {result}{par}."
    return f"{verdict} That is {within}." if within else verdict


def describe_challenge(name: str, overall: Estimate, meetings: Sequence[Meeting], where: str) -> str:
    """Say how the challenger `name` did. `meetings` are all those of the case."""
    verdicts = Counter[str]()
    for meeting in meetings:
        if meeting.bot == name:
            verdicts[meeting.verdict] += 1
        elif {*meeting.against} - {meeting.bot} == {name}:  # told from the opponent's point of view
            verdicts[_OPPOSITE[meeting.verdict]] += 1
    return (
        f"{name} scores {_format_score(overall.score, overall.interval)} against the field{where}: it beats "
        f"{verdicts['a']}, loses to {verdicts['b']}, and is undecided against {verdicts['undecided']}."
    )


def describe_ranking(
    ranking: Sequence[Rank], meetings: Sequence[Meeting], where: str, *, all_drawn: bool
) -> str:
    """Say which bot leads a tournament, and whether its lead is significant.

    Ratings and meetings are tested separately, so the text gives any verdict of a meeting that differs.
    """
    if all_drawn:
        return f"Undecided{where}: every match was drawn. Try a longer duration, or bots that go for the win."
    wins = significant_wins(meetings)
    if (leaders := tied_for_first(ranking))[1:]:
        return _describe_tie(leaders, len(ranking), wins, where)

    first, field = ranking[0], f"{len(ranking)} bots{where}"
    beaten_by = [winner for winner, loser in wins if loser == first.name]
    setbacks = [f"loses to {_join(beaten_by)} head to head"] if beaten_by else []
    if lost := sum(_is_worse_among_many(first.name, meeting) for meeting in meetings):
        setbacks.append(f"is worse than its opponents in {lost} line-up{'s' * (lost > 1)}")
    rivals = [rank.name for rank in ranking[1:] if rank.name not in first.above]
    if not rivals:
        caveat = f", though it {' and '.join(setbacks)}" if setbacks else ""
        return f"{first.name} is the best of the {field}: it scores {first.score:.1%}{caveat}."

    text = f"{first.name} leads the {field} with a score of {first.score:.1%}"
    beaten = [rival for rival in rivals if (first.name, rival) in wins]
    if undecided := [rival for rival in rivals if rival not in beaten and rival not in beaten_by]:
        if any(meeting.against[1:] and meeting.verdict != "undecided" for meeting in meetings):
            text += f", but is not yet surely rated above {_join(undecided)}"
        else:
            text += f", but cannot yet be told apart from {_join(undecided)}"
    if beaten:
        text += f". It beats {_join(beaten)} head to head, though its rating is not yet surely higher"
    if setbacks:
        text += f". It {' and '.join(setbacks)}"
    return f"{text}."


def tied_for_first(ranking: Sequence[Rank]) -> list[Rank]:
    """The bots that have the highest rating: one, unless there is an exact tie."""
    return [rank for rank in ranking if ranking[0].rating - rank.rating < _TIE_ELO]


def _describe_tie(
    leaders: Sequence[Rank], bot_count: int, wins: Sequence[tuple[str, str]], where: str
) -> str:
    names = [rank.name for rank in leaders]
    if len(names) == bot_count:
        text = f"No bot leads{where}: all {bot_count} have the same rating"
    else:
        text = f"{_join(names)} tie for first place among the {bot_count} bots{where}"
    if len(scores := {f"{rank.score:.1%}" for rank in leaders}) == 1:
        text += f", each with a score of {scores.pop()}"
    if between := [f"{winner} beats {loser}" for winner, loser in wins if winner in names and loser in names]:
        text += f". Head to head, {_join(between, rest='more such verdicts follow')}"
    return f"{text}."


def _is_worse_among_many(name: str, meeting: Meeting) -> bool:
    """Whether a meeting of three or more teams finds that the bot `name` is worse than its opponents."""
    if not meeting.against[1:]:
        return False
    if meeting.bot == name:
        return meeting.verdict == "b"
    return meeting.verdict == "a" and {*meeting.against} - {meeting.bot} == {name}


def describe_cases(cases: Sequence[Standings], where: str) -> str:
    """Say in how many of a run's cases each bot is the best."""
    if len(cases) == 1:
        return cases[0].summary
    contested = [case for case in cases if case.meetings]
    if not contested:
        return f"In all {len(cases)} cases a bot plays only itself, so there is no verdict between bots."
    best = Counter(case.best for case in contested if case.best)
    parts = [f"{name} is best in {count}" for name, count in best.most_common()]
    if undecided := len(contested) - best.total():
        parts.append(f"{undecided} {'is' if undecided == 1 else 'are'} undecided")
    if self_play := len(cases) - len(contested):
        parts.append(f"in {self_play} a bot plays only itself")
    return f"Of {len(cases)} cases{where}, {_join(parts, limit=len(parts))}."


def describe_lopsided_maps(sides: Sequence[SideAdvantage]) -> list[str]:
    """A sentence for each of the few maps that most favour a side, if any significantly do."""
    lopsided = [side for side in sides if side.verdict != "undecided"]
    lopsided.sort(key=lambda side: -abs(side.score - EVEN_SCORE))
    sentences = []
    for side in lopsided[:_MAX_NAMES]:
        place, score, (low, high) = "first", side.score, side.interval
        if side.verdict == "b":
            place, score, low, high = "second", 1 - score, 1 - high, 1 - low
        subject = f"The map {side.map}" if side.map else "The game"
        sentences.append(
            f"{subject} is lopsided: the {place} side scores {_format_score(score, (low, high))}."
        )
    if more := len(lopsided) - len(sentences):
        sentences.append(f"{more:,} more {'map is' if more == 1 else 'maps are'} lopsided.")
    return sentences


def significant_wins(meetings: Sequence[Meeting]) -> list[tuple[str, str]]:
    """The winner and the loser of each two-team meeting that has a verdict."""
    return [
        (meeting.bot, meeting.against[0]) if meeting.verdict == "a" else (meeting.against[0], meeting.bot)
        for meeting in meetings
        if len(meeting.against) == 1 and meeting.verdict != "undecided"
    ]


def _format_score(score: float, interval: Interval) -> str:
    return f"{score:.1%} ({CONFIDENCE:.0%} interval {interval[0]:.1%} to {interval[1]:.1%})"


def _join(names: Sequence[str], limit: int = _MAX_NAMES, rest: str = "others") -> str:
    if len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit} {rest}"]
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
