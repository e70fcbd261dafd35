"""What passes between allies that run the same program: messages, and the keys that ranks are made from."""

from fieldcraft.brains.runtime.evaluation import distance, evaluate, is_known
from fieldcraft.brains.runtime.model import ARRIVED, ID, NOW, RECIPIENT, SELF, SENDER, Brains, Mailbox, Memory
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats


@kernel
def has_said(box: Mailbox, values: Floats) -> bool:
    return bool(values[box.outbox + ARRIVED] != 0)


@kernel
def deliver(box: Mailbox, sender: Floats, receiver: Memory, now: float) -> None:
    """Pass on what was said, if it is for this ally and better than what it has. `now` is by its clock."""
    values, said, held = receiver.values, box.outbox, box.inbox
    if is_known(sender, said + RECIPIENT) and sender[said + RECIPIENT + ID] != values[SELF + ID]:
        return
    is_fresh = is_known(values, held + SENDER) and now - values[held + ARRIVED] <= box.lifetime
    if box.prefers_nearest and is_fresh and sender[said + SENDER + ID] != values[held + SENDER + ID]:
        for part in range(ID):  # an inbox has no use for a recipient, so measure from there
            values[held + RECIPIENT + part] = sender[said + SENDER + part]
        if distance(values, SELF, held + RECIPIENT) > distance(values, SELF, held + SENDER):
            return
    for slot in range(SENDER, box.extent):
        values[held + slot] = sender[said + slot]
    values[held + ARRIVED], receiver.mind[0].wake_at = now, values[NOW]


@kernel
def measure_keys(brains: Brains, memory: Memory) -> None:
    """Evaluate what stands in each `rank(...)`, from the senses that the game has written."""
    header = brains.headers[memory.mind[0].program]
    for index in range(header.first_rank, header.end_rank):
        rank = brains.ranks[index]
        memory.values[rank.slot] = evaluate(
            brains.code, rank.code_start, rank.code_end, memory.values, header.stack, memory.mind[0]
        )


@kernel
def outranks(ally: Floats, me: Floats, slot: int) -> bool:
    """The lower key goes first, and then the lower id."""
    return bool(ally[slot] < me[slot] or (ally[slot] == me[slot] and ally[SELF + ID] < me[SELF + ID]))
