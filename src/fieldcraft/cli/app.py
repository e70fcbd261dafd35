"""The `fieldcraft` program: its list of commands, and how errors and warnings reach the user."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import import_module
from typing import Annotated, Any, TextIO, cast

import typer

from fieldcraft import __version__
from fieldcraft.cli.options import BAD_INPUT
from fieldcraft.cli.terminal import print_text
from fieldcraft.core.errors import InputError, InputWarning

_BROKEN_PIPE = 141  # the exit code that a shell gives a program whose reader has gone

# The function of each command, in the module of `cli` that is named after the command.
_COMMANDS = {
    "compare": "compare",
    "match": "match",
    "replay": "replay",
    "tournament": "tournament",
    "run": "run_study",
    "report": "report",
    "tune": "tune",
    "net": "net",
    "loadtest": "loadtest",
    "loopback": "loopback",
    "analyze": "analyze",
    "map": "convert_map",
    "studio": "studio",
    "lsp": "lsp",
    "check": "check",
    "export": "export",
    "new": "new",
    "list": "list_topics",
}


def build_app(first_argument: str = "") -> typer.Typer:
    """The program. If `first_argument` is a command, the others are left out, which starts it sooner."""
    app = typer.Typer(
        name="fieldcraft",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_fieldcraft)
    for name in [first_argument] if first_argument in _COMMANDS else _COMMANDS:
        app.command(name)(getattr(import_module(f"fieldcraft.cli.{name}"), _COMMANDS[name]))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"fieldcraft {__version__}")
        raise typer.Exit


def _fieldcraft(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Analyse game levels, write bots in a few lines, and find out which bot is better.

    Try: fieldcraft compare tactician rusher
    """


class _WatchedOutput:
    """A text stream that remembers a failed write, since the OSError does not say which file failed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            return self._stream.write(text)
        except OSError as error:
            self.failure = error
            raise

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self.failure = error
            raise


@contextmanager
def _checking_output() -> Iterator[None]:
    """If the results could not all be written, say so and exit, whatever else the command came to."""
    with open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: PTH123
        output = _WatchedOutput(sys.stdout or nowhere)  # it is None if the shell closed it
        try:
            with redirect_stdout(cast(TextIO, output)):
                yield
        finally:
            with suppress(OSError):
                output.flush()
            if output.failure:
                with suppress(OSError):  # or Python would fail again at exit, on what is left in the buffer
                    os.dup2(nowhere.fileno(), output.fileno())
                if isinstance(output.failure, BrokenPipeError):
                    sys.exit(_BROKEN_PIPE)
                cause = f"Cannot write to standard output: {output.failure.strerror}."
                with suppress(OSError):  # standard error may go to the same place
                    print_text(f"{cause} Make room there, or send it elsewhere.", file=sys.stderr)
                sys.exit(BAD_INPUT)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input prints one message, with no traceback, and exits with BAD_INPUT."""
    first_arguments = sys.argv[1:2] if arguments is None else arguments[:1]
    with warnings.catch_warnings(), _checking_output():
        warnings.simplefilter("default", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print_text(f"warning: {message}", file=sys.stderr)
        try:
            build_app(*first_arguments)(arguments, prog_name="fieldcraft")
        except InputError as error:
            print_text(str(error), file=sys.stderr)
            sys.exit(BAD_INPUT)
        except OSError as error:  # even asking whether a file exists can fail, as in a forbidden folder
            if error.filename is None:
                raise
            print_text(f"{error.filename}: Cannot use it: {error.strerror}.", file=sys.stderr)
            sys.exit(BAD_INPUT)
