"""The encoding of an overlay's messages."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import pytest

import fieldcraft as fc
from fieldcraft.net.sockets.wire import Wire

STATE = fc.PlayerState(7, 1, 1200, 0.5, -2.0, 3.0, 4.0, 5.0, 6.0, 1.0)


class Kind(IntEnum):
    PING = 300


class Pair(NamedTuple):
    kind: Kind
    states: list


@dataclass(frozen=True, slots=True)
class Letter:
    to: int
    pair: Pair


WIRE = Wire(globals().values())


@pytest.mark.parametrize(
    "message",
    [
        (None, True, False, 0, 1, -1, 63, 64, -64, -65, 2**70, -(2**70), 0.1, float("inf")),
        ["", "né", b"\0\xff" * 200, [], (), {1, 2}, frozenset([3]), {"a": {(1, 2): [None]}}],
        STATE,
        [STATE] * 200,
        [STATE, 1],
        Letter(3, Pair(Kind.PING, [STATE])),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("size", [0, 9000])
def test_a_message_comes_back_with_its_values_and_types(message, size):
    data = WIRE.encode(message, size)
    assert len(data) >= size
    assert repr(WIRE.decode(data)) == repr(message)


def test_states_take_forty_bytes_each():
    assert [len(WIRE.encode(message, 0)) for message in (STATE, [STATE] * 10)] == [41, 402]


def test_any_other_object_is_refused_by_name():
    with pytest.raises(TypeError, match="cannot carry the type range"):
        WIRE.encode([range(3)], 0)
