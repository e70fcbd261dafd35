#nullable enable
using System;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>The shortest route between two points, as the spots that Overlooks looks at.</summary>
    internal sealed class Route
    {
        private const int SpareSamples = 64; // beyond one for each spot

        private readonly Tables tables;
        private readonly Search search;
        private readonly MapPoint[] room;
        private readonly int[] samples;
        private MapPoint knownStart = MapPoint.None; // of the route that samples holds
        private MapPoint knownEnd;
        private int count;

        public Route(Tables tables, Search search)
        {
            this.tables = tables;
            this.search = search;
            room = new MapPoint[tables.Spots.Count + 2];
            samples = new int[tables.Spots.Count + SpareSamples];
        }

        /// <summary>Drop the route that was last found, since a door has changed.</summary>
        public void Forget() => knownStart = MapPoint.None;

        /// <summary>
        /// The spots nearest to points of a route, one in each spacing. None if there is no route.
        /// </summary>
        public ReadOnlySpan<int> SpotsAlong(MapPoint start, MapPoint end)
        {
            if (start != knownStart || end != knownEnd)
            {
                knownStart = start;
                knownEnd = end;
                ReadOnlySpan<MapPoint> corners = Find(start, end);
                count = corners.IsEmpty ? 0 : Sample(corners);
            }
            return samples.AsSpan(0, count);
        }

        /// <summary>The route's corners, without the zigzags of the links.</summary>
        private ReadOnlySpan<MapPoint> Find(MapPoint start, MapPoint end)
        {
            search.Start(start);
            var (last, cost) = search.LastSpotTo(end);
            double straight = tables.StraightWalk(start, end);
            if (double.IsPositiveInfinity(Math.Min(cost, straight)))
                return default;
            Span<MapPoint> corners = search.TraceBack(straight <= cost ? Tables.NoSpot : last, end, room);
            int kept = 2;
            foreach (MapPoint to in corners[2..])
            {
                MapPoint from = corners[kept - 2];
                MapPoint by = corners[kept - 1];
                double bent = tables.LineCost(from, by) + tables.LineCost(by, to);
                if (tables.StraightWalk(from, to) <= bent * Rounding)
                    kept--;
                corners[kept++] = to;
            }
            return corners[..kept];
        }

        private int Sample(ReadOnlySpan<MapPoint> corners)
        {
            double total = 0;
            for (int corner = 1; corner < corners.Length; corner++)
                total += Distance(corners[corner - 1], corners[corner]);
            int wanted = (int)Math.Min(total / tables.Spacing + 1, samples.Length);
            double passed = 0;
            for (int sample = 0; sample < wanted; sample++)
            {
                double along = (sample + 0.5) * total / wanted;
                while (corners.Length > 2 && passed + Distance(corners[0], corners[1]) < along)
                {
                    passed += Distance(corners[0], corners[1]);
                    corners = corners[1..];
                }
                double share = along > passed ? (along - passed) / Distance(corners[0], corners[1]) : 0;
                samples[sample] = tables.NearestSpot(Between(corners[0], corners[1], share));
            }
            return wanted;
        }
    }
}
