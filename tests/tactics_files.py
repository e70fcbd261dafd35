"""What the tests of `.tactics` files share: the sample, and ways to damage it."""

import math
import struct
import zlib
from unittest import mock

import numpy as np

from fieldcraft.core.binary import BinaryReader
from fieldcraft.terrain.tactical.file_format import read_tactics

from support import SAMPLES

# Two rooms of 7 x 7 tiles, for a radius of 0.3. The wall between them, from x = 8 to 9, has the doors "north"
# at y = 1.5 and "süd" at y = 7.5, and see-through ground at y = 4.5. Mud that costs 3 lies from (2, 5) to
# (5, 8), and there is a pillar from (12, 3) to (13, 5).
SAMPLE = SAMPLES / "tactics" / "rooms-1.tactics"
HEADER_SIZE = 20  # bytes

_ODD_WHOLES = (0, 1, -1, 2, 255, 2**15 - 1, 2**21, 2**31 - 1, -(2**31))
_ODD_REALS = (0, -1, 1, 1e-300, 1e-30, 1e-9, 1e9, 9e29, -9e29, 1e300, math.inf, -math.inf, math.nan)


def repaired(data):
    """A file with its size and checksum made right, so that only the tables' own checks can refuse it."""
    body = bytes(data[HEADER_SIZE:])
    return bytes(data[:12]) + struct.pack("<II", len(body), zlib.crc32(body)) + body


def fields_of(data):
    """The offset, type and count of each number or array in a file."""
    fields, take = [], BinaryReader._take

    def spy(reader, count, dtype):
        if count:
            fields.append((HEADER_SIZE + reader._offset, dtype, count))
        return take(reader, count, dtype)

    with mock.patch.object(BinaryReader, "_take", spy):
        read_tactics(data)
    return fields


def damaged_files(data, rounds):
    """Files that are cut short or have a bit flipped, and then, in each round, a change to every field."""
    random, fields = np.random.default_rng(0), fields_of(data)
    yield data + b"\0"
    for size in (*range(HEADER_SIZE + 1), *random.integers(HEADER_SIZE, len(data), 10)):
        yield data[:size]
        yield data[:size] + bytes([data[size] ^ 2]) + data[size + 1 :]
    for offset, _, _ in fields[::5]:
        yield repaired(data[: offset + 1])
    for offset, dtype, count in fields * rounds:
        changed = bytearray(data)
        _mutate(np.frombuffer(changed, dtype, count, offset), random)
        yield repaired(changed)


def _mutate(numbers, random):
    """Change one number or many: to an extreme, by a little, or to others of the same table."""
    where = random.integers(len(numbers), size=random.choice([1, 1, 1 + len(numbers) // 4, 4 * len(numbers)]))
    is_real = numbers.dtype.kind == "f"
    with np.errstate(all="ignore"):
        match random.integers(3 if len(numbers) > 1 else 2):
            case 0:
                numbers[where] = np.array(random.choice(_ODD_REALS if is_real else _ODD_WHOLES))
            case 1:
                numbers[where] = numbers[where].astype(float) + random.choice([-1, 1], len(where))
            case 2:
                numbers[where] = random.choice(numbers, len(where))
