#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The senses that a game has set for one agent, in the same slots as in its values. They reach those
    /// values only when it steps, so its allies see it as of its last step, and they outlast a restore or a
    /// new brain.
    /// </summary>
    internal sealed class SenseBuffer
    {
        private const double Unset = double.NaN;

        private readonly Input[] inputs;
        private readonly double[] values;
        private readonly bool isFlat;
        private Sighting[] sightings;
        private int sightingCount;

        public SenseBuffer(CompiledProgram program)
        {
            Vocabulary vocabulary = program.Vocabulary;
            sightings = program.Tactics == null
                ? Array.Empty<Sighting>()
                : new Sighting[TeamMemory.MaxEnemies];
            inputs = vocabulary.Inputs;
            isFlat = vocabulary.Dimensions == 2;
            values = new double[vocabulary.FirstOrder];
            Array.Fill(values, Unset);
        }

        public MapPoint Heading { get; private set; } = MapPoint.None;

        public bool HasSightings { get; private set; }

        public ReadOnlySpan<Sighting> Sightings => sightings.AsSpan(0, sightingCount);

        /// <summary>What has been set, by slot.</summary>
        public double[] Values => values;

        public bool IsSet(int slot) => !double.IsNaN(values[slot]);

        /// <summary>The input that a handle stands for.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Input Resolve(SenseHandle handle, ValueKind kind)
        {
            Input[] all = inputs;
            int index = handle.Index;
            if ((uint)index < (uint)all.Length && all[index] is var input && input.Type.Kind == kind
                && (handle.Name is null || handle.Name == input.Key))
            {
                return input;
            }
            throw WrongHandle(handle, kind);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void SetFact(Input input, bool holds) => values[input.Slot] = Evaluator.Truth(holds);

        public void SetNumber(Input input, double number) =>
            values[input.Slot] = double.IsNaN(number)
                ? throw Error($"The sense '{input.Key}' must be a number, not NaN.")
                : number;

        public void SetLabel(Input input, int label) =>
            values[input.Slot] = label >= 0 && label < input.Type.Labels.Length
                ? label
                : throw WrongLabel(input, label);

        public void SetLabel(Input input, string label) =>
            values[input.Slot] = Array.IndexOf(input.Type.Labels, label) is int index and >= 0
                ? index
                : throw WrongLabel(input, label);

        /// <summary>A place that is not finite is missing.</summary>
        public void SetPlace(int slot, Position? position)
        {
            if (Usable(position) is Position known)
                Place.Move(values, slot, known.X, known.Y, known.Z);
            else
                values[slot] = Place.Missing;
        }

        public void SetId(int place, long? id) =>
            values[place + Place.Id] = id is long given ? CheckedId(given) : Unset;

        public void SetHeading(MapPoint heading) =>
            Heading = heading.IsFinite ? heading : throw Error($"A heading must be finite, not {heading}.");

        /// <summary>An enemy that is listed twice is where it is listed last.</summary>
        public void SetSightings(ReadOnlySpan<Sighting> seen)
        {
            if (sightings.Length < seen.Length)
                sightings = new Sighting[Math.Max(2 * seen.Length, TeamMemory.MaxEnemies)];
            HasSightings = true;
            sightingCount = 0;
            foreach (Sighting sighting in seen)
            {
                if (Usable(sighting.Position) is not Position position)
                    continue;
                int row = 0;
                while (row < sightingCount && sightings[row].Id != sighting.Id)
                    row++;
                sightings[row] = new Sighting(CheckedId(sighting.Id), position);
                sightingCount = Math.Max(sightingCount, row + 1);
            }
        }

        /// <summary>A position as the brain takes it, or null if it is not finite.</summary>
        public Position? Usable(Position? given)
        {
            if (given is not Position position)
                return null;
            double z = isFlat ? 0 : position.Z;
            return double.IsFinite(position.X + position.Y + z)
                ? new Position(position.X, position.Y, z)
                : (Position?)null;
        }

        /// <summary>Writes the senses that an agent's brain uses into its values.</summary>
        public void WriteTo(AgentMemory agent)
        {
            CompiledProgram program = agent.Program;
            if (program.TakesPosition)
                WritePlaces(agent);
            double[] source = values;
            double[] target = agent.Values;
            foreach (Input input in program.UsedValues)
            {
                bool isOfMissing = input.Entity != null && source[input.Entity.Slot] == Place.Missing;
                double value = isOfMissing ? 0 : source[input.Slot];
                target[input.Slot] = double.IsNaN(value) ? throw NeverSet(input) : value;
            }
            if (program.Tactics is TacticalRules rules)
                RequireView(rules);
        }

        private static FieldcraftException Error(FormattableString message) =>
            new(FormattableString.Invariant(message));

        private static FieldcraftException NeverSet(string sense, string cure) =>
            Error($"The brain uses the sense '{sense}', which has never been set. Call {cure} before Step.");

        private static FieldcraftException NeverSet(Input input) =>
            NeverSet(input.Key, $"Set with its {input.Type.Kind}Sense");

        private static FieldcraftException WrongLabel(Input input, object label) => Error(
            $"The sense '{input.Key}' has no label '{label}', only {string.Join(", ", input.Type.Labels)}.");

        private static long CheckedId(long id) =>
            id >= 0 && id < Place.IdLimit
                ? id
                : throw Error($"An id is a whole number from 0 up to 2^53, not {id}.");

        private FieldcraftException WrongHandle(SenseHandle handle, ValueKind kind)
        {
            string given = FormattableString.Invariant($"The {kind}Sense {handle}");
            string found = inputs.ElementAtOrDefault(handle.Index) is Input input
                ? $"is the {input.Type.Kind}Sense '{input.Key}' in this brain"
                : "is not in this brain";
            return Error($"{given} {found}. Take the handle from this brain, or export the names again.");
        }

        private void WritePlaces(AgentMemory agent)
        {
            if (IsSet(Slot.Self))
                WritePlace(agent, Slot.Self);
            else if (agent.Program.NeedsPosition)
                throw NeverSet("position", "SetPosition");
            if (IsSet(Slot.SelfId))
                agent.Values[Slot.SelfId] = values[Slot.SelfId];
            foreach (Input input in agent.Program.UsedPlaces)
            {
                if (!IsSet(input.Slot))
                    throw NeverSet(input);
                int id = input.Slot + Place.Id;
                if (WritePlace(agent, input.Slot) && input.Type.Kind == ValueKind.Entity)
                    agent.Values[id] = IsSet(id) ? values[id] : input.AnonymousId;
            }
        }

        /// <summary>Returns whether the place is known. One that is missing keeps its other slots.</summary>
        private bool WritePlace(AgentMemory agent, int slot)
        {
            bool isKnown = Place.IsKnown(values, slot);
            if (isKnown)
                Place.Move(agent.Values, slot, values, slot);
            else
                agent.Values[slot] = Place.Missing;
            return isKnown;
        }

        private void RequireView(TacticalRules rules)
        {
            if (rules.NeedsSightings && !HasSightings)
                throw NeverSet("self.sightings", "SetSightings");
            if (rules.NeedsHeading && !Heading.IsFinite)
                throw NeverSet("self.heading", "SetHeading");
        }

        /// <summary>
        /// Moves each entity that a variable holds to where the last sense with its id shows it, or else to
        /// where the game says. Otherwise it is missing.
        /// </summary>
        public void FollowEntities(AgentMemory agent, IReadOnlyDictionary<long, Position>? entities)
        {
            double[] target = agent.Values;
            int endOfPlaces = agent.Program.Vocabulary.EndOfPlaces;
            foreach (Field variable in agent.Program.EntityVariables)
            {
                double id = target[variable.Slot + Place.Id];
                if (id >= 0 && entities != null && entities.TryGetValue((long)id, out Position given)
                    && Usable(given) is Position known)
                {
                    Place.Move(target, variable.Slot, known.X, known.Y, known.Z);
                }
                else
                    target[variable.Slot] = Place.Missing;
                if (id == Slot.None)
                    continue;
                for (int sense = Slot.FirstSense; sense < endOfPlaces; sense += Place.Size)
                {
                    if (target[sense + Place.Id] == id && Place.IsKnown(target, sense))
                        Place.Move(target, variable.Slot, target, sense);
                }
            }
        }
    }
}
