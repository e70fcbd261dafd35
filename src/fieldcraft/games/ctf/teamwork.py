"""Ranks and messages. They reach every living ally, however far away."""

from fieldcraft.brains.runtime.model import NOW
from fieldcraft.brains.runtime.teams import deliver, has_said, measure_keys, outranks
from fieldcraft.brains.runtime.thinking import memory_of
from fieldcraft.core.jit import kernel
from fieldcraft.games.ctf.state import Fighter, World


@kernel
def needs_ranking(world: World, team: int) -> bool:
    """Whether a team uses ranks, and its keys have not yet been measured in this tick."""
    header = world.brains.headers[team]
    return header.first_rank < header.end_rank and world.teams[team].ranked_until <= world.progress[0].tick


@kernel
def take_ranks(world: World, me: Fighter, is_measuring: bool) -> None:
    header, team, values = world.brains.headers[me.team], world.teams[me.team], world.minds.values
    if is_measuring:
        team.ranked_until = world.progress[0].tick + 1
        for index in range(team.first, team.end):
            measure_keys(world.brains, memory_of(world.minds, index))
    for rank in range(header.first_rank, header.end_rank):
        slot, ahead = world.brains.ranks[rank].slot, 0
        for index in range(team.first, team.end):
            ahead += int(world.bots[index].alive and outranks(values[index], values[me.index], slot))
        values[me.index, slot + 1] = ahead


@kernel
def pass_messages(world: World, now: float) -> None:
    """Once all have decided, so that what is said in one tick is heard in the next."""
    for number in range(2):
        header, team = world.brains.headers[number], world.teams[number]
        for mailbox in range(header.first_mailbox, header.end_mailbox):
            box = world.brains.mailboxes[mailbox]
            for speaker in range(team.first, team.end):
                said = world.minds.values[speaker]
                for ally in range(team.first, team.end if said[NOW] == now and has_said(box, said) else 0):
                    if ally != speaker and world.bots[ally].alive:
                        deliver(box, said, memory_of(world.minds, ally), now)
