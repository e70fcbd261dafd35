"""Step a match of the space game, and commentate on it."""

import fieldcraft as fc

BOTS = ["admiral", "dragon", "fsm"]

for tick in fc.simulate(BOTS, seed=1, settings={"team_size": 3, "duration": 60}):
    flying = [BOTS[team] for team in tick.states["team"]]
    for event in tick.events:
        if event.kind == "capture":
            print(f"{tick.game_seconds:5.1f} s  {flying[event.bot]} takes point {event.detail}")
        elif event.kind == "death" and event.detail == "enemy_fire":
            print(f"{tick.game_seconds:5.1f} s  {flying[event.other]} shoots down {flying[event.bot]}")
    if tick.result:
        for name, team in zip(BOTS, tick.result.teams, strict=True):
            print(f"{name}: {team['kills']} kills, {team['deaths']} deaths, {team['points']} points")
