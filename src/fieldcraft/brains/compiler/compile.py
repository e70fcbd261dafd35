"""The compiler's main pass: from the text of a bot to its IR. It raises BotError with every error at once."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from fieldcraft.brains.compiler.definitions import Definitions
from fieldcraft.brains.compiler.parser import DEFINITIONS, LAYERS, BlockParser, SourceBlock, declared_game
from fieldcraft.brains.compiler.sources import LIBRARY, Includes
from fieldcraft.brains.compiler.steps import StepCompiler
from fieldcraft.brains.compiler.symbols import SymbolTable
from fieldcraft.brains.compiler.typecheck import TypeChecker
from fieldcraft.brains.expressions import PLACE_TYPES, SELF_ENTITY, constant
from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.lint import lint_program
from fieldcraft.brains.problems import BotError, OnlyDefinitionsError, Problem, ProblemLog
from fieldcraft.brains.vm.node_kinds import FAILURE, SUCCESS, NodeKind
from fieldcraft.brains.vocabulary import Vocabulary, layout_of
from fieldcraft.core.errors import InputError

_UNUSED = {
    "tree": "This tree is never used, and so is not checked. Run it with DO.",
    "planner_action": "This action is never used, and so is not checked. Name it in a METHOD or a USING.",
    "task": "This task is never used, and so is not checked. Run it with PLAN.",
}
_NEVER_PLANNED = "This action is never planned: nothing that it GIVES leads to a WANT."


def compile_program(
    source: str,
    file: str,
    vocabulary: Vocabulary,
    includes: Includes,
    overrides: Mapping[str, float],
    *,
    lint: bool = True,
) -> tuple[Program, tuple[Problem, ...]]:
    """Compile a bot, and return its program and warnings. `overrides` replace the values of PARAMs.

    A file of definitions is checked too, and then refused with OnlyDefinitionsError.
    Without `lint` it does not look for dead rules, which takes half of the time.
    """
    log = ProblemLog()
    layout = layout_of(vocabulary)
    blocks = BlockParser(frozenset(map(str.casefold, layout.actions)), log, includes).read(source, file)
    blocks = _without_replaced(blocks)
    checker = TypeChecker(symbols := SymbolTable(layout))
    definitions = Definitions(checker, vocabulary.game, overrides, log)
    for block in sorted(blocks, key=lambda block: block.form != "fact"):  # facts hold everywhere in the file
        if block.syntax and block.form in DEFINITIONS:
            with log.catching(block.line):
                definitions.add(block, block.syntax)

    steps = StepCompiler(checker, definitions, log, _argument_names(blocks))
    always = _always(steps, definitions, [block for block in blocks if block.form == "always"], log)
    interrupts = _interrupts(steps, [block for block in blocks if block.form == "interrupt"])
    rest = [block for block in blocks if block.form not in (*DEFINITIONS, *LAYERS)]
    plan = _loop(steps.body(rest[0].line, rest)) if rest else None
    has_steps = any(block.form not in DEFINITIONS for block in blocks)
    if not has_steps:
        steps.check_routines()
    if errors := log.with_severity("error"):
        raise BotError(errors)
    if all(block.form == "game" for block in blocks):
        raise InputError(
            "The bot has nothing to do. A rule reads: IF condition THEN action target.", file=file
        )
    if not has_steps:
        raise OnlyDefinitionsError(file, vocabulary.game, log.with_severity("warning"))

    program = Program(
        vocabulary,
        always,
        interrupts,
        plan,
        defaults=tuple(symbols.defaults),
        parameters=definitions.parameters,
        variables=tuple(definitions.variables.values()),
        messages=tuple(definitions.messages.values()),
        ranks=tuple(symbols.ranks.items()),
        queries=tuple(symbols.queries),
        made_places=symbols.made_places,
        frame=symbols.blocks.get("frame"),
        claim=symbols.blocks.get("claim"),
        terrain_arguments=frozenset(steps.actions.terrain_arguments),
    )
    if lint:
        lint_program(program, log)
    if lint and steps.plans:
        steps.plans.lint(program, steps.actions.written)
    _warn_of_unused(definitions, steps, file, log)
    return program, log.with_severity("warning")


@contextmanager
def suggesting_game(
    vocabulary: Vocabulary, text: str, file: str, others: Iterable[Vocabulary]
) -> Iterator[None]:
    """If a bot with errors has no GAME line, and its words fit one of the `others` better, say so first."""
    try:
        yield
    except BotError as error:
        words = set(re.findall(r"\w+", re.sub(r"#.*", "", text).casefold()))
        likeliest = max([vocabulary, *others], key=lambda candidate: len(words & _words_of(candidate)))
        if likeliest is vocabulary or declared_game(text):
            raise
        name = likeliest.game
        message = f"It is read as a bot for {vocabulary.game}, but has words of {name}. Add: GAME {name}"
        raise BotError([Problem("error", message, file, 1), *error.problems]) from None


def _words_of(vocabulary: Vocabulary) -> set[str]:
    layout = layout_of(vocabulary)
    return {word.casefold() for word in (*layout.senses, *layout.actions)}


def _without_replaced(blocks: list[SourceBlock]) -> list[SourceBlock]:
    """Leave out each definition of a library whose name the bot defines itself."""
    names = {id(block): block.defined_name.casefold() for block in blocks if block.defined_name}
    own = {names.get(id(block)) for block in blocks if Path(block.line.file).parent != LIBRARY}
    return [b for b in blocks if Path(b.line.file).parent != LIBRARY or names.get(id(b)) not in own]


def _argument_names(blocks: Sequence[SourceBlock]) -> set[str]:
    """Every word before an equals sign, in lower case. They include the arguments that are given by name."""
    names = {
        name.casefold()
        for block in blocks
        for name in re.findall(r"(\w+)[\s\u200b\ufeff]*=", block.line.text)
    }
    return names.union(*(_argument_names(block.children) for block in blocks))


def empty_program(vocabulary: Vocabulary, senses: Iterable[str]) -> Program:
    """The program of a Python bot. It has no nodes; it tells the game which senses to write for the bot."""
    symbols = SymbolTable(layout_of(vocabulary))
    reads = [value for name in senses for value in symbols.sense_values(name)]
    reads += [SELF_ENTITY] * any(value.type in PLACE_TYPES for value in reads)  # to measure distances from
    return Program(
        vocabulary, None, None, None, tuple(symbols.defaults), {}, (), (), (), python_reads=tuple(reads)
    )


def _loop(node: IRNode) -> IRNode:
    return IRNode(NodeKind.LOOP, node.line, (node,), is_implicit=True)


def _always(
    steps: StepCompiler, definitions: Definitions, blocks: Sequence[SourceBlock], log: ProblemLog
) -> IRNode | None:
    """The tree for ALWAYS: first the LETs' chances, then a loop for each line. An ELSE stays with its IF."""
    children = list(definitions.chance_rolls)
    for block in blocks:
        if not block.children:
            log.add("error", block.line, "Indent at least one step under this line.")
        groups: list[list[SourceBlock]] = []
        for child in block.children:
            if child.is_else and groups and groups[-1][-1].form == "rule":
                groups[-1].append(child)
            else:
                groups.append([child])
        for group in groups:
            are_rules = group[0].form in ("rule", "otherwise")
            children.append(
                steps.rules(group, NodeKind.GUARDS, SUCCESS) if are_rules else steps.body(block.line, group)
            )
    if not children:
        return None
    line = blocks[0].line if blocks else children[0].line
    return IRNode(
        NodeKind.PARALLEL, line, tuple(map(_loop, children)), constant(len(children)), is_implicit=not blocks
    )


def _interrupts(steps: StepCompiler, blocks: Sequence[SourceBlock]) -> IRNode | None:
    rules = [
        IRNode(
            NodeKind.RULE,
            block.line,
            (_loop(steps.body(block.line, block.children)),),
            steps.condition(block.line, block.syntax.children[0]),
        )
        for block in blocks
        if block.syntax
    ]
    if not rules:
        return None
    fields = {"idle_status": FAILURE}
    return IRNode(NodeKind.GUARDS, blocks[0].line, tuple(rules), fields=fields, is_implicit=True)


def _warn_of_unused(definitions: Definitions, steps: StepCompiler, file: str, log: ProblemLog) -> None:
    """Warn of unused definitions, except in included files, which may well serve other bots too."""
    unused = [
        (block.line, _UNUSED[block.form])
        for name, block in definitions.routines.items()
        if name not in steps.routines.used
    ]
    written = steps.actions.written
    if steps.plans:
        unused += [(line, _NEVER_PLANNED) for line in steps.plans.never_planned]
        written = written | steps.plans.given
    for names, warning in (
        (definitions.variables, "This variable is never SET."),
        (definitions.messages, "This message is never said."),
    ):
        unused += [(definitions.lines[key], warning) for key in names if key not in written]
    for line, warning in unused:
        if line.file == file:
            log.add("warning", line, warning)
