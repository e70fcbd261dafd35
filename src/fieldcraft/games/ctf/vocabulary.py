"""The words of capture the flag: Morris's (listing 4.6, sections 3.4.3 and 3.4.4), and some of ours."""

from functools import partial

from fieldcraft.brains.vocabulary import NOT_NEGATIVE, Action, Sense, Target, Vocabulary

_PLACE, _ENEMY, _ALLY, _ANYONE = "place", "enemy", "ally", "bot"

# A pair of labels has its "no" first, so that the game can write a truth value into its slot.
_SENSES = (
    Sense(
        "width",
        "From wall to wall here, in bot diameters",
        NOT_NEGATIVE,
        (("narrow", "wide", "open"),),
        terrain=True,
    ),
    Sense(
        "curvature",
        "1 / the radius of the bend here, in bot diameters",
        NOT_NEGATIVE,
        (("tight", "normal", "loose"),),
        terrain=True,
    ),
    Sense("clearance", "The distance to the nearest wall, in bot diameters", NOT_NEGATIVE, terrain=True),
    Sense("exposure", "The share of the floor from which this place is seen", (0.0, 1.0), terrain=True),
    Sense("traffic", "The share of shortest routes that pass this way", (0.0, 1.0), terrain=True),
    Sense("atChokepoint", "This bot is within two diameters of a chokepoint", is_fact=True, terrain=True),
    Sense("inDeadEnd", "This bot is in a branch that leads nowhere", is_fact=True, terrain=True),
    Sense("teamWithFlag", "Which team carries the flag", labels=(("noTeam", "thisTeam", "otherTeam"),)),
    Sense(
        "enemyBot",
        "Whether an enemy is in view, and whether one was seen or heard to shoot in the last second",
        labels=(("notVisible", "visible"), ("notShooting", "shooting")),
    ),
    Sense(
        "thisBot",
        "Whether this bot has the flag, and how it is",
        labels=(("notCarryingFlag", "carryingFlag"), ("healthy", "weak")),
    ),
    Sense(
        "flagBot",
        "Whether the flag's carrier is in view, or is this bot",
        labels=(("notVisible", "visible"),),
    ),
    Sense("health", "From 1 down to 0", (0.0, 1.0)),
    Sense("index", "This bot's number in its team, from 0, for giving out roles", NOT_NEGATIVE),
    Sense("time", "Game seconds since the start", NOT_NEGATIVE),
    Sense("alliesAlive", "Living allies, not counting this bot", NOT_NEGATIVE),
    Sense("enemiesAlive", "Living enemies", NOT_NEGATIVE),
    Sense("alliesInView", "Allies that this bot can see", NOT_NEGATIVE),
    Sense("enemiesInView", "Enemies that this bot can see; exact up to 16", NOT_NEGATIVE),
    Sense("justShot", "This bot was hit in the last second", is_fact=True),
    Sense("seenByEnemy", "An enemy can see this bot", is_fact=True),
)

_terrain = partial(Target, kind=_PLACE, optional=True, terrain=True)

_TARGETS = (
    Target("myBase", "This team's base", _PLACE),
    Target("enemyBase", "The other team's base", _PLACE),
    Target(
        "flagPoint",
        "The flag, carried or not; with flag_known=false, once the team has seen it",
        _PLACE,
        optional=True,
    ),
    Target("currentPoint", "Where this bot stood when the rule began to fire", _PLACE),
    Target(
        "randomPoint",
        "Reachable floor; changes on arrival, and with chance 0.3 on Morris's other triggers",
        _PLACE,
    ),
    Target(
        "flagCarrier",
        "The bot that has the flag, of either team",
        _ANYONE,
        optional=True,
        known_when=("teamWithFlag", "thisTeam", "otherTeam"),
    ),
    Target("randomEnemy", "Any living enemy, seen or not, kept while the same rule fires", _ENEMY),
    Target(
        "nearestEnemy", "The nearest enemy in view", _ENEMY, optional=True, known_when=("enemyBot", "visible")
    ),
    Target("randomAlly", "Any living ally, kept while the same rule fires", _ALLY, optional=True),
    Target("nearestAlly", "The nearest living ally, seen or not", _ALLY, optional=True),
    _terrain("nearestChoke", "The chokepoint that is the shortest walk away; kept while it is the target"),
    _terrain("freeChoke", "The same, among the nearest eight, that is no ally's target"),
    _terrain("nearestCover", "The nearest place that is much less exposed than the ground round it"),
    _terrain("freeCover", "The same, that is no ally's target"),
    _terrain("ambushPoint", "The nearest cover with a view of a busy route"),
    _terrain("freeAmbush", "The same, that is no ally's target"),
    _terrain("narrowLane", "The flag, by way of narrow ground; only until the flag is first taken"),
    _terrain("wideLane", "The same, by way of open ground"),
    _terrain("sideLane", "The same, keeping off the direct way"),
)

_ACTIONS = (
    Action(
        "Attack",
        "Pursue and shoot the target. Given a place, go there and fight whatever appears",
        (_PLACE, _ENEMY, _ANYONE),
    ),
    Action(
        "Flee",
        "Retreat to the target walking backwards, still shooting at pursuers",
        (_PLACE, _ALLY, _ANYONE),
    ),
    Action("Move", "Walk to the target at full speed, without shooting", (_PLACE, _ENEMY, _ALLY, _ANYONE)),
    Action(
        "Camp", "Go to the target, stay and scan all round, shooting what appears", (_PLACE, _ALLY, _ANYONE)
    ),
    Action(
        "Sneak",
        "Approach without shooting: slower, unheard and harder to see",
        (_PLACE, _ENEMY, _ALLY, _ANYONE),
    ),
    Action(
        "Defend",
        "Keep close to the target, walking backwards and shooting enemies in range",
        (_PLACE, _ALLY, _ANYONE),
    ),
)

VOCABULARY = Vocabulary("ctf", _SENSES, _TARGETS, _ACTIONS)

ATTACK, FLEE, MOVE, CAMP, SNEAK, DEFEND = (
    VOCABULARY.action_index(name) for name in ("Attack", "Flee", "Move", "Camp", "Sneak", "Defend")
)

MY_BASE = VOCABULARY.slot("myBase")
ENEMY_BASE = VOCABULARY.slot("enemyBase")
FLAG_POINT = VOCABULARY.slot("flagPoint")
CURRENT_POINT = VOCABULARY.slot("currentPoint")
RANDOM_POINT = VOCABULARY.slot("randomPoint")
FLAG_CARRIER = VOCABULARY.slot("flagCarrier")
RANDOM_ENEMY = VOCABULARY.slot("randomEnemy")
NEAREST_ENEMY = VOCABULARY.slot("nearestEnemy")
RANDOM_ALLY = VOCABULARY.slot("randomAlly")
NEAREST_ALLY = VOCABULARY.slot("nearestAlly")

# These are declared together, in this order.
POST_KINDS = (("nearestChoke", "freeChoke"), ("nearestCover", "freeCover"), ("ambushPoint", "freeAmbush"))
LANES = ("narrowLane", "wideLane", "sideLane")
NEAREST_CHOKE, NARROW_LANE = VOCABULARY.slot(POST_KINDS[0][0]), VOCABULARY.slot(LANES[0])
