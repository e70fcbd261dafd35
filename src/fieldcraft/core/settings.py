"""Settings: frozen models with units and limits, read from TOML and overridden by name=value."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import MEGABYTE, read_text

FILE_SETTINGS = ("latency_matrix",)  # the user names a file, and a run stores its name and its contents


def setting(default: Any, help: str, unit: str = "", **limits: Any) -> Any:
    """Declare a setting. `limits` are pydantic's: ge, gt, le, lt."""
    return Field(default, description=help, json_schema_extra={"unit": unit}, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
        """Settings from users' values, or an InputError that names every bad one."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise InputError("\n".join(cls._explain(fault) for fault in error.errors())) from None

    @classmethod
    def describe(cls) -> list[tuple[str, str, str, str, str]]:
        """The name, default, unit, limits and meaning of each setting, as text."""
        rows = []
        for name, schema in cls.model_json_schema()["properties"].items():
            default = "automatic" if schema["default"] is None else str(schema["default"]).lower()
            limits = _describe_limits(schema.get("anyOf", [schema])[0])
            rows.append((name, default.removesuffix(".0"), schema["unit"], limits, schema["description"]))
        return rows

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        if not fault["loc"]:
            return str(fault["ctx"]["error"])
        if isinstance(error := fault.get("ctx", {}).get("error"), InputError):  # from reading a file
            return str(error)
        name = str(fault["loc"][0])
        if fault["type"] == "extra_forbidden":
            cure = suggest(name, cls.model_fields) or " `fieldcraft list settings` shows them all."
            return f"There is no setting '{name}'.{cure}"
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        return f"The setting {name} cannot be {fault['input']!r}: {reason}."


def _describe_limits(schema: Mapping[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(schema["enum"])
    if "minimum" in schema:
        return f"{schema['minimum']:g} to {schema['maximum']:g}"
    return f"over {schema['exclusiveMinimum']:g}" if "exclusiveMinimum" in schema else ""


def shown_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Stored settings as a person reads them: a setting that holds the contents of a file shows its name."""
    return {
        name: value["name"] if isinstance(value, dict) and name in FILE_SETTINGS else value
        for name, value in values.items()
    }


def read_settings(path: Path) -> dict[str, object]:
    """The values in a TOML file of settings."""
    try:
        return tomllib.loads(read_text(path, limit=MEGABYTE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}.", file=path) from None


def parse_assignments(assignments: Iterable[str]) -> dict[str, object]:
    """The values in `name=value` texts. A value is read as TOML if it can be, and otherwise stays text."""
    values: dict[str, object] = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise InputError(f"A setting is given as name=value, not '{assignment}'.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            value = text
        values[name.replace("-", "_")] = value
    return values
