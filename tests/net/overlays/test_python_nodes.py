"""What a Python overlay has of its own: settings, timers, metrics and a server."""

import json
from functools import partial
from typing import ClassVar

import pytest

import fieldcraft as fc
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.overlays.user_classes import load_peer_class

from support import ROOT

RUMOUR = str(ROOT / "examples" / "09_overlay.py")
SHORT_RUN = {"duration": 4, "network_warm_up": 2, "link": "lan"}


def metrics_of(overlay, peers=4, **settings):
    return fc.compare_overlays(overlay, peers=peers, settings=SHORT_RUN | settings).runs[0].metrics


def bed_of(testbed, peer, peers=1, **settings):
    return testbed("ideal", peers, factory=partial(PythonOverlay, peer), **settings)


class Relay(fc.ServerNode):
    def on_start(self):
        self.states = {}

    def on_message(self, sender, state):
        self.states[sender] = state

    def on_round(self):
        for peer in self.states:
            self.send(peer, list(self.states.values()), self.settings["size"] * len(self.states))
            self.count("batches")


class Spoke(fc.Peer):
    server_class = Relay
    settings: ClassVar = {"size": 40, "share": 0.5, "loud": False}

    def on_round(self):
        if self.update_due():
            self.send(self.server_id, self.state, self.settings["size"])

    def on_message(self, sender, states):
        assert sender == self.server_id
        self.known = {state.player: state for state in states}


def test_timers_fire_on_time_and_can_be_replaced_or_cancelled(testbed):
    fired = []

    class Sleeper(fc.Peer):
        def on_join(self):
            self.set_timer("far", 1900)  # beyond the reach of the timing wheel
            self.set_timer("beat", 450, repeat=True)
            self.set_timer(("put off", 1), 10)
            self.set_timer(("put off", 1), 500)
            self.set_timer("brought forward", 800)
            self.set_timer("brought forward", 33)
            self.set_timer("first", 700)
            self.set_timer("cancelled by first", 700)

        def on_timer(self, name):
            assert self.state.sent_at == self.now
            fired.append((self.now, name))
            if name == "first":
                self.cancel_timer("cancelled by first")
            if self.now == 1350:
                self.cancel_timer("beat")

    bed_of(testbed, Sleeper).run(3)
    assert fired == [
        (33, "brought forward"),
        (450, "beat"),
        (500, ("put off", 1)),
        (700, "first"),
        (900, "beat"),
        (1350, "beat"),
        (1900, "far"),
    ]


def test_a_peer_that_joins_again_does_not_inherit_timers(testbed):
    fired = []

    class Sleeper(fc.Peer):
        def on_join(self):
            self.set_timer(self.now, 1000)

        def on_timer(self, name):
            fired.append((name, self.now))

    bed = bed_of(testbed, Sleeper).place([(0, 0)])
    for is_present in (True, False, True):
        bed.players["present"] = is_present
        bed.run(0.2)
    bed.run(2)
    assert fired == [(400, 1400)]


def test_a_timeout_that_is_put_off_again_and_again_takes_no_room_from_packets(testbed):
    class Restless(fc.Peer):
        def on_round(self):
            for _ in range(500):
                self.set_timer("timeout", 60_000)

    bed = bed_of(testbed, Restless)
    bed.run(2)
    assert bed.net.clock[0].packets_used < 10


def test_own_metrics_are_rates_and_means_after_the_warm_up():
    class Counting(fc.Peer):
        def on_round(self):
            self.count("twice", 2)
            self.measure("id", self.id if self.now >= 2000 else 1000)

        def on_join(self):
            self.count("joins")
            self.measure("only_early", 1)

    own = {key: value for key, value in metrics_of(Counting).items() if key.startswith("overlay_")}
    assert own == {"overlay_twice": 10, "overlay_id": 1.5, "overlay_joins": 0}


def test_a_server_relays_states_and_is_charged_for_them():
    metrics = metrics_of(Spoke, overlay_size=72)
    assert metrics["recall"] > 0.95
    assert metrics["bytes_up"] == 5 * (72 + 28)
    assert metrics["server_bytes_down"] == pytest.approx(4 * 500, rel=0.03)
    assert metrics["server_bytes_up"] == 4 * 5 * (4 * 72 + 28)
    assert (metrics["overlay_batches"], metrics["components"]) == (5, 1)
    assert metrics_of(Spoke, server_bandwidth=1)["dropped_uplink"] > 0


def test_a_peer_knows_whether_it_is_fast_enough_to_be_a_super_peer():
    uplinks = []

    class Modest(fc.Peer):
        def on_join(self):
            uplinks.append(self.uplink)

    metrics_of(Modest, uplink=300, fast_hosts=0.25)
    assert sorted(uplinks) == [300, 300, 300, 1200]


def test_a_threshold_saves_packets_and_dead_reckoning_keeps_the_accuracy():
    plain = metrics_of(Spoke)
    predicted = metrics_of(Spoke, dead_reckoning=True, update_threshold=0.02)
    assert predicted["bytes_up"] < plain["bytes_up"] / 3
    assert predicted["position_error"] < plain["position_error"] / 2


@pytest.mark.parametrize(("dead_reckoning", "x"), [(True, 4), (False, 1)])
def test_a_peer_predicts_a_state_only_with_dead_reckoning(testbed, dead_reckoning, x):
    predictions = []

    class Seer(fc.Peer):
        def on_join(self):
            self.set_timer("look", 400)

        def on_timer(self, name):
            predictions.append(self.predict(fc.PlayerState(0, 1, 100, 1, 2, 3, 10, 0, 0, 1)))

    bed_of(testbed, Seer, dead_reckoning=dead_reckoning).run(1)
    assert predictions == [(0, 1, 100, x, 2, 3, 10, 0, 0, 1)]


def test_an_overlay_that_ignores_the_threshold_gets_a_warning():
    class Deaf(fc.Peer):
        pass

    with pytest.warns(fc.InputWarning, match="Deaf does not call update_due"):
        metrics_of(Deaf, update_threshold=0.02)


def test_an_overlay_may_use_the_names_of_the_base_class_for_its_own_ends():
    class Older(fc.Peer):
        settings = "none"
        server_class = "fast"

        def on_join(self):
            self.count = self.uplink = self.server_id = self.predict = self.measure = 0

        def on_round(self):
            assert (self.settings, self.uplink, self.server_id) == ("none", 0, 0)
            self.send(0, "hello", 12)

    assert metrics_of(Older)["bytes_up"] == 5 * 40


def test_own_settings_reach_only_the_overlays_that_declare_them():
    settings = SHORT_RUN | {"overlay_size": 12, "09_overlay.overlay_contacts": 2}
    spoke, rumour, _ = fc.compare_overlays(Spoke, RUMOUR, "ideal", peers=6, settings=settings).runs
    assert spoke.metrics["bytes_up"] == 5 * 40
    assert rumour.metrics["overlay_known"] == 2


@pytest.mark.parametrize(
    ("overlay", "settings", "message"),
    [
        (Spoke, {"overlay_sise": 1}, "Spoke has no setting 'overlay_sise'. Did you mean 'overlay_size'"),
        (Spoke, {"overlay_size": 1.5}, "overlay_size cannot be 1.5: it should be a whole number"),
        (Spoke, {"overlay_share": True}, "it should be a number"),
        (Spoke, {"overlay_loud": 1}, "it should be true or false"),
        (Spoke, {"size": 1}, "no setting 'size'"),
        ("ideal", {"overlay_size": 1}, "Only an overlay in Python"),
    ],
)
def test_a_mistake_in_an_own_setting_is_named(overlay, settings, message):
    with pytest.raises(fc.InputError, match=message):
        metrics_of(overlay, **settings)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("self.set_timer('a', 0)", "delay is from 1"),
        ("self.count('two words')", "one word"),
        ("self.measure('a', float('nan'))", "finite number"),
        ("self.count('a'); self.measure('a', 1)", "both count and measure"),
        ("self.send(self.server_id, 1, 1)", "There is no server"),
        ("self.send(4, 1, 1)", "no peer 4"),
    ],
)
def test_a_misuse_is_reported_with_its_line(tmp_path, line, message):
    (tmp_path / "mine.py").write_text(
        f"import fieldcraft as fc\nclass M(fc.Peer):\n def on_round(self): {line}"
    )
    with pytest.raises(fc.InputError, match=f"mine.py:3: .*{message}"):
        metrics_of(str(tmp_path / "mine.py"))


def test_a_class_plays_live_as_its_file_does():
    rumour = load_peer_class(ROOT / "examples" / "09_overlay.py", None)
    settings = {"duration": 5, "network_warm_up": 1, "overlay_contacts": 3, "hit_authority": "shooter"}
    by_class, by_file = fc.compare_overlays(
        rumour, RUMOUR, workload="bots", live=True, peers=10, settings=settings
    ).runs
    assert by_class.metrics == by_file.metrics
    assert by_class.metrics["overlay_known"] == pytest.approx(3, abs=0.1)
    with pytest.raises(fc.InputError, match="Only the overlay server can decide hits"):
        fc.compare_overlays(Spoke, workload="bots", live=True, peers=2, settings={"hit_authority": "server"})


def test_an_own_setting_changes_a_match_and_is_stored_with_a_run(tmp_path):
    settings = {"overlay": RUMOUR, "duration": 5}
    few = settings | {"overlay_contacts": 1}
    assert fc.play("dragon", "fsm", settings=few).digest != fc.play("dragon", "fsm", settings=settings).digest
    fc.compare("dragon", "fsm", pairs=1, settings=few, out=tmp_path / "run")
    with pytest.raises(fc.InputError, match="overlay_contacts"):
        fc.compare(
            "dragon",
            "fsm",
            pairs=1,
            settings=few | {"overlay_contacts": 2},
            out=tmp_path / "run",
            resume=True,
        )
    with pytest.raises(fc.InputError, match="no setting 'overlay_contact'"):
        fc.play("dragon", "fsm", settings=settings | {"overlay_contact": 1})
    with pytest.warns(fc.InputWarning, match="overlay_contacts does nothing"):
        fc.play("dragon", "fsm", settings={"duration": 1, "overlay_contacts": 1})


def test_the_command_sweeps_an_own_setting_and_shows_an_own_metric(run):
    flags = ["--overlay", RUMOUR, "--peers", 6, "--duration", 3, "--set", "network_warm_up=2"]
    runs = json.loads(run("net", *flags, "--sweep", "overlay_contacts=1,3", "--json").out)["runs"]
    assert [each["overlay_known"] for each in runs] == [1, 3]
    assert "overlay_known" in run("net", *flags).out
