"""A local web server on which to edit bots and maps, watch matches, compare versions and play.

`server` listens, `guard` admits requests and `routes` answers them. The page is in `web/`.
"""
