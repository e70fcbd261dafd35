"""A bot that has been read and checked."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from fieldcraft.brains.compiler.compile import compile_program, empty_program
from fieldcraft.brains.compiler.sources import BotSource, DiskIncludes, StoredIncludes, read_source
from fieldcraft.brains.ir import Parameter, Program
from fieldcraft.brains.problems import Line, Problem
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError, errors_in_file, suggest
from fieldcraft.core.files import FileName, read_bytes, write_atomically
from fieldcraft.core.user_code import file_of, find_class

if TYPE_CHECKING:
    from fieldcraft.brains.compiler.linker import LinkedPrograms
    from fieldcraft.brains.host.agent import Agent
    from fieldcraft.brains.host.crowd import Crowd
    from fieldcraft.brains.host.tactics import HasTables as TacticalMap

BRAIN_SUFFIX = ".brain"


@dataclass(frozen=True, eq=False)
class Bot:
    """A bot that has been read and checked, ready to play. Make one with `load_bot` or `compile_bot`."""

    name: str  # as results show it
    source: str = field(repr=False)  # the text of its file, or "" for a Python bot
    warnings: tuple[Problem, ...] = field(repr=False)  # what `fieldcraft check` would say of it
    _program: Program = field(repr=False)
    _origin: BotSource | type = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        origin = picklable_class(self._origin, "decide") if isinstance(self._origin, type) else self._origin
        return Bot, (self.name, self.source, self.warnings, self._program, origin)

    def __copy__(self) -> "Bot":
        return replace(self)

    def __deepcopy__(self, memo: object) -> "Bot":
        """Nothing in a bot changes, so a copy shares its parts."""
        return replace(self)

    def _repr_html_(self) -> str:
        from fieldcraft.core.report.summary import SourceText, as_html

        texts = (text for text in (self.source, *map(str, self.warnings)) if text)
        return as_html([f"{self.name}: a {self.game} bot", *map(SourceText, texts)])

    @property
    def game(self) -> str:
        """The name of the game that it is for."""
        return self._program.vocabulary.game

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """Its PARAMs by name, each with a `value` and the `limits` within which it may be tuned."""
        return self._program.parameters

    @cached_property
    def terrain_words(self) -> frozenset[str]:
        """The terrain senses, targets, functions and arguments that it uses. Any query counts as "QUERY"."""
        program, senses = self._program, layout_of(self._program.vocabulary).senses
        sensed = frozenset(name for name in program.senses if senses[name].terrain)
        return sensed | program.tactical_words | program.terrain_arguments

    @property
    def aware(self) -> bool:
        """Whether it uses any knowledge of the terrain. A bot that does not is blind."""
        return bool(self.terrain_words)

    @property
    def lines(self) -> tuple[Line, ...]:
        """The lines that can fire, in the order of the counts in `MatchResult.fired`."""
        return self._program.lines

    def with_parameters(self, values: Mapping[str, float]) -> "Bot":
        """The same bot with other values for some of its PARAMs. They may lie outside its tuning ranges."""
        spellings = {name.casefold(): name for name in self.parameters}
        for name, value in values.items():
            if name.casefold() not in spellings:
                raise InputError(f"{self.name} has no PARAM '{name}'.{suggest(name, self.parameters)}")
            if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
                raise InputError(f"The PARAM '{name}' of {self.name} must be a number, not {value!r}.")
        if isinstance(self._origin, type) or not values:
            return self
        changes = {spellings[name.casefold()]: float(value) for name, value in values.items()}
        overrides = tuple(sorted((dict(self._origin.overrides) | changes).items()))
        return compile_source(replace(self._origin, overrides=overrides), self._program.vocabulary, self.name)

    def diagram(self) -> str:
        """The bot's structure as the text of a Mermaid flowchart."""
        from fieldcraft.brains.debug.diagram import draw_diagram

        return draw_diagram(self._runnable, self.name)

    def export(self, path: FileName) -> None:
        """Write the bot as a `.brain` file, which the JavaScript and C# runtimes load."""
        if not is_brain_file(path):
            raise InputError(
                "The name of an exported bot ends in .brain, or for Unity in .brain.bytes.", file=path
            )
        write_atomically(Path(path), exported(self))

    def spawn(
        self,
        *,
        seed: int = 0,
        ally: "Agent | None" = None,
        state: Mapping[str, Any] | None = None,
        tactical_map: "TacticalMap | None" = None,
    ) -> "Agent":
        """Make one agent for your own game loop.

        It joins the team of `ally`, if you give one. With `state`, from `Agent.state`, it carries on from
        there. A bot that uses a query, or a function such as `sees`, needs a `tactical_map`. An ally's map
        is used if you leave it out.
        """
        from fieldcraft.brains.host.agent import spawn  # checking a bot needs no Numba

        return spawn(self._runnable, self._linked, seed, ally, state, tactical_map)

    def spawn_many(
        self, count: int, *, seed: int = 0, team: ArrayLike = 0, tactical_map: "TacticalMap | None" = None
    ) -> "Crowd":
        """Make agents that are stepped together, from arrays. `team` is one number, or one for each agent."""
        from fieldcraft.brains.host.agent_group import AgentGroup
        from fieldcraft.brains.host.crowd import Crowd

        crowd = Crowd(AgentGroup(self._runnable, self._linked, tactical_map), seed)
        crowd.add(count, team=team)
        return crowd

    @property
    def _runnable(self) -> Program:
        if isinstance(self._origin, type):
            raise InputError(f"{self.name} is a Python class, which only a match can run.")
        return self._program

    @cached_property
    def _linked(self) -> "LinkedPrograms":
        from fieldcraft.brains.compiler.linker import link  # checking a bot does not link it

        return link([self._program])


def compile_text(source: str, vocabulary: Vocabulary, *, name: str, file: str) -> Bot:
    """Compile a bot, or raise BotError with all its errors. They name `file`, from which USE starts too."""
    disk = DiskIncludes(file)
    program, warnings = compile_program(source, file, vocabulary, disk, {})
    return Bot(
        name, source, warnings, program, BotSource(Path(file).as_posix(), source, tuple(disk.copies.items()))
    )


def compile_source(source: BotSource, vocabulary: Vocabulary, name: str, *, lint: bool = True) -> Bot:
    """Compile a bot from its stored source, without reading any file. See `compile_program` for `lint`."""
    copies, overrides = StoredIncludes(dict(source.used)), dict(source.overrides)
    file = str(Path(source.file))
    program, warnings = compile_program(source.text, file, vocabulary, copies, overrides, lint=lint)
    return Bot(name, source.text, warnings, program, source)


def exported(bot: Bot) -> bytes:
    """A bot as the contents of a `.brain` file."""
    from fieldcraft.brains.export.brain_file import brain_bytes

    program, source = bot._runnable, bot._origin
    assert isinstance(source, BotSource)
    return brain_bytes(bot.name, source, program)


def is_brain_file(path: FileName) -> bool:
    return str(path).lower().removesuffix(".bytes").endswith(BRAIN_SUFFIX)


def read_brain(path: Path, choose_vocabulary: Callable[[Vocabulary], Vocabulary]) -> Bot:
    """Compile the source in a `.brain` file. `choose_vocabulary` is given the one that the file holds."""
    from fieldcraft.brains.export.brain_file import source_in

    with errors_in_file(path):
        held = source_in(read_bytes(path))
    return compile_source(held.source, choose_vocabulary(held.vocabulary), path.name.partition(".")[0])


def read_bot(path: Path, vocabulary: Vocabulary) -> Bot:
    if is_brain_file(path):
        return read_brain(path, lambda _: vocabulary)
    return compile_text(read_source(path), vocabulary, name=path.stem, file=str(path))


def load_named(source: FileName, load: Callable[[FileName], Bot]) -> Bot:
    """Load a source, which may be written `name=source`."""
    name, rest = split_name(source)
    return replace(load(rest), name=name) if name else load(source)


def split_name(source: FileName) -> tuple[str | None, str]:
    """The two parts of `name=source`. A file whose own name holds an equals sign is not split."""
    name, equals, rest = str(source).partition("=")
    return (name, rest) if equals and name and rest and not Path(source).exists() else (None, str(source))


def python_bot(bot_class: type, vocabulary: Vocabulary) -> Bot:
    """A bot whose agents are instances of a class. It may read every sense, or all but the terrain's."""
    if not callable(getattr(bot_class, "decide", None)):
        raise InputError(f"The class {bot_class.__name__} needs a method decide(self, senses).")
    is_aware, senses = getattr(bot_class, "aware", True), layout_of(vocabulary).senses
    allowed = [name for name, sense in senses.items() if is_aware or not sense.terrain]
    used = getattr(bot_class, "_senses_used", allowed)  # a policy reads fewer, which saves the game work
    program = empty_program(vocabulary, used)
    if getattr(
        bot_class, "tactical", False
    ):  # only on request, since the game may have to bake a map for them
        arguments = (
            pair for action in layout_of(vocabulary).actions.values() for pair in action.arguments.items()
        )
        program = replace(
            program, terrain_arguments=frozenset(name for name, each in arguments if each.terrain)
        )
    return Bot(bot_class.__name__, "", (), program, bot_class)


def picklable_class(user_class: type, method: str) -> object:
    """What to pickle in place of the class of a bot or a game, which has this `method`.

    Pickle stores a class as the name of its module. No other process can import the module of a file that
    was given as `file.py:Class`, so such a class is stored as its file.
    """
    module, name, file = user_class.__module__, user_class.__qualname__, file_of(user_class)
    if file and module.startswith("fieldcraft_script_") and hasattr(sys.modules[module], name):
        return _ClassInFile(module, Path(file).resolve(), name, method)
    return user_class


@dataclass(frozen=True)
class _ClassInFile:
    """Unpickles as the class itself."""

    module: str
    path: Path
    name: str
    method: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_class, (self.module, self.path, self.name, self.method)


def _load_class(module: str, path: Path, name: str, method: str) -> type:
    """The file is run only if this process has not run it yet."""
    loaded: type | None = getattr(sys.modules.get(module), name, None)
    return loaded or find_class(path, name, kind="class", method=method)


def program_of(bot: Bot) -> Program:
    """A bot's compiled program. Like the next two functions, this is not part of the public API."""
    return bot._program


def python_class_of(bot: Bot) -> type | None:
    """The class of a Python bot, or None for a bot file."""
    return bot._origin if isinstance(bot._origin, type) else None


def origin_of(bot: Bot) -> BotSource | type:
    """What a bot can be made from again: its source, or its class if it is written in Python."""
    return bot._origin
