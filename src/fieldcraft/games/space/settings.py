"""The settings of the space game. Wulffert gives few constants; the rest are tuned to his rate of kills."""

import warnings
from typing import Literal, Self

from pydantic import model_validator

from fieldcraft.core.errors import InputWarning
from fieldcraft.core.settings import setting
from fieldcraft.net.settings import NetworkSettings

MOST_POINTS = 4096  # limited because every ship remembers the owner of every upgrade point

_LONGEST_SHOT = 10  # seconds
_OF_NETWORKED_PLAY = ("hit_authority", "max_rewind")
_SHIELDS, _TANKS = "basic shields", "basic tanks"


class SpaceSettings(NetworkSettings):
    """Shields and energy are measured in those of a ship without upgrades: "basic" shields and tanks."""

    team_size: int = setting(5, "Ships in each team", "ships", ge=1, le=50_000)
    squad_size: int = setting(20, "The most ships in a squad; a team is split evenly", "ships", ge=1, le=20)
    duration: float = setting(300, "The time limit", "s", ge=0.1, le=86400)
    join_interval: float = setting(0, "The time between ships joining at the start", "s", ge=0, le=3600)
    chat: bool = setting(True, "Whether messages are delivered")

    victory: Literal["kills", "points", "knockout"] = setting(
        "kills", "What wins: most kills, holding points for longest, or taking all of the others' points"
    )
    death_penalty: float = setting(0, "What each death takes from the score", "kills", ge=0, le=100)
    kill_credit: float = setting(
        0,
        "How long after hitting a ship an enemy gets the kill if it dies of another cause",
        "s",
        ge=0,
        le=3600,
    )
    respawn: Literal["centre", "scattered", "base", "point"] | None = setting(
        None,
        "Where ships appear (point: an upgrade point). By default centre; with over 40 ships, scattered",
    )
    spawn_radius: float = setting(1250, "How far from the centre ships may spawn", "m", ge=50, le=200_000)
    respawn_delay: float = setting(0, "How long a dead ship waits to respawn", "s", ge=0, le=3600)
    invulnerability: float = setting(2, "How long a new ship cannot be hurt", "s", ge=0, le=3600)

    radius: float | None = setting(
        None,
        "The belt's radius. By default 3000, or more if ships would average over 20 neighbours",
        "m",
        ge=1000,
        le=200_000,
    )
    asteroids: float = setting(5, "The density of asteroids", "per km²", ge=0, le=20)
    points: int | None = setting(None, "Upgrade points: 36, or more in a wider belt", ge=0, le=MOST_POINTS)
    generators: int | None = setting(
        None, "Shield generators: 9, or more in a wider belt", ge=0, le=MOST_POINTS
    )
    capture_time: float = setting(
        5, "How long a team must be alone at a point to take it", "s", ge=0.1, le=3600
    )
    upgrades: bool = setting(True, "Whether points improve the ships of the team that holds them")
    repair: float = setting(
        0.25, "How fast a generator restores a shield that is not under fire", f"{_SHIELDS}/s", ge=0, le=10
    )

    vision: float = setting(
        1000, "How far a ship sees, and a message to everyoneNear carries", "m", ge=100, le=10_000
    )
    speed: float = setting(120, "Top speed without boost or upgrades", "m/s", ge=10, le=250)
    boost: float = setting(2, "How many times faster a ship flies with boost", ge=1, le=3)
    acceleration: float = setting(300, "How fast a ship changes its velocity", "m/s²", ge=10, le=10_000)
    turn_rate: float = setting(120, "How fast a ship turns, on each axis", "degrees/s", ge=10, le=900)
    crash_damage: float = setting(0.3, "Damage from a head-on crash at 120 m/s", _SHIELDS, ge=0, le=100)

    weapon_range: float = setting(500, "How far a bullet flies", "m", ge=10, le=10_000)
    bullet_speed: float = setting(1000, "How fast a bullet flies", "m/s", ge=100, le=100_000)
    spread: float = setting(3, "How far a shot may stray, on each axis", "degrees", ge=0, le=45)
    reload: float = setting(0.2, "The time between shots", "s", ge=0.1, le=60)
    damage: float = setting(0.02, "The damage from one hit", _SHIELDS, ge=0, le=100)
    shot_energy: float = setting(0.04, "The energy that one shot costs", _TANKS, ge=0, le=1)
    recharge: float = setting(
        0.2, "How fast energy returns, while not firing or boosting", f"{_TANKS}/s", ge=0, le=10
    )

    hit_authority: Literal["referee", "server", "shooter", "target"] = setting(
        "referee", "Who decides hits over a network. The referee knows the truth, and costs no packets"
    )
    max_rewind: int = setting(
        1000,
        "How far back the server's lag compensation goes, if the server decides hits",
        "ms",
        ge=0,
        le=10_000,
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.weapon_range > _LONGEST_SHOT * self.bullet_speed:
            raise ValueError(
                f"A bullet may fly for {_LONGEST_SHOT} s. Raise bullet_speed or lower weapon_range."
            )
        if self.victory != "kills" and self.points == 0:
            raise ValueError(f"The victory '{self.victory}' needs upgrade points, but points is 0.")
        if self.victory != "kills" and self.death_penalty:
            raise ValueError(
                f"A death_penalty is taken from kills, which the victory '{self.victory}' ignores."
            )
        if self.hit_authority == "server" and self.overlay not in ("server", "ideal"):
            raise ValueError(
                f"The overlay '{self.overlay}' has no server that could decide hits. "
                "Use the overlay server, or set hit_authority to shooter or target."
            )
        return self

    @model_validator(mode="after")
    def _network_is_used(self) -> Self:
        """Warn of unused network settings, unless `ideal` was asked for by name, as a sweep may do."""
        given = self.model_fields_set
        network = {*NetworkSettings.model_fields, *_OF_NETWORKED_PLAY, *(self.model_extra or ())}
        if "overlay" not in given and (idle := sorted(given & network)):
            cause = f"Without an overlay there is no network, so setting {', '.join(idle)} does nothing."
            warnings.warn(f"{cause} Add one, such as --overlay psense.", InputWarning, stacklevel=1)
        return self
