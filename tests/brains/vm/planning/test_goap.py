"""Making and carrying out plans for WANTs, and the faults that users report of other planners."""

import pytest

ACTIONS = """
VAR loaded: fact
ACTION Load COST 2
  NEEDS ammo > 0 AND NOT loaded
  GIVES loaded, ammo = ammo - 1
  Reload
ACTION Restock COST distance(crate)
  GIVES self = crate, ammo = 3
  Move crate
ACTION Shoot
  NEEDS loaded
  GIVES NOT enemyAlive, NOT loaded
  Fire
ACTION TakeCover
  NEEDS open
  GIVES safe
  Hide
"""
KILL = f"{ACTIONS}PLAN\n  WANT NOT enemyAlive\n"
SURVIVE = f"{ACTIONS}PLAN\n  WANT safe WHEN health < 0.3\n  WANT NOT enemyAlive\n"


def test_a_plan_runs_step_by_step_and_gives_only_to_variables(soldier):
    bot = soldier(KILL)
    assert (bot(ammo=0), bot.steps, bot.plan.cost) == ("Move", "Restock Load Shoot", 8)
    assert (bot.done(ammo=3), bot.agent.variables) == ("Reload", {"loaded": False})
    assert (bot.done(ammo=2), bot.agent.variables, bot.plan.position) == ("Fire", {"loaded": True}, 2)
    assert (bot.done(enemyAlive=False), bot.agent.variables) == ("", {"loaded": False})
    assert (bot.agent.status, bot.plan.searches, bot.plan.steps) == ("success", 1, ())


def test_a_later_action_may_not_undo_part_of_the_goal(soldier):
    bot = soldier(f"{ACTIONS}PLAN\n  WANT NOT enemyAlive AND loaded")
    bot(ammo=2)
    assert bot.steps == "Load Shoot Load"


def test_no_precondition_is_ignored(soldier):
    bot = soldier(f"{ACTIONS}PLAN\n  WANT NOT enemyAlive AND loaded")
    bot(ammo=1)
    assert sorted(bot.plan.steps) == ["Load", "Load", "Restock", "Shoot"]


def test_an_action_is_used_as_often_as_it_is_needed(soldier):
    bot = soldier("ACTION Hit\n GIVES enemy.health = enemy.health - 1\n Punch\nPLAN\n WANT enemy.health <= 0")
    assert (bot(), bot.steps) == ("Punch", "Hit Hit Hit")
    assert (bot.done(enemy_health=2), bot.orders.started[0].serial, bot.plan.searches) == ("Punch", 2, 1)


def test_actions_that_undo_each_other_end_the_search(soldier):
    bot = soldier("""
        ACTION Light
          GIVES light is bright, alarm
          Push
        ACTION Silence
          GIVES light is dark, NOT alarm
          Push
        PLAN
          WANT light is bright AND NOT alarm
    """)
    assert (bot(), bot.agent.status, bot.plan.states) == ("", "failure", 2)
    assert bot.failure == "each part can be brought about, but not all at once"


def test_a_change_outside_the_plan_brings_a_new_plan_at_once(soldier):
    bot = soldier("""
        ACTION Approach
          GIVES self = door
          Move door
        ACTION Enter
          NEEDS open AND distance(door) < 1
          GIVES safe
          Hide
        ACTION Dig COST 9
          GIVES safe
          Push
        PLAN
          WANT safe
    """)
    assert (bot(open=True), bot.steps) == ("Move", "Approach Enter")
    assert (bot(open=False), bot.plan.cause) == ("Push", "Enter would no longer have 'open'")


def test_a_later_want_never_replaces_a_running_plan(soldier):
    bot = soldier(SURVIVE)
    assert bot(health=0.1, open=True, enemyAlive=False) == "Hide"
    assert [bot(enemyAlive=True), bot(ammo=9), bot.plan.searches] == ["Hide", "Hide", 1]
    assert (bot.done(safe=True), bot.plan.cause) == ("Reload", "the last plan's WANT became so")


def test_an_earlier_want_takes_over_once_it_is_wanted_and_possible(soldier):
    bot = soldier(SURVIVE)
    assert [bot(), bot(health=0.1)] == ["Reload", "Reload"]
    assert bot.failure == "no action can bring about 'open', which TakeCover needs"
    assert (bot(open=True), bot.plan.cause, bot.plan.want.number) == (
        "Hide",
        "an earlier WANT became possible",
        18,
    )
    assert (bot(health=1), bot.plan.cause) == ("Reload", "the last plan's WHEN stopped holding")


def test_it_does_not_search_again_until_something_relevant_changes(soldier):
    bot = soldier(KILL)
    for step in range(20):
        bot(ammo=0, crate=None, position=(step, 0), health=1 / (step + 1), open=step % 2)
    assert (bot.agent.status, bot.plan.searches) == ("failure", 1)
    assert bot.failure == "no action can bring about 'crate is known', which Restock needs"
    assert (bot(crate=(1, 1)), bot.plan.searches) == ("Move", 2)
    assert bot.plan.cause == "a plan became possible"


def test_the_rest_of_the_plan_is_checked_before_each_action(soldier):
    bot = soldier(KILL)
    bot(ammo=0)
    assert (bot.done(), bot.plan.cause) == ("Move", "Load would no longer have 'ammo > 0'")


def test_an_action_that_uses_up_its_own_need_is_not_halted(soldier):
    bot = soldier(KILL)
    assert [bot(), bot(ammo=0), bot.done(), bot.plan.searches] == ["Reload", "Reload", "Fire", 1]


def test_a_plan_that_ends_short_of_its_goal_is_made_again(soldier):
    bot = soldier(KILL)
    assert [bot(ammo=5), bot.done(), bot.done()] == ["Reload", "Fire", "Reload"]
    assert bot.plan.cause == "the last plan ended without 'NOT enemyAlive'"


def test_an_action_that_fails_is_avoided_for_a_while(soldier):
    bot = soldier(KILL.replace("PLAN", "ACTION Brawl COST 9\n  GIVES NOT enemyAlive\n  Punch\nPLAN AVOID 3s"))
    assert [bot(), bot.done(ok=False), bot.plan.cause] == ["Reload", "Punch", "Load failed"]
    assert (bot.done(ok=False), bot.failure) == ("", "it takes Brawl, which has just failed")
    searches = bot.plan.searches
    assert [bot(2.7), bot.plan.searches, bot(0.25)] == ["", searches, "Reload"]


def test_an_action_that_fails_because_it_lost_a_need_is_not_avoided(soldier):
    bot = soldier("""
        ACTION Chase
          NEEDS enemy is known
          GIVES safe
          Move enemy
        PLAN
          WANT safe
    """)
    assert [bot(), bot(enemy=None), bot(enemy=(1, 1))] == ["Move", "", "Move"]


def test_distances_start_from_the_imagined_position(soldier):
    bot = soldier("""
        VAR a: fact
        VAR b: fact
        ACTION Visit(place: point, seen: fact) COST distance(place)
          GIVES self = place, seen
          Move place
        PLAN USING Visit(door, a), Visit(crate, b)
          WANT a AND b
    """)
    bot()
    assert (bot.steps, bot.plan.cost, bot.orders[0].target) == ("Visit(crate, b) Visit(door, a)", 50, "crate")
    assert bot.agent.state()["id"] == 0


def test_a_running_action_goes_on_if_the_new_plan_starts_with_it(soldier):
    bot = soldier(f"{ACTIONS}PLAN\n  WANT loaded WHEN alarm\n  WANT NOT enemyAlive")
    bot()
    assert (bot(alarm=True), bot.steps, bot.orders.started) == ("Reload", "Load", ())


def test_until_ends_an_action_that_would_run_for_ever(soldier):
    bot = soldier("""
        ACTION Search
          GIVES enemy is known
          UNTIL enemy is known
          Look
        ACTION Chase
          NEEDS enemy is known
          GIVES safe
          Move enemy
        PLAN
          WANT safe
    """)
    assert [bot(enemy=None), bot(), bot(enemy=(1, 2)), bot.plan.searches] == ["Look", "Look", "Move", 1]


def test_actions_that_take_no_time_cannot_hang_a_step(soldier):
    bot = soldier("VAR n: number\nACTION Wish\n GIVES safe, n = n + 1\nPLAN\n WANT safe")
    assert [(bot(), bot.agent.variables["n"]) for _ in range(3)] == [("", 1), ("", 2), ("", 3)]


@pytest.mark.parametrize(
    ("settings", "goal", "reason"),
    [
        ("BUDGET 300", "n < 0", "the search used up its BUDGET of 300"),
        ("LIMIT 5", "n == 6", "the plan would be over its LIMIT of 5 steps"),
        ("", "safe", "it takes Flee, whose cost is infinite"),
        ("", "ammo > 5", "no action can bring about 'ammo > 5'"),
        ("", "open", "no order of actions brings about '(health + 1) > 3', which Force needs"),
    ],
)
def test_a_search_that_finds_no_plan_says_why(soldier, settings, goal, reason):
    bot = soldier(f"""
        VAR n: number
        ACTION Up
          GIVES n = abs(n) + 1
        ACTION Flee COST distance(door)
          GIVES safe
        ACTION Spend
          GIVES ammo = ammo - 1
        ACTION Rest
          GIVES health = min(health + 1, 2)
        ACTION Force
          NEEDS (health + 1) > 3
          GIVES open
        PLAN {settings}
          WANT {goal}
    """)
    assert (bot(door=None), bot.agent.status, bot.failure) == ("", "failure", reason)
    assert f"WANT {goal}  [no plan = {reason}]" in str(bot.agent.explain()[-1])


def test_an_explanation_shows_the_plan_and_the_place_in_it(soldier):
    bot = soldier(KILL)
    bot(ammo=0), bot.done(ammo=3)
    assert [str(reason).partition(": ")[2] for reason in bot.agent.explain()] == [
        "PLAN  [plan = Restock > [Load] > Shoot, because = the PLAN started]",
        "WANT NOT enemyAlive",
        "ACTION Load COST 2",
        "Reload",
    ]


def test_a_planner_nests_in_the_other_styles_and_they_in_it(soldier):
    bot = soldier("""
        VAR loaded: fact
        ACTION Load
          GIVES loaded
          STATES
            STATE Fumble
              Reload
              IF alarm THEN GOTO Retreat
              ON DONE GOTO Fumble
          WAIT
        ACTION Escape
          GIVES safe
          PLAN USING Unlock
            WANT open
          Hide
        ACTION Unlock
          GIVES open
          Push
        STATES
          STATE Fight
            PLAN USING Load
              WANT loaded
          STATE Retreat
            GOALS
              GOAL Leave = 1
                IF health > 0 THEN PLAN USING Escape
                  WANT safe
    """)
    assert [bot(), bot(alarm=True), bot.agent.active] == [
        "Reload",
        "Push",
        ("Retreat", "Leave", "Escape", "Unlock"),
    ]
    assert [plan.steps for plan in bot.agent.plans if plan.steps] == [("Escape",), ("Unlock",)]
    assert bot.done(open=True) == "Hide"


def test_a_tree_can_do_an_action_without_planning(soldier):
    bot = soldier(f"{ACTIONS}FALLBACK\n  DO Shoot\n  DO Load")
    assert [bot(), bot.done(), bot.done(ammo=0)] == ["Reload", "Fire", ""]


def test_a_state_with_more_facts_than_a_word_has_bits(soldier):
    chain = "".join(f"VAR f{n}: fact\n" for n in range(140))
    chain += "".join(
        f"ACTION A{n}\n NEEDS f{n - 1}\n GIVES f{n}, NOT f{n - 1}\n Push\n" for n in range(1, 140)
    )
    bot = soldier(f"{chain}SET f0 = true\nPLAN LIMIT 200\n WANT f139 AND NOT f70")
    bot()
    assert bot.plan.steps == tuple(f"A{n}" for n in range(1, 140))


def test_each_agent_of_a_growing_crowd_has_a_plan_of_its_own(compile_soldier):
    crowd = compile_soldier(KILL).spawn_many(2)
    senses = {"position": (0, 0), "crate": (1, 1), "enemyAlive": True, "open": False}
    crowd.step(0.1, senses | {"ammo": [0, 1]})
    crowd.add(30)
    crowd.step(0.1, senses | {"ammo": [0, 1] * 16})
    assert [len(crowd[row].plans[0].steps) for row in range(32)] == [3, 2] * 16


@pytest.mark.parametrize(("every", "then"), [("", "crate"), ("EVERY 1s", "door")])
def test_a_cheaper_plan_replaces_a_running_one_only_with_every(soldier, every, then):
    bot = soldier(f"""
        ACTION Shelter(place: point) COST distance(place)
          GIVES safe
          Move place
        PLAN USING Shelter(crate), Shelter(door) {every}
          WANT safe
    """)
    bot(), bot(1.0)
    assert (bot.orders[0].target, bot.orders.started, bot.plan.cause) == ("crate", (), "the PLAN started")
    bot(0.5, door=(1, 0))
    assert bot.orders[0].target == "crate"
    bot(0.5)
    assert (bot.orders[0].target, "cheapest" in bot.plan.cause) == (then, bool(every))


def test_a_resource_that_runs_short_is_told_from_an_action_that_is_missing(soldier):
    bot = soldier("""
        ACTION Blast
          NEEDS ammo >= 2
          GIVES open, ammo = ammo - 2
        ACTION Shoot
          NEEDS open AND ammo >= 1
          GIVES NOT enemyAlive, ammo = ammo - 1
        PLAN
          WANT NOT enemyAlive
    """)
    bot(ammo=2)
    assert bot.failure == "Shoot never has all its NEEDS at once, and so cannot give 'NOT enemyAlive'"
