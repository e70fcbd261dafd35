"""A local web server in which to edit, run, watch and play."""
