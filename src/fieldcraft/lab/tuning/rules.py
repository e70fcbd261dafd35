"""A bot's plan as a list of rules that a search can rearrange, and the way back to a bot file."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from fieldcraft.brains.language.blocks import DEFINITIONS, Block
from fieldcraft.lab.tuning.manuscript import Manuscript

_INDENT = "  "
_CREDIT = "# These rules were found by `fieldcraft tune`."


@dataclass(frozen=True)
class Rule:
    conditions: tuple[str, ...]  # all must hold. With none it is an ELSE
    step: str  # a block starts with a newline, and is indented

    def __str__(self) -> str:
        head = f"IF {' AND '.join(self.conditions)} THEN" if self.conditions else "ELSE"
        return head + ("" if self.step.startswith("\n") else " ") + self.step


Rules = tuple[Rule, ...]


class RuleSheet:
    """Definitions, ALWAYS and INTERRUPT stay as they are. A plan that is not rules becomes the ELSE."""

    def __init__(self, manuscript: Manuscript) -> None:
        self.manuscript, lines = manuscript, manuscript.lines
        plan = [
            block for block in manuscript.blocks if block.form not in (*DEFINITIONS, "always", "interrupt")
        ]
        spans = [_span(block, lines) for block in plan]
        is_list = all(block.form == "rule" for block in plan[:-1])
        if not plan or (is_list and plan[-1].form in ("rule", "otherwise")):
            self.rules = tuple(_rule(block, lines) for block in plan)
        else:
            self.rules = (Rule((), _block([lines[index] for span in spans for index in span])),)
        taken = {index for span in spans for index in span}
        rest = "\n".join(line for index, line in enumerate(lines) if index not in taken and line != _CREDIT)
        rest = re.sub(r"\n{3,}", "\n\n", rest).strip("\n")
        self._preamble = f"{rest}\n\n{_CREDIT}\n".lstrip("\n")

    def text(self, rules: Rules) -> str:
        return self._preamble + "".join(f"{rule}\n" for rule in rules)

    def line_numbers(self, rules: Rules) -> list[int]:
        """Where each rule starts in `text`."""
        heights = (str(rule).count("\n") + 1 for rule in rules[:-1])
        return list(accumulate(heights, initial=self._preamble.count("\n") + 1))


def _last_line(block: Block) -> int:
    return _last_line(block.children[-1]) if block.children else block.line.number


def _span(block: Block, lines: Sequence[str]) -> range:
    """The indices of its lines, with the comments just above it, unless those open the file."""
    first = start = block.line.number - 1
    while start > 0 and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return range(start or first, _last_line(block))


def _block(lines: Sequence[str]) -> str:
    return "\n" + textwrap.indent(textwrap.dedent("\n".join(lines).expandtabs(4)), _INDENT)


def _rule(block: Block, lines: Sequence[str]) -> Rule:
    """Its comments are left behind, since they may not stay true."""
    code = re.sub(r"(?i)^\W*(else\b\s*)?", "", block.line.code)
    conditions: list[str] = []
    if block.form == "rule":
        test, *rest = _split(code[len("IF") :], "THEN")
        code = " THEN ".join(rest)
        conditions = [f"({test})"] if len(_split(test, "OR")) > 1 else _split(test, "AND")
    body = _block(lines[block.line.number : _last_line(block)]) if block.children else ""
    return Rule(tuple(conditions), code + body)


def _split(code: str, keyword: str) -> list[str]:
    """At each `keyword` that is outside all brackets."""
    parts, start = [], 0
    for found in re.finditer(rf"(?i)\b{keyword}\b", code):
        if code.count("(", 0, found.start()) == code.count(")", 0, found.start()):
            parts.append(code[start : found.start()].strip())
            start = found.end()
    return [*parts, code[start:].strip()]
