#nullable enable
using System;
using static Fieldcraft.TacticalMaps.Geometry;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// How much of a straight walk some threats can see, exactly, with no line of sight to any point of it.
    /// </summary>
    /// <remarks>
    /// Along a walk, a threat's view begins or ends only at a <see cref="Window"/>. Crossing one adds or
    /// removes one watcher, so it is enough to know how many threats see the start.
    /// </remarks>
    internal sealed class Shadows
    {
        private const int MaxWindows = 16384; // of all the threats to one path
        private const double ShortOfDoor = 4; // lattice units; sight stops this far short of a door

        private readonly Space sight;
        private readonly int[] reflexCorners;
        private readonly Window[] windows = new Window[MaxWindows];
        private readonly int[] all = new int[MaxWindows]; // 0, 1, 2 and so on
        private readonly int[] near = new int[MaxWindows];
        private readonly (double Share, int Change)[] crossings = new (double, int)[MaxWindows];
        private int count;

        public Shadows(Tables tables)
        {
            sight = tables.Sight;
            reflexCorners = tables.File.ReflexCorners;
            for (int index = 0; index < all.Length; index++)
                all[index] = index;
        }

        /// <summary>
        /// Find the windows of some threats, and return how many of the threats see the start.
        /// A threat in a wall, or whose windows no longer fit, is left out.
        /// </summary>
        public int Cast(ReadOnlySpan<MapPoint> threats, MapPoint start)
        {
            count = 0;
            int watchers = 0;
            foreach (MapPoint threat in threats)
            {
                if (!sight.Contains(threat))
                    continue;
                int before = count;
                AddWindowsOfWalls(sight.OnLattice(threat));
                AddWindowsOfDoors(sight.OnLattice(threat));
                if (count > MaxWindows)
                    count = before;
                else if (sight.IsClear(threat, start))
                    watchers++;
            }
            return watchers;
        }

        /// <summary>
        /// The windows within reach of a point, until the next call. The margin is the distance to the
        /// nearest of all.
        /// </summary>
        public ReadOnlySpan<int> WindowsNear(MapPoint point, double reach, out double margin)
        {
            MapPoint a = sight.ToLattice(point);
            reach /= sight.Outline.Unit;
            int found = 0;
            double least = double.PositiveInfinity;
            for (int index = 0; index < count; index++)
            {
                double squared = Project(a, windows[index].Start, windows[index].End).SquaredDistance;
                least = Math.Min(least, squared);
                if (squared <= reach * reach)
                    near[found++] = index;
            }
            margin = Math.Sqrt(least) * sight.Outline.Unit;
            return near.AsSpan(0, found);
        }

        /// <summary>
        /// The length that any threat sees of a straight walk.
        /// The watchers go from those of its start to those of its end.
        /// </summary>
        public double SeenLength(MapPoint start, MapPoint end, ref int watchers) =>
            SeenLength(start, end, ref watchers, all.AsSpan(0, count));

        /// <summary>The same, for a walk that can cross only some of the windows.</summary>
        public double SeenLength(MapPoint start, MapPoint end, ref int watchers, ReadOnlySpan<int> candidates)
        {
            double seen = 0;
            double passed = 0;
            MapPoint a = sight.OnLattice(start);
            foreach (var (share, change) in Crossings(a, sight.OnLattice(end), candidates))
            {
                if (watchers > 0)
                    seen += share - passed;
                passed = share;
                watchers += change;
            }
            if (watchers > 0)
                seen += 1 - passed;
            return seen * Distance(start, end);
        }

        /// <summary>
        /// Where a walk on the lattice crosses windows, in order, and the change in watchers at each.
        /// </summary>
        private ReadOnlySpan<(double, int)> Crossings(MapPoint a, MapPoint b, ReadOnlySpan<int> candidates)
        {
            int found = 0;
            foreach (int index in candidates)
            {
                ref readonly Window window = ref windows[index];
                double before = window.Depth(a);
                double after = window.Depth(b);
                if ((before > 0) == (after > 0))
                    continue;
                if ((SideOf(a, b, window.Start) > 0) == (SideOf(a, b, window.End) > 0))
                    continue;
                double share = before / (before - after);
                int slot = found++;
                for (; slot > 0 && crossings[slot - 1].Share > share; slot--)
                    crossings[slot] = crossings[slot - 1];
                crossings[slot] = (share, before > 0 ? 1 : -1);
            }
            return crossings.AsSpan(0, found);
        }

        private void AddWindowsOfWalls(MapPoint eye)
        {
            MapPoint[] vertices = sight.Outline.Vertices;
            int screen = sight.Outline.Edges[0]; // the edge that hid the latest corner, and may hide the next
            foreach (int corner in reflexCorners)
            {
                MapPoint o = vertices[corner - 1];
                MapPoint p = vertices[corner];
                MapPoint q = vertices[corner + 1];
                int side = Window.ShadowSide(eye, o, p, q);
                if (side == 0 || sight.ExitsBy(screen, eye, p))
                    continue;
                int found = sight.ExitEdge(eye, p);
                if (found != Space.NoEdge)
                    screen = found;
                else if (sight.IsClear(sight.ToLevel(eye), sight.ToLevel(p)))
                    Add(new Window(sight, eye, o, p, q, side));
            }
        }

        private void AddWindowsOfDoors(MapPoint eye)
        {
            foreach (DoorShape door in sight.Doors)
            {
                foreach (var (q, p, o) in door.Edges) // a door's outline runs the other way round
                {
                    int side = Window.ShadowSide(eye, o, p, q);
                    if (side == 0)
                        continue;
                    MapPoint shortOfCorner = Between(p, eye, ShortOfDoor / Distance(eye, p));
                    if (sight.IsClear(sight.ToLevel(eye), sight.ToLevel(shortOfCorner)))
                        Add(new Window(sight, eye, o, p, q, side));
                }
            }
        }

        /// <summary>Count a window, and keep it if there is room.</summary>
        private void Add(in Window window)
        {
            if (count < MaxWindows)
                windows[count] = window;
            count++;
        }
    }
}
