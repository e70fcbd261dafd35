import json

import pytest

from support import SAMPLES

SKIRMISH = SAMPLES / "traces" / "skirmish-1.csv"


def test_each_overlay_runs_with_each_population(run):
    flags = "--overlay ideal,server --overlay psense --peers 30,10 --link lan --duration 3 --json"
    runs = json.loads(run("net", *flags.split()).out)["runs"]
    assert [(row["peers"], row["overlay"]) for row in runs] == [
        (peers, overlay) for peers in (10, 30) for overlay in ("ideal", "server", "psense")
    ]
    assert {"recall", "precision", "neighbours", "bytes_up", "game_seconds", "sim_seconds"} <= runs[0].keys()
    assert (runs[0]["recall"], runs[0]["bytes_up"], runs[0]["game_seconds"]) == (1, 0, 3)


def test_the_table_of_a_trace_says_when_the_warm_up_was_not_over(run):
    printed = run("net", "--workload", SKIRMISH).out
    assert "skirmish-1.csv on regional: 8 s, all within the warm-up" in printed
    assert printed.splitlines()[2].split() == ["3", "peers", "server", "psense", "bubblestorm"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--overlay bubbles", "Did you mean 'bubblestorm'"),
        ("--overlay psense,psense", "Two of the overlays"),
        ("--overlay absent.py", "absent.py: There is no such file"),
        ("--link wifi", "'bad-wifi'"),
        ("--peers 1,000", "whole numbers"),
        ("--peers 200000", "limit of 100,000"),
        ("--workload waypoints", "Did you mean 'waypoint'"),
        ("--live", "Use the workload bots"),
        ("--workload bots --peers 7", "Try 8"),
        ("--workload bots --bot rusher", "not played over a network"),
        ("--workload bots --peers 10000 --duration 600", "may last 100 s"),
        ("--peers 5,6 --save-trace play.csv", "one number of peers"),
        ("--out report.txt", "ends in .html"),
        ("--set latency=80", "Did you mean 'round_trip'"),
        ("--set hot_spots=3", "only these workloads: poi"),
        ("--workload bots --set neighbours=5", "only these workloads: waypoint, poi, crowd"),
        ("--set packet_loss=2", "packet_loss cannot be 2"),
    ],
)
def test_bad_flags_are_refused_with_a_cure(run, flags, message):
    outcome = run("net", *flags.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_trace_is_never_saved_over_itself(run, tmp_path):
    (copy := tmp_path / "play.csv").write_bytes(SKIRMISH.read_bytes())
    assert "being played" in run("net", "--workload", copy, "--save-trace", copy).err
