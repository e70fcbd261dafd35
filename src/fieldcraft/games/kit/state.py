"""The constants and rows that the engines of all compiled games have in common."""

TICKS_PER_SECOND = 10
NOBODY = -1  # in place of the index of a bot or a team
PLAYING = 0  # the `ending` of a match that has not ended


class Progress:
    """How far a match has come. A game extends this row with fields of its own."""

    begun: bool  # the engine has set the world up
    tick: int  # the number of ticks played
    ending: int  # PLAYING, or one of the game's own endings
    winner: int  # a team, or NOBODY
    waiting_for: int  # the bot whose Python controller the engine has paused for, or NOBODY
    is_logging: bool  # someone reads the event log, so the engine writes it
    event_count: int  # the rows of the event log that are in use
    key: int  # with `draws`, the match's own random numbers
    draws: int
