"""A program as a Mermaid flowchart: solid arrows lead to parts, and dotted ones are transitions."""

import re
from itertools import count

from fieldcraft.brains.program import Branch, Program
from fieldcraft.brains.runtime.model import Kind

_SHAPES = {Kind.ACTION: "([{}])", Kind.STATE: "({})", Kind.GOAL: "{{{{{}}}}}"}
_TITLES = {Kind.RULES: "first rule that holds", Kind.GUARDS: "first that holds", Kind.SEQUENCE: "in turn"}


def draw_diagram(program: Program, name: str) -> str:
    rows, numbers = ["flowchart LR", f"  n0[[{_quoted(name)}]]"], count(1)

    def draw(branch: Branch, parent: str, label: str, machines: list[list[str]], own: str = "") -> None:
        """A node stands for a line, so the steps that share one are drawn together."""
        code = branch.line.code
        if branch.destination:
            depth, ordinal = branch.destination
            cause = re.sub(r"(?i)(^| )(then )?goto \S+$", "", code)
            rows.append(f"  {parent} -.->{_label(cause or label)} {machines[depth][ordinal]}")
            return
        if branch.kind == Kind.RULE:  # its condition goes on the arrow
            label = re.sub(r"(?i)^(else)(?! if ).*| then( .*|$)", r"\1", code)
        elif branch.is_hidden and (len(branch.children) < 2 or branch.kind not in _TITLES):
            pass
        else:
            text = _TITLES[branch.kind] if branch.is_hidden else code.removeprefix(label).strip()
            text = re.sub(r"(?i)^then ", "", text)
            own = own or f"n{next(numbers)}"
            rows.append(f"  {own}{_SHAPES.get(branch.kind, '[{}]').format(_quoted(text))}")
            if branch.kind != Kind.STATE or own == machines[-1][0]:
                rows.append(f"  {parent} -->{_label('start' if branch.kind == Kind.STATE else label)} {own}")
            parent, label = own, ""
            while len(branch.children) == 1 and _continues(branch):
                branch = branch.children[0]

        states = [child for child in branch.children if child.kind == Kind.STATE]
        names = dict(zip(states, (f"n{number}" for number in numbers), strict=False))
        for child in branch.children:
            draw(
                child,
                parent,
                label,
                [*machines, list(names.values())] if states else machines,
                names.get(child, ""),
            )

    for root in program.roots:
        draw(root, "n0", "", [])
    return "\n".join(rows)


def _continues(branch: Branch) -> bool:
    [child] = branch.children
    return child.line == branch.line and not child.is_hidden and not child.destination


def _label(text: str) -> str:
    return f"|{_quoted(text)}|" if text else ""


def _quoted(text: str) -> str:
    """Whatever Mermaid or HTML might act on is written as its number."""
    return '"' + re.sub(r"[^\w .,=+/()-]|_(?=\W|$)", lambda found: f"#{ord(found[0])};", text) + '"'
