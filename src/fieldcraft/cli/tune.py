"""`fieldcraft tune`."""

import shlex
import textwrap
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.flags import ReadingFlags, SettingsFlags, expanding
from fieldcraft.cli.terminal import counted, say, say_json, say_table, working

if TYPE_CHECKING:
    from fieldcraft.lab.tuning.outcome import Tuning

Against = Annotated[
    list[str] | None,
    Option(
        "--against", metavar="BOT", help="An opponent; by default BOT and the game's baseline. Repeatable."
    ),
]
RuleLimit = Annotated[
    int | None, Option("--rules", metavar="N", help="Search lists of at most N rules, instead of the PARAMs.")
]
Blind = Annotated[bool, Option("--blind", help="With --rules, add no terrain senses or targets.")]
Budget = Annotated[
    int | None,
    Option(
        "--budget",
        metavar="MATCHES",
        help="For the search: 10,000, or 30,000 with --rules; less if matches are long.",
    ),
]
TuningMaps = Annotated[
    list[str] | None, Option("--map", metavar="MAP", help="Tune on this map, not generated ones. Repeatable.")
]
TestMaps = Annotated[
    list[str] | None, Option("--test-map", metavar="MAP", help="Judge the result on this map. Repeatable.")
]
Generate = Annotated[
    int | None, Option("--generate", metavar="N", help="Tune on N generated maps and judge on N others: 20.")
]
Pairs = Annotated[
    int | None,
    Option("--pairs", metavar="N", help="To judge by, for each map and opponent: 200, or 20 if generated."),
]
Out = Annotated[
    Path | None,
    Option("--out", metavar="FILE", help="The new bot; by default NAME-tuned.bot, in this folder."),
]


@expanding
def tune(
    bot: Annotated[str, Argument(metavar="BOT", help="A bot file, or a bundled bot's name.")],
    *,
    against: Against = None,
    rules: RuleLimit = None,
    blind: Blind = False,
    budget: Budget = None,
    out: Out = None,
    maps: TuningMaps = None,
    test_maps: TestMaps = None,
    generate: Generate = None,
    pairs: Pairs = None,
    seed: options.Seed = 0,
    game: options.Game = None,
    settings: SettingsFlags,
    reading: ReadingFlags,
    workers: Annotated[int | None, Option(metavar="N", help="Threads; by default one for each core.")] = None,
    json: options.Json = False,
) -> None:
    """Search a bot's PARAMs or rules, and test the result on unseen maps."""
    chosen, tuning_count = settings.gather(), len(maps or ())
    levels = reading.load([*(maps or ()), *(test_maps or ())])
    original, *opponents = options.load_bots([bot, *(against or ())], game)
    from fieldcraft.lab.tuning import outcome, tuner  # only now, so that bad input is refused quickly

    outcome.check_unused(out or _free_name(original.name))
    with working("Analysing the maps") as progress:
        result = tuner.tune(
            original,
            against=opponents,
            rules=rules,
            blind=blind,
            budget=budget,
            maps=levels[:tuning_count],
            generate=generate,
            test_maps=levels[tuning_count:],
            pairs=pairs,
            seed=seed,
            game=game,
            settings=chosen,
            workers=workers,
            progress=progress,
        )
    file = None if result.verdict == "unchanged" else out or _free_name(original.name)
    if file:
        result.save(file)
    if json:
        facts = {name: value for name, value in vars(result).items() if name not in ("bot", "original")}
        showings = [asdict(showing) for showing in result.showings]
        facts |= {"showings": showings, "source": result.bot.source, "file": file and str(file)}
        say_json({"summary": str(result)} | facts)
    else:
        ground = [word for name in test_maps or maps or () for word in ("--map", name)]
        ground = ground or ["--generate", str(len(result.test_maps))] * bool(result.test_maps)
        _report(result, file, [against[0] if against else bot, *ground, *(["--game", game] if game else [])])


def _free_name(name: str) -> Path:
    stem = f"{Path(name).name}-tuned"
    paths = (Path(f"{stem}-{number}.bot" if number > 1 else f"{stem}.bot") for number in count(1))
    return next(path for path in paths if not (path.exists() or path.is_symlink()))


def _report(result: "Tuning", file: Path | None, trial: list[str]) -> None:
    """`trial` is the rest of a `compare` command that would show the new bot's gain."""
    say(f"{result}\n")
    if file is None:
        say("Nothing was written. A larger --budget may find more.")
        return
    if result.changes:
        rows = ((name, f"{was:g}", f"{now:g}") for name, (was, now) in result.changes.items())
        say_table([("PARAM", "Before", "After"), *rows], right_from=1)
    else:
        say(textwrap.indent(result.bot.source.rstrip(), "  "))
    say()
    scores = ((each.opponent, f"{each.before:.1%}", f"{each.after:.1%}") for each in result.showings)
    say_table([("Score against", "Before", "After"), *scores], right_from=1)
    say()
    say_table(
        (stage, f"{matches:,} matches" + f" on {counted(len(maps), 'map')}" * bool(maps))
        for stage, matches, maps in (
            ("Search", result.search_matches, result.tuning_maps),
            ("Test", result.test_matches, result.test_maps),
        )
    )
    if result.verdict == "better":
        say(f"\nWrote {file}. Try: {shlex.join(['fieldcraft', 'compare', str(file), *trial])}")
    else:
        say(f"\nWrote {file}, but there is no reason to prefer it. A larger --budget may find more.")
