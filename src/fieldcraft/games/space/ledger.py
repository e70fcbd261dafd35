"""Keeping the record: what happens, how the teams stand, and when the match is over."""

from fieldcraft.core.jit import kernel
from fieldcraft.games.kit.events import log_event
from fieldcraft.games.kit.state import NOBODY, PLAYING
from fieldcraft.games.space.state import (
    BY_KNOCKOUT,
    BY_POINTS,
    CONQUEST,
    LAST_STANDING,
    TIME_UP,
    Ledger,
    Rules,
)


@kernel
def note(ledger: Ledger, kind: int, ship: int, other: int, detail: int) -> None:
    log_event(ledger.events, ledger.progress[0], kind, ship, other, detail)


@kernel
def judge(ledger: Ledger, rules: Rules, points: int) -> None:
    progress = ledger.progress[0]
    progress.tick += 1
    standing, survivor = 0, NOBODY
    for number in range(len(ledger.teams)):
        team = ledger.teams[number]
        team.point_ticks += team.points
        team.is_out |= rules.victory == BY_KNOCKOUT and team.points == 0
        if not team.is_out:
            standing, survivor = standing + 1, number
        if rules.victory == BY_POINTS and team.points == points:
            progress.ending, progress.winner = CONQUEST, number
    if standing == 1:
        progress.ending, progress.winner = LAST_STANDING, survivor
    if progress.ending == PLAYING and progress.tick >= rules.time_limit:
        progress.ending = TIME_UP
    if progress.ending != PLAYING or progress.tick % rules.sample_period == 0:
        _sample(ledger)


@kernel
def _sample(ledger: Ledger) -> None:
    progress = ledger.progress[0]
    for number in range(len(ledger.teams)):
        team, sample = ledger.teams[number], ledger.samples[progress.samples][number]
        sample.tick, sample.kills, sample.deaths, sample.points = (
            progress.tick,
            team.kills,
            team.deaths,
            team.points,
        )
    progress.samples += 1
