"""Moved."""

from fieldcraft.lab.stats.intervals import ALPHA as RISK
from fieldcraft.lab.stats.intervals import CONFIDENCE as CONFIDENCE
from fieldcraft.lab.stats.intervals import EVEN_SCORE as EVEN
from fieldcraft.lab.stats.intervals import Interval as Interval
from fieldcraft.lab.stats.intervals import Verdict as Verdict
from fieldcraft.lab.stats.intervals import estimate_on_generated_maps as estimate_on_such_maps
from fieldcraft.lab.stats.intervals import estimate_on_listed_maps as estimate_on_these_maps
from fieldcraft.lab.stats.intervals import holm_adjust as holm
from fieldcraft.lab.stats.intervals import t_p_value as t_test
from fieldcraft.lab.stats.intervals import t_quantile as t_quantile
