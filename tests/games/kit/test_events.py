from collections import Counter
from itertools import pairwise

import pytest

import fieldcraft as fc


@pytest.mark.parametrize("seed", range(4))
def test_the_log_of_capture_the_flag_agrees_with_the_states_and_the_result(seed):
    ticks = list(fc.simulate(["tactician", "rusher"], seed=seed))
    events, teams = [event for tick in ticks for event in tick.events], ticks[-1].result.teams
    counts = Counter(event.kind for event in events)
    assert counts["shot"] == sum(team["shots"] for team in teams) > 0
    assert sorted(event.bot for event in events if event.kind == "death") == [
        bot for bot, alive in enumerate(ticks[-1].states["alive"]) if not alive
    ]
    assert counts["pickup"] - counts["drop"] == ticks[-1].states["has_flag"].sum()
    assert counts["capture"] == (ticks[-1].result.ending == "capture")
    for before, tick in pairwise(ticks):
        hurt = (tick.states["health"] < before.states["health"]).nonzero()[0].tolist()
        assert [event.bot for event in tick.events if event.kind == "hit"] == hurt


@pytest.mark.parametrize(
    ("bots", "settings", "kinds"),
    [
        (("tactician", "rusher"), {}, {"shot", "hit", "death", "drop", "pickup", "capture"}),
        (
            ("dragon", "fsm"),
            {"duration": 20, "spawn_radius": 200, "damage": 0.2},
            {"hit", "death", "capture"},
        ),
    ],
)
def test_a_replay_has_the_same_events_as_the_ticks(bots, settings, kinds):
    sheet = fc.record(*bots, settings=settings)._reader.sheet("events")
    kind, bot, detail = (sheet.columns[name].astype(int).tolist() for name in ("kind", "bot", "detail"))
    names, details = sheet.labels["kind"], sheet.labels["detail"]
    replayed = [(names[k], b, details[d]) for k, b, d in zip(kind, bot, detail, strict=True)]
    events = [event for tick in fc.simulate(bots, settings=settings) for event in tick.events]
    assert replayed == [
        (event.kind, event.bot, event.detail * (event.kind == "death"))
        for event in events
        if event.kind in kinds
    ]
    assert any(name == "death" and cause for name, _, cause in replayed)
