"""Warnings about a WANT that no action can bring about."""

from collections.abc import Container, Iterator

from fieldcraft.brains.compiler.planning.analysis import atom_of
from fieldcraft.brains.ir import Program
from fieldcraft.brains.planner_ir import IRCondition, IRProblem
from fieldcraft.brains.problems import Line, ProblemLog


def warn_of_wants(program: Program, set_elsewhere: Container[str], log: ProblemLog) -> None:
    """Add the warnings to the log. `set_elsewhere` has the variables that any step but a planned one sets."""
    problems = [problem for planner in program.planners for problem in planner.problems]
    own = {each.slot for each in program.variables if each.name.casefold() not in set_elsewhere}
    impossible = _impossible(program, problems, own)
    for problem in problems:
        for line, warning in _unreachable_parts(problem, impossible):
            log.add("warning", line, warning)


def _impossible(program: Program, problems: list[IRProblem], own: set[int]) -> set[IRCondition]:
    """The conditions on variables that start false, and that no action which can ever run may make true."""
    atoms = {each: atom_of(each.test) for problem in problems for each in problem.conditions}
    impossible = {
        each
        for each, atom in atoms.items()
        if atom and atom[0] in own and not atom[1](program.defaults[atom[0]])
    }
    slots = {each: atom[0] for each in impossible if (atom := atoms[each])}
    waiting = [entry for problem in problems for entry in problem.operators.items()]
    while ready := [entry for entry in waiting if impossible.isdisjoint(entry[0].needs)]:
        waiting = [entry for entry in waiting if not impossible.isdisjoint(entry[0].needs)]
        for operator, influences in ready:
            written = {slot for effect in operator.effects for slot in effect.slots}
            impossible -= {  # `influences` has only the conditions of its own problem
                each
                for each in impossible
                if slots[each] in written and (each not in influences or influences[each].helps)
            }
    return impossible


def _unreachable_parts(problem: IRProblem, impossible: set[IRCondition]) -> Iterator[tuple[Line, str]]:
    for part in problem.goal:
        givers = [each for each, kinds in problem.operators.items() if part in kinds and kinds[part].helps]
        blocked = [next((need for need in each.needs if need in impossible), None) for each in givers]
        if not givers:
            cure = "Add it to an action's GIVES or, if the bot should only wait for it, to this line's WHEN."
            yield problem.line, f"No action can bring about '{part.text}'. {cure}"
        elif all(blocked) and blocked[0]:
            cause = f"{givers[0].name} needs '{blocked[0].text}', which can never hold"
            yield problem.line, f"No action can bring about '{part.text}': {cause}."
