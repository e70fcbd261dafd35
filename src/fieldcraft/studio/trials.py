"""Whether an edit helped: the two versions of a bot against each other, and each against an opponent."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.games.registry import find_game
from fieldcraft.lab.comparison import compare
from fieldcraft.studio.messages import Trial
from fieldcraft.studio.workshop import Workshop, settings_of


def try_versions(workshop: Workshop, trial: Trial, progress: Callable[[float], None]) -> list[dict[str, Any]]:
    """Three comparisons on the same seeds, each just as `fieldcraft compare` would play it."""
    setup, game = trial.setup, find_game(trial.setup.game)
    level, settings = workshop.level(setup), settings_of(setup).model_dump(exclude_unset=True)

    def version(label: str, drafts: dict[str, str]) -> Bot:
        bot = workshop.bots.compile(trial.name, game, drafts)
        return replace(bot, name=f"{label} {bot.name}")

    # The old version also has the saved text of whatever it uses.
    new, old = version("New", setup.drafts), version("Old", {trial.name: trial.before})
    opponent = workshop.bots.compile(trial.opponent, game, setup.drafts)
    meetings = [(new, old), (new, opponent), (old, opponent)]

    def meet(turn: int) -> dict[str, Any]:
        found = compare(
            *meetings[turn],
            maps=[level] if level else [],
            pairs=trial.pairs,
            seed=setup.seed,
            settings=settings,
            progress=lambda done, total: progress((turn + done / total) / len(meetings)),
        )
        facts = ("bots", "summary", "verdict", "score", "interval", "matches", "wins", "draws")
        return {name: getattr(found, name) for name in facts}

    return [meet(turn) for turn in range(len(meetings))]
