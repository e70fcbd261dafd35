"""A program as a Mermaid flowchart. Solid arrows lead to children, and dotted arrows are transitions."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import count

from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.planner_ir import IROperator, IRPlanner, IRProblem, IRSubtask
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vm.planning.format import SubtaskKind

_CHOICE_OUTLINE = NodeKind.GOAL.traits.outline  # of a WANT or a METHOD
_TASK_OUTLINE = "[[{}]]"

_Machines = list[list[str]]  # for each enclosing state machine, the ids of its states' boxes


def draw_diagram(program: Program, name: str) -> str:
    """The Mermaid source of the program's flowchart, whose first box is `name`."""
    chart = _Flowchart(name)
    for root in program.roots:
        chart.draw(root, "n0", "", [])
    return "\n".join(chart.rows)


class _Flowchart:
    def __init__(self, name: str) -> None:
        self.rows = ["flowchart LR", f"  n0[[{_quoted(name)}]]"]
        self.ids = (f"n{number}" for number in count(1))

    def arrow(self, parent: str, label: str, box: str) -> None:
        self.rows.append(f"  {parent} -->{_label(label)} {box}")

    def add_box(self, outline: str, text: str, parent: str, label: str = "") -> str:
        """Draw a box with an arrow to it, and return its id."""
        box = next(self.ids)
        self.rows.append(f"  {box}{outline.format(_quoted(text))}")
        self.arrow(parent, label, box)
        return box

    def draw(self, node: IRNode, parent: str, label: str, machines: _Machines, box: str = "") -> None:
        """Draw a subtree, with one box a line. `box` is the id for its first box, if it has been chosen."""
        code = node.line.code
        if node.destination:
            depth, ordinal = node.destination
            cause = re.sub(r"(?i)(^| )(then )?goto \S+$", "", code)
            self.rows.append(f"  {parent} -.->{_label(cause or label)} {machines[depth][ordinal]}")
            return
        if node.kind == NodeKind.RULE:  # its condition goes on the arrow
            label = re.sub(r"(?i)^(else)(?! if ).*| then( .*|$)", r"\1", code)
        elif node.is_implicit and (len(node.children) < 2 or not node.kind.traits.title):
            pass
        else:
            text = node.kind.traits.title if node.is_implicit else code.removeprefix(label).strip()
            text = re.sub(r"(?i)^then ", "", text)
            box = box or next(self.ids)
            self.rows.append(f"  {box}{node.kind.traits.outline.format(_quoted(text))}")
            if node.kind != NodeKind.STATE or box == machines[-1][0]:
                self.arrow(parent, "start" if node.kind == NodeKind.STATE else label, box)
            parent, label = box, ""
            while len(node.children) == 1 and _shares_box(node):
                node = node.children[0]

        if node.planner:
            _PlannerChart(self, node.planner, node.children, machines).draw(parent)
            return
        states = [child for child in node.children if child.kind == NodeKind.STATE]
        names = dict(zip(states, self.ids, strict=False))
        inner = [*machines, list(names.values())] if states else machines
        for child in node.children:
            self.draw(child, parent, label, inner, names.get(child, ""))


class _PlannerChart:
    """Draws what is under a PLAN. An action or a task has one box, however many lines lead to it."""

    def __init__(
        self, chart: _Flowchart, planner: IRPlanner, children: Sequence[IRNode], machines: _Machines
    ) -> None:
        self._chart, self._planner, self._machines = chart, planner, machines
        self._nodes = dict(zip(planner.operators, children, strict=True))
        self._boxes: dict[IROperator | int, str] = {}  # of each action, and of each task by its index
        self._undrawn: deque[int] = deque()  # tasks that have a box, and no methods yet

    def draw(self, plan: str) -> None:
        """A WANT leads to each action that can help it, and a METHOD to its subtasks, numbered in order."""
        for problem in self._planner.problems:
            if problem.root:
                self._draw_network(problem, problem.root, plan)
                continue
            want = self._chart.add_box(_CHOICE_OUTLINE, problem.line.code, plan)
            for operator in problem.operators:
                arguments = ", ".join(map(str, operator.arguments))
                self._draw_operator(operator, want, arguments and f"{operator.name}({arguments})")

    def _draw_network(self, problem: IRProblem, root: IRSubtask, plan: str) -> None:
        self._draw_subtask(problem, root, plan, "")
        while self._undrawn:
            task = self._undrawn.popleft()
            for rank, method in enumerate(problem.tasks[task].methods, 1):
                box = self._chart.add_box(_CHOICE_OUTLINE, method.line.code, self._boxes[task], f"try {rank}")
                for number, subtask in enumerate(method.subtasks, 1):
                    call = re.match(r"(?i)do\s+(\w+\s*\(.*)", subtask.line.code)
                    self._draw_subtask(problem, subtask, box, f"{number} {call[1]}" if call else str(number))

    def _draw_subtask(self, problem: IRProblem, subtask: IRSubtask, parent: str, label: str) -> None:
        if subtask.kind == SubtaskKind.LATER:
            self._chart.add_box("[{}]", subtask.line.code, parent, label)
        elif subtask.kind == SubtaskKind.OPERATOR:
            self._draw_operator(list(problem.operators)[subtask.index], parent, label)
        elif subtask.index in self._boxes:
            self._chart.arrow(parent, label, self._boxes[subtask.index])
        else:
            text = f"TASK {problem.tasks[subtask.index].name}"
            self._boxes[subtask.index] = self._chart.add_box(_TASK_OUTLINE, text, parent, label)
            self._undrawn.append(subtask.index)

    def _draw_operator(self, operator: IROperator, parent: str, label: str) -> None:
        if operator in self._boxes:
            self._chart.arrow(parent, label, self._boxes[operator])
            return
        node = self._nodes[operator]
        if not node.is_implicit:  # it is an ACTION. A plain step belongs to one method alone
            self._boxes[operator] = next(self._chart.ids)
        self._chart.draw(node, parent, label, self._machines, self._boxes.get(operator, ""))


def _shares_box(node: IRNode) -> bool:
    [child] = node.children
    return child.line == node.line and not child.is_implicit and not child.destination


def _label(text: str) -> str:
    return f"|{_quoted(text)}|" if text else ""


def _quoted(text: str) -> str:
    """Quote text, writing any character that Mermaid or HTML might act on as a numeric entity."""
    return '"' + re.sub(r"[^\w .,=+/()-]|_(?=\W|$)", lambda found: f"#{ord(found[0])};", text) + '"'
