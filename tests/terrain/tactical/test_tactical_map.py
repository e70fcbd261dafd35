"""The public tactical map, against `Terrain`, Shapely, SciPy and shapes with known answers."""

import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from scipy import sparse, spatial
from scipy.sparse import csgraph

import fieldcraft as fc
from fieldcraft.terrain.tactical import baking
from fieldcraft.terrain.tactical.tactical_map import tables_of

from support import grid, random_obstacles, real_file, two_rooms

DOOR = (20.5, 8, 21.5, 12)  # of `two_rooms`


def pillars(seed):
    """Tiles with many pillars, some of which touch at a corner, and some water."""
    cells = np.random.default_rng(seed).random((30, 40))
    return fc.Level.from_grid(cells > 0.2, see_through=cells > 0.95)


def maze(seed, size=20):
    """Winding corridors, one tile wide, with no loop."""
    weights = sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(size, size))
    lattice = sparse.triu(sparse.kronsum(weights, weights)).tocsr()
    lattice.eliminate_zeros()
    lattice.data += np.random.default_rng(seed).random(lattice.nnz)
    ends = np.stack(np.divmod(csgraph.minimum_spanning_tree(lattice).nonzero(), size))
    cells = np.zeros((2 * size + 1,) * 2, bool)
    cells[1::2, 1::2] = cells[tuple(ends.sum(axis=1) + 1)] = True
    return fc.Level.from_grid(cells)


def floor_points(terrain, count, seed=0):
    """Random places where the body fits."""
    low, high = np.reshape(terrain.level.floor.bounds, (2, 2))
    points = np.random.default_rng(seed).uniform(low, high, (40 * count, 2))
    return points[terrain.clearance(points) > 1.03 * terrain.radius][:count]


def seen_length(terrain, path, threats, samples=2000):
    along = (np.arange(samples) + 0.5) / samples
    points = shapely.line_interpolate_point(shapely.LineString(path.points), along, normalized=True)
    is_seen = terrain.line_of_sight(np.array(threats)[:, None], shapely.get_coordinates(points))
    return path.length * is_seen.any(axis=0).mean()


@pytest.fixture(scope="module")
def rooms():
    return fc.analyze(fc.Level.from_shape(two_rooms()), radius=0.5)


@pytest.mark.parametrize("step", [1, 0.5, 1e-5])  # whole numbers graze corners and run along walls
@pytest.mark.parametrize("make", [pillars, random_obstacles])
def test_sight_is_the_terrains_line_of_sight(make, step):
    for seed in range(5):
        terrain, random = fc.analyze(make(seed)), np.random.default_rng(seed)
        tactical, navigator = terrain.tactical_map(4), terrain.navigator()
        ends = random.uniform(-1, (41, 31), (5000, 2)) + random.normal(0, 4, (2, 5000, 2))
        a, b = np.round(ends / step) * step
        for door in (shapely.LineString([(9, 3), (14, 20)]), (20, 10, 25, 14), shapely.Point(30, 20)):
            expected = navigator.line_of_sight(a, b)
            assert (tactical.sees(a, b) == expected).all()
            assert (tactical.sees(b, a) == expected).all()
            tactical.block(door)
            navigator.block(door)


@pytest.mark.parametrize(("make", "radius"), [(pillars, 0.3), (random_obstacles, 0.7), (maze, 0.5)])
def test_the_body_fits_at_every_spot_and_each_chokepoint_has_one(make, radius):
    terrain = fc.analyze(make(1), radius=radius)
    spots = terrain.tactical_map().spots
    assert terrain.clearance(spots).min() > radius - 1e-6
    for chokepoint in terrain.chokepoints:
        assert np.linalg.norm(spots - chokepoint.position, axis=1).min() < 0.03 * radius


@pytest.mark.parametrize("spacing", [None, 2.6])
@pytest.mark.parametrize("radius", [0, 0.4])
def test_a_symmetric_level_gets_symmetric_spots(spacing, radius):
    half = np.random.default_rng(0).random((6, 11)) > 0.25
    level = fc.Level.from_grid(np.kron(np.vstack([half, half[::-1, ::-1]]), np.ones((3, 3))))
    spots = fc.analyze(level, radius=radius).tactical_map(spacing).spots
    mirrored = np.reshape(level.floor.bounds, (2, 2)).sum(axis=0) - spots
    assert spatial.KDTree(spots).query(mirrored)[0].max() < 1e-6


@pytest.mark.parametrize("spacing", [None, 7])
@pytest.mark.parametrize("radius", [0, 0.45])
@pytest.mark.parametrize("make", [pillars, random_obstacles, maze])
def test_a_walk_exists_just_where_a_path_does_and_is_nearly_as_short(make, radius, spacing):
    for seed in range(2):
        terrain = fc.analyze(make(seed), radius=radius)
        a, b = floor_points(terrain, 300).reshape(2, -1, 2)
        shortest = np.array([path.length if path else math.inf for path in terrain.path(a, b)])
        walks = terrain.tactical_map(spacing).walk(a, b)
        assert (np.isinf(walks) == np.isinf(shortest)).all()
        ratios = walks[walks < math.inf] / shortest[walks < math.inf]
        assert ratios.min() > 1 - 1e-6
        assert spacing or np.median(ratios) < (1.2 if make is maze else 1.06)


def test_a_walk_is_straight_on_open_ground_and_dearer_through_mud():
    mud = fc.CostRegion(shapely.box(10, 0, 14, 8), 3)
    tactical = fc.analyze(fc.Level.from_grid(np.ones((8, 30)), costs=[mud])).tactical_map()
    assert tactical.walk((1.2, 1.3), (4.2, 5.3)) == pytest.approx(5, abs=1e-12)
    assert tactical.walk((5, 4.2), (20, 4.2)) == pytest.approx(15 + 2 * 4, abs=1e-4)


def test_the_functions_of_places_on_two_rooms(rooms):
    tactical = rooms.tactical_map()
    assert tactical.overlooks((5, 10), (2, 10), (40, 10)) == 1
    assert tactical.overlooks((19, 1), (2, 10), (40, 10)) == pytest.approx(0.5, abs=0.06)
    assert tactical.overlooks((19, 1), (30, 15), (40, 15)) == 0
    assert tactical.detour([(23, 10), (10, 16)], (2, 10), (18, 10)) == pytest.approx([10, 4])
    assert tactical.angle((1, 1), (2, 1), [(1, 5), (0, 0), (1, 1), (-3, 1)]).tolist() == [90, 135, 0, 180]

    threat = (40, 10)
    near, far = tactical.vantage([(19, 7), (19, 1)], threat)
    assert rooms.line_of_sight(near, threat)
    in_view = tactical.spots[rooms.line_of_sight(tactical.spots, threat)]
    assert tactical.walk((19, 7), near) == pytest.approx(tactical.walk((19, 7), in_view).min(), rel=0.05)
    assert np.isnan(far).all()


@pytest.mark.parametrize("name", ["width", "curvature", "clearance", "exposure", "traffic"])
def test_a_measure_is_the_terrains_at_the_nearest_spot(rooms, name):
    tactical = rooms.tactical_map()
    expected = getattr(rooms, name)(tactical.spots)
    assert getattr(tactical, name)(tactical.spots + 1e-3) == pytest.approx(expected, rel=1e-6, abs=1e-9)
    assert type(getattr(tactical, name)((3, 3))) is float


def test_a_closed_door_stops_walks_sight_and_paths_until_it_opens(rooms):
    tactical, a, b = rooms.tactical_map(), (5, 10), (35, 10)
    before, bent = tables_of(tactical), tactical.walk((5, 2), (35, 2))
    tactical.block(DOOR)
    assert tables_of(tactical) is not before
    assert not tactical.sees(a, b)
    assert tactical.walk((5, 2), (35, 2)) == tactical.detour(a, a, b) == math.inf
    assert tactical.walk((20.3, 10), (21.7, 10)) == math.inf  # pressed against each side of it
    assert tactical.walk((20.3, 10), a) == pytest.approx(15.3, rel=0.03)
    assert tactical.overlooks(a, a, b) == tactical.overlooks(a, (30, 10), b) == 0
    assert tactical.path(a, b, avoid=[(9, 9)]) is None
    assert rooms.tactical_map().sees(a, b)
    with pytest.raises(fc.InputError, match="Unblock the same area"):
        tactical.unblock((20, 8, 21, 12))
    tactical.unblock(DOOR)
    assert tactical.walk((5, 2), (35, 2)) == bent

    tactical.block((-5, -5, 50, 50))
    assert tactical.path(a, b, avoid=[(9, 9)]) is None
    assert tactical.walk(a, b) == math.inf


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_starts_with_the_same_doors_and_then_has_its_own(rooms, clone):
    tactical = rooms.tactical_map()
    tactical.block(DOOR)
    twin = clone(tactical)
    assert twin.spots.tolist() == tactical.spots.tolist()
    assert twin.walk((5, 10), (35, 10)) == math.inf
    twin.unblock(DOOR)
    assert (twin.walk((5, 10), (35, 10)), tactical.walk((5, 10), (35, 10))) == (30, math.inf)


def test_threads_get_the_answers_of_one_thread(rooms):
    tactical, places = rooms.tactical_map(), floor_points(rooms, 320).reshape(8, 2, -1, 2)
    expected = [tactical.walk(*ends).tolist() for ends in places]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda ends: tactical.walk(*ends).tolist(), [*places] * 5)) == expected * 5


def test_a_hidden_path_goes_behind_the_wall_if_caution_is_worth_the_detour():
    terrain = fc.analyze(grid("............ " * 4 + ".##########. " + "............ " * 2))
    tactical, ends, threat = terrain.tactical_map(), ((0.5, 3.5), (11.5, 3.5)), (6, 0.5)
    hidden = tactical.path(*ends, avoid=[None, threat, (math.nan, math.nan)])
    assert hidden.points[:, 1].max() >= 5
    assert seen_length(terrain, hidden, [threat]) < 2.5
    assert tactical.path(*ends, avoid=[threat], caution=0.1).length == 11
    assert tactical.path(*ends).length == 11
    assert tactical.path((-3, 3.5), ends[1], avoid=[threat]).points[0] == pytest.approx((0, 3.5))
    assert len(tactical.path([ends[0]] * 3, ends[1], avoid=[threat])) == 3


@pytest.mark.parametrize(("name", "radius"), [("marsh", 0.4), ("keep", 0), ("caves:1", 0.3)])
def test_a_hidden_path_is_never_more_exposed_than_the_shortest(name, radius):
    terrain = fc.analyze(name, radius=radius)
    tactical, saved = terrain.tactical_map(), 0
    for start, goal, *threats in floor_points(terrain, 100).reshape(-1, 4, 2):
        if shortest := terrain.path(start, goal):
            hidden = tactical.path(start, goal, avoid=threats)
            saving = seen_length(terrain, shortest, threats) - seen_length(terrain, hidden, threats)
            assert saving > -0.002 * hidden.length
            assert shapely.LineString(hidden.points).distance(terrain.level.floor.boundary) > radius - 1e-6
            saved += saving > 1
    assert saved >= 5


@pytest.mark.parametrize("name", ["den312d", "den520d"])
def test_a_hidden_path_costs_within_a_tenth_of_the_best_on_the_full_grid(name):
    terrain = fc.analyze(real_file(f"movingai/{name}.map"))
    tactical, random = terrain.tactical_map(), np.random.default_rng(0)
    cells = np.argwhere(np.ones((260, 260))) + 0.5
    cells = cells[shapely.contains_xy(terrain.level.floor, *cells.T)]
    pairs = spatial.KDTree(cells).query_pairs(1.5, output_type="ndarray")
    pairs = pairs[terrain.clearance(cells[pairs].mean(axis=1)) > 0]  # cutting no corner
    lengths = np.linalg.norm(cells[pairs[:, 0]] - cells[pairs[:, 1]], axis=1)
    for start, goal, threat in random.integers(len(cells), size=(25, 3)):
        costs = lengths * (1 + 4 * terrain.line_of_sight(cells[threat], cells)[pairs].mean(axis=1))
        graph = sparse.csr_array((costs, tuple(pairs.T)), (len(cells),) * 2)
        best = csgraph.dijkstra(graph, directed=False, indices=start)[goal]
        path = tactical.path(cells[start], cells[goal], avoid=[cells[threat]], caution=4)
        assert path.length + 4 * seen_length(terrain, path, [cells[threat]]) <= 1.1 * best


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda terrain: terrain.tactical_map(0), "spacing must be a positive number"),
        (lambda terrain: terrain.tactical_map("wide"), "spacing must be a positive number"),
        (lambda terrain: terrain.tactical_map(1e-4), "too many spots. Give at least"),
        (lambda terrain: terrain.tactical_map().walk((1, math.nan), (2, 2)), "must be finite"),
        (lambda terrain: terrain.tactical_map().sees(np.ones((2, 2)), np.ones((3, 2))), "do not pair up"),
        (lambda terrain: terrain.tactical_map().path((1, 1), (2, 2), avoid=(3, 4)), "a list of points"),
        (lambda terrain: terrain.tactical_map().path((1, 1), (2, 2), caution=-1), "caution must be"),
        (lambda terrain: terrain.tactical_map().block("door"), "An area is"),
    ],
)
def test_bad_input_is_explained(rooms, call, message):
    with pytest.raises(fc.InputError, match=message):
        call(rooms)


def test_a_recess_of_one_tile_has_a_spot_though_the_spacing_is_wide():
    cells = np.ones((24, 40), bool)
    cells[0] = False
    cells[0, [7, 18, 29]] = True
    spots = fc.analyze(fc.Level.from_grid(cells), radius=0.4).tactical_map(5).spots
    assert sorted(np.floor(spots[spots[:, 1] < 1, 0])) == [7, 18, 29]


@pytest.mark.parametrize("spacing", [None, 50, 1e9])
@pytest.mark.parametrize("radius", [0, 0.5])
def test_even_one_tile_has_a_spot(radius, spacing):
    tactical = fc.analyze(grid("."), radius=radius).tactical_map(spacing)
    assert len(tactical.spots) == 1
    assert tactical.path((0.5, 0.5), (0.6, 0.5), avoid=[(0.2, 0.2)]).length < 0.11


def test_a_level_with_no_spots_is_explained(monkeypatch):
    monkeypatch.setattr(baking, "choose_spots", lambda *_: (np.empty((0, 2)), np.empty(0, bool)))
    with pytest.raises(fc.InputError, match=r"no spots.*smaller radius"):
        fc.analyze(grid("...")).tactical_map()
