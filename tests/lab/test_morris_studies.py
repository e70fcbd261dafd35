import re

import fieldcraft as fc
from fieldcraft.lab.competitions import run_study
from fieldcraft.lab.planning.study_file import BUNDLED_FOLDER, StudyFile


def test_there_are_nine_different_rule_sets_and_the_five_named_w_are_aware():
    bots = [fc.load_bot(path) for path in (BUNDLED_FOLDER / "morris").glob("*.bot")]
    assert len({tuple(line.code for line in bot.lines) for bot in bots}) == 9
    assert sum(bot.aware for bot in bots) == 5
    for bot in bots:
        assert (bot.aware, bot.warnings) == (bot.name.endswith("w"), ())
        assert bot.terrain_words <= {"width", "curvature"}
        assert not any(re.search(r"[<>]|nearest", line.code) for line in bot.lines)  # she had neither


def test_her_design_is_81_matches_and_its_companion_has_the_same_bots_and_settings():
    assert run_study("morris", workers=1).matches == 81
    hers, powered = (StudyFile(name).table for name in ("morris", "morris-powered"))
    assert (hers.bots, hers.settings) == (powered.bots, powered.settings)
