"""One match, played for a page to watch."""

from base64 import b64encode
from typing import Any

from fieldcraft.lab.analysis.sentences import of_match
from fieldcraft.lab.replays import record
from fieldcraft.studio.bots import tidied
from fieldcraft.studio.messages import Setup
from fieldcraft.studio.workshop import Workshop


def watch(workshop: Workshop, setup: Setup) -> dict[str, Any]:
    """Its replay, how it ended, and for each team the file, number and firings of each line that can fire."""
    contest = workshop.contest(setup)
    settings = contest.settings.model_dump(exclude_unset=True)
    replay = record(*contest.bots, map=workshop.level(setup), seed=setup.seed, settings=settings)
    return {
        "replay": b64encode(replay.data).decode(),
        "summary": of_match([bot.name for bot in contest.bots], replay.result),
        "digest": replay.result.digest,
        "fired": [
            [(tidied(line.file), line.number, count) for line, count in zip(bot.lines, counts, strict=True)]
            for bot, counts in zip(contest.bots, replay.result.fired, strict=True)
        ],
    }
