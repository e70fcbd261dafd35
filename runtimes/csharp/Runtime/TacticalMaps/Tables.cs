#nullable enable
using System;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// A file's tables with the doors in one state: straight lines, and how any point is tied to the spots.
    /// </summary>
    internal sealed class Tables
    {
        public const int NoSpot = -1;

        private const double JoinReach = 1.5; // spacings; it doubles until a point can join some spot
        private const double FirstReach = 0.75; // spacings; on open ground the nearest spot is within this
        private const double Far = 1e9; // spacings; a point farther from the spots is taken to be this far

        private readonly MapPoint[] points;
        private readonly (int Spot, double Cost)[] joins;

        public Tables(TacticsFile file)
        {
            File = file;
            LinkCosts = (float[])file.Links.OpenCosts.Clone();
            Sight = new Space(file.Sight, file.Doors.Length);
            Floor = new Space(file.Floor, file.Doors.Length);
            Body = new Space(file.Body, file.Doors.Length);
            points = file.Spots.Points;
            joins = new (int, double)[points.Length];
        }

        public TacticsFile File { get; }

        public SpotTable Spots => File.Spots;

        public LinkTable Links => File.Links;

        /// <summary>The cost of each link. It is infinite through a closed door.</summary>
        public float[] LinkCosts { get; }

        public double Spacing => Spots.Grid.Side;

        /// <summary>The floor and the see-through ground.</summary>
        public Space Sight { get; }

        public Space Floor { get; }

        /// <summary>Where the body's centre can be.</summary>
        public Space Body { get; }

        /// <summary>Say, for each of the file's doors, whether it is closed.</summary>
        public void SetDoors(bool[] isClosed)
        {
            Sight.Doors.Clear();
            Floor.Doors.Clear();
            Body.Doors.Clear();
            for (int door = 0; door < isClosed.Length; door++)
            {
                if (!isClosed[door])
                    continue;
                Sight.Doors.Add(File.Doors[door].Sight);
                Floor.Doors.Add(File.Doors[door].Floor);
                Body.Doors.Add(File.Doors[door].Body);
            }
            for (int from = 0; from < points.Length; from++)
            {
                for (int link = Links.Firsts[from]; link < Links.Firsts[from + 1]; link++)
                {
                    int to = Links.Spots[link];
                    bool isCut = Body.MeetsDoor(points[Math.Min(from, to)], points[Math.Max(from, to)]);
                    LinkCosts[link] = isCut ? float.PositiveInfinity : Links.OpenCosts[link];
                }
            }
        }

        /// <summary>
        /// What Sight.IsClear answers for two spots. It reads one bit, if the map has the bits.
        /// </summary>
        public bool SpotsSee(int one, int other)
        {
            if (File.SightBits.Length == 0)
                return Sight.IsClear(points[one], points[other]);
            int bits = File.SightBits[one * ((points.Length + 7) >> 3) + (other >> 3)];
            return ((bits >> (other & 7)) & 1) == 1
                && !Sight.MeetsDoor(points[Math.Max(one, other)], points[Math.Min(one, other)]);
        }

        /// <summary>
        /// A straight line's length, weighted by the ground's travel cost. Walls are ignored.
        /// </summary>
        public double LineCost(MapPoint start, MapPoint end)
        {
            CostTable ground = File.Costs;
            double distance = Distance(start, end);
            if (ground.Costs.Length == 0 || !ground.Grid.Holds(start) || !ground.Grid.Holds(end))
                return distance;
            var line = new GridLine(ground.Grid, start, end);
            double extra = 0;
            for (double share = 0; share < 1;)
            {
                int cell = line.Enter(share);
                double leaving = Math.Max(share, line.ShareOnLeaving(ground.Skips[cell]));
                double next = Math.Min(1, leaving + line.Overshoot);
                extra += ((double)ground.Costs[cell] - 1) * (next - share);
                share = next;
            }
            return distance * (1 + extra);
        }

        /// <summary>
        /// The cost of walking straight between two points, or infinity if something is in the way.
        /// If the body does not fit at one of two nearby points, a line over the floor will do.
        /// </summary>
        public double StraightWalk(MapPoint start, MapPoint end)
        {
            double distance = Distance(start, end);
            if (distance == 0)
                return 0;
            bool isNear = distance <= JoinReach * Spacing;
            Space space = isNear && !(Body.Contains(start) && Body.Contains(end)) ? Floor : Body;
            return space.IsClear(start, end) ? LineCost(start, end) : double.PositiveInfinity;
        }

        /// <summary>The spot that is exactly at a point, or NoSpot.</summary>
        public int SpotAt(MapPoint point)
        {
            var (first, end) = Spots.Grid.ItemsInRow(Spots.Firsts, Spots.Grid.RowAt(point.Y), point.X, 0);
            for (int spot = first; spot < end; spot++)
            {
                if (points[spot] == point)
                    return spot;
            }
            return NoSpot;
        }

        /// <summary>
        /// The nearest spot that is not behind a wall or a closed door. For a point in a wall, the nearest of
        /// all.
        /// </summary>
        public int NearestSpot(MapPoint point)
        {
            Grid grid = Spots.Grid;
            double far = Far * Spacing;
            point = new MapPoint(
                Clamp(point.X, grid.Left - far, grid.Left + far),
                Clamp(point.Y, grid.Top - far, grid.Top + far));
            bool needsLine = Floor.Contains(point);
            double reach = grid.Holds(point) ? FirstReach * Spacing : double.PositiveInfinity;
            while (true)
            {
                int nearest = NearestInCells(point, reach, needsLine);
                bool isAll = reach >= grid.Span;
                if (nearest != NoSpot && (isAll || SquaredDistance(point, points[nearest]) <= reach * reach))
                    return nearest;
                if (!isAll)
                    reach *= 2;
                else if (needsLine)
                    needsLine = false;
                else
                    return 0; // doors have closed on every spot
            }
        }

        /// <summary>
        /// The spots at which a point joins the links, and the cost of going to each. The next call
        /// overwrites them.
        /// </summary>
        /// <remarks>
        /// They are the nearby spots to which the body can go straight, or just the spot that the point is
        /// on. Where the body does not fit, a line over the floor will do. A point in a wall joins at its
        /// nearest spot.
        /// </remarks>
        public ReadOnlySpan<(int Spot, double Cost)> Join(MapPoint point)
        {
            bool fits = Body.Contains(point);
            bool isSearching = fits || Floor.Contains(point);
            for (double reach = JoinReach * Spacing; isSearching; reach *= 2)
            {
                int count = JoinWithin(point, reach, fits);
                if (count > 0)
                    return joins.AsSpan(0, count);
                isSearching = reach < Spots.Grid.Span;
            }
            if (fits) // doors have shut the body in, away from every spot
                return default;
            int spot = NearestSpot(point);
            joins[0] = (spot, Distance(point, points[spot]));
            return joins.AsSpan(0, joins[0].Cost < double.PositiveInfinity && !IsUnderDoor(spot) ? 1 : 0);
        }

        private int NearestInCells(MapPoint point, double reach, bool needsLine)
        {
            Grid grid = Spots.Grid;
            int nearest = NoSpot;
            double least = double.PositiveInfinity;
            for (int row = grid.RowAt(point.Y - reach); row <= grid.RowAt(point.Y + reach); row++)
            {
                var (first, end) = grid.ItemsInRow(Spots.Firsts, row, point.X, reach);
                for (int spot = first; spot < end; spot++)
                {
                    double squared = SquaredDistance(point, points[spot]);
                    if (squared >= least || IsUnderDoor(spot))
                        continue;
                    if (!needsLine || Floor.IsClear(point, points[spot]))
                    {
                        nearest = spot;
                        least = squared;
                    }
                }
            }
            return nearest;
        }

        private int JoinWithin(MapPoint point, double reach, bool fits)
        {
            Grid grid = Spots.Grid;
            int nearby = 0;
            for (int row = grid.RowAt(point.Y - reach); row <= grid.RowAt(point.Y + reach); row++)
            {
                var (first, end) = grid.ItemsInRow(Spots.Firsts, row, point.X, reach);
                for (int spot = first; spot < end; spot++)
                {
                    double squared = SquaredDistance(point, points[spot]);
                    if (squared == 0 && fits)
                    {
                        joins[0] = (spot, 0);
                        return 1;
                    }
                    if (squared <= reach * reach)
                        joins[nearby++].Spot = spot;
                }
            }
            Space space = fits ? Body : Floor;
            int count = 0;
            for (int place = 0; place < nearby; place++)
            {
                int spot = joins[place].Spot;
                if (space.IsClear(point, points[spot]) && (fits || !IsUnderDoor(spot)))
                    joins[count++] = (spot, LineCost(point, points[spot]));
            }
            return count;
        }

        private bool IsUnderDoor(int spot) => Body.MeetsDoor(points[spot], points[spot]);
    }
}
