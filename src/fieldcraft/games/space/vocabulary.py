"""The words of the space game, which vocabulary.toml declares, as the numbers that kernels use."""

from pathlib import Path

from fieldcraft.brains.vocabulary import Vocabulary, layout_of

VOCABULARY = Vocabulary.load(Path(__file__).with_suffix(".toml"))
LAYOUT = layout_of(VOCABULARY)

SEEK, NAVIGATE, PURSUE, EVADE, FLY, FIRE = map(
    VOCABULARY.actions.index, ("Seek", "Navigate", "Pursue", "Evade", "Fly", "Fire")
)
MOVEMENT, WEAPON = map(VOCABULARY.channels.index, ("movement", "weapon"))

WHOLE_TEAM, WHOLE_AREA = -2, -3  # the ids of the entities that stand for audiences
