"""Makes the transcripts that every runtime must pass, and checks a runner against them. See README.md.

python suite.py pin                     # write the transcripts of cases/ again
python suite.py random FOLDER COUNT     # write FOLDER/random.jsonl, with so many random programs
python suite.py check FILE.jsonl COMMAND...
"""

import json
import math
import random
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from programs import ProgramWriter

import fieldcraft as fc
from fieldcraft.brains.host.playback import Playback
from fieldcraft.brains.host.saving import with_text_infinities

FOLDER = Path(__file__).parent
CASES = FOLDER / "cases"
DOORS = {"west": (4, 5, 5, 6), "east": (21, 7, 22, 8)}
TACTICAL_SHARE = 5  # one random program in so many uses the tactical map

_DECLARATION = tomllib.loads((FOLDER / "game.toml").read_text(encoding="utf-8"))
VOCABULARIES = {dimensions: fc.Vocabulary(_DECLARATION | {"dimensions": dimensions}) for dimensions in (2, 3)}

Entry = dict[str, Any]


class PythonRunner:
    """The reference runner. Paths are relative to `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def start(self, bot: fc.Bot, map_file: str | None) -> None:
        tactical = fc.load_tactical_map(self._folder / map_file) if map_file else None

        def change_door(name: str, is_closed: bool) -> None:
            assert tactical
            (tactical.block if is_closed else tactical.unblock)(name)

        self.playback = Playback(lambda **options: bot.spawn(tactical_map=tactical, **options), change_door)

    def answer(self, entry: Entry) -> Entry | None:
        """Carry out one line of a transcript. Returns what a runner prints for it, if anything."""
        if "load" in entry:
            self.start(fc.load_bot(self._folder / entry["load"]), entry.get("tactical_map"))
            return None
        if "ask" in entry:
            return _plain(_report(self.playback.agents[entry["ask"]]))
        self.playback.apply(entry)
        if "step" not in entry:
            return None
        agent, orders = self.playback.agents[entry["step"]], self.playback.orders[entry["step"]]
        return _plain(
            {
                "orders": [order._asdict() for order in orders],
                "started": [order.channel for order in orders.started],
                "ended": [order.channel for order in orders.ended],
                "status": agent.status,
                "active": agent.active,
                "roles": agent.roles,
                "variables": agent.variables,
            }
        )


def _report(agent: fc.Agent) -> Entry:
    """All that can be asked of an agent. Only Python explains queries, whose Reasons come last."""
    reasons = [reason for reason in agent.explain() if not reason.line.code.upper().startswith("QUERY")]
    plans = [
        vars(plan)
        | {"line": plan.line.number, "want": plan.want and plan.want.number}
        | {"methods": [line.number for line in plan.methods]}
        | {"failures": [[line.number, reason] for line, reason in plan.failures]}
        for plan in agent.plans
    ]
    return {
        "explain": [
            {"line": each.line.number, "code": each.line.code, "values": dict(each.values)}
            for each in reasons
        ],
        "plans": plans,
        "fired": list(agent.fired.values()),
        "state": agent.state(),
    }


def _plain(answer: Entry) -> Entry:
    return dict(with_text_infinities(json.loads(json.dumps(answer))))


class Game:
    """Drives up to four agents on two teams at random, and notes what Python answers."""

    def __init__(self, runner: PythonRunner, seed: int, dimensions: int, *, is_tactical: bool) -> None:
        self._runner, self._rng, self._dimensions = runner, random.Random(seed), dimensions
        self._is_tactical = is_tactical
        self._spawned = 0
        self._saved: Entry | None = None

    def play(self, steps: int) -> Iterator[Entry]:
        rng, agents = self._rng, self._runner.playback.agents
        for _ in range(rng.choice([1, 1, 2, 3])):
            yield self._spawn()
        for step in range(steps):
            number = rng.choice(list(agents))
            for order in self._runner.playback.orders[number]:
                if rng.random() < 0.4:
                    yield self._do({"done": number, "channel": order.channel, "ok": rng.random() < 0.8})
            yield self._do(
                {"step": number, "dt": rng.choice([0.1, 0.1, 0.25, 0.3, 0, 1]), **self._inputs(number)}
            )
            if rng.random() < 0.06 or step == steps - 1:
                yield (asked := self._do({"ask": number}))
                self._saved = asked["expect"]["state"]
            yield from self._event(number)

    def _event(self, number: int) -> Iterator[Entry]:
        rng, agents, draw = self._rng, self._runner.playback.agents, self._rng.random()
        if draw < 0.03 and len(agents) < 4:
            yield self._spawn()
        elif draw < 0.05 and len(agents) > 1:
            yield self._do({"remove": number})
        elif draw < 0.07 and self._saved:
            yield self._do({"restore": number, "state": self._saved})
        elif draw < 0.11 and self._is_tactical:
            name = rng.choice(list(DOORS))
            yield self._do({"block": name})
            if rng.random() < 0.4:
                yield self._do({"unblock": name})

    def _spawn(self) -> Entry:
        rng, agents = self._rng, self._runner.playback.agents
        entry: Entry = {"spawn": self._spawned, "seed": rng.choice([0, 1, -7, rng.randrange(2**53)])}
        entry |= {"ally": rng.choice(list(agents))} if agents and rng.random() < 0.85 else {}
        entry |= {"state": self._saved} if self._saved and rng.random() < 0.5 else {}
        self._spawned += 1
        return self._do(entry)

    def _do(self, entry: Entry) -> Entry:
        answer = self._runner.answer(entry)
        return entry | ({"expect": answer} if answer else {})

    def _place(self) -> list[float]:
        rng = self._rng
        x, y = (round(rng.uniform(0.5, size), rng.choice([0, 1, 3])) for size in (23.5, 11.5))
        return [x, y, rng.choice([0, 1.5])][: self._dimensions]

    def _inputs(self, number: int) -> Entry:
        """All the senses in an agent's first step, and a few changes after that."""
        rng = self._rng
        senses: Entry = {name: rng.random() < 0.5 for name in "abc"}
        senses |= {"x": rng.randrange(4), "y": rng.choice([0, 1, 2, -1.5, rng.random(), 1e308])}
        senses |= {"health": rng.random(), "health.label": rng.choice(["hurt", "well", "well"])}
        senses |= {"light": rng.choice(["dark", "dim", "bright"]), "position": self._place()}
        senses["body"] = [rng.choice(["standing", "crouching"]), rng.choice(["dry", "wet"])]
        senses |= {
            name: self._place() if rng.random() < 0.8 else None for name in ("home", "crate", "foe", "friend")
        }
        senses |= {
            "foe.armour": rng.randrange(3),
            "friend.armour": 5,
            "foe.stance": rng.choice(["walking", "running"]),
        }
        senses |= {"foe.id": rng.choice([7, 8]), "id": number + 20, "friend.id": rng.choice([7, 20, 21])}
        if self._is_tactical:
            senses["self.heading"] = [
                math.copysign(rng.random(), rng.random() - 0.5),
                rng.choice([0, -1, 2]),
                0,
            ][: self._dimensions]
            senses["self.sightings"] = [[enemy, *self._place()] for enemy in (8, 7) if rng.random() < 0.3]
        if known := self._runner.playback.senses[number]:
            senses = {name: senses[name] for name in known if rng.random() < 0.15}
        elif rng.random() < 0.3:
            del senses["id"], senses["friend.id"]
        return {"senses": senses} | ({"entities": [[7, *self._place()]]} if rng.random() < 0.3 else {})


def transcript(bot: fc.Bot, file: Path, seed: int, steps: int, dimensions: int = 2) -> list[Entry]:
    """Export a bot to `file`, and play it. A tactical bot needs level.tactics in the same folder."""
    bot.export(file)
    runner, load = (
        PythonRunner(file.parent),
        {"load": file.name} | ({"tactical_map": "level.tactics"} if bot.aware else {}),
    )
    runner.start(bot, load.get("tactical_map"))
    return [load, *Game(runner, seed, dimensions, is_tactical=bot.aware).play(steps)]


def save_map(folder: Path) -> None:
    fc.analyze(fc.load_map(FOLDER / "level.txt"), radius=0.3).tactical_map(1.5).save(
        folder / "level.tactics", doors=DOORS
    )


def write_entries(path: Path, entries: list[Entry]) -> None:
    path.write_text(
        "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries), encoding="utf-8"
    )


def pin() -> None:
    save_map(CASES)
    for source in sorted(CASES.glob("*.bot")):
        bot = fc.load_bot(source, vocabulary=VOCABULARIES[2])
        write_entries(source.with_suffix(".jsonl"), transcript(bot, source.with_suffix(".brain"), 0, 120))


def random_bots(count: int) -> Iterator[tuple[int, int, fc.Bot]]:
    """The first `count` random programs that compile, each with its seed and its number of dimensions."""
    seed = 0
    while count:
        seed += 1
        dimensions, text = (
            3 if seed % 7 == 0 else 2,
            ProgramWriter(seed, is_tactical=seed % TACTICAL_SHARE == 0).write(),
        )
        try:
            yield seed, dimensions, fc.compile_bot(text, vocabulary=VOCABULARIES[dimensions])
            count -= 1
        except fc.BotError:
            pass


def write_random(folder: Path, count: int) -> Path:
    """Write a transcript of random programs. Each one's source is beside it, named after its seed."""
    folder.mkdir(parents=True, exist_ok=True)
    save_map(folder)
    entries = []
    for seed, dimensions, bot in random_bots(count):
        (folder / f"{seed}.bot").write_text(bot.source, encoding="utf-8")
        entries += transcript(bot, folder / f"{seed}.brain", seed, 40, dimensions)
    write_entries(folder / "random.jsonl", entries)
    return folder / "random.jsonl"


def read_entries(path: Path) -> list[Entry]:
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))


def differences(path: Path, answers: list[Entry]) -> list[str]:
    """For each brain in a transcript that is answered wrongly, the first difference."""
    found: dict[str, str] = {}
    brain, waiting = "", iter(answers)
    for number, entry in enumerate(read_entries(path), 1):
        brain = entry.get("load", brain)
        if "expect" in entry and (answer := next(waiting, None)) != entry["expect"]:
            found.setdefault(brain, f"{path.name}:{number}: {brain}: {_difference(entry['expect'], answer)}")
    return list(found.values())


def _difference(expected: Any, given: Any, path: str = "") -> str:
    if isinstance(expected, dict) and isinstance(given, dict) and expected.keys() == given.keys():
        key = next(key for key in expected if expected[key] != given[key])
        return _difference(expected[key], given[key], f"{path}/{key}")
    if isinstance(expected, list) and isinstance(given, list) and len(expected) == len(given):
        index = next(index for index, item in enumerate(expected) if item != given[index])
        return _difference(expected[index], given[index], f"{path}/{index}")
    return f"at {path or '/'}, expected {json.dumps(expected)[:300]}, got {json.dumps(given)[:300]}"


def check(path: Path, *command: str) -> list[str]:
    """Run a runner on a transcript, whose path is added to the command. Returns the `differences`."""
    output = subprocess.run([*command, str(path)], stdout=subprocess.PIPE, check=True, timeout=600).stdout
    return differences(path, list(map(json.loads, output.splitlines())))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["pin"]:
            pin()
        case ["random", folder, count]:
            print(write_random(Path(folder), int(count)))
        case ["check", file, *command] if command:
            wrong = check(Path(file), *command)
            print(*wrong[:20], f"{len(wrong)} brains differ.", sep="\n")
            sys.exit(bool(wrong))
        case _:
            sys.exit(__doc__)
