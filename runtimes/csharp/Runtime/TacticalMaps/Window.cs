#nullable enable
using System;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// An edge of a shadow, on the lattice of sight: the segment that carries on from a corner which a threat
    /// sees in silhouette, as far as the next wall. The corner is p, between the vertices o and q.
    /// </summary>
    internal readonly struct Window
    {
        private const double IntoWall = 4; // lattice units at each end, so that no walk slips round

        private readonly MapPoint eye;
        private readonly double run, rise; // along the line from the eye, with the shadow on the left

        public Window(Space sight, MapPoint eye, MapPoint o, MapPoint p, MapPoint q, int shadowSide)
        {
            this.eye = eye;
            run = shadowSide * (p.X - eye.X);
            rise = shadowSide * (p.Y - eye.Y);
            MapPoint back = Direction(p, o);
            MapPoint on = Direction(p, q);
            Start = End = new MapPoint(p.X + IntoWall * (back.X + on.X), p.Y + IntoWall * (back.Y + on.Y));

            double scale = sight.Outline.Grid.Span / Length(run, rise);
            var ray = new MapPoint(shadowSide * scale * run, shadowSide * scale * rise);
            double hit = FirstHit(sight, p, ray) + IntoWall / Length(ray.X, ray.Y);
            End = new MapPoint(p.X + hit * ray.X, p.Y + hit * ray.Y);
        }

        public MapPoint Start { get; }

        public MapPoint End { get; }

        /// <summary>
        /// 1 if a corner casts a shadow to the left, -1 if to the right, or 0 if neither.
        /// One of its edges must face the eye, or be seen end on, and the other must face away.
        /// </summary>
        public static int ShadowSide(MapPoint eye, MapPoint o, MapPoint p, MapPoint q)
        {
            bool facesFirst = SideOf(o, p, eye) >= 0 || IsOnEdge(o, p, eye);
            bool facesSecond = SideOf(p, q, eye) >= 0 || IsOnEdge(p, q, eye);
            if (facesFirst == facesSecond || SideOf(o, p, q) >= 0)
                return 0;
            return facesSecond ? 1 : -1;
        }

        /// <summary>Positive on the side of the window's line where the shadow is.</summary>
        public double Depth(MapPoint point) => run * (point.Y - eye.Y) - rise * (point.X - eye.X);

        /// <summary>The share of the ray from the corner at which it first meets a wall or a door.</summary>
        private double FirstHit(Space sight, MapPoint corner, MapPoint ray)
        {
            double hit = 1;
            foreach (DoorShape door in sight.Doors)
            {
                foreach (var (_, start, end) in door.Edges)
                    hit = Math.Min(hit, ShareAtEdge(corner, ray, end, start));
            }
            Outline outline = sight.Outline;
            MapPoint[] vertices = outline.Vertices;
            var line = new GridLine(outline.Grid, corner, new MapPoint(corner.X + ray.X, corner.Y + ray.Y));
            for (double share = 0; share < hit;)
            {
                int cell = line.Enter(share);
                foreach (int edge in sight.EdgesIn(cell))
                    hit = Math.Min(hit, ShareAtEdge(corner, ray, vertices[edge], vertices[edge + 1]));
                double leaving = line.ShareOnLeaving(outline.Skips[cell]);
                if (leaving < share - line.Overshoot) // it has left the grid
                    break;
                share = Math.Max(share, leaving) + line.Overshoot;
            }
            return hit;
        }

        /// <summary>
        /// The share of the ray at which it goes out through the edge pq, or else infinity.
        /// </summary>
        private double ShareAtEdge(MapPoint corner, MapPoint ray, MapPoint p, MapPoint q)
        {
            double ahead = SideOf(p, q, corner);
            double slant = (q.Y - p.Y) * ray.X - (q.X - p.X) * ray.Y;
            bool isHit = (Depth(p) > 0) != (Depth(q) > 0) && ahead > 0 && slant > 0;
            return isHit ? ahead / slant : double.PositiveInfinity;
        }
    }
}
