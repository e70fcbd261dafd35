"""The tables that only the mode of two flags needs. Lengths are in grid cells, and times in ticks."""

from typing import NamedTuple

from fieldcraft.core.tables import Table


class TwoFlagsRules:
    """The mode's settings, in the units that kernels use."""

    aim_standing: int  # how long a bot in each stance aims before it fires
    aim_walking: int
    aim_running: int
    aim_spread: int  # the most that chance adds to any of those
    footsteps: float
    flag_return: int


class TwoFlagsBot:
    """The rest of one bot's state."""

    aim_left: int  # how long it must still aim before it fires
    is_aiming: bool  # an enemy was in its sights in the last tick
    face_x: float  # its facing in the last tick
    face_y: float
    is_death_noted: bool
    noise_x: float  # the last enemy that it heard
    noise_y: float
    noise_until: int  # the tick until which it remembers that
    spotted_x: float  # where the other team last saw it
    spotted_y: float
    spotted_until: int  # the tick until which they remember that


class TwoFlagsTeam:
    """The rest of one team's state."""

    captures: int
    deaths: int
    last_fallen: int  # the bot that died last, whose team variables are the latest
    flag_x: float  # where the team last knew its own flag to be
    flag_y: float


class Death:
    """Where a bot died."""

    x: float
    y: float


class TwoFlagsTables(NamedTuple):
    """In a classic match, these tables have no rows."""

    rules: Table[TwoFlagsRules]  # one row
    bots: Table[TwoFlagsBot]
    teams: Table[TwoFlagsTeam]
    deaths: Table[Death]  # [team, i], in the order of their deaths
