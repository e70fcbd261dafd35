"""Binding a game's kernels to the words of its vocabulary, by name.

Kernels work with numbers: the slot of a sense, the index of a label. They get those numbers here, when they
are imported, so the order of the entries in vocabulary.toml does not matter and a misspelt name fails at
once.
"""

from collections.abc import Container

from fieldcraft.brains.vocabulary import Vocabulary, layout_of


class Bindings:
    """Gives out the numbers behind a vocabulary's words, and remembers which senses were asked for."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._layout = vocabulary, layout_of(vocabulary)
        self._bound: set[int] = set()

    def sense(self, name: str) -> int:
        """The slot to which the game writes a number, a fact or a place."""
        self._bound.add(slot := self._layout.slot(name))
        return slot

    def labels(self, name: str, *labels: str) -> int:
        """The slot of one group of labels. The game writes 0 for the first of `labels`, 1 for the next..."""
        if labels not in self._layout.senses[name].labels:
            raise LookupError(f"The game writes {name} as {labels}, which is not one of its declared groups.")
        self._bound.add(slot := self._layout.slot(name, labels[0]))
        return slot

    def argument(self, action: str, name: str) -> int:
        """The slot from which the game reads an argument while the action runs."""
        declared = self._layout.actions[action]
        order = self._layout.order_slot(self._layout.channels.index(declared.channel))
        return order + self._layout.offsets[action][name]

    def check_complete(self, elsewhere: Container[str] = ()) -> None:
        """Raise LookupError if a declared sense has not been bound. It would otherwise always read as 0.

        The senses in `elsewhere` are another module's to write.
        """
        for name, sense in self._layout.senses.items():
            if name in elsewhere:
                continue
            labels = [*[None] * bool(sense.type), *(group[0] for group in sense.labels)]
            if any(self._layout.slot(name, label) not in self._bound for label in labels):
                raise LookupError(
                    f"{self._vocabulary.game} declares the sense {name}, but does not write it."
                )
