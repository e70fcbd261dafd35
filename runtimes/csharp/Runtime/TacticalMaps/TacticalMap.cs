#nullable enable
using System;
using System.Collections.Generic;
using Fieldcraft.TacticalMaps;

namespace Fieldcraft
{
    // The internal members are for the brain runtime, and check nothing. Python's core/tactics has them as:
    //
    //   tables.spots[i].x, len(tables.spots)    Tables.Spots.Points[i].X, Tables.Spots.Count
    //   width ... traffic, is_chokepoint        Tables.Spots.Width[i] ... Traffic[i], IsChokepoint[i]
    //   first_link, end_link                    Tables.Links.Firsts[i] and [i + 1]
    //   tables.links[k].spot, .cost             Tables.Links.Spots[k], Tables.LinkCosts[k]
    //   sees, spots_see, nearest_spot           Tables.Sight.IsClear, Tables.SpotsSee, Tables.NearestSpot
    //   search_from                             SearchFrom, then WalkTo, WalkToSpot, SpotsWithin, SpotByRank
    //   overlooks, vantage                      SpotOverlooks, VantageSpot
    //   new tables when a door changes          the same Tables, and a higher DoorChanges

    /// <summary>
    /// Sight, walking distances and hidden paths on a level. Make one with <see cref="Load"/>.
    /// </summary>
    /// <remarks>
    /// No question allocates memory. A map keeps its searches between questions, so each thread needs its own
    /// <see cref="Copy"/>. A point that is not finite throws a <see cref="FieldcraftException"/>.
    /// </remarks>
    public sealed class TacticalMap
    {
        private const double DefaultCaution = 4; // a step in sight costs as much as five hidden steps
        private const int KeptSearches = 4;
        private const double PeekReach = 2.5; // spacings; it takes in the spots a knight's move away

        private readonly string[] doorNames;
        private readonly bool[] isClosed; // beside doorNames
        private readonly Search[] keptSearches = new Search[KeptSearches]; // the most recently used first
        private readonly Search ownSearch; // for the questions that keep no search
        private readonly Route route;
        private readonly HiddenPathFinder pathFinder;

        private TacticalMap(TacticsFile file)
        {
            Tables = new Tables(file);
            doorNames = Array.ConvertAll(file.Doors, door => door.Name);
            isClosed = new bool[doorNames.Length];
            Doors = Array.AsReadOnly(doorNames);
            for (int place = 0; place < KeptSearches; place++)
                keptSearches[place] = new Search(Tables);
            ownSearch = new Search(Tables);
            route = new Route(Tables, ownSearch);
            pathFinder = new HiddenPathFinder(Tables, ownSearch);
        }

        /// <summary>The places among which queries choose. The body fits at each.</summary>
        public ReadOnlySpan<MapPoint> Spots => Tables.Spots.Points;

        /// <summary>The distance between neighbouring spots on open ground.</summary>
        public double Spacing => Tables.Spacing;

        /// <summary>The radius of the agent's body.</summary>
        public double Radius => Tables.File.Radius;

        /// <summary>The names of the doors that were saved with the map.</summary>
        public IReadOnlyList<string> Doors { get; }

        internal Tables Tables { get; }

        internal int DoorChanges { get; private set; }

        /// <summary>What the brains of all the agents on this map share. The map only keeps it.</summary>
        internal object? BrainWorkspace { get; set; }

        /// <summary>Read the bytes of a .tactics file. Every door is open.</summary>
        /// <exception cref="FieldcraftException">The file is damaged, or is not a .tactics file.</exception>
        public static TacticalMap Load(byte[] bytes) => new TacticalMap(new TacticsFile(bytes));

        /// <summary>
        /// Whether no wall or closed door lies between two points. Sight crosses see-through ground.
        /// </summary>
        public bool Sees(MapPoint a, MapPoint b) => Tables.Sight.IsClear(Checked(a), Checked(b));

        /// <summary>
        /// The walking distance from a to b, weighted by the ground's travel cost. Infinite if there is no
        /// way. It is quickest with one a and many b.
        /// </summary>
        public double Walk(MapPoint a, MapPoint b) => SearchFrom(Checked(a)).WalkTo(Checked(b));

        /// <summary>
        /// The share, 0 to 1, of the shortest route from a to b that the spot nearest a place sees.
        /// </summary>
        public double Overlooks(MapPoint place, MapPoint a, MapPoint b) =>
            SpotOverlooks(Nearest(place), Checked(a), Checked(b));

        /// <summary>
        /// How much longer the walk from a to b is by way of a place. Infinite if any is cut off.
        /// </summary>
        public double Detour(MapPoint place, MapPoint a, MapPoint b)
        {
            double byPlace = Walk(a, place) + Walk(b, place);
            double direct = Walk(a, b);
            return double.IsPositiveInfinity(direct) ? direct : byPlace - direct;
        }

        /// <summary>
        /// The angle at a point between a and b, from 0 to 180 degrees. It is 0 if either is there.
        /// </summary>
        public static double Angle(MapPoint at, MapPoint a, MapPoint b)
        {
            double Heading(MapPoint to) =>
                Math.Atan2(to.Y / 2 - at.Y / 2, to.X / 2 - at.X / 2) * (180 / Math.PI);
            double turn = Math.Abs(Heading(Checked(a)) - Heading(Checked(b)));
            return Checked(at) == a || at == b ? 0 : Math.Min(turn, 360 - turn);
        }

        /// <summary>
        /// The spot that sees a threat and is the shortest walk from cover, within 2.5 spacings.
        /// </summary>
        /// <returns>Null if there is none.</returns>
        public MapPoint? Vantage(MapPoint cover, MapPoint threat)
        {
            int spot = VantageSpot(Checked(cover), Checked(threat));
            return spot == Tables.NoSpot ? (MapPoint?)null : Spots[spot];
        }

        /// <summary>The width of the passage at the spot nearest to a place.</summary>
        public double Width(MapPoint place) => Tables.Spots.Width[Nearest(place)];

        /// <summary>
        /// How sharply the passage turns at the spot nearest to a place, as 1 / its radius.
        /// </summary>
        public double Curvature(MapPoint place) => Tables.Spots.Curvature[Nearest(place)];

        /// <summary>The distance to a wall from the spot nearest to a place.</summary>
        public double Clearance(MapPoint place) => Tables.Spots.Clearance[Nearest(place)];

        /// <summary>The share, 0 to 1, of the floor that sees the spot nearest to a place.</summary>
        public double Exposure(MapPoint place) => Tables.Spots.Exposure[Nearest(place)];

        /// <summary>
        /// The share, 0 to 1, of all shortest routes that pass by the spot nearest to a place.
        /// </summary>
        public double Traffic(MapPoint place) => Tables.Spots.Traffic[Nearest(place)];

        /// <summary>
        /// Find a path that prefers ground which some threats cannot see.
        /// An end at which the body does not fit is moved to the nearest place where it does.
        /// </summary>
        /// <param name="start">Where the path starts.</param>
        /// <param name="goal">Where it ends.</param>
        /// <param name="points">Is cleared, and gets the path's corners. Reuse one list.</param>
        /// <param name="avoid">The threats. One that is NaN is skipped.</param>
        /// <param name="caution">The extra cost of each unit of length that a threat sees.</param>
        /// <returns>The length, weighted by the ground's travel cost, or null if there is no path.</returns>
        public double? Path(
            MapPoint start,
            MapPoint goal,
            ICollection<MapPoint> points,
            ReadOnlySpan<MapPoint> avoid = default,
            double caution = DefaultCaution)
        {
            if (points == null)
                throw new ArgumentNullException(nameof(points));
            if (!(double.IsFinite(caution) && caution >= 0))
                throw new FieldcraftException($"The caution must be a number, zero or more, not {caution}.");
            ReadOnlySpan<MapPoint> corners = pathFinder.Find(Checked(start), Checked(goal), avoid, caution);
            points.Clear();
            foreach (MapPoint corner in corners)
                points.Add(corner);
            double cost = 0;
            for (int corner = 1; corner < corners.Length; corner++)
                cost += Tables.LineCost(corners[corner - 1], corners[corner]);
            return corners.IsEmpty ? (double?)null : cost;
        }

        /// <summary>
        /// Close one of <see cref="Doors"/>, on this map only. It stops walks, paths and sight.
        /// </summary>
        public void Block(string name) => SetDoor(name, closed: true);

        /// <summary>Open one of <see cref="Doors"/>.</summary>
        public void Unblock(string name) => SetDoor(name, closed: false);

        /// <summary>
        /// A map that shares this one's file, with doors of its own, which start as this map's are.
        /// </summary>
        public TacticalMap Copy()
        {
            var twin = new TacticalMap(Tables.File);
            isClosed.CopyTo(twin.isClosed, 0);
            twin.Tables.SetDoors(isClosed);
            return twin;
        }

        /// <summary>Whether one of <see cref="Doors"/> is closed, by its index.</summary>
        internal bool IsDoorClosed(int door) => isClosed[door];

        /// <summary>
        /// The search from a point. It stays valid while up to three other origins are asked for.
        /// </summary>
        internal Search SearchFrom(MapPoint origin)
        {
            int place = 0;
            while (place < KeptSearches - 1 && keptSearches[place].Origin != origin)
                place++;
            Search search = keptSearches[place];
            for (; place > 0; place--)
                keptSearches[place] = keptSearches[place - 1];
            keptSearches[0] = search;
            if (search.Origin != origin)
                search.Start(origin);
            return search;
        }

        /// <summary>
        /// The share of the shortest route between two points that a spot sees. 0 if there is none.
        /// </summary>
        internal double SpotOverlooks(int spot, MapPoint start, MapPoint end)
        {
            ReadOnlySpan<int> samples = route.SpotsAlong(start, end);
            double seen = 0;
            foreach (int sample in samples)
            {
                if (Tables.SpotsSee(spot, sample))
                    seen++;
            }
            return seen / Math.Max(samples.Length, 1);
        }

        /// <summary>The spot that <see cref="Vantage"/> finds, or NoSpot.</summary>
        internal int VantageSpot(MapPoint cover, MapPoint threat)
        {
            ownSearch.Start(cover);
            for (int rank = 0; ; rank++)
            {
                int spot = ownSearch.SpotByRank(rank, PeekReach * Spacing);
                if (spot == Tables.NoSpot || Tables.Sight.IsClear(Spots[spot], threat))
                    return spot;
            }
        }

        private static MapPoint Checked(MapPoint point) =>
            point.IsFinite ? point : throw new FieldcraftException($"A point must be finite, not {point}.");

        private int Nearest(MapPoint place) => Tables.NearestSpot(Checked(place));

        private void SetDoor(string name, bool closed)
        {
            int door = Array.IndexOf(doorNames, name);
            if (door < 0)
            {
                string cure = doorNames.Length > 0
                    ? $"Choose from: {string.Join(", ", doorNames)}."
                    : "Name its doors with --door when you save it.";
                throw new FieldcraftException($"This map has no door '{name}'. {cure}");
            }
            if (isClosed[door] == closed)
                return;
            isClosed[door] = closed;
            Tables.SetDoors(isClosed);
            foreach (Search search in keptSearches)
                search.Clear(MapPoint.None);
            route.Forget();
            DoorChanges++;
        }
    }
}
