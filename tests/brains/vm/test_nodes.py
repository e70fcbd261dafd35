from textwrap import indent

import pytest


def test_the_first_rule_that_holds_wins_and_with_none_the_plan_is_kept(driver):
    bot = driver("IF a THEN Hide\nIF b THEN Eat")
    assert [bot(), bot(b=True), bot(a=True), bot(a=False, b=False), bot.done()] == [
        "",
        "Eat",
        "Hide",
        "Hide",
        "",
    ]


def test_a_rule_whose_target_is_missing_does_not_fire(driver):
    bot = driver("IF true THEN Follow player\nELSE Eat")
    assert [bot(), bot(player=(1, 1)), bot(player=None)] == ["Eat", "Follow", "Eat"]


def test_rules_of_which_none_holds_are_passed_over(driver):
    assert driver("SEQUENCE\n  IF a THEN Hide\n  Eat")() == "Eat"
    assert driver("FALLBACK\n  IF a THEN Hide\n  Eat")() == "Eat"


def test_a_guard_that_turns_false_interrupts_its_action(driver):
    bot = driver("REACTIVE SEQUENCE\n  CHECK a\n  Eat")
    assert [bot(a=True), bot(a=False)] == ["Eat", ""]
    assert [order.action for order in bot.orders.ended] == ["Eat"]


def test_two_actions_never_run_at_once_under_a_reactive_node(driver):
    bot = driver("REACTIVE FALLBACK\n  IF a THEN Fire\n  Eat")
    assert [bot(), bot(a=True)] == ["Eat", "Fire"]
    assert [[order.action for order in orders] for orders in (bot.orders.ended, bot.orders.started)] == [
        ["Eat"],
        ["Fire"],
    ]
    assert (bot(), bot.orders.ended, bot.orders.started) == ("Fire", (), ())


def test_a_sequence_inside_a_parallel_keeps_its_place(driver):
    bot = driver("PARALLEL\n  SEQUENCE\n    Eat\n    Hide\n    Look\n  Fire")
    assert [bot(), bot.done(), bot(), bot.done(channel="weapon"), bot.done()] == [
        *("Eat Fire", "Hide Fire", "Hide Fire", "Hide", "Look")
    ]


def test_states_that_loop_on_entry_take_one_transition_a_step(driver):
    bot = driver(
        "STATES\n  STATE A\n    Eat\n    IF true THEN GOTO B\n  STATE B\n    Hide\n    IF true THEN GOTO A"
    )
    assert [bot() for _ in range(4)] == ["Hide", "Eat", "Hide", "Eat"]
    bot = driver("STATES\n  STATE A\n    GOTO B\n  STATE B\n    ON DONE GOTO C\n  STATE C\n    GOTO A")
    assert [bot() or bot.agent.active[0] for _ in range(4)] == ["B", "C", "A", "B"]


def test_any_goes_first_and_never_enters_the_state_again(driver):
    bot = driver(
        """
        STATES
          ANY IF a THEN GOTO C
          STATE A
            Eat
            IF b THEN GOTO B
          STATE B
          STATE C
            Hide
            Look
        """
    )
    assert [bot(), bot(a=True, b=True), bot.done(), bot()] == ["Eat", "Hide", "Look", "Look"]


def test_a_state_knows_its_time_and_how_its_behaviour_ended(driver):
    bot = driver(
        """
        STATES
          STATE Try
            Eat
            ON SUCCESS GOTO Won
            ON FAILURE GOTO Lost
          STATE Won
            Look
            IF stateTime >= 1s THEN GOTO Try
          STATE Lost
            Hide
        """
    )
    assert [bot(), bot.done(), bot(0.5), bot(0.5), bot.done(ok=False), bot.done()] == [
        *("Eat", "Look", "Look", "Eat", "Hide", "Hide")
    ]


def test_an_inner_machine_can_leave_for_an_outer_state_and_starts_over_on_return(driver):
    bot = driver(
        """
        STATES
          STATE Work
            STATES
              STATE First
                Eat
                ON DONE GOTO Second
              STATE Second
                Look
                IF a THEN GOTO Rest
          STATE Rest
            Hide
            ON DONE GOTO Work
        """
    )
    assert [bot(), bot.done(), bot.agent.active] == ["Eat", "Look", ("Work", "Second")]
    assert [bot(a=True), bot.done()] == ["Hide", "Eat"]


def test_a_set_that_opens_a_state_follows_its_value_and_keeps_the_last_known(driver):
    bot = driver("VAR seen: point\nSTATES\n  STATE Watch\n    SET seen = position(player)\n    Eat")
    assert [bot(player=place) and bot.agent.variables["seen"] for place in (None, (1, 2), (5, 6), None)] == [
        *(None, (1, 2), (5, 6), (5, 6))
    ]


GOALS = "\n  GOAL Low = 1 - health\n    Hide\n  GOAL High = health\n    Eat\n    Look"


def test_a_goal_stands_until_it_ends_and_the_earlier_wins_a_tie(driver):
    bot = driver("GOALS" + GOALS)
    assert [bot(), bot(health=0.5), bot.done(), bot.done()] == ["Eat", "Eat", "Look", "Hide"]


def test_goals_on_a_timer_reconsider_and_do_not_restart_the_winner(driver):
    bot = driver("GOALS EVERY 1s" + GOALS)
    assert [bot(), bot.done(), bot(1), bot.orders.started] == ["Eat", "Look", "Look", ()]
    assert [bot(0.5, health=0), bot(0.5), bot(1, health=1)] == ["Look", "Hide", "Eat"]


def test_a_goal_that_is_ruled_out_or_fails_at_once_gives_way(driver):
    bot = driver(
        """
        GOALS EVERY 0s
          GOAL A = 3 WHEN a
            Hide
          GOAL B = 2
            Follow player
          GOAL C = -1
            Eat
        """
    )
    assert [bot(), bot(), bot.orders.started, bot(player=(0, 0)), bot(a=True)] == [
        "Eat",
        "Eat",
        (),
        "Follow",
        "Hide",
    ]


def test_an_interrupt_suspends_the_plan_and_its_timers(driver):
    bot = driver("INTERRUPT WHILE a\n  Hide\nEat\nTIMEOUT 2s Look")
    assert [bot(), bot.done(), bot(1, a=True), bot(60), bot(a=False), bot(0.9), bot(0.2)] == [
        *("Eat", "Look", "Hide", "Hide", "Look", "Look", "Eat")
    ]


def test_what_ended_just_as_an_interrupt_began_is_not_done_again(driver):
    bot = driver("INTERRUPT WHILE a\n  Hide\nEat\nLook")
    assert [bot(), bot.done(a=True), bot(a=False)] == ["Eat", "Hide", "Look"]


def test_always_runs_beside_the_plan_only_while_it_holds_and_has_first_call_on_a_channel(driver):
    bot = driver("ALWAYS\n  IF a THEN Fire\n  IF b THEN Hide\nPARALLEL\n  Eat\n  Reload")
    assert [bot(), bot(a=True), bot(b=True), bot(a=False, b=False)] == [
        "Eat Reload",
        "Eat Fire",
        "Hide Fire",
        "Eat Reload",
    ]


def test_every_counts_from_the_start_and_cooldown_from_the_end(driver):
    for word, expected in (("EVERY", "Eat"), ("COOLDOWN", "")):
        bot = driver(f"{word} 3s Eat")
        assert [bot(), bot(2), bot.done(), bot(1), bot(2)] == ["Eat", "Eat", "", expected, "Eat"]


def test_ten_tenths_make_a_second(driver):
    bot = driver("WAIT 1000ms\nEat")
    assert [bot() for _ in range(11)] == [""] * 10 + ["Eat"]


def test_each_use_of_a_named_tree_has_its_own_place(driver):
    bot = driver("DO Meal\nHide\nDO Meal\nTREE Meal\n  Eat\n  Look")
    assert [bot(), bot.agent.active, *(bot.done() for _ in range(4))] == [
        "Eat",
        ("Meal",),
        "Look",
        "Hide",
        "Eat",
        "Look",
    ]


@pytest.mark.parametrize(
    "text", ["REPEAT REPEAT RETRY CHECK false", "REPEAT 1e18 TIMES WAIT 0", "REPEAT 0 TIMES Eat"]
)
def test_no_loop_hangs(driver, text):
    assert driver(text)() == ""


def test_nested_machines_that_start_themselves_over_do_not_double_the_work(driver):
    text = "SET n = n + 1"
    for _ in range(12):
        text = "STATES\n  STATE A\n" + indent(f"{text}\nIF true THEN GOTO A", "    ")
    bot = driver(f"VAR n: number\n{text}")
    bot()
    assert bot.agent.variables == {"n": 1}
    bot()
    assert bot.agent.variables == {"n": 1 + 12}  # once more for each machine


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("IF a THEN GOTO B; ELSE GOTO C", "B"),
        ("IF b THEN GOTO B; ELSE GOTO C", "C"),
        ("IF a THEN GOTO B; IF b THEN Eat; ELSE GOTO C", "B"),
        ("IF a THEN Eat; ELSE IF true THEN GOTO C", "A"),
        ("Eat; IF b THEN GOTO B; ELSE IF a THEN GOTO C", "C"),
        ("IF a THEN Eat; ELSE Hide; IF a THEN GOTO B", "B"),
    ],
)
def test_an_else_in_a_state_gives_way_to_the_rules_above_it(driver, rules, expected):
    body = indent(rules.replace("; ", "\n"), "    ")
    bot = driver(f"STATES\n  STATE A\n{body}\n  STATE B\n    WAIT\n  STATE C\n    WAIT")
    bot(a=True)
    assert bot.agent.active == (expected,)


def test_of_two_anys_that_hold_the_first_keeps_the_machine(driver):
    bot = driver("STATES\n ANY IF a THEN GOTO A\n ANY IF b THEN GOTO B\n STATE B\n  Eat\n STATE A\n  Hide")
    assert [bot(a=True, b=True), bot(), bot(), bot(a=False)] == ["Hide", "Hide", "Hide", "Eat"]
