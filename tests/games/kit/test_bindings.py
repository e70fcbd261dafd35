import math

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.brains.bot import python_bot
from fieldcraft.brains.vm.format import FIRST_ARGUMENT, FIRST_SENSE
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.games.kit.bindings import Bindings
from fieldcraft.games.registry import GAMES
from fieldcraft.maps.load_save import as_level

WORDS = fc.Vocabulary(
    {
        "senses": {"heat": {"type": "number", "labels": ["cold", "hot"]}, "door": "point"},
        "actions": {"Push": {"arguments": {"force": 1, "angle": 0}}},
    }
)


def test_a_sense_that_the_game_does_not_bind_is_refused():
    words = Bindings(WORDS)
    words.sense("door")
    words.sense("heat")
    with pytest.raises(LookupError, match="declares the sense heat"):  # its labels
        words.check_complete()
    words.labels("heat", "cold", "hot")
    words.check_complete()


def test_labels_in_another_order_than_the_game_writes_them_are_refused():
    with pytest.raises(LookupError, match="not one of its declared groups"):
        Bindings(WORDS).labels("heat", "hot", "cold")


def test_an_argument_is_found_by_name():
    assert Bindings(WORDS).argument("Push", "angle") == layout_of(WORDS).order_slot(0) + FIRST_ARGUMENT + 1


@pytest.mark.parametrize("name", GAMES)
def test_each_game_writes_every_sense_that_it_declares(name):
    game = GAMES[name]
    bot = python_bot(type("Idle", (), {"decide": lambda self, senses: None}), game.vocabulary)
    level = game.default_map and as_level(game.default_map)
    settings = game.settings.parse({"mode": "two_flags"} if name == "ctf" else {})  # which has every sense
    match = game.prepare(level, settings).start([bot, bot], 0)
    senses = match.world.pool.values[:, FIRST_SENSE : layout_of(game.vocabulary).first_order]
    senses[:] = math.nan
    match.advance(1)
    assert not np.isnan(senses).any()
