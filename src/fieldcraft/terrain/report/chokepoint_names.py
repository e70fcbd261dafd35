"""The order and the names under which chokepoints are reported, which the summary and the report share."""

from fieldcraft.terrain.chokepoints import Chokepoint


def rank_chokepoints(chokepoints: tuple[Chokepoint, ...]) -> tuple[Chokepoint, ...]:
    """The major chokepoints and then the others, each by falling importance."""
    return tuple(sorted(chokepoints, key=lambda gap: (not gap.is_major, -gap.importance)))


def chokepoint_name(index: int) -> str:
    """The name of one of the ranked chokepoints."""
    return f"C{index + 1}"
