"""The settings of capture the flag. Morris gives no constants, so the defaults are Fieldcraft's own."""

from typing import Literal, Self

from pydantic import model_validator

from fieldcraft.core.settings import Settings, setting

Point = tuple[float, float]

_DIAMETERS = "bot diameters"
_SHARE = "share"


_CLASSIC_ONLY = (
    *("flag_known", "triggers", "reload", "damage"),
    *("accuracy", "range_penalty", "moving_penalty", "dodging_penalty"),
)
_TWO_FLAGS_ONLY = (
    *("walk_speed", "footsteps", "aim_standing", "aim_walking", "aim_running", "aim_spread"),
    *("cooldown", "hits_to_kill", "wave_period", "flag_return"),
)


class CtfSettings(Settings):
    mode: Literal["classic", "two_flags"] = setting(
        "classic", "Morris's game of one neutral flag, or a flag for each team and waves of respawning"
    )
    team_size: int = setting(5, "The number of bots in each team", "bots", ge=1, le=1000)
    duration: float | None = setting(
        None,
        "The time limit; by default 120 s, or longer if the flag is far away; with two flags, five waves",
        "s",
        ge=0.1,
        le=86400,
    )
    bases: tuple[Point, Point] | None = setting(None, "The two bases, as [[x, y], [x, y]]", "level units")
    flag: Point | None = setting(None, "Where the flag starts, as [x, y]", "level units")
    flag_known: bool = setting(True, "Whether a team knows where the flag is before it has seen it")
    triggers: Literal["all", "morris", "periodic"] = setting(
        "all", "When a bot decides: on every trigger, only on Morris's triggers, or every 0.3 s regardless"
    )
    flocking: Literal["none", "boids", "particles"] = setting(
        "boids", "How moving allies steer each other: as a flock, or by forces that keep them spaced"
    )
    placebo: bool = setting(
        False, "Whether each cell reports another cell's terrain, as a control for experiments"
    )

    bot_size: float | None = setting(None, "A bot's diameter, if not fitted to the map", "level units", gt=0)
    speed: float = setting(3.5, "A bot's full speed", f"{_DIAMETERS}/s", ge=0.1, le=5)
    backward_speed: float = setting(0.75, "The speed multiplier for walking backwards", _SHARE, ge=0.1, le=1)
    carrier_speed: float = setting(0.75, "The speed multiplier for carrying the flag", _SHARE, ge=0.1, le=1)
    sneak_speed: float = setting(0.7, "The speed multiplier for sneaking", _SHARE, ge=0.1, le=1)
    turn_rate: float = setting(360, "How fast a bot turns", "degrees/s", ge=30, le=1800)

    sight: float = setting(26, "How far a bot sees", _DIAMETERS, ge=1, le=1000)
    field_of_view: float = setting(140, "The angle within which a bot sees", "degrees", ge=10, le=360)
    sneak_visibility: float = setting(
        0.5, "The share of sight range at which a sneaking bot is seen", _SHARE, ge=0, le=1
    )
    hearing: float = setting(30, "How far a shot is heard, through walls too", _DIAMETERS, ge=0, le=1000)

    weapon_range: float = setting(20, "How far a bot can shoot", _DIAMETERS, ge=1, le=1000)
    reload: float = setting(0.8, "The time between shots", "s", ge=0.1, le=60)
    damage: float = setting(0.2, "The share of full health that one hit takes", _SHARE, ge=0, le=1)
    accuracy: float = setting(0.8, "The chance of a hit at point blank, if neither moves", _SHARE, ge=0, le=1)
    range_penalty: float = setting(
        0.75, "The fraction of accuracy that is lost at full range; penalties multiply", _SHARE, ge=0, le=1
    )
    moving_penalty: float = setting(
        0.5, "The fraction of accuracy that is lost by shooting at full speed", _SHARE, ge=0, le=1
    )
    dodging_penalty: float = setting(
        0.25, "The fraction of accuracy that is lost on a target at full speed", _SHARE, ge=0, le=1
    )

    walk_speed: float = setting(
        0.7, "Two flags only: the speed multiplier for Attack and Flee", _SHARE, ge=0.1, le=1
    )
    footsteps: float = setting(
        10, "Two flags only: how far a running bot is heard", _DIAMETERS, ge=0, le=1000
    )
    aim_standing: float = setting(
        0.4, "Two flags only: the aiming delay of a bot that stands still", "s", ge=0.1, le=60
    )
    aim_walking: float = setting(
        0.7, "Two flags only: the aiming delay of a bot that walks ready, or turns", "s", ge=0.1, le=60
    )
    aim_running: float = setting(
        1, "Two flags only: the aiming delay of a bot that runs or sneaks", "s", ge=0.1, le=60
    )
    aim_spread: float = setting(
        0.2, "Two flags only: the most that chance adds to the delay of a bot that moves", "s", ge=0, le=60
    )
    cooldown: float = setting(3, "Two flags only: the time between shots", "s", ge=0.1, le=60)
    hits_to_kill: int = setting(1, "Two flags only: the hits that kill a bot", "hits", ge=1, le=100)
    wave_period: float | None = setting(
        None,
        "Two flags only: the time between waves of respawning; by default three runs between the bases",
        "s",
        ge=1,
        le=86400,
    )
    flag_return: float = setting(
        20, "Two flags only: the time after which a dropped flag goes home", "s", ge=0, le=86400
    )

    weak_below: float = setting(0.5, "The health under which a bot is weak", _SHARE, ge=0, le=1)
    narrow_below: float = setting(5.5, "The width under which ground is narrow", _DIAMETERS, ge=0, le=1000)
    open_above: float = setting(11, "The width over which ground is open", _DIAMETERS, ge=0, le=1000)
    tight_below: float = setting(13, "The radius under which a curve is tight", _DIAMETERS, ge=0.1, le=1000)
    loose_above: float = setting(24, "The radius over which a curve is loose", _DIAMETERS, ge=0.1, le=1000)

    @model_validator(mode="after")
    def _boundaries_are_in_order(self) -> Self:
        for low, high in (("narrow_below", "open_above"), ("tight_below", "loose_above")):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(
                    f"The setting {low} cannot be more than {high}, which is {getattr(self, high):g}."
                )
        return self

    @model_validator(mode="after")
    def _settings_suit_the_mode(self) -> Self:
        for name in _CLASSIC_ONLY if self.mode == "two_flags" else _TWO_FLAGS_ONLY:
            value = getattr(self, name)
            if value not in (type(self).model_fields[name].default, "periodic"):
                raise ValueError(f"The setting {name} would have no effect with mode={self.mode}.")
        return self
