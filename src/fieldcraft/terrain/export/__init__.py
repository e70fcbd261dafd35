"""Writing a terrain out: as a picture, as features, as grids and as meshes."""
