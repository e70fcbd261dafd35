"""The graph of shortest paths: jutting corners, linked where a taut string could run between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.tables import Ints, Table
from fieldcraft.terrain.mesh import TOLERANCE, Corner, Mesh, fan
from fieldcraft.terrain.sight import Eye, look, new_eye, stand

# Open ground full of pillars has links in proportion to the square of its corners. Past this budget, a
# corner's links are looked for whenever a search reaches it.
_LINKS_PER_CORNER, _LINKS_ANYWAY = 48, 2_000_000


class Links(NamedTuple):
    first: Ints  # corner c is linked to others[first[c]:first[c + 1]], if `first` is that long
    others: NDArray[np.int32]


def link_corners(mesh: Mesh) -> Links:
    count = len(mesh.corners)
    links = Links(
        np.zeros(count + 1, np.int64), np.empty(_LINKS_PER_CORNER * count + _LINKS_ANYWAY, np.int32)
    )
    done = _link_corners(mesh, new_eye(mesh), links)
    return Links(links.first[: done + 1], links.others[: links.first[done]].copy())


def link_guests(mesh: Mesh, eye: Eye, guests: Table[Corner]) -> list[Ints | None]:
    """For each corner that is no part of the mesh, those of the mesh that it links to; None in a wall."""
    counts = (_link_guest(mesh, eye, guests, index) for index in range(len(guests)))
    return [None if count < 0 else np.unique(eye.corners[:count]) for count in counts]


@kernel
def is_tangent(corner: Corner, x: float, y: float) -> bool:
    """Whether the line to (x, y) has both of the corner's walls on one side."""
    back = corner.back_x * (y - corner.y) - corner.back_y * (x - corner.x)
    on = corner.on_x * (y - corner.y) - corner.on_y * (x - corner.x)
    return (min(back, on) >= -TOLERANCE) | (max(back, on) <= TOLERANCE)


@kernel
def find_links(mesh: Mesh, eye: Eye, standing: int, corner: Corner) -> int:
    """Leave in `eye.corners` those that `corner` is linked to. Returns how many."""
    seen, _ = look(mesh, eye, standing, corner.x, corner.y)
    count = 0
    for place in range(seen):
        other = mesh.corners[eye.corners[place]]
        eye.corners[count] = eye.corners[place]
        count += int(
            other.juts & is_tangent(corner, other.x, other.y) & is_tangent(other, corner.x, corner.y)
        )
    return count


@entry_point
def _link_corners(mesh: Mesh, eye: Eye, links: Links) -> int:
    """Returns how many corners there was room for."""
    for index in range(len(mesh.corners)):
        corner, used = mesh.corners[index], links.first[index]
        count = find_links(mesh, eye, fan(mesh, corner, eye.triangles), corner) if corner.juts else 0
        if used + count > len(links.others):
            return index
        for place in range(count):
            if eye.corners[place] != index:
                links.others[used] = eye.corners[place]
                used += 1
        links.first[index + 1] = used
    return len(mesh.corners)


@entry_point
def _link_guest(mesh: Mesh, eye: Eye, guests: Table[Corner], index: int) -> int:
    standing = stand(mesh, eye, guests[index].x, guests[index].y)
    return find_links(mesh, eye, standing, guests[index]) if standing > 0 else -1
