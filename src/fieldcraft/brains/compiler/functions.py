"""The language's built-in functions.

Points and angles are compiled into plain arithmetic, so that the virtual machine, and each port of it, stays
small. Functions of the tactical map become a CALL.
"""

import math
from dataclasses import dataclass, replace

from lark import Token

from fieldcraft.brains.compiler.symbols import SymbolTable
from fieldcraft.brains.expressions import (
    SELF_ENTITY,
    Expression,
    ValueType,
    all_of,
    arithmetic,
    conditional,
    constant,
    read_slot,
    store_value,
)
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.vm.format import HOLDERS, ID, ORIGIN_X, ORIGIN_Y, PER_UNIT, SCALE, Op, TacticalFunction

_MAX_COORDINATE = 1e12  # a point that would be farther out is missing

# acos(x) is sqrt(1 - x) times this polynomial, highest power first, to within 2e-8 radians for x from 0 to 1
# (Abramowitz and Stegun, 4.4.46). A library's acos would not give the same bits on every platform.
_ACOS = (
    -0.0012624911,
    0.0066700901,
    -0.0170881256,
    0.0308918810,
    -0.0501743046,
    0.0889789874,
    -0.2145988016,
    1.5707963050,
)


@dataclass(frozen=True)
class Function:
    """How a function is written, and what it gives."""

    usage: str  # its forms are separated by " or "
    types: tuple[ValueType, ...]  # of its arguments; the last stands for any further ones
    help: str


_OF_NUMBERS: tuple[ValueType, ...] = ("number",)
_OF_PLACES: tuple[ValueType, ...] = ("point",)
_OF_ONE_PLACE = {
    "width": "The width of the passage at the spot nearest to the place.",
    "curvature": "How sharply the passage bends at the spot nearest to the place.",
    "clearance": "The distance to a wall from the spot nearest to the place.",
    "exposure": "How open to view the spot nearest to the place is.",
    "traffic": "How much of the level's traffic passes the spot nearest to the place.",
    "belief": "How likely an enemy that has gone out of view is to be at the place, from 0 to 1.",
    "sightings": "1 where the team sees an enemy now. It falls to 0 with age and distance.",
    "losses": "1 where an ally has just died. It falls to 0 with age and distance.",
}

FUNCTIONS = {
    "min": Function("min(a, b, ...)", _OF_NUMBERS, "The least of the numbers."),
    "max": Function("max(a, b, ...)", _OF_NUMBERS, "The greatest of the numbers."),
    "abs": Function("abs(x)", _OF_NUMBERS, "The number without its sign."),
    "clamp": Function(
        "clamp(x) or clamp(x, low, high)", _OF_NUMBERS, "The number, kept from 0 to 1 or from low to high."
    ),
    "chance": Function("chance(p)", _OF_NUMBERS, "True with probability p, drawn whenever it is read."),
    "random": Function("random(low, high)", _OF_NUMBERS, "A random number, drawn whenever it is read."),
    "rank": Function("rank(x)", _OF_NUMBERS, "The number of living allies whose x is lower than this bot's."),
    "count": Function("count(condition)", ("fact",), "The number of other living allies for whom it holds."),
    "distance": Function(
        "distance(place) or distance(place, place)",
        _OF_PLACES,
        "The straight distance from the bot, or between two places. It is infinite if one is missing.",
    ),
    "position": Function("position(entity)", _OF_PLACES, "The point at which the entity is now."),
    "angle": Function(
        "angle(at, place, place)", _OF_PLACES, "The degrees, 0 to 180, between two places as seen from `at`."
    ),
    "point": Function("point(x, y) or point(x, y, z)", _OF_NUMBERS, "A point in the level's coordinates."),
    "offset": Function(
        "offset(place, x, y) or offset(place, x, y, z)",
        ("point", "number"),
        "The point that lies so far from the place along each axis.",
    ),
    "toward": Function(
        "toward(from, to, distance)",
        ("point", "point", "number"),
        "The point at a distance from `from` in the direction of `to`, or away from it if negative.",
    ),
    "sees": Function(
        "sees(place) or sees(place, place)",
        _OF_PLACES,
        "Whether no wall or closed door lies between the bot and a place, or between two places.",
    ),
    "walk": Function(
        "walk(place) or walk(from, to)",
        _OF_PLACES,
        "The walking distance from the bot, or between two places. It is infinite if there is no way.",
    ),
    "overlooks": Function(
        "overlooks(place, from, to)", _OF_PLACES, "The share of a route, 0 to 1, that is seen from the place."
    ),
    "detour": Function(
        "detour(place, from, to)", _OF_PLACES, "How much longer a walk becomes by way of the place."
    ),
    "vantage": Function(
        "vantage(cover, threat)", _OF_PLACES, "The spot nearest to the cover from which the threat is seen."
    ),
    **{name: Function(f"{name}(place)", _OF_PLACES, help) for name, help in _OF_ONE_PLACE.items()},
}


def tactical_call(function: TacticalFunction, type: ValueType, *operands: Expression) -> Expression:
    """Ask the tactical map."""
    word = function.name if function == TacticalFunction.QUERY else function.name.lower()
    return Expression(Op.CALL, type, operands, slot=function, number=len(operands), tactics=frozenset({word}))


def title_of(name: str, arguments: tuple[Expression, ...]) -> str:
    """A call as explanations show it, such as "distance(player)"."""

    def shown(value: Expression) -> str:
        is_number = (value.operation, value.type) == (Op.CONSTANT, "number")
        return value.name or (f"{value.number:g}" if is_number else "...")

    return f"{name}({', '.join(map(shown, arguments))})" if arguments else name


class FunctionCompiler:
    """Compiles a call of a function whose arguments have the right types."""

    def __init__(self, symbols: SymbolTable) -> None:
        self._symbols = symbols

    def call(self, name: Token, values: tuple[Expression, ...]) -> Expression:
        """The call's value. Raises LineError if the number of arguments is wrong."""
        function = name.casefold()
        if function.upper() in TacticalFunction.__members__:
            value = self._of_tactical_map(name, values)
        else:
            value = (
                self._of_numbers(function, values)
                or self._of_places(function, values)
                or self._of_allies(name, values)
            )
        if value is None:
            raise LineError(f"Write this as {FUNCTIONS[function].usage}.", name.column)
        return value

    def _of_numbers(self, function: str, values: tuple[Expression, ...]) -> Expression | None:
        match function, values:
            case "min" | "max", (_, _, *_):
                return Expression(Op.MIN if function == "min" else Op.MAX, "number", values)
            case "abs", (_,):
                return Expression(Op.ABS, "number", values)
            case "chance", (_,):
                return Expression(Op.CHANCE, "fact", values)
            case "random", (_, _):
                return Expression(Op.RANDOM, "number", values)
            case "clamp", (value, *limits) if len(limits) in (0, 2):
                low, high = limits or [constant(0), constant(1)]
                return arithmetic(value, (Op.MAX, low), (Op.MIN, high))
        return None

    def _of_allies(self, name: Token, values: tuple[Expression, ...]) -> Expression | None:
        function, symbols = name.casefold(), self._symbols
        if function not in ("rank", "count"):
            return None
        symbols.need_allies(f"{function}s", name.column)
        if len(values) != 1:
            return None
        [key] = values
        title = f"{function}({key.name or '...'})"
        if key in symbols.roles:  # its holders are counted already, and without a step's delay
            return read_slot(symbols.roles[key] + HOLDERS, "number").named(title)
        if symbols.candidate:
            raise LineError(f"A query cannot hold {function}(...). Pass it in as an argument.", name.column)
        symbols.count_hoisted(key)
        if key not in symbols.ranks:
            symbols.ranks[key] = symbols.allocate("number", math.inf if function == "rank" else 0.0)
            symbols.allocate("number")
        return replace(read_slot(symbols.ranks[key] + 1, "number"), name=title, senses=key.senses)

    def _of_places(self, function: str, values: tuple[Expression, ...]) -> Expression | None:
        match function, values:
            case "distance", (_,) | (_, _):
                distance = Expression(Op.DISTANCE, "number", (SELF_ENTITY, *values)[-2:])
                return self._symbols.named(distance, title_of(function, values))
            case "position", (value,):
                return replace(value, type="point")
            case "angle", (at, one, other):
                return self._symbols.named(self._angle(at, one, other), title_of(function, values))
            case "point", (x, y, *z) if len(z) < 2:
                frame = self._symbols.reserve("frame", 0.0, 0.0, 1.0)
                scale = Op.MULTIPLY, _number_at(frame + PER_UNIT)
                x = arithmetic(x, (Op.SUBTRACT, _number_at(frame + ORIGIN_X)), scale)
                y = arithmetic(y, (Op.SUBTRACT, _number_at(frame + ORIGIN_Y)), scale)
                return self._make_point(function, values, [], [x, y, *z])
            case "offset", (place, *shifts) if len(shifts) in (2, 3):
                stored, start = self._stored("point", place)
                moved = [
                    arithmetic(shift, (Op.DIVIDE, _number_at(SCALE)), (Op.ADD, _number_at(start + axis)))
                    for axis, shift in enumerate([*shifts, constant(0)][:ID])
                ]
                return self._make_point(function, values, [stored], moved)
            case "toward", (one, other, length):
                (has_start, start), (has_end, end) = self._stored("point", one), self._stored("point", other)
                has_share, share = self._stored(
                    "number", arithmetic(length, (Op.DIVIDE, _between(start, end)))
                )
                moved = [
                    arithmetic(
                        _number_at(end + axis),
                        (Op.SUBTRACT, _number_at(start + axis)),
                        (Op.MULTIPLY, _number_at(share)),
                        (Op.ADD, _number_at(start + axis)),
                    )
                    for axis in range(ID)
                ]
                return self._make_point(function, values, [has_start, has_end, has_share], moved)
        return None

    def _of_tactical_map(self, name: Token, values: tuple[Expression, ...]) -> Expression | None:
        word, symbols = name.casefold(), self._symbols
        symbols.need_floor(f"{word}(...)", name.column)
        function = TacticalFunction[word.upper()]
        match word, values:
            case "sees" | "walk", (_,) | (_, _):
                ends = (SELF_ENTITY, *values)[-2:]
                if ends[0] == symbols.candidate:  # so that one search serves every candidate
                    ends = ends[::-1]
                value = tactical_call(function, "fact" if word == "sees" else "number", *ends)
            case "overlooks" | "detour", (_, _, _):
                value = tactical_call(function, "number", *values)
            case "vantage", (_, _):
                value = tactical_call(function, "point", *values, read_slot(self._made_place(word), "point"))
            case _, (_,) if word in _OF_ONE_PLACE:
                value = tactical_call(function, "number", *values)
            case _:
                return None
        return symbols.named(value, title_of(word, values))

    def _stored(self, type: ValueType, value: Expression) -> tuple[Expression, int]:
        """An expression that stores a value, or is false for a missing place; and the slot that it uses."""
        slot = self._symbols.allocate(type)
        return store_value(slot, type, value), slot

    def _made_place(self, function: str) -> int:
        slot = self._symbols.allocate("point")
        self._symbols.made_places[slot] = function
        return slot

    def _make_point(
        self,
        function: str,
        values: tuple[Expression, ...],
        needs: list[Expression],
        coordinates: list[Expression],
    ) -> Expression:
        """A point with these coordinates, which is missing unless all of `needs` hold."""
        slot = self._made_place(function)
        stores = [store_value(slot + axis, "number", value) for axis, value in enumerate(coordinates)]
        sizes = tuple(Expression(Op.ABS, "number", (_number_at(slot + axis),)) for axis in range(ID))
        is_near = Expression(
            Op.LESS, "fact", (Expression(Op.MAX, "number", sizes), constant(_MAX_COORDINATE))
        )
        made = all_of(*needs, *stores, is_near)
        point = conditional(made, read_slot(slot, "point"), self._symbols.missing("point"), "point")
        return self._symbols.named(point, title_of(function, values))

    def _angle(self, *places: Expression) -> Expression:
        """In degrees. It is 0 if a place is missing, or if either of the last two is at the first."""
        stores, (at, one, other) = zip(*(self._stored("point", place) for place in places), strict=True)

        def along(end: int, axis: int) -> Expression:
            return arithmetic(_number_at(end + axis), (Op.SUBTRACT, _number_at(at + axis)))

        def dot(first: int, second: int) -> Expression:
            terms = (arithmetic(along(first, axis), (Op.MULTIPLY, along(second, axis))) for axis in range(ID))
            return Expression(Op.ADD, "number", tuple(terms))

        has_lengths, lengths = self._stored(
            "number", _root(arithmetic(dot(one, one), (Op.MULTIPLY, dot(other, other))))
        )
        has_cosine, cosine = self._stored(
            "number", arithmetic(dot(one, other), (Op.DIVIDE, _number_at(lengths)))
        )
        size = Expression(Op.ABS, "number", (_number_at(cosine),))
        horner = [step for term in _ACOS[1:] for step in ((Op.MULTIPLY, size), (Op.ADD, constant(term)))]
        root = _root(arithmetic(constant(1), (Op.SUBTRACT, size)))
        acute = arithmetic(
            constant(_ACOS[0]), *horner, (Op.MULTIPLY, root), (Op.MULTIPLY, constant(180 / math.pi))
        )
        is_obtuse = Expression(Op.LESS, "fact", (_number_at(cosine), constant(0)))
        angle = conditional(is_obtuse, arithmetic(constant(180), (Op.SUBTRACT, acute)), acute, "number")
        has_sides = Expression(Op.LESS, "fact", (constant(0), _number_at(lengths)))
        return conditional(all_of(*stores, has_lengths, has_sides, has_cosine), angle, constant(0), "number")


def _number_at(slot: int) -> Expression:
    return read_slot(slot, "number")


def _between(one: int, other: int) -> Expression:
    return Expression(Op.DISTANCE, "number", (read_slot(one, "point"), read_slot(other, "point")))


def _root(value: Expression) -> Expression:
    return Expression(Op.SQRT, "number", (value,))
