#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Agents of one brain that share ranks, messages, team variables, roles and a memory of enemies. Each
    /// has a row, and a new agent takes the first that is free.
    /// </summary>
    internal sealed class Team
    {
        public readonly Brain Brain;
        public readonly CompiledProgram Program;
        public readonly TacticalFunctions? Tactics; // null if the brain needs no map
        public readonly long[] Fired; // how often each line has fired, in all its agents together

        private readonly List<AgentMemory> members = new(); // by row
        private int rowCount;
        private int joined; // how many agents it has ever had
        private bool areRanksStale; // a step has ranked only the agent that took it

        public Team(Brain brain, TacticalMap? map, Recorder? recorder)
        {
            recorder?.RequireRoomFor(brain, map);
            Brain = brain;
            Program = brain.Program;
            Map = map;
            Recorder = recorder;
            Fired = new long[Program.CountedLines.Length];
            if (Program.Planning.Planners.Length > 0)
                _ = Program.Planning.Workspace; // so that no step has to make it
            if (Program.Tactics is not TacticalRules rules)
                return;
            if (map == null)
            {
                throw new FieldcraftException(
                    $"The brain '{brain.Name}' needs a tactical map. Give one from TacticalMap.Load.");
            }
            Tactics = TacticalFunctions.Of(map);
            Memory = rules.Remembers ? new TeamMemory(map, rules) : null;
        }

        public TacticalMap? Map { get; }

        public Recorder? Recorder { get; }

        public TeamMemory? Memory { get; private set; }

        public IReadOnlyList<AgentMemory> Members => members;

        /// <summary>Makes a new agent, which carries on from a saved state if there is one.</summary>
        public AgentMemory Spawn(long seed, SavedAgent? saved)
        {
            AgentMemory agent = Join(seed);
            if (saved != null)
                Restore(agent, saved);
            Recorder?.Spawn(agent, seed, saved);
            return agent;
        }

        public void Leave(AgentMemory agent)
        {
            SettleRanks();
            Memory?.NoteLoss(agent);
            int index = members.IndexOf(agent);
            Before(index).NextAlly = agent.NextAlly;
            members.RemoveAt(index);
            CountRoles();
        }

        /// <summary>
        /// Gives an agent a saved state. What it shares with its team is restored for the whole team.
        /// </summary>
        public void Restore(AgentMemory agent, SavedAgent saved)
        {
            SettleRanks();
            agent.CopyFrom(saved.Agent);
            Memory = saved.TeamMemory ?? Memory;
            foreach (AgentMemory member in members)
            {
                member.JoinedAt = (Memory?.Clock ?? 0) - member.Now;
                foreach (Field variable in Program.TeamVariables)
                    Copy(variable, agent, member);
            }
            NoteRoles(agent);
            CountRoles();
        }

        /// <summary>
        /// Call this before an agent's senses are written, since a rank's key reads the ranks before that.
        /// </summary>
        public void BeginStep(AgentMemory agent)
        {
            if (areRanksStale && Program.HasNestedRanks)
                WriteRanks(agent);
        }

        /// <summary>One step of one agent: it is ranked, it thinks, and its allies are told.</summary>
        public void Step(AgentMemory agent, double dt)
        {
            CompiledProgram program = Program;
            if (program.Ranks.Length > 0)
                MeasureRanks(agent);
            Interpreter.Think(agent, agent.Now + dt);
            foreach (Field variable in program.TeamVariables)
                Share(agent, variable);
            if (program.RoleNodes.Length > 0)
                AnnounceRoles(agent);
            foreach (Mailbox mailbox in program.Mailboxes)
                Messages.Broadcast(agent, mailbox);
        }

        /// <summary>
        /// Ranks every agent as of the team's last step. The ranks of those that did not take it are seldom
        /// read, so this waits until an explanation needs them, or until the team is about to change.
        /// </summary>
        public void SettleRanks()
        {
            if (areRanksStale)
                members.ForEach(WriteRanks);
            areRanksStale = false;
        }

        private static void Copy(Field variable, AgentMemory source, AgentMemory target) =>
            Array.Copy(source.Values, variable.Slot, target.Values, variable.Slot, variable.Type.Size);

        private static void Share(AgentMemory agent, Field variable)
        {
            ref double isWritten = ref agent.Values[variable.End];
            if (isWritten == 0)
                return;
            isWritten = 0;
            for (AgentMemory ally = agent.NextAlly; ally != agent; ally = ally.NextAlly)
                Copy(variable, agent, ally);
        }

        /// <summary>
        /// A rank is the number of allies that come before an agent, by key, then id, and then row.
        /// </summary>
        private static void WriteRanks(AgentMemory agent)
        {
            foreach (Rank rank in agent.Program.Ranks)
            {
                double own = agent.Values[rank.Slot + RankSlot.Key];
                int count = 0;
                for (AgentMemory ally = agent.NextAlly; ally != agent; ally = ally.NextAlly)
                {
                    double key = ally.Values[rank.Slot + RankSlot.Key];
                    bool counts = rank.IsCount ? key != 0
                        : key != own ? key < own
                        : ally.Id != agent.Id ? ally.Id < agent.Id
                        : ally.Row < agent.Row;
                    count += counts ? 1 : 0;
                }
                agent.Values[rank.Slot + RankSlot.Result] = count;
            }
        }

        /// <summary>An agent holds a role while any of that role's nodes is running.</summary>
        private static void NoteRoles(AgentMemory agent)
        {
            foreach (RoleNode node in agent.Program.RoleNodes)
                agent.Values[node.Role + RoleSlot.Holds] = 0;
            foreach (RoleNode node in agent.Program.RoleNodes)
            {
                if (node.IsRunning(agent))
                    agent.Values[node.Role + RoleSlot.Holds] = 1;
            }
        }

        /// <summary>Allies are told at once, so that the next to think cannot take the same role.</summary>
        private static void AnnounceRoles(AgentMemory agent)
        {
            NoteRoles(agent);
            foreach (RoleNode node in agent.Program.RoleNodes)
            {
                double holds = agent.Values[node.Role + RoleSlot.Holds];
                double change = holds - agent.Values[node.Role + RoleSlot.Announced];
                agent.Values[node.Role + RoleSlot.Announced] = holds;
                for (AgentMemory ally = agent.NextAlly; change != 0 && ally != agent; ally = ally.NextAlly)
                    ally.Values[node.Role + RoleSlot.Holders] += change;
            }
        }

        /// <summary>A new agent takes the team variables of the last ally.</summary>
        private AgentMemory Join(long seed)
        {
            SettleRanks();
            var agent = new AgentMemory(this)
            {
                Random = RandomStream.ForAgent(seed, joined++),
                JoinedAt = Memory?.Clock ?? 0,
            };
            while (agent.Row < members.Count && members[agent.Row].Row == agent.Row)
                agent.Row++;
            rowCount = Math.Max(rowCount, agent.Row + 1);
            agent.Values[Slot.SelfId] = FreeId(agent.Row);
            if (members.Count > 0)
            {
                foreach (Field variable in Program.TeamVariables)
                    Copy(variable, members[^1], agent);
                AgentMemory before = Before(agent.Row);
                (agent.NextAlly, before.NextAlly) = (before.NextAlly, agent);
            }
            members.Insert(agent.Row, agent);
            Tactics?.Queries.Reserve(members.Count);
            CountRoles();
            return agent;
        }

        private void MeasureRanks(AgentMemory agent)
        {
            foreach (Rank rank in Program.Ranks)
                agent.Values[rank.Slot + RankSlot.Key] = agent.Evaluate(rank.Key);
            WriteRanks(agent);
            areRanksStale = true;
        }

        private void CountRoles()
        {
            foreach (RoleNode node in Program.RoleNodes)
            {
                double holders = members.Sum(member => member.Values[node.Role + RoleSlot.Holds]);
                foreach (AgentMemory member in members)
                {
                    double holds = member.Values[node.Role + RoleSlot.Holds];
                    member.Values[node.Role + RoleSlot.Holders] = holders - holds;
                    member.Values[node.Role + RoleSlot.Announced] = holds;
                }
            }
        }

        /// <summary>The member that comes before an index of the list, in the ring.</summary>
        private AgentMemory Before(int index) => members[(index + members.Count - 1) % members.Count];

        /// <summary>An agent's id is its row, unless an ally has that id already.</summary>
        private double FreeId(int row) =>
            members.Exists(member => member.Id == row)
                ? Math.Max(members.Max(member => member.Id), rowCount) + 1 + row
                : row;
    }
}
