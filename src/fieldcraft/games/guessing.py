"""Noticing that a bot's errors come of its being read as another game's."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fieldcraft.brains.language.blocks import declared_game
from fieldcraft.brains.problems import BotError, Problem
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.games.protocol import Game


@contextmanager
def doubting(vocabulary: Vocabulary, text: str, file: str, games: Iterable[Game]) -> Iterator[None]:
    """If a bot names no game, and more of its words are those of one of `games`, its errors say so first."""
    try:
        yield
    except BotError as error:
        words = set(re.findall(r"\w+", re.sub(r"#.*", "", text).casefold()))
        candidates = [vocabulary, *(game.vocabulary for game in games)]
        likeliest = max(candidates, key=lambda candidate: len(words & _words_of(candidate)))
        if likeliest is vocabulary or declared_game(text):
            raise
        name = likeliest.game
        message = f"It is read as a bot for {vocabulary.game}, but has words of {name}. Add: GAME {name}"
        raise BotError([Problem("error", message, file, 1), *error.problems]) from None


def _words_of(vocabulary: Vocabulary) -> set[str]:
    layout = layout_of(vocabulary)
    return {word.casefold() for word in (*layout.senses, *layout.actions)}
