"""A custom game as a learning environment. What a learner sees and does is derived from the vocabulary."""

import math
from collections.abc import Mapping
from itertools import islice, product
from numbers import Real

from fieldcraft.brains.vocabulary import SlotLayout, layout_of
from fieldcraft.core.errors import suggest
from fieldcraft.games.custom.game import CustomGame
from fieldcraft.games.custom.match import CustomMatch
from fieldcraft.games.kit.action_space import MOST_ACTIONS
from fieldcraft.games.kit.observations import EnvVersion
from fieldcraft.games.kit.vector_env import EnvBuffers, begin_step, reward_step

_TYPICAL_SIZE = 10.0  # of a distance or an unbounded number, unless the game gives one


class CustomEnv:
    """The `GameEnv` of a custom game. Python advances every match."""

    def __init__(self, game: CustomGame) -> None:
        if 2 not in game.team_counts:
            raise game.refusal("has no environment, because its team_counts do not allow two teams")
        layout = layout_of(game.vocabulary)
        senses = dict.fromkeys(layout.senses, _TYPICAL_SIZE) | _typical_sizes(game, layout)
        self.versions = {1: EnvVersion(senses, _all_orders(layout), keeps_to_ranges=False)}

    def needs_python(self, match: CustomMatch) -> bool:
        return True

    def worlds(self, count: int, example: CustomMatch, buffers: EnvBuffers) -> "CustomWorlds":
        return CustomWorlds([example] * count)


class CustomWorlds(list[CustomMatch]):
    """The matches of a batch. A team's lead is its score less the other team's."""

    def step(self, buffers: EnvBuffers, first: int, end: int) -> None:
        for number in range(first, end):
            match = self[number]
            one, other = map(float, match.tallies["score"])
            begin_step(buffers, number)
            reward_step(buffers, number, match.tick, match.team_size, one - other)
            buffers.is_over[number] = match.is_over


def _typical_sizes(game: CustomGame, layout: SlotLayout) -> dict[str, float]:
    sizes = game.attribute("typical_sizes", {}, Mapping, "a dict from senses to numbers")
    for name, size in sizes.items():
        if name not in layout.senses:
            cure = suggest(str(name), layout.senses)
            raise game.refusal(f"has typical_sizes for {name!r}, which is not one of its senses", cure)
        if not (isinstance(size, Real) and 0 < float(size) < math.inf):
            raise game.refusal(f"needs a number over 0 as the typical size of {name}, not {size!r}")
    return {name: float(size) for name, size in sizes.items()}


def _all_orders(layout: SlotLayout) -> list[str]:
    """Every combination of one order or none on each channel, with the first channel changing fastest.

    The list stops just past MOST_ACTIONS, which is enough for it to be refused.
    """
    channels = {channel: [""] for channel in reversed(layout.channels)}
    for name, action in layout.actions.items():
        targets = layout.targets_that_suit(action) if action.target else [""]
        channels[action.channel] += [f"{name} {target}" for target in targets]
    combinations = islice(product(*channels.values()), MOST_ACTIONS + 1)
    return [" ".join(" ".join(reversed(orders)).split()) for orders in combinations]
