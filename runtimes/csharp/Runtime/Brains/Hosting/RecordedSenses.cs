#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>An agent's senses, with the names and values that Python takes.</summary>
    internal static class RecordedSenses
    {
        /// <summary>
        /// Every sense that has been set. Those that the bot does not use are included, for a mended bot.
        /// </summary>
        public static JsonMembers Of(CompiledProgram program, SenseBuffer senses)
        {
            int dimensions = program.Vocabulary.Dimensions;
            double[] values = senses.Values;
            var given = new JsonMembers();
            object? Read(Input input) => input.Type.IsPlace
                ? Coordinates(Place.Read(values, input.Slot), dimensions)
                : input.Type.Read(values, input.Slot);

            // Python takes no null for an agent's own position, but an infinite one is missing.
            if (senses.IsSet(Slot.Self))
                given["position"] =
                    Coordinates(Place.Read(values, Slot.Self) ?? new Position(Place.Missing, 0), dimensions);
            if (senses.IsSet(Slot.SelfId))
                given["id"] = values[Slot.SelfId];
            foreach (IGrouping<string, Input> groups in program.Vocabulary.Inputs.GroupBy(input => input.Key))
            {
                Input[] set = groups.Where(input => senses.IsSet(input.Slot)).ToArray();
                if (set.Length == 0)
                    continue;
                given[groups.Key] = groups.Count() > 1 ? set.Select(Read).ToArray() : Read(set[0]);
                int id = set[0].Slot + Place.Id;
                if (set[0].Type.Kind == ValueKind.Entity)
                    given[$"{groups.Key}.id"] = senses.IsSet(id) ? values[id] : (double?)null;
            }
            if (senses.HasSightings)
                given["self.sightings"] = senses.Sightings
                    .ToArray()
                    .Select(seen => Row(seen.Id, seen.Position, dimensions))
                    .ToArray();
            if (senses.Heading.IsFinite)
                given["self.heading"] =
                    Coordinates(new Position(senses.Heading.X, senses.Heading.Y), dimensions);
            return given;
        }

        /// <summary>
        /// Those of a game's entities that an agent's variables hold, each as an id and then a position.
        /// </summary>
        public static double[][] Followed(
            AgentMemory agent, SenseBuffer senses, IReadOnlyDictionary<long, Position> entities)
        {
            var rows = new List<double[]>();
            IEnumerable<long> ids = agent.Program.EntityVariables
                .Select(variable => (long)agent.Values[variable.Slot + Place.Id]);
            foreach (long id in ids.Distinct())
            {
                if (id >= 0 && entities.TryGetValue(id, out Position given)
                    && senses.Usable(given) is Position known)
                {
                    rows.Add(Row(id, known, agent.Program.Vocabulary.Dimensions));
                }
            }
            return rows.ToArray();
        }

        /// <summary>The two or three coordinates of a position, or null.</summary>
        private static double[]? Coordinates(Position? position, int dimensions) =>
            position is Position known ? new[] { known.X, known.Y, known.Z }[..dimensions] : null;

        private static double[] Row(long id, Position position, int dimensions) =>
            Coordinates(position, dimensions)!.Prepend(id).ToArray();
    }
}
