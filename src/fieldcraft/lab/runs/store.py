"""Moved."""

from fieldcraft.lab.run.store import DATABASE_FILE as DATABASE
from fieldcraft.lab.run.store import REPORT_FILE as REPORT
from fieldcraft.lab.run.store import CSV_FILE as TABLE
from fieldcraft.lab.run.store import StoredRun as StoredRun
