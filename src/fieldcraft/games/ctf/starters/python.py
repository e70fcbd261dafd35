"""A bot in Python. `fieldcraft list words` shows what it can sense and do."""

import fieldcraft as fc


class MyBot:
    """Each bot of the team is an instance, made anew for every match."""

    aware = False  # it uses no terrain senses, so they need not be prepared

    def __init__(self) -> None:
        self.boldness: float | None = None

    def decide(self, senses: fc.Senses) -> tuple[str, str] | None:
        """Called whenever rules would be consulted. Return an action and its target, or None to carry on."""
        if self.boldness is None:
            self.boldness = senses.random()  # repeats with the match's seed, as Python's own would not

        if "carryingFlag" in senses.thisBot:
            return "Move", "myBase"
        if "thisTeam" in senses.teamWithFlag:
            return "Defend", "flagCarrier"
        if senses.distance("flagPoint") < 15 * self.boldness and not senses.flagCarrier:
            return "Move", "flagPoint"
        return "Attack", "flagPoint"
