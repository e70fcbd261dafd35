"""Searching lists of rules: a (mu + lambda) evolution strategy, in which each generation is a race.

Parents run again on fresh seeds in every generation, so one lucky result cannot keep a list alive.
"""

from collections.abc import Sequence

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.problems import BotError
from fieldcraft.lab.tuning.mutation import Mutator
from fieldcraft.lab.tuning.phrases import Phrasebook
from fieldcraft.lab.tuning.racing import Runner, race
from fieldcraft.lab.tuning.rules import Rules, RuleSheet
from fieldcraft.lab.tuning.trials import Practice

_PARENTS, _CHILDREN = 3, 21
_FIRST_PAIRS, _LAST_PAIRS = 290, 580  # for a generation: later gains are smaller, and take more to see
_FINAL = 0.08  # of the budget
_ATTEMPTS = 20  # for each child that is wanted, since a small vocabulary may have few to offer


def search_rules(sheet: RuleSheet, phrases: Phrasebook, practice: Practice, limit: int, key: int) -> Bot:
    """The best list of at most `limit` rules that was found. It is the original itself if that stays best."""
    mutator, budget = Mutator(phrases, key), practice.pairs_left
    reserve = int(_FINAL * budget)
    start = sheet.rules if len(sheet.rules) <= limit else (*sheet.rules[: limit - 1], sheet.rules[-1])
    field = {start: sheet.manuscript.compile(sheet.text(start))}
    while (spare := practice.pairs_left - reserve) >= 2 * (_PARENTS + _CHILDREN):
        parents = len(field)
        field |= _breed(sheet, mutator, list(field), limit)
        pairs = int(_LAST_PAIRS - (_LAST_PAIRS - _FIRST_PAIRS) * spare / budget)
        entrants, bots = list(field), list(field.values())
        winners = race(
            practice, bots, pairs if spare >= 2 * pairs else spare, places=_PARENTS, seeded=parents
        )
        field = dict(_pruned(sheet, entrants[r.index], bots[r.index], r) for r in winners)

    finalists = list(field)
    best = finalists[race(practice, list(field.values()), practice.pairs_left)[0].index]
    return sheet.manuscript.bot if best == sheet.rules else field[best]


def _breed(sheet: RuleSheet, mutator: Mutator, parents: Sequence[Rules], limit: int) -> dict[Rules, Bot]:
    """New lists that the checker has nothing against, shortest first so that the shorter wins a tie."""
    allowed = {warning.message for warning in sheet.manuscript.bot.warnings}
    children: dict[Rules, Bot] = {}
    tried = set(parents)
    for _ in range(_ATTEMPTS * _CHILDREN):
        child = mutator.child(parents, limit)
        blocks = [rule.step for rule in child if "\n" in rule.step]
        if child in tried or len(set(blocks)) < len(blocks):  # a copied block would cheat the size limit
            continue
        tried.add(child)
        try:
            bot = sheet.manuscript.compile(sheet.text(child))
        except BotError:  # the bot was already at one of the language's limits
            continue
        first = sheet.line_numbers(child)[0]
        if all(w.message in allowed or (w.line or 0) < first for w in bot.warnings):
            children[child] = bot
        if len(children) == _CHILDREN:
            break
    return dict(sorted(children.items(), key=lambda item: len(item[1].source)))


def _pruned(sheet: RuleSheet, rules: Rules, bot: Bot, runner: Runner) -> tuple[Rules, Bot]:
    """Without the search's own rules that never fired. The author's may be there for a rare case."""
    counts = zip(bot.lines, runner.fired, strict=True)
    fired = {line.number for line, count in counts if count and line.file == sheet.manuscript.file}
    numbered = zip(rules, sheet.line_numbers(rules), strict=True)
    kept = tuple(rule for rule, number in numbered if number in fired or rule in sheet.rules) or rules
    return (rules, bot) if kept == rules else (kept, sheet.manuscript.compile(sheet.text(kept)))
