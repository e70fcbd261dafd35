"""The quality of chokepoints: how well the major ones agree with BWEM's, and how symmetric they are.

    python benchmarks/chokepoints.py [FOLDER]

FOLDER holds StarCraft maps as NAME.map, each with the centres of BWEM's chokepoints in NAME.csv, under the
heading x,y. BWEM is another algorithm and not the truth, so each disagreement is listed, to be looked at.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import fieldcraft as fc
from fieldcraft.maps.standard_kinds import STANDARD_KINDS

from measuring import head, show

MATCH_DISTANCE = 12  # cells
GENERATED_MAPS = 100
TWIN_DISTANCE = 0.01  # cells


def positions(chokepoints: list[fc.Chokepoint]) -> np.ndarray:
    return np.reshape([gap.position for gap in chokepoints], (-1, 2))


def match(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of as many one-to-one pairs as can be made within MATCH_DISTANCE."""
    is_far = cdist(ours, theirs) > MATCH_DISTANCE
    one, other = linear_sum_assignment(is_far)
    is_pair = ~is_far[one, other]
    return one[is_pair], other[is_pair]


def agreement(folder: Path) -> None:
    head("Map", "BWEM's", "Major", "Matched", "Only BWEM's", "Only ours")
    totals = np.zeros(3, int)
    for path in sorted(folder.glob("*.map")):
        theirs = np.loadtxt(path.with_suffix(".csv"), delimiter=",", skiprows=1, ndmin=2)
        ours = positions([gap for gap in fc.analyze(path).chokepoints if gap.is_major])
        one, other = match(ours, theirs)
        counts = len(theirs), len(ours), len(one)
        totals += counts
        left_over = np.delete(theirs, other, axis=0), np.delete(ours, one, axis=0)
        show(path.stem, *counts, *(" ".join(f"({x:.0f}, {y:.0f})" for x, y in each) for each in left_over))
    print(f"\nRecall {totals[2] / totals[0]:.2f}, precision {totals[2] / totals[1]:.2f}")


def symmetry() -> None:
    kinds, twins, count = list(STANDARD_KINDS), 0, 0
    for seed in range(GENERATED_MAPS):
        level = fc.generate_map(kinds[seed % len(kinds)], seed=seed)
        places = positions(list(fc.analyze(level).chokepoints))
        twins += int((cdist(places, level.bounds[2:] - places) < TWIN_DISTANCE).any(axis=1).sum())
        count += len(places)
    print(f"On {GENERATED_MAPS} generated maps, {twins:,} of {count:,} chokepoints have their twin")


if __name__ == "__main__":
    symmetry()
    for name in sys.argv[1:]:
        agreement(Path(name))
