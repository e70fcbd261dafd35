"""A program as a Mermaid flowchart. Solid arrows lead to children, and dotted arrows are transitions."""

import re
from itertools import count

from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.vm.node_kinds import NodeKind


def draw_diagram(program: Program, name: str) -> str:
    """The Mermaid source of the program's flowchart, whose first box is `name`."""
    rows = ["flowchart LR", f"  n0[[{_quoted(name)}]]"]
    numbers = count(1)

    def draw(node: IRNode, parent: str, label: str, machines: list[list[str]], box: str = "") -> None:
        """Draw a subtree, with one box a line. `machines` has the box ids of the enclosing states."""
        code = node.line.code
        if node.destination:
            depth, ordinal = node.destination
            cause = re.sub(r"(?i)(^| )(then )?goto \S+$", "", code)
            rows.append(f"  {parent} -.->{_label(cause or label)} {machines[depth][ordinal]}")
            return
        if node.kind == NodeKind.RULE:  # its condition goes on the arrow
            label = re.sub(r"(?i)^(else)(?! if ).*| then( .*|$)", r"\1", code)
        elif node.is_implicit and (len(node.children) < 2 or not node.kind.traits.title):
            pass
        else:
            text = node.kind.traits.title if node.is_implicit else code.removeprefix(label).strip()
            text = re.sub(r"(?i)^then ", "", text)
            box = box or f"n{next(numbers)}"
            rows.append(f"  {box}{node.kind.traits.outline.format(_quoted(text))}")
            if node.kind != NodeKind.STATE or box == machines[-1][0]:
                rows.append(
                    f"  {parent} -->{_label('start' if node.kind == NodeKind.STATE else label)} {box}"
                )
            parent, label = box, ""
            while len(node.children) == 1 and _shares_box(node):
                node = node.children[0]

        states = [child for child in node.children if child.kind == NodeKind.STATE]
        names = dict(zip(states, (f"n{number}" for number in numbers), strict=False))
        inner = [*machines, list(names.values())] if states else machines
        for child in node.children:
            draw(child, parent, label, inner, names.get(child, ""))

    for root in program.roots:
        draw(root, "n0", "", [])
    return "\n".join(rows)


def _shares_box(node: IRNode) -> bool:
    [child] = node.children
    return child.line == node.line and not child.is_implicit and not child.destination


def _label(text: str) -> str:
    return f"|{_quoted(text)}|" if text else ""


def _quoted(text: str) -> str:
    """Quote text, writing any character that Mermaid or HTML might act on as a numeric entity."""
    return '"' + re.sub(r"[^\w .,=+/()-]|_(?=\W|$)", lambda found: f"#{ord(found[0])};", text) + '"'
