"""The awareness experiment: does knowing the terrain make a bot better? Start at `design`."""
