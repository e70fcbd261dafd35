"""Reading matrices of round trips, and simulating and storing them."""

from functools import partial

import numpy as np
import pytest

import fieldcraft as fc
from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import columns
from fieldcraft.net.overlays.peer import Peer
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.settings import NetworkSettings

from support import real_file

ROUND_TRIPS = [[1, 12.5, 1200], [12.5, 1, 80], [1200, 80, 1]]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **settings):
        (tmp_path / "rtt.csv").write_bytes(text.encode(encoding))
        return NetworkSettings.parse({"latency_matrix": tmp_path / "rtt.csv"} | settings).latency_matrix

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0 12.5 1200\n12.5  0 80\n1200 80 0\n",
        "# pings\n0\t10\t1200\t\n15\t0\t80\t\n1200\t80\t0\t\n",
        "Pings;;;\r\n;a;b;c\r\na;0;12,5;1200\r\nb;12,5;0;80\r\nc;1200;80;0\r\n;;;\r\n",
        'from,c,a,b\na,"1,200",,12.5\nb,80,12.5,\nc,,"1,200",80\n',
        ",0,1,2\n0,0,12.5,1200\n1,12.5,0,80\n2,1200,80,0\n",
        "10.0.0.1,0,12.5,1200\n10.0.0.2,12.5,0,80\n10.0.0.3,1200,80,0\n",
        "-,12.5ms,1.2 s\n12.5ms,-,80ms\n1.2 s,80ms,-\n",
        "0,12.5,-1\nNaN,0,80\n1200,#N/A,0\n",
        "0,,\n12.5,0,\n1200,80,0\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_matrix_is_read_as_people_save_it(read, text, encoding):
    assert read(text, encoding).round_trips.tolist() == ROUND_TRIPS


def test_a_matrix_in_seconds_needs_its_unit(read):
    text = "0 .0125 1.2\n.0125 0 .08\n1.2 .08 0"
    with pytest.raises(InputError, match=r"looks like seconds\. Set latency_unit=s"):
        read(text)
    assert read(text, latency_unit="s").round_trips.tolist() == ROUND_TRIPS


def test_a_pair_that_was_not_measured_goes_by_a_third_host(read):
    with pytest.warns(InputWarning, match="1 of its 6 pairs"):
        assert read("0 0 30 10\n0 0 40 90\n30 40 0 5\n10 90 5 0").round_trips[0, 1] == 70


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 10 20\n10 0 30", "rtt.csv:1: The matrix is not square: it has 2 rows, but this row has 3"),
        ("0 10 20\n10 0\n20 30 0", "rtt.csv:2: The matrix is not square"),
        ("0,10,20\n10,0,slow\n20,30,0", "rtt.csv:2: The round trip to host 3 is 'slow'"),
        ("0 10 0\n10 0 0\n0 0 0", "rtt.csv:3: Host 3 has no round trip"),
        ("0;1,200\n1,200;0", "may be 1200 or 1.200"),
        ("0 90000\n90000 0", "looks like microseconds"),
        ("0,10\n#DIV/0!,0", "rtt.csv:2: The round trip to host 1 is '#DIV/0!'"),
        ("0 0\n0 0", "No round trip"),
        ("", "no table"),
    ],
)
def test_a_bad_matrix_gets_a_message_that_names_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_matrix_excludes_a_round_trip_and_a_damaged_one_is_refused(read):
    with pytest.raises(InputError, match="Leave out round_trip"):
        read("0 10\n10 0", round_trip=50)
    with pytest.raises(InputError, match="damaged"):
        NetworkSettings.parse({"latency_matrix": read("0 10\n10 0").to_json() | {"hosts": 3}})


def ping(testbed, peers, seconds, **settings):
    """Each peer pings the next one in every round. Gives the two hosts and the median time of each pair."""
    times = [[] for _ in range(peers)]

    class Pinger(Peer):
        def on_round(self):
            self.send((self.id + 1) % peers, (self.id, int(bed.net.clock[0].now)), 8)

        def on_message(self, sender, message):
            if message[0] == self.id:
                times[self.id].append((bed.net.clock[0].now - message[1]) / 1e6)
            else:
                self.send(sender, message, 8)

    bed = testbed("ideal", peers, factory=partial(PythonOverlay, Pinger), **settings)
    bed.run(seconds)
    sites = columns(bed.net.hosts)["site"][:-1]
    return sites, np.roll(sites, -1), np.array([np.median(each) for each in times])


def test_simulated_round_trips_are_the_matrixs(testbed, tmp_path):
    matrix = np.random.default_rng(0).uniform(10, 400, (6, 6))
    matrix[4], matrix[:, 4] = matrix[4] / 4 + 5, matrix[:, 4] / 4 + 5
    np.savetxt(tmp_path / "rtt.txt", matrix)
    ones, others, times = ping(testbed, 6, 20, latency_matrix=tmp_path / "rtt.txt", network_round=50)
    assert sorted(ones) == list(range(6))
    assert times == pytest.approx((matrix + matrix.T)[ones, others] / 2, rel=0.02)
    assert testbed("server", 9, latency_matrix=tmp_path / "rtt.txt").net.hosts[9].site == 4


@pytest.mark.filterwarnings("ignore:.*were not measured")
@pytest.mark.parametrize(("name", "unit", "scale"), [("planetlab.tsv", None, 1), ("seattle.tsv", "s", 1000)])
def test_simulated_round_trips_are_the_measured_ones(testbed, name, unit, scale):
    matrix = scale * np.loadtxt(real_file(f"latency/{name}"))
    ones, others, times = ping(
        testbed, 99, 6, latency_matrix=real_file(f"latency/{name}"), latency_unit=unit, jitter=0
    )
    there, back = matrix[ones, others], matrix[others, ones]
    is_measured = np.minimum(there, back) > 1
    assert times[is_measured] == pytest.approx((there + back)[is_measured] / 2, rel=0.02)


def test_a_stored_run_holds_its_matrix(tmp_path):
    file, out = tmp_path / "rtt.txt", tmp_path / "run"
    file.write_text("0 300\n300 0")
    settings = {"overlay": "server", "latency_matrix": file, "duration": 3, "team_size": 2}
    fc.compare("dragon", "fsm", pairs=1, settings=settings, out=out, workers=1)
    assert "rtt.txt" in (out / "report.html").read_text(encoding="utf-8")
    file.write_text("0 30\n30 0")
    with pytest.raises(InputError, match="latency_matrix has changed"):
        fc.compare("dragon", "fsm", pairs=2, settings=settings, out=out, resume=True)
    file.unlink()
    assert fc.record_stored(out, 0).result.network["update_age"] > 150  # which also checks the digest
