"""Seeded random bots for game.toml, which between them use all of the language in every nesting."""

import random
from collections.abc import Callable

DEFINITIONS = """\
VAR f: fact
VAR g: fact = true
VAR n: number = 1
VAR mood: calm | angry
VAR post: point
VAR mark: entity
TEAM VAR alarm: fact
TEAM VAR rally: point
ROLE scout LIMIT 1
ROLE guard LIMIT 2
""".splitlines()
MEASURES = ("width", "curvature", "clearance", "exposure", "traffic", "belief", "sightings", "losses")


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class ProgramWriter:
    """Writes one bot. A small share of them do not compile, such as those that pass a query to a query."""

    def __init__(self, seed: int, *, is_tactical: bool) -> None:
        self.rng = random.Random(seed)
        self.is_tactical = is_tactical
        self.names: dict[str, list[str]] = {"number": [], "fact": [], "point": [], "entity": []}  # in scope
        self.states: list[str] = []
        self.trees: list[str] = []
        self.actions: list[str] = []
        self.tasks: list[str] = []
        self.is_planned = False  # the expression is for a planner, and so must not be random
        self.is_query = False

    def write(self) -> str:
        rng, lines = self.rng, list(DEFINITIONS)
        lifetime = rng.choice(["", " EXPIRES 0.6s"]) + rng.choice(["", " FROM NEAREST"])
        if rng.random() < 0.4:
            lines.append(f"MESSAGE news(who: entity, size: number){lifetime}")
            self.add_names(number=["news.size", "min(news.age, 9)"], entity=["news.who", "news.sender"])
        for number in range(rng.randrange(3)):
            kind = rng.choice(["number", "fact", "point"])
            lines.append(f"LET v{number} = {getattr(self, kind)(2)}")
            self.names[kind].append(f"v{number}")
        queries = [self.query(f"Q{number}") for number in range(rng.randint(1, 2) * self.is_tactical)]
        for kind, call, definition in queries:
            lines += definition
            self.names[kind] += [call] * 3
        if rng.random() < 0.3:
            lines += [
                "TREE Tree(p: point, k: number)",
                *indented(self.within(lambda: self.block(1), point=["p"], number=["k"])),
            ]
            self.trees.append("Tree")
        if rng.random() < 0.45:
            lines += self.planners()
        if rng.random() < 0.3:
            lines += [f"INTERRUPT WHILE {self.fact(1)} AND c", *indented(self.block(1))]
        if rng.random() < 0.4:
            lines += ["ALWAYS", *indented(self.block(1))]
        plan = self.plan() if self.actions and rng.random() < 0.7 else []
        return "\n".join([*lines, *plan, *self.block(0 if plan else 3)]) + "\n"

    def add_names(self, **names: list[str]) -> None:
        for kind, more in names.items():
            self.names[kind] = [*self.names[kind], *more]

    def within(self, write: Callable[[], list[str]], **names: list[str]) -> list[str]:
        """What `write` gives while some more names are in scope."""
        before = dict(self.names)
        self.add_names(**{kind: more * 3 for kind, more in names.items()})
        lines = write()
        self.names = before
        return lines

    def fill(self, forms: list[str], depth: int) -> str:
        """One of some forms, with a random expression for each of N, F, P and E in braces."""
        writers = {"N": self.number, "F": self.fact, "P": self.point, "E": self.entity}
        first, *rest = self.rng.choice(forms).split("{")
        return first + "".join(writers[part[0]](depth - 1) + part[2:] for part in rest)

    def number(self, depth: int) -> str:
        forms = ["x", "y", "n", "health", "foe.armour", "0", "1", "2", "0.5", *self.names["number"]]
        if depth > 0:
            forms += ["({N} + {N})", "({N} - {N} * {N})", "({N} / {N})", "(-{N})", "abs({N})", "clamp({N})"]
            forms += [
                "min({N}, {N})",
                "max({N}, {N}, 1)",
                "distance({P})",
                "distance({P}, {P})",
                "mark.armour",
            ]
            forms += [
                "(IF {F} THEN {N} ELSE {N})",
                "angle({P}, {P}, {P})",
                *["stateTime"] * bool(self.states),
            ]
            forms += ["random({N}, 3)"] * (not self.is_planned)
            forms += ["rank(y)", "count(a)", "count(scout)"] * (not self.is_query)
            if self.is_tactical:
                forms += ["walk({P})", "walk({P}, {P})", "overlooks({P}, {P}, {P})", "detour({P}, {P}, {P})"]
                forms += [f"{measure}({{P}})" for measure in MEASURES]
        return self.fill(forms, depth)

    def fact(self, depth: int) -> str:
        forms = [
            "a",
            "b",
            "c",
            "f",
            "g",
            "alarm",
            "scout",
            "light is dim",
            "body is not wet",
            "health is well",
        ]
        forms += [
            "mood is calm",
            "foe is known",
            "post is known",
            "foe.stance is running",
            *self.names["fact"],
        ]
        if depth > 0:
            forms += ["{N} < {N}", "{N} >= {N}", "{N} == {N}", "{N} > 1", "({F} AND {F})", "({F} OR {F})"] * 2
            forms += ["NOT {F}", "NOT {F}", "{E} == {E}", *["chance(0.5)"] * 2 * (not self.is_planned)]
            forms += ["sees({P})", "sees({P}, {P})"] * 2 * self.is_tactical
        return self.fill(forms, depth)

    def point(self, depth: int) -> str:
        forms = ["home", "crate", "post", "rally", "self", "foe", *self.names["point"]]
        if depth > 0:
            forms += ["position({E})", "offset({P}, {N}, 1)", "toward({P}, {P}, {N})", "point({N}, 3)"]
            forms += ["(IF {F} THEN {P} ELSE {P})", *["vantage({P}, {P})"] * self.is_tactical]
        return self.fill(forms, depth)

    def entity(self, depth: int) -> str:
        return self.fill(["foe", "friend", "mark", "self", *self.names["entity"]], depth)

    def query(self, name: str) -> tuple[str, str, list[str]]:
        """The type of a query's answer, a call of it, and its definition."""
        rng, self.is_query = self.rng, True
        over = rng.choice(["spots", "spots", "spots", "chokepoints", "allies", "enemies"])

        def clauses() -> list[str]:
            lines = [
                f"WHERE {self.fill(['{F}', 'NOT sees(spot, p)', 'distance(spot, p) > 2'], 2)}"
                for _ in range(rng.randrange(3))
            ]
            lines += [
                f"SCORE {self.fill(['{N}', '{N}', '-walk(spot)'], 3)}"
                for _ in range(rng.randint(not lines, 2))
            ]
            return lines

        lines = self.within(clauses, point=["spot", "spot", "p"])
        settings = ["WITHIN 6", "AROUND p", "KEEP 0.5", *["CLAIM 2"] * (over in ("spots", "chokepoints"))]
        lines += [setting for setting in settings if rng.random() < 0.5]
        self.is_query = False
        kind = "point" if over in ("spots", "chokepoints") else "entity"
        return (
            kind,
            f"{name}({rng.choice(['foe', 'home', 'self'])})",
            [f"QUERY {name}(p: point) OVER {over}", *indented(lines)],
        )

    def instant(self) -> str:
        forms = [
            "SET f = {F}",
            "SET n = {N}",
            "SET n = n + 1",
            "SET mood = angry",
            "SET post = {P}",
            "SET mark = {E}",
        ]
        forms += [
            "SET alarm = {F}",
            "SET rally = {P}",
            "FORGET post",
            "FORGET mood",
            "FORGET mark",
            "CHECK {F}",
        ]
        forms += ["SAY news({E}, {N})", "SAY news(foe, x)", "SAY news(self, 1) TO {E}"] * (
            "news.who" in self.names["entity"]
        )
        return self.fill(forms, 3)

    def order(self) -> str:
        forms = [
            "Move {P}",
            "Move {P} speed=clamp({N}, 0, 9) facing={P}",
            "Follow {E}",
            "Rest",
            "Reload",
            "Shout word=help",
        ]
        return self.fill([*forms, "Fire at={E}", "Fire clamp({N}, -5, 5)"], 2)

    def block(self, depth: int) -> list[str]:
        return [line for _ in range(self.rng.randint(1, 3 if depth else 2)) for line in self.step(depth)]

    def step(self, depth: int) -> list[str]:
        rng = self.rng
        if depth <= 0 or rng.random() < 0.2:
            forms = [self.order()] * 5 + [self.instant()] * 2 + ["WAIT 0.4s", "WAIT UNTIL {F}", "WAIT {N}"]
            forms += [f"DO {name}({{P}}, {{N}})" for name in self.trees] * 2
            forms += [f"GOTO {rng.choice(self.states)}"] if self.states else []
            return [self.fill(forms, 2)]
        heads = [
            "SEQUENCE",
            "FALLBACK",
            "REACTIVE SEQUENCE",
            "REACTIVE FALLBACK",
            "SEQUENCE WITH MEMORY",
            "PARALLEL",
        ]
        heads += [
            "PARALLEL ANY",
            "INVERT",
            "FORCE SUCCESS",
            "FORCE FAILURE",
            "REPEAT 2 TIMES",
            "RETRY ({N}) TIMES",
        ]
        heads += ["TIMEOUT 0.7s", "COOLDOWN 1s", "EVERY ({N})", "AS scout", "AS guard"]
        match rng.choice(
            ["block"] * 6
            + ["rules"] * 3
            + ["states", "states", "goals", "choose"]
            + ["plan"] * 3 * bool(self.actions)
        ):
            case "rules":
                heads = [f"IF {self.fact(2)} THEN" for _ in range(rng.randint(1, 2))] + [
                    "ELSE"
                ] * rng.randrange(2)
                return [line for head in heads for line in (head, *indented(self.step(depth - 1)))]
            case "states":
                return self.machine(depth)
            case "goals":
                heads = [
                    self.fill([f"GOAL G{number} = {{N}}", f"GOAL G{number} = {{N}} WHEN {{F}}"], 2)
                    for number in range(2)
                ]
                goals = [line for head in heads for line in (head, *indented(self.step(depth - 1)))]
                return [rng.choice(["GOALS", "GOALS EVERY 0.5s"]), *indented(goals)]
            case "choose":
                weighted = [f"WEIGHT ({self.number(1)})", *indented(self.step(depth - 1))]
                return ["CHOOSE", *indented([*weighted, *self.step(depth - 1)])]
            case "plan":
                return self.plan()
        return [self.fill(heads, 1), *indented(self.block(depth - 1))]

    def machine(self, depth: int) -> list[str]:
        rng, outer = self.rng, self.states
        own = [f"S{len(outer) + number}" for number in range(rng.randint(1, 3))]
        self.states = [*outer, *own, *own]
        lines = [
            f"ANY IF {self.fact(1)} THEN GOTO {rng.choice(own)}" for _ in range(rng.choice([0, 0, 1, 2]))
        ]
        for name in own:
            causes = [
                f"IF {self.fact(2)} THEN",
                "IF stateTime > 0.5 THEN",
                "ON DONE",
                "ON SUCCESS",
                "ON FAILURE",
            ]
            body = [
                *self.step(depth - 1),
                *(f"{cause} GOTO {rng.choice(self.states)}" for cause in rng.sample(causes, 2)),
            ]
            body += [f"ON ENTER {rng.choice([self.order, self.instant])()}"] * (rng.random() < 0.3)
            body += [f"ON EXIT {self.instant()}"] * (rng.random() < 0.3)
            lines += [f"STATE {name}", *indented(body)]
        self.states = outer
        return ["STATES", *indented(lines)]

    def condition(self) -> str:
        """A condition for a planner, mostly about what actions give."""
        self.is_planned = True
        forms = [
            "a",
            "b",
            "f",
            "NOT g",
            "NOT f",
            "mood is angry",
            "light is bright",
            "n > 1",
            "x >= 2",
            "post is known",
        ]
        text = self.fill([*forms, *forms, "distance(home) < 1", "(a OR n == 0)", "{F}", "{F}"], 2)
        self.is_planned = False
        return text

    def action(self, head: str) -> list[str]:
        rng, self.is_planned = self.rng, True
        forms = [
            "a",
            "b",
            "f",
            "NOT f",
            "NOT g",
            "NOT a",
            "mood is angry",
            "light is bright",
            "n = n + 1",
            "n = n - 1",
        ]
        forms += [
            "x = min(x + 1, 3)",
            "self = home",
            "post = {P}",
            "NOT post",
            "foe is known",
            "n = clamp({N})",
            "g = {F}",
            "alarm",
        ]
        lines = [f"GIVES {', '.join(self.fill(forms, 2) for _ in range(rng.randint(1, 3)))}"]
        cost = self.fill(["", "", " COST 2", " COST 0.5", " COST 0", " COST {N}", " COST distance(home)"], 2)
        lines += [f"NEEDS {self.condition()}" for _ in range(rng.choice([0, 1, 1, 2]))]
        self.is_planned = False
        lines += [f"UNTIL {self.fact(1)}"] * (rng.random() < 0.15)
        steps = rng.choice([[self.order()]] * 4 + [[], self.step(1)])
        return [f"ACTION {head}{cost}", *indented([*lines, *steps])]

    def planners(self) -> list[str]:
        rng, names = self.rng, [f"A{number}" for number in range(self.rng.randint(3, 7))]
        lines = [line for name in names for line in self.action(name)]
        lines += self.within(lambda: self.action("Use(p: point, k: number)"), point=["p"], number=["k"])
        self.tasks = [f"T{number}" for number in range(rng.choice([0, 2, 3]))]

        def methods() -> list[str]:
            written = []
            for _ in range(rng.randint(1, 3)):
                self.is_planned = True
                calls = [f"DO {name}({{P}}, k - 1)" for name in self.tasks] + [
                    f"DO {name}" for name in names[:3]
                ]
                calls += [
                    "DO Use({P}, {N})",
                    "DO Use(p, k)",
                    "Move p speed=clamp(k)",
                    "Rest",
                    "LATER",
                    "CHECK k > 0",
                    "SET n = k",
                ]
                subtasks = [self.fill(calls, 2) for _ in range(rng.randrange(4))]
                when = rng.choice(
                    ["", " WHEN k > 0", f" WHEN k > 0 AND {self.condition()}", f" WHEN {self.condition()}"]
                )
                written += [f"METHOD{when}", *indented(subtasks)]
            return written

        for name in self.tasks:
            lines += [
                f"TASK {name}(p: point, k: number)",
                *indented(self.within(methods, point=["p"], number=["k"])),
            ]
        self.actions = names
        return lines

    def plan(self) -> list[str]:
        rng = self.rng
        settings = rng.choice([" BUDGET 200", " BUDGET 20", " BUDGET 200 LIMIT 3", " BUDGET 200 AVOID 0.5s"])
        if self.tasks and rng.random() < 0.6:
            place, number = rng.choice(["home", "position(self)"]), rng.choice(["2", "x"])
            return [f"PLAN T0({place}, {number}){settings} DEPTH 5"]
        settings += rng.choice(["", "", " EVERY 0.4s"])
        using = [f"USING {', '.join(self.actions)}, Use(crate, x)"] * rng.randrange(2)
        goals = [
            " AND ".join(self.condition() for _ in range(rng.randint(1, 2))) for _ in range(rng.randint(1, 3))
        ]
        wants = [f"WANT {goal}{self.fill(['', ' WHEN {F}'], 1)}" for goal in goals]
        return [f"PLAN{settings}", *indented([*using, *wants])]
