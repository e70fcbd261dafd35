"""Loading classes from a user's Python file, and reporting errors at the line of that file."""

import hashlib
import importlib.util
import sys
import traceback
from pathlib import Path
from typing import TypeVar

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import is_file

Error = TypeVar("Error", bound=InputError)

files_run: set[Path] = set()  # the user's Python files that this process has run


def find_class(path: Path, name: str | None, *, kind: str, method: str) -> type:
    """Run a file, and find a class in it. With no `name`, just one class must have the `method`."""
    classes = {key: value for key, value in _run(path).items() if isinstance(value, type)}
    found = {key: value for key, value in classes.items() if hasattr(value, method.partition("(")[0])}
    if name in found or (name is None and len(found) == 1):
        return found[name or next(iter(found))]
    if name is None and found:
        raise InputError(f"Name one of its {kind}s, as in {path.name}:{next(iter(found))}.", file=path)
    what = "class" if name is None else f"class '{name}'"
    raise InputError(f"It has no {what} with a method {method}.{suggest(name or '', found)}", file=path)


def file_of(user_class: type) -> str | None:
    """The file that defines a class. A class from a notebook has none."""
    return getattr(sys.modules.get(user_class.__module__), "__file__", None)


def hash_of(path: Path) -> str:
    """The SHA-256 of a file, or "" if there is no file to read."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
    except (OSError, ValueError):
        return ""


def error_in_user_code(
    error: BaseException,
    file: str | None,
    opening: str,
    kind: type[Error] = InputError,  # type: ignore[assignment]
) -> Error:
    """The error that reports an exception in the user's code, at the last line of `file` that was reached."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
    return kind(f"{opening} {type(error).__name__}: {error}", file=file, line=line)


def _run(path: Path) -> dict[str, object]:
    module_name = f"fieldcraft_script_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}"
    spec = importlib.util.spec_from_file_location(module_name, path)
    if spec is None or not is_file(path):
        raise InputError("There is no such file.", file=path)
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    files_run.add(path)
    sys.path.insert(0, folder := str(path.parent))  # so that it can import its neighbours, as a script can
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise error_in_user_code(error, str(path), "Running it raised") from error
    finally:
        sys.path.remove(folder)
    module.__file__ = str(path)
    return vars(module)
