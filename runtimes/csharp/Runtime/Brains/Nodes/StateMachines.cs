#nullable enable
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>Where a machine is in this step. Saved agents hold these numbers.</summary>
    internal enum MachinePhase : byte
    {
        Staying,
        Leaving, // a GOTO has been taken, and control is on its way up to the machine
        Changed,
    }

    /// <summary>
    /// STATES tests its ANY transitions and runs its current state. A new state runs in the same step. A
    /// machine changes state at most once in a step, so it cannot hang. It always runs.
    /// </summary>
    internal sealed class MachineNode : Node
    {
        private readonly GotoNode[] transitions;

        public MachineNode(NodeRow row, Node[] children) : base(row, children) =>
            transitions = children.OfType<GotoNode>().ToArray();

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState machine = ref agent.Nodes[Index];
            if (!machine.IsRunning)
            {
                machine.Child = Children[transitions.Length].Index;
                machine.LastTransition = 0;
                machine.EnteredAt = agent.Clock;
            }
            machine.Phase = MachinePhase.Staying;
            agent.Values[Row.StateTimeSlot] = agent.Clock - machine.EnteredAt;
            GotoNode.AnyHolds(transitions, agent);
            do
            {
                if (machine.Phase == MachinePhase.Leaving)
                    ChangeState(agent, ref machine);
                agent.Program.Nodes[machine.Child].Run(agent);
            }
            while (machine.Phase == MachinePhase.Leaving);
            return Status.Running;
        }

        private void ChangeState(AgentMemory agent, ref NodeState machine)
        {
            HaltChildren(agent);
            machine.Phase = MachinePhase.Changed;
            machine.Child = agent.Program.Nodes[machine.LastTransition].Row.Destination;
            machine.EnteredAt = agent.Clock;
            machine.LastStateTime = agent.Values[Row.StateTimeSlot];
            agent.Values[Row.StateTimeSlot] = 0;
        }
    }

    /// <summary>
    /// A STATE runs its behaviour, and then tests its transitions. If none holds, a behaviour that has ended
    /// starts again. Before the state starts, the ON EXIT of every state that has been left is run. It always
    /// runs.
    /// </summary>
    internal sealed class StateNode : Node
    {
        private readonly Node behaviour;
        private readonly GotoNode[] transitions;
        private readonly EnterNode? onEnter;
        private readonly ExitNode? onExit;

        public StateNode(NodeRow row, Node[] children) : base(row, children)
        {
            behaviour = children[0];
            transitions = children.Skip(1).OfType<GotoNode>().ToArray();
            onEnter = children.OfType<EnterNode>().FirstOrDefault();
            onExit = children.OfType<ExitNode>().FirstOrDefault();
        }

        public bool HasTransitions => transitions.Length > 0;

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            while (!state.IsRunning && ExitNode.NextDue(agent) is ExitNode exit)
                exit.Run(agent);
            if (onEnter != null && (!state.IsRunning || onEnter.IsRunning(agent)))
                onEnter.Run(agent);

            // A behaviour that has ended does not run again while the transition that it led to is waiting.
            bool isWaiting = state.IsRunning && state.IsDeferred && state.Outcome != Status.Running;
            bool beganEarlier = isWaiting || behaviour.IsRunning(agent);
            if (!isWaiting)
                RunBehaviour(agent, ref state);
            state.IsDeferred = GotoNode.AnyHolds(transitions, agent);
            if (!state.IsDeferred && beganEarlier && state.Outcome != Status.Running)
            {
                RunBehaviour(agent, ref state);
                state.IsDeferred = GotoNode.AnyHolds(transitions, agent);
            }
            return Status.Running;
        }

        private void RunBehaviour(AgentMemory agent, ref NodeState state)
        {
            state.Outcome = behaviour.Run(agent);
            if (onExit != null)
                agent.Nodes[onExit.Index].ArmedAt = agent.Clock;
        }
    }

    /// <summary>
    /// GOTO asks the machine of its destination to change to that state. It fails if it does not hold, and
    /// runs if it is taken. An ANY that leads to the current state is skipped, and so outranks those below
    /// it. If it must wait for the next step, a state's own transition is skipped, and any other runs.
    /// </summary>
    internal sealed class GotoNode : Node
    {
        public GotoNode(NodeRow row, Node[] children) : base(row, children) { }

        /// <summary>Runs transitions in order, up to the first that holds.</summary>
        public static bool AnyHolds(GotoNode[] transitions, AgentMemory agent)
        {
            foreach (GotoNode transition in transitions)
            {
                if (transition.Run(agent) != Status.Failure)
                    return true;
            }
            return false;
        }

        /// <summary>The machine whose state it changes.</summary>
        public Node MachineIn(CompiledProgram program) => program.Nodes[Row.Destination].Parent!;

        protected override Status Tick(AgentMemory agent)
        {
            bool holds = agent.Holds(Expression);
            if (Row.Trigger != Status.None)
            {
                Status outcome = agent.Nodes[Parent!.Index].Outcome;
                holds = Row.Trigger == Status.Running ? outcome != Status.Running : outcome == Row.Trigger;
            }
            if (!holds)
                return Status.Failure;

            Node owner = MachineIn(agent.Program);
            ref NodeState machine = ref agent.Nodes[owner.Index];
            bool isCurrent = Row.Destination == machine.Child;
            if (Parent == owner && isCurrent)
                return Status.Skipped;
            // A machine that has just started may not enter its first state again until the next step.
            // Otherwise each level of nested machines could double the work of a step.
            if (machine.Phase == MachinePhase.Staying && (machine.IsRunning || !isCurrent))
            {
                machine.Phase = MachinePhase.Leaving;
                machine.LastTransition = Index;
                return Status.Running;
            }
            return Parent is StateNode && PositionInParent > 0 ? Status.Skipped : Status.Running;
        }
    }

    /// <summary>ON ENTER runs its child once, beside the behaviour of a state that has started.</summary>
    internal sealed class EnterNode : Decorator
    {
        public EnterNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent) => Child.Run(agent);
    }

    /// <summary>
    /// ON EXIT runs its child once, after its state has been left. Nothing under it takes time.
    /// </summary>
    internal sealed class ExitNode : Decorator
    {
        public ExitNode(NodeRow row, Node[] children) : base(row, children) { }

        /// <summary>
        /// The first ON EXIT whose state has been left since it last ran. Inner states come first.
        /// </summary>
        public static ExitNode? NextDue(AgentMemory agent)
        {
            foreach (ExitNode exit in agent.Program.Exits)
            {
                if (agent.Nodes[exit.Index].ArmedAt > double.NegativeInfinity
                    && !exit.Parent!.IsRunning(agent))
                {
                    return exit;
                }
            }
            return null;
        }

        protected override Status Tick(AgentMemory agent)
        {
            agent.Nodes[Index].ArmedAt = double.NegativeInfinity;
            Child.Run(agent);
            return Status.Success;
        }
    }
}
