"""The conditions, targets and arguments that a league may write, derived from any game's vocabulary."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fieldcraft.brains.bot import python_class_of
from fieldcraft.brains.problems import BotError
from fieldcraft.brains.vocabulary import Action, layout_of
from fieldcraft.lab.plan.entrants import describe_game
from fieldcraft.lab.tuning.evaluation import Training
from fieldcraft.lab.tuning.league.genome import Genome, GenomeWriter, Step
from fieldcraft.lab.tuning.league.queries import LibraryQuery
from fieldcraft.lab.tuning.rule_parts import (
    ConditionFamily,
    find_conditions,
    measure_conditions,
    suitable_steps,
    usable_words,
)
from fieldcraft.lab.tuning.source_editor import Rule, RuleEditor, SourceEditor

_RANKS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100)  # the values of k in `rank(x) < k`
_MEMORY_THRESHOLDS = (0.1, 0.3, 0.6)  # for the team's memory, which is from 0 to 1
_MEMORY_WORDS = frozenset({"belief", "sightings", "losses"})
_RANDOM_PREFIX = "random"  # a sense with such a name may be a target, but testing it tells little
_MIN_SHARE = 0.04  # of a bot's decisions, at which a condition must hold to be of use


@dataclass(frozen=True)
class SearchSpace:
    """The parts of the rules that a league may write."""

    conditions: tuple[ConditionFamily, ...]
    divisions: tuple[ConditionFamily, ...]  # conditions that divide a team
    actions: Mapping[str, Action]  # each with only the arguments that may be given
    targets: Mapping[str, tuple[str, ...]]  # for each action; "" if it takes none
    places: tuple[str, ...]  # for the arguments of actions and queries
    optional: frozenset[str]  # the places that can be missing
    queries: tuple[LibraryQuery, ...]
    lengths: tuple[float, ...]  # distances that bots meet in this game, in order
    terrain_words: frozenset[str] = (
        frozenset()
    )  # the senses, arguments, queries and functions among all these
    borrowed: tuple[Rule, ...] = ()  # the opponents' rules that the bot may have too


def find_search_space(
    writer: GenomeWriter, training: Training, terrain_words: Container[str] | None
) -> SearchSpace:
    """Collect the parts, spending a little of the budget on thresholds. See `search_league` for the words."""
    editor = writer.editor
    senses, actions = usable_words(editor, training, terrain_words)
    informative = {name: sense for name, sense in senses.items() if not name.startswith(_RANDOM_PREFIX)}
    conditions = find_conditions(editor, training, informative)
    targets = {
        name: tuple(step.partition(" ")[2] for step in suitable_steps(name, action, senses))
        for name, action in actions.items()
    }
    aimed_at = {target for each in targets.values() for target in each}
    places = tuple(name for name, sense in senses.items() if sense.is_place and name in aimed_at)
    measured = {family[0].partition(" < ")[0]: family for family in conditions if " < " in family[0]}
    lengths = [
        float(condition.split()[-1])
        for what, family in measured.items()
        for condition in family
        if what.startswith("distance(")
    ]
    divisions = [measured["index"]] if "index" in measured else []
    if layout_of(editor.vocabulary).has_ranks and "rank" not in editor.own_names:
        divisions += _rank_conditions(writer, training, [what for what in measured if what != "index"])

    tactical = _TacticalWords(writer, training, terrain_words, targets)
    located = [place for place in places if f"distance({place})" in measured and not senses[place].terrain]
    tactical_conditions, queries = tactical.conditions(located), tactical.queries() if lengths else ()
    terrain = [name for name, sense in senses.items() if sense.terrain]
    terrain += (
        name for action in actions.values() for name, each in action.arguments.items() if each.terrain
    )
    terrain += (family[0].partition("(")[0] for family in tactical_conditions)
    return SearchSpace(
        conditions=(*_varying(conditions, writer, training), *tactical_conditions),
        divisions=tuple(divisions),
        actions={name: action for name, action in actions.items() if targets[name]},
        targets={name: each for name, each in targets.items() if each},
        places=tuple(place for place in places if place in informative and not senses[place].terrain)
        or places,
        optional=frozenset(place for place in places if senses[place].optional),
        queries=queries,
        terrain_words=frozenset((*terrain, *(query.name for query in queries))),
        lengths=tuple(sorted(lengths)),
        borrowed=tuple(dict.fromkeys(_opponents_rules(writer, training, terrain_words))),
    )


def _varying(
    families: Sequence[ConditionFamily], writer: GenomeWriter, training: Training
) -> list[ConditionFamily]:
    """The families without the conditions that nearly always hold, or nearly never do.

    A rule with such a condition mostly just stirs a match, and it takes many pairs to see that it does no
    more. Labels are kept, since a rare one may be what another bot meets all the time.
    """
    tests = [c for family in families for c in family if " < " in c or " >= " in c or c.endswith(" known")]
    shares = measure_conditions(tests, writer.editor, training)
    kept = (
        tuple(c for c in family if _MIN_SHARE <= shares.get(c, 0.5) <= 1 - _MIN_SHARE) for family in families
    )
    return [family for family in kept if len(family) > 1]


def _opponents_rules(
    writer: GenomeWriter, training: Training, terrain_words: Container[str] | None
) -> Iterator[Rule]:
    """The rules of one action that mean something in the bot's file, and add only allowed terrain words."""
    own = writer.editor.bot.terrain_words
    for opponent in training.opponents:
        for rule in () if python_class_of(opponent) else RuleEditor(SourceEditor(opponent)).rules:
            if not Step.parse(rule.step):
                continue
            try:
                added = writer.compile(Genome((rule,))).terrain_words - own
            except BotError:  # it has a name that the opponent defines
                continue
            if terrain_words is None or all(word in terrain_words for word in added):
                yield rule


def _rank_conditions(writer: GenomeWriter, training: Training, keys: list[str]) -> list[ConditionFamily]:
    """Ranks by each of `keys` in which allies differ, up to the size of a team."""
    if not keys:
        return []
    differs = {key: f"rank({key}) != rank(-{key})" for key in keys}
    reaches = {k: f"rank({keys[0]}) >= {k}" for k in _RANKS}
    shares = measure_conditions([*differs.values(), *reaches.values()], writer.editor, training)
    ranks = [k for k in _RANKS if shares[reaches[k]] >= _MIN_SHARE]
    forms = ("rank({}) < {}", "rank({}) >= {}", "rank(-{}) < {}")
    return [
        tuple(form.format(key, k) for form in forms for k in ranks)
        for key in keys
        if ranks and shares[differs[key]] >= _MIN_SHARE
    ]


class _TacticalWords:
    """The queries and functions of places that suit a game and are allowed. Asking plays no match."""

    def __init__(
        self,
        writer: GenomeWriter,
        training: Training,
        allowed: Container[str] | None,
        targets: Mapping[str, tuple[str, ...]],
    ) -> None:
        self._writer = writer
        self._allowed = allowed
        game, tactics = training.arenas[0].game, writer.editor.vocabulary.tactics
        self._has_floor = bool(tactics) and game.default_map is not None
        # A user's game has a team memory only if it declares one.
        self._has_memory = self._has_floor and (bool(tactics["enemy_speed"]) or not describe_game(game))
        self._any_step = next((f"{name} {each[0]}" for name, each in targets.items() if each), "")

    def queries(self) -> tuple[LibraryQuery, ...]:
        def call(query: LibraryQuery) -> str:
            arguments = ("1" if kind == "number" else "self" for _, kind in query.parameters)
            return f"{query.name}({', '.join(arguments)}) is known"

        if not self._is_allowed(["QUERY"]):
            return ()
        return tuple(query for query in self._writer.queries.values() if self._is_usable(call(query)))

    def conditions(self, places: Iterable[str]) -> list[ConditionFamily]:
        families = {"sees": tuple(f"{sign}sees({place})" for sign in ("", "NOT ") for place in places)}
        for word in ("sightings", "losses"):
            families[word] = tuple(f"{word}(self) {s} {t}" for s in ("<", ">=") for t in _MEMORY_THRESHOLDS)
        return [
            family
            for word, family in families.items()
            if family and self._is_allowed([word]) and self._is_usable(family[0])
        ]

    def _is_allowed(self, words: Iterable[str]) -> bool:
        return self._has_floor and all(
            (self._allowed is None or word in self._allowed)
            and (self._has_memory or word not in _MEMORY_WORDS)
            for word in words
        )

    def _is_usable(self, condition: str) -> bool:
        try:
            bot = self._writer.compile(Genome((Rule((condition,), self._any_step),)))
        except BotError:  # one of the bot's own names hides a word that it needs
            return False
        return self._is_allowed(bot.terrain_words - self._writer.editor.bot.terrain_words)
