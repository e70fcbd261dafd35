"""The kernels behind agents and crowds."""

from fieldcraft.brains.runtime.evaluation import is_known
from fieldcraft.brains.runtime.model import FIRST_SENSE, ID, NONE, NOW, PLACE_SIZE, Brains, Minds
from fieldcraft.brains.runtime.teams import deliver, has_said, measure_keys
from fieldcraft.brains.runtime.thinking import finish, memory_of, reset, think
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Bools, Floats, Ints


@kernel
def _track(brains: Brains, values: Floats, places: int) -> None:
    """An entity in a variable is wherever a sense shows it, and otherwise where the game said, or missing."""
    for tracked in brains.tracked:
        slot = tracked.slot
        if not tracked.is_report and values[slot + ID] != NONE:
            for sense in range(FIRST_SENSE, FIRST_SENSE + PLACE_SIZE * places, PLACE_SIZE):
                if values[sense + ID] == values[slot + ID] and is_known(values, sense):
                    for part in range(ID):
                        values[slot + part] = values[sense + part]


@entry_point
def step_all(brains: Brains, minds: Minds, rows: Ints, places: int, dt: float) -> bool:
    """Returns whether an action started or ended."""
    is_changed = False
    for agent in rows:
        memory = memory_of(minds, agent)
        _track(brains, memory.values, places)
        think(brains, memory, memory.values[NOW] + dt)
        is_changed |= memory.mind[0].changed
    return is_changed


@entry_point
def measure_all_keys(brains: Brains, minds: Minds, rows: Ints, places: int) -> None:
    for agent in rows:
        _track(brains, minds.values[agent], places)
        measure_keys(brains, memory_of(minds, agent))


@entry_point
def post_all(brains: Brains, minds: Minds, speakers: Ints, rows: Ints, spans: Ints) -> None:
    """Deliver what was said. The team of `speakers[i]` is `rows[spans[i, 0]:spans[i, 1]]`."""
    for index in range(len(speakers)):
        said = minds.values[speakers[index]]
        for box in brains.mailboxes:
            for place in range(spans[index, 0], spans[index, 1] if has_said(box, said) else 0):
                if rows[place] != speakers[index]:
                    deliver(box, said, memory_of(minds, rows[place]), minds.values[rows[place], NOW])


@entry_point
def reset_all(brains: Brains, minds: Minds, rows: Ints) -> None:
    for agent in rows:
        reset(brains, memory_of(minds, agent), 0)


@entry_point
def finish_all(minds: Minds, rows: Ints, channel: int, is_ok: Bools) -> None:
    for index in range(len(rows)):
        finish(memory_of(minds, rows[index]), channel, is_ok[index])
