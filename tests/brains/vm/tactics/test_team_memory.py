import json

import numpy as np
import pytest

import fieldcraft as fc

REMEMBERING = "Say value=belief(post) + sightings(post) + losses(post)"
NOBODY = {"position": (1, 18), "post": (1, 1), "self.heading": (-1, 0), "self.sightings": {}}


def lose_an_enemy(agent, at, seconds, **senses):
    agent.step(0.1, NOBODY | {"self.sightings": {3: at}})
    for _ in range(round(seconds * 10)):
        agent.step(0.1, NOBODY | senses)


@pytest.mark.parametrize("seconds", [2, 5])
def test_the_belief_spreads_at_walking_speed_and_round_walls(yard, soldier, seconds):
    agent = soldier(REMEMBERING).spawn(tactical_map=(tactical := yard.tactical_map()))
    lose_an_enemy(agent, (17, 9), seconds)
    belief, walks = agent.belief(tactical.spots), tactical.walk((17, 9), tactical.spots)
    assert 2 * seconds - 1.5 < walks[belief > 0].max() <= 2 * seconds + 1e-6
    assert (belief[walks < 2 * seconds - 2.5] > 0).all()
    assert belief.max() == 1


def test_the_belief_is_cleared_inside_the_view_cone_only_and_stops_at_a_closed_door(yard, soldier):
    agent = soldier(REMEMBERING).spawn(tactical_map=(tactical := yard.tactical_map()))
    tactical.block((15, 3, 16, 4))
    lose_an_enemy(agent, (19, 3), 4, **{"position": (19.5, 3.5), "self.heading": (5, 0)})
    ahead, behind, beyond_the_door = agent.belief([(22.5, 3.5), (16.5, 3.5), (13.5, 3.5)])
    assert (ahead, behind > 0, beyond_the_door) == (0, True, 0)


def test_the_belief_ends_when_the_enemy_is_seen_again_or_forgotten(yard, soldier):
    agent = soldier(REMEMBERING).spawn(tactical_map=(tactical := yard.tactical_map()))
    lose_an_enemy(agent, (20, 5), 3)
    agent.step(0.1, NOBODY | {"self.sightings": {3: (21, 5)}})
    assert agent.belief(tactical.spots).max() == 0
    lose_an_enemy(agent, (20, 5), 19.5)
    assert agent.belief(tactical.spots).max() > 0
    agent.step(1, NOBODY)
    assert agent.belief(tactical.spots).max() == 0


def test_sightings_and_losses_fade_with_time_and_walking_distance_and_belong_to_one_team(yard, soldier):
    crowd = soldier(REMEMBERING).spawn_many(3, team=[0, 0, 1], tactical_map=yard.tactical_map())
    seen = np.full((3, 2, 2), np.nan)
    seen[0, 1] = 16.5, 9.5
    crowd.step(1, NOBODY | {"self.sightings": seen, "position": (4.5, 4.5)})
    crowd.remove(0)
    crowd.step(5, NOBODY)
    assert crowd[1].sightings([(16.5, 9.5), (18.5, 9.5), (14.5, 9.5)]) == pytest.approx([0.75, 0.25, 0])
    assert (crowd[1].losses((4.5, 4.5)), crowd[1].losses((16.5, 9.5))) == (0.75, 0)
    assert (crowd[2].sightings((16.5, 9.5)), crowd[2].losses((4.5, 4.5))) == (0, 0)


def test_an_ally_that_joins_late_shares_the_teams_clock(yard, soldier):
    first = (bot := soldier(REMEMBERING)).spawn(tactical_map=yard.tactical_map())
    first.step(100, NOBODY | {"self.sightings": {0: (4.5, 4.5)}})
    bot.spawn(ally=first).step(5, NOBODY)
    assert first.sightings((4.5, 4.5)) == 0.75


def test_a_query_over_enemies_knows_what_any_ally_has_seen_lately(yard, soldier):
    crowd = soldier("QUERY Foe OVER enemies\n  SCORE -distance(spot)\n  KEEP 0\nMove Foe").spawn_many(
        2, tactical_map=yard.tactical_map()
    )
    seen = np.full((2, 3, 2), np.nan)
    seen[1, 1:] = (28, 2), (3, 3)
    senses = {"position": [(1, 1), (25, 1)]}
    assert crowd.step(1, senses | {"self.sightings": seen})["movement"].entity.tolist() == [2, 1]
    assert crowd.step(19, senses | {"self.sightings": None})["movement"].position.tolist() == [
        [3, 3],
        [28, 2],
    ]
    assert crowd.step(2, senses | {"self.sightings": []})["movement"].entity.tolist() == [-1, -1]


def test_a_searcher_finds_an_enemy_that_hides_behind_a_crate(yard, soldier):
    tactical, hiding = yard.tactical_map(), np.array([25.5, 10.5])
    agent = soldier('USE "tactics"\nMove Search(30, 1)').spawn(tactical_map=tactical)
    position, heading = np.array([18.0, 10.5]), np.array([1.0, 0])
    agent.step(0.1, {"position": position, "self.heading": heading, "self.sightings": {0: (22.5, 8.5)}})
    for _ in range(30):  # it looks away for long enough that the enemy could have walked there
        agent.step(0.1, {"position": position, "self.heading": -heading, "self.sightings": {}})
    for _ in range(160):
        for order in agent.step(0.1, {"position": position, "self.heading": heading, "self.sightings": {}}):
            leg = yard.path(position, order.position).points[1] - position
            heading = leg / max(np.linalg.norm(leg), 1e-9)
            position = position + heading * min(0.4, np.linalg.norm(leg))
        towards = hiding - position
        if tactical.sees(position, hiding) and 6 > towards @ heading > 0.71 * np.linalg.norm(towards):
            return
    pytest.fail("The enemy was not found before it was forgotten.")


def test_the_memory_is_saved_and_restored_exactly(yard, soldier):
    agent = (bot := soldier(REMEMBERING)).spawn(tactical_map=(tactical := yard.tactical_map()))
    lose_an_enemy(agent, (20, 5), 2)
    state = json.loads(json.dumps(agent.state(), allow_nan=False))
    twin = bot.spawn(state=state, tactical_map=tactical)
    for each in (agent, twin):
        each.step(1.5, NOBODY)
    assert twin.state() == agent.state()
    assert twin.belief(tactical.spots).tolist() == agent.belief(tactical.spots).tolist()
    with pytest.raises(fc.InputError, match="damaged at 'team'"):
        bot.spawn(state=state | {"team": state["team"] | {"spots": [[0] * 5]}}, tactical_map=tactical)


def test_the_memory_is_restored_on_a_map_with_other_spots(yard, soldier):
    agent = (bot := soldier(REMEMBERING)).spawn(tactical_map=yard.tactical_map())
    lose_an_enemy(agent, (20, 5), 2)
    twin = bot.spawn(state=agent.state(), tactical_map=(coarse := yard.tactical_map(3)))
    assert twin.belief(coarse.spots).max() == 1
    assert np.linalg.norm(coarse.spots[twin.belief(coarse.spots) > 0] - (20, 5), axis=1).max() < 4 + 3


@pytest.mark.parametrize(
    ("senses", "message"),
    [
        ({"self.sightings": ...}, "needs the sense 'self.sightings'"),
        ({"self.heading": ...}, "needs the sense 'self.heading'"),
        ({"self.sightings": (1, 2)}, "'self.sightings' must be a dict from the id"),
        ({"self.sightings": {"bob": (1, 2)}}, "'self.sightings' must be a dict from the id"),
    ],
)
def test_a_wrong_sense_is_named(yard, soldier, senses, message):
    agent = soldier(REMEMBERING).spawn(tactical_map=yard.tactical_map())
    with pytest.raises(fc.InputError, match=message):
        agent.step(0.1, {name: value for name, value in (NOBODY | senses).items() if value is not ...})


def test_belief_needs_a_speed_and_is_kept_only_for_a_bot_that_uses_it(yard, soldier):
    bot = fc.compile_bot("CHECK belief(self) > 0", vocabulary=fc.Vocabulary({"actions": {"Rest": {}}}))
    with pytest.raises(fc.InputError, match="`enemy_speed`"):
        bot.spawn(tactical_map=yard.tactical_map())
    with pytest.raises(fc.InputError, match=r"only if its bot uses belief\("):
        soldier("Say 1").spawn().belief((1, 1))
