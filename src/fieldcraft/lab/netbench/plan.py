"""The plan of a comparison of overlays: which overlay runs with which settings, on which workload."""

import hashlib
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, Field, model_validator

from fieldcraft.brains.bot import Bot, split_name
from fieldcraft.core.errors import InputError, suggest, whole_number
from fieldcraft.core.files import is_file
from fieldcraft.core.user_code import hash_of
from fieldcraft.games.registry import BotLike, split_python_source
from fieldcraft.lab import VERSION
from fieldcraft.lab.netbench.bots import DEFAULT_BOTS, arrange_teams
from fieldcraft.lab.netbench.trace import Trace, read_trace, refuse_if_too_long
from fieldcraft.lab.netbench.workload import (
    MAX_PEERS,
    MOBILITY_MODELS,
    TICK_MS,
    BenchmarkSettings,
    benchmark_settings,
)
from fieldcraft.lab.plan.entrants import describe_bot, describe_class, describe_overlay
from fieldcraft.lab.plan.model import Entrant, PythonClassRef
from fieldcraft.lab.plan.study_file import check_case_count, sweep_axes, sweep_points
from fieldcraft.net.latency_matrix import LatencyMatrix
from fieldcraft.net.overlays.peer import Peer
from fieldcraft.net.overlays.protocol import OverlayFactory
from fieldcraft.net.overlays.python_overlay import PythonOverlay
from fieldcraft.net.overlays.registry import find_overlay, settings_for
from fieldcraft.net.settings import OWN_PREFIX, NetworkSettings

OverlayLike: TypeAlias = str | type[Peer]
Values: TypeAlias = dict[str, Any]  # settings, by name

DEFAULT_OVERLAYS = ("server", "psense", "bubblestorm")
WORKLOADS = (*MOBILITY_MODELS, "bots")

# The settings that trade bandwidth for quality. Sweeping them draws an overlay's curve. Sweeping any other
# setting for all overlays changes the conditions, and overlays are compared under each condition in turn.
CURVE_SETTINGS = frozenset(
    {
        "network_round",
        "update_threshold",
        "heartbeat",
        "byte_cap",
        "max_contacts",
        "uplink",
        "downlink",
        "server_bandwidth",
    }
    | {"psense_hops", "bubble_degree", "bubble_certainty", "bubble_period"}
)

_DEFAULT_PEERS = 100
_DEFAULT_SECONDS = 60.0
_SAME_FOR_ALL = ("duration", "network_warm_up")
_MATRIX = "latency_matrix"  # a plan stores this setting as a name and a hash, not as megabytes of figures
_NOT_SETTINGS = {"overlay": "--overlay", "peers": "--peers", "seed": "--seeds", "seeds": "--seeds"}


class Configuration(BaseModel, frozen=True):
    """One overlay with one number of peers and one value of each setting. It runs once for each seed."""

    overlay: str  # its name in the results
    peers: int = Field(ge=1)
    condition: Values  # the swept settings under which it meets the other overlays
    tuning: Values  # the swept settings that place it on the overlay's curve
    own: Values  # the settings that are fixed for this overlay alone
    settings: Values  # all of them, so that a new default cannot alter a stored comparison
    files: dict[str, str] = {}  # by setting, the SHA-256 of the figures in the file that it names
    python_overlay: PythonClassRef | None = None  # None unless the overlay is the user's Python

    @property
    def varied(self) -> Values:
        """The settings in which it may differ from other configurations."""
        return self.condition | self.own | self.tuning


class OverlayPlan(BaseModel, frozen=True):
    """All that determines a comparison but its number of seeds. It is stored, so its fields are permanent."""

    workload: str  # its name, the trace's file name, or "live bots"
    trace_sha256: str | None = None
    bots: tuple[Entrant, ...] = ()
    seed: int  # the first
    settings: Values  # those that were given for all overlays
    configurations: tuple[Configuration, ...]  # ordered by peers, condition, overlay and tuning
    fieldcraft: str  # the version that began it
    rules_version: int | None = None  # of the bots' game

    @property
    def common_settings(self) -> BenchmarkSettings:
        """The network's and the workload's settings, before any sweep, and with no latency matrix."""
        return _known_settings(self.settings)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.configurations:
            raise ValueError("it has nothing to run")
        return self


class Setup(NamedTuple):
    """What a configuration needs in order to run."""

    overlay: OverlayLike
    factory: OverlayFactory
    values: Values  # the settings that were given, with the duration
    parsed: BenchmarkSettings
    ticks: int  # at most: a trace, or a match, may end sooner


@dataclass(frozen=True)
class LoadedOverlayPlan:
    """A plan with the code and the data that it names."""

    plan: OverlayPlan
    common_settings: BenchmarkSettings  # the plan's, with the latency matrix
    setups: Sequence[Setup]  # for each configuration
    workload: str  # as it was given
    bots: Sequence[BotLike]
    live: bool
    traces: Mapping[float | None, Trace]  # the trace file, read with each value of `vision`


def load_plan(
    overlays: Sequence[OverlayLike],
    *,
    peers: int | Sequence[int] | None,
    workload: str,
    bots: Sequence[BotLike],
    live: bool,
    seed: int,
    settings: Mapping[str, object],
    sweep: Mapping[str, object],
) -> LoadedOverlayPlan:
    """Check the arguments of `compare_overlays`, so that no mistake in them shows only after a long wait."""
    overlays = overlays or ((str(settings["overlay"]),) if "overlay" in settings else DEFAULT_OVERLAYS)
    found = _find_overlays(overlays)
    counts = _populations(peers, workload)
    if (bots or live) and workload != "bots":
        raise InputError(
            f"The workload '{workload}' has no bots to choose or to play live. Use the workload bots."
        )
    common, own = _split_by_overlay(settings, list(found))
    swept, own_swept = _split_by_overlay(sweep, list(found))
    _check_variation(swept, own, own_swept, live)
    variants = list(_variants(swept, own, own_swept))
    check_case_count(len(counts) * len(variants))

    bots = (bots or DEFAULT_BOTS) if workload == "bots" else ()
    traces: dict[float | None, Trace] = {}
    matrices: dict[str, LatencyMatrix | None] = {}
    configurations, setups, rules_version = [], [], None
    for size in counts:
        for name, condition, tuning in variants:
            overlay, factory = found[name]
            fixed = {key: value for key, value in own[name].items() if key not in tuning}
            values = settings_for(factory, common | condition, (other for _, other in found.values()))
            values |= settings_for(factory, fixed | tuning)
            setup = _setup(overlay, factory, _with_matrix_read(values, matrices), workload)
            if bots:
                matchup = arrange_teams(bots, size, game_settings(setup, live))
                bots, rules_version = matchup.bots, matchup.game.rules_version
            if bots and not live:
                refuse_if_too_long(size, setup.ticks)
                if rules := (fixed | tuning).keys() & game_settings(setup, live):
                    raise _other_workload(min(rules), name)
            if workload not in WORKLOADS:
                if (vision := setup.parsed.vision) not in traces:
                    traces[vision] = read_trace(Path(workload), vision)
                size = len(traces[vision].population)  # a trace has its own players
            setups.append(setup)
            configurations.append(_describe(name, size, condition, tuning, fixed, setup))
    plan = OverlayPlan(
        workload="live bots" if live else Path(workload).name,
        trace_sha256=hash_of(Path(workload)) if traces else None,
        bots=tuple(describe_bot(bot) for bot in bots if isinstance(bot, Bot)),
        seed=whole_number("seed", seed, least=0),
        settings={
            key: Path(str(value)).name if key == _MATRIX and value else value for key, value in common.items()
        },
        configurations=tuple(configurations),
        fieldcraft=VERSION,
        rules_version=rules_version,
    )
    matrix = setups[0].parsed.latency_matrix if common.get(_MATRIX) else None
    common_settings = plan.common_settings.model_copy(update={_MATRIX: matrix})
    return LoadedOverlayPlan(plan, common_settings, setups, workload, bots, live, traces)


def game_settings(setup: Setup, live: bool) -> Values:
    """The settings of the bots' match. Unless they play `live`, it has no network."""
    if live:  # a class has no name, so its match is started with its factory in place of `ideal`
        return setup.values | {"overlay": setup.overlay if isinstance(setup.overlay, str) else "ideal"}
    rules = (name for name in setup.values if name not in NetworkSettings.model_fields)
    return {name: setup.values[name] for name in rules if not name.startswith(OWN_PREFIX)}


def settings_of(configuration: Configuration) -> BenchmarkSettings:
    """The network's and the workload's settings in a configuration, which may be a stored one."""
    return _known_settings(configuration.settings)


def _known_settings(values: Values) -> BenchmarkSettings:
    names = BenchmarkSettings.model_fields.keys() - {_MATRIX}
    return BenchmarkSettings.parse({name: values[name] for name in values if name in names})


def _with_matrix_read(values: Values, matrices: dict[str, LatencyMatrix | None]) -> Values:
    """Replace the name of a latency matrix by its figures. With `matrices`, each file is read once."""
    if not values.get(_MATRIX):
        return values
    source = {name: values[name] for name in (_MATRIX, "latency_unit") if name in values}
    if repr(source) not in matrices:
        matrices[repr(source)] = NetworkSettings.parse(source).latency_matrix
    return values | {_MATRIX: matrices[repr(source)]}


def _setup(overlay: OverlayLike, factory: OverlayFactory, values: Values, workload: str) -> Setup:
    parsed = benchmark_settings(values, workload)
    ticks = math.ceil((parsed.duration or _DEFAULT_SECONDS) * 1000 / TICK_MS - 1e-9)
    return Setup(overlay, factory, values | {"duration": ticks * TICK_MS / 1000}, parsed, ticks)


def _describe(
    name: str, peers: int, condition: Values, tuning: Values, own: Values, setup: Setup
) -> Configuration:
    overlay = setup.overlay
    matrix = setup.parsed.latency_matrix
    settings = setup.values | setup.parsed.model_dump(mode="json", exclude={_MATRIX})
    settings[_MATRIX] = matrix and matrix.name
    return Configuration(
        overlay=name,
        peers=peers,
        condition=condition,
        tuning=tuning,
        own=own,
        settings=settings | ({"overlay": overlay} if isinstance(overlay, str) else {}),
        files={_MATRIX: hashlib.sha256(matrix.pairs).hexdigest()} if matrix else {},
        python_overlay=describe_overlay(overlay) if isinstance(overlay, str) else describe_class(overlay),
    )


def _find_overlays(overlays: Sequence[OverlayLike]) -> dict[str, tuple[OverlayLike, OverlayFactory]]:
    """Each overlay and its factory, by the name that the results give it."""
    found: dict[str, tuple[OverlayLike, OverlayFactory]] = {}
    for overlay in overlays:
        entry: tuple[OverlayLike, OverlayFactory]
        if isinstance(overlay, type) and issubclass(overlay, Peer):
            name = overlay.__name__
            entry = overlay, partial(PythonOverlay, overlay)
        else:
            python = split_python_source(str(overlay))
            alias, source = (
                (None, str(overlay)) if python and is_file(python[0]) else split_name(str(overlay))
            )
            name = alias or Path(source).name
            entry = source, find_overlay(NetworkSettings.parse({"overlay": source}).overlay)
        if name in found:
            raise InputError(
                f"Two of the overlays are called {name}. Drop one, or name it as in other={name}."
            )
        found[name] = entry
    return found


def _populations(peers: int | Sequence[int] | None, workload: str) -> list[int]:
    if workload not in WORKLOADS:
        if not is_file(Path(workload)):
            raise InputError(
                f"There is no workload or trace file '{workload}'.{suggest(workload, WORKLOADS)}"
            )
        if peers is not None:
            raise InputError("A trace has its own players. Give no number of peers with it.")
    given = [_DEFAULT_PEERS] if peers is None else peers if isinstance(peers, Iterable) else [peers]
    counts = sorted({whole_number("peers", size, least=1) for size in given})
    if not counts or counts[-1] > MAX_PEERS:
        raise InputError(f"Give a number of peers from 1 to the limit of {MAX_PEERS:,}.")
    return counts


def _split_by_overlay(values: Mapping[str, object], names: list[str]) -> tuple[Values, dict[str, Values]]:
    """The values for all overlays, and those for each alone: `{"server.x": 1}` or `{"server": {"x": 1}}`."""
    common: Values = {}
    own: dict[str, Values] = {name: {} for name in names}
    for key, value in values.items():
        prefix, _, setting = str(key).rpartition(".")
        if isinstance(value, Mapping) and _overlays_called(key, names):
            own[_overlay_called(key, names)] |= {inner: _plain(item) for inner, item in value.items()}
        elif isinstance(value, Mapping) and key not in BenchmarkSettings.model_fields:
            _overlay_called(key, names)
        elif prefix:
            own[_overlay_called(prefix, names)][setting] = _plain(value)
        else:
            common[key] = _plain(value)
    return common, own


def _overlays_called(word: str, names: list[str]) -> list[str]:
    """A Python overlay also answers to its file's stem and to its class. Flags turn - into _."""
    if word in names:
        return [word]
    spellings = {name: (name, Path(name).stem, name.rpartition(":")[2]) for name in names}
    plain = str(word).replace("-", "_")
    return [name for name in names if plain in (text.replace("-", "_") for text in spellings[name])]


def _overlay_called(word: str, names: list[str]) -> str:
    match _overlays_called(word, names):
        case [name]:
            return name
        case []:
            cause = f"There are settings for '{word}', which is not among the overlays."
            raise InputError(cause + suggest(str(word), names))
        case several:
            raise InputError(f"'{word}' could be any of the overlays {', '.join(several)}. Name one in full.")


def _plain(value: object) -> object:
    """A value as JSON holds it, so that it equals its stored copy."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _check_variation(swept: Values, own: dict[str, Values], own_swept: dict[str, Values], live: bool) -> None:
    """Refuse whatever would keep the overlays from meeting the same workload under the same conditions."""
    alone = [(overlay, name) for overlay in own for name in own[overlay] | own_swept[overlay]]
    for name in (*swept, *(name for _, name in alone)):
        if name in _NOT_SETTINGS:
            raise InputError(f"'{name}' is not varied as a setting. Use {_NOT_SETTINGS[name]}.")
    for overlay, name in alone:
        shapes_workload = name in BenchmarkSettings.model_fields and name not in NetworkSettings.model_fields
        if name in _SAME_FOR_ALL or (shapes_workload and not live):
            raise _other_workload(name, overlay)
        if name in swept and name not in CURVE_SETTINGS:
            raise InputError(
                f"{name} is swept for all overlays, so it cannot also be set for {overlay} alone."
            )


def _other_workload(setting: str, overlay: str) -> InputError:
    return InputError(f"All overlays get the same workload, so {setting} cannot be set for {overlay} alone.")


def _variants(
    swept: Values, own: dict[str, Values], own_swept: dict[str, Values]
) -> Iterator[tuple[str, Values, Values]]:
    """Each overlay's name, with each condition and each of its tunings. Its own values replace a sweep."""
    for condition in _combinations({name: swept[name] for name in swept if name not in CURVE_SETTINGS}):
        for overlay, fixed in own.items():
            axes = {name: swept[name] for name in swept if name in CURVE_SETTINGS and name not in fixed}
            yield from ((overlay, condition, tuning) for tuning in _combinations(axes | own_swept[overlay]))


def _combinations(axes: Values) -> list[Values]:
    return [{name: value for (_, name), value in point.items()} for point in sweep_points(sweep_axes(axes))]
