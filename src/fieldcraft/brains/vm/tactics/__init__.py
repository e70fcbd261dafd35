"""The interpreter's side of tactics: functions of places, queries, and what a team remembers of its enemies.

The evaluator reaches all of it through one callback, `functions.answer_call`. So it is compiled only when a
bot uses it.
"""
