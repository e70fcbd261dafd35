#nullable enable
using System;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// One run of Dijkstra's algorithm on the links, which goes only as far as it has been asked.
    /// A distance is a length weighted by the ground's travel cost. It is infinite where there is no way.
    /// </summary>
    internal sealed class Search
    {
        private readonly Tables tables;
        private readonly int[] parents; // for each spot, the spot before it, or NoSpot if it joins the origin
        private readonly int[] order; // the settled spots, nearest first
        private readonly double[] distances;
        private int settled;

        public Search(Tables tables)
        {
            this.tables = tables;
            parents = new int[tables.Spots.Count];
            order = new int[tables.Spots.Count];
            distances = new double[tables.Spots.Count];
            Array.Fill(distances, double.PositiveInfinity);
            Waiting = new Heap(tables.Spots.Count);
        }

        public MapPoint Origin { get; private set; } = MapPoint.None;

        /// <summary>The spots that are reached but not settled.</summary>
        public Heap Waiting { get; }

        /// <summary>The least cost of a spot that has been found so far.</summary>
        public double CostSoFar(int spot) => distances[spot];

        /// <summary>
        /// Take a new origin, and forget every spot. Only those that were reached are touched.
        /// </summary>
        public void Clear(MapPoint origin)
        {
            while (settled > 0)
                distances[order[--settled]] = double.PositiveInfinity;
            foreach (int spot in Waiting.Items)
                distances[spot] = double.PositiveInfinity;
            Waiting.Clear();
            Origin = origin;
        }

        /// <summary>Begin again, from the spots at which a point joins the links.</summary>
        public void Start(MapPoint origin)
        {
            Clear(origin);
            foreach (var (spot, cost) in tables.Join(origin))
                Reach(spot, Tables.NoSpot, cost);
        }

        /// <summary>
        /// Record a better way to a spot. The estimate is A*'s guess at the rest of the way.
        /// </summary>
        public void Reach(int spot, int parent, double cost, double estimate = 0)
        {
            distances[spot] = cost;
            parents[spot] = parent;
            Waiting.Push(spot, cost + estimate);
        }

        /// <summary>Settle the first waiting spot, and return it.</summary>
        public int Settle() => order[settled++] = Waiting.Pop();

        /// <summary>The distance along the links to a spot.</summary>
        public double WalkToSpot(int spot)
        {
            while (Waiting.Count > 0 && Waiting.LeastKey < distances[spot])
                Step();
            return distances[spot];
        }

        /// <summary>
        /// The distance to any point: straight if it can be, or else along the links.
        /// To a spot it is always along the links, so that it is the same here as in a query.
        /// </summary>
        public double WalkTo(MapPoint point)
        {
            int spot = tables.SpotAt(point);
            if (spot != Tables.NoSpot)
                return WalkToSpot(spot);
            double straight = tables.StraightWalk(Origin, point);
            if (straight <= Geometry.Distance(Origin, point))
                return straight;
            return Math.Min(straight, LastSpotTo(point).Cost);
        }

        /// <summary>
        /// The nearest spot for rank 0, the next for 1, and so on. NoSpot if it is past the limit.
        /// </summary>
        public int SpotByRank(int rank, double limit)
        {
            while (settled <= rank && Waiting.Count > 0 && Waiting.LeastKey <= limit)
                Step();
            return rank < settled && distances[order[rank]] <= limit ? order[rank] : Tables.NoSpot;
        }

        /// <summary>
        /// Write the spots within a limit, nearest first, as many as fit. Returns how many.
        /// </summary>
        public int SpotsWithin(double limit, Span<int> found)
        {
            for (int rank = 0; rank < found.Length; rank++)
            {
                int spot = SpotByRank(rank, limit);
                if (spot == Tables.NoSpot)
                    return rank;
                found[rank] = spot;
            }
            return found.Length;
        }

        /// <summary>
        /// The last spot on the best way along the links to a point, or NoSpot, and that way's cost.
        /// </summary>
        public (int Spot, double Cost) LastSpotTo(MapPoint point)
        {
            (int Spot, double Cost) best = (Tables.NoSpot, double.PositiveInfinity);
            foreach (var (spot, joinCost) in tables.Join(point))
            {
                double cost = WalkToSpot(spot) + joinCost;
                if (cost < best.Cost)
                    best = (spot, cost);
            }
            return best;
        }

        /// <summary>
        /// The origin, the spots on the way to the last, and the end.
        /// They are written to <paramref name="room"/>, which must hold two more points than there are spots.
        /// </summary>
        public Span<MapPoint> TraceBack(int last, MapPoint end, MapPoint[] room)
        {
            int first = room.Length;
            room[--first] = end;
            for (int spot = last; spot != Tables.NoSpot; spot = parents[spot])
                room[--first] = tables.Spots.Points[spot];
            room[--first] = Origin;
            return room.AsSpan(first);
        }

        /// <summary>Settle the nearest waiting spot, and follow its links.</summary>
        private void Step()
        {
            LinkTable links = tables.Links;
            int spot = Settle();
            for (int link = links.Firsts[spot]; link < links.Firsts[spot + 1]; link++)
            {
                double cost = distances[spot] + tables.LinkCosts[link];
                if (cost < distances[links.Spots[link]])
                    Reach(links.Spots[link], spot, cost);
            }
        }
    }
}
