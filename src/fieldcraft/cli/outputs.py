"""The check that a command's outputs replace neither a file of stored results nor one of its own inputs."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import is_file

OUTPUT_PARAMETERS = ("out", "replay", "names", "save_trace")  # in any command, these name what it writes


def check_outputs(arguments: Mapping[str, object]) -> None:
    """Raise `InputError` if a command would destroy something. `arguments` are its own, by parameter.

    Any argument that is not an output, and that names an existing file, counts as an input.
    """
    outputs = [Path(text) for name in OUTPUT_PARAMETERS for text in _texts(arguments.get(name))]
    if not outputs:
        return
    from fieldcraft.lab.store.protected_files import check_unprotected

    out = arguments.get("out")
    for output in outputs:
        if _is_upgrade(arguments.get("source"), output):
            continue
        check_unprotected(output, planned=out if isinstance(out, Path) else None)
        if is_file(output) and any(is_file(file) and file.samefile(output) for file in _inputs(arguments)):
            raise InputError("This command reads that file. Give its output another name.", file=output)


def _is_upgrade(source: object, output: Path) -> bool:
    """Whether a replay is being given today's player in place, which keeps all that it holds."""
    is_page = output.suffix.lower() in (".html", ".htm") and is_file(output)
    return is_page and isinstance(source, Path) and is_file(source) and source.samefile(output)


def _inputs(arguments: Mapping[str, object]) -> Iterator[Path]:
    """Every path that the arguments may name: as FILE, as NAME=FILE, or in the file of --settings."""
    values = [value for name, value in arguments.items() if name not in OUTPUT_PARAMETERS]
    if isinstance(settings_file := arguments.get("settings_file"), Path):
        from fieldcraft.core.settings import read_settings

        values += read_settings(settings_file).values()
    for text in _texts(values):
        yield Path(text)
        yield Path(text.partition("=")[2].strip(" \"'"))


def _texts(value: object) -> Iterator[str]:
    """The strings and paths in an argument, which may be a list."""
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, Iterable):
        for item in value:
            yield from _texts(item)
