import math

import numpy as np
import pytest
import shapely
from scipy import optimize

import fieldcraft as fc
from fieldcraft.terrain.paths.field_d_star import IncrementalPlan
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver


def open_ground(rows=60, columns=80):
    return np.pad(np.ones((rows - 2, columns - 2)), 1, constant_values=math.inf)


def test_on_open_ground_the_cost_is_the_distance_at_every_heading():
    y, x = np.mgrid[1:59, 1:79]
    costs, straight = (
        FlowFieldSolver(open_ground()).cost_map(40.5, 30.5)[1:-1, 1:-1],
        np.hypot(x - 40, y - 30),
    )
    assert (costs >= straight - 1e-9).all()
    assert (costs <= 1.01 * straight + 0.1).all()  # eight headings would be up to 8% longer


@pytest.mark.parametrize("seed", range(20))
def test_a_repaired_plan_is_the_fresh_plan(seed):
    random, weights = np.random.default_rng(seed), open_ground()
    weights[random.random(weights.shape) < 0.1] = math.inf
    plan, cells = IncrementalPlan(weights), np.arange(weights.size).reshape(weights.shape)
    goal = int(random.choice(cells[weights == 1]))
    for _ in range(15):
        (row, column), (height, width) = random.integers(1, 45, 2), random.integers(1, 14, 2)
        changed = cells[row : row + height, column : column + width].ravel()
        weights.flat[changed] = random.choice([1, 1, 3, math.inf])
        plan.set_weights(changed, weights.flat[changed])
        start = int(random.choice(cells[weights < math.inf]))
        assert np.array_equal(plan.cell_path(start, goal), IncrementalPlan(weights).cell_path(start, goal))


def test_a_repair_near_the_start_is_a_small_part_of_the_work():
    weights = open_ground(200, 200)
    plan, start, goal = IncrementalPlan(weights), 100 * 200 + 10, 100 * 200 + 190
    plan.cell_path(start, goal)
    fresh = plan.expansions
    door = np.arange(97, 104) * 200 + 15
    plan.set_weights(door, np.full(len(door), math.inf))
    assert not np.isin(plan.cell_path(start + 1, goal), door).any()
    assert plan.expansions - fresh < fresh / 5


def test_a_path_bends_into_slow_ground_as_light_does():
    mud = fc.CostRegion(shapely.box(50, 0, 100, 100), 2)
    terrain = fc.analyze(fc.Level.from_grid(np.ones((100, 100)), costs=[mud]))
    least = optimize.minimize_scalar(lambda y: math.hypot(40, y - 10) + 2 * math.hypot(40, 90 - y)).fun
    assert terrain.path((10, 10), (90, 90)).cost == pytest.approx(least, rel=0.005)
    assert terrain.path((10, 10), (90, 90), method="shortest").cost == pytest.approx(3 * math.hypot(40, 40))


@pytest.mark.parametrize(("cost", "expected"), [(1.2, 84), (9, 20 + 2 * math.hypot(30, 20))])
def test_a_pond_is_waded_or_skirted_as_its_cost_says(cost, expected):
    pond = fc.CostRegion(shapely.box(40, 30, 60, 70), cost)
    terrain = fc.analyze(fc.Level.from_shape(shapely.box(0, 0, 100, 100), costs=[pond]))
    assert terrain.path((10, 50), (90, 50)).cost == pytest.approx(expected, rel=0.02)


def test_a_gap_too_narrow_for_the_grid_is_taken_unless_it_is_costly():
    cells = np.ones((40, 21), bool)
    cells[:30, 10] = False
    cells[4:6, 10] = True
    navigator = fc.analyze(fc.Level.from_grid(cells), radius=1).navigator()
    assert navigator.path((5, 5), (15, 5), method="field").cost == pytest.approx(10)
    navigator.set_cost((9, 3, 12, 7), 100)
    assert navigator.path((5, 5), (15, 5)).points[:, 1].max() > 30


@pytest.mark.filterwarnings("ignore:A polygon was repaired")
@pytest.mark.parametrize(
    ("ground", "crossed"),
    [
        (shapely.Polygon([(2, 0), (6, 4), (6, 0), (2, 4)]), 2),
        (
            shapely.GeometryCollection(
                [shapely.box(2, 0, 5, 4), shapely.box(4, 0, 7, 4), shapely.Point(0, 0)]
            ),
            5,
        ),
        (shapely.Polygon(), 0),
    ],
)
def test_costly_ground_may_cross_itself_overlap_or_be_empty(ground, crossed):
    terrain = fc.analyze(fc.Level.from_shape(shapely.box(0, 0, 10, 4), costs=[fc.CostRegion(ground, 2)]))
    straight = terrain.path((0, 1), (10, 1), method="shortest")
    assert straight.cost == pytest.approx(10 + crossed)
    assert terrain.path((0, 1), (10, 1), method="field").cost < 1.02 * straight.cost


@pytest.mark.parametrize(("ground", "cause"), [((0, 0, 1, 1), "not tuple"), (shapely.Point(1, 1), "an area")])
def test_costly_ground_must_be_an_area(ground, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.CostRegion(ground, 2)
