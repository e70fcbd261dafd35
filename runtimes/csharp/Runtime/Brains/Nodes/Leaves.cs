#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>
    /// An action. Its expression writes the order, and is false if the target is missing, which fails. It
    /// bids for its channel, and runs until the game reports its outcome. While an earlier bidder is running,
    /// it waits.
    /// </summary>
    internal sealed class ActionNode : Node
    {
        public readonly GameAction Action;
        private readonly int channel;

        public ActionNode(NodeRow row, Node[] children, GameAction action) : base(row, children)
        {
            Action = action;
            channel = action.Channel;
        }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            if (!state.IsRunning)
            {
                state.Outcome = Status.Running;
                state.IsNew = true;
            }
            ref int bidder = ref agent.Channels[channel].Bidder;
            bool hasRival = bidder != Slot.None && bidder != Index && agent.Nodes[bidder].IsRunning;
            if (state.Outcome != Status.Running || hasRival)
                return state.Outcome; // its expression would overwrite the order on its channel
            bool hasTarget = agent.Holds(Expression);
            bidder = hasTarget ? Index : Slot.None;
            return hasTarget ? Status.Running : Status.Failure;
        }
    }

    /// <summary>
    /// CHECK and WAIT UNTIL succeed if their condition holds. Otherwise the first fails, and the second runs.
    /// SET, FORGET and SAY are checks whose expressions store values.
    /// </summary>
    internal sealed class CheckNode : Node
    {
        private readonly Status otherwise;

        public CheckNode(NodeRow row, Node[] children) : base(row, children) =>
            otherwise = row.Kind == NodeKind.Check ? Status.Failure : Status.Running;

        protected override Status Tick(AgentMemory agent) =>
            agent.Holds(Expression) ? Status.Success : otherwise;
    }

    /// <summary>WAIT runs for so many seconds, as they stand when it starts, and then succeeds.</summary>
    internal sealed class WaitNode : Node
    {
        public WaitNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            double seconds = agent.Evaluate(Expression);
            if (!state.IsRunning)
                state.Deadline = agent.Clock + seconds;
            return agent.IsDue(state.Deadline) ? Status.Success : Status.Running;
        }
    }
}
