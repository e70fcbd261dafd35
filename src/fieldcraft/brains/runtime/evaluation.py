"""Moved."""

from fieldcraft.brains.vm.evaluator import distance as distance
from fieldcraft.brains.vm.evaluator import evaluate as evaluate
from fieldcraft.brains.vm.evaluator import is_known as is_known
