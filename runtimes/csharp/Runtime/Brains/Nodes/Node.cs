#nullable enable
using System.Runtime.CompilerServices;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A node of a brain. All agents share it, and each has a <see cref="NodeState"/> for it. Halting a node
    /// only clears <see cref="NodeState.IsRunning"/>, so a node sets up its state when it is ticked while not
    /// running.
    /// </summary>
    internal abstract class Node
    {
        public readonly NodeRow Row;
        public readonly int Index;
        public readonly Node[] Children;
        protected readonly Expression Expression;
        private readonly int counter;

        protected Node(NodeRow row, Node[] children)
        {
            Row = row;
            Index = row.Index;
            Children = children;
            Expression = row.Expression;
            counter = row.Counter;
            for (int position = 0; position < children.Length; position++)
            {
                children[position].Parent = this;
                children[position].PositionInParent = position;
            }
        }

        public NodeKind Kind => Row.Kind;

        public Node? Parent { get; private set; }

        public int PositionInParent { get; private set; }

        /// <summary>Ticks the node, and notes its status.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Status Run(AgentMemory agent) => Conclude(agent, Tick(agent));

        /// <summary>
        /// Runs the only child of a rule or goal that has been chosen already, and notes its status.
        /// </summary>
        public Status RunChosen(AgentMemory agent) => Conclude(agent, Children[0].Run(agent));

        public bool IsRunning(AgentMemory agent) => agent.Nodes[Index].IsRunning;

        /// <summary>Stops the node and its descendants, if it is running.</summary>
        public void Halt(AgentMemory agent)
        {
            if (!IsRunning(agent))
                return;
            agent.Nodes[Index].IsRunning = false;
            HaltChildren(agent);
        }

        /// <summary>
        /// Records a child, or null for none, as the running one, and halts the child that ran before.
        /// </summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void SwitchTo(AgentMemory agent, Node? child)
        {
            ref NodeState state = ref agent.Nodes[Index];
            int index = child?.Index ?? 0;
            if (state.Child != index && state.Child != 0)
                agent.Program.Nodes[state.Child].Halt(agent);
            state.Child = index;
        }

        /// <summary>Does the node's work for one step.</summary>
        protected abstract Status Tick(AgentMemory agent);

        protected void HaltChildren(AgentMemory agent)
        {
            foreach (Node child in Children)
                child.Halt(agent);
        }

        /// <summary>A line fires when its node starts, unless that fails at once.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Status Conclude(AgentMemory agent, Status status)
        {
            if (status == Status.Skipped)
                return status;
            ref NodeState state = ref agent.Nodes[Index];
            if (status != Status.Failure && !state.IsRunning && counter != Slot.None)
                agent.Team.Fired[counter]++;
            state.IsRunning = status == Status.Running;
            return status;
        }
    }
}
