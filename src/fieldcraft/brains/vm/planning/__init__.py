"""The planners behind a PLAN node: goal-oriented action planning (GOAP) and hierarchical task networks (HTN).

The interpreter reaches all of it through one callback, `execution.run_planner`. So it is compiled only when a
bot has a PLAN.

A planner imagines a state by writing it into the agent's own values, where every expression and function
works on it as usual. It puts the real values back before it returns.
"""
