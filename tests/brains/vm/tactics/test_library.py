"""The ready queries of USE "tactics". Each is checked against what its name promises."""

import math

import pytest

from fieldcraft.brains.bot import compile_source, origin_of, program_of

SENSES = {"position": (10.5, 6.5), "threat": (2.5, 9.5), "post": (27.5, 3.5)}
ME, THREAT, POST = SENSES.values()


@pytest.fixture
def ask(yard, soldier):
    def ask(call):
        [order] = (
            soldier(f'USE "tactics"\nMove {call}').spawn(tactical_map=yard.tactical_map()).step(1, SENSES)
        )
        return order.position

    return ask


def test_cover_is_hidden_and_near(yard, ask):
    place = ask("Cover(threat, 10, 1)")
    assert not yard.line_of_sight(THREAT, place)
    assert math.dist(ME, place) < 3


def test_peek_is_hidden_with_a_view_one_step_away(yard, ask):
    place, step = ask("Peek(threat, 10, 1)"), ask("vantage(Peek(threat, 10, 1), threat)")
    assert (yard.line_of_sight(THREAT, place), yard.line_of_sight(THREAT, step)) == (False, True)
    assert math.dist(place, step) < 1.5


def test_a_flank_sees_the_target_from_its_side(yard, ask):
    place = ask("Flank(threat, self, 6, 1)")
    assert yard.line_of_sight(THREAT, place)
    assert 80 < yard.tactical_map().angle(THREAT, ME, place) < 130
    assert math.dist(THREAT, place) == pytest.approx(6, abs=1)


def test_an_ambush_watches_the_route_unseen_from_its_start_and_overwatch_sees_more_of_it(yard, ask):
    route = yard.path(THREAT, POST).points
    samples = [one + (other - one) * step / 20 for one, other in zip(route, route[1:]) for step in range(20)]  # noqa: B905, RUF007
    ambush, overwatch = ask("Ambush(threat, post, 15, 1)"), ask("Overwatch(threat, post, 15, 1)")
    assert not yard.line_of_sight(THREAT, ambush)
    assert min(math.dist(ambush, sample) for sample in samples) > 1
    assert 0.1 < yard.line_of_sight(ambush, samples).mean() < yard.line_of_sight(overwatch, samples).mean()


def test_a_retreat_ends_hidden_and_much_farther_from_the_threat(yard, ask):
    place = ask("Retreat(threat, 10, 1)")
    assert not yard.line_of_sight(THREAT, place)
    assert yard.path(THREAT, place).length > yard.path(THREAT, ME).length + 8


def test_a_bots_own_definition_replaces_the_librarys_and_its_names_do_not_leak_in(yard, soldier):
    bot = soldier(
        'LET reach = 0\nUSE "tactics"\nQUERY Cover\n  SCORE -distance(spot, post)\n'
        "Move Cover\nMove Peek(threat, 9, 1)"
    )
    agent = bot.spawn(tactical_map=yard.tactical_map())
    [order] = agent.step(1, SENSES)
    agent.done(order)
    assert (order.position, agent.step(1, SENSES)[0].target) == (POST, "Peek")


def test_a_stored_bot_holds_its_own_copy_of_the_library_under_no_path_of_this_machine(soldier):
    bot = soldier('USE "tactics"\nMove Cover(threat, 9, 1)')
    assert [path for path, _ in origin_of(bot).used] == ["<fieldcraft>/tactics.bot"]
    assert (
        compile_source(origin_of(bot), program_of(bot).vocabulary, "again").terrain_words == bot.terrain_words
    )
