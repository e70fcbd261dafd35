#nullable enable
using System.Linq;
using Fieldcraft.TacticalMaps;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A team's memory in a saved agent. Spots are saved by position, since the level may have changed since.
    /// </summary>
    internal static class SavedTeamMemory
    {
        private const int EnemyFields = 6;
        private const int SpotFields = 7;

        public static JsonMembers Describe(TeamMemory memory) => new()
        {
            ["clock"] = memory.Clock,
            ["spread_at"] = memory.SpreadAt,
            ["enemies"] = memory.Enemies.ToArray().Select(Describe),
            ["spots"] = Enumerable.Range(0, memory.Ground.Length)
                .Where(spot => !memory.Ground[spot].IsBlank)
                .Select(spot => Describe(memory.Map.Spots[spot], memory.Ground[spot])),
        };

        public static TeamMemory Read(JsonPart saved, TacticalMap map, TacticalRules rules)
        {
            var memory = new TeamMemory(map, rules)
            {
                Clock = saved["clock"].Finite,
                SpreadAt = saved["spread_at"].Number,
            };
            JsonPart[] enemies = saved["enemies"].Items;
            saved.Require(enemies.Length <= TeamMemory.MaxEnemies);
            foreach (JsonPart enemy in enemies)
                memory.AddEnemy(ReadEnemy(enemy.Tuple(EnemyFields)));

            // If several rows are nearest to one spot, the likeliest comes last, and wins it.
            var rows = saved["spots"].Items
                .Select(row => ReadSpot(row.Tuple(SpotFields)))
                .OrderBy(row => row.Memory.Belief);
            foreach ((MapPoint point, SpotMemory known) in rows)
            {
                if (rules.RemembersGround)
                    memory.Ground[Nearest(map.Tables, point)] = known;
            }
            return memory;
        }

        private static object[] Describe(KnownEnemy enemy) => new object[]
        {
            enemy.Id, enemy.Point.X, enemy.Point.Y, enemy.SeenAt, enemy.MarkedAt, enemy.IsLost,
        };

        private static KnownEnemy ReadEnemy(JsonPart[] row) => new()
        {
            Id = row[0].Whole(Place.IdLimit),
            Point = new MapPoint(row[1].Finite, row[2].Finite),
            SeenAt = row[3].Number,
            MarkedAt = row[4].Number,
            IsLost = row[5].Flag,
        };

        private static double[] Describe(MapPoint point, SpotMemory known) => new[]
        {
            point.X, point.Y, known.Belief, known.ReachedAt, known.ClearedAt, known.SightedAt, known.LostAt,
        };

        private static (MapPoint Point, SpotMemory Memory) ReadSpot(JsonPart[] row)
        {
            var known = new SpotMemory
            {
                Belief = row[2].Number,
                ReachedAt = row[3].Number,
                ClearedAt = row[4].Number,
                SightedAt = row[5].Number,
                LostAt = row[6].Number,
            };
            row[2].Require(known.Belief is >= 0 and <= 1);
            return (new MapPoint(row[0].Finite, row[1].Finite), known);
        }

        /// <summary>
        /// The nearest spot as the crow flies. It is no farther than the nearest that is not behind a wall.
        /// </summary>
        private static int Nearest(Tables tables, MapPoint point)
        {
            SpotTable spots = tables.Spots;
            int nearest = tables.SpotAt(point) is int there and not Tables.NoSpot
                ? there
                : tables.NearestSpot(point);
            double DistanceTo(int spot) => Geometry.Distance(point, spots.Points[spot]);
            double reach = DistanceTo(nearest);
            for (int row = spots.Grid.RowAt(point.Y - reach); row <= spots.Grid.RowAt(point.Y + reach); row++)
            {
                (int first, int end) = spots.Grid.ItemsInRow(spots.Firsts, row, point.X, reach);
                for (int spot = first; spot < end; spot++)
                {
                    if (DistanceTo(spot) < DistanceTo(nearest))
                        nearest = spot;
                }
            }
            return nearest;
        }
    }
}
