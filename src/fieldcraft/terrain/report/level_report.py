"""Making a level's report, and writing it as JSON."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from fieldcraft.core.errors import errors_in_file
from fieldcraft.maps.level import Level
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.report import sentences
from fieldcraft.terrain.report.changes import Changes, find_changes, match_names
from fieldcraft.terrain.report.chokepoint_names import chokepoint_name
from fieldcraft.terrain.report.fairness import Fairness
from fieldcraft.terrain.report.findings import Connection, Findings, Sightline, measure_level
from fieldcraft.terrain.report.places import PlaceSelectors, choose_places
from fieldcraft.terrain.report.reachability import Patch


@dataclass(frozen=True)
class LevelReport:
    findings: Findings
    changes: Changes | None  # since an older level, if one was given
    headline: str
    answers: dict[str, sentences.Answer]  # by topic, in the order in which they are read


def build_report(
    pipeline: Pipeline, spawns: PlaceSelectors, objectives: PlaceSelectors, since: Level | None
) -> LevelReport:
    """Report on an analysed level. `spawns` and `objectives` are as for `choose_places`."""
    places = choose_places(pipeline.level, spawns, objectives)
    findings = measure_level(pipeline, places)
    changes = None
    if since is not None:
        ends = next(((link.start, link.goal) for link in findings.connections if link.kind == "ends"), None)
        with errors_in_file(f"--since {since.name}"):
            old_places = choose_places(since, spawns, objectives, must_match=False)
            old_places = match_names(old_places, places, pipeline.level)
            changes = find_changes(
                measure_level(Pipeline(since, pipeline.radius), old_places, ends), findings
            )
    return LevelReport(findings, changes, sentences.headline(findings), sentences.answers(findings, changes))


def report_as_json(report: LevelReport) -> dict[str, Any]:
    """The report as plain data, as docs/level-report.md specifies it. No path is a distance of None."""
    findings = report.findings
    spawns, objectives = findings.places.of("spawn"), findings.places.of("objective")
    return {
        "headline": report.headline,
        "answers": {topic: answer.sentences for topic, answer in report.answers.items()},
        "spawns": [{"name": p.name, "position": p.position, "team": p.team or None} for p in spawns],
        "objectives": [{"name": p.name, "position": p.position, "kind": p.kind} for p in objectives],
        "distances": [list(map(_finite, row)) for row in findings.distances.tolist()],
        "fairness": _fairness(findings.fairness),
        "sightlines": list(map(_sightline, findings.sightlines)),
        "connections": list(map(_connection, findings.connections)),
        "unreachable": {
            "floor": [_patch(patch) | {"cause": patch.cause} for patch in findings.unreachable_floor],
            "markers": [
                {"name": lost.place.name, "position": lost.place.position, "cause": lost.cause}
                for lost in findings.unreachable_places
            ],
            "sides": findings.separated,
        },
        "changes": report.changes and _changes(report.changes),
    }


def _finite(distance: float) -> float | None:
    return distance if distance < math.inf else None


def _patch(patch: Patch) -> dict[str, Any]:
    return {"position": patch.position, "area": patch.area}


def _sightline(line: Sightline) -> dict[str, Any]:
    return {"spawns": (line.one.name, line.other.name), "distance": line.distance}


def _fairness(fairness: Fairness | None) -> dict[str, Any] | None:
    if fairness is None:
        return None
    longer = asdict(fairness.longer) | {"distance": _finite(fairness.longer.distance)}
    return {"is_fair": fairness.is_fair} | asdict(fairness) | {"longer": longer}


def _connection(connection: Connection) -> dict[str, Any]:
    routes = [
        {
            "distance": route.path.cost,
            "length": route.path.length,
            "points": route.path.points.tolist(),
            "chokepoints": list(map(chokepoint_name, route.chokepoints)),
            "meeting": asdict(connection.encounters[index]) if connection.encounters else None,
        }
        for index, route in enumerate(connection.routes)
    ]
    return {
        "kind": connection.kind,
        "start": connection.start.name,
        "goal": connection.goal.name,
        "routes": routes,
    }


def _changes(changes: Changes) -> dict[str, Any]:
    def gap(chokepoint: Chokepoint | None) -> dict[str, Any] | None:
        return {"position": chokepoint.position, "width": chokepoint.width} if chokepoint else None

    patches = ("floor_added", "floor_removed", "floor_cut_off", "floor_connected")
    return {name: list(map(_patch, getattr(changes, name))) for name in patches} | {
        "places": [
            {
                age: place and {"name": place.name, "position": place.position, "team": place.team or None}
                for age, place in (("old", change.old), ("new", change.new))
            }
            for change in changes.places
        ],
        "distances": [
            asdict(change) | {"old": _finite(change.old), "new": _finite(change.new)}
            for change in changes.distances
        ],
        "sight_opened": list(map(_sightline, changes.sight_opened)),
        "sight_closed": list(map(_sightline, changes.sight_closed)),
        "chokepoints": [{"old": gap(change.old), "new": gap(change.new)} for change in changes.chokepoints],
        "routes": list(map(asdict, changes.routes)),
        "meeting": changes.meeting and dict(zip(("old", "new"), changes.meeting, strict=True)),
        "old_fairness": _fairness(changes.old.fairness),
    }
