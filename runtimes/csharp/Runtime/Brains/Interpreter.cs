#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// One step of one agent, on the senses that are in its values. The result is in its channels.
    /// </summary>
    internal static class Interpreter
    {
        public static void Think(AgentMemory agent, double now)
        {
            CompiledProgram program = agent.Program;
            if (!agent.IsInterrupted)
                agent.PlanClock += now - agent.Now;
            agent.Values[Slot.Now] = now;
            foreach (Mailbox mailbox in program.Mailboxes)
                Messages.Expire(agent, mailbox);
            foreach (ref ChannelState channel in agent.Channels.AsSpan())
                channel.Bidder = Slot.None;

            agent.Clock = now;
            program.Always?.Run(agent);
            agent.IsInterrupted = program.Interrupts?.Run(agent) == Status.Running;
            agent.PlanStatus = Status.Running;
            if (program.Plan != null && !agent.IsInterrupted)
                RunPlan(agent, program.Plan);
            while (ExitNode.NextDue(agent) is ExitNode exit)
                exit.Run(agent);
            AwardChannels(agent);
        }

        private static void RunPlan(AgentMemory agent, Node loop)
        {
            ref NodeState state = ref agent.Nodes[loop.Index];
            agent.Clock = agent.PlanClock;
            state.LastStatus = Status.Running;
            loop.Run(agent);
            agent.PlanStatus = state.LastStatus;
        }

        /// <summary>
        /// Gives each channel to its bidder. Orders start and end only here, so two never share a channel.
        /// </summary>
        private static void AwardChannels(AgentMemory agent)
        {
            foreach (ref ChannelState channel in agent.Channels.AsSpan())
            {
                int bidder = channel.Bidder;
                if (bidder == Slot.None || !agent.Nodes[bidder].IsRunning)
                {
                    channel.Node = Slot.None;
                }
                else if (bidder != channel.Node || agent.Nodes[bidder].IsNew)
                {
                    channel.Node = bidder;
                    channel.Serial++;
                    agent.Nodes[bidder].IsNew = false;
                }
            }
        }
    }
}
