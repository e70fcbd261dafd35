"""The program through which a learner gives orders: one of a numbered few, chosen anew in every tick.

Each channel's orders are the steps of a SEQUENCE WITH MEMORY, which resumes where it left off. To choose one
is to tell it that it left off there. Going through a hundred rules instead would cost more than the game.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from fieldcraft.brains.language.compiler import compile_program
from fieldcraft.brains.language.library import Copies
from fieldcraft.brains.obedience import Command, Menu, asking_for
from fieldcraft.brains.runtime.model import RUNNING, Brains, Kind, Memory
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
        steps = [["WAIT"] for _ in layout.channels]
        picks = np.zeros((len(self.commands), len(steps)), np.int64)
        for answer, commands in enumerate(self.commands):
            for command in commands:
                if (step := _written(command)) not in steps[command.channel]:
                    steps[command.channel].append(step)
                picks[answer, command.channel] = steps[command.channel].index(step)

        steps[-1].append(asking_for({name: layout.senses[name] for name in senses}))
        lines = ["ALWAYS", "  WAIT 1ms"]  # which has the game consult it in every tick
        for own in steps:
            lines += ["  SEQUENCE WITH MEMORY", *(f"    {step}" for step in own)]
        self.program, _ = compile_program("\n".join(lines), "orders", vocabulary, Copies({}), {})
        kinds = np.array([branch.kind for branch in self.program.branches])
        sequences = np.broadcast_to(np.flatnonzero(kinds == Kind.MEMORY_SEQUENCE), picks.shape)
        # [answer, channel]: the sequence and its step, counted from the root
        self.nodes: Ints = np.stack([sequences, sequences + 1 + picks], axis=-1)


@kernel
def choose(brains: Brains, memory: Memory, nodes: Ints) -> None:
    """Call it before every step, with one answer's `nodes`.

    An order that has ended starts again, so no sequence ever goes on to its next step.
    """
    root = brains.headers[memory.mind[0].program].always
    for channel in range(len(nodes)):
        sequence, step = memory.cells[root + nodes[channel, 0]], root + nodes[channel, 1]
        if sequence.child != 0:
            earlier = memory.cells[sequence.child]
            earlier.running &= (sequence.child == step) & (earlier.count == RUNNING)
        sequence.child = step


@kernel
def anticipate(brains: Brains, memory: Memory, nodes: Ints) -> None:
    """Fetch what an answer will touch. In a batch, it has left the cache since the last step."""
    root = brains.headers[memory.mind[0].program].always
    prefetch(memory.cells, root, 1)
    for channel in range(len(nodes)):
        step = root + nodes[channel, 1]
        prefetch(memory.cells, root + nodes[channel, 0], 1)
        prefetch(memory.cells, step, 1)
        prefetch(memory.fired, brains.nodes[step].counter, 1)


def _written(command: Command) -> str:
    return " ".join([command.text, *(f"{name}={value:f}" for name, value in command.arguments.items())])
