"""Playing many matches, and drawing statistically sound conclusions from them.

Start at `match` or `replays` for one match, and at `comparison`, `tournament` or `study` for many. A run of
many matches is specified in `plan`, played in `run`, kept in `store`, judged in `stats` and shown in
`report`.
"""

from importlib.metadata import version

VERSION = version("fieldcraft")  # the installed version, which runs and reports record
