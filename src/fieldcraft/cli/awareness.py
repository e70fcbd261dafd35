"""`fieldcraft run awareness`: the one bundled study that is a search, and so has no TOML file."""

from collections.abc import Mapping
from typing import Any

from fieldcraft.cli.running import running, say_stored
from fieldcraft.cli.terminal import say, say_json
from fieldcraft.core.errors import InputError

NAME = "awareness"
LISTED: dict[str, str | bool] = {"name": NAME, "about": "Does knowing the terrain make searched bots better?"}

_FLAGS = {"maps": "map", "groups": "group"}  # where the argument is not named as its flag is


def run_awareness(terms: Mapping[str, Any], *, json: bool) -> None:
    """`terms` are the arguments that `run` would give to any other study. Its settings size the design."""
    given = {name: value for name, value in terms.items() if value is not None}
    design = given.pop("settings")
    if "pairs" in given:
        design = design | {"pairs": given.pop("pairs")}
    if maps := given.pop("generate"):
        design = design | {"test_maps": maps}
    logistics = {name: given.pop(name) for name in ("seed", "out", "resume", "workers") if name in given}
    if unwanted := [name for name, value in given.items() if value]:
        flag = _FLAGS.get(unwanted[0], unwanted[0].replace("_", "-"))
        raise InputError(
            f"The study {NAME} takes no --{flag}. Leave it out; --set changes its sizes, as in searches=8."
        )
    from fieldcraft.lab.tuning.awareness.experiment import study_awareness

    with running(logistics.get("out")) as progress:
        result = study_awareness(design=design, progress=progress, **logistics)
    if json:
        say_json(result.as_json())
    else:
        say(str(result))
        say_stored(logistics.get("out"))
