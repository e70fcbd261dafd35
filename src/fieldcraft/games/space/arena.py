"""Setting out a match."""

import math
import time
from collections.abc import Sequence
from typing import cast

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.games.kit.action_space import new_commands
from fieldcraft.games.kit.events import EventRow
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space import state
from fieldcraft.games.space.field import draw_field
from fieldcraft.games.space.grid import empty_grid
from fieldcraft.games.space.lineup import Lineup, line_up
from fieldcraft.games.space.match import SpaceMatch
from fieldcraft.games.space.routing import MOST_WAYPOINTS
from fieldcraft.games.space.rules import MOST_SAMPLES, plan_for, rules_for, ticks
from fieldcraft.games.space.senses import OTHER_WORDS, SIGHT_WORDS
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.state import (
    TICK,
    VIEW_SIZE,
    Blip,
    Field,
    Ledger,
    Post,
    Radar,
    Sample,
    Ship,
    Team,
    World,
)
from fieldcraft.games.space.vocabulary import LAYOUT
from fieldcraft.net.game_interface import new_game_interface
from fieldcraft.net.network import Network

_LONGEST_POST = 40  # ticks for which a letter outlasts even ships that say all that they can in every one
_EVENTS_PER_SHIP = 4  # in a tick, besides hits and chat: a shot, a death, a spawn and a leaving


class SpaceArena:
    def __init__(self, settings: SpaceSettings) -> None:
        self._settings = settings

    def start(self, bots: Sequence[Bot], seed: int) -> SpaceMatch:
        settings, lineup, began = self._settings, line_up(*bots), time.thread_time()
        plan = plan_for(settings, len(bots))
        rules, random = rules_for(settings, plan), np.random.default_rng(derive_key("belt", seed))
        field, bases = draw_field(plan, random)
        seats = np.argsort(
            random.random(plan.teams)
        )  # each team's base and turn to join, so none is favoured
        ships = _ships(settings, seats)
        flight = math.ceil(settings.weapon_range / (settings.bullet_speed * TICK))
        bullets = table(state.Bullet, len(ships) * (flight // ticks(settings.reload) + 1))
        most_events = (_EVENTS_PER_SHIP + lineup.most_messages) * len(ships) + len(bullets) + plan.points
        ledger = _ledger(settings, lineup, bases[seats], seed, most_events)
        if settings.victory == "knockout":
            _give_home_points(field, ledger.teams, np.argsort(seats))

        count, minds = len(ships), lineup.linked.new_pool(len(ships))
        network = _network(settings, ships, rules[0].top_speed, seed) if rules[0].is_networked else None
        letters = max(count * lineup.most_messages * (_LONGEST_POST if network else 1), 1)
        world = World(
            rules=rules,
            ships=ships,
            bullets=bullets,
            field=field,
            radar=Radar(
                table(Blip, count), empty_grid(count, plan.radius), np.empty(VIEW_SIZE + 1, np.int64)
            ),
            ledger=ledger,
            in_view=table(Blip, VIEW_SIZE + 1),
            beliefs=np.zeros((count, plan.points), np.int8),
            waypoints=table(state.Waypoint, MOST_WAYPOINTS),
            post=Post(
                table(state.Letter, letters),
                np.empty((letters, lineup.longest_message)),
                lineup.kinds,
                lineup.slots,
            ),
            interface=network.interface if network else new_game_interface(0, known=0, said=0, heard=0),
            bytecode=lineup.linked.bytecode,
            pool=minds,
            commands=new_commands(LAYOUT, count),
            fired=np.zeros((plan.teams, len(minds.fired)), np.int64),
        )
        return SpaceMatch(world, network, lineup, settings, seed, began)


def _network(settings: SpaceSettings, ships: Table[Ship], top_speed: float, seed: int) -> Network:
    _, squads = np.unique(columns(ships)["first_mate"], return_inverse=True)
    teams = columns(ships)["team"].copy()
    return Network(
        settings,
        teams=teams,
        squads=squads,
        radius=settings.vision,
        top_speed=top_speed,
        is_flat=True,
        seed=seed,
    )


def _ships(settings: SpaceSettings, seats: Ints) -> Table[Ship]:
    size, squads = settings.team_size, math.ceil(settings.team_size / settings.squad_size)
    index = np.arange(len(seats) * size)
    team, number = np.divmod(index, size)
    squad = number * squads // size
    group = team * squads + squad
    return table(
        Ship,
        len(index),
        index=index,
        team=team,
        squad=squad,
        first_mate=np.searchsorted(group, group, "left"),
        end_mate=np.searchsorted(group, group, "right"),
        spawn_at=np.round((number * len(seats) + seats[team]) * settings.join_interval / TICK),
        full_shield=1.0,
        full_energy=1.0,
        lock=NOBODY,
    )


def _ledger(settings: SpaceSettings, lineup: Lineup, bases: Floats, seed: int, most_events: int) -> Ledger:
    count, (x, y, z) = len(bases), bases.T
    first, programs = settings.team_size * np.arange(count), list(map(program_of, lineup.bots))
    return Ledger(
        progress=table(
            state.SpaceProgress, 1, waiting_for=NOBODY, winner=NOBODY, key=derive_key("space", seed)
        ),
        teams=table(
            Team,
            count,
            first=first,
            end=first + settings.team_size,
            program=lineup.programs,
            reads_sights=[not program.senses.isdisjoint(SIGHT_WORDS) for program in programs],
            reads_others=[not program.senses.isdisjoint(OTHER_WORDS) for program in programs],
            x=x,
            y=y,
            z=z,
        ),
        losses=np.zeros((count, state.ASTEROID + 1), np.int64),
        samples=cast("Table[Table[Sample]]", table(Sample, (MOST_SAMPLES + 1, count))),
        events=table(EventRow, most_events),
    )


def _give_home_points(field: Field, teams: Table[Team], order: Ints) -> None:
    points = columns(field.points)
    for number in order:
        team = teams[number]
        gaps = (points["x"] - team.x) ** 2 + (points["y"] - team.y) ** 2
        points["owner"][np.where(points["owner"] == NOBODY, gaps, np.inf).argmin()] = number
        team.points = 1
