"""A game for planners. Try: fieldcraft compare mastermind burglar --game heist.py --pairs 20 --out run"""

import math
from dataclasses import dataclass
from typing import ClassVar

import fieldcraft as fc

VAULTS = {"west": (-20.0, 0.0), "north": (0.0, 15.0), "east": (20.0, 0.0)}
ITEMS = {"key": "key", "gun": "gun", "crate": "ammo", "box": "ammo"}  # each thing on the floor, and its kind
VAN = (0.0, -15.0)
SPEED = 6.0  # metres a second
ROUNDS_IN_AMMO = ROUNDS_FOR_LOCK = 2
RESTOCK = 4.0  # seconds until a thing that has been taken turns up somewhere else

VAULT = {"type": "entity", "optional": False, "fields": {"locked": "fact", "guarded": "fact"}}
ACTIONS = ("Take", "Unlock", "ShootLock", "ShootGuard", "Rob", "Escape")


@dataclass
class Thief:
    position: tuple[float, float] = VAN
    has_key: bool = False
    has_gun: bool = False
    has_gold: bool = False
    rounds: int = 0
    score: int = 0


@dataclass
class Vault:
    locked: bool
    guarded: bool


class Heist:
    """Thieves race to carry gold from three vaults to a van, and compete for the same tools.

    A door opens with the key, which stays in the lock, or with two rounds from the gun. A guard takes one
    round, and stands behind the door. Whoever carries gold leaves the gun behind. Meanwhile guards come and
    go, and doors are locked again. Every order walks to its target, and is carried out there.
    """

    vocabulary = fc.Vocabulary(
        {
            "game": "heist",
            "senses": {
                **dict.fromkeys(("hasKey", "hasGun", "hasGold"), "fact"),
                "rounds": "number",
                "van": {"type": "point", "optional": False},
                **dict.fromkeys(ITEMS, "point"),
                **dict.fromkeys(VAULTS, VAULT),
            },
            "actions": {action: {"target": "point"} for action in ACTIONS},
        }
    )
    # `unrest` is how often, in each second, a vault's guard comes or goes, and an open door is locked.
    settings: ClassVar = {"team_size": 1, "duration": 120, "unrest": 0.02}
    ticks_per_second = 4

    def play(self, setup):
        bank = Bank(setup.random)
        teams = [[Thief() for _ in range(setup.settings["team_size"])] for _ in setup.teams]
        thieves = [thief for team in teams for thief in team]
        agents = [crowd[row] for crowd in setup.teams for row in range(setup.settings["team_size"])]
        while True:
            bank.pass_time(setup.dt, setup.settings["unrest"])
            orders = [
                agent.step(setup.dt, bank.senses_of(thief)).on("movement")
                for agent, thief in zip(agents, thieves, strict=True)
            ]
            events = []
            for bot in setup.random.permutation(len(thieves)).tolist():  # chance settles a dead heat
                thief, order = thieves[bot], orders[bot]
                if order and walk(thief, order.position, SPEED * setup.dt):
                    has_worked = bank.carry_out(thief, order.action, order.position)
                    agents[bot].done(order, has_worked)
                    if has_worked:
                        events.append(fc.Event(order.action, bot=bot, detail=order.target))
            x, y = zip(*(thief.position for thief in thieves), strict=True)
            held = ("has_key", "has_gun", "has_gold", "rounds")
            yield fc.Snapshot(
                bots={"x": x, "y": y} | {name: [getattr(thief, name) for thief in thieves] for name in held},
                teams={"score": [sum(thief.score for thief in team) for team in teams]},
                events=events,
            )


class Bank:
    """The vaults, and the things that lie about."""

    def __init__(self, random):
        self.random = random
        self.vaults = {place: self.new_vault() for place in VAULTS.values()}
        self.items = dict.fromkeys(ITEMS)  # where each is, or None
        self.waits = dict.fromkeys(ITEMS, 0.0)  # seconds until each is back

    def new_vault(self):
        return Vault(locked=True, guarded=self.random.random() < 0.5)

    def pass_time(self, dt, unrest):
        for vault in self.vaults.values():
            vault.guarded ^= self.random.random() < unrest * dt
            vault.locked |= self.random.random() < unrest * dt
        for name in ITEMS:
            self.waits[name] -= dt
            if self.items[name] is None and self.waits[name] <= 0:
                self.items[name] = (self.random.uniform(-20, 20), self.random.uniform(-15, 15))

    def senses_of(self, thief):
        senses = {"position": thief.position, "van": VAN, "rounds": thief.rounds, **self.items}
        senses |= {"hasKey": thief.has_key, "hasGun": thief.has_gun, "hasGold": thief.has_gold}
        for number, (name, place) in enumerate(VAULTS.items()):
            vault = self.vaults[place]
            senses |= {name: place, f"{name}.id": number}
            senses |= {f"{name}.locked": vault.locked, f"{name}.guarded": vault.guarded}
        return senses

    def carry_out(self, thief, action, place):
        """Whether the action works."""
        vault, shots = self.vaults.get(place), thief.rounds * thief.has_gun
        item = next((name for name in ITEMS if self.items[name] == place), None)
        if action == "Take" and item:
            self.items[item], self.waits[item] = None, RESTOCK
            thief.has_key |= ITEMS[item] == "key"
            thief.has_gun |= ITEMS[item] == "gun"
            thief.rounds += ROUNDS_IN_AMMO * (ITEMS[item] == "ammo")
        elif action == "Unlock" and vault and vault.locked and thief.has_key:
            vault.locked = thief.has_key = False
        elif action == "ShootLock" and vault and vault.locked and shots >= ROUNDS_FOR_LOCK:
            vault.locked = False
            thief.rounds -= ROUNDS_FOR_LOCK
        elif action == "ShootGuard" and vault and vault.guarded and not vault.locked and shots:
            vault.guarded = False
            thief.rounds -= 1
        elif action == "Rob" and vault and not (vault.locked or vault.guarded or thief.has_gold):
            self.vaults[place] = self.new_vault()
            thief.has_gold, thief.has_gun = True, False
        elif action == "Escape" and place == VAN and thief.has_gold:
            thief.has_gold = False
            thief.score += 1
        else:
            return False
        return True


def walk(thief, place, stride):
    """Take one step towards a place. Returns whether the thief has arrived."""
    gap = math.dist(thief.position, place)
    if gap > stride:
        place = tuple(at + (to - at) * stride / gap for at, to in zip(thief.position, place, strict=True))
    thief.position = place
    return gap <= stride


if __name__ == "__main__":
    print(fc.compare("mastermind", "burglar", game=Heist, pairs=5))
