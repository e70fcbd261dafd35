"""The parts of a league: its rounds, its words, its genomes and its local search."""

from itertools import pairwise

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import find_game
from fieldcraft.lab.tuning.league.genome import Genome, GenomeWriter, merged
from fieldcraft.lab.tuning.league.local_search import LocalSearch
from fieldcraft.lab.tuning.league.mutation import Breeder, Child
from fieldcraft.lab.tuning.league.queries import library_queries
from fieldcraft.lab.tuning.league.search import search_league
from fieldcraft.lab.tuning.league.search_space import SearchSpace, find_search_space
from fieldcraft.lab.tuning.source_editor import Rule, SourceEditor

CTF = find_game("ctf")
KEEP, RELEASE = Rule((), "Keep"), Rule((), "Release")


def writer_for(source):
    return GenomeWriter(SourceEditor(fc.compile_bot(source)))


def test_each_round_gives_its_bot_and_the_matches_so_far(fishing, training):
    start = fc.compile_bot("GAME fishing\nRelease")
    rounds = search_league(SourceEditor(start), training(fishing, [start], 3000), 3, 0, terrain_words=None)
    matches = [each.matches for each in rounds]
    assert len(rounds) == 2
    assert 0 < matches[0] < matches[1] == len(fishing.seeds) <= 6000
    assert fishing.mistakes(start) > fishing.mistakes(rounds[0].bot) >= fishing.mistakes(rounds[-1].bot)


def descendants(training, terrain_words, **settings):
    """The bots of a random walk through all that a league may write in capture the flag."""
    writer = writer_for("Attack flagPoint")
    probing = training(CTF, [fc.load_bot("rusher")], 60, fc.load_map("lanes"), **settings)
    breeder = Breeder(writer, find_search_space(writer, probing, terrain_words), 8, key=0)
    genome = writer.start
    for step in range(1500):
        genome = breeder.child(genome, {}).genome
        assert len(genome.rules) <= 8
        if step % 15 == 0:
            yield writer.compile(genome)


@pytest.mark.parametrize("allowed", [set(), {"width", "curvature"}], ids=["blind", "Morris's"])
def test_a_search_uses_exactly_the_terrain_words_that_it_is_given(training, allowed):
    assert set().union(*(bot.terrain_words for bot in descendants(training, allowed))) == allowed


def test_a_search_with_all_words_calls_queries_and_reweights_them(training):
    bots = list(descendants(training, None, placebo=True, team_size=3))
    words = set().union(*(bot.terrain_words for bot in bots))
    assert {"width", "exposure", "freeCover", "QUERY", "avoid", "sees"} <= words
    assert any("\nQUERY " in bot.source for bot in bots)


def test_words_that_the_settings_leave_out_are_never_written(training, monkeypatch):
    def written():
        text = "".join(bot.source for bot in descendants(training, set()))
        return [word in text for word in ("Sneak", "enemyBase", "justShot")]

    assert all(written())
    unused = CTF.unused_words(CTF.settings()) | {"Sneak", "enemyBase", "justShot"}
    monkeypatch.setattr(CTF, "unused_words", lambda _: unused)
    assert not any(written())


def test_opponents_rules_are_borrowed_if_they_compile_and_their_words_are_allowed(fishing, training):
    rules = "IF weight < least THEN Release\nIF depth < 5 THEN Keep\nIF isShiny THEN Release"
    opponent = fc.compile_bot(f"GAME fishing\nPARAM least = 300\n{rules}")

    def borrowed(words):
        space = find_search_space(writer_for("GAME fishing\nKeep"), training(fishing, [opponent], 99), words)
        return [rule.conditions[0] for rule in space.borrowed]

    assert (borrowed(None), borrowed(set())) == (["depth < 5", "isShiny"], ["isShiny"])


def test_a_search_with_few_terrain_words_still_tries_them_often(training):
    writer = writer_for("Attack flagPoint")
    probing = training(CTF, [fc.load_bot("rusher")], 60, fc.load_map("lanes"))
    breeder = Breeder(writer, find_search_space(writer, probing, {"width"}), 8, key=0)
    texts = [writer.text(breeder.child(writer.start, {}).genome) for _ in range(100)]
    assert 35 <= sum("width" in text for text in texts) <= 50


def test_a_reweighted_query_is_written_into_a_bot_that_loads_from_its_file(tmp_path):
    rules = Rule(("justShot",), "Camp Cover(nearestEnemy, 10, 1)"), Rule((), "Attack flagPoint")
    line = library_queries()["Cover"].score_lines[1]
    writer = writer_for("Attack flagPoint")
    assert "QUERY" not in writer.text(Genome(rules))
    (file := tmp_path / "new.bot").write_text(writer.text(Genome(rules, weights=((("Cover", line), 4),))))
    bot = fc.load_bot(file)
    assert "  SCORE -walk(spot)\n  SCORE 4 * (min(distance(threat, spot)" in bot.source
    assert (bot.warnings, "QUERY" in bot.terrain_words) == ((), True)


def test_two_changes_are_merged_unless_they_are_to_the_same_rule():
    a, b, c, d = (Rule((name,), "Keep") for name in "abcd")
    base, first = Genome((a, b, RELEASE)), Genome((c, b, RELEASE))
    assert merged(base, first, Genome((a, d, RELEASE), (("p", 1),))) == Genome((c, d, RELEASE), (("p", 1),))
    assert merged(base, first, Genome((d, b, RELEASE))) == first


class ScriptedBreeder(Breeder):
    """Each genome has the one child that `script` gives it."""

    def __init__(self, writer, script):
        super().__init__(writer, SearchSpace((), (), {}, {}, (), frozenset(), (), ()), 8, key=0)
        self._script = script

    def child(self, parent, firings):
        return Child(self._script.get(parent, parent))


def scripted_search(fishing, training, *lists):
    """A search after which each of the lists of rules has had its chance to turn into the next."""
    writer = writer_for("GAME fishing\nKeep")
    genomes = [writer.start, *map(Genome, lists)]
    breeder = ScriptedBreeder(writer, dict(pairwise(genomes)))
    search = LocalSearch(writer, breeder, training(fishing, [], 2000), writer.start)
    search.improve([(writer.editor.bot, 1)], 1000)
    return search


@pytest.mark.parametrize(
    ("between", "mistakes"),
    [(Rule(("weight < 300",), "Keep"), 0), (Rule(("weight >= 300",), "Release"), 300)],
    ids=["neutral", "harmful"],
)
def test_a_change_that_makes_no_difference_yet_is_built_on(fishing, training, between, mistakes):
    best = Rule(("weight < 300",), "Release"), KEEP
    search = scripted_search(fishing, training, (between, KEEP), best)
    assert fishing.mistakes(search.pruned()) == mistakes


def test_the_bot_is_written_without_what_makes_no_difference(fishing, training):
    idle, needless = Rule(("weight < 0",), "Keep"), Rule(("weight > 900",), "Keep")
    useful = Rule(("weight < 300", "depth < 5000"), "Release")
    search = scripted_search(fishing, training, (idle, needless, useful, KEEP))
    search.simplify()
    assert search.pruned().source.endswith("`.\nIF weight < 300 THEN Release\nELSE Keep\n")


def test_a_block_that_gained_a_condition_is_not_taken_for_unused(fishing, training):
    block = Rule(("weight >= 300",), "\n  IF isShiny THEN Keep\n  ELSE Keep")
    assert fishing.mistakes(scripted_search(fishing, training, (block, RELEASE)).pruned()) == 0
