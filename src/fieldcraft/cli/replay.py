"""`fieldcraft replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import say, say_json, working
from fieldcraft.core.errors import InputError

HideSource = Annotated[bool, Option("--hide-source", help="Keep the bots' text and reasons out of it.")]


def replay(
    source: Annotated[
        Path, Argument(metavar="RUN_OR_REPLAY", help="A run's folder, or a replay to give today's player.")
    ],
    number: Annotated[
        int | None, Argument(metavar="[NUMBER]", help="The match, as results.csv numbers it.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.html", help="Where it goes; by default, the run's own folder.")
    ] = None,
    focus: Annotated[
        int | None, Option(metavar="BOT_INDEX", help="Open on this bot, and record its peer's beliefs.")
    ] = None,
    hide_source: HideSource = False,
    python: Annotated[
        list[str] | None,
        Option("--bot", metavar="FILE.py", help="A Python bot of the match, which a run lacks. Repeatable."),
    ] = None,
    game: Annotated[
        str | None, Option(metavar="FILE.py", help="Likewise its game, if that is yours.")
    ] = None,
    overlay: Annotated[str | None, Option(metavar="FILE.py", help="Likewise its overlay.")] = None,
    json: options.Json = False,
) -> None:
    """Record a match of a stored run as a page, and check that it comes out as it did."""
    from fieldcraft.lab.analysis.sentences import of_match
    from fieldcraft.lab.replays import record_stored
    from fieldcraft.replay.file import Replay, is_page, page_path

    if is_page(source):
        if number is not None or focus is not None or hide_source or python or game or overlay:
            raise InputError("A replay is copied as it is. To change what it holds, record the match again.")
        recorded = Replay.load(source)
    else:
        if number is None:
            raise InputError("Say which match, by its number in results.csv: fieldcraft replay RUN 0.")
        out = (
            page_path(out) if out else (source if source.is_dir() else source.parent) / f"match-{number}.html"
        )
        with working("Playing"):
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
        say_json({"bots": recorded.bots, **facts, "replay": str(out or source)})
    else:
        say(f"{of_match(recorded.bots, result)}\n\n  Digest {result.digest}\n\nThe replay is {out or source}")
