#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Fieldcraft.Brains;

namespace Fieldcraft
{
    /// <summary>How an agent's plan ended in its last step. A plan that ends starts again.</summary>
    public enum PlanStatus
    {
        /// <summary>It has not ended.</summary>
        Running,

        /// <summary>It succeeded.</summary>
        Success,

        /// <summary>It failed.</summary>
        Failure,
    }

    /// <summary>
    /// One running instance of a brain, with its own memory. Make one with <see cref="Brain.Spawn"/>.
    /// </summary>
    /// <remarks>
    /// A sense keeps its value until it is set again, and one that the bot does not use need not be set.
    /// Setting senses, stepping and reading orders allocate nothing. Only one thread at a time may use the
    /// agents of one team.
    /// </remarks>
    public sealed class Agent
    {
        private readonly SenseBuffer senses;
        private readonly OrderBook orders;
        private AgentMemory memory;

        internal Agent(AgentMemory memory)
        {
            this.memory = memory;
            memory.Owner = this;
            senses = new SenseBuffer(memory.Program);
            orders = new OrderBook(memory.Program.Vocabulary);
        }

        /// <summary>The brain that it runs.</summary>
        public Brain Brain => Team.Brain;

        /// <summary>Whether <see cref="Remove"/> has been called.</summary>
        public bool IsRemoved { get; private set; }

        /// <summary>How its plan ended in the last step.</summary>
        public PlanStatus Status => Living.PlanStatus switch
        {
            Brains.Status.Success => PlanStatus.Success,
            Brains.Status.Failure => PlanStatus.Failure,
            _ => PlanStatus.Running,
        };

        /// <summary>
        /// The names of the states, goals, trees, actions and roles that it is in, outermost first.
        /// </summary>
        public IReadOnlyList<string> Active => Explanation.ActiveNames(Living).ToArray();

        /// <summary>The names of the roles that it holds.</summary>
        public IReadOnlyList<string> Roles => Living.Program.RoleNodes
            .GroupBy(node => node.Role)
            .Where(nodes => nodes.Any(node => node.IsRunning(memory)))
            .Select(nodes => nodes.Last().Row.Name)
            .ToArray();

        /// <summary>
        /// Each VAR by name: a double, a bool, a label, a <see cref="Position"/>, or null for a missing
        /// place.
        /// </summary>
        public IReadOnlyDictionary<string, object?> Variables
        {
            get
            {
                var variables = new Dictionary<string, object?>();
                foreach (Field variable in Living.Program.Variables)
                    variables[variable.Name] = variable.Type.Read(memory.Values, variable.Slot);
                return variables;
            }
        }

        /// <summary>
        /// What each PLAN that the last step reached is doing and why, or why it has no plan.
        /// </summary>
        public IReadOnlyList<Plan> Plans =>
            Living.Program.Nodes.Select(node => PlanReader.Read(node, memory)).OfType<Plan>().ToArray();

        /// <summary>
        /// How often each of the brain's <see cref="Brain.Lines"/> has fired, in all its team together.
        /// </summary>
        public IReadOnlyList<long> Fired => Team.Fired.ToArray();

        internal Team Team => memory.Team;

        private AgentMemory Living =>
            IsRemoved ? throw new FieldcraftException("This agent has been removed. Spawn another.") : memory;

        /// <summary>Sets a number. It may be infinite, but not NaN.</summary>
        public void Set(NumberSense sense, double number) =>
            senses.SetNumber(senses.Resolve(sense.Handle, ValueKind.Number), number);

        /// <summary>Sets a fact.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void Set(FactSense sense, bool holds) =>
            senses.SetFact(senses.Resolve(sense.Handle, ValueKind.Fact), holds);

        /// <summary>Sets a label by its name.</summary>
        public void Set(LabelSense sense, string label) =>
            senses.SetLabel(senses.Resolve(sense.Handle, ValueKind.Label), label);

        /// <summary>Sets a label by its index in its group.</summary>
        public void Set(LabelSense sense, int label) =>
            senses.SetLabel(senses.Resolve(sense.Handle, ValueKind.Label), label);

        /// <summary>Sets a label from the enum of its group.</summary>
        public void Set<TLabel>(LabelSense<TLabel> sense, TLabel label) where TLabel : unmanaged, Enum
        {
            // A cast would box.
            ReadOnlySpan<byte> bytes = MemoryMarshal.AsBytes(MemoryMarshal.CreateReadOnlySpan(ref label, 1));
            if (bytes.Length != sizeof(int))
                throw new FieldcraftException($"The enum {typeof(TLabel).Name} must be an enum of int.");
            senses.SetLabel(senses.Resolve(sense.Handle, ValueKind.Label), MemoryMarshal.Read<int>(bytes));
        }

        /// <summary>Sets a point on the floor.</summary>
        public void Set(PointSense sense, double x, double y) => Set(sense, new Position(x, y));

        /// <summary>Sets a point. It is missing if the position is null or not finite.</summary>
        public void Set(PointSense sense, Position? position) =>
            senses.SetPlace(senses.Resolve(sense.Handle, ValueKind.Point).Slot, position);

        /// <summary>Sets an entity on the floor, which has no id.</summary>
        public void Set(EntitySense sense, double x, double y) => Set(sense, new Position(x, y));

        /// <summary>
        /// Sets an entity. It is missing if the position is null or not finite, and its fields then count as
        /// 0.
        /// </summary>
        /// <param name="sense">Its handle.</param>
        /// <param name="position">Where it is.</param>
        /// <param name="id">
        /// From 0 up to 2^53. Without one, the sense always stands for the same entity.
        /// </param>
        public void Set(EntitySense sense, Position? position, long? id = null)
        {
            int slot = senses.Resolve(sense.Handle, ValueKind.Entity).Slot;
            senses.SetId(slot, id);
            senses.SetPlace(slot, position);
        }

        /// <summary>
        /// Sets the agent's own position. A vocabulary of two dimensions ignores <paramref name="z"/>.
        /// </summary>
        public void SetPosition(double x, double y, double z = 0) =>
            senses.SetPlace(Slot.Self, new Position(x, y, z));

        /// <summary>
        /// Sets the agent's own id, from 0 up to 2^53. Without one, it is the agent's index among its allies.
        /// </summary>
        public void SetId(long id) => senses.SetId(Slot.Self, id);

        /// <summary>
        /// Sets the direction in which the agent faces, for <c>belief</c> with a field of view.
        /// </summary>
        public void SetHeading(double x, double y) => senses.SetHeading(new MapPoint(x, y));

        /// <summary>Sets the enemies that the agent has in view, for its team's memory of them.</summary>
        public void SetSightings(ReadOnlySpan<Sighting> enemies) => senses.SetSightings(enemies);

        /// <summary>Thinks once, and returns the orders that are running.</summary>
        /// <param name="dt">The game seconds since its last step.</param>
        /// <param name="entities">
        /// Positions by id, for entities that a variable holds and no sense shows.
        /// </param>
        /// <exception cref="FieldcraftException">
        /// A sense that the bot uses was never set, or an argument is infinite.
        /// </exception>
        public Orders Step(double dt, IReadOnlyDictionary<long, Position>? entities = null)
        {
            AgentMemory agent = Living;
            Team team = agent.Team;
            if (!(dt >= 0 && dt < double.PositiveInfinity))
                throw InvalidTime(dt);
            team.BeginStep(agent);
            senses.WriteTo(agent);
            team.Recorder?.BeginStep(agent, dt, senses, entities);
            if (team.Memory != null)
                Observe(team.Memory, team.Program.Tactics!, dt);
            if (team.Program.EntityVariables.Length > 0)
                senses.FollowEntities(agent, entities);
            team.Step(agent, dt);
            team.Recorder?.EndStep(agent);
            orders.Update(agent);
            return new Orders(orders, OrderBook.Selection.Running);
        }

        /// <summary>
        /// Reports that an order has succeeded or failed. An order that has ended already is ignored.
        /// </summary>
        public void Done(Order order, bool ok = true)
        {
            if (order.Book != orders)
                throw new FieldcraftException("Done takes one of the orders that this agent's Step gave.");
            ChannelState channel = memory.Channels[order.ChannelIndex];
            if (IsRemoved || channel.Node == Slot.None || channel.Serial != order.Serial)
                return;
            memory.Nodes[channel.Node].Outcome = ok ? Brains.Status.Success : Brains.Status.Failure;
            Team.Recorder?.Done(memory, order.Channel, ok);
        }

        /// <summary>
        /// Takes the agent out of its team for good, and returns the orders that this ends.
        /// </summary>
        public Orders Remove()
        {
            if (!IsRemoved)
            {
                Team.Recorder?.Remove(memory);
                Team.Leave(memory);
            }
            IsRemoved = true;
            orders.Close();
            return new Orders(orders, OrderBook.Selection.Ended);
        }

        /// <summary>The lines behind its orders, outermost first, with the values that they read.</summary>
        public IReadOnlyList<Reason> Explain() => Explanation.Of(Living);

        /// <summary>
        /// The agent's whole memory as JSON, which every runtime can restore. Its senses are not included.
        /// </summary>
        public string Save() => StateWriter.Write(Living);

        /// <summary>
        /// Carries on from a saved state. What the agent shares with its team is restored for the whole team.
        /// The next step reports the running orders as started again.
        /// </summary>
        /// <returns>
        /// False if the bot has changed since, so that the agent could keep only a part of the state.
        /// </returns>
        /// <exception cref="FieldcraftException">
        /// The state is damaged. The agent is then left as it was.
        /// </exception>
        public bool Restore(string state)
        {
            var saved = new SavedAgent(Living.Team, state ?? throw new ArgumentNullException(nameof(state)));
            Team.Restore(memory, saved);
            Team.Recorder?.Restore(memory, saved);
            return saved.IsComplete;
        }

        /// <summary>
        /// Gives another brain of the same vocabulary to the agent and all its allies, by way of their saved
        /// states. They keep their senses, and their variables and messages by name. The next step of each
        /// ends its running orders, and starts whichever then run.
        /// </summary>
        /// <param name="brain">The new brain.</param>
        /// <param name="tacticalMap">The level, if the team has none yet, or is to have another.</param>
        /// <param name="recorder">
        /// A recording has one brain, so the team's ends here. Give another to go on.
        /// </param>
        /// <returns>
        /// Whether the plans were kept, as they are if only comments and the values of PARAMs have changed.
        /// </returns>
        /// <exception cref="FieldcraftException">
        /// The brain does not suit. The team is then left as it was.
        /// </exception>
        public bool ReplaceBrain(Brain brain, TacticalMap? tacticalMap = null, Recorder? recorder = null)
        {
            Team old = Living.Team;
            _ = brain ?? throw new ArgumentNullException(nameof(brain));
            if (!brain.Program.Vocabulary.IsLike(old.Program.Vocabulary))
            {
                throw new FieldcraftException(
                    $"The brain '{brain.Name}' has other senses or actions. Spawn agents from saved states.");
            }
            var team = new Team(brain, tacticalMap ?? old.Map, recorder);
            var moves = old.Members
                .Select(member => (From: member, State: new SavedAgent(team, StateWriter.Write(member))))
                .ToArray();
            foreach ((AgentMemory from, SavedAgent state) in moves)
            {
                old.Recorder?.Remove(from);
                from.Owner!.MoveTo(team.Spawn(seed: 0, state));
            }
            return moves[0].State.HasPlans;
        }

        private static FieldcraftException InvalidTime(double dt) => new(
            FormattableString.Invariant($"dt is the seconds since the last step: zero or more, not {dt}."));

        private void Observe(TeamMemory known, TacticalRules rules, double dt) =>
            known.Observe(
                memory,
                dt,
                rules.NeedsSightings ? senses.Sightings : default,
                rules.NeedsHeading ? senses.Heading : default);

        /// <summary>
        /// The serials go on, so that an order of the old brain is never taken for one of the new.
        /// </summary>
        private void MoveTo(AgentMemory replacement)
        {
            for (int channel = 0; channel < memory.Channels.Length; channel++)
                replacement.Channels[channel].Serial = memory.Channels[channel].Serial;
            memory = replacement;
            memory.Owner = this;
        }
    }
}
