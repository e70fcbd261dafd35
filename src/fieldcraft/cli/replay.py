"""`fieldcraft replay`: record one match of a stored run, or update an old replay's player."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.errors import InputError


def replay(
    source: Annotated[
        Path, Argument(metavar="RUN_OR_REPLAY", help="A run's folder, or an old replay file to upgrade.")
    ],
    number: Annotated[
        int | None, Argument(metavar="[NUMBER]", help="The match's number in results.csv.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="The file to write. Default: in the run's folder.")
    ] = None,
    focus: Annotated[
        int | None, Option(metavar="BOT_INDEX", help="Open on this bot, and record its network view.")
    ] = None,
    hide_source: options.HideReplaySource = False,
    python: Annotated[
        list[str] | None,
        Option(
            "--bot", metavar="FILE", help="A Python bot or a passed file, as runs store no code. Repeatable."
        ),
    ] = None,
    game: Annotated[str | None, Option(metavar="FILE", help="The .py or .toml file of your game.")] = None,
    overlay: Annotated[str | None, Option(metavar="FILE.py", help="The file of a custom overlay.")] = None,
    json: options.Json = False,
) -> None:
    """Play a stored match again, check that the result is the same, and save an HTML replay."""
    from fieldcraft.lab.replays import record_stored
    from fieldcraft.lab.stats.summary_text import describe_match
    from fieldcraft.replay.file import Replay, is_page, page_path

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
