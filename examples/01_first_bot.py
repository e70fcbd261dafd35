"""Write a bot of four rules, and find out whether it is any good."""

import fieldcraft as fc

bot = fc.compile_bot(
    """
    IF thisBot is carryingFlag THEN Move myBase
    IF teamWithFlag is otherTeam THEN Camp enemyBase
    IF teamWithFlag is thisTeam THEN Defend flagCarrier
    ELSE Attack flagPoint
    """,
    name="interceptor",
)

print(fc.compare(bot, "wanderer", maps=["lanes"], pairs=50))
print(fc.compare(bot, "rusher", generate=8))
