"""From the text of a bot file to a Program, reporting every error at once."""

from collections.abc import Mapping, Sequence

from fieldcraft.brains.language.blocks import DEFINITIONS, LAYERS, Block, Reader
from fieldcraft.brains.language.definitions import Definitions
from fieldcraft.brains.language.expressions import constant
from fieldcraft.brains.language.library import Library
from fieldcraft.brains.language.names import Names
from fieldcraft.brains.language.scope import Scope
from fieldcraft.brains.language.smells import report_smells
from fieldcraft.brains.language.steps import Steps
from fieldcraft.brains.problems import BotError, Line, Problem, Report
from fieldcraft.brains.program import Branch, Program
from fieldcraft.brains.runtime.model import FAILURE, SUCCESS, Kind
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError


def compile_program(
    source: str, file: str, vocabulary: Vocabulary, library: Library, overrides: Mapping[str, float]
) -> tuple[Program, tuple[Problem, ...]]:
    """The program and its warnings. Raises BotError with all the errors. `overrides` are for PARAMs."""
    report, layout = Report(), layout_of(vocabulary)
    blocks = Reader({name.casefold() for name in layout.actions}, report, library).read(source, file)
    scope = Scope(Names(layout))
    definitions = Definitions(scope, vocabulary.game, overrides)
    for block in sorted(blocks, key=lambda block: block.form != "fact"):  # facts hold everywhere in the file
        if block.syntax and block.form in DEFINITIONS:
            with report.reading(block.line):
                definitions.add(block, block.syntax)

    steps = Steps(scope, definitions, report)
    always = _always(steps, definitions, [block for block in blocks if block.form == "always"], report)
    interrupts = _interrupts(steps, [block for block in blocks if block.form == "interrupt"])
    rest = [block for block in blocks if block.form not in (*DEFINITIONS, *LAYERS)]
    plan = _loop(steps.body(rest[0].line, rest)) if rest else None
    if errors := report.of("error"):
        raise BotError(errors)
    if not any(block.form not in DEFINITIONS for block in blocks):
        raise InputError(
            "The bot has nothing to do. A rule reads: IF condition THEN action target.", file=file
        )

    program = Program(
        vocabulary,
        always,
        interrupts,
        plan,
        blank=tuple(scope.names.blank),
        parameters=definitions.parameters,
        variables=tuple(definitions.variables.values()),
        messages=tuple(definitions.messages.values()),
        ranks=tuple(scope.ranks.items()),
    )
    report_smells(program, report)
    _report_unused(definitions, steps, file, report)
    return program, report.of("warning")


def _loop(branch: Branch) -> Branch:
    return Branch(Kind.LOOP, branch.line, (branch,), is_hidden=True)


def _always(steps: Steps, definitions: Definitions, blocks: Sequence[Block], report: Report) -> Branch | None:
    """Each line runs by itself, except that an ELSE belongs to the rule above. The dice are rolled first."""
    strands = list(definitions.dice)
    for block in blocks:
        if not block.children:
            report.add("error", block.line, "Indent at least one step under this line.")
        groups: list[list[Block]] = []
        for child in block.children:
            if child.is_else and groups and groups[-1][-1].form == "rule":
                groups[-1].append(child)
            else:
                groups.append([child])
        for group in groups:
            are_rules = group[0].form in ("rule", "otherwise")
            strands.append(
                steps.rules(group, Kind.GUARDS, SUCCESS) if are_rules else steps.body(block.line, group)
            )
    if not strands:
        return None
    line: Line = blocks[0].line if blocks else strands[0].line
    count = len(strands)
    return Branch(
        Kind.PARALLEL, line, tuple(map(_loop, strands)), constant(count), number=count, is_hidden=not blocks
    )


def _interrupts(steps: Steps, blocks: Sequence[Block]) -> Branch | None:
    rules = [
        Branch(
            Kind.RULE,
            block.line,
            (_loop(steps.body(block.line, block.children)),),
            steps.condition(block.line, block.syntax.children[0]),
        )
        for block in blocks
        if block.syntax
    ]
    return (
        Branch(Kind.GUARDS, blocks[0].line, tuple(rules), status=FAILURE, is_hidden=True) if rules else None
    )


def _report_unused(definitions: Definitions, steps: Steps, file: str, report: Report) -> None:
    """A file that is shared may well define more than one bot needs."""
    idle = [
        (block.line, "This tree is never used, and so is not checked. Run it with DO.")
        for name, block in definitions.trees.items()
        if name not in steps.used_trees
    ]
    for names, warning in (
        (definitions.variables, "This variable is never SET."),
        (definitions.messages, "This message is never said."),
    ):
        idle += [(definitions.lines[name], warning) for name in names if name not in steps.leaves.written]
    for line, warning in idle:
        if line.file == file:
            report.add("warning", line, warning)
