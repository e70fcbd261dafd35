"""The size of `.tactics` files, and how much longer their paths are than the navigation mesh's.

python benchmarks/tactics_file.py [MAP...]
"""

import gzip
import sys
import tempfile
from pathlib import Path

import numpy as np

import fieldcraft as fc

from measuring import head, show

TRIPS = 1000
RADIUS = 0.4  # tiles


def measure(name: str, file: Path) -> None:
    level = fc.load_map(name)
    terrain = fc.analyze(level, radius=RADIUS * (level.cell_size or 1))
    terrain.save(file)
    tactical, data = fc.load_tactical_map(file), file.read_bytes()
    low, high = np.reshape(level.floor.bounds, (2, 2))
    points = np.random.default_rng(0).uniform(low, high, (100 * TRIPS, 2))
    starts, goals = points[terrain.clearance(points) > 1.03 * terrain.radius][: 2 * TRIPS].reshape(2, -1, 2)
    both = zip(tactical.path(starts, goals), terrain.path(starts, goals), strict=True)
    trips = [(on_spots, on_mesh) for on_spots, on_mesh in both if on_mesh]
    excess = [100 * (on_spots.cost / on_mesh.cost - 1) for on_spots, on_mesh in trips if on_spots]
    sizes = (f"{len(each) / 1e6:.2f} MB" for each in (data, gzip.compress(data)))
    longer = (f"{value:.1f}%" for value in np.quantile(excess, [0.5, 0.95, 1]))
    show(
        level.name,
        f"{len(tactical.spots):,}",
        *sizes,
        *longer,
        f"{len(trips) - len(excess)} of {len(trips):,}",
    )


if __name__ == "__main__":
    head("Level", "Spots", "File", "Gzipped", "Longer: median", "95th percentile", "Worst", "Not found")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ["lanes", "keep", "caves:1"]:
            measure(name, Path(folder, "level.tactics"))
