"""The kernels of a tactical map, against Shapely, SciPy and `Terrain`, and uncompiled against compiled."""

import math

import numpy as np
import pytest
import shapely
from scipy import sparse
from scipy.sparse import csgraph

import fieldcraft as fc
from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import columns
from fieldcraft.core.tactics.grids import grid_line, share_on_leaving
from fieldcraft.core.tactics.hidden_path import find_hidden_path
from fieldcraft.core.tactics.legs import find_danger, seen_length
from fieldcraft.core.tactics.places import overlooks, vantage
from fieldcraft.core.tactics.sight import can_walk, line_cost, sees, spots_see
from fieldcraft.core.tactics.tables import Grid
from fieldcraft.core.tactics.walking import (
    nearest_spot,
    new_searches,
    search_from,
    spots_within,
    walk_to,
    walk_to_spot,
)
from fieldcraft.terrain.tactical.tactical_map import tables_of

from support import random_obstacles


def pillars(seed):
    """Tiles with many pillars, some of which touch at a corner."""
    return fc.Level.from_grid(np.random.default_rng(seed).random((20, 24)) > 0.16)


def graph_of(tables):
    spots, links = columns(tables.spots), columns(tables.links)
    tails = np.repeat(np.arange(len(spots)), spots["end_link"] - spots["first_link"])
    return sparse.csr_array((links["cost"].astype(float), (tails, links["spot"])), (len(spots),) * 2)


@entry_point
def compiled_path(tables, searches, ends, threats, points):
    return find_hidden_path(tables, searches, ends[0], ends[1], ends[2], ends[3], threats, 4.0, points)


def kernel_path(tactical, start, goal, threats, room=500):
    tables, points = tables_of(tactical), np.empty((room, 2))
    ends, threats = np.array([*start, *goal], float), np.array(threats, float).reshape(-1, 2)
    return points[: compiled_path(tables, new_searches(tables), ends, threats, points)]


@entry_point
def measure_seen_lengths(tables, searches, threats, walks, lengths):
    for walk in range(len(walks)):
        x0, y0, x1, y1 = walks[walk, 0, 0], walks[walk, 0, 1], walks[walk, 1, 0], walks[walk, 1, 1]
        danger = find_danger(tables, searches, threats, 1.0, x0, y0)
        lengths[walk], _ = seen_length(tables, searches, danger.windows, danger.watchers, x0, y0, x1, y1)


@pytest.mark.parametrize("has_doors", [False, True])
@pytest.mark.parametrize("step", [0.5, 1e-3])  # halves put threats, corners and walks in a row
@pytest.mark.parametrize("make", [pillars, random_obstacles])
def test_the_length_in_sight_is_what_many_lines_of_sight_find(make, step, has_doors):
    samples = 256
    for seed in range(2):
        terrain, random = fc.analyze(make(seed)), np.random.default_rng(seed)
        tactical, navigator = terrain.tactical_map(3), terrain.navigator()
        for door in [shapely.LineString([(8, 3), (8, 12)]), (13.2, 9, 15, 11.7)] * has_doors:
            tactical.block(door)
            navigator.block(door)
        tables = tables_of(tactical)
        for _ in range(8):
            threats = np.round(random.uniform(0, 20, (random.integers(1, 4), 2)) / step) * step
            walks = np.round((random.uniform(0, 20, (60, 1, 2)) + random.uniform(-4, 4, (60, 2, 2))) / step)
            walks = step * walks[navigator.line_of_sight(*(step * walks).swapaxes(0, 1))]
            walks = walks[terrain.clearance(walks[:, 0]) > 0]  # where walls touch, a start is on two sides
            lengths = np.empty(len(walks))
            measure_seen_lengths(tables, new_searches(tables), threats, walks, lengths)

            shares = (np.arange(samples)[:, None, None] + 0.5) / samples
            points = walks[:, 0] + shares * (walks[:, 1] - walks[:, 0])
            is_seen = navigator.line_of_sight(threats[:, None, None], points).any(axis=0)
            totals = np.linalg.norm(walks[:, 1] - walks[:, 0], axis=1)
            assert (np.abs(lengths - totals * is_seen.mean(axis=0)) <= totals * 4 / samples).all()


def test_searches_that_stop_and_resume_agree_with_scipy():
    tactical = fc.analyze(random_obstacles(3)).tactical_map(2.5)
    tactical.block((18, -1, 19, 20))
    tables, random = tables_of(tactical), np.random.default_rng(0)
    searches, found = new_searches(tables), np.empty(len(tables.spots), np.int64)
    expected = csgraph.dijkstra(graph_of(tables))
    origins = random.choice(np.flatnonzero(tactical.sees(tactical.spots, tactical.spots)), 6)
    for origin in random.choice(origins, 40):  # more origins than are kept
        search = search_from(tables, searches, *tactical.spots[origin])
        spot, limit = random.integers(len(found)), random.uniform(0, 25)
        assert walk_to_spot(tables, searches, search, spot) == pytest.approx(expected[origin, spot])
        within = found[: spots_within(tables, searches, search, limit, found)]
        assert sorted(within) == np.flatnonzero(expected[origin] <= limit).tolist()
        assert (np.diff(expected[origin, within]) >= -1e-9).all()
        assert spots_within(tables, searches, search, math.inf, found[:1]) == 1


def test_a_search_outlasts_three_other_origins_and_the_other_kernels():
    tactical = fc.analyze(random_obstacles(3)).tactical_map(2.5)
    tables, spots = tables_of(tactical), tactical.spots
    searches = new_searches(tables)
    search = search_from(tables, searches, *spots[0])
    for other in spots[50:53]:
        search_from(tables, searches, *other)
        vantage(tables, searches, *other, *spots[9])
        overlooks(tables, searches, 0, *other, *spots[60])
    assert walk_to_spot(tables, searches, search, 0) == 0


@pytest.mark.parametrize("spacing", [2.0, 0.3])  # the finer has too many spots for bits
def test_the_bits_are_the_lines_of_sight_between_spots(spacing):
    terrain = fc.analyze(random_obstacles(1))
    tactical, navigator = terrain.tactical_map(spacing), terrain.navigator()
    assert (len(tables_of(tactical).sight_bits) > 0) == (spacing == 2)
    pairs = np.random.default_rng(0).integers(len(tactical.spots), size=(500, 2))
    for _ in ("open", "closed"):
        expected = navigator.line_of_sight(*tactical.spots[pairs.T])
        assert [spots_see(tables_of(tactical), *pair) for pair in pairs] == expected.tolist()
        tactical.block((10, 5, 22, 16))
        navigator.block((10, 5, 22, 16))


def test_links_are_walkable_symmetric_and_weighted_by_the_ground():
    mud = shapely.box(5, 4, 12, 15)
    level = fc.Level.from_grid(np.random.default_rng(0).random((20, 24)) > 0.1, costs=[fc.CostRegion(mud, 3)])
    tactical = fc.analyze(level, radius=0.3).tactical_map()
    graph = graph_of(tables_of(tactical))
    assert (graph != graph.T).nnz == 0
    graph = graph.tocoo()
    lines = shapely.linestrings(tactical.spots[np.column_stack(graph.coords)])
    assert shapely.distance(lines, level.floor.boundary).min() > 0.3 - 1e-6
    expected = shapely.length(lines) + 2 * shapely.length(shapely.intersection(lines, mud))
    assert graph.data == pytest.approx(expected, abs=1e-4)


def test_can_walk_keeps_the_body_off_the_walls():
    level = random_obstacles(2)
    tables = tables_of(fc.analyze(level, radius=0.6).tactical_map(2))
    random = np.random.default_rng(0)
    ends = random.uniform(0, 35, (600, 1, 2)) + random.uniform(-4, 4, (600, 2, 2))
    lines = shapely.linestrings(ends)
    room = np.where(shapely.covers(level.floor, lines), shapely.distance(lines, level.floor.boundary), 0)
    is_walkable = np.array([can_walk(tables, *pair.ravel()) for pair in ends])
    assert is_walkable[room > 0.62].all()  # arcs round corners are drawn up to 2% wide
    assert not is_walkable[room < 0.599].any()
    assert 100 < is_walkable.sum() < 500


def test_the_nearest_spot_is_the_nearest_in_view():
    terrain = fc.analyze(random_obstacles(4))
    tactical = terrain.tactical_map(3)
    for point in np.random.default_rng(0).uniform(-10, 50, (200, 2)):
        distances = np.linalg.norm(tactical.spots - point, axis=1)
        if (is_in_view := terrain.line_of_sight(point, tactical.spots)).any():
            distances[~is_in_view] = math.inf
        assert nearest_spot(tables_of(tactical), *point) == distances.argmin()


@pytest.mark.parametrize("seed", range(4))
def test_the_body_can_walk_a_hidden_path_from_any_ends(seed):
    level = random_obstacles(seed)
    terrain, random = fc.analyze(level, radius=0.5), np.random.default_rng(seed)
    tactical, navigator = terrain.tactical_map(), terrain.navigator()
    for start, goal, threat in random.uniform(0, (40, 30), (25, 3, 2)):
        points = kernel_path(tactical, start, goal, [threat])
        assert (len(points) > 0) == (terrain.path(start, goal, snap=True) is not None)
        if len(points):
            assert points[[0, -1]] == pytest.approx(navigator.nearest_floor([start, goal]), abs=1e-6)
            assert level.floor.covers(line := shapely.LineString(points))
            assert line.distance(level.floor.boundary) > 0.5 - 1e-6
            assert kernel_path(tactical, start, goal, [threat], room=2).tolist() == points[:2].tolist()


def test_uncompiled_kernels_give_the_same_bits_whatever_their_scratch_has_held():
    tactical = fc.analyze("marsh", radius=0.4).tactical_map(5)
    tactical.block((30, 10, 31, 30))
    tables, random = tables_of(tactical), np.random.default_rng(0)
    used = new_searches(tables)
    for a, b, c in random.choice(tactical.spots, (6, 3)) + random.uniform(-1, 1, (6, 3, 2)):
        points = np.empty((500, 2))
        count = find_hidden_path(tables, used, *a, *b, c[None], 4.0, points)
        assert points[:count].tolist() == kernel_path(tactical, a, b, [c]).tolist()
        assert walk_to(tables, used, search_from(tables, used, *a), *b) == tactical.walk(a, b)
        assert overlooks(tables, used, nearest_spot(tables, *c), *a, *b) == tactical.overlooks(c, a, b)


@pytest.mark.parametrize("far", [-1e12, 1e12, 1e300, -1.7e308])
def test_points_far_off_the_map_read_nothing_out_of_bounds(far):
    """The tests run with bounds checks on."""
    tactical = fc.analyze("marsh", radius=0.4).tactical_map(5)
    tactical.block((30, 10, 31, 30))
    tables, here = tables_of(tactical), tactical.spots[20].tolist()
    for there in ([far, far], [far, here[1]], [here[0], far]):
        assert not sees(tables, *here, *there)
        assert line_cost(tables, *here, *there) > 1e11
        assert not tactical.sees(there, here)
        assert min(tactical.walk(here, there), tactical.walk(there, here)) > 1e11
        assert 0 <= tactical.overlooks(there, here, there) <= 1
        assert np.isnan(tactical.vantage(there, there)).all()
        assert tactical.clearance(there) > 0
        assert np.abs(kernel_path(tactical, there, here, [there, here])).max(initial=0) < 1000


def test_a_line_along_a_border_leaves_its_cell_at_the_far_end():
    line = grid_line(Grid(0.0, 0.0, 1.0, 40, 40), 20.0, 1.5, math.nextafter(20, 0), 38.5)
    assert share_on_leaving(line, 20, 1, 0) == pytest.approx(0.5 / 37)
