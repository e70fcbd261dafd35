"""The metrics that nodes written in Python report with `count` and `measure`."""

import math
from dataclasses import dataclass
from numbers import Real

_MAX_METRICS = 100


@dataclass
class _Total:
    is_rate: bool  # or else a mean
    sum: float = 0.0
    values: int = 0


class OwnMetrics:
    """Totals by name, over all the nodes."""

    def __init__(self) -> None:
        self._totals: dict[str, _Total] = {}

    def add(self, name: str, value: float, *, is_rate: bool) -> None:
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise ValueError(f"The metric {name} takes a finite number, not {value!r}.")
        total = self._total(name, is_rate)
        total.sum += float(value)
        total.values += 1

    def merge(self, other: "OwnMetrics") -> None:
        """Add the totals of another process."""
        for name, theirs in other._totals.items():
            total = self._total(name, theirs.is_rate)
            total.sum += theirs.sum
            total.values += theirs.values

    def restart(self) -> None:
        """Forget the values so far, as at the end of the warm-up."""
        self._totals = {name: _Total(total.is_rate) for name, total in self._totals.items()}

    def report(self, prefix: str, player_seconds: float) -> dict[str, float]:
        """Each rate, and each mean that has a value, by its name after `prefix`."""
        return {
            prefix + name: total.sum / ((player_seconds or math.inf) if total.is_rate else total.values)
            for name, total in sorted(self._totals.items())
            if total.is_rate or total.values
        }

    def _total(self, name: str, is_rate: bool) -> _Total:
        if (total := self._totals.get(name)) is None:
            if not (isinstance(name, str) and name.isidentifier()):
                raise ValueError(f"A metric's name is one word, such as 'relayed_updates', not {name!r}.")
            if len(self._totals) == _MAX_METRICS:
                raise ValueError(f"The metric {name} is over the limit of {_MAX_METRICS} metrics.")
            total = self._totals[name] = _Total(is_rate)
        if total.is_rate != is_rate:
            raise ValueError(f"The metric {name} is given to both count and measure. Use two names.")
        return total
