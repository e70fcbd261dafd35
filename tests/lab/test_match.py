from itertools import islice

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.lab import match_api


@pytest.mark.parametrize("bots", [["rusher", "guard"], ["dragon", "fsm"]], ids=["ctf", "space"])
def test_the_ticks_tell_the_story_of_the_match_that_play_gives(bots):
    ticks, result = (
        list(fc.simulate(bots, seed=1, settings={"duration": 60})),
        fc.play(*bots, seed=1, settings={"duration": 60}),
    )
    assert [tick.number for tick in ticks] == list(range(1, result.ticks + 1))
    assert [tick.result and tick.result.digest for tick in ticks] == [None] * (result.ticks - 1) + [
        result.digest
    ]
    for column, kind in (("deaths", "death"), ("shots", "shot")):
        teams = [
            tick.states["team"][event.bot] for tick in ticks for event in tick.events if event.kind == kind
        ]
        assert np.bincount(teams).tolist() == [team[column] for team in result.teams]
    assert all(
        tick.controls["fire"][event.bot] for tick in ticks for event in tick.events if event.kind == "shot"
    )
    for axis in "xy":
        moved = ticks[12].states[axis] - ticks[11].states[axis]
        assert moved == pytest.approx(ticks[12].states[f"v{axis}"] / 10)


def test_capture_the_flag_is_told_in_the_levels_own_coordinates():
    level = fc.load_map("marsh")
    ticks = list(fc.simulate(["rusher", "wanderer"], map=level, seed=2))
    last, terrain = ticks[-1], fc.analyze(level)
    places = np.column_stack([last.states["x"], last.states["y"]])
    assert np.isfinite(terrain.width(places)).all()
    fallen = np.column_stack([last.states["team"], places])[~last.states["alive"]]
    assert np.array(last.result.deaths_at) == pytest.approx(fallen)
    assert "pickup" in {event.kind for tick in ticks for event in tick.events}


def test_realtime_holds_each_tick_back_and_makes_up_for_a_slow_reader(monkeypatch):
    class Clock:
        now = 50.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(match_api, "time", clock := Clock())
    times = []
    for tick in islice(fc.simulate(["fsm", "fsm"], realtime=True), 5):
        times.append(clock.now - 50)
        clock.now += 0.25 * (tick.number == 1)
    assert times == pytest.approx([0.1, 0.35, 0.35, 0.4, 0.5])


def test_bad_input_is_refused_before_the_first_tick_is_asked_for():
    with pytest.raises(fc.InputError, match="as a list"):
        fc.simulate("dragon")
    with pytest.raises(fc.InputError, match="is a bot for 'ctf'"):
        fc.simulate(["dragon", "rusher"])
