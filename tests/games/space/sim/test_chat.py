import pytest

import fieldcraft as fc

LISTENING = "MESSAGE hello(n: number)\nIF hello is known AND hello.n == 7 THEN Fire\nELSE WAIT"

# Two squads of two; then enemies, of whom the first is near the speaker, as is its ally in the other squad.
SHIPS = [
    (0, 0, 0),
    (2000, 0, 0),
    (0, 500, 100),
    (0, 2000, 0),
    (0, -900, 200),
    (0, -1100, 0),
    (-2000, 0, 0),
    (0, -2500, 0),
]


def hearers(scene, audience, enemy=LISTENING, **settings):
    speaker = f"ALWAYS\n  IF squad + seat + time == 0 THEN SAY hello(7) {audience}\n{LISTENING}"
    play = scene(speaker, enemy, ships=SHIPS, team_size=4, squad_size=2, **settings)
    assert not play.run().tick.controls["fire"].any()
    return play.run().tick.controls["fire"].nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("audience", "ships"),
    [
        ("", [1]),
        ("TO myTeam", [1, 2, 3]),
        ("TO everyoneNear", [2, 4]),
        ("TO nearestAlly", [2]),
        ("TO nearestEnemy", [4]),
    ],
)
def test_a_message_reaches_its_audience_in_the_next_tick(scene, audience, ships):
    assert hearers(scene, audience) == ships
    assert hearers(scene, audience, chat=False) == []


def test_an_enemy_understands_only_a_message_that_it_declares_alike(scene):
    elsewhere = f"VAR other: point\nMESSAGE first(at: point)\n{LISTENING}"
    assert hearers(scene, "TO everyoneNear", elsewhere) == [2, 4]
    assert hearers(scene, "TO everyoneNear", LISTENING.replace("n: number", "n: number, m: number")) == [2]


def test_a_reply_reaches_a_sender_that_is_out_of_sight(scene):
    bot = """
        MESSAGE ask
        MESSAGE answer
        ALWAYS
          IF seat + time == 0 THEN SAY ask
          IF seat == 1 THEN SAY answer TO ask.sender
        IF answer is known THEN Fire
    """
    play = scene(bot, "WAIT", ships=SHIPS[:2], team_size=3).run(0.3)
    assert play.tick.controls["fire"].nonzero()[0].tolist() == [0]


@pytest.mark.parametrize(("size", "squads"), [(20, [20]), (21, [11, 10]), (50, [17, 17, 16])])
def test_squads_are_at_most_twenty_and_as_equal_as_can_be(size, squads):
    states = next(fc.simulate(["fsm", "fsm"], settings={"team_size": size})).states
    own = states["squad"][states["team"] == 1].tolist()
    assert [own.count(squad) for squad in sorted(set(own))] == squads


def test_ranks_are_refused_since_they_would_tell_of_unseen_allies():
    with pytest.raises(fc.BotError, match="no ranks"):
        fc.compile_bot("GAME space\nIF rank(shield) == 0 THEN Fire")
