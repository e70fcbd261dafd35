"""The statistics: intervals, early stopping and ratings. Nothing here knows of games, bots or runs."""
