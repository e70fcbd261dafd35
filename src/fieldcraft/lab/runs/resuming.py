"""Making sure that a run is resumed with just what it was started with."""

from collections.abc import Iterator

from fieldcraft.core.errors import InputError
from fieldcraft.games.protocol import Game
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.planning.plan import Entrant, Plan
from fieldcraft.lab.runs.store import StoredRun
from fieldcraft.maps.packing import pack_level

_MOST_NAMED = 4

_TERMS = {
    "kind": "the kind of run",
    "game": "the game",
    "pairs": "--pairs",
    "seed": "--seed",
    "stop_early": "--stop-early",
    "forfeit": "--forfeit",
    "hide_source": "--hide-source",
}


def check_same_run(stored: StoredRun, experiment: Experiment) -> None:
    """Where the files lie does not matter, so a run can be resumed from another folder or machine."""
    old, new = stored.plan, experiment.plan
    game = stored.game_to_play("resume this run", experiment.game)
    changes = [
        f"{term} was {getattr(old, field)}, not {getattr(new, field)}"
        for field, term in _TERMS.items()
        if getattr(old, field) != getattr(new, field)
    ]
    if old.game == new.game:
        changes += [
            *_changed_bots(old, new),
            *_changed_maps(stored, experiment),
            *_changed_cases(old, new, game),
        ]
    if changes:
        named = "; ".join(list(dict.fromkeys(changes))[:_MOST_NAMED])
        cure = "Repeat the first command, or give --out another folder."
        raise InputError(f"The run here is a different one: {named}. {cure}", file=stored.path.parent)


def _changed_bots(old: Plan, new: Plan) -> Iterator[str]:
    def substance(entrant: Entrant) -> object:
        if recipe := entrant.recipe:
            return recipe.text, [text for _, text in recipe.used], recipe.overrides
        return entrant.python and (entrant.python.name, entrant.python.sha256)

    if old.names != new.names:
        odd = sorted(set(old.names) ^ set(new.names))
        yield f"only one of the two has the bot {odd[0]}" if odd else "the bots came in another order"
        return
    for before, now in zip(old.entrants, new.entrants, strict=True):
        if substance(before) != substance(now):
            yield f"the bot {now.name} has changed"


def _changed_maps(stored: StoredRun, experiment: Experiment) -> Iterator[str]:
    old, new = stored.plan, experiment.plan
    if (old.maps, old.generated) != (new.maps, new.generated):
        yield f"the maps were {f'{len(old.maps)} generated ones' if old.generated else ', '.join(old.maps)}"
        return
    for number, level in enumerate(experiment.listed):
        before = stored.level(number)  # packed anew, since another zlib may compress it otherwise
        if before is None or pack_level(before) != pack_level(level):
            yield f"the map {level.name} has changed"


def _changed_cases(old: Plan, new: Plan, game: Game) -> Iterator[str]:
    if len(old.cases) != len(new.cases):
        yield f"it had {len(old.cases)} cases, not {len(new.cases)}"
        return
    for before, now in zip(old.cases, new.cases, strict=True):
        settings = game.settings.parse(before.settings).model_dump(mode="json")  # with any that are new
        for name, value in settings.items():
            if name == "overlay" and before.python_overlay and now.python_overlay:
                if not before.python_overlay.is_same(now.python_overlay):
                    yield f"the overlay {now.python_overlay} has changed"
            elif value != now.settings[name]:
                yield f"the setting {name} was {value}, not {now.settings[name]}"
        if before.params != now.params:
            yield "the PARAMs have changed"
        if before.lineups != now.lineups and old.names == new.names:
            yield "the line-ups have changed"
