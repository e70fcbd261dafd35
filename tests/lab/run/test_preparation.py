import threading
from types import SimpleNamespace

import pytest

import fieldcraft as fc
from fieldcraft.lab.match import ArenaSpec, MatchSpec
from fieldcraft.lab.run.preparation import with_arenas_prepared


class Game:
    def __init__(self, prepare, *, in_parallel=True):
        self.prepare = lambda level, number: prepare(number) or SimpleNamespace()
        self.prepares_in_parallel = in_parallel


def matches_on(game, arenas):
    specs = [ArenaSpec(game, None, number) for number in range(arenas)]
    return [MatchSpec(arena, [], seed) for arena in specs for seed in range(3)]


def test_arenas_after_the_first_are_prepared_together_and_matches_keep_their_order():
    both_at_work, threads = threading.Barrier(2, timeout=30), {}

    def prepare(number):
        threads[number] = threading.current_thread()
        if number:
            both_at_work.wait()

    specs = matches_on(Game(prepare), 5)
    for given, spec in zip(with_arenas_prepared(specs, workers=2), specs, strict=True):
        assert given is spec
        assert given.arena.is_prepared
    assert threads[0] is threading.current_thread()


@pytest.mark.parametrize(("in_parallel", "workers"), [(False, 2), (True, 1)])
def test_otherwise_all_are_prepared_on_the_calling_thread(in_parallel, workers):
    threads = set()
    game = Game(lambda _: threads.add(threading.current_thread()), in_parallel=in_parallel)
    assert len(list(with_arenas_prepared(matches_on(game, 4), workers))) == 12
    assert threads == {threading.current_thread()}


def test_an_arena_that_cannot_be_prepared_fails_in_its_turn():
    def prepare(number):
        if number == 2:
            raise fc.InputError("No room.")

    given = []
    with pytest.raises(fc.InputError, match="No room"):
        given.extend(with_arenas_prepared(matches_on(Game(prepare), 5), workers=2))
    assert len(given) == 6
