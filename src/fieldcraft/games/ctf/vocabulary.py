"""The words of capture the flag, which vocabulary.toml declares, as the numbers that kernels use."""

from pathlib import Path

from fieldcraft.brains.vocabulary import Vocabulary, layout_of

VOCABULARY = Vocabulary.load(Path(__file__).with_suffix(".toml"))
LAYOUT = layout_of(VOCABULARY)

ATTACK, FLEE, MOVE, CAMP, SNEAK, DEFEND = map(
    VOCABULARY.actions.index, ("Attack", "Flee", "Move", "Camp", "Sneak", "Defend")
)

POST_KINDS = (("nearestChoke", "freeChoke"), ("nearestCover", "freeCover"), ("ambushPoint", "freeAmbush"))
LANES = ("narrowLane", "wideLane", "sideLane")

MY_BASE, ENEMY_BASE, FLAG_POINT, CURRENT_POINT, RANDOM_POINT = map(
    LAYOUT.places.index, ("myBase", "enemyBase", "flagPoint", "currentPoint", "randomPoint")
)
FLAG_CARRIER, RANDOM_ENEMY, NEAREST_ENEMY, RANDOM_ALLY, NEAREST_ALLY = map(
    LAYOUT.places.index, ("flagCarrier", "randomEnemy", "nearestEnemy", "randomAlly", "nearestAlly")
)
NEAREST_CHOKE, NARROW_LANE = LAYOUT.places.index(POST_KINDS[0][0]), LAYOUT.places.index(LANES[0])
TARGET_COUNT = len(LAYOUT.places)
OWN_TARGET = TARGET_COUNT  # a place that the bot keeps for itself, in a variable or a message
