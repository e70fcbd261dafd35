"""The places in a replay: what each bot's orders are aimed at, and what its point and entity variables hold.

docs/replays.md specifies the sheet "places".
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.expressions import PLACE_TYPES
from fieldcraft.brains.vm.format import ID, NONE, PLACE_SIZE, SELF, TARGET, AgentPool
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.games.kit.decision_trace import sampling_period
from fieldcraft.games.kit.recording import Sheet, StaticData

_HOLDS = ("nothing", "point", "bot", "entity")
_NOTHING, _POINT, _BOT, _ENTITY = range(len(_HOLDS))
_FARTHEST = 1e12  # of a stored coordinate; a bot may make a point too far off to round to a whole number


class PlaceRecorder:
    """The `Recorder` of the sheet "places", for the teams whose memory is in one pool.

    A bot's places are the target on each channel that can have one, and then its variables. A place gets a
    row in the tick when it changes. One that moves tick after tick is sampled as often as senses are.
    """

    ids_are_bots = False  # whether `convert` turns the id of every entity into the index of a bot

    def __init__(
        self, bots: Sequence[Bot], pool: AgentPool, step: float | None, match_size: int | None = None
    ) -> None:
        """`step` rounds positions. `match_size` counts the match's bots, if the pool has only some."""
        programs = list(map(program_of, bots))
        layout = layout_of(programs[0].vocabulary)
        aimed = {action.channel for action in layout.actions.values() if action.target}
        self._channels = [number for number, channel in enumerate(layout.channels) if channel in aimed]
        self._action_labels = ("", *layout.actions)
        self._label_of_action = np.array(  # its last entry is that of NONE
            [label * bool(action.target) for label, action in enumerate(layout.actions.values(), 1)] + [0]
        )
        self._variables = [[each for each in p.variables if each.type in PLACE_TYPES] for p in programs]

        targets = [layout.order_slot(channel) + TARGET for channel in self._channels]
        slots = np.full((len(bots), len(targets) + max(map(len, self._variables))), SELF)
        for row, variables in zip(slots, self._variables, strict=True):
            row[: len(targets) + len(variables)] = targets + [variable.slot for variable in variables]
        self._count, width = pool.values.shape
        slots = np.repeat(slots, self._count // len(bots), axis=0)
        self._is_used = slots != SELF  # a team with fewer variables than another has unused places
        self._cells = np.add.outer(np.arange(PLACE_SIZE), slots + width * np.arange(self._count)[:, None])

        self._steps = dict.fromkeys("xyz", step) if step else {}
        self._period = sampling_period(match_size or self._count)
        self._places: list[Floats] = []
        self._actions: list[Ints] = []
        self._frames = 0
        self._last = np.zeros((PLACE_SIZE + 2, 1, *slots.shape))  # x, y, z, id, action and holds
        self._was_moving = np.zeros((1, *slots.shape), bool)
        self.read_from(pool)

    def read_from(self, pool: AgentPool) -> None:
        """Read the bots' memory from this pool from now on. Any rows that it has gained are ignored."""
        self._values = pool.values
        self._running = columns(pool.channels)["action"][: self._count]

    def capture(self) -> None:
        self._places.append(self._values.take(self._cells))
        self._actions.append(self._running.copy())

    def convert(self, x: Floats, y: Floats, ids: Floats) -> None:
        """Change arrays of [frame, bot, place] from the bots' units and ids to the replay's, in place."""

    def collect(self) -> Mapping[str, Sheet]:
        states = np.concatenate([self._last, self._take_states()], axis=1)
        has_changed = states[:, 1:] != states[:, :-1]
        is_moving = has_changed[:ID].any(axis=0)
        was_moving = np.concatenate([self._was_moving, is_moving[:-1]])
        is_sampled = (self._frames + np.arange(len(is_moving))) % self._period == 0
        is_due = has_changed[ID:].any(axis=0) | (is_moving & (is_sampled[:, None, None] | ~was_moving))
        if self._period > 1:
            is_due |= was_moving & ~is_moving  # where it came to rest
        self._last, self._was_moving = states[:, -1:], is_moving[-1:]
        self._frames += len(is_moving)

        frame, bot, place = is_due.nonzero()
        due = states[:, frame + 1, bot, place]
        ids, action, holds = due[ID:].astype(np.int64)
        rows: dict[str, Any] = {"bot": bot, "place": place, "action": action, "holds": holds, "id": ids}
        rows |= dict(zip("xyz", due[:ID].clip(-_FARTHEST, _FARTHEST), strict=True))
        labels = {"action": self._action_labels, "holds": _HOLDS}
        return {"places": Sheet(rows, np.bincount(frame, minlength=len(is_due)), self._steps, labels)}

    def static_data(self) -> StaticData:
        orders = [None] * len(self._channels)
        return StaticData({"places": [orders + [each.name for each in own] for own in self._variables]})

    def _take_states(self) -> NDArray[np.float64]:
        """Empty the history. Returns x, y, z, id, action and holds, each as [frame, bot, place]."""
        states = np.zeros((PLACE_SIZE + 2, len(self._places), *self._is_used.shape))
        np.stack(self._places, axis=1, out=states[:PLACE_SIZE])
        x, y, z, ids, action, holds = states
        orders = slice(len(self._channels))
        action[..., orders] = self._label_of_action[np.array(self._actions)[..., self._channels]]
        self._places, self._actions = [], []

        self.convert(x, y, ids)
        is_known = np.isfinite(x) & np.isfinite(y) & np.isfinite(z) & self._is_used
        is_known[..., orders] &= action[..., orders] > 0
        has_id = is_known & (ids > NONE)
        holds[is_known] = _POINT
        holds[has_id] = _BOT if self.ids_are_bots else _ENTITY
        ids[~has_id] = 0
        np.copyto(states[:ID], 0, where=~is_known | (has_id & self.ids_are_bots))
        return states
