"""A result's summary: one list of sentences and tables, laid out as text or as HTML for a notebook.

The command line prints `as_text(blocks)`, and the result's `_repr_html_` returns `as_html(blocks)`.
"""

import base64
import html
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fieldcraft.core.errors import display_width

WIDTH = 110  # columns of text

_INDENT = "  "
_LABEL_STYLE = "padding:0.2em 0.5em;text-align:left;white-space:pre-wrap"
_FIGURE_STYLE = "padding:0.2em 0.5em;text-align:right;white-space:pre"  # "2.3 to 2.9" stays on one line
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"  # or a notebook would typeset what lies between two $ signs


@dataclass(frozen=True)
class SummaryTable:
    """A table whose cells are already formatted."""

    rows: Sequence[Sequence[object]]
    right_from: int | None = None  # the columns from this index on are aligned right
    has_header: bool = True  # whether the first row names the columns
    wraps: bool = False  # in text, columns that do not fit continue below, with the first column again


@dataclass(frozen=True)
class SourceText:
    """Lines of a bot, whose line breaks and indentation are kept."""

    text: str


@dataclass(frozen=True)
class Picture:
    """An image, which only HTML shows."""

    data: bytes
    media_type: str  # such as "image/png"
    description: str  # for screen readers


@dataclass(frozen=True)
class EmbeddedPage:
    """A whole page with scripts, which only HTML shows. It runs in a frame that cannot reach the notebook."""

    html: str
    title: str  # for screen readers
    height: int  # pixels


# A string is a line of text. Its indentation and the empty lines round it are left out of HTML.
Block: TypeAlias = str | SummaryTable | SourceText | Picture | EmbeddedPage


def as_text(blocks: Iterable[Block], encoding: str = "utf-8") -> str:
    """The summary as lines of text, in which only printable characters of `encoding` are left."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines.append(printable(block, encoding))
        elif isinstance(block, SourceText):
            lines.append(printable(textwrap.indent(block.text.expandtabs(4).rstrip(), _INDENT), encoding))
        elif isinstance(block, SummaryTable):
            cells = [[printable(str(cell), encoding) for cell in row] for row in block.rows]
            for index, part in enumerate(_split_columns(cells) if block.wraps else [cells]):
                lines += [""] * (index > 0) + list(_aligned(part, block.right_from))
    return "\n".join(lines)


def as_html(blocks: Iterable[Block]) -> str:
    """The summary as a fragment of HTML, with its first line in bold.

    It adds no style sheet or script to the page that shows it, and takes that page's font and colours.
    """
    parts = (_block_html(block, is_first=index == 0) for index, block in enumerate(blocks))
    return f'<div class="{_NO_FORMULAS}">{"".join(parts)}</div>'


def printable(text: str, encoding: str = "utf-8") -> str:
    """Text that may come from a user, with "?" for each control character and each that `encoding` lacks."""
    plain = "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
    return plain.encode(encoding, "replace").decode(encoding)


def format_number(value: float) -> str:
    """Format a number to four significant figures, or as a whole number from 1,000 up."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def format_count(count: int, noun: str) -> str:
    """A count with its noun, such as "1 map" or "2 maps"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _split_columns(rows: Sequence[Sequence[str]]) -> Iterator[Sequence[Sequence[str]]]:
    """Tables no wider than WIDTH, each with the first column and as many others as fit."""
    labels, *columns = zip(*rows, strict=True)
    room = WIDTH - max(map(display_width, labels)) - len(_INDENT)
    widest = max(display_width(cell) for column in columns for cell in column)
    per_table = max(room // (widest + len(_INDENT)), 1)
    for first in range(0, len(columns), per_table):
        yield list(zip(labels, *columns[first : first + per_table], strict=True))


def _aligned(rows: Sequence[Sequence[str]], right_from: int | None) -> Iterator[str]:
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = ""
        for index, (cell, width) in enumerate(zip(row, widths, strict=True)):
            gap = " " * (width - display_width(cell))
            line += _INDENT + (gap + cell if _is_right(index, right_from) else cell + gap)
        yield line.rstrip()


def _is_right(column: int, right_from: int | None) -> bool:
    return right_from is not None and column >= right_from


def _block_html(block: Block, *, is_first: bool) -> str:
    if isinstance(block, SummaryTable):
        return _table_html(block)
    if isinstance(block, SourceText):
        text = textwrap.dedent(block.text.expandtabs(4)).strip("\n")
        return f'<pre style="margin:0 0 1em">{_escape(text)}</pre>'
    if isinstance(block, Picture):  # charts have dark ink, so they keep a white ground in a dark theme
        address = f"data:{block.media_type};base64,{base64.b64encode(block.data).decode()}"
        style = "display:inline-block;max-width:100%;margin:0 0.5em 1em 0;background-color:#fff"
        return f'<img src="{address}" alt="{_escape(block.description)}" style="{style}">'
    if isinstance(block, EmbeddedPage):
        page = html.escape(block.html.encode(errors="replace").decode())
        style = f"width:100%;height:{block.height}px;border:0"
        attributes = f'sandbox="allow-scripts" title="{_escape(block.title)}" style="{style}"'
        return f'<iframe {attributes} srcdoc="{page}"></iframe>'
    if not (text := _escape(block.strip()).replace("\n", "<br>")):
        return ""
    return f'<p style="margin:0 0 0.6em">{f"<strong>{text}</strong>" if is_first else text}</p>'


def _table_html(table: SummaryTable) -> str:
    def row_html(row: Sequence[object], tag: str) -> str:
        styles = (
            _FIGURE_STYLE if _is_right(at, table.right_from) else _LABEL_STYLE for at in range(len(row))
        )
        cells = (
            f'<{tag} style="{style}">{_escape(str(cell))}</{tag}>'
            for cell, style in zip(row, styles, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{row_html(table.rows[0], 'th')}</thead>" if table.has_header else ""
    body = "".join(row_html(row, "td") for row in table.rows[table.has_header :])
    return f'<table style="margin:0 0 1em">{head}<tbody>{body}</tbody></table>'


def _escape(text: str) -> str:
    return html.escape(printable(text))
