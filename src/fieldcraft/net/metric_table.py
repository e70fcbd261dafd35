"""One run's metrics as a table, with their labels and units."""

from collections.abc import Mapping

from fieldcraft.core.report.summary import SummaryTable, format_number
from fieldcraft.net.metric_formats import metric_formats


def metric_table(metrics: Mapping[str, float | None]) -> SummaryTable:
    """A row for each metric, except those that are None or had nothing to measure."""
    rows = [
        (metric.label, format_number(value * metric.scale))
        for metric in metric_formats(metrics)
        if (value := metrics[metric.key]) is not None and (metric.needs is None or metrics.get(metric.needs))
    ]
    return SummaryTable(rows, right_from=1, has_header=False)
