"""The report's answers in plain sentences, for both the page and the terminal. Long lists are cut short."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from fieldcraft.core.report.render import number, percent
from fieldcraft.maps.level import Level
from fieldcraft.terrain.geometry import Point
from fieldcraft.terrain.report.changes import Changes, ChokepointChange, DistanceChange, PlaceChange
from fieldcraft.terrain.report.chokepoint_names import chokepoint_name
from fieldcraft.terrain.report.fairness import MAX_FAIR_LEAD, Fairness, side_distances
from fieldcraft.terrain.report.findings import Connection, Findings, Sightline
from fieldcraft.terrain.report.places import Place, Role
from fieldcraft.terrain.report.reachability import Patch
from fieldcraft.terrain.report.routes import MAX_ROUTES, Route

_MAX_LISTED = 4  # items in a sentence, and sentences of one kind
_POSITION_STEPS = 500  # across the level, at least, in a printed position
_TIE = 0.02  # share of a distance; routes that differ by less are called equally quick
_NOTHING_CHANGED = "Nothing that this report measures has changed."
_CAUSES = {
    "no path": "No path leads to {}.",
    "too narrow": "The agent does not fit at {}.",
    "off the floor": "Off the floor, in a wall or outside the level: {}.",
}


@dataclass(frozen=True)
class Answer:
    question: str
    sentences: list[str]


def headline(findings: Findings) -> str:
    """The most important findings, in a sentence or two."""
    faults = []
    if lost := [item.place.name for item in findings.unreachable_places if item.place.role != "marker"]:
        faults.append(f"Nobody can get to {_list(map(_quote, lost))}.")
    if findings.separated:
        faults.append("No path joins {} and {}.".format(*map(_quote, findings.separated[0])))
    if (fairness := findings.fairness) and not fairness.is_fair:
        faults.append(f"The level favours {_quote(fairness.shorter.side)}.")
    elif fairness and not faults:
        faults.append("The distances are fair.")
    if findings.sightlines:
        faults.append("Opposing spawns see each other.")
    elif len(findings.places.sides) > 1:
        faults.append("No spawn sees an opponent's.")
    if not faults:
        share = 1 - _area(findings.unreachable_floor) / findings.level.floor.area
        reach = f"{_share(share)} of the floor" if findings.unreachable_floor else "all the floor"
        majors = _count(len(findings.major_chokepoints), "major chokepoint")
        faults.append(f"The level has {majors}, and {reach} can be reached.")
    return " ".join(faults[:2])


def answers(findings: Findings, changes: Changes | None) -> dict[str, Answer]:
    """Each question with its answer, by topic."""
    topics = {
        "places": ("Which markers are spawns and objectives?", _places(findings)),
        "chokepoints": ("Where are the major chokepoints?", _chokepoints(findings)),
        "distances": ("How far are the objectives, and is that fair?", _distances(findings)),
        "sight": ("Which spawns see each other?", _sight(findings)),
        "routes": ("Which routes and chokepoints lie between them?", _routes(findings)),
        "meeting": ("Where will the sides first meet?", _meeting(findings)),
        "unreachable": ("What is unreachable?", _unreachable(findings)),
    }
    if changes:
        topics = {"changes": ("What did the edit change?", _changes(findings, changes))} | topics
    return {topic: Answer(question, list(text)) for topic, (question, text) in topics.items()}


def format_position(level: Level, point: Point) -> str:
    """A position, with as many decimals as the size of the level calls for."""
    left, top, right, bottom = level.floor.bounds
    decimals = max(math.ceil(-math.log10(max(right - left, bottom - top) / _POSITION_STEPS)), 0)
    x, y = (np.format_float_positional(round(value, decimals) + 0.0, trim="-") for value in point)
    return f"({x}, {y})"


def format_distance(distance: float) -> str:
    return "no path" if distance == math.inf else number(round(distance, 6))


def describe_chokepoints(findings: Findings, route: Route) -> str:
    """The major chokepoints on a route by name, and the number of minor ones."""
    majors = [chokepoint_name(at) for at in route.chokepoints if findings.chokepoints[at].is_major]
    minors = len(route.chokepoints) - len(majors)
    if len(majors) > 2 * _MAX_LISTED:
        majors = [_count(len(majors), "major chokepoint")]
    return _list([*majors, *[_count(minors, "minor chokepoint")] * (minors > 0)], None) or "no chokepoint"


def _places(findings: Findings) -> Iterator[str]:
    places = findings.places
    examples = {"spawn": "--spawn red=NAME --spawn blue=X,Y", "objective": "--objective NAME or X,Y"}
    roles: tuple[Role, ...] = ("spawn", "objective")
    for role in roles:
        chosen = places.of(role)
        if chosen:
            how = "Guessed from the markers' names" if role in places.guessed else "As you chose"
            yield f"{how}, {_count(len(chosen), role)}: {_names(chosen)}."
        elif role in places.guessed:
            yield f"No marker's name suggests {'a spawn' if role == 'spawn' else 'an objective'}."
        else:
            yield f"You chose no {role}."
        if role == "spawn" and len(chosen) > 1:
            yield _teams(findings)
    if others := places.of("marker"):
        yield f"Taken for neither: {_names(others)}."
    if places.guessed:
        flags = ", and ".join(examples[role] for role in roles if role in places.guessed)
        yield f"To choose for yourself, give {flags}."


def _teams(findings: Findings) -> str:
    spawns, sides = findings.places.of("spawn"), findings.places.sides
    teams = [
        f"{_quote(side)} ({_names([spawns[at] for at in members])})"
        for side, members in sides.items()
        if spawns[members[0]].team
    ]
    if not teams:
        return "No spawn names a team, so each is a side by itself."
    rest = " Each other spawn is a side by itself." * (len(teams) < len(sides))
    return f"The {'teams are' if teams[1:] else 'only team is'} {_list(teams)}.{rest}"


def _chokepoints(findings: Findings) -> Iterator[str]:
    majors = findings.major_chokepoints
    minors = _count(len(findings.chokepoints) - len(majors), "minor one")
    yield f"The level has {_count(len(majors), 'major chokepoint')}, and {minors}."
    if majors:
        where = format_position(findings.level, majors[0].position)
        width = number(majors[0].width)
        yield f"The most important is {chokepoint_name(0)} at {where}, which is {width} wide."
        lost = shapely.MultiPolygon([patch.geometry for patch in findings.unreachable_floor])
        if unused := [at for at, gap in enumerate(majors) if shapely.intersects_xy(lost, *gap.position)]:
            yield f"Nobody can get to {_list(map(chokepoint_name, unused))}."


def _distances(findings: Findings) -> Iterator[str]:
    places = findings.places
    objectives = places.of("objective")
    if findings.distances.size == 0:
        yield "This needs a spawn and an objective."
        return
    if findings.fairness:
        yield from _fairness(findings, findings.fairness)
    elif len(places.sides) < 2:
        yield "There is only one side, so fairness does not arise."
    by_side = side_distances(places, findings.distances)
    lines = []
    for side, row in zip(places.sides, by_side, strict=True):
        order = [at for at in np.argsort(row, kind="stable") if row[at] < math.inf]
        walks = [f"{format_distance(row[at])} from {_quote(objectives[at].name)}" for at in order]
        if len(walks) > _MAX_LISTED:
            walks = [f"{walks[0]}, its nearest objective,", f"{walks[-1]}, its farthest"]
        text = f"is {_list(walks)}" if walks else "can reach no objective"
        missed = f" It cannot reach {len(row) - len(order):,} more." if 0 < len(order) < len(row) else ""
        lines.append(f"{_quote(side)} {text}.{missed}")
    yield from _first(lines, "side")
    if len(places.sides) < len(findings.distances):
        yield "A team's distance is from the nearest of its spawns."
    if any(region.cost > 1 for region in findings.level.costs):
        yield "Slow ground counts as its length times its travel cost."


def _fairness(findings: Findings, fairness: Fairness) -> Iterator[str]:
    shorter, longer, lead = fairness.shorter, fairness.longer, percent(fairness.lead)
    if fairness.is_fair:
        yield f"It is fair: no side has a lead of over {MAX_FAIR_LEAD:.0%}, and the largest is {lead}."
        return
    first = f"{_quote(shorter.side)} is {format_distance(shorter.distance)} from {_quote(shorter.objective)}"
    if longer.distance == math.inf:
        what = "it" if shorter.objective == longer.objective else f"as many of the kind '{fairness.kind}'"
        yield f"It is not fair: {first}, and {_quote(longer.side)} cannot reach {what}."
        return
    goal = "it" if shorter.objective == longer.objective else _quote(longer.objective)
    second = f"{_quote(longer.side)} is {format_distance(longer.distance)} from {goal}"
    yield f"It is not fair: {first}, but {second}."
    if sum(objective.kind == fairness.kind for objective in findings.places.of("objective")) > 1:
        rank = "the nearest" if fairness.rank == 1 else f"number {fairness.rank} by distance"
        yield f"For each of the two, that is {rank} of the kind '{fairness.kind}'."
    yield f"That is a lead of {lead}, where up to {MAX_FAIR_LEAD:.0%} counts as fair."


def _sight(findings: Findings) -> Iterator[str]:
    if len(findings.places.sides) < 2:
        yield "This needs spawns of two sides."
    elif not findings.sightlines:
        yield "No spawn can see a spawn of another side."
    else:
        lines = [
            f"{_pair(line)} see each other, {number(line.distance)} apart." for line in findings.sightlines
        ]
        yield from _first(lines, "pair")


def _routes(findings: Findings) -> Iterator[str]:
    if not findings.connections:
        yield "There are no two places to find routes between."
    for connection in findings.connections[:_MAX_LISTED]:
        if connection.kind == "ends":
            ends = _list(
                format_position(findings.level, p.position) for p in (connection.start, connection.goal)
            )
            yield f"No spawn leads to an objective or a rival, so routes join the level's far ends, {ends}."
        yield _connection(findings, connection)


def _connection(findings: Findings, connection: Connection) -> str:
    routes = connection.routes
    between = f"From {_quote(connection.start.name)} to {_quote(connection.goal.name)}"
    ways = "; ".join(
        f"{format_distance(route.path.cost)} {'through' if route.chokepoints else 'with'} "
        + describe_chokepoints(findings, route)
        for route in routes
    )
    if len(routes) == 1:
        return f"{between} there is one main route, of {ways}."
    count = f"{'at least ' * (len(routes) == MAX_ROUTES)}{len(routes)}"
    shared = [at for at in routes[0].chokepoints if all(at in route.chokepoints for route in routes)]
    names = _list(chokepoint_name(at) for at in shared if findings.chokepoints[at].is_major)
    return f"{between} there are {count} main routes: {ways}." + f" All of these pass {names}." * bool(names)


def _meeting(findings: Findings) -> Iterator[str]:
    if not findings.meetings:
        yield "The sides never meet." if len(findings.places.sides) > 1 else "This needs spawns of two sides."
        return
    connection = findings.meetings[0]
    first, *others = connection.encounters
    sides = f"{_quote(connection.start.side)} and {_quote(connection.goal.side)}"
    yield (
        f"If they head for each other equally fast, {sides} meet at {_where(findings, first.position)}, "
        f"after each has walked {format_distance(first.walked)}."
    )
    if first.walked_to_sighting == 0:
        yield "They see each other from the start."
    else:
        here, there = (format_position(findings.level, point) for point in first.sighting)
        yield f"They first see each other after {number(first.walked_to_sighting)}, from {here} and {there}."
    for other in others:
        when = (
            "just as soon" if other.walked <= (1 + _TIE) * first.walked else f"after {number(other.walked)}"
        )
        yield f"By another route they meet at {_where(findings, other.position)}, {when}."


def _where(findings: Findings, point: Point) -> str:
    """A position, and the major chokepoint that it is within a width of, if there is one."""
    gaps = (
        (math.dist(gap.position, point) / gap.width, at) for at, gap in enumerate(findings.major_chokepoints)
    )
    widths, nearest = min(gaps, default=(math.inf, 0))
    return format_position(findings.level, point) + f", by {chokepoint_name(nearest)}" * (widths <= 1)


def _unreachable(findings: Findings) -> Iterator[str]:
    lost = {item.place.name for item in findings.unreachable_places}
    has_spawn = any(spawn.name not in lost for spawn in findings.places.of("spawn"))
    origin = "from a spawn" if has_spawn else "from the main piece of floor"
    if patches := findings.unreachable_floor:
        share = _share(_area(patches) / findings.level.floor.area)
        where = _patches(findings.level, patches)
        yield f"{share.capitalize()} of the floor cannot be reached {origin}: {where}."
        if narrow := [patch for patch in patches if patch.cause == "too narrow"]:
            yield f"A smaller agent could get to {number(_area(narrow))} of that area."
    else:
        yield f"All the floor can be reached {origin}."
    yield from _first(
        ["No path joins {} and {}.".format(*map(_quote, pair)) for pair in findings.separated], "pair"
    )
    for cause, sentence in _CAUSES.items():
        places = [item.place for item in findings.unreachable_places if item.cause == cause]
        if places:
            places.sort(key=lambda place: place.role == "marker")
            yield sentence.format(_list(_quote(place.name) for place in places))
    if findings.places.all and not lost:
        yield "Every marker can be reached."


def _changes(findings: Findings, changes: Changes) -> Iterator[str]:
    level, old = findings.level, changes.old
    lines = []
    if changes.has_fairness_changed:
        lines.append(f"Fairness went from {_verdict(old.fairness)} to {_verdict(findings.fairness)}.")
    for patches, what in (
        (changes.floor_added, "Floor was added"),
        (changes.floor_removed, "Floor was removed"),
        (changes.floor_cut_off, "Floor can no longer be reached"),
        (changes.floor_connected, "Floor can now be reached"),
    ):
        if patches:
            lines.append(f"{what}: {_patches(level, patches)}.")
    lines += _first([_place_change(level, change) for change in changes.places], "changed marker")
    lines += _first(list(map(_distance_change, changes.distances)), "changed distance")
    lines += _first([f"{_pair(line)} now see each other." for line in changes.sight_opened], "pair")
    lines += _first([f"{_pair(line)} no longer see each other." for line in changes.sight_closed], "pair")
    lines += _first(
        [_chokepoint_change(level, change) for change in changes.chokepoints], "changed chokepoint"
    )
    for routes in changes.routes[:_MAX_LISTED]:
        ends = f"from {_quote(routes.start)} to {_quote(routes.goal)}"
        lines.append(f"The number of main routes {ends} went from {routes.old} to {routes.new}.")
    if changes.meeting:
        was, now = (format_position(level, point) for point in changes.meeting)
        lines.append(f"The sides now first meet at {now}, instead of {was}.")
    yield from lines or [_NOTHING_CHANGED]


def _verdict(fairness: Fairness | None) -> str:
    if fairness is None:
        return "not measurable"
    return (
        "fair"
        if fairness.is_fair
        else f"a lead of {percent(fairness.lead)} for {_quote(fairness.shorter.side)}"
    )


def _place_change(level: Level, change: PlaceChange) -> str:
    old, new = change.old, change.new
    if old and new:
        if old.team != new.team:
            return f"{_quote(new.name)} changed from the side {_quote(old.side)} to {_quote(new.side)}."
        was, now = (format_position(level, place.position) for place in (old, new))
        return f"{_quote(new.name)} moved from {was} to {now}."
    [place] = filter(None, (old, new))
    where = format_position(level, place.position)
    if new:
        return f"The {place.role} {_quote(place.name)} at {where} is new."
    return f"The {place.role} {_quote(place.label)} at {where} is gone."


def _distance_change(change: DistanceChange) -> str:
    ends = f"{_quote(change.start)} to {_quote(change.goal)}"
    old, new = format_distance(change.old), format_distance(change.new)
    if change.new == math.inf:
        return f"There is no longer a path from {ends}, which was {old}."
    if change.old == math.inf:
        return f"There is now a path from {ends}, of {new}."
    return f"The distance from {ends} {'rose' if change.new > change.old else 'fell'} from {old} to {new}."


def _chokepoint_change(level: Level, change: ChokepointChange) -> str:
    old, new = change.old, change.new
    if old and new:
        how = "widened" if new.width > old.width else "narrowed"
        where = format_position(level, new.position)
        return f"The chokepoint at {where} {how} from {number(old.width)} to {number(new.width)}."
    [gap] = filter(None, (old, new))
    where = f"{format_position(level, gap.position)}, {number(gap.width)} wide,"
    return f"The major chokepoint at {where} {'is new' if new else 'is gone'}."


def _patches(level: Level, patches: Sequence[Patch]) -> str:
    area, where = number(_area(patches)), format_position(level, patches[0].position)
    if len(patches) == 1:
        return f"an area of {area} at {where}"
    return f"an area of {area} in {len(patches):,} pieces, the largest at {where}"


def _area(patches: Iterable[Patch]) -> float:
    return sum(patch.area for patch in patches)


def _share(share: float) -> str:
    """A percentage that never rounds to nothing or to everything."""
    return "under 0.1%" if share < 0.001 else "over 99.9%" if share > 0.999 else percent(share)


def _names(places: Sequence[Place]) -> str:
    """The places by name, with those that share a label counted together if there are many."""
    if len(places) <= _MAX_LISTED:
        return _list(_quote(place.name) for place in places)
    groups: dict[str, list[Place]] = {}
    for place in places:
        groups.setdefault(place.label, []).append(place)
    return _list(
        f"{len(group):,} named {_quote(label)}" if group[1:] else _quote(group[0].name)
        for label, group in groups.items()
    )


def _pair(line: Sightline) -> str:
    return f"{_quote(line.one.name)} and {_quote(line.other.name)}"


def _quote(name: str) -> str:
    return f"'{name}'"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}" if count else f"no {noun}s"


def _list(items: Iterable[str], limit: int | None = _MAX_LISTED) -> str:
    """Items as "a, b and c", or past the limit as "a, b, c, d and 5 more"."""
    words = list(items)
    if limit and len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _first(lines: list[str], noun: str) -> list[str]:
    """The first few sentences, and one that counts the rest."""
    if len(lines) <= _MAX_LISTED + 1:
        return lines
    return [*lines[:_MAX_LISTED], f"There are {len(lines) - _MAX_LISTED:,} more {noun}s."]
