"""Statistics: `totals` adds up a run's matches, and `verdicts` turns the totals into `findings`."""
