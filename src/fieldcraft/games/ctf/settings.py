"""The settings of capture the flag. Morris gives no constants; these are ours."""

from typing import Literal, Self

from pydantic import model_validator

from fieldcraft.core.settings import Settings, setting

Point = tuple[float, float]

_BODIES = "bot diameters"
_SHARE = "share"


class CtfSettings(Settings):
    team_size: int = setting(5, "Bots in each team", "bots", ge=1, le=1000)
    duration: float | None = setting(
        None, "When the match is drawn; longer where the bases are far apart", "s", ge=0.1, le=86400
    )
    bases: tuple[Point, Point] | None = setting(None, "The two bases, as [[x, y], [x, y]]", "level units")
    flag: Point | None = setting(None, "Where the flag starts, as [x, y]", "level units")
    flag_known: bool = setting(True, "Whether a team knows where the flag is before it has seen it")
    triggers: Literal["all", "morris"] = setting(
        "all", "When rules are consulted: on every trigger, or on Morris's alone"
    )
    flocking: Literal["none", "boids", "particles"] = setting(
        "boids", "How allies on the move sway each other"
    )
    placebo: bool = setting(False, "Whether terrain senses and targets come from the wrong places")

    bot_size: float | None = setting(None, "A bot's diameter; from the level's widths", "level units", gt=0)
    speed: float = setting(3.5, "Walking speed", f"{_BODIES}/s", ge=0.1, le=5)
    backward_speed: float = setting(0.75, "Speed when walking backwards", _SHARE, ge=0.1, le=1)
    carrier_speed: float = setting(0.75, "Speed when carrying the flag", _SHARE, ge=0.1, le=1)
    sneak_speed: float = setting(0.7, "Speed when sneaking", _SHARE, ge=0.1, le=1)
    turn_rate: float = setting(360, "How fast a bot turns", "degrees/s", ge=30, le=1800)

    sight: float = setting(26, "How far a bot sees", _BODIES, ge=1, le=1000)
    field_of_view: float = setting(140, "How wide a bot sees", "degrees", ge=10, le=360)
    sneak_visibility: float = setting(0.5, "How much of its sight finds a sneaking bot", _SHARE, ge=0, le=1)
    hearing: float = setting(30, "How far a shot is heard, through walls too", _BODIES, ge=0, le=1000)

    weapon_range: float = setting(20, "How far a shot carries", _BODIES, ge=1, le=1000)
    reload: float = setting(0.8, "The time between shots", "s", ge=0.1, le=60)
    damage: float = setting(0.2, "The health that a hit takes, of 1", _SHARE, ge=0, le=1)
    accuracy: float = setting(0.8, "The chance of a hit at point blank, both standing", _SHARE, ge=0, le=1)
    range_penalty: float = setting(0.75, "The accuracy lost at full range", _SHARE, ge=0, le=1)
    moving_penalty: float = setting(0.5, "The accuracy lost by shooting at full speed", _SHARE, ge=0, le=1)
    dodging_penalty: float = setting(0.25, "The accuracy lost on an enemy at full speed", _SHARE, ge=0, le=1)

    weak_below: float = setting(0.5, "The health under which a bot is weak", _SHARE, ge=0, le=1)
    narrow_below: float = setting(5.5, "The width under which ground is narrow", _BODIES, ge=0, le=1000)
    open_above: float = setting(11, "The width over which ground is open", _BODIES, ge=0, le=1000)
    tight_below: float = setting(13, "The radius under which a curve is tight", _BODIES, ge=0.1, le=1000)
    loose_above: float = setting(24, "The radius over which a curve is loose", _BODIES, ge=0.1, le=1000)

    @model_validator(mode="after")
    def _boundaries_are_in_order(self) -> Self:
        for low, high in (("narrow_below", "open_above"), ("tight_below", "loose_above")):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(
                    f"The setting {low} cannot be more than {high}, which is {getattr(self, high):g}."
                )
        return self
