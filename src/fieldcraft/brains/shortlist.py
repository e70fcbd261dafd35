"""The program through which a learner gives orders: one of a numbered few, chosen anew in every tick.

The program holds each order as an action, but its tree never runs. To choose is to tell the runtime which
action to run on each channel. Going through a hundred rules instead would cost more than the game.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from fieldcraft.brains.language.compiler import compile_program
from fieldcraft.brains.language.library import Copies
from fieldcraft.brains.obedience import Command, Menu, asking_for
from fieldcraft.brains.runtime.model import NONE, Brains, Kind, Memory
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.jit import kernel, prefetch
from fieldcraft.core.tables import Ints

NO_CHOICE = -1


class Shortlist:
    def __init__(
        self, vocabulary: Vocabulary, answers: Sequence[str], senses: Iterable[str], *, is_aware: bool
    ) -> None:
        """`answers` are as a Python bot would give them. Raises ValueError for a bad one."""
        layout = layout_of(vocabulary)
        menu = Menu(layout, is_aware=is_aware)
        self.commands = [menu.read(answer) for answer in [*answers, ""]]  # the last is for NO_CHOICE
        steps = list(dict.fromkeys(_written(command) for commands in self.commands for command in commands))
        asking = asking_for({name: layout.senses[name] for name in senses})
        text = "\n".join(["ALWAYS", "  SEQUENCE", *(f"    {step}" for step in [*steps, asking])])
        self.program, _ = compile_program(text, "orders", vocabulary, Copies({}), {})
        actions = [node for node, branch in enumerate(self.program.branches) if branch.kind == Kind.ACTION]
        node_of = dict(zip(steps, actions, strict=True))
        self.nodes: Ints = np.full((len(self.commands), len(layout.channels)), NONE)  # counted from the root
        for answer, commands in enumerate(self.commands):
            for command in commands:
                self.nodes[answer, command.channel] = node_of[_written(command)]


@kernel
def choose(brains: Brains, memory: Memory, nodes: Ints) -> None:
    """Call it before every step, with one answer's `nodes`."""
    root, memory.mind[0].is_told = brains.headers[memory.mind[0].program].always, True
    for number in range(len(nodes)):
        channel = memory.channels[number]
        channel.told = NONE if nodes[number] == NONE else root + nodes[number]
        prefetch(memory.cells, channel.node, 1)  # in a batch, they have left the cache since the last step
        prefetch(memory.cells, channel.told, 1)


def _written(command: Command) -> str:
    return " ".join([command.text, *(f"{name}={value:f}" for name, value in command.arguments.items())])
