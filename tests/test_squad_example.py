"""The squad of examples/13_squad, and each step of its tutorial, play scripted players without a window."""

import importlib
import math
import re
import shlex
import shutil
import sys
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, groupby, pairwise
from statistics import mean
from types import SimpleNamespace

import pytest

import fieldcraft as fc

from support import ROOT

FOLDER = ROOT / "examples" / "13_squad"
TUTORIAL = (ROOT / "docs" / "squad-tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"(?ms)^```bot\n(.*?)^```", TUTORIAL)
# The seed and the seconds for each player. With this seed the raider gets away, so there is a search.
GAMES = {"raider": (100, 33), "trickster": (0, 25), "camper": (0, 20), "blocker": (0, 25), "slammer": (0, 25)}


@pytest.fixture(scope="module")
def example():
    """The example's modules. They import each other by short names, which other tests must not inherit."""
    names = [path.stem for path in FOLDER.glob("*.py")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SDL_VIDEODRIVER", "dummy")
        patch.syspath_prepend(FOLDER)
        yield SimpleNamespace(**{name: importlib.import_module(name) for name in names})
    for name in names:
        del sys.modules[name]


@pytest.fixture(scope="module")
def games(example):
    """For each player, each soldier's life."""
    record, new_game = example.measure.record, example.game.Game
    return {player: record(new_game(seed), player, seconds) for player, (seed, seconds) in GAMES.items()}


@pytest.fixture(scope="module")
def figures(example, games):
    figures = defaultdict(list)
    for lives in games.values():
        example.measure.measure(lives, figures)
    return figures


def test_soldiers_keep_apart(figures):
    assert mean(figures["frames with an overlap"]) <= 0.01


def test_no_soldier_is_stuck_in_a_doorway_or_anywhere_else(figures):
    assert max(figures["times stuck, for each soldier"]) == 0


def test_no_soldier_changes_role_twice_in_three_seconds(figures):
    assert round(min(figures["seconds between changes of role"]), 6) >= 3


def test_the_measures_notice_overlapping_sticking_and_dithering(example, games):
    measure, life = example.measure, games["trickster"][0]
    assert all(measure.overlaps([life, life]))
    assert list(measure.stuck([replace(life[0], goal=tuple(life[0].position + 5))] * 180))
    dithering = [replace(life[0], role=role) for role in ("", "flanker", "") for _ in range(60)]
    assert measure.role_gaps(dithering) == pytest.approx([1])


def test_soldiers_patrol(figures):
    assert max(figures["patrol: stops reached"]) >= 3


def test_soldiers_walk_to_a_noise_that_they_cannot_see_the_cause_of(figures):
    heard, reached = figures["hear: the player was out of sight"], figures["investigate: reached the noise"]
    assert (True, True) in zip(heard, reached, strict=True)


def test_cover_hides_soldiers_from_the_player(figures):
    assert mean(map(float, figures["cover: ends hidden from the player"])) > 0.8


def test_suppressors_fire_even_at_a_player_whom_they_do_not_see(figures):
    assert mean(figures["suppress: shots"]) > 5
    assert max(figures["suppress: shots at a player out of view"]) > 5


def test_a_flanker_goes_a_long_way_unseen_and_then_finds_the_player(example, games):
    flanks = []
    for life in (life for lives in games.values() for life in lives):
        for role, stay in groupby(life, lambda moment: moment.role):
            if role == "flanker":
                flanks.append(defaultdict(list))
                example.measure.measure_flank(list(stay), flanks[-1])
    assert any(
        sum(flank["flank: tiles walked"]) > 6
        and flank["flank: under 2 tiles in sight"] == [True]
        and flank["flank: ends with a view of the player"] == [True]
        for flank in flanks
    )


def test_soldiers_spread_out_to_search_for_a_player_who_has_run_away(games):
    lives = games["raider"]
    walks = [[now.position for now in life if now.state == "Search"] for life in lives]
    assert sum(math.dist(walk[0], walk[-1]) > 2 for walk in walks if walk) >= 2
    gaps = [
        math.dist(a.goal, b.goal)
        for frame in zip(*lives, strict=True)
        for a, b in combinations([now for now in frame if now.state == "Search" and now.goal], 2)
    ]
    assert mean(gaps) > 4


def test_the_window_takes_keys_and_draws_a_soldiers_mind(example):
    pygame, game = example.main.pygame, example.game.Game()
    pygame.display.init()
    pygame.font.init()
    view = example.view.View(pygame.display.set_mode(example.view.SIZE))
    example.measure.record(game, "camper", 10)
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT))
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_TAB))
    game.next_shot[example.game.PLAYER] = 0
    assert not example.main.play(game, view, None, game.time + 0.1)
    assert game.next_shot[example.game.PLAYER] > 0
    inspected = pygame.image.tobytes(view.screen, "RGB")
    view.draw(game)
    assert pygame.image.tobytes(view.screen, "RGB") != inspected
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_r))
    assert example.main.play(game, view, None, game.time + 0.1)
    pygame.quit()


@pytest.mark.parametrize("command", re.findall(r"(?m)^python (.*)", TUTORIAL))
def test_a_command_of_the_tutorial_runs(command, example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FOLDER / "squad.bot", "mine.bot")
    words = shlex.split(re.sub(r"--seeds \d+", "--seeds 1", command))
    monkeypatch.setattr(sys, "argv", [*words, "--seconds", "0.1"])
    getattr(example, words[0].removesuffix(".py")).main()
    expected = {"main.py": "Ash Patrol, Birch Patrol", "measure.py": "frames with an overlap"}
    assert expected[words[0]] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("step", "player", "seconds", "states"),
    [
        (1, "trickster", 3, {"Patrol"}),
        (2, "camper", 8, {"Investigate"}),
        (3, "camper", 20, {"Advance", "TakeCover", "Search"}),
        (4, "camper", 12, {"Suppress"}),
    ],
)
def test_a_step_of_the_tutorial_does_what_it_adds(step, player, seconds, states, example):
    bot = fc.compile_bot(STEPS[step - 1], vocabulary=example.game.VOCABULARY)
    assert bot.warnings == ()
    lives = example.measure.record(example.game.Game(bot=bot), player, seconds)
    for state in states:
        places = [[now.position for now in life if now.state == state] for life in lives]
        assert any(math.dist(walk[0], walk[-1]) > 1 for walk in places if walk), state


def test_the_tutorials_steps_only_add_lines_and_end_at_the_squads_brain():
    assert STEPS[4:] == [(FOLDER / "squad.bot").read_text(encoding="utf-8")]
    for step, following in pairwise(STEPS):
        assert set(step.splitlines()) < set(following.splitlines())
