"""The actions and targets that vocabulary.toml declares, as the numbers that kernels use."""

from pathlib import Path

from fieldcraft.brains.vocabulary import Vocabulary, layout_of

VOCABULARY = Vocabulary.load(Path(__file__).with_suffix(".toml"))
LAYOUT = layout_of(VOCABULARY)

ATTACK, FLEE, MOVE, CAMP, SNEAK, DEFEND = map(
    VOCABULARY.actions.index, ("Attack", "Flee", "Move", "Camp", "Sneak", "Defend")
)

# The slots of the two arguments that every action has.
FACING, AVOID = (LAYOUT.order_slot(0) + LAYOUT.place_offsets[name] for name in ("facing", "avoid"))

# For each kind of tactical spot: the target for the nearest, and for the nearest that no ally has taken.
SPOT_KINDS = (("nearestChoke", "freeChoke"), ("nearestCover", "freeCover"), ("ambushPoint", "freeAmbush"))
LANES = ("narrowLane", "wideLane", "sideLane")

# The game's own numbers for its targets, grouped by kind: points, bots, spots and lanes.
TARGETS = (
    *("myBase", "enemyBase", "flagPoint", "currentPoint", "randomPoint"),
    *("flagCarrier", "randomEnemy", "nearestEnemy", "randomAlly", "nearestAlly"),
    *(name for pair in SPOT_KINDS for name in pair),
    *LANES,
)
MY_BASE, ENEMY_BASE, FLAG_POINT, CURRENT_POINT, RANDOM_POINT = map(
    TARGETS.index, ("myBase", "enemyBase", "flagPoint", "currentPoint", "randomPoint")
)
FLAG_CARRIER, RANDOM_ENEMY, NEAREST_ENEMY, RANDOM_ALLY, NEAREST_ALLY = map(
    TARGETS.index, ("flagCarrier", "randomEnemy", "nearestEnemy", "randomAlly", "nearestAlly")
)
NEAREST_CHOKE, NARROW_LANE = TARGETS.index("nearestChoke"), TARGETS.index("narrowLane")
TARGET_COUNT = len(TARGETS)
OWN_TARGET = TARGET_COUNT  # any other place, such as one in a variable or a message

TWO_FLAGS_WORDS = frozenset(
    {"myFlag", "myFlagPoint", "spottedEnemy", "noise", "lead", "timeLeft", "nextWave"}
)
