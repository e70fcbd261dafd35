"""The label, unit and precision of each of a network's metrics, for every table that shows them."""

from collections.abc import Iterable
from typing import NamedTuple

TOTAL_UPLOAD = "total_bytes_up"  # the key of the mean upload of a player plus its share of the server's

_KILO = 1e-3


class MetricFormat(NamedTuple):
    key: str
    label: str
    decimals: int = 0  # at most
    scale: float = 1.0
    needs: str | None = None  # tables show the metric only if the metric with this key is above 0 in some run


def _unless_zero(key: str, label: str, decimals: int = 0, scale: float = 1.0) -> MetricFormat:
    return MetricFormat(key, label, decimals, scale, needs=key)


METRIC_FORMATS = (
    MetricFormat("neighbours", "Neighbours", 1),
    MetricFormat("recall", "Recall", 3),
    MetricFormat("precision", "Precision", 3),
    MetricFormat("position_error", "Position error (% of V)", 1, 100),
    MetricFormat("update_age", "Age of updates (ms)"),
    MetricFormat("update_rate", "Updates per player and second", 2),
    MetricFormat("discovery_time", "Time to find a neighbour (ms)"),
    MetricFormat("never_found", "Neighbours never found (%)", 1, 100),
    MetricFormat("components", "Components at the end"),
    MetricFormat("bytes_up", "Up, mean (kB/s)", 2, _KILO),
    MetricFormat("bytes_up_p95", "Up, 95th percentile (kB/s)", 2, _KILO),
    MetricFormat("bytes_up_max", "Up, most (kB/s)", 2, _KILO),
    MetricFormat("bytes_down", "Down, mean (kB/s)", 2, _KILO),
    MetricFormat("bytes_down_p95", "Down, 95th percentile (kB/s)", 2, _KILO),
    MetricFormat("bytes_down_max", "Down, most (kB/s)", 2, _KILO),
    _unless_zero("server_bytes_up", "Server up (kB/s)", 1, _KILO),
    _unless_zero("server_bytes_down", "Server down (kB/s)", 1, _KILO),
    MetricFormat(TOTAL_UPLOAD, "Up in all, per player (kB/s)", 2, _KILO, needs="server_bytes_up"),
    _unless_zero("combat_bytes_up", "Of a player's up, shots and verdicts (kB/s)", 2, _KILO),
    _unless_zero("server_combat_bytes_up", "Of the server's up, shots and verdicts (kB/s)", 1, _KILO),
    _unless_zero("chat_bytes_up", "Chat up, mean (kB/s)", 2, _KILO),
    _unless_zero("server_chat_bytes_up", "Server's chat up (kB/s)", 1, _KILO),
    MetricFormat("chat_reach", "Chat heard (%)", 1, 100, needs="chat_bytes_up"),
    MetricFormat("packets_sent", "Packets sent"),
    _unless_zero("dropped_uplink", "Dropped by a full uplink"),
    _unless_zero("dropped_loss", "Lost on the way"),
    _unless_zero("dropped_partition", "Stopped by the partition"),
    _unless_zero("dropped_downlink", "Dropped by a full downlink"),
    _unless_zero("dropped_offline", "Sent to a peer that was gone"),
    _unless_zero("dropped_no_room", "Dropped by the simulator"),
    _unless_zero("updates_capped", "Updates held back by a cap"),
    _unless_zero("crowded_out", "Entries crowded out"),
    _unless_zero("bubble_population", "Peers, as gossip has it"),
    MetricFormat("kill_rate", "Kills per player and minute", 2),
    MetricFormat("hit_rate", "Shots that hit (%)", 1, 100),
    MetricFormat("steady_hit_rate", "Shots that hit after the warm-up (%)", 1, 100),
    MetricFormat("hit_disagreement", "Hits on which peers disagree (%)", 1, 100),
    MetricFormat("rejected_hits", "Shooter's hits that did no damage (%)", 1, 100),
    MetricFormat("phantom_hits", "Damage that the target saw miss (%)", 1, 100),
    MetricFormat("hit_delay", "Time from a hit to its damage (ms)"),
)

_FORMATS = {metric.key: metric for metric in METRIC_FORMATS}
_NOT_IN_TABLES = (
    "packets_delivered",
    "packets_in_flight",
    "bubble_degree",
    "bubble_stored_size",
    "bubble_unstored_size",
)
_OWN_METRIC_DECIMALS = 4


def metric_format(key: str) -> MetricFormat:
    """How a metric is shown. An overlay's own metric is labelled with its key."""
    return _FORMATS.get(key) or MetricFormat(key, key, _OWN_METRIC_DECIMALS)


def metric_formats(keys: Iterable[str]) -> list[MetricFormat]:
    """The formats of those `keys` that tables show: the known ones in order, then the overlays' own."""
    given = dict.fromkeys(keys)
    return [metric_format(key) for key in _FORMATS | given if key in given and key not in _NOT_IN_TABLES]
