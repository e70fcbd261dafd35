"""A bot as a Python class. The command line takes it as 04_python_bot.py:Flanker."""

import fieldcraft as fc


class Flanker:
    """Each bot tosses a coin for its way to the flag."""

    def __init__(self):
        self.way = None

    def decide(self, senses):
        self.way = self.way or ("sideLane" if senses.random() < 0.5 else "flagPoint")
        if "carryingFlag" in senses.thisBot:
            return "Move", "myBase"
        if "thisTeam" in senses.teamWithFlag:
            return "Defend", "flagCarrier"
        return "Attack", self.way if senses.sideLane else "flagPoint"


if __name__ == "__main__":
    print(fc.compare(Flanker, "wanderer", pairs=20))
