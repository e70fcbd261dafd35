"""What the shape of a level means: skeleton, width, curvature and paths."""
