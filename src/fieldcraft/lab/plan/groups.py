"""Named groups of bots, such as terrain-aware and blind ones, chosen by patterns of their names."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from fieldcraft.core.errors import InputError, suggest

GroupPatterns = Mapping[str, str | Iterable[str]]  # for each group, patterns such as "*w"


def resolve_groups(patterns: GroupPatterns, names: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """For each group, its members as indices into `names`. Bots that match no pattern form a last group."""
    if not isinstance(patterns, Mapping):
        raise InputError(f"groups is a dict such as {{'aware': '*w'}}, not {patterns!r}.")
    group_of: dict[int, str] = {}
    for group, given in patterns.items():
        for pattern in [given] if isinstance(given, str) else list(given) or [""]:
            members = [bot for bot, name in enumerate(names) if name == pattern or fnmatchcase(name, pattern)]
            if not members:
                raise InputError(
                    f"In the group {group}, '{pattern}' matches no bot.{suggest(pattern, names)}"
                )
            for bot in members:
                if group_of.setdefault(bot, group) != group:
                    raise InputError(f"{names[bot]} is in both {group_of[bot]} and {group}. Keep it in one.")
    if not patterns:
        return {}

    rest = "blind" if list(patterns) == ["aware"] else "others"
    groups = {
        group: tuple(bot for bot in range(len(names)) if group_of.get(bot, rest) == group)
        for group in (*patterns, rest)
    }
    groups = {group: members for group, members in groups.items() if members}
    if len(groups) < 2:
        raise InputError(f"Every bot is in the group {next(iter(groups))}, which leaves nothing to compare.")
    return groups
