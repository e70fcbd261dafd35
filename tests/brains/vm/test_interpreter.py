"""Random trees, against py_trees where it means the same, and against a plain interpreter for every kind."""

import random
from dataclasses import dataclass, field

import py_trees
import pytest

import fieldcraft as fc

ACTIONS, FACTS, STEPS = 12, 4, 20
VOCABULARY = fc.Vocabulary(
    {
        "senses": {f"f{number}": "fact" for number in range(FACTS)},
        "actions": {f"A{number}": {"channel": f"c{number}"} for number in range(ACTIONS)},
    }
)
SHARED = ["SEQUENCE", "FALLBACK", "REACTIVE SEQUENCE", "REACTIVE FALLBACK", "PARALLEL"]
SHARED_DECORATORS = ["INVERT", "FORCE SUCCESS", "FORCE FAILURE"]
COMPOSITES = [*SHARED, "SEQUENCE WITH MEMORY", "PARALLEL ANY", "PARALLEL 2"]
DECORATORS = [*SHARED_DECORATORS, "REPEAT", "REPEAT 2", "RETRY", "RETRY 3", "TIMEOUT 2", "COOLDOWN 3"]


@dataclass(eq=False)
class Node:
    """A line of a bot, and all that the interpreter remembers of it."""

    text: str
    children: list = field(default_factory=list)
    running: bool = False
    place: int = 0
    time: float = -1
    results: dict = field(default_factory=dict)

    def source(self, indent=0):
        return "  " * indent + self.text + "\n" + "".join(child.source(indent + 1) for child in self.children)

    def walk(self):
        return [self, *(node for child in self.children for node in child.walk())]


def random_tree(rng, composites, decorators, leaves):
    spare = [f"A{number}" for number in range(ACTIONS)]

    def node(depth):
        roll = rng.random()
        if depth == 0 or (depth < 4 and roll < 0.35):
            return Node(rng.choice(composites), [node(depth + 1) for _ in range(rng.randint(2, 3))])
        if depth < 4 and roll < 0.5:
            return Node(rng.choice(decorators), [node(depth + 1)])
        if spare and rng.random() < 0.5:
            return Node(spare.pop())
        return Node(rng.choice(leaves).format(rng.randrange(FACTS)))

    return node(0)


@dataclass
class World:
    facts: dict = field(default_factory=dict)
    outcomes: dict = field(default_factory=dict)
    started: set = field(default_factory=set)
    time: int = 0
    trail: float = 0


class Interpreter:
    """The rules of docs/language.md, written as directly as can be."""

    def __init__(self, root, world):
        self.root, self.world = root, world

    def tick_root(self):
        return self.tick(self.root)

    def running(self):
        return {node.text for node in self.root.walk() if node.running and node.text[0] == "A"}

    def halt(self, *nodes):
        for node in nodes:
            for part in node.walk():
                part.running = False

    def tick(self, node):
        words = node.text.split()
        status = self.parent(node, words) if node.children else self.leaf(node, words)
        node.running = status == "running"
        if not node.running:
            self.halt(node)
        return status

    def leaf(self, node, words):
        world = self.world
        match words:
            case ["CHECK", fact]:
                return "success" if world.facts[fact] else "failure"
            case ["WAIT", "UNTIL", fact]:
                return "success" if world.facts[fact] else "running"
            case ["WAIT", seconds]:
                node.time = node.time if node.running else world.time + int(seconds)
                return "success" if world.time >= node.time else "running"
            case ["SET", *_, addend]:
                world.trail = world.trail / 2 + int(addend)
                return "success"
        if node.running:
            return world.outcomes.pop(node.text, "running")
        world.started.add(node.text)
        world.outcomes.pop(node.text, None)
        return "running"

    def parent(self, node, words):
        if words[0] == "PARALLEL":
            return self.parallel(node, {"ANY": 1, "2": 2}.get(words[-1], len(node.children)))
        if len(node.children) == 1:
            return self.decorator(node, *node.children, words)
        goes_on, has_memory = "failure" if "FALLBACK" in words else "success", "MEMORY" in words
        first = node.place if has_memory or (node.running and "REACTIVE" not in words) else 0
        for place in range(first, len(node.children)):
            if (status := self.tick(node.children[place])) != goes_on:
                self.halt(*node.children[place + 1 :])
                node.place = place
                return status
        node.place = 0
        return goes_on

    def parallel(self, node, needed):
        node.results = node.results if node.running else {}
        for child in node.children:
            if node.results.get(child, "running") == "running":
                node.results[child] = self.tick(child)
                results = list(node.results.values())
                if results.count("success") >= needed:
                    return "success"
                if len(node.children) - results.count("failure") < needed:
                    return "failure"
        return "running"

    def decorator(self, node, child, words):
        now, was_running = self.world.time, child.running
        if words[0] == "COOLDOWN" and not node.running and now < node.time:
            return "failure"
        if not node.running and words[0] != "COOLDOWN":
            node.place, node.time = 0, now
        status = self.tick(child)
        match words[0], status:
            case "COOLDOWN", _ if was_running or status != "failure":
                node.time = now + int(words[1])
            case "TIMEOUT", "running" if now >= node.time + int(words[1]):
                return "failure"
            case "INVERT", "success" | "failure":
                return "success" if status == "failure" else "failure"
            case "FORCE", "success" | "failure":
                return words[1].lower()
            case ("REPEAT", "success") | ("RETRY", "failure"):
                node.place += 1
                if len(words) == 1 or node.place < int(words[1]):
                    node.running = True
                    return self.decorator(node, child, words) if was_running else "running"
        return status


class PyTrees:
    def __init__(self, root, world):
        self.world, self.root = world, self.convert(root, world)

    def tick_root(self):
        self.root.tick_once()
        return self.root.status.name.lower()

    def running(self):
        leaves = (node for node in self.root.iterate() if node.name[0] == "A")
        return {leaf.name for leaf in leaves if leaf.status == py_trees.common.Status.RUNNING}

    def convert(self, node, world):
        children, name, composites = (
            [self.convert(child, world) for child in node.children],
            node.text,
            py_trees.composites,
        )
        if name == "PARALLEL":
            return composites.Parallel(
                name, py_trees.common.ParallelPolicy.SuccessOnAll(synchronise=True), children
            )
        if len(children) > 1:
            return (composites.Sequence if "SEQUENCE" in name else composites.Selector)(
                name, "REACTIVE" not in name, children
            )
        if children:
            decorators = py_trees.decorators
            kinds = decorators.Inverter, decorators.FailureIsSuccess, decorators.SuccessIsFailure
            return kinds[SHARED_DECORATORS.index(name)](name, *children)
        return PyTreesLeaf(name, world)


class PyTreesLeaf(py_trees.behaviour.Behaviour):
    def __init__(self, name, world):
        super().__init__(name)
        self.world = world

    def initialise(self):
        self.world.started.add(self.name)
        self.world.outcomes.pop(self.name, None)

    def update(self):
        if self.name.startswith("CHECK"):
            status = "success" if self.world.facts[self.name.split()[1]] else "failure"
        else:
            status = self.world.outcomes.pop(self.name, "running")
        return py_trees.common.Status[status.upper()]


def assert_agree(rng, root, make_oracle):
    """Returns the statuses that were seen."""
    world, source = World(), "VAR trail: number\n" + root.source()
    oracle, agent = make_oracle(root, world), fc.compile_bot(source, vocabulary=VOCABULARY).spawn()
    orders, was_running, statuses = (), False, set()
    for world.time in range(1, STEPS + 1):
        world.facts = {f"f{number}": rng.random() < 0.6 for number in range(FACTS)}
        world.outcomes, world.started, before = {}, set(), oracle.running()
        for order in orders:
            if rng.random() < 0.4:
                world.outcomes[order.action] = rng.choice(["success", "success", "failure"])
                agent.done(order, ok=world.outcomes[order.action] == "success")

        status = last = oracle.tick_root()
        if was_running and status != "running":  # a plan that ends starts again at once
            last = oracle.tick_root()
            status = status if last == "running" else last
        was_running, running, orders = last == "running", oracle.running(), agent.step(1, world.facts)

        assert (agent.status, agent.variables["trail"]) == (status, world.trail), source
        assert {order.action for order in orders} == running, source
        assert {order.action for order in orders.started} == world.started & running, source
        assert {order.action for order in orders.ended} == (before - running) | (before & world.started), (
            source
        )
        statuses.add(status)
    return statuses


@pytest.mark.parametrize("seed", range(2))
def test_trees_agree_with_py_trees(seed):
    rng = random.Random(seed)
    seen = [
        assert_agree(rng, random_tree(rng, SHARED, SHARED_DECORATORS, ["CHECK f{}"]), PyTrees)
        for _ in range(500)
    ]
    assert set().union(*seen) == {"running", "success", "failure"}


@pytest.mark.parametrize("seed", range(2))
def test_trees_of_every_kind_agree_with_a_plain_interpreter(seed):
    rng, leaves = (
        random.Random(seed),
        ["CHECK f{}", "CHECK f{}", "WAIT {}", "WAIT UNTIL f{}", "SET trail = trail / 2 + {}"],
    )
    seen = [
        assert_agree(rng, random_tree(rng, COMPOSITES, DECORATORS, leaves), Interpreter) for _ in range(500)
    ]
    assert set().union(*seen) == {"running", "success", "failure"}
