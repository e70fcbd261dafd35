#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Fieldcraft.Brains
{
    /// <summary>What one agent runs on one channel.</summary>
    internal struct ChannelState
    {
        public int Node; // the action that is running, or none
        public int Bidder; // the action that asks for the channel in this step, or none
        public int Serial; // how many actions have started on the channel
    }

    /// <summary>All that one agent remembers. The nodes are shared, and keep their state here.</summary>
    internal sealed class AgentMemory
    {
        /// <summary>
        /// Seconds within which a deadline is due. Ten steps of 0.1 do not quite add up to 1.
        /// </summary>
        public const double TimeTolerance = 1e-9;

        public readonly CompiledProgram Program;
        public readonly Team Team;
        public readonly double[] Values;
        public readonly NodeState[] Nodes;
        public readonly ChannelState[] Channels;

        public RandomStream Random;
        public double Clock; // the time that timers read: PlanClock inside the plan, and Now outside it
        public double PlanClock; // stands still while the plan is interrupted
        public bool IsInterrupted; // an INTERRUPT ran in the last step
        public Status PlanStatus = Status.Running; // how the plan ended in the last step
        public int Row; // in its team
        public AgentMemory NextAlly; // in a ring of its team, by row; itself if it is alone
        public Agent? Owner; // through which the game holds it
        public double JoinedAt; // the team's clock when the agent's own was 0

        /// <summary>The memory of a new agent, which has not joined the team yet.</summary>
        public AgentMemory(Team team)
        {
            Program = team.Program;
            Team = team;
            NextAlly = this;
            Values = (double[])Program.Defaults.Clone();
            Nodes = new NodeState[Program.Nodes.Length];
            Channels = new ChannelState[Program.Vocabulary.Channels.Length];
            Array.Fill(Nodes, new NodeState { Time = double.NegativeInfinity });
            Array.Fill(Channels, new ChannelState { Node = Slot.None, Bidder = Slot.None });
        }

        public double Now => Values[Slot.Now];

        public double Id => Values[Slot.SelfId];

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public double Evaluate(in Expression expression) =>
            expression.OnlySlot != Slot.None ? Values[expression.OnlySlot]
            : expression.Start == expression.End ? 1
            : Evaluator.Evaluate(this, expression, Program.Stack, ref Random);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool Holds(in Expression expression) => Evaluate(expression) != 0;

        /// <summary>The action that is running on a channel, or null.</summary>
        public ActionNode? RunningOn(int channel) =>
            Channels[channel].Node == Slot.None ? null : (ActionNode)Program.Nodes[Channels[channel].Node];

        /// <summary>Whether the agent's clock has reached a deadline.</summary>
        public bool IsDue(double deadline) => deadline - Clock <= TimeTolerance;

        /// <summary>
        /// Takes on all that is saved of another agent. The running orders will start again.
        /// </summary>
        public void CopyFrom(AgentMemory other)
        {
            other.Values.CopyTo(Values, 0);
            other.Nodes.CopyTo(Nodes, 0);
            Random = other.Random;
            PlanClock = other.PlanClock;
            IsInterrupted = other.IsInterrupted;
            PlanStatus = Status.Running;
            foreach (ref ChannelState channel in Channels.AsSpan())
                channel.Node = Slot.None;
        }
    }
}
