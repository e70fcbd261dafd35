"""Find a level's chokepoints, and what closing each would do to one journey."""

import shapely

import fieldcraft as fc

terrain = fc.analyze("keep", radius=0.4)
navigator = terrain.navigator()
start, goal = (15, 30), (65, 16)
print(f"{len(terrain.regions)} regions; the journey is {navigator.path(start, goal).length:.1f} long")

for gap in terrain.chokepoints:
    door = shapely.LineString(gap.ends)
    navigator.block(door)
    path = navigator.path(start, goal)
    navigator.unblock(door)
    x, y = gap.position
    print(
        f"without the gap of {gap.width:4.1f} at {x:4.1f}, {y:4.1f}:",
        f"{path.length:.1f}" if path else "no way",
    )
