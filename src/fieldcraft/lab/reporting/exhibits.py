"""A typical win, loss and draw of each case, recorded beside the report that links to them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file
from fieldcraft.games.protocol import MatchResult
from fieldcraft.lab.analysis.findings import Findings
from fieldcraft.lab.analysis.sentences import of_match
from fieldcraft.lab.planning.plan import Plan
from fieldcraft.lab.replays import record_again
from fieldcraft.lab.runs.rebuilding import Trusted, rebuild
from fieldcraft.lab.runs.records import Record
from fieldcraft.lab.runs.store import REPORT, StoredRun
from fieldcraft.maps.level import Level
from fieldcraft.replay.file import Replay

_MATCHES_SEARCHED = 5000  # from the start of a run
_MOST_FILES = 6
_MOST_BOT_TICKS = 200_000  # of a match that is recorded unasked: it takes about a second
_OUTCOMES = ("win", "loss", "draw")


@dataclass(frozen=True)
class Exhibit:
    case: int
    title: str
    story: str
    number: int  # of the match
    link: str | None  # from the report; None if it has not been recorded


class _Choice(NamedTuple):
    name: str  # of its file
    title: str
    number: int
    record: Record


def exhibit(
    run: StoredRun,
    findings: Findings,
    page: Path,
    *,
    hide_source: bool,
    atlas: Callable[[int], Level | None] | None = None,
    trusted: Trusted | None = None,
) -> list[Exhibit]:
    """`trusted` is the Python that has just played the run. Without it, none is run."""
    folder = page.with_name("replays" if page.name == REPORT else f"{page.stem}-replays")
    atlas, exhibits = lru_cache(maxsize=1)(atlas or run.level), []

    def record(number: int) -> Replay:
        match = rebuild(run, number, trusted or Trusted(), atlas)
        return record_again(match, hide_source=hide_source)

    for place, (name, title, number, (slot, (result, *_))) in enumerate(_choose(run, findings)):
        file = folder / f"{name}.html"
        is_wanted = place < _MOST_FILES and result.bot_ticks <= _MOST_BOT_TICKS
        is_there = _provide(file, result, hide_source, partial(record, number) if is_wanted else None)
        ground = f" On {run.plan.maps[slot.map]}." if run.plan.maps[1:] else ""
        story = of_match([run.plan.names[bot] for bot in slot.bots], result) + ground
        link = quote(f"{folder.name}/{file.name}", errors="replace") if is_there else None
        exhibits.append(Exhibit(slot.case, title, story, number, link))
    return exhibits


def _provide(file: Path, result: MatchResult, hide_source: bool, record: Callable[[], Replay] | None) -> bool:
    """Whether the replay is now there. A report is still written if its matches cannot be played again."""
    if is_file(file):
        try:
            earlier = Replay.load(file)
        except InputError:
            return False  # it is not ours to overwrite
        if (earlier.result.digest, earlier.hides_source) == (result.digest, hide_source):
            return True
        if hide_source and not earlier.hides_source:
            file.unlink()  # whether or not it can be replaced
    with suppress(InputError, OSError):
        if record:
            replay = record()
            file.parent.mkdir(exist_ok=True)
            replay.save(file)
            return True
    return False


def _choose(run: StoredRun, findings: Findings) -> Iterator[_Choice]:
    """Of a bot's wins, the typical one is that of median length."""
    plan = run.plan
    if plan.kind == "match":
        yield _Choice("match", "The match", 0, run.record(0))
        return
    hero, lengths = _hero(plan, findings), dict[tuple[int, int], list[tuple[int, int]]]()
    for number, (slot, (result, offenders, _)) in enumerate(islice(run.records(), _MATCHES_SEARCHED)):
        if hero in slot.bots and not offenders:
            outcome = (
                "draw" if result.winner is None else "win" if slot.bots[result.winner] == hero else "loss"
            )
            lengths.setdefault((slot.case, _OUTCOMES.index(outcome)), []).append((result.ticks, number))
    for (case, place), found in sorted(lengths.items()):
        number, outcome = sorted(found)[len(found) // 2][1], _OUTCOMES[place]
        name = f"case-{case + 1}-" * (len(plan.cases) > 1) + f"typical-{outcome}"
        yield _Choice(name, f"A typical {outcome} for {plan.names[hero]}", number, run.record(number))


def _hero(plan: Plan, findings: Findings) -> int:
    """The bot whose wins and losses they are: the one under test, or else the best."""
    if plan.challenger is not None:
        return plan.challenger
    ranking = findings.cases[0].ranking
    return plan.names.index(ranking[0].name) if len(ranking) > 2 else plan.cases[0].lineups[0][0]
