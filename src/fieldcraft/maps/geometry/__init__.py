"""The geometry that levels are built from: polygons, grids of cells, and the shapes that editors draw."""
