"""Decisions per second, beside a peer for each style, measured in the same run.

    python benchmarks/brains.py

Each side takes the same changing senses, and is checked to make the same decisions before it is timed.
Run nothing else meanwhile.
"""

from collections.abc import Callable

import clips
import numpy as np
import py_trees
import transitions

import fieldcraft as fc

from measuring import figure, seconds_each

STEPS, AGENTS, FRAMES = 4000, 1000, 200
STEADY = 10  # steps for which the senses stay as they are, on average

ACTIONS = ("Flee", "Attack", "Search", "Eat", "Patrol")
FACTS = ("hurt", "seen", "armed", "heard", "hungry")
VOCABULARY = fc.Vocabulary(
    {"senses": dict.fromkeys(FACTS, "fact"), "actions": {name: {} for name in ACTIONS}}
)
STRATEGY = (("hurt",), ("seen", "armed"), ("heard",), ("hungry",), ())  # what each action needs

Decider = Callable[[dict[str, bool]], str]
PAIRS = list(zip(ACTIONS, STRATEGY, strict=True))

# The root, four sequences, five checks and five actions: 15 nodes.
TREE = "REACTIVE FALLBACK" + "".join(
    "\n REACTIVE SEQUENCE" + "".join(f"\n  CHECK {fact}" for fact in needs) + f"\n  {action}"
    if needs
    else f"\n {action}"
    for action, needs in PAIRS
)
RULES = "\n".join(f"IF {' AND '.join(needs) or 'true'} THEN {action}" for action, needs in PAIRS)
ROUTES = [  # from, when, to
    ("Patrol", "seen", "Attack"),
    ("Patrol", "hungry", "Eat"),
    ("Attack", "hurt", "Flee"),
    ("Attack", "heard", "Search"),
    ("Search", "armed", "Patrol"),
    ("Flee", "hungry", "Eat"),
    ("Eat", "heard", "Patrol"),
]
STATES = "STATES" + "".join(
    f"\n STATE {state}\n  {state}"
    + "".join(f"\n  IF {when} THEN GOTO {to}" for at, when, to in ROUTES if at == state)
    for state in ACTIONS[::-1]
)


def with_py_trees() -> Decider:
    status, senses = py_trees.common.Status, {}

    class Check(py_trees.behaviour.Behaviour):
        def update(self) -> py_trees.common.Status:
            return status.SUCCESS if senses[self.name] else status.FAILURE

    def branch(action: str, needs: tuple[str, ...]) -> py_trees.behaviour.Behaviour:
        leaf = py_trees.behaviours.Running(action)
        return py_trees.composites.Sequence("", False, [*map(Check, needs), leaf]) if needs else leaf

    root = py_trees.composites.Selector("", False, [branch(*pair) for pair in PAIRS])

    def decide(now: dict[str, bool]) -> str:
        senses.update(now)
        root.tick_once()
        return root.tip().name

    return decide


def with_transitions() -> Decider:
    machine = transitions.Machine(states=list(ACTIONS), initial="Patrol", auto_transitions=False)
    for at, when, to in ROUTES:
        machine.add_transition("step", at, to, conditions=lambda senses, when=when: senses[when])
    return lambda now: (machine.step(now), machine.state)[1]


def with_clips() -> Decider:
    engine, chosen = clips.Environment(), []
    engine.define_function(chosen.append, "choose")
    engine.build(f"(deftemplate senses {' '.join(f'(slot {fact})' for fact in FACTS)})")
    for place, (action, needs) in enumerate(PAIRS):
        pattern = " ".join(f"({fact} 1)" for fact in needs)
        engine.build(
            f'(defrule {action} (declare (salience {-place})) (senses {pattern}) => (choose "{action}"))'
        )
    template = engine.find_template("senses")

    def decide(now: dict[str, bool]) -> str:
        fact = template.assert_fact(**{name: int(value) for name, value in now.items()})
        engine.run(1)
        fact.retract()
        return chosen.pop()

    return decide


def changing_senses(steps: int, agents: int) -> np.ndarray:
    """[step, fact, agent]. Each fact holds for about a third of the time."""
    random = np.random.default_rng(0)
    scenes = random.random((steps + 1, len(FACTS), agents)) < 0.3
    scene = np.cumsum(random.random((steps, 1, agents)) < 1 / STEADY, axis=0)
    return np.take_along_axis(scenes, scene, axis=0)


def compare(style: str, source: str, peer_name: str, peer: Decider) -> None:
    bot = fc.compile_bot(source, vocabulary=VOCABULARY)
    agent, crowd = bot.spawn(), bot.spawn_many(AGENTS)
    alone = [dict(zip(FACTS, facts, strict=True)) for facts in changing_senses(STEPS, 1)[..., 0].tolist()]
    together = [dict(zip(FACTS, facts, strict=True)) for facts in changing_senses(FRAMES, AGENTS)]
    assert [agent.step(0.1, senses)[0].action for senses in alone] == list(map(peer, alone))

    def play(decide: Callable[[dict], object], frames: list[dict]) -> Callable[[], None]:
        def job() -> None:
            for senses in frames:
                decide(senses)

        return job

    theirs, one, many = seconds_each(
        play(peer, alone),
        play(lambda senses: agent.step(0.1, senses)[0].action, alone),
        play(lambda senses: crowd.step(0.1, senses)["movement"].action, together),
    )
    theirs, one, many = STEPS / theirs, STEPS / one, FRAMES * AGENTS / many
    figure(f"{style}: one agent", one, "decisions/s", peer_name, theirs)
    figure("A crowd of 1,000", many, "decisions/s", peer_name, theirs)


if __name__ == "__main__":
    compare("A tree of 15 nodes", TREE, "py_trees", with_py_trees())
    compare("Five states", STATES, "transitions", with_transitions())
    compare("Five rules", RULES, "clipspy", with_clips())
