#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A node with one child. A child that ends is started again within the same step only if it began in an
    /// earlier one. So there is no idle step between two actions, and no loop can hang.
    /// </summary>
    internal abstract class Decorator : Node
    {
        protected readonly Node Child;

        protected Decorator(NodeRow row, Node[] children) : base(row, children) => Child = children[0];

        /// <summary>
        /// Evaluates the expression and, as the node starts, keeps that as both a limit and a deadline. No
        /// kind needs both, but saved agents hold them.
        /// </summary>
        protected ref NodeState Enter(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            double value = agent.Evaluate(Expression);
            if (!state.IsRunning)
            {
                state.Repeats = 0;
                state.Limit = value;
                state.Deadline = agent.Clock + value;
            }
            return ref state;
        }
    }

    /// <summary>LOOP starts its child again whenever that ends, and so always runs.</summary>
    internal sealed class LoopNode : Decorator
    {
        public LoopNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref Enter(agent);
            for (int runs = Child.IsRunning(agent) ? 2 : 1; runs > 0; runs--)
            {
                Status status = Child.Run(agent);
                if (status == Status.Running)
                    break;
                state.LastStatus = status;
            }
            return Status.Running;
        }
    }

    /// <summary>INVERT and FORCE change the status of a child that has ended.</summary>
    internal sealed class StatusNode : Decorator
    {
        public StatusNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            Enter(agent);
            Status status = Child.Run(agent);
            if (status == Status.Running)
                return status;
            if (Kind == NodeKind.Force)
                return Row.ForcedStatus;
            return status == Status.Success ? Status.Failure : Status.Success;
        }
    }

    /// <summary>TIMEOUT halts a child that is still running after so many seconds, and fails.</summary>
    internal sealed class TimeoutNode : Decorator
    {
        public TimeoutNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref Enter(agent);
            Status status = Child.Run(agent);
            if (status != Status.Running || !agent.IsDue(state.Deadline))
                return status;
            Child.Halt(agent);
            return Status.Failure;
        }
    }

    /// <summary>
    /// REPEAT runs its child again while that succeeds, and RETRY while it fails, up to so many times. With a
    /// limit under 1 the child never runs: REPEAT succeeds, and RETRY fails.
    /// </summary>
    internal sealed class RepeatNode : Decorator
    {
        public RepeatNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref Enter(agent);
            Status goesOn = Kind == NodeKind.Repeat ? Status.Success : Status.Failure;
            if (!state.IsRunning && state.Limit < 1)
                return goesOn;
            for (int runs = Child.IsRunning(agent) ? 2 : 1; runs > 0; runs--)
            {
                Status status = Child.Run(agent);
                if (status != goesOn)
                    return status;
                state.Repeats++;
                if (state.Repeats + 1.0 > state.Limit)
                    return status;
            }
            return Status.Running;
        }
    }

    /// <summary>
    /// COOLDOWN blocks its child for so many seconds after that last ran, and fails meanwhile. EVERY blocks
    /// it after it started, and is idle meanwhile. A child that fails in the step in which it starts is not
    /// blocked.
    /// </summary>
    internal sealed class CooldownNode : Decorator
    {
        public CooldownNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            double seconds = agent.Evaluate(Expression);
            bool isCooldown = Kind == NodeKind.Cooldown;
            if (!state.IsRunning && !agent.IsDue(state.Deadline))
                return isCooldown ? Status.Failure : Row.IdleStatus;
            state.Period = seconds;
            bool wasRunning = Child.IsRunning(agent);
            Status status = Child.Run(agent);
            if (wasRunning ? isCooldown : status != Status.Failure)
                state.Deadline = agent.Clock + seconds;
            return status;
        }
    }

    /// <summary>
    /// AS runs its child as the holder of a role. Its expression takes the role, and it fails if that is not
    /// free. The agent keeps the role while this node, or another of the same role, is running.
    /// </summary>
    internal sealed class RoleNode : Decorator
    {
        public RoleNode(NodeRow row, Node[] children) : base(row, children) { }

        /// <summary>The role's first slot.</summary>
        public int Role => Row.Role;

        protected override Status Tick(AgentMemory agent) =>
            agent.Holds(Expression) ? Child.Run(agent) : Status.Failure;
    }
}
