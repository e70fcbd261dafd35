"""Exporting an analysis as pictures, grids, GeoJSON and meshes."""
