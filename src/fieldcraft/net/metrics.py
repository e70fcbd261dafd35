"""From running totals to the figures that are reported."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Ints, as_dicts, columns
from fieldcraft.net.state import DOWNLINK, OUTBOX, SECOND, Net
from fieldcraft.net.survey import Survey

_TRAFFIC = ("bytes_up", "bytes_down", "chat_bytes_up", "time_up")


@dataclass(frozen=True, eq=False)
class Reading:
    """The totals at one moment. Figures describe the time between two readings."""

    seconds: float
    counts: dict[str, Any]
    traffic: dict[str, NDArray[Any]]  # for each host


def read(net: Net, survey: Survey) -> Reading:
    [sums], [ledger] = as_dicts(survey.sums), as_dicts(net.ledger)
    traffic = {name: columns(net.hosts)[name].copy() for name in _TRAFFIC}
    return Reading(int(net.clock[0].now) / SECOND, sums | ledger, traffic)


def quality(start: Reading, end: Reading, radius: float) -> dict[str, float]:
    """How well peers knew their neighbours. With nothing to find or nothing believed, a share is 1."""
    sums = {name: total - start.counts[name] for name, total in end.counts.items()}
    return {
        "neighbours": _ratio(sums["neighbours"], sums["observations"]),
        "recall": _ratio(sums["matches"], sums["neighbours"], 1),
        "precision": _ratio(sums["matches"], sums["beliefs"], 1),
        "position_error": _ratio(sums["error"] / radius, sums["matches"]),
        "update_age": _ratio(sums["age"], sums["matches"]),
        "discovery_time": _ratio(sums["discovery_time"], sums["discoveries"]),
        "never_found": _ratio(sums["misses"], sums["misses"] + sums["discoveries"]),
        "chat_reach": min(_ratio(sums["chats_heard"], sums["chats_meant"], 1), 1.0),
    }


def bandwidth(start: Reading, end: Reading) -> dict[str, float]:
    """Bytes a second, with headers, over the time that each peer was up."""
    used = {name: totals - start.traffic[name] for name, totals in end.traffic.items()}
    seconds = used.pop("time_up")[:-1] / SECOND
    # Someone who only joins and leaves has a burst, not a rate.
    stayed = seconds >= min(1.0, end.seconds - start.seconds) if seconds.any() else seconds > 0
    figures = {}
    for name, amounts in used.items():
        figures[name] = _ratio(amounts[:-1].sum(), seconds.sum())
        figures[f"server_{name}"] = _ratio(amounts[-1], end.seconds - start.seconds)
        if not name.startswith("chat"):
            rates = amounts[:-1][stayed] / seconds[stayed] if stayed.any() else np.zeros(1)
            figures |= {f"{name}_p95": float(np.quantile(rates, 0.95)), f"{name}_max": float(rates.max())}
    return figures


def accounts(net: Net) -> dict[str, float]:
    """What became of every packet since the start. Those in flight are counted, not deduced."""
    [ledger] = as_dicts(net.ledger)
    stages = columns(net.packets)["stage"][: net.clock[0].packets_used]
    ledger["packets_in_flight"] = np.count_nonzero((stages >= OUTBOX) & (stages <= DOWNLINK))
    return {name: int(count) for name, count in ledger.items() if not name.startswith("chats")}


def count_components(net: Net, starts: Ints, ends: Ints) -> int:
    """Into how many pieces the peers that are up fall, by those of the overlay's edges that work."""
    hosts = columns(net.hosts)
    is_up, is_cut_off = hosts["is_up"], hosts["is_cut_off"]
    works = is_up[starts] & is_up[ends] & (is_cut_off[starts] == is_cut_off[ends])
    starts, ends = starts[works], ends[works]
    roots = np.arange(len(hosts))
    while (apart := roots[starts] != roots[ends]).any():
        # Hang each root under the least root beside it, then shorten the chains.
        ones, others = roots[starts[apart]], roots[ends[apart]]
        np.minimum.at(roots, np.maximum(ones, others), np.minimum(ones, others))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return len(np.unique(roots[:-1][is_up[:-1]]))


def _ratio(part: float, whole: float, otherwise: float = 0) -> float:
    return float(part / whole if whole else otherwise)
