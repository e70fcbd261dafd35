"""A match as its spectators see it."""

from fieldcraft.core.tables import Bools, columns, table
from fieldcraft.games.protocol import Columns, Event
from fieldcraft.games.space.results import CAUSES
from fieldcraft.games.space.state import CAPTURE, CHAT, DEATH, NOBODY, Happening, World

KINDS = ("spawn", "leave", "shot", "hit", "death", "capture", "chat")
AUDIENCES = ("squad", "team", "area", "one")
_PER_SHIP = 4  # happenings in a tick, besides its hits and chat: a shot, a death, a spawn and a leaving
_COPIED = ("team", "squad", "alive", "life", "x", "y", "z", "vx", "vy", "vz")
_AXES = ("accelerate", "slide", "steer_right", "steer_up")


def watched(world: World) -> World:
    """The same world, ready to note all that happens in its next tick."""
    world.ledger.progress[0].happenings = 0
    if len(world.ledger.happenings):
        return world
    room = (
        (_PER_SHIP + len(world.post.kinds)) * len(world.ships) + len(world.bullets) + len(world.field.points)
    )
    return world._replace(ledger=world.ledger._replace(happenings=table(Happening, room)))


def states_of(world: World) -> Columns:
    ships = columns(world.ships)
    return {name: ships[name].copy() for name in _COPIED} | {
        "heading_x": ships["east"] * ships["level"],
        "heading_y": ships["north"] * ships["level"],
        "heading_z": ships["climb"].copy(),
        "health": ships["shield"] / ships["full_shield"],
        "energy": ships["energy"] / ships["full_energy"],
        "invulnerable": ships["safe_until"] > world.ledger.progress[0].tick,
    }


def controls_of(world: World, was_alive: Bools) -> Columns:
    ships = columns(world.ships)
    controls = {name: ships[name].clip(-1, 1) * was_alive for name in _AXES}
    controls |= {name: ships[name] & was_alive for name in ("boost", "fire")}
    return controls | {"lock": ships["lock"] * was_alive + NOBODY * ~was_alive}


def events_of(world: World) -> tuple[Event, ...]:
    rows = columns(world.ledger.happenings)[: world.ledger.progress[0].happenings].tolist()
    return tuple(
        Event(KINDS[kind], ship, None if other == NOBODY else other, _describe(kind, detail))
        for kind, ship, other, detail in rows
    )


def _describe(kind: int, detail: int) -> str:
    if kind == DEATH:
        return CAUSES[detail]
    return AUDIENCES[detail] if kind == CHAT else str(detail) if kind == CAPTURE else ""
