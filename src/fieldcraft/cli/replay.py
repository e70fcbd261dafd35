"""`fieldcraft replay`: record a match of a stored run or a game's recording, or upgrade an old replay."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.outputs import check_outputs
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.replay.file import Replay

_RECORDINGS = (".jsonl", ".ndjson", ".json", ".txt", ".log")


@options.expand_flag_groups
def replay(
    source: Annotated[
        Path,
        Argument(
            metavar="SOURCE",
            help="A run's folder, a runtime's recording (.jsonl), or an old replay to upgrade.",
        ),
    ],
    number: Annotated[
        int | None, Argument(metavar="[NUMBER]", help="The match's number in results.csv.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE.html",
            help="The file to write. Default: in the run's folder, or beside the recording.",
        ),
    ] = None,
    focus: Annotated[
        int | None, Option(metavar="BOT_INDEX", help="Open on this bot, and record its network view.")
    ] = None,
    hide_source: options.HideReplaySource = False,
    python: Annotated[
        list[str] | None,
        Option(
            "--bot",
            metavar="FILE",
            help="A recording's bot. For a run, a Python bot or a passed file; repeatable.",
        ),
    ] = None,
    game: Annotated[str | None, Option(metavar="FILE", help="The .py or .toml file of your game.")] = None,
    overlay: Annotated[str | None, Option(metavar="FILE.py", help="The file of a custom overlay.")] = None,
    vocabulary: options.VocabularyFile = None,
    tactical_map: Annotated[
        Path | None, Option(metavar="FILE.tactics", help="A recording's tactical map.")
    ] = None,
    level: Annotated[
        str | None, Option("--map", metavar="MAP", help="A level to draw under a recording.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Play a stored match or a game's recording again, check that it repeats, and save an HTML replay."""
    from fieldcraft.lab.replays import record_stored
    from fieldcraft.lab.stats.summary_text import describe_match
    from fieldcraft.replay.file import Replay, is_page, page_path

    if source.suffix.lower() in _RECORDINGS:
        if len(python or ()) != 1 or not python or number is not None or hide_source or overlay:
            raise InputError("A recording takes one --bot, and no number, --hide-source or --overlay.")
        out = page_path(out or source.with_suffix(".html"))
        check_outputs({"out": out})  # the default may be a run's file too
        with progress_bar("Playing"):
            recorded = _from_recording(source, python[0], game, vocabulary, tactical_map, level, focus or 0)
        recorded.save(out)
        facts = {"frames": recorded.result.ticks, "seconds": recorded.result.game_seconds, "replay": str(out)}
        summary = "{frames:,} frames, {seconds:.1f} s. The replay is {replay}"
        if json:
            print_json(facts)
        else:
            print_text(summary.format(**facts))
        return
    if vocabulary or tactical_map or level:
        raise InputError(
            "--vocabulary, --tactical-map and --map are for a recording, whose name ends in .jsonl."
        )
    if is_page(source):
        if number is not None or focus is not None or hide_source or python or game or overlay:
            raise InputError("A replay is copied as it is. To change what it holds, record the match again.")
        recorded = Replay.load(source)
    else:
        if number is None:
            raise InputError("Say which match, by its number in results.csv: fieldcraft replay RUN 0.")
        folder = source if source.is_dir() else source.parent
        out = page_path(out) if out else folder / f"match-{number}.html"
        with progress_bar("Playing"):
            recorded = record_stored(
                source,
                number,
                python_bots=python or (),
                game=game,
                overlay=overlay,
                focus=focus,
                hide_source=hide_source,
            )
    if out:
        recorded.save(out)

    result = recorded.result
    if json:
        facts = {name: getattr(result, name) for name in ("winner", "ending", "ticks", "teams", "digest")}
        print_json({"bots": recorded.bots, **facts, "replay": str(out or source)})
    else:
        print_text(describe_match(recorded.bots, result))
        print_text(f"\n  Digest {result.digest}\n\nThe replay is {out or source}")


def _from_recording(
    source: Path,
    bot: str,
    game: str | None,
    vocabulary: Path | None,
    tactical_map: Path | None,
    level: str | None,
    focus: int,
) -> "Replay":
    import fieldcraft as fc
    from fieldcraft.brains.bot import is_brain_file, program_of

    words = options.load_vocabulary(vocabulary, game)
    brain = Path(bot).with_suffix(".brain")
    if not (words or game or is_brain_file(bot)) and brain.is_file():  # which holds the vocabulary
        words = program_of(fc.load_bot(brain)).vocabulary
    played = fc.load_bot(bot, game=None if is_brain_file(bot) else game, vocabulary=words)
    if program_of(played).tactical_words and not tactical_map:
        raise InputError(f"{played.name} uses a tactical map. Give the game's own with --tactical-map.")
    tactical = fc.load_tactical_map(tactical_map) if tactical_map else None
    return fc.replay_recording(source, played, tactical_map=tactical, map=level, focus=focus)
