#nullable enable
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// An agent's memory as the JSON that docs/interpreter.md specifies. Names let it outlast edits to the
    /// bot.
    /// </summary>
    internal static class StateWriter
    {
        public const int Format = 1;

        public static string Write(AgentMemory agent) =>
            JsonWriter.Write(Describe(agent), quotesInfinity: true);

        private static JsonMembers Describe(AgentMemory agent)
        {
            CompiledProgram program = agent.Program;
            double[] values = agent.Values;
            // As text, since JavaScript would round it.
            string key = agent.Random.Key.ToString(CultureInfo.InvariantCulture);
            var state = new JsonMembers
            {
                ["format"] = Format,
                ["plan"] = program.Fingerprint,
                ["time"] = agent.Now,
                ["plan_time"] = agent.PlanClock,
                ["interrupted"] = agent.IsInterrupted,
                ["id"] = agent.Id,
                ["dice"] = new object[] { key, agent.Random.Draws },
                ["variables"] = Describe(program.Variables, values),
                ["messages"] = DescribeMessages(agent),
                ["nodes"] = DescribeNodes(agent),
                ["rank_keys"] = program.Ranks.Select(rank => values[rank.Slot + RankSlot.Key]),
            };
            if (program.Queries.Length > 0)
                state["queries"] =
                    program.Queries.Select(query => values[query.Slot..(query.Slot + QuerySlot.SavedSize)]);
            if (program.Claim != Slot.None)
                state["claim"] = values[program.Claim..(program.Claim + ClaimSlot.Size)];
            if (agent.Team.Memory is TeamMemory memory)
                state["team"] = SavedTeamMemory.Describe(memory);
            return state;
        }

        private static JsonMembers Describe(IEnumerable<Field> variables, double[] values)
        {
            var saved = new JsonMembers();
            foreach (Field variable in variables)
                saved[variable.Name] = variable.Type.IsPlace
                    ? values[variable.Slot..variable.End]
                    : variable.Type.Read(values, variable.Slot);
            return saved;
        }

        private static JsonMembers DescribeMessages(AgentMemory agent)
        {
            var saved = new JsonMembers();
            foreach (Mailbox box in agent.Program.Mailboxes)
            {
                saved[box.Name] = new JsonMembers
                {
                    ["arrived"] = agent.Values[box.Inbox + MailboxSlot.Arrived],
                    ["parts"] = Describe(box.Parts, agent.Values),
                };
            }
            return saved;
        }

        /// <summary>
        /// The storage of each node that differs from a new agent's, so that no kind needs code of its own.
        /// </summary>
        private static JsonMembers DescribeNodes(AgentMemory agent)
        {
            string? NameOf(int index) => index == 0 ? null : agent.Program.Nodes[index].Row.SavedName;

            var saved = new JsonMembers();
            foreach (Node node in agent.Program.Nodes)
            {
                NodeState state = agent.Nodes[node.Index];
                double[] scratch = agent.Values[node.Row.ScratchStart..node.Row.ScratchEnd];
                bool hasRun = state.IsRunning || state.IsFinished || state.Child != 0
                    || state.Time > double.NegativeInfinity;
                if (!hasRun && scratch.All(value => value == 0))
                    continue;
                var storage = new JsonMembers
                {
                    ["time"] = state.Time,
                    ["amount"] = state.Amount,
                    ["count"] = state.Count,
                    ["running"] = state.IsRunning,
                    ["finished"] = state.IsFinished,
                    ["mark"] = state.Mark,
                    ["failures"] = node is MachineNode ? 0 : state.Other,
                    ["child"] = NameOf(state.Child),
                    ["cause"] = node is MachineNode ? NameOf(state.LastTransition) : null,
                };
                if (scratch.Length > 0)
                    storage["scratch"] = scratch;
                saved[node.Row.SavedName] = storage;
            }
            return saved;
        }
    }
}
