"""How often each line of a bot fired, for `--lines`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcraft.cli.terminal import say

if TYPE_CHECKING:
    from fieldcraft.brains.bot import Bot

Counts = Sequence[Sequence[int]]


def firings_as_json(bots: Sequence["Bot"], fired: Counts) -> list[list[dict[str, object]]]:
    return [
        [
            {"file": line.file, "line": line.number, "count": count}
            for line, count in zip(bot.lines, counts, strict=True)
        ]
        for bot, counts in zip(bots, fired, strict=True)
    ]


def say_firings(bots: Sequence["Bot"], fired: Counts) -> None:
    for bot, counts in zip(bots, fired, strict=True):
        file = None
        for line, count in zip(bot.lines, counts, strict=True):
            if file != (file := line.file):
                say(f"\n{bot.name} ({Path(file).name})\n  {'fired':>9}  line")
            text = line.text.partition("#")[0].expandtabs(4).rstrip()
            say(f"  {f'{count:,}' if count else 'never':>9}  {line.number:>4}  {text}")
