"""`fieldcraft tune`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import count
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import MapReaderFlags, SettingsFlags, expand_flag_groups
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_summary, print_text

if TYPE_CHECKING:
    from fieldcraft.lab.tuning.result import Tuning

Against = Annotated[
    list[str] | None,
    Option(
        "--against", metavar="BOT", help="An opponent; by default BOT and the game's baseline. Repeatable."
    ),
]
RuleLimit = Annotated[
    int | None, Option("--rules", metavar="N", help="Search lists of at most N rules, instead of the PARAMs.")
]
Blind = Annotated[bool, Option("--blind", help="With --rules or --league, add no terrain words.")]
League = Annotated[
    bool,
    Option("--league", help="Search rules and PARAMs in rounds, against the bots of earlier rounds too."),
]
Budget = Annotated[
    int | None,
    Option(
        "--budget",
        metavar="MATCHES",
        help="Matches to search with. Default: 10,000, or 30,000 for rules; fewer if they are long.",
    ),
]
TuningMaps = Annotated[
    list[str] | None, Option("--map", metavar="MAP", help="Tune on this map, not generated ones. Repeatable.")
]
TestMaps = Annotated[
    list[str] | None, Option("--test-map", metavar="MAP", help="Judge the result on this map. Repeatable.")
]
Generate = Annotated[
    int | None,
    Option("--generate", metavar="N", help="Tune on N generated maps and judge on N others. Default: 20."),
]
Pairs = Annotated[
    int | None,
    Option(
        "--pairs",
        metavar="N",
        help="Pairs to judge by, for each map and opponent. Default: 200, or 20 on generated maps.",
    ),
]
Out = Annotated[
    Path | None,
    Option("--out", metavar="FILE", help="The new bot; by default NAME-tuned.bot, in this folder."),
]
Resume = Annotated[
    bool, Option("--resume", help="Store the matches beside the new bot, and go on from any that are there.")
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Play on the Dask scheduler there.")]


@expand_flag_groups
def tune(
    bot: Annotated[str, Argument(metavar="BOT", help="A bot file, or a bundled bot's name.")],
    *,
    against: Against = None,
    rules: RuleLimit = None,
    blind: Blind = False,
    league: League = False,
    budget: Budget = None,
    out: Out = None,
    resume: Resume = False,
    maps: TuningMaps = None,
    test_maps: TestMaps = None,
    generate: Generate = None,
    family: options.Family = None,
    pairs: Pairs = None,
    seed: options.Seed = 0,
    game: options.Game = None,
    settings: SettingsFlags,
    map_reader: MapReaderFlags,
    workers: Annotated[int | None, Option(metavar="N", help="Threads; by default one for each core.")] = None,
    cluster: Cluster = None,
    json: options.Json = False,
) -> None:
    """Search a bot's PARAMs or rules, and test the result on unseen maps."""
    chosen = settings.merged_settings()
    tuning_count = len(maps or ())
    levels = map_reader.load([*(maps or ()), *(test_maps or ())], game)
    original, *opponents = options.load_bots([bot, *(against or ())], game)
    # Imported only now, so that bad input is refused without loading Numba.
    from fieldcraft.lab.tuning import tuner
    from fieldcraft.lab.tuning.result import check_new_bot_file

    if resume:
        out = out or _default_file(original.name, resume=True)
    elif out is None:
        check_new_bot_file(_default_file(original.name))
    with _noting_interruption(out if resume else None), progress_bar("Analysing the maps") as progress:
        result = tuner.tune(
            original,
            against=opponents,
            rules=rules,
            blind=blind,
            league=league,
            budget=budget,
            maps=levels[:tuning_count],
            generate=generate,
            family=family,
            test_maps=levels[tuning_count:],
            pairs=pairs,
            seed=seed,
            game=game,
            settings=chosen,
            workers=workers,
            cluster=cluster,
            out=out,
            resume=resume,
            progress=progress,
        )
    file = None if result.verdict == "unchanged" else out or _default_file(original.name)
    if file and out is None:  # named only now, in case another tuning has taken a name meanwhile
        result.save(file)
    if json:
        facts = {name: value for name, value in vars(result).items() if name not in ("bot", "original")}
        showings = [asdict(score) for score in result.showings]
        facts |= {"showings": showings, "source": result.bot.source, "file": file and str(file)}
        facts["exploitability"] = result.exploitability and asdict(result.exploitability)
        print_json({"summary": str(result)} | facts)
    else:
        map_flags = [word for name in test_maps or maps or () for word in ("--map", name)]
        if result.unseen == "generated maps":
            map_flags = ["--generate", str(len(result.test_maps))]
        map_flags += ["--family", family] if family and not test_maps else []
        game_flags = ["--game", game] if game else []
        for name, value in settings.merged_settings().items():
            game_flags += ["--set", f"{name}={value if isinstance(value, str) else dumps(value)}"]
        _say_result(result, file, [against[0] if against else bot, *map_flags, *game_flags])


def _default_file(name: str, *, resume: bool = False) -> Path:
    """The first of NAME-tuned.bot, NAME-tuned-2.bot and so on that is free, or has a tuning to `resume`."""
    from fieldcraft.lab.tuning.store import progress_folder

    stem = f"{Path(name).name}-tuned"
    paths = (Path(f"{stem}-{number}.bot" if number > 1 else f"{stem}.bot") for number in count(1))
    return next(
        path
        for path in paths
        if not (path.exists() or path.is_symlink()) or (resume and progress_folder(path).is_dir())
    )


@contextmanager
def _noting_interruption(out: Path | None) -> Iterator[None]:
    """After Ctrl-C, say how to go on with the stored tuning that writes `out`."""
    from fieldcraft.lab.tuning.store import progress_folder

    try:
        yield
    except KeyboardInterrupt:
        if out is not None and (folder := progress_folder(out)).is_dir():
            print_text(
                f"Stopped. The matches so far are in {folder}. Repeat the command to go on.", file=sys.stderr
            )
        raise


def _say_result(result: "Tuning", file: Path | None, compare_arguments: list[str]) -> None:
    """`compare_arguments` complete a `compare` command that would show the new bot's gain."""
    from fieldcraft.lab.tuning.result import summarise_tuning

    print_summary(summarise_tuning(result))
    if file is None:
        print_text("\nNothing was written. A larger --budget may find more.")
    elif result.verdict == "better":
        print_text(
            f"\nWrote {file}. Try: {shlex.join(['fieldcraft', 'compare', str(file), *compare_arguments])}"
        )
    else:
        print_text(f"\nWrote {file}, but there is no reason to prefer it. A larger --budget may find more.")
