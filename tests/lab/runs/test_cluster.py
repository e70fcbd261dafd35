import os
import signal
import socket

import pytest

import fieldcraft as fc
from fieldcraft.games.registry import GAMES
from fieldcraft.lab.runs import cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def two_workers():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, scheduler_kwargs=quiet, **options) as local:
        yield local


def test_a_worker_with_other_rules_is_refused(two_workers, monkeypatch):
    monkeypatch.setattr(GAMES["ctf"], "rules_version", 0)
    with pytest.raises(fc.InputError, match="Install the same on every machine"):
        fc.compare("rusher", "guard", pairs=1, cluster=two_workers.scheduler_address)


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


def test_a_python_bot_does_not_travel(python_bots):
    with pytest.raises(fc.InputError, match="Careful is a Python bot"):
        fc.compare("careful.py", "guard", cluster="tcp://127.0.0.1:0")


def test_a_python_overlay_does_not_travel(here):
    (here / "quiet.py").write_text("import fieldcraft\nclass Quiet(fieldcraft.Peer): pass")
    with pytest.raises(fc.InputError, match=r"quiet\.py.* is Python"):
        fc.compare("dragon", "fsm", settings={"overlay": "quiet.py"}, cluster="tcp://127.0.0.1:0")


def test_an_address_without_a_scheduler_is_explained_and_starts_no_run(here, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(fc.InputError, match="No Dask scheduler answers"):
            fc.compare("rusher", "guard", cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}", out="run")
    assert not (here / "run").exists()
