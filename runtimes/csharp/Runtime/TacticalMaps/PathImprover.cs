#nullable enable
using System;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>Makes a hidden path cheaper, by dropping and moving its corners.</summary>
    internal sealed class PathImprover
    {
        private const double MinGain = 0.02; // steps; a move must save this much
        private const int MaxSweeps = 4; // along the path, with each size of step

        private readonly Tables tables;
        private readonly Shadows shadows;
        private readonly Corner[] corners;
        private int count;
        private double caution;

        public PathImprover(Tables tables, Shadows shadows)
        {
            this.tables = tables;
            this.shadows = shadows;
            corners = new Corner[tables.Spots.Count + 2];
        }

        /// <summary>
        /// Improve a path in place, and return the points that are left. The watchers are those of its start.
        /// Corners move by half a spacing, and then by less and less.
        /// </summary>
        public Span<MapPoint> Improve(Span<MapPoint> points, int watchers, double caution)
        {
            this.caution = caution;
            corners[0] = new Corner { Point = points[0], Watchers = watchers };
            for (count = 1; count < points.Length; count++)
                corners[count] = LegTo(corners[count - 1], points[count]);
            DropCorners();
            for (double step = tables.Spacing / 2; step >= tables.File.Detail; step /= 2)
            {
                MoveCorners(step);
                DropCorners();
            }
            for (int index = 0; index < count; index++)
                points[index] = corners[index].Point;
            return points[..count];
        }

        /// <summary>The corner at the end of a leg, whether or not the body can walk it.</summary>
        private Corner LegTo(in Corner start, MapPoint end)
        {
            int watchers = start.Watchers;
            double seen = shadows.SeenLength(start.Point, end, ref watchers);
            double cost = tables.LineCost(start.Point, end) + caution * seen;
            return new Corner { Point = end, Cost = cost, Watchers = watchers };
        }

        /// <summary>Drop each corner that a straight leg can skip at no more cost.</summary>
        private void DropCorners()
        {
            int kept = 1;
            for (int index = 1; index < count; index++)
            {
                Corner corner = corners[index];
                for (; kept > 1; kept--)
                {
                    double shortCut = LegTo(corners[kept - 2], corner.Point).Cost;
                    bool isDearer = shortCut > (corners[kept - 1].Cost + corner.Cost) * Rounding;
                    if (isDearer || !tables.Body.IsClear(corners[kept - 2].Point, corner.Point))
                        break;
                    corner.Cost = shortCut;
                }
                corners[kept++] = corner;
            }
            count = kept;
        }

        private void MoveCorners(double step)
        {
            for (int index = 0; index < count; index++)
                corners[index].IsSettled = false;
            for (int sweep = 0; sweep < MaxSweeps; sweep++)
            {
                for (int index = 1; index < count - 1; index++)
                {
                    if (!corners[index].IsSettled)
                        MoveCorner(ref corners[index - 1], ref corners[index], ref corners[index + 1], step);
                }
            }
        }

        /// <summary>
        /// Move a corner one step, if that is cheaper: into its bend, out of it, or along a leg.
        /// </summary>
        private void MoveCorner(ref Corner before, ref Corner corner, ref Corner after, double step)
        {
            double limit = corner.Cost + after.Cost - MinGain * step;
            MapPoint back = Direction(corner.Point, before.Point);
            MapPoint on = Direction(corner.Point, after.Point);
            MapPoint inward = Unit(back.X + on.X, back.Y + on.Y);
            foreach (var (run, rise) in stackalloc[] { inward, new MapPoint(-inward.X, -inward.Y), back, on })
            {
                var place = new MapPoint(corner.Point.X + step * run, corner.Point.Y + step * rise);
                Corner moved = LegTo(before, place);
                double onward = LegTo(moved, after.Point).Cost;
                if (moved.Cost + onward < limit
                    && tables.Body.IsClear(before.Point, moved.Point)
                    && tables.Body.IsClear(moved.Point, after.Point))
                {
                    corner = moved;
                    after.Cost = onward;
                    before.IsSettled = after.IsSettled = false;
                    return;
                }
            }
            corner.IsSettled = true;
        }

        private struct Corner
        {
            public MapPoint Point;
            public double Cost; // of the leg that ends here
            public int Watchers; // how many threats see it
            public bool IsSettled; // whether no move of the present size helps
        }
    }
}
