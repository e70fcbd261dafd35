"""Setting up a match: from settings, bots and a seed to the tables of a `World`."""

import math
import time
from collections.abc import Sequence
from typing import cast

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.host.planners import bind_planners
from fieldcraft.core.errors import InputError
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.games.kit.action_space import new_commands
from fieldcraft.games.kit.events import EventRow
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.match import Lineup, SpaceMatch, link_lineup
from fieldcraft.games.space.settings import MOST_POINTS, SpaceSettings
from fieldcraft.games.space.sim import state
from fieldcraft.games.space.sim.belt import BeltSpec, generate_belt
from fieldcraft.games.space.sim.grid import empty_grid
from fieldcraft.games.space.sim.pathfinding import MOST_WAYPOINTS
from fieldcraft.games.space.sim.senses import OTHER_WORDS, SIGHT_WORDS
from fieldcraft.games.space.sim.spawning import SPEED_PER_POINT
from fieldcraft.games.space.sim.state import Belt, Rules, Ship, Team, World
from fieldcraft.games.space.vocabulary import LAYOUT
from fieldcraft.net.game_interface import new_game_interface
from fieldcraft.net.network import Network
from fieldcraft.net.overlays.protocol import OverlayFactory

_MESSAGE_LIFETIME = 40  # ticks that a message stays in the chat buffer, even if every ship says all it can
_EVENTS_PER_SHIP = 4  # in a tick, besides hits and chat: a shot, a death, a spawn and a leaving

_VERDICT_WAIT = 1.0  # seconds after a shot's flight, besides _VERDICT_TRIPS, in which a verdict still counts
_VERDICT_TRIPS = 2  # round trips

_MOST_SHIPS = 100_000
_MOST_SAMPLES = 100

_RADIUS, _POINTS, _GENERATORS = 3000.0, 36, 9  # of a small match
_NEIGHBOURS = 20  # that a ship of a large match would have if all were evenly spread
_MOST_AT_CENTRE = 40  # ships, before their spawns are scattered
_BASE_ROOM = 30.0  # metres of radius, times the square root of a team's size
_MOST_ASTEROIDS = 1_000_000
_CRASH_SPEED = 120.0  # m/s, at which a crash does `crash_damage`

_VICTORIES = {"kills": state.BY_KILLS, "points": state.BY_POINTS, "knockout": state.BY_KNOCKOUT}
_RESPAWNS = {"base": state.AT_BASE, "point": state.AT_POINT}
_AUTHORITIES = {
    "referee": state.REFEREE,
    "server": state.SERVER,
    "shooter": state.SHOOTER,
    "target": state.TARGET,
}
_COPIED_SETTINGS = {"chat", "vision", "speed", "boost", "weapon_range", "bullet_speed", "damage"}


class SpaceArena:
    """Starts matches of the space game with one set of settings."""

    def __init__(self, settings: SpaceSettings) -> None:
        self._settings = settings

    def start(self, bots: Sequence[Bot], seed: int, overlay: OverlayFactory | None = None) -> SpaceMatch:
        """A new match with one bot for each team. The seed also generates the belt."""
        settings, lineup, began = self._settings, link_lineup(*bots), time.thread_time()
        spec = _belt_spec(settings, len(bots))
        if overlay and settings.hit_authority == "server":
            raise InputError(
                "Only the overlay server can decide hits. Set hit_authority to shooter or target."
            )
        rules = _new_rules(settings, spec, is_networked=overlay is not None or settings.overlay != "ideal")
        random = np.random.default_rng(derive_key("belt", seed))
        belt, bases = generate_belt(spec, random)
        # Each team's base and turn to join are drawn at random, so that no team is favoured.
        turn_order = np.argsort(random.random(spec.teams))
        ships = _new_ships(settings, turn_order)
        bullets = table(state.Bullet, len(ships) * (_flight(settings) // _ticks(settings.reload) + 1))
        disputes = _new_disputes(settings, rules[0], len(ships))
        most_events = (_EVENTS_PER_SHIP + lineup.most_messages) * len(ships) + len(bullets) + spec.points
        most_events += len(disputes.shots)
        status = _new_status(settings, lineup, bases[turn_order], seed, most_events)
        if settings.victory == "knockout":
            _give_home_points(belt, status.teams, np.argsort(turn_order))

        count, pool = len(ships), lineup.linked.new_pool(len(ships))
        top_speed = rules[0].top_speed
        network = _new_network(settings, ships, top_speed, seed, overlay) if rules[0].is_networked else None
        messages = max(count * lineup.most_messages * (_MESSAGE_LIFETIME if network else 1), 1)
        grid, picks = empty_grid(count, spec.radius), np.empty(state.VIEW_SIZE + 1, np.int64)
        payloads = np.empty((messages, lineup.longest_message))
        bytecode, planners = bind_planners(lineup.linked, lineup.linked.bytecode, pool)
        world = World(
            rules=rules,
            ships=ships,
            bullets=bullets,
            disputes=disputes,
            belt=belt,
            broadphase=state.Broadphase(table(state.ShipSnapshot, count), grid, picks),
            status=status,
            in_view=table(state.ShipSnapshot, state.VIEW_SIZE + 1),
            known_owners=np.zeros((count, spec.points), np.int8),
            waypoints=table(state.Waypoint, MOST_WAYPOINTS),
            chat=state.ChatBuffer(table(state.ChatMessage, messages), payloads, lineup.kinds, lineup.inboxes),
            interface=network.interface if network else new_game_interface(0, known=0, said=0, heard=0),
            bytecode=bytecode,
            pool=pool,
            commands=new_commands(LAYOUT, count),
            fired=np.zeros((spec.teams, len(pool.fired)), np.int64),
        )
        return SpaceMatch(world, planners, network, lineup, settings, seed, began)


def _new_network(
    settings: SpaceSettings, ships: Table[Ship], top_speed: float, seed: int, overlay: OverlayFactory | None
) -> Network:
    _, squads = np.unique(columns(ships)["squad_start"], return_inverse=True)
    teams = columns(ships)["team"].copy()
    return Network(
        settings,
        teams=teams,
        squads=squads,
        radius=settings.vision,
        top_speed=top_speed,
        is_flat=True,
        carries_combat=settings.hit_authority != "referee",
        seed=seed,
        overlay=overlay,
    )


def _new_disputes(settings: SpaceSettings, rules: Rules, ships: int) -> state.Disputes:
    shots = 0 if rules.hit_authority == state.REFEREE else ships * (rules.shot_lifetime // rules.reload + 1)
    hearers = min(settings.max_contacts, ships) if rules.hit_authority == state.TARGET else 0
    return state.Disputes(
        table(state.Shot, shots), np.zeros((shots, hearers), np.int32), table(state.ShotTotals, 2)
    )


def _new_ships(settings: SpaceSettings, turn_order: Ints) -> Table[Ship]:
    size, squads = settings.team_size, math.ceil(settings.team_size / settings.squad_size)
    index = np.arange(len(turn_order) * size)
    team, number = np.divmod(index, size)
    squad = number * squads // size
    turn = number * len(turn_order) + turn_order[team]  # the teams take turns to add a ship
    group = team * squads + squad
    return table(
        Ship,
        len(index),
        index=index,
        team=team,
        squad=squad,
        squad_start=np.searchsorted(group, group, "left"),
        squad_end=np.searchsorted(group, group, "right"),
        spawn_at=np.round(turn * settings.join_interval / state.TICK),
        full_shield=1.0,
        full_energy=1.0,
        lock=NOBODY,
    )


def _new_status(
    settings: SpaceSettings, lineup: Lineup, bases: Floats, seed: int, most_events: int
) -> state.MatchStatus:
    count, (x, y, z) = len(bases), bases.T
    first, programs = settings.team_size * np.arange(count), list(map(program_of, lineup.bots))
    return state.MatchStatus(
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
        deaths_by_cause=np.zeros((count, state.ASTEROID + 1), np.int64),
        samples=cast("Table[Table[state.Sample]]", table(state.Sample, (_MOST_SAMPLES + 1, count))),
        events=table(EventRow, most_events),
    )


def _give_home_points(belt: Belt, teams: Table[Team], order: Ints) -> None:
    """For a knockout: each team in turn takes the free point that is nearest to its base."""
    points = columns(belt.points)
    for number in order:
        team = teams[number]
        gaps = (points["x"] - team.x) ** 2 + (points["y"] - team.y) ** 2
        points["owner"][np.where(points["owner"] == NOBODY, gaps, np.inf).argmin()] = number
        team.points = 1


def _belt_spec(settings: SpaceSettings, teams: int) -> BeltSpec:
    """The belt for a match. A large match gets a wider belt, with more landmarks."""
    ships = teams * settings.team_size
    if ships > _MOST_SHIPS:
        raise InputError(f"That makes {ships:,} ships, over the limit of {_MOST_SHIPS:,}.")
    radius = settings.radius or max(_RADIUS, settings.vision * math.sqrt(ships / _NEIGHBOURS))
    growth = min(max(radius * radius / _RADIUS**2, 1), MOST_POINTS / _POINTS)
    points = round(_POINTS * growth) if settings.points is None else settings.points
    if settings.victory == "knockout" and points < teams:
        raise InputError(
            f"In a knockout each of the {teams} teams starts with a point. Set points to that or more."
        )
    return BeltSpec(
        radius=float(radius),
        asteroids=min(round(settings.asteroids * math.pi * radius * radius / 1e6), _MOST_ASTEROIDS),
        points=points,
        generators=round(_GENERATORS * growth) if settings.generators is None else settings.generators,
        teams=teams,
    )


def _new_rules(settings: SpaceSettings, spec: BeltSpec, *, is_networked: bool) -> Table[Rules]:
    ships, time_limit = spec.teams * settings.team_size, _ticks(settings.duration)
    respawn = settings.respawn or ("centre" if ships <= _MOST_AT_CENTRE else "scattered")
    # However many points there are, holding them all is worth no more than holding the thesis's 36.
    upgrade = _POINTS / max(spec.points, _POINTS) if settings.upgrades else 0.0
    authority = _AUTHORITIES[settings.hit_authority] if is_networked else state.REFEREE
    wait = (
        0 if authority == state.REFEREE else _VERDICT_WAIT + _VERDICT_TRIPS * settings.slow_round_trip / 1000
    )
    return table(
        Rules,
        1,
        time_limit=time_limit,
        sample_period=TICKS_PER_SECOND * math.ceil(time_limit / TICKS_PER_SECOND / _MOST_SAMPLES),
        victory=_VICTORIES[settings.victory],
        respawn=_RESPAWNS.get(respawn, state.AT_CENTRE),
        respawn_delay=_ticks(settings.respawn_delay),
        invulnerability=_ticks(settings.invulnerability),
        spawn_radius=spec.radius if respawn == "scattered" else min(settings.spawn_radius, spec.radius),
        base_radius=max(state.LANDMARK_RANGE, _BASE_ROOM * math.sqrt(settings.team_size)),
        is_networked=is_networked,
        radius=spec.radius,
        capture_time=_ticks(settings.capture_time),
        upgrade=upgrade,
        repair=settings.repair * state.TICK,
        recharge=settings.recharge * state.TICK,
        acceleration=settings.acceleration * state.TICK,
        top_speed=settings.speed * settings.boost * (1 + SPEED_PER_POINT * upgrade * spec.points),
        half_turn=_tangent(settings.turn_rate * state.TICK / 2),
        crash_damage=settings.crash_damage / _CRASH_SPEED,
        spread=_tangent(settings.spread),
        shot_energy=settings.shot_energy,
        reload=_ticks(settings.reload),
        kill_credit=_ticks(settings.kill_credit),
        hit_authority=authority,
        dead_reckoning=settings.dead_reckoning,
        views_lag=not (settings.dead_reckoning or settings.update_threshold),
        max_rewind=settings.max_rewind,
        shot_lifetime=_flight(settings) + _ticks(wait),
        warm_up=_ticks(settings.network_warm_up),
        **settings.model_dump(include=_COPIED_SETTINGS),
    )


def _flight(settings: SpaceSettings) -> int:
    """The ticks for which a bullet flies."""
    return math.ceil(settings.weapon_range / (settings.bullet_speed * state.TICK))


def _ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def _tangent(degrees: float) -> float:
    """The tangent of an angle, rounded because its last bit differs between platforms."""
    return round(math.tan(math.radians(degrees)), 12)
