"""The mean of a table whose rows and columns were both drawn at random: here, searches and maps.

Another search would have found another bot, and another map would have suited it differently. An interval
that forgot either would be too narrow. This is the two-way random-effects analysis of variance, with
Satterthwaite's (1946) degrees of freedom.
"""

import math
from dataclasses import dataclass

from fieldcraft.core.tables import Floats
from fieldcraft.lab.inference.estimates import EVEN, t_quantile, t_test


@dataclass(frozen=True)
class CrossedMean:
    mean: float
    interval: tuple[float, float]
    p: float  # two-sided, against a mean of zero


def crossed_mean(table: Floats) -> CrossedMean:
    """It needs at least two rows and two columns."""
    (rows, columns), mean = table.shape, float(table.mean())
    by_row, by_column = table.mean(axis=1, keepdims=True), table.mean(axis=0, keepdims=True)
    residual_freedom = (rows - 1) * (columns - 1)
    residual = float(((table - by_row - by_column + mean) ** 2).sum()) / residual_freedom
    row_square, column_square = columns * float(by_row.var(ddof=1)), rows * float(by_column.var(ddof=1))

    # No part of the variance is below zero, and cells that all agree by luck are not taken for certainty.
    residual = max(residual, EVEN**2 / table.size)
    row_square, column_square = max(row_square, residual), max(column_square, residual)
    total = row_square + column_square - residual
    freedom = total**2 / (
        row_square**2 / (rows - 1) + column_square**2 / (columns - 1) + residual**2 / residual_freedom
    )
    freedom, error = max(freedom, min(rows, columns) - 1), math.sqrt(total / table.size)
    margin = t_quantile(freedom) * error
    return CrossedMean(mean, (mean - margin, mean + margin), t_test(mean / error, freedom))
