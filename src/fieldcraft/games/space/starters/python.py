"""A ship's pilot in Python. `fieldcraft list words --game space` shows what it can sense and do."""

import fieldcraft as fc


class MyBot:
    """Each ship of the team has an instance, made anew for every match."""

    game = "space"

    def decide(self, senses: fc.Senses) -> list[str]:
        """Called in every tick. Return an order for each channel that is to be busy, or None to carry on."""
        weapon = ["Fire"] if senses.enemyAhead else []
        if senses.collisionAhead:
            return ["Evade", *weapon]
        if senses.nearestEnemy:
            is_far = senses.distance("nearestEnemy") > senses.range
            return [f"Pursue nearestEnemy boost={is_far:d}", *weapon]
        return ["Seek freePoint" if senses.freePoint else "Seek centre"]
