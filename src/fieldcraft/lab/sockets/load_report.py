"""The result of a load test: its figures, and what went wrong, in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from fieldcraft.core.report.rows import Rows, choose_rows, columns_to_rows
from fieldcraft.core.report.summary import Block, SummaryTable, as_html, as_text
from fieldcraft.lab.sockets.pacing import MAX_LATE_SHARE
from fieldcraft.net.sockets import replies
from fieldcraft.net.sockets.remote_server import (
    CLIENT_PREFIX,
    MAX_SENDS,
    MAX_SENDS_PER_BOT,
    RemoteServerOverlay,
)

Ending: TypeAlias = Literal["finished", "no_answer", "server_stopped", "undecodable", "too_slow"]

SERIES = (
    *("seconds", "players", "packets_sent", "packets_received", "late_ticks"),
    *("neighbours", "recall", "update_age"),
)

_NOTABLE_SILENCE = 2500  # milliseconds, which is longer than the longest round
_ABSENT = "-"
_REFUSALS = {
    replies.UNKNOWN_PLAYER: "named a player that is not one of the bots",
    replies.BAD_TIME: "had a sent_at that is negative or in the future",
    replies.BAD_LIFE: "had a negative life",
    replies.BAD_NUMBER: f"had a number that is not finite, or is beyond {replies.MAX_COORDINATE:,.0f}",
}
# Each row's label, its text, and the metric that must be above 0 for the figures to mean anything.
_ROWS = (
    ("Late ticks", "{late_ticks:,} of {ticks:,}", "ticks"),
    (
        "Lag of a tick (ms)",
        "{tick_lag_p99:,.1f} at the 99th percentile, {tick_lag_max:,.1f} at most",
        "ticks",
    ),
    ("CPU time of a tick (ms)", "{cpu_per_tick:,.1f}", "ticks"),
    ("Datagrams sent", "{packets_sent:,}, or {send_rate:,.0f} a second", "ticks"),
    ("Datagrams received", "{packets_received:,}, or {receive_rate:,.0f} a second", "ticks"),
    ("Up, per bot (B/s)", "{bytes_up:,.0f}, and {bytes_up_max:,.0f} at most", "ticks"),
    ("Down, per bot (B/s)", "{bytes_down:,.0f}, and {bytes_down_max:,.0f} at most", "ticks"),
    ("Replies not decoded", "{replies_undecodable:,}", "packets_received"),
    ("States refused", "{states_refused:,} of {states_received:,}", "states_received"),
    ("Bots left unanswered", "{bots_unanswered:,} from the start, {bots_abandoned:,} later", "ticks"),
    ("Longest silence (ms)", "{longest_silence:,}", "packets_received"),
    ("Neighbours", "{neighbours:.1f}", "ticks"),
    ("Recall", "{recall:.3f}", "neighbours"),
    ("Precision", "{precision:.3f}", "update_age"),
    ("Position error", "{position_error:.1%} of V", "update_age"),
    ("Age of what is seen (ms)", "{update_age:,.0f}", "update_age"),
    (
        "Age on arrival (ms)",
        "{arrival_age_median:,} median, {arrival_age_p99:,} at the 99th percentile",
        "update_age",
    ),
    ("Shots that hit", "{hit_rate:.1%}", "hit_rate"),
)


@dataclass(frozen=True)
class LoadTest:
    """The result of `run_load_test`. `str()` is the report that the command prints."""

    server: str  # the address, as it was given
    players: int  # the number of bots
    rate: float  # the updates that each was to send in a second
    seed: int  # of the match. Real packets vary, so it does not fix the result
    ending: Ending  # "finished", "no_answer", "server_stopped", "undecodable" or "too_slow"
    seconds: float  # how long it took by the wall clock
    game_seconds: float  # the time that was played, which is less if ticks were late
    problems: tuple[str, ...]  # what went wrong, in words; empty if nothing did
    metrics: Mapping[str, float]  # by key, such as "late_ticks"; docs/sockets.md lists the keys
    series: Mapping[str, Sequence[float]] = field(repr=False)  # "seconds", and figures for each second

    def rows(self, table: str = "metrics") -> Rows:
        """Flat rows for `pandas.DataFrame`: one for the "metrics", or one for each second of the "series"."""
        labels = {"server": self.server, "players": self.players, "rate": self.rate, "seed": self.seed}
        row = {**labels, "ending": self.ending, "game_seconds": self.game_seconds, **self.metrics}
        return choose_rows(table, {"metrics": lambda: [row], "series": lambda: columns_to_rows(self.series)})

    def __str__(self) -> str:
        return as_text(self._summary())

    def __repr__(self) -> str:
        return f"<LoadTest of {self.players:,} bots against {self.server}: {self.ending}>"

    def _repr_html_(self) -> str:
        return as_html(self._summary())

    def _summary(self) -> list[Block]:
        rows = [
            (label, text.format(**self.metrics) if self.metrics[key] else _ABSENT)
            for label, text, key in _ROWS
        ]
        rows += [
            (key, f"{value:,.4g}") for key, value in self.metrics.items() if key.startswith(CLIENT_PREFIX)
        ]
        title = (
            f"{self.players:,} bots against {self.server}, at a rate of {self.rate:g}: "
            f"{self.game_seconds:g} s played in {self.seconds:.1f} s"
        )
        table = SummaryTable(rows, has_header=False)
        return [title, "", table, "", *(self.problems or ["Nothing went wrong."])]


def find_problems(
    overlay: RemoteServerOverlay, ending: Ending, server: str, metrics: Mapping[str, float]
) -> Iterator[str]:
    """A few sentences on each thing that went wrong, the gravest first."""
    clients, counts = overlay.clients, overlay.clients.counts
    last_news, now = int(overlay.totals.heard_at.max()), overlay.now()
    stopped = f"The test ended at {now / 1000:g} s."
    closed = " Its host says that nothing listens on that port." * bool(counts.refused)
    if ending == "no_answer" and not counts.sent:
        yield f"The client sent nothing, so {server} could not answer. {stopped}"
    elif ending == "no_answer":
        cure = (
            closed
            or " Check the address, any firewall, and that it replies from the port that it listens on."
        )
        yield f"The server at {server} never answered.{cure} {stopped}"
    elif ending == "server_stopped":
        yield f"The server stopped answering at {last_news / 1000:.1f} s.{closed} {stopped}"
    elif ending == "undecodable":
        since = f" after {last_news / 1000:.1f} s" if last_news >= 0 else ""
        yield f"The server sent nothing that the client could use{since}. {stopped}"
    elif ending == "too_slow":
        yield f"This machine was too slow to finish in twice the duration. {stopped}"
    elif (silence := metrics["longest_silence"]) > _NOTABLE_SILENCE or counts.refused:
        yield (
            f"The server was silent for up to {silence / 1000:.1f} s, and last answered at "
            f"{last_news / 1000:.1f} s.{' Its port was closed for a time.' * bool(counts.refused)}"
        )

    if counts.undecodable:
        share = f"{counts.undecodable:,} of {counts.received:,}"
        yield f"{share} replies could not be decoded. {clients.first_undecodable}"
    for verdict, fault in _REFUSALS.items():
        if refused := int(overlay.totals.verdicts[verdict]):
            yield f"{refused:,} of the decoded states {fault}, and were ignored."
    if metrics["bots_unanswered"] and last_news >= 0:
        yield f"{metrics['bots_unanswered']:,} of the bots never got a reply that they could use."
    if metrics["bots_abandoned"]:
        yield f"The server stopped answering {metrics['bots_abandoned']:,} of the bots, but not the others."
    if counts.capped:
        limits = f"{MAX_SENDS_PER_BOT} for a bot and {MAX_SENDS:,} for all"
        yield f"{counts.capped:,} datagrams were not sent, since a tick's limits are {limits}."
    if counts.failed:
        yield f"The sockets reported {counts.failed:,} errors. The first was: {clients.first_failure}."
    if metrics["late_ticks"] >= MAX_LATE_SHARE * metrics["ticks"]:
        yield (
            f"{metrics['late_ticks']:,} of {metrics['ticks']:,} ticks were late. "
            "This machine did not keep up, so the load was lighter than asked for. "
            "Use fewer players, a lower rate or a quieter machine."
        )
