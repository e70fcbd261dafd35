"""Choose a typical win, loss and draw of each case, and record them as replays for the report to link to."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.plan.model import RunPlan
from fieldcraft.lab.replays import record_rebuilt
from fieldcraft.lab.stats.findings import Findings
from fieldcraft.lab.stats.summary_text import describe_match
from fieldcraft.lab.store.rebuild import TrustedCode, rebuild_from
from fieldcraft.lab.store.run_folder import REPORT_FILE, StoredRun
from fieldcraft.maps.level import Level
from fieldcraft.replay.file import Replay

_MATCHES_SEARCHED = 5000  # from the start of a run
_MAX_REPLAYS = 6
_MAX_BOT_TICKS = 200_000  # recording a match of this size takes about a second; larger ones are not recorded
_OUTCOMES = ("win", "loss", "draw")


@dataclass(frozen=True)
class TypicalMatch:
    """A match that the report offers to watch."""

    case: int  # the number of its case
    title: str  # such as "A typical win for rusher"
    summary: str  # who won, how and when
    number: int  # its number in the run
    link: str | None  # the replay's address, relative to the report; None if it was not recorded


def record_typical_matches(
    run: StoredRun,
    findings: Findings,
    page: Path,
    *,
    hide_source: bool,
    load_map: Callable[[int], Level | None] | None = None,
    trusted: TrustedCode | None = None,
) -> list[TypicalMatch]:
    """Save the replays in a folder beside the report `page`. `load_map` gives each map by its number.

    `trusted` holds the user's Python code that has just played the run. No other Python code is executed.
    """
    folder = page.with_name("replays" if page.name == REPORT_FILE else f"{page.stem}-replays")
    load_map = lru_cache(maxsize=1)(load_map or run.level)

    def record(number: int) -> Replay:
        return record_rebuilt(
            rebuild_from(run, number, trusted or TrustedCode(), load_map), hide_source=hide_source
        )

    matches = []
    for index, (name, title, number) in enumerate(_choose(run, findings)):
        slot, (result, *_) = run.record(number)
        file = folder / f"{name}.html"
        is_wanted = index < _MAX_REPLAYS and result.bot_ticks <= _MAX_BOT_TICKS
        is_saved = _ensure_replay(file, result, hide_source, partial(record, number) if is_wanted else None)
        where = f" On {run.plan.maps[slot.map]}." if run.plan.maps[1:] else ""
        summary = describe_match([run.plan.names[bot] for bot in slot.bots], result) + where
        link = quote(f"{folder.name}/{file.name}", errors="replace") if is_saved else None
        matches.append(TypicalMatch(slot.case, title, summary, number, link))
    return matches


def _ensure_replay(file: Path, result: MatchResult, hide: bool, record: Callable[[], Replay] | None) -> bool:
    """Keep or record the replay, and return whether `file` now holds it. Failing to record is no error."""
    if is_file(file):
        try:
            earlier = Replay.load(file)
        except InputError:
            return False  # the file is not a replay, so leave it alone
        if (earlier.result.digest, earlier.hides_source) == (result.digest, hide):
            return True
        if hide and not earlier.hides_source:
            file.unlink()  # it shows the source, so it goes even if it cannot be replaced
    with suppress(InputError, OSError):
        if record:
            replay = record()
            file.parent.mkdir(exist_ok=True)
            replay.save(file)
            return True
    return False


def _choose(run: StoredRun, findings: Findings) -> Iterator[tuple[str, str, int]]:
    """The file name, title and number of the match of median length, for each case and outcome."""
    plan = run.plan
    if plan.kind == "match":
        yield "match", "The match", 0
        return
    bot = _featured_bot(plan, findings)
    lengths = defaultdict[tuple[int, int], list[tuple[int, int]]](list)
    for number, (slot, (result, offenders, _)) in enumerate(islice(run.records(), _MATCHES_SEARCHED)):
        if bot in slot.bots and not offenders:
            outcome = (
                "draw" if result.winner is None else "win" if slot.bots[result.winner] == bot else "loss"
            )
            lengths[slot.case, _OUTCOMES.index(outcome)].append((result.ticks, number))
    for (case, index), found in sorted(lengths.items()):
        _, number = sorted(found)[len(found) // 2]
        name = f"case-{case + 1}-" * (len(plan.cases) > 1) + f"typical-{_OUTCOMES[index]}"
        yield name, f"A typical {_OUTCOMES[index]} for {plan.names[bot]}", number


def _featured_bot(plan: RunPlan, findings: Findings) -> int:
    """The bot whose wins and losses are shown: the challenger, the first of two bots, or else the best."""
    if plan.challenger is not None:
        return plan.challenger
    ranking = findings.cases[0].ranking
    return plan.names.index(ranking[0].name) if len(ranking) > 2 else plan.cases[0].lineups[0][0]
