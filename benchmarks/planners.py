"""Planning speed: HTN beside GTPyhop, GOAP beside pyperplan, and a planning crowd beside one that has a tree.

    python benchmarks/planners.py [htn] [goap] [crowd]

Both sides solve the same problems, and their plans are compared before they are timed. Fieldcraft is timed
through `Crowd.step`, so its figures include writing senses and starting each plan. Run nothing else.
"""

import contextlib
import io
import itertools
import re
from collections.abc import Callable
from functools import partial

import numpy as np
from pyperplan.heuristics.blind import BlindHeuristic
from pyperplan.heuristics.relaxation import hMaxHeuristic
from pyperplan.search import astar_search, breadth_first_search
from pyperplan.task import Operator, Task

import fieldcraft as fc

import brains
from measuring import figure, run_parts, seconds_each

with contextlib.redirect_stdout(io.StringIO()):
    import gtpyhop

AGENTS, FRAMES = 1000, 100

# TIMEOUT halts the PLAN as soon as it has started, so that every agent plans in every step.
ENGAGE = """
ACTION Load
  NEEDS ammo > 0
  GIVES loaded, ammo = ammo - 1
  Work
ACTION Restock
  NEEDS crates > 0
  GIVES crates = crates - 1, ammo = 2
  Work
ACTION Shoot
  NEEDS loaded
  GIVES NOT loaded, foes = foes - 1
  Work
ACTION Flee
  GIVES foes = 0
  Work
TASK Arm
  METHOD WHEN loaded
  METHOD
    DO Load
  METHOD
    DO Restock
    DO Load
TASK Fight
  METHOD WHEN foes <= 0
  METHOD
    DO Arm
    DO Shoot
    DO Fight
TASK Engage
  METHOD
    DO Fight
  METHOD
    DO Flee
TIMEOUT 0 PLAN Engage
"""


def vocabulary(**senses: str) -> fc.Vocabulary:
    return fc.Vocabulary({"senses": senses, "actions": {"Work": {}, "Move": {"target": "point"}}})


def declare_engage() -> None:
    """ENGAGE, as a GTPyhop domain."""

    def action(name: str, needs: Callable, gives: Callable) -> Callable:
        def apply(state: gtpyhop.State) -> gtpyhop.State | bool:
            return bool(needs(state)) and (vars(state).update(gives(state)) or state)

        apply.__name__ = name
        return apply

    gtpyhop.Domain("engage")
    gtpyhop.set_verbose_level(0)
    gtpyhop.set_recursive_planning(True)
    gtpyhop.declare_actions(
        action("Load", lambda s: s.ammo > 0, lambda s: {"loaded": True, "ammo": s.ammo - 1}),
        action("Restock", lambda s: s.crates > 0, lambda s: {"crates": s.crates - 1, "ammo": 2}),
        action("Shoot", lambda s: s.loaded, lambda s: {"loaded": False, "foes": s.foes - 1}),
        action("Flee", lambda s: True, lambda s: {"foes": 0}),
    )
    gtpyhop.declare_task_methods(
        "Arm", lambda s: s.loaded and [], lambda s: [("Load",)], lambda s: [("Restock",), ("Load",)]
    )
    gtpyhop.declare_task_methods(
        "Fight", lambda s: s.foes <= 0 and [], lambda s: [("Arm",), ("Shoot",), ("Fight",)]
    )
    gtpyhop.declare_task_methods("Engage", lambda s: [("Fight",)], lambda s: [("Flee",)])


def htn() -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        declare_engage()
    random = np.random.default_rng(0)
    senses = {
        name: random.integers(*limits, AGENTS)
        for name, limits in (("ammo", (0, 4)), ("crates", (0, 3)), ("foes", (1, 5)))
    }
    senses["loaded"] = random.random(AGENTS) < 0.5
    words = vocabulary(ammo="number", crates="number", foes="number", loaded="fact")
    states = [
        gtpyhop.State("now", **{name: column[row].item() for name, column in senses.items()})
        for row in range(200)
    ]
    watched = fc.compile_bot(ENGAGE.replace("TIMEOUT 0 ", ""), vocabulary=words).spawn_many(AGENTS)
    watched.step(0.1, senses)

    def theirs() -> list[tuple[str, ...]]:
        return [tuple(name for (name,) in gtpyhop.find_plan(state, [("Engage",)])) for state in states]

    assert theirs() == [watched[row].plans[0].steps for row in range(len(states))]
    crowd = fc.compile_bot(ENGAGE, vocabulary=words).spawn_many(AGENTS)
    peer, ours = seconds_each(theirs, lambda: [crowd.step(0.1, senses) for _ in range(FRAMES)])
    assert crowd[0].plans[0].searches == 6 * FRAMES
    figure("HTN: 3 tasks, 4 actions", AGENTS * FRAMES / ours, "plans/s", "GTPyhop", len(states) / peer)


def gripper(balls: int) -> Task:
    """From the International Planning Competition of 1998: carry balls next door, two at a time."""
    operators = [
        Operator(f"move_{a}{b}", {f"robot_{a}"}, {f"robot_{b}"}, {f"robot_{a}"}) for a, b in ("ab", "ba")
    ]
    for ball, room, hand in itertools.product(range(balls), "ab", "lr"):
        lying, held = {f"at_{ball}{room}", f"free_{hand}"}, {f"holds_{hand}{ball}"}
        operators.append(Operator(f"pick_{ball}{room}{hand}", lying | {f"robot_{room}"}, held, lying))
        operators.append(Operator(f"drop_{ball}{room}{hand}", held | {f"robot_{room}"}, lying, held))
    start = {"robot_a", "free_l", "free_r", *(f"at_{ball}a" for ball in range(balls))}
    return task_of(f"gripper, {balls} balls", start, {f"at_{ball}b" for ball in range(balls)}, operators)


def blocks(towers: list[str], wanted: str) -> Task:
    """The blocks world of the 2000 competition. A tower is written from its top down."""
    operators = []
    for a in wanted:
        lying, held = {f"clear_{a}", f"table_{a}", "empty"}, {f"holds_{a}"}
        operators += [Operator(f"pick_{a}", lying, held, lying), Operator(f"put_{a}", held, lying, held)]
    for a, b in itertools.permutations(wanted, 2):
        stacked, held = {f"on_{a}{b}", f"clear_{a}", "empty"}, {f"holds_{a}", f"clear_{b}"}
        operators += [
            Operator(f"stack_{a}{b}", held, stacked, held),
            Operator(f"lift_{a}{b}", stacked, held, stacked),
        ]
    start = {"empty", *(fact for tower in towers for fact in (f"clear_{tower[0]}", f"table_{tower[-1]}"))}
    start |= {f"on_{a}{b}" for tower in towers for a, b in itertools.pairwise(tower)}
    return task_of(
        f"blocks, {len(wanted)} blocks",
        start,
        {f"on_{a}{b}" for a, b in itertools.pairwise(wanted)},
        operators,
    )


def task_of(name: str, start: set[str], goal: set[str], operators: list[Operator]) -> Task:
    facts = start.union(*(operator.add_effects for operator in operators))
    return Task(name, facts, frozenset(start), frozenset(goal), operators)


def as_bot(task: Task, prefix: str) -> fc.Bot:
    lines = [f"VAR {fact}: fact = {fact in task.initial_state}" for fact in sorted(task.facts)]
    for operator in task.operators:
        gives = [*(f"NOT {fact}" for fact in sorted(operator.del_effects)), *sorted(operator.add_effects)]
        needs = " AND ".join(sorted(operator.preconditions))
        lines += [f"ACTION {operator.name}", f"  NEEDS {needs}", f"  GIVES {', '.join(gives)}", "  Work"]
    lines += [f"{prefix}PLAN BUDGET 10000", f"  WANT {' AND '.join(sorted(task.goals))}"]
    return fc.compile_bot("\n".join(lines), vocabulary=vocabulary())


def states_reached(task: Task, search: Callable[[], list]) -> int:
    """The distinct states that a search of pyperplan's generates, which is what `Plan.states` counts."""
    seen, successors = {task.initial_state}, task.get_successor_states
    task.get_successor_states = lambda state: [seen.add(pair[1]) or pair for pair in successors(state)]
    search()
    del task.get_successor_states
    return len(seen)


def goap() -> None:
    for task in (gripper(6), blocks(["dac", "feb"], "cbaefd")):
        agent, crowd = as_bot(task, "").spawn(), as_bot(task, "TIMEOUT 0 ").spawn_many(100)
        agent.step(0.1, {})
        [plan] = agent.plans
        searches = {
            "A* with hmax": partial(astar_search, task, hMaxHeuristic(task)),
            "blind A*": partial(astar_search, task, BlindHeuristic(task)),
            "breadth first": partial(breadth_first_search, task),
        }
        assert {len(search()) for search in searches.values()} == {len(plan.steps)}
        *peers, ours = seconds_each(*searches.values(), partial(crowd.step, 0.1, {}))
        for (name, search), seconds in zip(searches.items(), peers, strict=True):
            theirs = states_reached(task, search) / seconds
            figure(
                f"GOAP: {task.name}",
                plan.states * len(crowd) / ours,
                "states/s",
                f"pyperplan, {name}",
                theirs,
            )
        figure(f"GOAP: {task.name}", len(crowd) / ours, "plans/s", "pyperplan, its quickest", 1 / min(peers))


SOLDIER = """
ACTION TakeKey COST 2 NEEDS NOT hasKey GIVES hasKey
ACTION Unlock NEEDS hasKey GIVES doorOpen, NOT hasKey
ACTION Breach COST 6 NEEDS NOT hurt GIVES doorOpen, hurt
ACTION TakeGun NEEDS doorOpen GIVES armed
ACTION TakeAmmo COST 2 GIVES ammo = 2
ACTION Load NEEDS armed AND ammo > 0 GIVES loaded, ammo = ammo - 1
ACTION Search COST 3 GIVES seen
ACTION Shoot NEEDS loaded AND seen GIVES NOT foe, NOT loaded
ACTION Approach COST 3 NEEDS seen GIVES near, NOT covered
ACTION Stab COST 8 NEEDS near AND NOT hurt GIVES NOT foe
ACTION Hide GIVES covered, NOT near
ACTION Heal COST 2 NEEDS covered GIVES NOT hurt
"""


def crowd() -> None:
    """In each step, a tenth of the agents are given new senses and made to plan again."""
    source = re.sub(" (NEEDS|GIVES)", r"\n  \1", re.sub("(?<=.)\n", "\n  Work\n", SOLDIER))
    source += "IF shift THEN PLAN\n  WANT NOT hurt WHEN covered\n  WANT NOT foe\n"
    source += "ELSE PLAN\n  WANT NOT hurt WHEN covered\n  WANT NOT foe\n"
    facts = ("hasKey", "doorOpen", "hurt", "armed", "loaded", "seen", "near", "covered")
    words = vocabulary(**dict.fromkeys((*facts, "foe", "shift"), "fact"), ammo="number")
    random = np.random.default_rng(0)
    scenes = random.random((FRAMES + 1, len(facts), AGENTS)) < 0.3
    rounds = (np.arange(FRAMES)[:, None] + np.arange(AGENTS) % 10) // 10
    frames = [
        dict(zip(facts, scenes[scene, :, np.arange(AGENTS)].T.copy(), strict=True))
        | {"foe": True, "ammo": scene % 3, "shift": scene % 2 == 0}
        for scene in rounds
    ]
    planners = fc.compile_bot(source, vocabulary=words).spawn_many(AGENTS)
    trees = fc.compile_bot(brains.TREE, vocabulary=brains.VOCABULARY).spawn_many(AGENTS)
    tree_frames = [
        dict(zip(brains.FACTS, each, strict=True)) for each in brains.changing_senses(FRAMES, AGENTS)
    ]
    started = [planners.step(0.1, senses)["movement"].started.mean() for senses in frames][1:]
    assert np.allclose(started, 0.1)

    def play(agents: fc.Crowd, steps: list[dict]) -> None:
        for senses in steps:
            agents.step(0.1, senses)

    tree, ours = seconds_each(partial(play, trees, tree_frames), partial(play, planners, frames))
    job = "1,000 agents with 12 actions, a tenth planning in each step"
    figure(job, ours / FRAMES * 1e6, "µs a step", "the tree of 15 nodes", tree / FRAMES * 1e6)


if __name__ == "__main__":
    run_parts(htn, goap, crowd)
