"""A vocabulary's senses as a flat list of inputs, each of which a runtime writes to one slot or place."""

from typing import NamedTuple

from fieldcraft.brains.expressions import ValueType
from fieldcraft.brains.vm.format import NONE
from fieldcraft.brains.vocabulary import SlotLayout


class Input(NamedTuple):
    """A sense's number, fact or place, or one of its groups of labels."""

    key: str  # under which a game gives it. The groups of one sense share a key
    type: ValueType
    slot: int
    entity: int  # for a field, the index of its entity's input; otherwise NONE


def inputs_of(layout: SlotLayout) -> list[Input]:
    """The inputs of every brain of a vocabulary. An entity's input comes before those of its fields."""
    inputs: list[Input] = []
    for name, sense in layout.senses.items():
        owner, is_field, _ = name.partition(".")
        entity = [each.key for each in inputs].index(owner) if is_field else NONE
        if sense.type:
            inputs.append(Input(name, sense.type, layout.slot(name), entity))
        key = f"{name}.label" if sense.type else name
        inputs += [Input(key, group, layout.slot(name, group[0]), entity) for group in sense.labels]
    return inputs
