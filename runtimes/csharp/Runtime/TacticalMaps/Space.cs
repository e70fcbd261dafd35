#nullable enable
using System;
using System.Collections.Generic;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// Exact tests of points and straight lines against an outline and its closed doors.
    /// Points a, b, o, p and q are on the outline's lattice. The others are the level's.
    /// </summary>
    /// <remarks>
    /// The ends of a line are rounded to the lattice. Differences are then exact, and so a cross product is
    /// exactly zero for points in a row. A line may graze a corner or run along a wall, but not pass between
    /// two walls that touch. It may not touch a closed door.
    /// </remarks>
    internal sealed class Space
    {
        public const int NoEdge = -1;

        // Where in its cell the point that Outline.IsInside describes lies, as shares of the cell's side.
        private const double ProbeX = 0.4142135623730951;
        private const double ProbeY = 0.5772156649015329;

        private readonly Grid grid;
        private readonly MapPoint[] vertices;

        public Space(Outline outline, int doors)
        {
            Outline = outline;
            Doors = new List<DoorShape>(doors);
            grid = outline.Grid;
            vertices = outline.Vertices;
        }

        public Outline Outline { get; }

        /// <summary>The doors that are closed.</summary>
        public List<DoorShape> Doors { get; }

        public MapPoint ToLattice(MapPoint point) => new MapPoint(
            (point.X - Outline.Origin.X) / Outline.Unit, (point.Y - Outline.Origin.Y) / Outline.Unit);

        /// <summary>The nearest point of the lattice.</summary>
        public MapPoint OnLattice(MapPoint point)
        {
            MapPoint a = ToLattice(point);
            return new MapPoint(Math.Floor(a.X + 0.5), Math.Floor(a.Y + 0.5));
        }

        public MapPoint ToLevel(MapPoint a) =>
            new MapPoint(a.X * Outline.Unit + Outline.Origin.X, a.Y * Outline.Unit + Outline.Origin.Y);

        /// <summary>Whether a straight line stays inside. The answer is the same from either end.</summary>
        public bool IsClear(MapPoint start, MapPoint end)
        {
            if (end.X < start.X || (end.X == start.X && end.Y < start.Y))
                (start, end) = (end, start);
            MapPoint a = OnLattice(start);
            MapPoint b = OnLattice(end);
            return grid.Holds(a) && grid.Holds(b)
                && ExitEdge(a, b) == NoEdge && StartsInside(a, b) && !MeetsDoor(start, end);
        }

        /// <summary>Whether a point is inside or on the outline.</summary>
        public bool Contains(MapPoint point)
        {
            MapPoint a = OnLattice(point);
            return grid.Holds(a) && StartsInside(a, a) && !MeetsDoor(point, point);
        }

        /// <summary>Whether a straight line touches a closed door, or lies inside one.</summary>
        public bool MeetsDoor(MapPoint start, MapPoint end)
        {
            if (Doors.Count == 0)
                return false;
            MapPoint a = ToLattice(start);
            MapPoint b = ToLattice(end);
            foreach (DoorShape door in Doors)
            {
                bool isApart = Math.Max(a.X, b.X) < door.Least.X || Math.Min(a.X, b.X) > door.Greatest.X
                    || Math.Max(a.Y, b.Y) < door.Least.Y || Math.Min(a.Y, b.Y) > door.Greatest.Y;
                if (!isApart && Meets(door, a, b))
                    return true;
            }
            return false;
        }

        /// <summary>
        /// The nearest point of the outline. A point off the grid is first moved to its border.
        /// </summary>
        public MapPoint NearestOnOutline(MapPoint point)
        {
            MapPoint a = ToLattice(point);
            a = new MapPoint(Clamp(a.X, grid.Left, grid.Right), Clamp(a.Y, grid.Top, grid.Bottom));
            MapPoint nearest = a;
            double least = double.PositiveInfinity;
            double reach = grid.Side / 4;
            while (least > reach * reach)
            {
                reach *= 2;
                for (int row = grid.RowAt(a.Y - reach); row <= grid.RowAt(a.Y + reach); row++)
                {
                    var (first, end) = grid.ItemsInRow(Outline.Firsts, row, a.X, reach);
                    foreach (int edge in Outline.Edges.AsSpan(first, end - first))
                    {
                        var (share, squared) = Project(a, vertices[edge], vertices[edge + 1]);
                        if (squared < least)
                        {
                            least = squared;
                            nearest = Between(vertices[edge], vertices[edge + 1], share);
                        }
                    }
                }
            }
            return ToLevel(nearest);
        }

        /// <summary>The edges that cross a cell of the outline's grid.</summary>
        public ReadOnlySpan<int> EdgesIn(int cell) =>
            Outline.Edges.AsSpan(Outline.Firsts[cell], Outline.Firsts[cell + 1] - Outline.Firsts[cell]);

        /// <summary>An edge by which a line between two points on the grid goes outside, or NoEdge.</summary>
        public int ExitEdge(MapPoint a, MapPoint b)
        {
            var line = new GridLine(grid, a, b);
            for (double share = 0; share < 1;)
            {
                int cell = line.Enter(share);
                foreach (int edge in EdgesIn(cell))
                {
                    if (ExitsBy(edge, a, b))
                        return edge;
                }
                share = Math.Max(share, line.ShareOnLeaving(Outline.Skips[cell])) + line.Overshoot;
            }
            return NoEdge;
        }

        /// <summary>Whether a line goes outside through an edge, or through its first corner.</summary>
        public bool ExitsBy(int edge, MapPoint a, MapPoint b)
        {
            MapPoint p = vertices[edge];
            MapPoint q = vertices[edge + 1];
            double side = SideOf(a, b, p);
            if (side == 0)
            {
                bool isBetween = (p.X - a.X) * (b.X - p.X) + (p.Y - a.Y) * (b.Y - p.Y) > 0;
                return isBetween && IsInWedge(edge, a) != IsInWedge(edge, b);
            }
            return side < 0 && SideOf(a, b, q) > 0
                && SideOf(p, q, b) < 0 && SideOf(p, q, a) >= 0 && !IsOnEdge(p, q, b);
        }

        private static bool Meets(DoorShape door, MapPoint a, MapPoint b)
        {
            bool isInside = false;
            foreach (var (_, p, q) in door.Edges)
            {
                if (DoCross(p, q, a, b))
                    return true;
                if ((p.Y > a.Y) != (q.Y > a.Y))
                    isInside ^= (SideOf(p, q, a) > 0) == (q.Y > a.Y);
            }
            return isInside;
        }

        /// <summary>
        /// Whether a is inside the outline, or is on it and the line to b does not head straight out.
        /// It counts the edges between a and its cell's probe, of which the tables say whether it is inside.
        /// </summary>
        private bool StartsInside(MapPoint a, MapPoint b)
        {
            int column = grid.ColumnAt(a.X);
            int row = grid.RowAt(a.Y);
            int cell = row * grid.Columns + column;
            var probe = new MapPoint(
                grid.Left + (column + ProbeX) * grid.Side, grid.Top + (row + ProbeY) * grid.Side);
            bool isInside = Outline.IsInside[cell];
            bool isOnOutline = false;
            foreach (int edge in EdgesIn(cell))
            {
                if (IsOnEdge(vertices[edge], vertices[edge + 1], a))
                {
                    if (HeadsInside(edge, a, b))
                        return true;
                    isOnOutline = true;
                }
                isInside ^= DoCross(vertices[edge], vertices[edge + 1], a, probe);
            }
            return isInside && !isOnOutline;
        }

        /// <summary>
        /// Whether a line from a, which is on an edge, runs along that edge or to its inner side.
        /// </summary>
        private bool HeadsInside(int edge, MapPoint a, MapPoint b)
        {
            MapPoint p = vertices[edge];
            MapPoint q = vertices[edge + 1];
            if (IsOnEdge(p, q, b))
                return true;
            if (a == p)
                return IsInWedge(edge, b);
            if (a == q) // the next edge answers for this corner
                return false;
            if (SideOf(p, q, a) < 0) // rounding put a just outside, so it must come in by this edge
                return SideOf(a, b, q) <= 0 && SideOf(a, b, p) >= 0;
            return SideOf(p, q, b) >= 0;
        }

        /// <summary>Whether the direction from a corner to a is on the inner side of its two edges.</summary>
        private bool IsInWedge(int corner, MapPoint a)
        {
            MapPoint o = vertices[corner - 1];
            MapPoint p = vertices[corner];
            MapPoint q = vertices[corner + 1];
            bool isLeftOfFirst = SideOf(p, o, a) <= 0;
            bool isLeftOfSecond = SideOf(p, q, a) >= 0;
            return SideOf(o, p, q) > 0 ? isLeftOfFirst && isLeftOfSecond : isLeftOfFirst || isLeftOfSecond;
        }
    }
}
