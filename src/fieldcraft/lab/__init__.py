"""Playing many matches, and drawing honest conclusions from them.

The modules here are the ways in: `matches`, `simulation`, `tracing` and `replays` for one match, `comparison`
and `competitions` for many. A run passes through `planning`, `runs`, `analysis` and `reporting`, in that
order; `inference` has its statistics and `pages` its HTML. `tuning` and `overlays` are experiments apart.
"""
