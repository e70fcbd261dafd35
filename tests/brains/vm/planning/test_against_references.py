"""Plans beside published lengths, a plain Dijkstra search, and GTPyhop."""

import contextlib
import heapq
import io
import itertools
import random
import re

import pytest

import fieldcraft as fc

from support import real_file

with contextlib.redirect_stdout(io.StringIO()):
    import gtpyhop

SHORTEST = {
    "blocks/probBLOCKS-4-0": 6,
    "blocks/probBLOCKS-5-0": 12,
    "blocks/probBLOCKS-6-0": 12,
    "gripper/prob01": 11,
    "gripper/prob02": 17,
    "miconic/s1-0": 4,
    "miconic/s2-0": 7,
}
FACTS, NUMBERS = "abcdef", "xy"
VOCABULARY = fc.Vocabulary(
    {
        "senses": dict.fromkeys(FACTS, "fact") | dict.fromkeys(NUMBERS, "number"),
        "actions": {"Work": {"arguments": {"n": 0}}},
    }
)


def read_pddl(path):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(";.*", "", path.read_text().lower())):
        if token == "(":
            stack.append([])
        else:
            stack[-2 if token == ")" else -1].append(stack.pop() if token == ")" else token)
    return stack[0][0]


def literals(formula, binding):
    """The positive and the negative facts of a conjunction."""
    parts = formula[1:] if formula[0] == "and" else [formula]
    named = [
        (
            part[0] == "not",
            "_".join(binding.get(word, word) for word in (part[1] if part[0] == "not" else part)),
        )
        for part in parts
    ]
    return [[name.replace("-", "") for is_negative, name in named if is_negative == sign] for sign in (0, 1)]


def grounded(name):
    """A STRIPS problem as its first state, its goal, and each action's needs, additions and deletions."""
    path = real_file(f"planning/{name}.pddl")
    problem = {part[0]: part[1:] for part in read_pddl(path)[1:]}
    start, actions = set(literals(["and", *problem[":init"]], {})[0]), {}
    for part in (part for part in read_pddl(path.with_name("domain.pddl")) if part[0] == ":action"):
        fields = dict(zip(part[2::2], part[3::2], strict=True))
        for objects in itertools.product(problem[":objects"], repeat=len(fields[":parameters"])):
            binding = dict(zip(fields[":parameters"], objects, strict=True))
            title = "_".join([part[1].replace("-", ""), *objects])
            actions[title] = (
                literals(fields[":precondition"], binding)[0],
                *literals(fields[":effect"], binding),
            )
    possible = start.union(*(adds for _, adds, _ in actions.values()))
    goal = literals(problem[":goal"][0], {})[0]
    return start, goal, {title: action for title, action in actions.items() if possible >= set(action[0])}


@pytest.mark.parametrize("name", SHORTEST)
def test_a_competition_problem_is_solved_in_the_fewest_steps(name):
    state, goal, actions = grounded(name)
    facts = state.union(*(part for action in actions.values() for part in action))
    lines = [f"VAR f_{fact}: fact = {fact in state}" for fact in sorted(facts)]
    for title, (needs, adds, deletes) in actions.items():
        gives = [*(f"NOT f_{fact}" for fact in deletes), *(f"f_{fact}" for fact in adds)]
        lines += [
            f"ACTION {title}",
            *(f"  NEEDS f_{fact}" for fact in needs),
            f"  GIVES {', '.join(gives)}",
            "  Work",
        ]
    lines += ["PLAN BUDGET 50000", f"  WANT {' AND '.join(f'f_{fact}' for fact in goal)}"]
    agent = fc.compile_bot("\n".join(lines), vocabulary=VOCABULARY).spawn()
    orders = agent.step(0.1, {})
    steps = agent.plans[0].steps
    assert len(steps) == SHORTEST[name]
    for step in steps:
        needs, adds, deletes = actions[step]
        assert state >= set(needs)
        assert agent.active == (step,)
        state = state - set(deletes) | set(adds)
        agent.done(orders[0])
        orders = agent.step(0.1, {})
    assert state >= set(goal)
    assert (orders, agent.status, agent.plans[0].searches) == ((), "success", 1)
    assert {fact[2:] for fact, holds in agent.variables.items() if holds} == state


# The random problems are written in the part of the bot language that is Python too, once in lower case.
def random_condition(rng, numbers=NUMBERS):
    fact, other, number = *rng.sample(FACTS, 2), rng.choice(numbers)
    forms = [fact] * 3 + [f"not {fact}"] * 3
    forms += [
        f"({fact} or {other})",
        f"{number} > {rng.randrange(3)}",
        f"{number} <= {rng.randrange(3)}",
        "x == y",
    ]
    return rng.choice(forms)


def random_effects(rng, numbers=NUMBERS):
    """As pairs of a name and an expression. Numbers stay from 0 to 3, so there are finitely many states."""
    effects = []
    for _ in range(rng.randint(1, 3)):
        fact, number, source = rng.choice(FACTS), rng.choice(NUMBERS), rng.choice(numbers)
        forms = [(fact, "True")] * 4 + [(fact, "False")] * 3 + [(fact, random_condition(rng, numbers))]
        forms += [(number, f"min({source} + 1, 3)"), (number, f"max(min({source}, 4) - 1, 0)"), (number, "2")]
        effects.append(rng.choice(forms))
    return effects


def random_state(rng):
    return {fact: rng.random() < 0.5 for fact in FACTS} | {number: rng.randrange(4) for number in NUMBERS}


CODE = {}


def value(text, state):
    return eval(CODE.get(text) or CODE.setdefault(text, compile(text, "", "eval")), {}, state)


def applied(effects, state):
    state = dict(state)
    for name, text in effects:
        state[name] = value(text, state)
    return state


def action_lines(head, needs, effects):
    return [
        f"ACTION {head}",
        f"  NEEDS {needs}",
        f"  GIVES {', '.join(f'{a} = {b}' for a, b in effects)}",
        "  Work",
    ]


def dijkstra(start, goal, actions):
    heap, seen, order = [(0, 0, start)], set(), itertools.count(1)
    while heap:
        cost, _, state = heapq.heappop(heap)
        if value(goal, state):
            return cost
        if (key := tuple(state.values())) not in seen:
            seen.add(key)
            for needs, effects, price in actions.values():
                if value(needs, state):
                    heapq.heappush(heap, (cost + value(price, state), next(order), applied(effects, state)))
    return None


@pytest.mark.parametrize("seed", range(2))
def test_a_plan_costs_what_dijkstra_finds(seed):
    rng, lengths = random.Random(seed), []
    for _ in range(125):
        actions, lines = {}, []
        for name in (f"A{number}" for number in range(rng.randint(6, 12))):
            needs = " and ".join(random_condition(rng) for _ in range(rng.randint(0, 2))) or "True"
            effects = random_effects(rng)
            if rng.random() < 0.2:  # a change whose direction the compiler can see
                number, (limit, sign) = rng.choice(NUMBERS), rng.choice([("> 0", "-"), ("< 3", "+")])
                needs, effects = f"{needs} and {number} {limit}", [(number, f"{number} {sign} 1"), *effects]
            price = rng.choice([*map(str, range(7)), "0.25", "1.5", "1 + x", "2 * y", "abs(x - y)"])
            actions[name] = needs, effects, price
            lines += action_lines(f"{name} COST {price}", needs, effects)
        goal = " and ".join(random_condition(rng) for _ in range(rng.randint(2, 4)))
        bot = fc.compile_bot("\n".join([*lines, "PLAN", f"  WANT {goal}"]), vocabulary=VOCABULARY)
        agent = bot.spawn()
        fresh = agent.state()
        for state in (random_state(rng) for _ in range(8)):
            agent.restore(fresh)
            agent.step(0.1, state)
            [plan], cheapest, cost = agent.plans, dijkstra(state, goal, actions), 0
            lengths.append(None if cheapest is None else len(plan.steps))
            assert (agent.status == "failure") == bool(plan.failures) == (cheapest is None), bot.source
            for needs, effects, price in (actions[step] for step in plan.steps):
                assert value(needs, state)
                cost, state = cost + value(price, state), applied(effects, state)
            assert cheapest is None or (value(goal, state) and cost == plan.cost == cheapest), bot.source
    assert 200 < lengths.count(None) < 700
    assert sum(length >= 3 for length in lengths if length) > 50


def random_network(rng):
    """A bot, and the same domain declared to GTPyhop. A task calls later tasks, or itself with a lower n."""
    lines, tasks = [], rng.randint(2, 5)
    with contextlib.redirect_stdout(io.StringIO()):
        gtpyhop.set_current_domain(gtpyhop.Domain(f"network {rng.random()}"))
        gtpyhop.set_verbose_level(0)
        gtpyhop.set_recursive_planning(True)
    for number in range(5):
        needs, effects = rng.choice(["True", random_condition(rng, "xyn")]), random_effects(rng, "xyn")
        lines += action_lines(f"A{number}(n: number)", needs, effects)

        def action(state, n, needs=needs, effects=effects):
            if value(needs, state.values | {"n": n}):
                state.values = applied(effects, state.values | {"n": n})
                state.actions += 1  # GTPyhop leaves out an action that changes nothing
                return state
            return False

        action.__name__ = f"A{number}"
        gtpyhop.declare_actions(action)
    for number in range(tasks):
        lines.append(f"TASK T{number}(n: number)")
        for index in range(rng.randint(1, 3)):
            names = [
                *(f"A{other}" for other in range(5)),
                *[f"T{other}" for other in range(number + 1, tasks)] * 2,
            ]
            calls = [(rng.choice(names), rng.choice(["n", "n + 1", "2"])) for _ in range(rng.randint(0, 3))]
            when = rng.choice(["True", random_condition(rng, "xyn")])
            if rng.random() < 0.25:
                when = f"{when} and n > 0"
                calls.insert(rng.randint(0, len(calls)), (f"T{number}", "n - 1"))
            lines += [f"  METHOD WHEN {when}", *(f"    DO {name}({argument})" for name, argument in calls)]

            def method(state, n, when=when, calls=calls):
                holds = value(when, state.values | {"n": n})
                return holds and [(name, value(argument, {"n": n})) for name, argument in calls]

            method.__name__ = f"M{number}_{index}"
            gtpyhop.declare_task_methods(f"T{number}", method)
    return fc.compile_bot("\n".join([*lines, "PLAN T0(x) LIMIT 100 BUDGET 2000"]), vocabulary=VOCABULARY)


@pytest.mark.parametrize("seed", range(2))
def test_a_task_is_decomposed_as_gtpyhop_does_it(seed):
    rng, plans, too_large = random.Random(seed), [], 0
    while len(plans) < 1000:
        bot = random_network(rng)
        agent = bot.spawn()
        fresh = agent.state()
        for values in (random_state(rng) for _ in range(8)):
            agent.restore(fresh)
            agent.step(0.1, values)
            [plan] = agent.plans
            if any(re.search("BUDGET|LIMIT", reason) for _, reason in plan.failures):
                too_large += 1  # and GTPyhop would take minutes
                continue
            plans.append(
                gtpyhop.find_plan(gtpyhop.State("", values=values, actions=0), [("T0", values["x"])])
            )
            assert bool(plan.failures) == (plans[-1] in (False, None)), bot.source
            assert plan.steps == tuple(f"{name}({n})" for name, n in plans[-1] or ()), bot.source
    assert too_large < 30
    assert 100 < sum(plan in (False, None) for plan in plans) < 600
    assert sum(len(plan) >= 4 for plan in plans if plan) > 50
