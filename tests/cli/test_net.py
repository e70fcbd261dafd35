import json

import pytest

import fieldcraft as fc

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
        ("--seeds 0", "whole numbers from 1"),
        ("--seeds 1,2,3", "how many seeds to run, not which"),
        ("--seeds 99999999999", "limit of 100,000"),
        ("--seeds 2 --save-trace play.csv", "one seed"),
        ("--resume", "Name the folder with --out"),
        ("--workers 0", "workers must be"),
        ("--sweep uplink", "NAME=A,B"),
        ("--sweep uplink=64,64", "a value twice"),
        ("--sweep rtt=1,2", "Did you mean 'round_trip'"),
        ("--sweep overlay=server,psense", "Use --overlay"),
        ("--link lan,wifi", "'bad-wifi'"),
        ("--set sever.uplink=64", "Did you mean 'server'"),
        ("--set server.pace=1", "same workload"),
        ("--workload bots --set server.speed=50", "same workload"),
        ("--link lan,regional --set server.link=lan", "swept for all overlays"),
        ("--set packet_loss=2", "packet_loss cannot be 2"),
    ],
)
def test_bad_flags_are_refused_with_a_cure(run, flags, message):
    outcome = run("net", *flags.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_trace_is_never_saved_over_itself(run, tmp_path):
    (copy := tmp_path / "play.csv").write_bytes(SKIRMISH.read_bytes())
    assert "reads that file" in run("net", "--workload", copy, "--save-trace", copy).err


def test_printing_a_comparison_gives_what_the_command_prints(run):
    flags = "--overlay server,psense --peers 8 --seeds 3 --duration 2 --link lan,bad-wifi"
    printed = run("net", *flags.split(), "--sweep", "server.network-round=[50, 100]").out
    sweep = {"link": ["lan", "bad-wifi"], "server.network_round": [50, 100]}
    comparison = fc.compare_overlays(
        "server", "psense", peers=8, seeds=3, settings={"duration": 2}, sweep=sweep
    )
    assert printed == f"{comparison}\n"
    assert "8 peers (link=bad-wifi), 3 seeds" in printed
    assert len(repr(comparison)) < 100


def test_a_settings_file_has_a_table_for_an_overlay_and_json_has_the_averages(run, tmp_path):
    (file := tmp_path / "net.toml").write_text("duration = 2\n[fast]\nnetwork_round = 50\n")
    flags = "--overlay server,fast=server --peers 5 --seeds 2 --json --settings"
    result = json.loads(run("net", *flags.split(), file).out)
    assert [row["seed"] for row in result["runs"]] == [0, 1, 0, 1]
    slow, fast = result["averages"]
    assert (fast["overlay"], fast["settings"], fast["seeds"]) == ("fast", {"network_round": 50}, 2)
    assert fast["metrics"]["bytes_up"]["mean"] == pytest.approx(
        4 * slow["metrics"]["bytes_up"]["mean"], rel=0.05
    )
    assert fast["differences"]["update_age"]["mean"] < 0
