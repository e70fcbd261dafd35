import shutil

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES

RUSHER = GAMES["ctf"].bundled_bots["rusher"]
SHORT_MATCHES = {"duration": 30, "team_size": 2}


def write_class_bots(folder, students):
    for student in students:
        (folder / "class" / student / "src").mkdir(parents=True)
        shutil.copy(RUSHER, folder / "class" / student / "src" / "team.bot")


def test_a_tournament_ranks_its_bots_and_its_counts_add_up():
    findings = fc.tournament("wanderer", "rusher", "tactician", pairs=15)
    assert findings.matches == 90
    assert findings.ranking[-1].name == "wanderer"
    assert all("wanderer" in rank.above for rank in findings.ranking[:2])
    assert sum(rank.wins for rank in findings.ranking) == 90 - findings.cases[0].draws
    assert sum(rank.rating for rank in findings.ranking) == pytest.approx(0, abs=1e-6)


def test_a_tournament_of_two_is_their_comparison():
    findings, result = fc.tournament("rusher", "guard", pairs=9), fc.compare("rusher", "guard", pairs=9)
    assert (findings.digest, str(findings)) == (result.digest, str(result))


def test_sixty_namesakes_get_their_folders_names_and_a_broken_one_forfeits(here):
    write_class_bots(here, [f"s{number}" for number in range(60)])
    (here / "class/s7/src/team.bot").write_text("IF widht is narrow THEN Camp myBase")
    with pytest.raises(fc.BotError, match="widht"):
        fc.tournament("class/*/src/team.bot")
    findings = fc.tournament(
        "class/*/src/team.bot", challenger="./class/s3/src/team.bot", forfeit=True, pairs=1
    )
    assert {rank.name for rank in findings.ranking} == {
        f"s{number}/team" for number in range(60) if number != 7
    }
    assert list(findings.forfeits) == ["s7/team"]
    assert findings.matches == 2 * 58
    assert str(findings).startswith("s3/team scores 50.0%")


def test_the_same_bot_twice_is_numbered():
    names = {rank.name for rank in fc.tournament("rusher", "rusher", "rusher (1)=guard", pairs=1).ranking}
    assert names == {"rusher (1)", "rusher (2)", "rusher (3)"}


def test_a_bot_for_another_game_forfeits():
    assert list(fc.tournament("dragon", "rusher", "guard", forfeit=True, pairs=1).forfeits) == ["dragon"]


def test_a_python_bot_is_not_even_imported_without_permission(here):
    (here / "sly.py").write_text("open('trace', 'w').close()")
    with pytest.raises(fc.InputError, match="--allow-python"):
        fc.tournament("rusher", "me=sly.py:Sly")
    assert list(fc.tournament("rusher", "guard", "sly.py", forfeit=True, pairs=1).forfeits) == ["sly"]
    assert not (here / "trace").exists()


def test_a_python_bot_that_fails_loses_its_matches_only_if_it_may_forfeit(python_bots):
    bots = "clumsy.py", "careful.py", "rusher"
    with pytest.raises(fc.InputError, match="dropped it"):
        fc.tournament(*bots, allow_python=True, pairs=2)
    findings = fc.tournament(*bots, allow_python=True, forfeit=True, pairs=2, out="run")
    assert (findings.ranking[-1].name, findings.ranking[-1].score) == ("Clumsy", 0)
    assert findings.cases[0].endings["forfeit"] == 8
    assert "dropped it" in findings.forfeits["Clumsy"]
    assert fc.report("run") == findings
    assert fc.report("run/results.csv").ranking[-1].name == "Clumsy"


def test_a_crashing_bot_forfeits_with_all_its_teams_and_a_sound_one_wins(python_bots, here):
    (here / "s.toml").write_text(
        'game = "space"\nbots = ["clumsy.py", "fsm"]\nlineups = [["Clumsy", "Clumsy", "fsm"]]\nforfeit = true'
    )
    findings = fc.run_study("s.toml", allow_python=True, pairs=1, settings=SHORT_MATCHES)
    assert {rank.name: rank.wins for rank in findings.ranking} == {"fsm": 3, "Clumsy": 0}


def test_three_teams_play_each_seed_in_every_rotation():
    findings = fc.tournament("dragon", "fsm", "admiral", teams=3, pairs=2, settings=SHORT_MATCHES)
    assert (findings.matches, findings.scope) == (6, "worlds")
    assert sum(rank.score for rank in findings.ranking) == pytest.approx(1)
    assert "map" not in str(findings)


def test_all_draws_get_advice():
    findings = fc.tournament("rusher", "guard", "wanderer", pairs=1, settings={"duration": 1})
    assert "every match was drawn" in str(findings)
    assert all(rank.interval[0] < 0 < rank.interval[1] for rank in findings.ranking)


@pytest.mark.parametrize(
    ("bots", "options", "cause"),
    [
        (["rusher"], {}, "need 2 bots at least"),
        (["rusher", "guard", "sentry"], {"teams": 3}, "takes 2 bots"),
        (["rusher", "dragon"], {}, "dragon is a bot for 'space'"),
        (["rusher", "no/*.bot"], {}, "No file matches"),
        (["rusher", "guard"], {"challenger": "nobody", "forfeit": True}, "no such file"),
        (["rusher", "guard"], {"groups": {"aware": "*w"}}, "matches no bot"),
        (["rusher", "guard"], {"groups": {"a": "*", "b": "guard"}}, "guard is in both"),
        (["rusher", "guard"], {"resume": True}, "Name the folder with --out"),
        (["dragon", "fsm"], {"generate": 2}, "no maps to generate"),
        (["dragon", "fsm"], {"maps": "lanes"}, "takes no map"),
    ],
)
def test_bad_arguments_are_explained(bots, options, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.tournament(*bots, **options)


def test_a_folder_or_a_list_of_bots_is_an_error_and_not_a_forfeit(here):
    for folder in ("class/ann", "guard"):
        (here / folder).mkdir(parents=True)
        (here / folder / "team.bot").write_text("ELSE Attack flagPoint")
    with pytest.raises(fc.InputError, match=r"by a pattern: 'class.\*.\*\.bot'"):
        fc.tournament("rusher", "guard", "class", forfeit=True)
    with pytest.raises(fc.InputError, match="one by one"):
        fc.tournament(["rusher", "guard"])
