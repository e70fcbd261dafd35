"""What a league may change in a bot, and writing that out as a bot file."""

import re
from dataclasses import dataclass, replace

from fieldcraft.brains.bot import Bot
from fieldcraft.core.tables import Ints
from fieldcraft.lab.tuning.league.queries import LIBRARY_FILE, USE_LIBRARY, library_queries, library_text
from fieldcraft.lab.tuning.source_editor import CREDIT, Rule, RuleEditor, RuleList, SourceEditor

_STEP = re.compile(r"(\w+)(?: ([\w.]+(?:\([^=\n]*\))?))?((?: \w+=[-\w.]+)*)")


@dataclass(frozen=True)
class Step:
    """A step that is a single action."""

    action: str
    target: str = ""
    arguments: tuple[str, ...] = ()  # each is name=value

    @classmethod
    def parse(cls, text: str) -> "Step | None":
        found = _STEP.fullmatch(text)
        return found and cls(found[1], found[2] or "", tuple(found[3].split()))

    def __str__(self) -> str:
        return " ".join(filter(None, (self.action, self.target, *self.arguments)))


@dataclass(frozen=True)
class Genome:
    """One candidate. Values and weights are sorted, so that equal candidates compare equal."""

    rules: RuleList
    values: tuple[tuple[str, float], ...] = ()  # of the PARAMs that have changed
    weights: tuple[tuple[tuple[str, int], float], ...] = ()  # of library SCOREs, by query and line


def merged(base: Genome, first: Genome, second: Genome) -> Genome:
    """`first` with the changes that turned `base` into `second`, unless both changed the same rule."""
    removed = [rule for rule in base.rules if rule not in second.rules]
    if any(rule not in first.rules for rule in removed):
        return first
    rules = [rule for rule in first.rules if rule not in removed]
    position = len(rules)
    for rule in reversed(second.rules):
        if rule in rules:
            position = rules.index(rule)
        elif rule not in base.rules:
            rules.insert(position, rule)
    values = dict(first.values) | dict(set(second.values) - set(base.values))
    weights = dict(first.weights) | dict(set(second.weights) - set(base.weights))
    return Genome(tuple(rules), tuple(sorted(values.items())), tuple(sorted(weights.items())))


def _on_one_line(rule: Rule) -> Rule:
    """A block of one plain step becomes that step, since a search changes nothing inside a block."""
    return replace(rule, step=rule.step.strip()) if Step.parse(rule.step.strip()) else rule


class GenomeWriter:
    """Turns genomes into variants of the bot of `editor`. `start` is that bot as it is."""

    def __init__(self, editor: SourceEditor) -> None:
        self.editor = editor
        self._plan = RuleEditor(editor)
        self.start = Genome(tuple(map(_on_one_line, self._plan.rules)))
        own = editor.names_outside_library
        self.queries = {name: q for name, q in library_queries().items() if name.casefold() not in own}

    def queries_in(self, rules: RuleList) -> list[str]:
        """The names of the library's queries that `rules` call."""
        called = re.findall(r"(\w+)\(", "\n".join(map(str, rules)))
        return [name for name in self.queries if name in called]

    def text(self, genome: Genome) -> str:
        """The bot file. A query with new weights is defined in it, which replaces the library's."""
        preamble, _, rules = self._plan.text(genome.rules).rpartition(CREDIT)
        if genome.values:
            changed = self.editor.with_values(dict(genome.values)).split("\n")
            for index in self.editor.parameter_lines.values():
                preamble = preamble.replace(f"{self.editor.lines[index]}\n", f"{changed[index]}\n")
        called = self.queries_in(genome.rules)
        if called and not self.editor.uses(LIBRARY_FILE):
            preamble += f"{USE_LIBRARY}\n\n"
        for name in called:
            if weights := {line: weight for (query, line), weight in genome.weights if query == name}:
                preamble += f"{self.queries[name].weighted(weights)}\n\n"
        return preamble + CREDIT + rules

    def compile(self, genome: Genome, *, lint: bool = False) -> Bot:
        """The genome's bot, which has no warnings unless `lint` is set. Raises BotError."""
        used = {LIBRARY_FILE.as_posix(): library_text()} if self.queries_in(genome.rules) else {}
        return self.editor.compile(self.text(genome), lint=lint, used=used)

    def line_numbers(self, genome: Genome, bot: Bot) -> list[int]:
        """The line on which each rule starts in the genome's `bot`."""
        shift = bot.source.count("\n") - self._plan.text(genome.rules).count("\n")
        return [number + shift for number in self._plan.line_numbers(genome.rules)]

    def firings(self, genome: Genome, bot: Bot, fired: Ints) -> list[int]:
        """How often each rule fired, given the counts for the lines of the genome's `bot`."""
        lines = zip(bot.lines, fired.tolist(), strict=True)
        counts = {line.number: count for line, count in lines if line.file == self.editor.file}
        return [counts.get(number, 0) for number in self.line_numbers(genome, bot)]

    def within(self, limit: int) -> Genome:
        """The starting genome, cut to `limit` rules."""
        rules = self.start.rules
        return (
            self.start if len(rules) <= limit else replace(self.start, rules=(*rules[: limit - 1], rules[-1]))
        )
