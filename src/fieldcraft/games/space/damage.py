"""Wounds and deaths. All of a tick's blows land before any tells, so two ships can kill each other."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index
from fieldcraft.core.tables import Table
from fieldcraft.games.space.ledger import note
from fieldcraft.games.space.state import DEATH, ENEMY_FIRE, Ledger, Rules, Ship

_DEAD = 1e-9  # shield; ten wounds of 0.1 do not quite add up to 1


@kernel
def wound(me: Ship, amount: float, cause: int, culprit: int) -> None:
    """Of the blows in one tick that have the foremost cause, each is as likely to get the credit."""
    if me.suspects == 0 or cause < me.cause:
        me.cause, me.suspects = cause, 0
    me.wounds += amount
    if cause == me.cause:
        me.suspects += 1
        if random_index(me, me.suspects) == 0:
            me.culprit = culprit


@kernel
def settle_wounds(ledger: Ledger, rules: Rules, ships: Table[Ship], me: Ship) -> None:
    me.shield, me.wounds, me.suspects = me.shield - me.wounds, 0.0, 0
    if me.shield > _DEAD:
        return
    me.shield, me.alive, me.spawn_at = 0.0, False, ledger.progress[0].tick + 1 + rules.respawn_delay
    ledger.teams[me.team].deaths += 1
    ledger.losses[me.team, me.cause] += 1
    if me.cause == ENEMY_FIRE:
        ledger.teams[ships[me.culprit].team].kills += 1
    note(ledger, DEATH, me.index, me.culprit, me.cause)
