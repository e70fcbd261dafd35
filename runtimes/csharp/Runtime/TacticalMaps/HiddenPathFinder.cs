#nullable enable
using System;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>Finds paths that keep out of sight.</summary>
    /// <remarks>
    /// A path costs its length, weighted by the ground's travel cost, plus the caution times the length that
    /// any threat sees. A* finds the cheapest way along the links, and a PathImprover then improves it.
    /// </remarks>
    internal sealed class HiddenPathFinder
    {
        private const double HeuristicWeight = 1.1; // above 1, A* is quicker, and may be slightly off
        private const double NearSlack = 1.01; // times a spot's longest link; a window within it is near

        private readonly Tables tables;
        private readonly MapPoint[] spots;
        private readonly Search search;
        private readonly Shadows shadows;
        private readonly PathImprover improver;
        private readonly MapPoint[] room;

        // For each spot that is reached: how many threats see it, and a distance that no window is within.
        private readonly (int Watchers, double Margin)[] arrivals;

        // For each spot, the cost of going straight on to the goal. Infinite unless the goal joins there.
        private readonly double[] exitCosts;

        private MapPoint goal;
        private double caution;
        private double inSight; // all the ground this near to the goal is seen

        public HiddenPathFinder(Tables tables, Search search)
        {
            this.tables = tables;
            this.search = search;
            spots = tables.Spots.Points;
            shadows = new Shadows(tables);
            improver = new PathImprover(tables, shadows);
            room = new MapPoint[spots.Length + 2];
            arrivals = new (int, double)[spots.Length];
            exitCosts = new double[spots.Length];
            Array.Fill(exitCosts, double.PositiveInfinity);
        }

        /// <summary>
        /// A path's corners, until the next call, or none if there is no path.
        /// An end at which the body does not fit is moved to where it does.
        /// </summary>
        public ReadOnlySpan<MapPoint> Find(
            MapPoint start, MapPoint end, ReadOnlySpan<MapPoint> threats, double caution)
        {
            start = WhereBodyFits(start);
            goal = WhereBodyFits(end);
            this.caution = caution;
            int watchers = shadows.Cast(threats, start);
            double straight = double.PositiveInfinity;
            if (tables.Body.IsClear(start, goal))
                straight = tables.LineCost(start, goal) + CostOfBeingSeen(start, goal, watchers);
            search.Clear(start);
            int last = Tables.NoSpot;
            if (straight > Distance(start, goal))
            {
                inSight = RadiusInSight(threats);
                last = SearchLinks(watchers, straight);
            }
            if (last == Tables.NoSpot && double.IsPositiveInfinity(straight))
                return default;
            return improver.Improve(search.TraceBack(last, goal, room), watchers, caution);
        }

        private MapPoint WhereBodyFits(MapPoint point)
        {
            if (tables.Body.Contains(point))
                return point;
            MapPoint near = tables.Body.NearestOnOutline(point);
            MapPoint spot = spots[tables.NearestSpot(point)];
            return Distance(point, near) <= Distance(point, spot) && tables.Body.Contains(near) ? near : spot;
        }

        private double CostOfBeingSeen(MapPoint start, MapPoint end, int watchers) =>
            caution * shadows.SeenLength(start, end, ref watchers);

        private double RadiusInSight(ReadOnlySpan<MapPoint> threats)
        {
            foreach (MapPoint threat in threats)
            {
                if (tables.Sight.IsClear(threat, goal))
                {
                    shadows.WindowsNear(goal, 0, out double margin);
                    return margin;
                }
            }
            return 0;
        }

        /// <summary>A*. Returns the last spot of a way that is cheaper than least, or NoSpot.</summary>
        private int SearchLinks(int watchersAtStart, double least)
        {
            foreach (var (spot, cost) in tables.Join(search.Origin))
            {
                int watchers = watchersAtStart;
                double seen = shadows.SeenLength(search.Origin, spots[spot], ref watchers);
                Reach(spot, Tables.NoSpot, cost + caution * seen, watchers, margin: 0);
            }
            ReadOnlySpan<(int Spot, double Cost)> exits = tables.Join(goal);
            foreach (var (spot, cost) in exits)
                exitCosts[spot] = cost;

            int last = Tables.NoSpot;
            while (search.Waiting.Count > 0 && search.Waiting.LeastKey < least)
            {
                int spot = search.Settle();
                if (exitCosts[spot] < double.PositiveInfinity)
                {
                    double exposure = CostOfBeingSeen(spots[spot], goal, arrivals[spot].Watchers);
                    double cost = search.CostSoFar(spot) + exitCosts[spot] + exposure;
                    if (cost < least)
                    {
                        last = spot;
                        least = cost;
                    }
                }
                FollowLinks(spot);
            }
            foreach (var (spot, _) in exits)
                exitCosts[spot] = double.PositiveInfinity;
            return last;
        }

        /// <summary>Far from every window, a spot's links are all seen or all hidden.</summary>
        private void FollowLinks(int spot)
        {
            LinkTable links = tables.Links;
            int end = links.Firsts[spot + 1];
            if (links.Firsts[spot] == end)
                return;
            double reach = NearSlack * Distance(spots[spot], spots[links.Spots[end - 1]]);
            double margin = arrivals[spot].Margin;
            ReadOnlySpan<int> near =
                margin <= reach ? shadows.WindowsNear(spots[spot], reach, out margin) : default;
            for (int link = links.Firsts[spot]; link < end; link++)
            {
                int other = links.Spots[link];
                double known = search.CostSoFar(other);
                double cost = search.CostSoFar(spot) + tables.LinkCosts[link];
                bool isSettled = known < double.PositiveInfinity && !search.Waiting.Contains(other);
                if (isSettled || cost >= known)
                    continue;
                double distance = Distance(spots[spot], spots[other]);
                int watchers = arrivals[spot].Watchers;
                if (!near.IsEmpty)
                    cost += caution * shadows.SeenLength(spots[spot], spots[other], ref watchers, near);
                else if (watchers > 0)
                    cost += caution * distance;
                if (cost < known)
                    Reach(other, spot, cost, watchers, margin - distance);
            }
        }

        /// <summary>
        /// The rest of the way from a spot is taken to be straight, with its last stretch in sight.
        /// </summary>
        private void Reach(int spot, int parent, double cost, int watchers, double margin)
        {
            double walk = Distance(spots[spot], goal);
            search.Reach(spot, parent, cost, HeuristicWeight * (walk + caution * Math.Min(walk, inSight)));
            arrivals[spot] = (watchers, margin);
        }
    }
}
