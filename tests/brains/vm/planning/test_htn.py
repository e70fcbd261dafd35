"""Decomposing tasks, and when a running plan gives way."""

import pytest

ENGAGE = """
VAR loaded: fact
ACTION Load
  NEEDS ammo > 0
  GIVES loaded, ammo = ammo - 1
  Reload
ACTION Shoot(foe: entity)
  NEEDS loaded
  GIVES NOT loaded, foe.health = foe.health - 1
  Move foe
TASK Engage(foe: entity)
  METHOD WHEN alarm
    Hide
  METHOD WHEN foe.health <= 0
  METHOD WHEN loaded
    DO Shoot(foe)
    DO Engage(foe)
  METHOD
    DO Load
    DO Engage(foe)
  METHOD WHEN open
    Punch
PLAN Engage(enemy)
"""


def test_a_task_recurses_on_the_imagined_state(soldier):
    bot = soldier(ENGAGE)
    assert (bot(ammo=2, enemy_health=2), bot.steps) == ("Reload", "Load Shoot(enemy) Load Shoot(enemy)")
    assert (bot.done(ammo=1), bot.orders[0].target, bot.plan.position) == ("Move", "enemy", 1)
    assert bot(enemy=(9, 9)) == "Move"
    assert bot.orders[0].position == (9, 9)
    assert [bot.done(enemy_health=1), bot.done(ammo=0), bot.done(enemy_health=0)] == ["Reload", "Move", ""]
    assert bot.agent.status == "success"


def test_it_backtracks_into_a_task_that_had_been_decomposed(soldier):
    bot = soldier(ENGAGE)
    assert (bot(ammo=1, open=True), bot.steps) == ("Reload", "Load Shoot(enemy) Punch")


def test_with_no_plan_it_names_what_the_farthest_attempt_lacked(soldier):
    bot = soldier(ENGAGE)
    assert (bot(), bot.agent.status, bot.failure) == ("", "failure", "the last METHOD of Engage needs 'open'")
    bot = soldier(ENGAGE.replace("  METHOD WHEN open\n    Punch\n", ""))
    assert [bot(), bot(health=0.5, position=(1, 1)), bot.plan.searches] == ["", "", 1]
    assert bot.failure == "Load needs 'ammo > 0'"


def test_a_running_plan_gives_way_only_to_an_earlier_method(soldier):
    bot = soldier(ENGAGE)
    assert [bot(ammo=0, open=True), bot(ammo=9), bot.plan.cause] == [
        "Punch",
        "Reload",
        "an earlier METHOD became possible",
    ]
    assert [bot(alarm=True), bot(alarm=False), bot(ammo=8)] == ["Hide", "Hide", "Hide"]


def test_a_method_that_fails_gives_way_to_the_next(soldier):
    bot = soldier(ENGAGE)
    assert [bot(alarm=True, ammo=9), bot.done(ok=False), bot.plan.cause] == ["Hide", "Reload", "Hide failed"]
    assert [bot(1.5), bot(0.5)] == ["Reload", "Hide"]


def test_numbers_labels_and_worked_out_places_are_fixed_when_the_plan_is_made(soldier):
    bot = soldier("""
        ACTION Say(n: number, how: soft | loud)
          Count n
        TASK Pace(n: number, from: point)
          METHOD WHEN n > 0
            DO Say(n * ammo, IF n > 1 THEN loud ELSE soft)
            Move from
            DO Pace(n - 1, offset(from, 10, 0))
          METHOD
        PLAN Pace(2, position(self))
    """)
    assert (bot(ammo=3), bot.steps) == ("Count", "Say(6, loud) Move from Say(3, soft) Move from")
    seen = [bot.orders[0].arguments["n"]]
    for _ in range(3):
        bot.done(ammo=50, position=(7, 7))
        seen.append(bot.orders[0].position or bot.orders[0].arguments["n"])
    assert seen == [6, (0, 0), 3, (10, 0)]
    assert bot.orders[0].target == "from"


def test_the_planner_understands_check_and_set_in_a_method(soldier):
    bot = soldier("""
        VAR n: number
        TASK Job
          METHOD
            SET n = ammo + 1
            CHECK n > 2
            Fire
          METHOD
            Hide
        PLAN Job
    """)
    assert (bot(ammo=1), bot.agent.variables) == ("Hide", {"n": 0})
    assert (bot(ammo=2), bot.agent.variables) == ("Fire", {"n": 3})


LATER = """
TASK Trip(n: number)
  METHOD
    DO Enter(n + 1)
    Count n
TASK Enter(n: number)
  METHOD
    Move door
    LATER
    DO Pass(n * ammo)
TASK Pass(n: number)
  METHOD WHEN open
    Count n
  METHOD WHEN alarm
    Push
PLAN Trip(1)
"""


def test_what_follows_later_is_planned_when_it_is_reached(soldier):
    bot = soldier(LATER)
    assert (bot(), bot.steps, bot.plan.is_partial) == ("Move", "Move door", True)
    assert (bot.done(open=True, ammo=5), bot.plan.cause) == ("Count", "the last plan reached its LATER")
    assert bot.orders[0].arguments == {"n": 10}
    assert (bot.done(), bot.orders[0].arguments) == ("Count", {"n": 1})


def test_if_the_later_part_has_no_plan_the_task_starts_again(soldier):
    bot = soldier(LATER)
    assert [bot(), bot.done()] == ["Move", "Move"]
    assert bot.plan.cause == "what was left for LATER had no plan, for lack of 'alarm'"


def test_a_task_that_ends_by_calling_itself_later_runs_for_ever(soldier):
    bot = soldier(
        "TASK Up(n: number)\n METHOD\n  Count n\n  LATER\n  DO Up(n + 1)\nPLAN Up(0) DEPTH 2 LIMIT 2"
    )
    bot()
    for _ in range(50):
        bot.done()
    assert bot.orders[0].arguments == {"n": 50}


@pytest.mark.parametrize(
    ("methods", "reason"),
    [
        ("METHOD\n  DO T(n)", "T would be over the DEPTH of 32 tasks within one another"),
        ("METHOD\n  LATER\n  DO T(n)", "T would be over the DEPTH of 32 tasks within one another"),
        ("METHOD\n  Fire\n  Fire\n  DO T(n)", "the plan would be over its LIMIT of 32 steps"),
        ("METHOD WHEN n > 0\n  DO T(n - 1)\n " * 2, "the search used up its BUDGET of 5,000"),
    ],
)
def test_runaway_recursion_fails_the_node_with_a_reason(soldier, methods, reason):
    bot = soldier(f"TASK T(n: number)\n {methods}\nFALLBACK\n PLAN T(30)\n Hide")
    assert (bot(), bot.failure) == ("Hide", reason)


def test_an_explanation_has_the_methods_that_were_chosen(soldier):
    bot = soldier(ENGAGE)
    bot(enemy_health=1)
    chosen = ["METHOD", "METHOD WHEN loaded", "METHOD WHEN foe.health <= 0"]
    assert [reason.line.code for reason in bot.agent.explain()] == [
        "PLAN Engage(enemy)",
        *chosen,
        "ACTION Load",
        "Reload",
    ]
