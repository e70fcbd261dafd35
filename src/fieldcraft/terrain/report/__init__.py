"""The level designer's report: distances, fairness, sight, routes, unreachable floor, and what an edit did.

Start at `level_report`. `terrain/export/report_page.py` makes the web page.
"""
