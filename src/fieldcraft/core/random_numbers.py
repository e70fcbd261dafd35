"""Random numbers from a counter hash: draw n of a stream depends on nothing but its key and n.

So a match plays the same in any process or thread, and one bot's draws never shift another's. Products
stay below 2**63, which makes compiled and uncompiled results equal.
"""

import hashlib
from typing import Protocol

from fieldcraft.core.jit import kernel

_LOW_32 = 0xFFFFFFFF
_LOW_31 = 0x7FFFFFFF


class RandomStream(Protocol):
    """A row with its own stream of random numbers: a key, and a count of the numbers drawn so far."""

    key: int
    draws: int


def derive_key(*parts: object) -> int:
    """A 63-bit key, made by hashing `parts`. Different parts give unrelated keys."""
    digest = hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


@kernel
def _scramble(bits: int) -> int:
    """A bijection on 32 bits, by rounds of shift, xor and odd multiplier."""
    bits = ((bits ^ (bits >> 16)) * 0x21F0AAAD) & _LOW_32
    bits = ((bits ^ (bits >> 15)) * 0x735A2D97) & _LOW_32
    return bits ^ (bits >> 15)


@kernel
def _hash(key: int, counter: int) -> int:
    return _scramble(_scramble((key ^ _scramble(counter & _LOW_32)) & _LOW_32) ^ (key >> 32))


@kernel
def split_key(key: int, index: int) -> int:
    """The key of the `index`th stream under `key`."""
    return ((_hash(key, 2 * index) & _LOW_31) << 32) | _hash(key, 2 * index + 1)


@kernel
def uniform(stream: RandomStream) -> float:
    """The stream's next number, at least 0 and less than 1."""
    stream.draws += 1
    return _hash(stream.key, stream.draws) / (_LOW_32 + 1.0)


@kernel
def random_index(stream: RandomStream, count: int) -> int:
    """A random whole number from 0 to `count` - 1."""
    return int(uniform(stream) * count)
