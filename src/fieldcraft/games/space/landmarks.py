"""What generators and upgrade points do for the ships that are at them."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.ledger import note
from fieldcraft.games.space.state import AURA, CAPTURE, Field, Ledger, Rules, Ship
from fieldcraft.games.space.vectors import place_of, squared_gap


@kernel
def repair(field: Field, rules: Rules, me: Ship, tick: int) -> None:
    """Not under fire, or a ship at a generator could never be killed."""
    if tick < me.shot_until or me.shield == me.full_shield:
        return
    here = place_of(me)
    for row in rows(field.generator_grid, here, AURA):
        for index in strip(field.generator_grid, row, here, AURA):
            if squared_gap(place_of(field.generators[index]), here) <= AURA * AURA:
                me.shield = min(me.shield + rules.repair, me.full_shield)
                return


@kernel
def visit_points(field: Field, ships: Table[Ship], me: Ship) -> None:
    here = place_of(me)
    for row in rows(field.point_grid, here, AURA):
        for index in strip(field.point_grid, row, here, AURA):
            point = field.points[index]
            if squared_gap(place_of(point), here) <= AURA * AURA:
                point.is_contested |= point.visitor != NOBODY and ships[point.visitor].team != me.team
                point.visitor = me.index


@kernel
def settle_points(ledger: Ledger, field: Field, rules: Rules, ships: Table[Ship]) -> None:
    """A claim grows while its team is alone there, stands still while contested, and otherwise fades."""
    for index in range(len(field.points)):
        point = field.points[index]
        team = NOBODY if point.visitor == NOBODY else ships[point.visitor].team
        if point.is_contested:
            pass
        elif team == NOBODY or team == point.owner:
            point.claim = max(point.claim - 1, 0)
        else:
            point.claimant, point.claim = team, point.claim + 1 if team == point.claimant else 1
            if point.claim >= rules.capture_time:
                if point.owner != NOBODY:
                    ledger.teams[point.owner].points -= 1
                point.owner, point.claim = team, 0
                ledger.teams[team].points += 1
                ledger.teams[team].captures += 1
                note(ledger, CAPTURE, point.visitor, NOBODY, index)
        point.visitor, point.is_contested = NOBODY, False
