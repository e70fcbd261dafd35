#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A sequence goes on while its children succeed, and a fallback while they fail. Either returns the
    /// status of the last child that it ran. The reactive kinds start from the first child in every step, and
    /// the others from the running child. A MEMORY SEQUENCE also keeps its place after a failure or a halt.
    /// </summary>
    internal sealed class SequenceNode : Node
    {
        private readonly Status goesOn;
        private readonly bool isReactive;
        private readonly bool hasMemory;

        public SequenceNode(NodeRow row, Node[] children) : base(row, children)
        {
            goesOn = row.Kind is NodeKind.Fallback or NodeKind.ReactiveFallback
                ? Status.Failure
                : Status.Success;
            isReactive = row.Kind is NodeKind.ReactiveSequence or NodeKind.ReactiveFallback;
            hasMemory = row.Kind is NodeKind.MemorySequence;
        }

        protected override Status Tick(AgentMemory agent)
        {
            Node[] children = Children;
            for (int position = isReactive ? 0 : ResumesAt(agent); position < children.Length; position++)
            {
                Node child = children[position];
                Status status = child.Run(agent);
                if (status != goesOn)
                {
                    SwitchTo(agent, status == Status.Running || hasMemory ? child : null);
                    return status;
                }
            }
            SwitchTo(agent, null);
            return goesOn;
        }

        private int ResumesAt(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            return state.Child != 0 && (state.IsRunning || hasMemory)
                ? agent.Program.Nodes[state.Child].PositionInParent
                : 0;
        }
    }

    /// <summary>
    /// PARALLEL runs each child that has not ended. It succeeds once so many have succeeded, or fails once
    /// that cannot happen, and halts the rest.
    /// </summary>
    internal sealed class ParallelNode : Node
    {
        public ParallelNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            double needed = agent.Evaluate(Expression);
            if (!state.IsRunning)
            {
                state.Needed = needed;
                state.Successes = 0;
                state.Failures = 0;
                foreach (Node child in Children)
                    agent.Nodes[child.Index].IsFinished = false;
            }
            foreach (Node child in Children)
            {
                if (agent.Nodes[child.Index].IsFinished)
                    continue;
                Status status = child.Run(agent);
                agent.Nodes[child.Index].IsFinished = status != Status.Running;
                state.Successes += status == Status.Success ? 1 : 0;
                state.Failures += status == Status.Failure ? 1 : 0;
                bool hasEnough = state.Successes >= state.Needed;
                if (hasEnough || Children.Length - state.Failures < state.Needed)
                {
                    HaltChildren(agent);
                    return hasEnough ? Status.Success : Status.Failure;
                }
            }
            return Status.Running;
        }
    }
}
