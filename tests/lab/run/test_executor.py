import os
import signal
import socket
import sys
import threading

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES
from fieldcraft.lab.match import ArenaSpec, MatchSpec
from fieldcraft.lab.run import executor
from fieldcraft.lab.run.cluster_worker import BatchPacker, MatchBatch


@pytest.mark.parametrize(("seconds_each", "size"), [(1 / 1024, 128), (1 / 32, 4), (60, 1)])
def test_batches_grow_to_suit_the_matches_and_results_keep_their_order(seconds_each, size):
    sizes = []

    def submit(batch):
        sizes.append(len(batch))
        return lambda: (batch, seconds_each * len(batch))

    results = executor.in_batches(range(3000), submit, lambda: 2, 1 / 8)
    assert list(results) == list(range(3000))
    assert (sizes[0], max(sizes)) == (1, size)


def test_threads_map_any_function_in_order_however_the_jobs_finish():
    second_done = threading.Event()

    def square(job):
        assert job != 0 or second_done.wait(30)
        second_done.set()
        return job * job

    assert list(executor.ThreadExecutor(2).map(square, range(2000))) == [job * job for job in range(2000)]


def test_a_failed_job_raises_in_its_turn_and_stops_the_others():
    stop = threading.Event()
    results = executor.ThreadExecutor(2).map(
        lambda job: 1 / job if job < 2 else stop.wait(30), [1, 0, 2], stop
    )
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert stop.is_set()


@pytest.fixture(scope="module")
def two_workers():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, scheduler_kwargs=quiet, **options) as local:
        yield local


def test_a_worker_with_other_rules_is_refused(two_workers, monkeypatch):
    monkeypatch.setattr(GAMES["ctf"], "rules_version", 0)
    with pytest.raises(fc.InputError, match="Install the same on every machine"):
        fc.compare("rusher", "guard", pairs=1, cluster=two_workers.scheduler_address)


def test_a_tuning_that_moves_from_a_cluster_to_threads_and_back_ends_the_same(
    two_workers, here, interrupt_at
):
    options = {"budget": 200, "generate": 2, "pairs": 3, "settings": {"team_size": 2}}
    timid = fc.load_bot("guard").with_parameters({"post": 25, "patience": 90})
    on_cluster = {"cluster": two_workers.scheduler_address}
    for where, done in ((on_cluster, 70), ({}, 100)):
        with pytest.raises(KeyboardInterrupt):
            fc.tune(timid, out="new.bot", resume=True, progress=interrupt_at(done), **where, **options)
    moved, plain = (
        fc.tune(timid, out="new.bot", resume=True, **on_cluster, **options),
        fc.tune(timid, **options),
    )
    assert plain.test_matches > 0
    assert (moved.bot.source, moved.interval, moved.showings) == (
        plain.bot.source,
        plain.interval,
        plain.showings,
    )


def test_a_worker_prepares_each_map_once_however_many_the_client_goes_round(monkeypatch):
    game, prepared = GAMES["ctf"], []
    prepare = game.prepare
    monkeypatch.setattr(game, "prepare", lambda *given: prepared.append(given) or prepare(*given))
    settings, bots = game.settings.parse({"duration": 1}), [fc.load_bot("rusher")] * 2
    arenas = [ArenaSpec(game, fc.Level.from_grid([[1] * (30 + n)] * 12), settings) for n in range(10)]
    packer = BatchPacker()
    for arena in arenas * 2:
        packer.pack([MatchSpec(arena, bots, seed=0)])()
    assert len(prepared) == 10


def test_a_run_that_loses_a_worker_has_the_digest_of_one_on_threads(two_workers, bot_with_library):
    bot = fc.load_bot(bot_with_library).with_parameters({"keen": 0.7})
    bot_with_library.with_name("shared").joinpath("mood.bot").unlink()  # so the workers cannot read it
    terms = {"maps": fc.Level.from_grid([[1] * 30] * 12), "pairs": 200, "settings": {"team_size": 3}}
    killed = []

    def kill_a_worker(done, _):
        if done == 10:
            killed.append(two_workers.workers[0].pid)
            os.kill(killed[0], signal.SIGKILL)

    there = fc.compare(bot, "guard", cluster=two_workers.scheduler_address, progress=kill_a_worker, **terms)
    here = fc.compare(bot, "guard", **terms)
    assert killed
    assert (there.digest, there.fired) == (here.digest, here.fired)


@pytest.fixture
def one_worker():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, scheduler_kwargs=quiet, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_worker_without_fieldcraft_is_named(one_worker):
    def hide_fieldcraft():
        sys.modules.update({name: None for name in ["fieldcraft", *sys.modules] if "fieldcraft" in name})

    (address,) = one_worker.run(hide_fieldcraft)
    with pytest.raises(fc.InputError, match=f"The worker at {address} lacks a package: .*fieldcraft"):
        fc.compare("rusher", "guard", pairs=1, cluster=one_worker.scheduler.address)


@pytest.mark.parametrize("kind", [OSError, TimeoutError, ConnectionError])
def test_a_workers_own_error_is_not_taken_for_a_lost_scheduler(two_workers, monkeypatch, kind):
    monkeypatch.setattr(MatchBatch, "__reduce__", lambda _: (exec, (f"raise {kind.__name__}('no room')",)))
    with pytest.raises(fc.InputError, match=f"A worker raised {kind.__name__}: no room"):
        fc.compare("rusher", "guard", pairs=1, cluster=two_workers.scheduler_address)


def test_an_address_with_an_unknown_protocol_is_refused():
    pytest.importorskip("distributed")
    with pytest.raises(fc.InputError, match="not the address of a Dask scheduler"):
        fc.compare("rusher", "guard", cluster="nonsense://127.0.0.1:9")


def test_a_python_bot_does_not_travel(python_bots):
    with pytest.raises(fc.InputError, match="Careful is a Python bot"):
        fc.compare("careful.py", "guard", cluster="tcp://127.0.0.1:0")
    with pytest.raises(fc.InputError, match="Careful is a Python bot"):
        fc.tune("guard", against=["rusher", "careful.py"], maps="lanes", cluster="tcp://127.0.0.1:0")


def test_a_python_overlay_does_not_travel(here):
    (here / "quiet.py").write_text("import fieldcraft\nclass Quiet(fieldcraft.Peer): pass")
    with pytest.raises(fc.InputError, match=r"quiet\.py.* is Python"):
        fc.compare("dragon", "fsm", settings={"overlay": "quiet.py"}, cluster="tcp://127.0.0.1:0")


def test_an_address_without_a_scheduler_is_explained_and_starts_no_run(here, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(executor, "CLUSTER_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(fc.InputError, match="No Dask scheduler answers"):
            fc.compare("rusher", "guard", cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}", out="run")
    assert not (here / "run").exists()


def test_a_run_whose_workers_have_all_left_says_so_and_goes_on_when_one_joins(one_worker, monkeypatch):
    monkeypatch.setattr(executor, "_CLUSTER_POLL_SECONDS", 0.1)
    cluster, said = one_worker.cluster, []

    def retire_the_worker(done, _):
        if done == 1:
            cluster.scale(0)

    def add_a_worker(message, *_, **__):
        said.append(str(message))
        cluster.scale(1)

    monkeypatch.setattr(executor.warnings, "warn", add_a_worker)
    terms = {"pairs": 1500, "settings": {"team_size": 2}}
    there = fc.compare(
        "rusher", "guard", cluster=cluster.scheduler_address, progress=retire_the_worker, **terms
    )
    assert any(message.startswith("Every worker has left") for message in said)
    assert there.digest == fc.compare("rusher", "guard", **terms).digest
