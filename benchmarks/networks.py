"""The quality, recovery, speed and memory of the overlays, the speed beside SimPy's in the same run.

    python benchmarks/networks.py [quality] [scaling] [bubbles] [recovery] [speed] [live] [hits] [memory]

With no word it does them all, in about an hour. Run nothing else meanwhile. The figures of speed go in
docs/performance.md, and the others in docs/networks.md.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from itertools import product

import simpy

import fieldcraft as fc
from fieldcraft.lab.netbench.rendezvous import measure_rendezvous
from fieldcraft.lab.netbench.workload import (
    TICK_MS,
    BenchmarkSettings,
    RandomWaypoint,
    feed_frame,
    new_network,
)
from fieldcraft.net.network import Network

from measuring import ROUNDS, amount, figure, head, run_alone, run_parts, show

OVERLAYS = ("server", "psense", "bubblestorm")
AUTHORITIES = ("server", "shooter", "target")
PEERS = 1000
SIMPY_EVENTS = 200_000


def warmed(
    overlay: str, peers: int, seconds: int, **values: object
) -> tuple[Network, Callable[[int], float]]:
    """A network that has run so long, and a function that runs it on and gives the CPU seconds taken."""
    settings = BenchmarkSettings.parse({"overlay": overlay} | values)
    workload = RandomWaypoint(settings, peers, seed=0)
    network, frames = new_network(workload, settings, seed=0), workload.frames(sys.maxsize)

    def run_on(seconds: int) -> float:
        spent = 0.0
        for _ in range(seconds * 1000 // TICK_MS):
            feed_frame(network, next(frames))
            began = time.process_time()
            network.advance(TICK_MS)
            spent += time.process_time() - began
        return spent

    run_on(seconds)
    return network, run_on


def quality() -> None:
    head("Overlay", "Link", "Neighbours", "Recall", "Precision", "Age (ms)", "Up (kB/s)", "Most (kB/s)")
    for name, values in (("lan", {}), ("dsl-2008", {"link": "dsl-2008"}), ("total loss", {"packet_loss": 1})):
        for run in fc.compare_overlays(*OVERLAYS, peers=PEERS, settings={"link": "lan"} | values).runs:
            text = "{neighbours:.1f} | {recall:.3f} | {precision:.3f} | {update_age:.0f}".format_map(
                run.metrics
            )
            show(
                run.overlay,
                name,
                text,
                *(f"{run.metrics[key] / 1e3:.1f}" for key in ("bytes_up", "bytes_up_max")),
            )


def scaling() -> None:
    head("Peers", "Neighbours", "pSense, each (kB/s)", "Ratio", "The server (kB/s)", "Ratio")
    runs = fc.compare_overlays(
        "psense", "server", peers=(100, 300, 1000, 2000), settings={"link": "lan"}
    ).runs
    for psense, server in zip(runs[::2], runs[1::2], strict=True):
        each, central = psense.metrics["bytes_up"], server.metrics["server_bytes_up"]
        show(
            f"{psense.peers:,} | {psense.metrics['neighbours']:.1f}",
            f"{each / 1e3:.1f} | {each / runs[0].metrics['bytes_up']:.2f}",
            f"{central / 1e3:,.0f} | {central / runs[1].metrics['server_bytes_up']:.1f}",
        )


def bubbles() -> None:
    head("Peers", "Loss", "Estimate", "Sizes", "Pairs that met", "Standard error")
    links = {"none": {"packet_loss": 0}, "bad-wifi": {"link": "bad-wifi"}}
    for loss, peers in product(links, (100, PEERS)):
        network, _ = warmed("bubblestorm", peers, 40, **links[loss])
        meetings, figures = measure_rendezvous(network, 4000, poll_ms=3), network.metrics()
        sizes = "{bubble_population:.1f} | {bubble_unstored_size:.0f} and {bubble_stored_size:.0f}"
        show(f"{peers:,}", loss, sizes.format_map(figures), f"{meetings.share:.2%} | {meetings.error:.2%}")


def recovery() -> None:
    head("Fault", "pSense (s)", "BubbleStorm (s)")
    for name, values in (
        ("crash", {"crash_at": 30, "duration": 70}),
        ("partition", {"partition_at": 30, "duration": 100}),
    ):
        runs = fc.compare_overlays("psense", "bubblestorm", peers=PEERS, settings=values).runs
        show(name, *(run.recovery[name] for run in runs))


def simpy_rate() -> float:
    """Events per CPU second, when a thousand processes do nothing but wait."""
    world = simpy.Environment()

    def wait(phase: float) -> Iterator[simpy.Event]:
        yield world.timeout(phase)
        while True:
            yield world.timeout(1)

    for process in range(PEERS):
        world.process(wait(process / PEERS))
    began = time.process_time()
    world.run(until=SIMPY_EVENTS / PEERS)
    return SIMPY_EVENTS / (time.process_time() - began)


def speed() -> None:
    """All take turns, so that a slow spell of the machine slows all."""
    cases = [
        ("psense", PEERS),
        ("psense", 10 * PEERS),
        ("bubblestorm", PEERS),
        ("server", PEERS),
    ]
    networks = [warmed(overlay, peers, 20 if overlay == "bubblestorm" else 8) for overlay, peers in cases]
    sent = [int(network.net.counters[0].packets_sent) for network, _ in networks]
    rounds = [[*(run_on(2) / 2 for _, run_on in networks), simpy_rate()] for _ in range(ROUNDS)]
    *costs, theirs = (statistics.median(figures) for figures in zip(*rounds, strict=True))
    for (overlay, peers), (network, _), before, cost in zip(cases, networks, sent, costs, strict=True):
        ours = (network.net.counters[0].packets_sent - before) / (2 * ROUNDS) / cost
        job = f"{peers:,} peers over `{overlay}`: {amount(1 / cost)} times real time"
        figure(job, ours, "packets/s", "SimPy's timers", theirs)
    figure("A second of game time with 10,000 pSense peers", costs[1], "s", "With 1,000", costs[0])


def live() -> None:
    for run in fc.compare_overlays(*OVERLAYS, peers=PEERS, workload="bots", live=True).runs:
        figure(
            f"A match of 1,000 ships over `{run.overlay}`",
            run.game_seconds / run.sim_seconds,
            "times real time",
        )
    settings = {"dead_reckoning": True}
    [run] = fc.compare_overlays("psense", peers=PEERS, workload="bots", live=True, settings=settings).runs
    figure(
        "The same over `psense`, with dead reckoning", run.game_seconds / run.sim_seconds, "times real time"
    )


def hits() -> None:
    """Means over five matches of 20 dragons, for two minutes on `regional` links."""
    head(
        "Overlay",
        "Authority",
        "Dead reckoning",
        "Disagreement",
        "Rejected",
        "Phantom",
        "Delay (ms)",
        "Up (B/s)",
    )
    for overlay, authority, dead_reckoning in product(OVERLAYS[:2], AUTHORITIES, (False, True)):
        if authority == "server" and overlay != "server":
            continue
        settings = {"overlay": overlay, "hit_authority": authority, "dead_reckoning": dead_reckoning}
        settings |= {"team_size": 10, "duration": 120}
        runs = [fc.play("dragon", "dragon", seed=seed, settings=settings).network for seed in range(5)]
        means = {key: statistics.mean(run[key] for run in runs) for key in runs[0]}
        shares = (f"{means[key]:.0%}" for key in ("hit_disagreement", "rejected_hits", "phantom_hits"))
        costs = "{hit_delay:.0f} | {combat_bytes_up:,.0f}".format_map(means)
        show(f"`{overlay}`", f"`{authority}`", "on" if dead_reckoning else "off", *shares, costs)


def memory() -> None:
    head("Minutes of live dragons over pSense", "Peak memory (MB)", "Times real time, as a command")
    command = f"-m fieldcraft net --overlay psense --peers {PEERS} --workload bots --live --duration".split()
    run_alone(*command, "1")  # compiles, if need be
    for minutes in (1, 100):
        seconds, megabytes = run_alone(*command, str(60 * minutes))
        show(minutes, f"{megabytes:.0f}", amount(60 * minutes / seconds))


if __name__ == "__main__":
    # Memory comes first, while this process is still small.
    run_parts(memory, quality, scaling, bubbles, recovery, speed, live, hits)
