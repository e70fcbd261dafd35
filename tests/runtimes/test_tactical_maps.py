"""The JavaScript and C# tactical maps against Python's: the same bits, and the same errors for damaged files.

Each question is a line of a word and some numbers. runtimes/conformance has a runner for each language.
"""

import copy
import math
import os
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.core.tactics.sight import spots_see
from fieldcraft.core.tactics.walking import search_from, spots_within
from fieldcraft.terrain.tactical.baking import MEASURES
from fieldcraft.terrain.tactical.tactical_map import tables_of

from support import ROOT, random_obstacles, real_file
from tactics_files import SAMPLE, damaged_files

CONFORMANCE = ROOT / "runtimes" / "conformance"
EFFORT = int(
    os.environ.get("FIELDCRAFT_TACTICS_EFFORT", "1")
)  # multiplies the questions and the damaged files
POINTS = {"sees": 2, "walk": 2, "overlooks": 3, "detour": 3, "vantage": 2, "measures": 1, "path": 2}


@pytest.fixture(params=["javascript", "csharp"])
def port(request):
    """A function from questions to one language's answers."""
    if request.param == "javascript":
        command = [request.getfixturevalue("node"), CONFORMANCE / "tactical-map-runner.js"]
    else:
        build = request.getfixturevalue("dotnet_build")
        command = [*build(CONFORMANCE / "csharp" / "Conformance.csproj"), "tactics"]

    def answers(questions):
        lines = "".join(" ".join(map(str, question)) + "\n" for question in questions)
        done = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return answers


class Transcript:
    """Questions, and Python's answers."""

    def __init__(self):
        self.questions, self.answers, self.map = [], [], None

    def load(self, path):
        self.questions.append(("load", path))
        try:
            self.map = fc.load_tactical_map(path)
        except fc.InputError as error:
            self.answers.append(f"error: {error.cause}")
            return False
        self.answers.append("loaded")
        return True

    def ask(self, word, *numbers):
        numbers = [float(number) for each in numbers for number in np.ravel(each)]
        self.questions.append((word, *(repr(number).replace("nan", "NaN") for number in numbers)))
        self.answers.append(" ".join(struct.pack(">d", value).hex() for value in self._answer(word, numbers)))

    def _answer(self, word, numbers):
        tactical, tables = self.map, tables_of(self.map)
        points = np.reshape(numbers[: len(numbers) // 2 * 2], (-1, 2))
        match word:
            case "sizes":
                return [tactical.radius, tactical.spacing, len(tactical.doors), *tactical.spots.ravel()]
            case "vantage":
                return [value for value in tactical.vantage(*points) if not math.isnan(value)]
            case "measures":
                return [getattr(tactical, name)(*points) for name in MEASURES]
            case "path":
                path = tactical.path(*points[:2], avoid=points[2:], caution=numbers[-1])
                return [path.cost, *path.points.ravel()] if path else []
            case "block" | "unblock":
                getattr(tactical, word)(tactical.doors[int(numbers[0])])
                return []
            case "copy":
                self.map = copy.copy(tactical)
                return []
            case "spots_see":
                return [spots_see(tables, *map(int, numbers))]
            case "spots_within":
                found, searches = np.empty(int(numbers[3]), np.int64), tactical._searches
                search = search_from(tables, searches, *numbers[:2])
                return found[: spots_within(tables, searches, search, numbers[2], found)]
        return [getattr(tactical, word)(*points)]

    def ask_at_random(self, places, rounds, random):
        """Every public question in each round, while doors open and close."""
        for _ in range(rounds):
            if self.map.doors and random.random() < 0.15:
                self.ask(random.choice(["block", "unblock"]), random.integers(len(self.map.doors)))
            at = random.choice(places, 3)  # shared by the round, so that kept searches and routes are used
            for word, count in POINTS.items():
                avoid = (random.choice(places, random.integers(4)), random.choice([0, 0.5, 4, 4, 50]))
                self.ask(word, random.permutation(at)[:count], *(avoid if word == "path" else ()))
            self.ask("overlooks", random.choice(places), at[:2])

    def check(self, port):
        answers = port(self.questions)
        assert len(answers) == len(self.answers)
        file = None
        for question, expected, answer in zip(self.questions, self.answers, answers, strict=True):
            file = question[1] if question[0] == "load" else file
            assert answer == expected, f"{file}: {question}"


def awkward_places(level, spots, random, count=300):
    """Spots, places near them, corners of walls, corners of tiles, places anywhere, and a few far away."""
    low, high = np.reshape(level.floor.bounds, (2, 2))
    step = (level.cell_size or 1) / 2
    near = random.choice(spots, 3 * count) + random.normal(0, step, (3 * count, 2))
    corners = random.choice(shapely.get_coordinates(level.floor), count)
    anywhere = random.uniform(low - 4 * step, high + 4 * step, (count // 2, 2))
    far = random.choice([-1e300, -1e9, 0, 1e9, 1e150], (count // 20, 2))
    on_tiles = np.round(near[:count] / step) * step
    return np.concatenate([random.choice(spots, count), near, corners, on_tiles, anywhere, far])


def random_doors(terrain, random):
    """Lines across chokepoints, boxes, and a ring, which has a hole."""
    tactical = terrain.tactical_map()
    size = tactical.spacing
    doors = {f"gap {at}": shapely.LineString(gap.ends) for at, gap in enumerate(terrain.chokepoints[:3])}
    for at, centre in enumerate(random.choice(tactical.spots, 2)):
        doors[f"box {at}"] = (*centre, *(centre + size * random.uniform(0.5, 5, 2)))
    return doors | {
        "ring": shapely.Point(random.choice(tactical.spots)).buffer(3 * size, quad_segs=2).exterior
    }


def marsh():
    """Tiles with pillars, some of which touch at a corner, and water, and two kinds of slow ground."""
    cells = np.random.default_rng(0).random((24, 32))
    mud = fc.CostRegion(shapely.box(4, 3, 15, 14), 2.5), fc.CostRegion(shapely.Point(22, 14).buffer(6), 7.3)
    return replace(fc.Level.from_grid(cells > 0.2, see_through=cells > 0.92), costs=mud)


def slanted():
    """No tiles, far from the origin, and at a scale that is no power of two."""
    floor = shapely.transform(random_obstacles(5).floor, lambda xy: xy * 0.37 + (-5000.1, 777.7))
    mud = fc.CostRegion(floor.centroid.buffer(3), 1.9)
    return replace(fc.Level.from_shape(floor), costs=(mud,))


LEVELS = {  # each with a radius
    "marsh": (marsh, 0.3),
    "obstacles": (lambda: random_obstacles(3), 0.0),
    "slanted": (slanted, 0.15),
    "lanes": (lambda: fc.load_map("lanes"), 0.4),
    "den312d": (lambda: fc.load_map(real_file("movingai/den312d.map")), 0.45),
}


@pytest.fixture(scope="module", params=LEVELS)
def on_a_level(request, tmp_path_factory):
    make, radius = LEVELS[request.param]
    terrain, random = fc.analyze(make(), radius=radius), np.random.default_rng(1)
    path = tmp_path_factory.mktemp("tactics") / f"{request.param}.tactics"
    terrain.save(path, doors=random_doors(terrain, random))
    transcript = Transcript()
    assert transcript.load(path)
    transcript.ask("sizes")
    spots, spacing = transcript.map.spots, transcript.map.spacing
    places = awkward_places(terrain.level, spots, random)
    for _ in range(3 * EFFORT):
        transcript.ask_at_random(places, 40, random)
        transcript.ask("copy")
        for pair in random.integers(len(spots), size=(50, 2)):
            transcript.ask("spots_see", pair)
        transcript.ask(
            "spots_within", random.choice(spots) + 0.1 * spacing, 3 * spacing, random.choice([9, 99])
        )
        transcript.ask("path", random.choice(spots, 2), (math.nan, 0), random.choice(spots), 1e308)
    return transcript


def test_every_answer_has_pythons_bits(on_a_level, port):
    on_a_level.check(port)


def test_the_questions_have_all_kinds_of_answer(on_a_level):
    """Or the ports could agree on nothing but points in walls."""
    pairs = list(zip(on_a_level.questions, on_a_level.answers, strict=True))
    answers = {word: [answer for question, answer in pairs if question[0] == word] for word in POINTS}
    assert len(set(answers["sees"])) == 2
    assert all(len(set(answers[word])) > 10 for word in POINTS.keys() - {"sees"})
    assert sum(len(path.split()) > 7 for path in answers["path"]) > 10  # with two corners or more on the way


def test_a_map_without_sight_bits_traces_lines(port, tmp_path, monkeypatch):
    monkeypatch.setattr("fieldcraft.terrain.tactical.baking._MAX_SPOTS_WITH_BITS", 0)
    level, random, transcript = random_obstacles(1), np.random.default_rng(2), Transcript()
    fc.analyze(level, radius=0.5).save(tmp_path / "a.tactics", spacing=4, doors={"gate": (18, 0, 19, 20)})
    assert transcript.load(tmp_path / "a.tactics")
    assert len(tables_of(transcript.map).sight_bits) == 0
    transcript.ask_at_random(awkward_places(level, transcript.map.spots, random), 30, random)
    transcript.check(port)


def test_angles_agree_to_rounding(port):
    """They need an arc tangent, whose last bit differs between languages."""
    corners = np.random.default_rng(3).integers(-2, 3, (200, 3, 2))
    answers = port([("load", SAMPLE), *(("angle", *each.ravel()) for each in corners)])[1:]
    angles = [struct.unpack(">d", bytes.fromhex(answer))[0] for answer in answers]
    assert angles == pytest.approx(fc.load_tactical_map(SAMPLE).angle(*corners.swapaxes(0, 1)), abs=1e-12)


def test_bad_arguments_are_refused(port):
    questions = [("load", SAMPLE), ("walk", 2, 2, "NaN", 2), ("path", 2, 2, 5, 2, -1), ("sees", 2, 2, 5, 2)]
    _, point, caution, afterwards = port(questions)
    assert point.startswith("error: ")
    assert "finite" in point
    assert caution == "error: The caution must be a number, zero or more, not -1."
    assert afterwards == struct.pack(">d", 1).hex()


@pytest.fixture(scope="module")
def on_damaged_files(tmp_path_factory):
    """Python's kernels check their bounds under pytest, so an index that the loader missed would raise."""
    folder, random, transcript = tmp_path_factory.mktemp("damaged"), np.random.default_rng(4), Transcript()
    places = np.concatenate([random.uniform((0, 0), (17, 9), (200, 2)), fc.load_tactical_map(SAMPLE).spots])
    for number, data in enumerate(damaged_files(SAMPLE.read_bytes(), rounds=4 * EFFORT)):
        (path := folder / f"{number}.tactics").write_bytes(data)
        if transcript.load(path):
            transcript.ask_at_random(places, 1, random)
            for door in range(len(transcript.map.doors)):
                transcript.ask("block", door)
            transcript.ask_at_random(places, 1, random)
    return transcript


def test_a_damaged_file_gives_pythons_error_or_pythons_answers(on_damaged_files, port):
    on_damaged_files.check(port)


def test_the_damage_reaches_every_check(on_damaged_files):
    answers = on_damaged_files.answers
    assert answers.count("loaded") > 100
    errors = " ".join({answer for answer in answers if answer.startswith("error")})
    for cause in ("not a .tactics file", "Upgrade", "cut short", "longer", "checksum", "past its end"):
        assert cause in errors
    for part in ("sizes", "spots", "sight bits", "links", "walls", "costs", "doors"):
        assert f"its {part} are not valid" in errors
