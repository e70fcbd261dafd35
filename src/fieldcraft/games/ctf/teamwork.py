"""Ranks and messages. They reach every living ally, however far away."""

from fieldcraft.brains.vm.format import NOW
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.brains.vm.teams import broadcast, measure_rank_keys, rank_one
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.ctf.state import Fighter, World


@kernel
def needs_ranking(world: World, team: int) -> bool:
    """Whether a team uses ranks, and its keys have not yet been measured in this tick."""
    header = world.bytecode.headers[team]
    return header.first_rank < header.end_rank and world.teams[team].ranked_until <= world.progress[0].tick


@kernel
def take_ranks(world: World, me: Fighter, is_measuring: bool) -> None:
    team = world.teams[me.team]
    if is_measuring:
        team.ranked_until = world.progress[0].tick + 1
        for index in range(team.first, team.end):
            measure_rank_keys(world.bytecode, memory_of(world.pool, index))
    rank_one(world.bytecode, world.pool, me.index, team.first, team.end, _is_alive, world.bots)


@kernel
def _is_alive(bots: Table[Fighter], index: int) -> bool:
    return bots[index].alive


@kernel
def pass_messages(world: World, now: float) -> None:
    """Call it once all bots have decided, so that what is said in one tick is heard in the next."""
    for number in range(2):
        header, team = world.bytecode.headers[number], world.teams[number]
        for speaker in range(team.first, team.end if header.first_mailbox < header.end_mailbox else 0):
            if world.pool.values[speaker, NOW] == now:  # it has thought in this tick
                broadcast(world.bytecode, world.pool, speaker, range(team.first, team.end), now)
