#nullable enable
using System;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// Plane geometry with only + - * / and square roots, which give the same bits in every language.
    /// So no expression here or beside this file may be rearranged.
    /// </summary>
    internal static class Geometry
    {
        /// <summary>
        /// A short cut may cost this many times as much, so that corners in a row are dropped.
        /// </summary>
        public const double Rounding = 1 + 1e-9;

        private const double Tiny = 1e-300; // keeps a divisor from zero
        private const double Tolerance = 1; // lattice units; a point this near an edge is on it

        public static double Length(double x, double y) => Math.Sqrt(x * x + y * y);

        public static double Distance(MapPoint a, MapPoint b) => Math.Sqrt(SquaredDistance(a, b));

        public static double SquaredDistance(MapPoint a, MapPoint b) =>
            (b.X - a.X) * (b.X - a.X) + (b.Y - a.Y) * (b.Y - a.Y);

        /// <summary>The direction of a vector. Zero stays zero.</summary>
        public static MapPoint Unit(double x, double y)
        {
            double scale = 1 / (Length(x, y) + Tiny);
            return new MapPoint(x * scale, y * scale);
        }

        public static MapPoint Direction(MapPoint from, MapPoint to) => Unit(to.X - from.X, to.Y - from.Y);

        /// <summary>The point at a share of the way from a to b.</summary>
        public static MapPoint Between(MapPoint a, MapPoint b, double share) =>
            new MapPoint(a.X + share * (b.X - a.X), a.Y + share * (b.Y - a.Y));

        /// <summary>A value kept from least to most. NaN gives least.</summary>
        public static double Clamp(double value, double least, double most) =>
            value > least ? (value < most ? value : most) : least;

        /// <summary>
        /// Positive if a point is to the left of the line from a to b, and zero if it is on it.
        /// </summary>
        public static double SideOf(MapPoint a, MapPoint b, MapPoint point) =>
            (b.X - a.X) * (point.Y - a.Y) - (b.Y - a.Y) * (point.X - a.X);

        /// <summary>
        /// How far along the segment pq, from 0 to 1, it is nearest to a point, and how near.
        /// </summary>
        public static (double Share, double SquaredDistance) Project(MapPoint point, MapPoint p, MapPoint q)
        {
            double run = q.X - p.X;
            double rise = q.Y - p.Y;
            double ahead = (point.X - p.X) * run + (point.Y - p.Y) * rise;
            double span = run * run + rise * rise;
            if (ahead >= span) // measured from the end itself, so that segments which share it tie exactly
                return (1, SquaredDistance(q, point));
            double share = Math.Max(ahead, 0) / span;
            double x = point.X - p.X - share * run;
            double y = point.Y - p.Y - share * rise;
            return (share, x * x + y * y);
        }

        /// <summary>
        /// Whether a point is on the edge from p to q, given that rounding may have moved either.
        /// </summary>
        public static bool IsOnEdge(MapPoint p, MapPoint q, MapPoint point) =>
            Math.Abs(SideOf(p, q, point)) <= Tolerance * (Math.Abs(q.X - p.X) + Math.Abs(q.Y - p.Y))
            && Math.Min(p.X, q.X) - Tolerance <= point.X && point.X <= Math.Max(p.X, q.X) + Tolerance
            && Math.Min(p.Y, q.Y) - Tolerance <= point.Y && point.Y <= Math.Max(p.Y, q.Y) + Tolerance;

        /// <summary>
        /// Whether pq and ab cross. A line through the corner of two edges crosses just one.
        /// </summary>
        public static bool DoCross(MapPoint p, MapPoint q, MapPoint a, MapPoint b) =>
            (SideOf(a, b, p) > 0) != (SideOf(a, b, q) > 0) && (SideOf(p, q, a) > 0) != (SideOf(p, q, b) > 0);
    }
}
