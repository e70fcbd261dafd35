"""Who decides a hit, what that costs, and who gets a kill."""

import pytest

import fieldcraft as fc
from fieldcraft.core.errors import InputError

GUNNER = "IF time > 3 AND time < 3.15 THEN Fire\nELSE WAIT"  # one shot, once the peers know each other
SLOW = {"link": "lan", "jitter": 0, "network_warm_up": 0, "damage": 0.25}
OVERLAYS = [("server", "server"), ("server", "shooter"), ("server", "target")]
OVERLAYS += [(overlay, who) for overlay in ("psense", "bubblestorm") for who in ("shooter", "target")]


@pytest.fixture
def duel(scene, tmp_path):
    """A gunner faces a target 250 m away. Every host is `round_trip` from every other."""

    def duel(overlay, authority, round_trip=10, **settings):
        file = tmp_path / "rtt.txt"
        rows = [[round_trip * (one != other) for other in range(50)] for one in range(50)]
        file.write_text("\n".join(" ".join(map(str, row)) for row in rows))
        settings = SLOW | {"overlay": overlay, "hit_authority": authority, "latency_matrix": file} | settings
        play = scene(GUNNER, "WAIT", ships=[(0, 0, 0), (250, 0, 0)], seed=1, **settings)
        assert len({host.site for host in play.match._network.net.hosts}) == 3
        return play

    return duel


@pytest.mark.parametrize(("overlay", "authority"), OVERLAYS)
def test_a_hit_that_all_agree_on_does_its_damage_once(duel, overlay, authority):
    play = duel(overlay, authority).run(6)
    metrics = play.match.result().network
    assert (play.ships[1].shield, play.teams[0].hits) == (0.75, 1)
    assert metrics["hit_disagreement"] == metrics["rejected_hits"] == metrics["phantom_hits"] == 0
    shot, verdict = 28 + 10 + 28, 28 + 10 + 12
    from_peers = shot + verdict * (authority != "server")
    from_server = (shot + verdict * (1 + (authority == "server"))) * (overlay == "server")
    assert metrics["combat_bytes_up"] * 2 * 6 == pytest.approx(from_peers)
    assert metrics["server_combat_bytes_up"] * 6 == pytest.approx(from_server)
    assert metrics["chat_bytes_up"] == 0


@pytest.mark.parametrize(("authority", "is_hit"), [("server", True), ("shooter", True), ("target", False)])
def test_a_target_that_has_just_dodged_is_hit_unless_it_decides(duel, authority, is_hit):
    play = duel("server", authority, 400).run(3.1).put(1, (250, 100, 0)).run(4)
    metrics = play.match.result().network
    assert (play.ships[1].shield < 1) == is_hit
    assert (metrics["hit_disagreement"], metrics["phantom_hits"], metrics["rejected_hits"]) == (
        1,
        is_hit,
        not is_hit,
    )


@pytest.mark.parametrize(("authority", "is_hit"), [("server", False), ("shooter", False), ("target", True)])
def test_a_target_that_has_just_flown_into_the_shot_is_hit_only_if_it_decides(duel, authority, is_hit):
    play = duel("server", authority, 400).put(1, (250, 100, 0)).run(3.1).put(1, (250, 0, 0)).run(4)
    assert (play.ships[1].shield < 1) == is_hit
    assert play.match.result().network["hit_disagreement"] == 1


def test_the_shooters_verdict_takes_two_trips_through_a_server(duel):
    assert duel("server", "shooter", 450).run(7).match.result().network["hit_delay"] == 500
    assert duel("psense", "shooter", 450).run(7).match.result().network["hit_delay"] == 300


@pytest.mark.parametrize(("dead_reckoning", "is_hit"), [(False, False), (True, True)])
def test_the_server_rejects_a_hit_that_it_would_rewind_too_far_for(duel, dead_reckoning, is_hit):
    """The shot takes 200 ms to the server. Without dead reckoning, the view is 400 ms or more behind too."""
    play = duel("server", "server", 400, max_rewind=300, dead_reckoning=dead_reckoning).run(7)
    assert (play.teams[0].hits, play.match.result().network["rejected_hits"]) == (is_hit, not is_hit)


@pytest.mark.parametrize("authority", ["server", "shooter", "target"])
def test_a_shot_whose_packets_are_lost_does_no_damage(duel, authority):
    play = duel("server", authority, partition_at=3, partition_share=1).run(6)
    assert (play.ships[1].shield, play.match.result().network["rejected_hits"]) == (1, 1)


def test_a_late_verdict_spares_a_ship_that_has_respawned(duel):
    play = duel("psense", "shooter", 900).run(3.5).put(1, life=2).run(4)
    assert (play.ships[1].shield, play.match.result().network["rejected_hits"]) == (1, 1)


def test_only_the_server_overlay_has_a_server_to_decide_and_without_a_network_all_agree():
    with pytest.raises(InputError, match="'psense' has no server"):
        fc.play("fsm", "fsm", settings={"overlay": "psense", "hit_authority": "server"})
    settings = {"overlay": "ideal", "duration": 20}
    results = [
        fc.play("fsm", "fsm", settings=settings | {"hit_authority": who}) for who in ("referee", "target")
    ]
    assert results[0].digest == results[1].digest


@pytest.mark.parametrize(("kill_credit", "kills"), [(0, 0), (1, 0), (5, 1)])
def test_the_last_attacker_gets_the_kill_if_a_crash_follows_in_time(scene, kill_credit, kills):
    ships, rock = [(0, 0, 0), (250, 0, 0)], (600, 0, 0, 50)
    play = scene(
        GUNNER, "IF time > 3.5 THEN Fly", ships=ships, asteroids=[rock], damage=0.9, kill_credit=kill_credit
    )
    [death] = play.run(7).happened("death")
    assert (death.detail, death.other, play.teams[0].kills) == ("asteroid", 0 if kills else None, kills)
