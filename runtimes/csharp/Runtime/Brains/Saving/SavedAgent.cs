#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A saved state that has been read into a memory of its own, so that a damaged one changes no agent. The
    /// nodes trust their state, so each link and status is checked here.
    /// </summary>
    internal sealed class SavedAgent
    {
        private const long CountLimit = 1L << 31;
        private const long DrawLimit = 1L << 62;
        private const int MarkLimit = 128;

        private readonly CompiledProgram program;

        public SavedAgent(Team team, string text)
        {
            program = team.Program;
            Agent = new AgentMemory(team);
            JsonPart state = JsonPart.Parse(text, "state");
            Json = state.Raw;
            if (state["format"].Number > StateWriter.Format)
                throw new FieldcraftException(
                    "This state has a newer format than this runtime reads. Upgrade Fieldcraft.");
            state["format"].Require(state["format"].Number == StateWriter.Format);
            ReadClocks(state);
            ReadDice(state["dice"]);
            bool hasVariables = ReadVariables(program.Variables, state["variables"]);
            ReadMessages(state["messages"]);
            HasPlans = state["plan"].Text == program.Fingerprint;
            IsComplete = HasPlans && hasVariables;
            if (HasPlans)
            {
                ReadNodes(state["nodes"]);
                ReadSlots(state);
            }
            if (team.Memory is TeamMemory memory && !state["team"].IsNull)
                TeamMemory = SavedTeamMemory.Read(state["team"], memory.Map, program.Tactics!);
        }

        public AgentMemory Agent { get; }

        public TeamMemory? TeamMemory { get; }

        /// <summary>The state as it was parsed.</summary>
        public object? Json { get; }

        /// <summary>
        /// Whether it is from a brain with the same nodes. If not, only variables and messages are kept.
        /// </summary>
        public bool HasPlans { get; }

        /// <summary>Whether it also had every variable.</summary>
        public bool IsComplete { get; }

        private static double[] Numbers(JsonPart[] items) => Array.ConvertAll(items, item => item.Number);

        private void ReadClocks(JsonPart state)
        {
            Agent.Values[Slot.Now] = state["time"].Finite;
            Agent.Values[Slot.SelfId] = state["id"].Finite;
            Agent.PlanClock = state["plan_time"].Finite;
            Agent.IsInterrupted = state["interrupted"].Flag;
        }

        private void ReadDice(JsonPart dice)
        {
            JsonPart[] parts = dice.Tuple(2);
            dice.Require(long.TryParse(
                parts[0].Text, NumberStyles.None, CultureInfo.InvariantCulture, out Agent.Random.Key));
            Agent.Random.Draws = parts[1].Whole(DrawLimit);
        }

        /// <summary>Returns whether every variable was there, with the right type.</summary>
        private bool ReadVariables(Field[] variables, JsonPart saved) =>
            variables.Count(variable => ReadVariable(variable, saved[variable.Name])) == variables.Length;

        private bool ReadVariable(Field variable, JsonPart saved)
        {
            double[]? slots = (variable.Type.Kind, saved.Raw) switch
            {
                (ValueKind.Number, _) when saved.NumberOrNull is double number => new[] { number },
                (ValueKind.Fact, bool holds) => new[] { Evaluator.Truth(holds) },
                (ValueKind.Label, string label) when variable.Type.Labels.Contains(label) =>
                    new double[] { Array.IndexOf(variable.Type.Labels, label) },
                (ValueKind.Point or ValueKind.Entity, List<object?>) => Numbers(saved.Tuple(Place.Size)),
                _ => null,
            };
            slots?.CopyTo(Agent.Values, variable.Slot);
            return slots != null;
        }

        private void ReadMessages(JsonPart saved)
        {
            foreach (Mailbox box in program.Mailboxes)
            {
                if (saved[box.Name] is { IsNull: false } heard && ReadVariables(box.Parts, heard["parts"]))
                    Agent.Values[box.Inbox + MailboxSlot.Arrived] = heard["arrived"].Number;
            }
        }

        private void ReadNodes(JsonPart saved)
        {
            var byName = new Dictionary<string, Node>();
            foreach (Node node in program.Nodes)
                byName[node.Row.SavedName] = node;
            Node? Named(JsonPart name) =>
                name.IsNull ? null : byName.GetValueOrDefault(name.Text) ?? throw name.Damaged();

            foreach (string name in saved.Keys)
            {
                JsonPart storage = saved[name];
                Node node = byName.GetValueOrDefault(name) ?? throw storage.Damaged();
                Node? child = Named(storage["child"]);
                Node? cause = Named(storage["cause"]);
                ref NodeState state = ref Agent.Nodes[node.Index];
                state = new NodeState
                {
                    Time = storage["time"].Number,
                    Amount = storage["amount"].Number,
                    Count = (int)storage["count"].Whole(CountLimit),
                    Other = (int)storage["failures"].Whole(CountLimit),
                    Mark = (byte)storage["mark"].Whole(MarkLimit),
                    IsRunning = storage["running"].Flag,
                    IsFinished = storage["finished"].Flag,
                    Child = child?.Index ?? 0,
                };
                storage.Require(IsSound(node, state, child, cause));
                state.Other = cause?.Index ?? state.Other;
                JsonPart[] scratch = storage["scratch"].Tuple(node.Row.ScratchEnd - node.Row.ScratchStart);
                Numbers(scratch).CopyTo(Agent.Values, node.Row.ScratchStart);
                storage.Require(node is not PlanNode plan || SavedPlan.IsSound(plan, Agent));
            }
        }

        private static bool IsSound(Node node, in NodeState state, Node? child, Node? cause)
        {
            if (child == null ? state.IsRunning && node is MachineNode or GoalsNode : child.Parent != node)
                return false;
            if (node is MachineNode)
                return child is null or StateNode && cause is null or GotoNode && state.Other == 0;
            bool hasOutcome = state.Count is >= (int)Status.Running and <= (int)Status.Failure
                || !state.IsRunning;
            return cause == null && node switch
            {
                ActionNode => hasOutcome,
                StateNode each => hasOutcome && (each.HasTransitions || !state.IsDeferred),
                ExitNode => !state.IsRunning && state.Other == 0,
                _ => true,
            };
        }

        /// <summary>
        /// An answer that does not suit its query or the map any more is dropped by the next search.
        /// </summary>
        private void ReadSlots(JsonPart state)
        {
            foreach (var (rank, key) in program.Ranks.Zip(state["rank_keys"].Items, ValueTuple.Create))
                Agent.Values[rank.Slot + RankSlot.Key] = key.Number;
            foreach (var (query, slots) in program.Queries.Zip(state["queries"].Items, ValueTuple.Create))
            {
                ReadPlace(slots, query.Slot, QuerySlot.SavedSize);
                _ = slots.Items[QuerySlot.Searches].Whole(CountLimit);
            }
            if (program.Claim != Slot.None && !state["claim"].IsNull)
                ReadPlace(state["claim"], program.Claim, ClaimSlot.Size);
        }

        /// <summary>Reads a run of slots that starts with a place.</summary>
        private void ReadPlace(JsonPart saved, int slot, int size)
        {
            Numbers(saved.Tuple(size)).CopyTo(Agent.Values, slot);
            saved.Require(!Place.IsKnown(Agent.Values, slot) || Place.OnFloor(Agent.Values, slot).IsFinite);
        }
    }
}
