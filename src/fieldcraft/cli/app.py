"""The `fieldcraft` program: its list of commands, and how errors and warnings reach the user."""

import sys
import warnings
from typing import Annotated

import typer

from fieldcraft import __version__
from fieldcraft.cli import analyze, check, compare, match, net, new, report, run, tournament, tune
from fieldcraft.cli.list import list_topics
from fieldcraft.cli.map import convert_map
from fieldcraft.cli.options import BAD_INPUT
from fieldcraft.cli.replay import replay
from fieldcraft.cli.studio import studio
from fieldcraft.cli.terminal import print_text
from fieldcraft.core.errors import InputError, InputWarning

app = typer.Typer(
    name="fieldcraft",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command("compare")(compare.compare)
app.command("match")(match.match)
app.command("replay")(replay)
app.command("tournament")(tournament.tournament)
app.command("run")(run.run_study)
app.command("report")(report.report)
app.command("tune")(tune.tune)
app.command("net")(net.net)
app.command("analyze")(analyze.analyze)
app.command("map")(convert_map)
app.command("studio")(studio)
app.command("check")(check.check)
app.command("new")(new.new)
app.command("list")(list_topics)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fieldcraft {__version__}")
        raise typer.Exit


@app.callback()
def _fieldcraft(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Analyse game levels, write bots in a few lines, and find out which bot is better.

    Try: fieldcraft compare tactician rusher
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input prints one message, with no traceback, and exits with BAD_INPUT."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print_text(f"warning: {message}", file=sys.stderr)
        try:
            app(arguments, prog_name="fieldcraft")
        except InputError as error:
            print_text(str(error), file=sys.stderr)
            sys.exit(BAD_INPUT)
        except OSError as error:  # even asking whether a file exists can fail, as in a forbidden folder
            if error.filename is None:
                raise
            print_text(f"{error.filename}: Cannot use it: {error.strerror}.", file=sys.stderr)
            sys.exit(BAD_INPUT)
