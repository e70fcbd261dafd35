import copy
import json
import math
import pickle

import numpy as np
import pytest
import shapely

import fieldcraft as fc
from fieldcraft.maps.geometry.polygons import sample_area

from support import real_file

COVER = """
QUERY Cover(threat: point) WITHIN 12
  WHERE NOT sees(threat, spot)
  SCORE -walk(spot)
  CLAIM 2
IF hurt THEN Move Cover(threat)
ELSE Say 0
"""
FIGHT = {"position": (10.2, 6.1), "threat": (2.3, 9.4), "post": None, "hurt": True}

# For each line: its text, and the same with the public functions, for the arrays of spots `p`.
FILTERS = {
    "NOT sees(threat, spot)": lambda terrain, map, p, s: ~terrain.line_of_sight(s["threat"], p),
    "sees(spot, post)": lambda terrain, map, p, s: terrain.line_of_sight(p, s["post"]),
    "walk(spot, threat) > walk(spot)": lambda terrain, map, p, s: (
        map.walk(s["threat"], p) > map.walk(s["position"], p)
    ),
    "angle(threat, self, spot) > 30": lambda terrain, map, p, s: (
        map.angle(s["threat"], s["position"], p) > 30
    ),
    "vantage(spot, threat) is known": lambda terrain, map, p, s: ~np.isnan(map.vantage(p, s["threat"])[:, 0]),
    "clearance(spot) < 2": lambda terrain, map, p, s: map.clearance(p) < 2,
}
SCORES = {
    "-walk(spot)": lambda map, p, s: -map.walk(s["position"], p),
    "distance(spot, threat) / 3": lambda map, p, s: np.linalg.norm(p - s["threat"], axis=1) / 3,
    "9 * overlooks(spot, threat, post)": lambda map, p, s: 9 * map.overlooks(p, s["threat"], s["post"]),
    "-detour(spot, threat, post)": lambda map, p, s: -map.detour(p, s["threat"], s["post"]),
    "width(spot) - 20 * exposure(spot)": lambda map, p, s: map.width(p) - 20 * map.exposure(p),
    "traffic(spot) + curvature(spot)": lambda map, p, s: map.traffic(p) + map.curvature(p),
}


def random_places(terrain, random, count):
    """Uniform on the floor where the body fits."""
    low, high = np.reshape(terrain.level.floor.bounds, (2, 2))
    places = random.uniform(low, high, (count * 40, 2))
    return places[terrain.clearance(places) > terrain.radius][:count]


def test_random_queries_agree_with_a_plain_reference(yard, soldier):
    tactical, random, answered = yard.tactical_map(), np.random.default_rng(0), 0
    for _ in range(150):
        senses = dict(zip(("position", "threat", "post"), random_places(yard, random, 3), strict=True))
        filters, scores = (
            random.choice(list(lines), random.integers(3), False) for lines in (FILTERS, SCORES)
        )
        reach, centre = random.uniform(2, 14), random.choice(["position", "post"])
        lines = [f"  WHERE {line}" for line in ["true", *filters]] + [f"  SCORE {line}" for line in scores]
        head = f"QUERY Q WITHIN {reach}" + " AROUND post" * (centre == "post")
        orders = soldier("\n".join([head, *lines, "Move Q"])).spawn(tactical_map=tactical).step(0.1, senses)

        spots = tactical.spots[tactical.walk(senses[centre], tactical.spots) <= reach]
        spots = spots[
            np.all(
                [np.ones(len(spots)), *(FILTERS[line](yard, tactical, spots, senses) for line in filters)], 0
            )
        ]
        assert len(orders) == (len(spots) > 0), lines
        if orders:
            totals = sum((SCORES[line](tactical, spots, senses) for line in scores), np.zeros(len(spots)))
            [chosen] = np.flatnonzero((spots == orders[0].position).all(axis=1))
            assert totals[chosen] == pytest.approx(totals.max(), abs=1e-6), lines
            answered += 1
    assert 100 < answered < 150


def test_stopping_at_the_nearest_spot_gives_the_answers_of_a_full_search(yard, soldier):
    tactical, random = yard.tactical_map(), np.random.default_rng(0)
    bots = [soldier(COVER), soldier(COVER.replace("-walk(spot)", "0 - walk(spot)"))]
    stopping, full = (bot.spawn(tactical_map=tactical) for bot in bots)
    answers = set()
    for threat, start in random_places(yard, random, 60).reshape(-1, 2, 2):
        for step in range(10):
            senses = FIGHT | {"threat": threat, "position": start + 0.3 * step}
            [order], [expected] = stopping.step(0.3, senses), full.step(0.3, senses)
            assert order.position == expected.position
            answers.add(order.position)
    assert len(answers) > 30


def test_cover_on_a_real_level_is_hidden_and_is_found_when_there_is_any(soldier):
    terrain = fc.analyze(fc.load_map(real_file("movingai/den312d.map")), radius=0.4)
    tactical, random, found = terrain.tactical_map(), np.random.default_rng(0), 0
    floor = sample_area(terrain.level.floor)
    for position in random_places(terrain, random, 40):
        in_view = floor[terrain.line_of_sight(position, floor)]
        senses = FIGHT | {"position": position, "threat": (threat := random.choice(in_view))}
        [order] = soldier(COVER).spawn(tactical_map=tactical).step(0.1, senses)
        if order.action == "Move":
            assert not terrain.line_of_sight(threat, order.position)
            assert terrain.path(position, order.position).length < 12.5
            found += 1
    assert found >= 36


def test_a_query_with_no_answer_or_a_missing_argument_lets_the_next_rule_run(yard, soldier):
    agent = soldier(COVER).spawn(tactical_map=yard.tactical_map())
    [order] = agent.step(0.1, FIGHT)
    assert (order.action, order.target, order.entity) == ("Move", "Cover", None)
    assert agent.step(0.1, FIGHT | {"threat": None})[0].action == "Say"
    near = soldier(COVER.replace("12", "0.5")).spawn(tactical_map=yard.tactical_map())
    assert near.step(0.1, FIGHT | {"position": (3, 15)})[0].action == "Say"


def test_an_answer_is_kept_while_it_is_good_and_dropped_as_soon_as_it_fails(yard, soldier):
    agents = [
        soldier(text).spawn(tactical_map=yard.tactical_map())
        for text in (COVER, COVER.replace("CLAIM 2", "KEEP 0"))
    ]
    wobble = [FIGHT | {"position": (11 + math.sin(step), 6 + 0.5 * math.cos(step))} for step in range(20)]
    steady, eager = ({agent.step(1, senses)[0].position for senses in wobble} for agent in agents)
    assert len(steady) == 1 < len(eager)
    [seen_from] = steady
    [order] = agents[0].step(0.01, FIGHT | {"threat": np.add(seen_from, 0.1)})
    assert not yard.line_of_sight(np.add(seen_from, 0.1), order.position)


def test_a_much_better_place_replaces_the_kept_one(yard, soldier):
    agent = soldier("QUERY Near(at: point) WITHIN 30\n  SCORE -distance(at, spot)\nMove Near(post)").spawn(
        tactical_map=yard.tactical_map()
    )
    answers = [
        agent.step(1, FIGHT | {"post": post})[0].position for post in ((2.5, 2.5), (3.5, 2.5), (12.5, 18.5))
    ]
    assert answers == [(2.5, 2.5), (2.5, 2.5), (12.5, 18.5)]


def test_allies_keep_clear_of_a_claim_until_it_lapses_and_other_teams_do_not(yard, soldier):
    crowd = soldier(COVER).spawn_many(4, team=[0, 0, 0, 1], tactical_map=yard.tactical_map())
    for _ in range(3):
        places = crowd.step(1, FIGHT)["movement"].position
        assert min(math.dist(places[one], places[other]) for one, other in ((0, 1), (0, 2), (1, 2))) >= 2
        assert places[3].tolist() == places[0].tolist()
    crowd.step(1, FIGHT | {"hurt": False, "position": (2, 2)})
    [new] = crowd.add()
    orders = crowd.step(
        1, FIGHT | {"hurt": np.arange(5) == new, "position": [(2, 2)] * 4 + [FIGHT["position"]]}
    )
    assert orders["movement"].position[new].tolist() == places[0].tolist()


def test_a_claim_holds_while_the_bot_walks_to_it_through_a_variable(yard, soldier):
    text = COVER.replace(
        "IF hurt THEN Move Cover(threat)\nELSE Say 0", "VAR at: point\nSET at = Cover(threat)\nMove at"
    )
    first = (bot := soldier(text)).spawn(tactical_map=yard.tactical_map())
    [order], _ = first.step(1, FIGHT), first.step(1, FIGHT | {"position": (2, 2)})
    [other] = bot.spawn(ally=first).step(1, FIGHT)
    assert math.dist(order.position, other.position) >= 2


def test_a_closed_door_blocks_the_walks_and_sight_of_agents_that_exist_already(yard, soldier):
    tactical = yard.tactical_map()
    agent = soldier("Say value=walk(post) + (IF sees(post) THEN 100 ELSE 0)").spawn(tactical_map=tactical)

    def value():
        return agent.step(0.1, {"position": (13.5, 3.5), "post": (17.5, 3.5)})[0].arguments["value"]

    assert value() == 104
    tactical.block((15, 3, 16, 4))
    assert 27 < value() < 31
    tactical.unblock((15, 3, 16, 4))
    assert value() == 104


def test_a_query_over_chokepoints_finds_the_one_on_the_way(yard, soldier):
    text = "QUERY Gate OVER chokepoints\n  SCORE -detour(spot, threat, post)\nMove Gate"
    for y, gap in ((3, (15.5, 3.5)), (18, (15.5, 18.5))):
        [order] = (
            soldier(text)
            .spawn(tactical_map=yard.tactical_map())
            .step(1, FIGHT | {"threat": (10, y), "post": (20, y)})
        )
        assert math.dist(order.position, gap) < 1


def test_a_query_over_allies_gives_an_entity_within_walking_distance(yard, soldier):
    text = "QUERY Buddy OVER allies WITHIN 9\n  SCORE -distance(spot)\nMove Buddy"
    crowd = soldier(text).spawn_many(4, team=[0, 0, 0, 1], tactical_map=yard.tactical_map())
    orders = crowd.step(1, {"position": [(14, 10), (17, 10), (10, 10), (14, 11)], "id": [5, 6, 7, 8]})[
        "movement"
    ]
    assert orders.entity.tolist() == [7, -1, 5, -1]


def test_a_random_score_spreads_the_answers_and_is_explained_with_the_same_numbers(yard, soldier):
    crowd = soldier("QUERY Any WITHIN 5\n  SCORE random(0, 1)\nMove Any").spawn_many(
        50, tactical_map=yard.tactical_map()
    )
    assert len(np.unique(crowd.step(1, FIGHT)["movement"].position, axis=0)) > 25
    assert all(crowd[row].explain()[-1].candidates[0].is_answer for row in range(50))


def test_an_explanation_lists_every_candidate_with_its_score_or_why_it_failed(yard, soldier):
    crowd = soldier(COVER).spawn_many(2, tactical_map=(tactical := yard.tactical_map()))
    first, second = crowd.step(1, FIGHT)["movement"].position
    rule, query = crowd[1].explain()
    assert rule.values == {"hurt": True}
    assert (
        len(query.candidates)
        == query.values["candidates"]
        == (tactical.walk(FIGHT["position"], tactical.spots) <= 12).sum()
    )
    assert (query.candidates[0].position, query.candidates[0].is_answer) == (tuple(second), True)
    for candidate in query.candidates:
        is_seen, is_claimed = (
            yard.line_of_sight(FIGHT["threat"], candidate.position),
            math.dist(candidate.position, first) < 2,
        )
        assert candidate.rejection == (
            "WHERE NOT sees(threat, spot)" if is_seen else "claimed by an ally" if is_claimed else None
        )
        assert (
            candidate.scores
            == (candidate.score,)
            == pytest.approx([-tactical.walk(FIGHT["position"], candidate.position)])
        )
    crowd.step(1, FIGHT | {"hurt": False})
    assert [reason.line.code for reason in crowd[1].explain()] == ["ELSE Say 0"]


def test_an_explanation_shows_a_function_only_if_the_step_read_it(yard, soldier):
    agent = soldier("IF hurt OR sees(threat) THEN Say value=walk(threat)").spawn(
        tactical_map=yard.tactical_map()
    )
    senses = {"position": (2, 2), "threat": (5, 6)}
    agent.step(1, senses | {"hurt": False})
    assert agent.explain()[0].values == {"hurt": False, "sees(threat)": True, "walk(threat)": 5}
    agent.step(1, senses | {"hurt": True})
    assert agent.explain()[0].values == {"hurt": True, "walk(threat)": 5}


@pytest.mark.parametrize("how", ["state", "deepcopy", "pickle"])
def test_a_kept_answer_survives(yard, soldier, how):
    bot, tactical = soldier(COVER.replace("CLAIM 2", "KEEP 1")), yard.tactical_map()
    agent, later = bot.spawn(tactical_map=tactical), FIGHT | {"position": (13, 8)}
    [order] = agent.step(1, FIGHT)
    twin = {
        "state": lambda: bot.spawn(
            state=json.loads(json.dumps(agent.state(), allow_nan=False)), tactical_map=tactical
        ),
        "deepcopy": lambda: copy.deepcopy(agent),
        "pickle": lambda: pickle.loads(pickle.dumps(agent)),
    }[how]()
    assert (
        twin.step(1, later)[0].position
        == order.position
        != bot.spawn(tactical_map=tactical).step(1, later)[0].position
    )


@pytest.mark.parametrize("place", [(-1e11, 1e11), (15.5, 10), (30, 20)])
def test_a_place_in_a_wall_or_far_away_is_harmless(yard, soldier, place):
    text = 'USE "tactics"\nPARALLEL\n  Move Ambush(threat, post, 8, 1)\n'
    text += "  Say value=width(threat) + overlooks(threat, post, self)"
    for name in ("position", "threat", "post"):
        agent = soldier(text).spawn(tactical_map=yard.tactical_map())
        for order in agent.step(1, FIGHT | {"post": (28, 2), name: place}):
            assert order.position is None or yard.level.floor.contains(shapely.Point(order.position))


def test_a_bot_that_needs_a_tactical_map_says_so_and_one_that_only_defines_a_query_does_not(yard, soldier):
    for spawn in (soldier(COVER).spawn, lambda: soldier("CHECK sees(post)").spawn_many(3)):
        with pytest.raises(
            fc.InputError, match=r"uses (a query|sees\(...\)), so it needs a tactical map\. Spawn it with"
        ):
            spawn()
    with pytest.raises(fc.InputError, match="not a Terrain"):
        soldier(COVER).spawn(tactical_map=yard)
    blind = soldier('USE "tactics"\nSay 1')
    assert (blind.aware, soldier(COVER).aware, len(blind.spawn().step(1, {}))) == (False, True, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("QUERY Q", "Indent at least one WHERE or SCORE"),
        ("QUERY Q\n  Move post", "holds only WHERE, SCORE"),
        ("QUERY Q WITHIN 3\n  WITHIN 4", "has WITHIN twice"),
        ("QUERY Q OVER alies\n  SCORE 1", "Did you mean 'allies'"),
        ("QUERY Q OVER allies\n  CLAIM 1", "Only a query over spots or chokepoints can CLAIM"),
        ("QUERY Q\n  WHERE walk(spot)", "a number, where a condition is needed"),
        ("QUERY Q AROUND spot\n  SCORE 1", "belongs in a WHERE or a SCORE"),
        ("QUERY Q(spot: point)\n  SCORE 1", "cannot be the name of this parameter"),
        ("QUERY Q\n  SCORE 1\nQUERY R\n  SCORE distance(Q)", "cannot ask another query"),
        ("QUERY Q\n  SCORE 1\nLET q = Q\nQUERY R\n  SCORE distance(q)", "cannot ask another query"),
        ("QUERY Q(at: point)\n  SCORE 1\nMove Q", r"Write this as Q\(at\)"),
        ("QUERY Cover\n  SCORE 1\nMove Covr()", "Did you mean 'Cover'"),
        ("SCORE 1", "belongs directly under a QUERY"),
        ('USE "tactic"', 'Or use the library "tactics"'),
    ],
)
def test_a_mistake_is_named_even_in_a_query_that_is_not_used(soldier, text, message):
    with pytest.raises(fc.BotError, match=message):
        soldier(f"{text}\nSay 1")


def test_a_game_without_a_floor_refuses_tactical_words():
    with pytest.raises(fc.BotError, match="this game has no floor"):
        fc.compile_bot("CHECK sees(self)", game="space")
