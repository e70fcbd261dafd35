"""The interpreter. A game calls `reset_agent` once, `think` in each step, and `finish_action` in between."""

import math

from fieldcraft.brains.vm.evaluator import evaluate
from fieldcraft.brains.vm.format import ARRIVED, NONE, NOW, AgentMemory, AgentPool, Bytecode, ProgramHeader
from fieldcraft.brains.vm.node_kinds import ENTERING, FAILURE, RUNNING, SKIPPED, SUCCESS, NodeKind
from fieldcraft.brains.vm.nodes import composites, decorators, goals, leaves, plans, state_machines
from fieldcraft.brains.vm.nodes.control import TIME_TOLERANCE, Next
from fieldcraft.core.jit import kernel

_ALWAYS, _INTERRUPTS, _PLAN = range(3)  # a program's trees, in the order in which they run


@kernel
def memory_of(pool: AgentPool, row: int) -> AgentMemory:
    """A view of one agent's rows."""
    return AgentMemory(
        pool.agents[row], pool.values[row], pool.node_states[row], pool.channels[row], pool.fired
    )


@kernel
def reset_agent(bytecode: Bytecode, memory: AgentMemory, program: int, first_slot: int = 0) -> None:
    """Start an agent anew on a program. It keeps its random stream, serials and slots below `first_slot`."""
    agent = memory.agent[0]
    agent.program = program
    agent.plan_clock = agent.wake_at = 0.0
    agent.interrupted = False
    agent.status = RUNNING
    for slot in range(first_slot, len(memory.values)):
        memory.values[slot] = bytecode.defaults[program, slot]
    for state in memory.node_states:
        state.running = False
        state.deadline = -math.inf
        state.child = 0
    for channel in memory.channels:
        channel.node = channel.action = NONE


@kernel
def think(bytecode: Bytecode, memory: AgentMemory, now: float) -> None:
    """Run one step at the time `now`, on the senses that the game wrote. The result is in the channels."""
    agent = memory.agent[0]
    header = bytecode.headers[agent.program]
    if not agent.interrupted:
        agent.plan_clock += now - memory.values[NOW]
    memory.values[NOW] = agent.clock = now
    agent.wake_at = math.inf
    agent.interrupted = False
    _expire_messages(bytecode, header, memory)
    for channel in memory.channels:
        channel.bidder = NONE

    layer = _ALWAYS if header.always != NONE or header.interrupts != NONE else _PLAN
    while True:
        if layer > _PLAN:  # what is left is the ON_EXIT of each state that was halted
            root = state_machines.due_exit(bytecode.nodes, memory, header.exits)
            if root == NONE:
                break
        elif agent.interrupted:
            root = NONE
        else:
            root = header.plan if layer == _PLAN else header.always if layer == _ALWAYS else header.interrupts
        if root != NONE:
            if layer == _PLAN:
                agent.clock = agent.plan_clock
                memory.node_states[root].last_status = RUNNING
            status = _run_tree(bytecode, memory, root, header.stack)  # one call, because it is inlined
            agent.interrupted |= status == RUNNING and layer == _INTERRUPTS
        layer += 1
    has_run_plan = header.plan != NONE and not agent.interrupted
    agent.status = memory.node_states[header.plan].last_status if has_run_plan else RUNNING
    _award_channels(bytecode, memory)


@kernel
def finish_action(memory: AgentMemory, channel: int, is_ok: bool) -> None:
    """End the action on a channel. Its node returns that outcome when a step next reaches it."""
    memory.channels[channel].has_ended = True
    if memory.channels[channel].node != NONE:
        memory.node_states[memory.channels[channel].node].outcome = SUCCESS if is_ok else FAILURE


@kernel
def _run_tree(bytecode: Bytecode, memory: AgentMemory, root: int, stack: int) -> int:
    """Walk a tree without recursion, down into children and back up with their statuses. Gives the root's."""
    nodes = bytecode.nodes
    index, status = root, ENTERING
    while True:
        while status == ENTERING:
            index, status = _enter(bytecode, memory, index, stack)
        if status != SKIPPED:
            state = memory.node_states[index]
            memory.fired[nodes[index].counter] += int((status != FAILURE) & (not state.running))
            state.running = status == RUNNING
        if index == root:
            return status
        index, status = _resume(bytecode, memory, nodes[index].parent, index, status)


@kernel
def _enter(bytecode: Bytecode, memory: AgentMemory, index: int, stack: int) -> Next:
    """Evaluate a node's expression, and dispatch to its kind."""
    nodes = bytecode.nodes
    node, state = nodes[index], memory.node_states[index]
    kind = int(node.kind)
    if kind == NodeKind.ACTION and not leaves.prepare_action(node, memory, index):
        return index, int(state.outcome)  # its expression would overwrite the order on its channel
    code, agent = bytecode.code, memory.agent[0]
    value = evaluate(code, node.code_start, node.code_end, memory.values, stack, agent, bytecode.tactics)
    match kind:
        case NodeKind.ACTION:
            return leaves.enter_action(node, memory, index, value != 0)
        case NodeKind.CHECK:
            return leaves.enter_check(index, value != 0, FAILURE)
        case NodeKind.WAIT_UNTIL:
            return leaves.enter_check(index, value != 0, RUNNING)
        case NodeKind.WAIT:
            return leaves.enter_wait(memory, index, value)
        case NodeKind.RULE:
            return composites.enter_rule(index, value != 0)
        case NodeKind.RULES | NodeKind.GUARDS:
            return composites.enter_rules(state, index)
        case NodeKind.SEQUENCE | NodeKind.FALLBACK:
            return composites.enter_sequence(state, index, state.running)
        case NodeKind.REACTIVE_SEQUENCE | NodeKind.REACTIVE_FALLBACK:
            return composites.enter_sequence(state, index, False)
        case NodeKind.MEMORY_SEQUENCE:
            return composites.enter_sequence(state, index, True)
        case NodeKind.PARALLEL:
            return composites.enter_parallel(nodes, memory, index, value)
        case NodeKind.LOOP | NodeKind.INVERT | NodeKind.FORCE | NodeKind.TIMEOUT:
            return decorators.enter_decorator(memory, index, value)
        case NodeKind.REPEAT | NodeKind.RETRY:
            return decorators.enter_repeat(node, memory, index, value)
        case NodeKind.COOLDOWN | NodeKind.EVERY:
            return decorators.enter_cooldown(node, memory, index, value)
        case NodeKind.STATES:
            return state_machines.enter_machine(nodes, memory, index)
        case NodeKind.STATE:
            return state_machines.enter_state(nodes, memory, index, bytecode.headers[agent.program].exits)
        case NodeKind.GOTO:
            return state_machines.enter_goto(nodes, memory, index, value != 0)
        case NodeKind.GOALS | NodeKind.CHOOSE:
            return goals.enter_goals(memory, index, value)
        case NodeKind.GOAL:
            return goals.enter_goal(state, index, value)
        case NodeKind.WEIGHT:
            return goals.enter_weight(state, index, value)
        case NodeKind.AS_ROLE:
            return decorators.enter_role(index, value != 0)
        case NodeKind.ON_ENTER | NodeKind.ON_EXIT:
            return state_machines.enter_handler(state, index)
        case NodeKind.PLAN:
            return plans.enter_plan(bytecode.planner, agent, index)
    raise ValueError("The interpreter cannot enter this kind of node.")


@kernel
def _resume(bytecode: Bytecode, memory: AgentMemory, index: int, child: int, status: int) -> Next:
    """Dispatch to the kind of a node whose `child` has returned `status`."""
    nodes = bytecode.nodes
    node = nodes[index]
    match int(node.kind):
        case NodeKind.RULE | NodeKind.GOAL | NodeKind.WEIGHT | NodeKind.AS_ROLE | NodeKind.ON_ENTER:
            return index, status
        case NodeKind.RULES | NodeKind.GUARDS:
            return composites.resume_rules(nodes, memory, index, child, status)
        case (
            NodeKind.SEQUENCE
            | NodeKind.FALLBACK
            | NodeKind.REACTIVE_SEQUENCE
            | NodeKind.REACTIVE_FALLBACK
            | NodeKind.MEMORY_SEQUENCE
        ):
            return composites.resume_sequence(nodes, memory, index, child, status)
        case NodeKind.PARALLEL:
            return composites.resume_parallel(nodes, memory, index, child, status)
        case NodeKind.LOOP:
            return decorators.resume_loop(memory.node_states[index], index, status)
        case NodeKind.INVERT:
            return decorators.resume_with(index, status, FAILURE if status == SUCCESS else SUCCESS)
        case NodeKind.FORCE:
            return decorators.resume_with(index, status, int(node.forced_status))
        case NodeKind.TIMEOUT:
            return decorators.resume_timeout(nodes, memory, index, status)
        case NodeKind.REPEAT | NodeKind.RETRY:
            return decorators.resume_repeat(node, memory, index, status)
        case NodeKind.COOLDOWN | NodeKind.EVERY:
            return decorators.resume_cooldown(node, memory, index, status)
        case NodeKind.STATES:
            return state_machines.resume_machine(nodes, memory, index, child, status)
        case NodeKind.STATE:
            return state_machines.resume_state(nodes, memory, index, child, status)
        case NodeKind.GOALS | NodeKind.CHOOSE:
            return goals.resume_goals(nodes, memory, index, child, status)
        case NodeKind.ON_EXIT:
            return state_machines.resume_exit(node, memory, index)
        case NodeKind.PLAN:
            return plans.resume_plan(bytecode.planner, memory.agent[0], index, status)
    raise ValueError("The interpreter cannot resume this kind of node.")


@kernel
def _expire_messages(bytecode: Bytecode, header: ProgramHeader, memory: AgentMemory) -> None:
    """Empty the outboxes, and each inbox whose message has outlived its lifetime."""
    for index in range(header.first_mailbox, header.end_mailbox):
        box, values = bytecode.mailboxes[index], memory.values
        values[box.outbox + ARRIVED] = 0.0
        if box.lifetime + TIME_TOLERANCE < values[NOW] - values[box.inbox + ARRIVED] < math.inf:
            for slot in range(box.inbox, box.inbox + box.extent):
                values[slot] = bytecode.defaults[memory.agent[0].program, slot]


@kernel
def _award_channels(bytecode: Bytecode, memory: AgentMemory) -> None:
    """Give each channel to its bidder. Orders start and end only here, so two never share a channel."""
    memory.agent[0].changed = False
    for channel in memory.channels:
        node = (
            channel.bidder if channel.bidder != NONE and memory.node_states[channel.bidder].running else NONE
        )
        if node != channel.node or (node != NONE and memory.node_states[node].is_new):
            memory.agent[0].changed = True
            channel.node = node
            channel.action = NONE
            channel.has_ended = False
            if node != NONE:
                channel.action = bytecode.nodes[node].action
                channel.serial += 1
                memory.node_states[node].is_new = False
