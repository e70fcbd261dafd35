"""How each figure of a run is named and shown, in the terminal and in the report alike."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldcraft.lab.overlays.running import OverlayRun


class Figure(NamedTuple):
    key: str
    label: str
    form: str = ",.0f"
    scale: float = 1.0
    is_rare: bool = False  # it is shown only if some run has more than 0 of it


_KILO = 1e-3

FIGURES = (
    Figure("neighbours", "Neighbours", ".1f"),
    Figure("recall", "Recall", ".3f"),
    Figure("precision", "Precision", ".3f"),
    Figure("position_error", "Position error (% of V)", ".1f", 100),
    Figure("update_age", "Age of updates (ms)"),
    Figure("discovery_time", "Time to find a neighbour (ms)"),
    Figure("never_found", "Neighbours never found (%)", ".1f", 100),
    Figure("components", "Components at the end"),
    Figure("bytes_up", "Up, mean (kB/s)", ",.2f", _KILO),
    Figure("bytes_up_p95", "Up, 95th percentile (kB/s)", ",.2f", _KILO),
    Figure("bytes_up_max", "Up, most (kB/s)", ",.2f", _KILO),
    Figure("bytes_down", "Down, mean (kB/s)", ",.2f", _KILO),
    Figure("bytes_down_p95", "Down, 95th percentile (kB/s)", ",.2f", _KILO),
    Figure("bytes_down_max", "Down, most (kB/s)", ",.2f", _KILO),
    Figure("server_bytes_up", "Server up (kB/s)", ",.0f", _KILO, is_rare=True),
    Figure("server_bytes_down", "Server down (kB/s)", ",.0f", _KILO, is_rare=True),
    Figure("chat_bytes_up", "Chat up, mean (kB/s)", ",.2f", _KILO, is_rare=True),
    Figure("server_chat_bytes_up", "Server's chat up (kB/s)", ",.0f", _KILO, is_rare=True),
    Figure("chat_reach", "Chat heard (%)", ".1f", 100),
    Figure("packets_sent", "Packets sent"),
    Figure("dropped_uplink", "Dropped by a full uplink", is_rare=True),
    Figure("dropped_loss", "Lost on the way", is_rare=True),
    Figure("dropped_partition", "Stopped by the partition", is_rare=True),
    Figure("dropped_downlink", "Dropped by a full downlink", is_rare=True),
    Figure("dropped_offline", "Sent to a peer that was gone", is_rare=True),
    Figure("dropped_no_room", "Dropped by the simulator", is_rare=True),
    Figure("updates_capped", "Updates held back by a cap", is_rare=True),
    Figure("crowded_out", "Entries crowded out", is_rare=True),
    Figure("bubble_population", "Peers, as gossip has it", is_rare=True),
    Figure("kill_rate", "Kills per player and minute", ".2f"),
    Figure("hit_rate", "Shots that hit (%)", ".1f", 100),
)

_ABSENT = "-"
_OF_THE_FOUND = ("position_error", "update_age", "discovery_time")  # means over the neighbours believed in


def reading(run: OverlayRun, key: str) -> float | None:
    """None where there was nothing to measure, since an age of 0 would look like the best of all."""
    if key in _OF_THE_FOUND and not (run.metrics.get("recall") and run.metrics.get("neighbours")):
        return None
    return run.metrics.get(key)


def side_by_side(runs: Sequence[OverlayRun]) -> list[list[str]]:
    """A row for each figure: its label, and a cell for each run."""
    has_chat = any(run.metrics.get("chat_bytes_up") for run in runs)
    rows = []
    for figure in FIGURES:
        values = [reading(run, figure.key) for run in runs]
        is_shown = any(values) if figure.is_rare else any(value is not None for value in values)
        if is_shown and (has_chat or figure.key != "chat_reach"):
            cells = [
                _ABSENT if value is None else format(value * figure.scale, figure.form) for value in values
            ]
            rows.append([figure.label, *cells])
    for mishap in runs[0].recovery:
        times = [run.recovery[mishap] for run in runs]
        rows.append(
            [
                f"Recovery from the {mishap} (s)",
                *("not yet" if time is None else f"{time:g}" for time in times),
            ]
        )
    rows.append(
        ["Times real time", *(f"{run.game_seconds / max(run.sim_seconds, 1e-9):,.1f}" for run in runs)]
    )
    return rows


def by_population(runs: Sequence[OverlayRun]) -> dict[int, list[OverlayRun]]:
    return {
        peers: [run for run in runs if run.peers == peers]
        for peers in dict.fromkeys(run.peers for run in runs)
    }


def describe_span(runs: Sequence[OverlayRun], warm_up: float) -> str:
    """Runs differ in length where bots can win early."""
    lengths = sorted({run.game_seconds for run in runs})
    span = f"{lengths[0]:g} to {lengths[-1]:g} s" if lengths[1:] else f"{lengths[0]:g} s"
    if lengths[-1] <= warm_up:
        return f"{span}, all within the warm-up and so measured from a cold start"
    return f"{span}, measured after {warm_up:g} s" + " or, if shorter, from a cold start" * (
        lengths[0] <= warm_up
    )
