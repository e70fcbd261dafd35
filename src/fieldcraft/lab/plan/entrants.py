"""Loading the bots of a run, giving each a distinct name, and describing them for the stored plan."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest
from pathlib import Path
from statistics import fmean

from fieldcraft.brains.bot import Bot, origin_of, program_of, split_name
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.user_code import file_of, hash_of
from fieldcraft.games.protocol import Game, PassedFile, as_external, passed_file_of
from fieldcraft.games.registry import (
    GAMES,
    BotLike,
    GameLike,
    as_bot,
    as_game,
    custom_class_of,
    game_of,
    split_python_source,
)
from fieldcraft.lab.plan.model import Entrant, FileRef, PythonClassRef, Withdrawal
from fieldcraft.maps.level import Level

MAX_ENTRANTS = 500

_AND_OR = re.compile(r"\b(?:AND|OR)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EntryList:
    """The bots that play, and the bots that forfeit because they cannot be loaded. Names are distinct."""

    bots: tuple[Bot, ...]
    withdrawals: tuple[Withdrawal, ...] = ()

    @property
    def game(self) -> Game:
        """The game that the bots play."""
        return game_of(self.bots[0])

    def number(self, name: str) -> int:
        """The index of the bot called `name`."""
        names = [bot.name for bot in self.bots]
        if name not in names:
            raise InputError(f"No bot here is called '{name}'.{suggest(name, names)}")
        return names.index(name)


def load_entrants(
    sources: Sequence[BotLike],
    game: GameLike | None,
    *,
    forfeit: bool,
    allow_python: bool,
    params: Sequence[Mapping[str, float]] = (),
) -> EntryList:
    """Load the bots, each with its overrides from `params`. With `forfeit`, broken bots are withdrawn."""
    if len(sources) > MAX_ENTRANTS:
        raise InputError(f"That makes {len(sources):,} bots, over the limit of {MAX_ENTRANTS}.")
    game = None if game is None else as_game(game)  # a broken game must not make the bots forfeit
    loaded: list[Bot | Withdrawal] = []
    for source, values in zip_longest(sources, params):
        try:
            loaded.append(_load_bot(source, game, allow_python).with_parameters(values or {}))
        except InputError as error:
            if not forfeit or isinstance(source, Bot | type):
                raise
            name, file = split_name(source)
            loaded.append(Withdrawal(name=name or Path(file).stem, reason=str(error)))

    names = distinct_names([entry.name for entry in loaded], list(map(_file_of, sources)))
    games = Counter(entry.game for entry in loaded if isinstance(entry, Bot))
    chosen = max(games, key=games.__getitem__, default="")
    bots, withdrawals = [], []
    for name, entry in zip(names, loaded, strict=True):
        if isinstance(entry, Withdrawal):
            withdrawals.append(Withdrawal(name=name, reason=entry.reason))
        elif forfeit and entry.game != chosen:
            withdrawals.append(Withdrawal(name=name, reason=f"It is for '{entry.game}', not '{chosen}'."))
        else:
            bots.append(renamed(entry, name))
    return EntryList(tuple(bots), tuple(withdrawals))


def expand_patterns(sources: Iterable[BotLike]) -> list[BotLike]:
    """Replace each pattern, such as `class/*/team.bot`, by the files that it matches."""
    expanded: list[BotLike] = []
    for source in sources:
        _check_is_one_bot(source)
        if not isinstance(source, str) or not re.search(r"[*?]", source) or Path(source).exists():
            expanded.append(source)
        elif files := sorted(glob.glob(source, recursive=True)):  # noqa: PTH207 - it may be absolute
            expanded += files
        else:
            raise InputError("No file matches this pattern.", file=source)
    return expanded


def same_file(one: BotLike, other: BotLike) -> bool:
    """Whether two sources name the same bot, however their paths are written."""
    files = _file_of(one), _file_of(other)
    if files[0] and files[1] and not split_python_source(str(one)):
        return files[0].resolve() == files[1].resolve()
    return one == other


def distinct_names(names: Sequence[str], files: Sequence[Path | None] = ()) -> list[str]:
    """Make equal names distinct: by the folders in which their `files` differ (alice/team), or by numbers."""
    folders_by_name: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for index, file in enumerate(files):
        if file:
            folders_by_name[names[index]][index] = Path(os.path.abspath(file)).parent.parts  # noqa: PTH100
    longer = list(names)
    for name, folders in folders_by_name.items():
        first = _common_prefix_length(list(folders.values()))
        last = _common_prefix_length([parts[first:][::-1] for parts in folders.values()])
        for index, parts in folders.items():
            longer[index] = "/".join([*parts[first : len(parts) - last], name])

    counts, taken = Counter(longer), set(longer)
    for index, name in enumerate(longer):
        if counts[name] > 1:
            numbered = (f"{name} ({number})" for number in range(1, len(taken) + 2))
            longer[index] = next(candidate for candidate in numbered if candidate not in taken)
            taken.add(longer[index])
    return longer


def renamed(bot: Bot, name: str) -> Bot:
    """The same bot under another name."""
    return bot if bot.name == name else replace(bot, name=name)


def describe_bot(bot: Bot) -> Entrant:
    """What a plan stores of a bot."""
    if file := passed_file_of(bot):
        return Entrant(name=bot.name, passed_file=_describe_file(file, game_of(bot)))
    origin = origin_of(bot)
    if isinstance(origin, type):
        return Entrant(name=bot.name, python=describe_class(origin))
    branches = program_of(bot).nodes
    rules = {branch.line for branch in branches if branch.kind == NodeKind.RULE and branch.expression}
    return Entrant(
        name=bot.name,
        recipe=origin,
        lines=tuple((Path(line.file).name, line.number, line.text) for line in bot.lines),
        conditions_per_rule=fmean(1 + len(_AND_OR.findall(line.code)) for line in rules) if rules else None,
    )


def describe_class(cls: type) -> PythonClassRef:
    """What a plan stores of a class. A class without a file, as in a notebook, has an empty hash."""
    file = file_of(cls) or ""
    return PythonClassRef(file=file, name=cls.__name__, sha256=hash_of(Path(file)))


def describe_game(game: Game) -> PythonClassRef | None:
    """What a plan stores of a user's own game. None for a bundled game."""
    return describe_class(cls) if (cls := custom_class_of(game)) else None


def describe_external_game(game: Game | None) -> FileRef | None:
    """What a plan stores of a game in another process, which is not its command. None for any other game."""
    external = as_external(game)
    return FileRef(file=str(external.file), sha256=external.sha256) if external else None


def describe_map_files(game: Game, levels: Iterable[Level | None]) -> dict[int, FileRef]:
    """What a plan stores of the maps that an external game reads itself, by their numbers."""
    files = enumerate(map(passed_file_of, filter(None, levels)))
    return {number: _describe_file(file, game) for number, file in files if file}


def _describe_file(file: PassedFile, game: Game) -> FileRef:
    """A path in the game's folder is stored from there, so that the folder can move."""
    external, path = as_external(game), file.path
    if external and path.is_relative_to(external.folder):
        path = path.relative_to(external.folder)
    return FileRef(file=path.as_posix(), sha256=file.sha256)


def describe_overlay(overlay: object) -> PythonClassRef | None:
    """What a plan stores of the setting `overlay` if that names a Python file, and otherwise None."""
    if not (python := split_python_source(str(overlay))):
        return None
    return PythonClassRef(file=str(python[0]), name=python[1] or "", sha256=hash_of(python[0]))


def _check_is_one_bot(source: object) -> None:
    """A list or a folder is the organiser's mistake, and must not count as a broken bot that forfeits."""
    if not isinstance(source, str | os.PathLike | Bot | type):
        raise InputError(f"A bot cannot be a {type(source).__name__}. Give bots one by one, as in *files.")
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112 - it never raises
        folder, bundled = Path(source), {name for game in GAMES.values() for name in game.bundled_bots}
        if str(source) not in bundled and (first := min(folder.rglob("*.bot"), default=None)):
            pattern = folder.joinpath(*["*"] * (len(first.relative_to(folder).parts) - 1), "*.bot")
            raise InputError(f"This is a folder. Give its bots by a pattern: '{pattern}'.", file=folder)


def _load_bot(source: BotLike, game: Game | None, allow_python: bool) -> Bot:
    allow_python = allow_python or bool(as_external(game))  # which is given the file, so Fieldcraft runs none
    if not allow_python and not isinstance(source, Bot | type) and split_python_source(split_name(source)[1]):
        cause = "A Python bot can do anything that you can. Give --allow-python if you trust it."
        raise InputError(cause, file=split_name(source)[1])
    return as_bot(source, game)


def _file_of(source: BotLike) -> Path | None:
    if isinstance(source, Bot | type):
        return None
    file = split_name(source)[1]
    path = python[0] if (python := split_python_source(file)) else Path(file)
    return path if path.suffix else None  # a bundled bot has no suffix


def _common_prefix_length(paths: Sequence[tuple[str, ...]]) -> int:
    """How many leading parts all the paths share."""
    return sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False)))
