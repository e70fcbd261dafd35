#nullable enable
using System;
using System.Linq;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// All that a .tactics file holds. Nothing in it ever changes. Each part's constructor reads that part
    /// and checks it. docs/tactics-format.md specifies the tables and the rules.
    /// </summary>
    internal sealed class TacticsFile
    {
        public TacticsFile(byte[] bytes)
        {
            var reader = new TacticsReader(bytes);
            Radius = reader.Number(0, TacticsReader.Largest);
            Detail = reader.Number(TacticsReader.Smallest, TacticsReader.Largest);
            Spots = new SpotTable(reader);

            reader.Part = "sight bits";
            SightBits = reader.File.Array<byte>();
            reader.Check(SightBits.Length == 0 || SightBits.Length == Spots.Count * ((Spots.Count + 7L) / 8));
            Links = new LinkTable(reader, Spots.Count);

            reader.Part = "walls";
            Outline[] outlines = reader.File.Each(() => new Outline(reader));
            Sight = outlines[reader.Index(outlines.Length)];
            Floor = outlines[reader.Index(outlines.Length)];
            Body = outlines[reader.Index(outlines.Length)];
            ReflexCorners = reader.Wholes(1, Sight.Vertices.Length - 2);
            Costs = new CostTable(reader);

            reader.Part = "doors";
            Doors = reader.File.Each(() => new Door(reader));
            reader.Check(Doors.Select(door => door.Name).Distinct().Count() == Doors.Length);
        }

        public double Radius { get; }

        /// <summary>The least distance by which it is worth moving a corner of a path.</summary>
        public double Detail { get; }

        public SpotTable Spots { get; }

        /// <summary>A row of bits for each spot, of the spots that it sees. A large map has none.</summary>
        public byte[] SightBits { get; }

        public LinkTable Links { get; }

        public Outline Sight { get; }

        public Outline Floor { get; }

        public Outline Body { get; }

        /// <summary>The vertices of <see cref="Sight"/> that jut into it, and so can cast shadows.</summary>
        public int[] ReflexCorners { get; }

        public CostTable Costs { get; }

        public Door[] Doors { get; }
    }

    /// <summary>The places where the body fits, with a column for each of their fields.</summary>
    internal sealed class SpotTable
    {
        public SpotTable(TacticsReader reader)
        {
            reader.Part = "spots";
            Grid = reader.Grid();
            Points = reader.Points(Grid, reader.Coordinates);
            reader.Check(Count > 0);
            float[] Measure() => reader.Singles(-TacticsReader.Largest, TacticsReader.Largest, Count);
            Width = Measure();
            Curvature = Measure();
            Clearance = Measure();
            Exposure = Measure();
            Traffic = Measure();
            IsChokepoint = reader.Flags(Count);
            Firsts = reader.Firsts(Grid.Cells, Count);
        }

        public int Count => Points.Length;

        public Grid Grid { get; }

        public MapPoint[] Points { get; }

        public float[] Width { get; }

        public float[] Curvature { get; }

        public float[] Clearance { get; }

        public float[] Exposure { get; }

        public float[] Traffic { get; }

        public bool[] IsChokepoint { get; }

        /// <summary>Cell c of the grid holds the spots from [c] up to [c + 1].</summary>
        public int[] Firsts { get; }
    }

    /// <summary>The straight walks between nearby spots.</summary>
    internal sealed class LinkTable
    {
        public LinkTable(TacticsReader reader, int spots)
        {
            reader.Part = "links";
            Spots = reader.Wholes(0, spots - 1);
            OpenCosts = reader.Singles(0, TacticsReader.Largest, Spots.Length);
            Firsts = reader.Firsts(spots, Spots.Length);
            int[] linkedFrom = Enumerable.Repeat(-1, spots).ToArray();
            for (int from = 0; from < spots; from++)
            {
                for (int link = Firsts[from]; link < Firsts[from + 1]; link++)
                {
                    reader.Check(linkedFrom[Spots[link]] != from);
                    linkedFrom[Spots[link]] = from;
                }
            }
        }

        /// <summary>Where each link leads.</summary>
        public int[] Spots { get; }

        /// <summary>Each link's length, weighted by the ground's travel cost, with every door open.</summary>
        public float[] OpenCosts { get; }

        /// <summary>Spot s has the links from [s] up to [s + 1], shortest first.</summary>
        public int[] Firsts { get; }
    }

    /// <summary>
    /// The walls round an area, on a lattice of whole numbers, with a grid that lists them.
    /// </summary>
    internal sealed class Outline
    {
        private const double LatticeReach = 1L << 34; // lattice units; how far from zero the grid may lie

        public Outline(TacticsReader reader)
        {
            double x = reader.Number(-TacticsReader.Largest, TacticsReader.Largest);
            Origin = new MapPoint(x, reader.Number(-TacticsReader.Largest, TacticsReader.Largest));
            Unit = reader.Number(TacticsReader.Smallest, TacticsReader.Largest);
            Grid = reader.Grid(leastSide: 1, reach: LatticeReach);
            double[] Axis() => Array.ConvertAll(reader.File.Array<int>(), whole => (double)whole);
            Vertices = reader.Points(Grid, Axis);
            Edges = reader.Wholes(1, Vertices.Length - 2);
            reader.Check(Edges.Length > 0);
            Firsts = reader.Firsts(Grid.Cells, Edges.Length);
            Skips = reader.Skips(Grid.Cells);
            IsInside = reader.Flags(Grid.Cells);
        }

        public MapPoint Origin { get; }

        /// <summary>The length of one lattice unit in the level.</summary>
        public double Unit { get; }

        public Grid Grid { get; }

        /// <summary>
        /// Edge i runs from [i] to [i + 1], with the inside on its left, and follows edge i - 1.
        /// </summary>
        public MapPoint[] Vertices { get; }

        /// <summary>For each cell in turn, the edges that cross it.</summary>
        public int[] Edges { get; }

        /// <summary>Cell c has the <see cref="Edges"/> from [c] up to [c + 1].</summary>
        public int[] Firsts { get; }

        /// <summary>For each cell, no other cell within this many columns and rows has an edge.</summary>
        public short[] Skips { get; }

        /// <summary>For each cell, whether its probe is inside the outline.</summary>
        public bool[] IsInside { get; }
    }

    /// <summary>
    /// The ground's travel cost in each cell of a grid. It has no cells if all the ground is plain.
    /// </summary>
    internal sealed class CostTable
    {
        private const double MaxCost = 1000;

        public CostTable(TacticsReader reader)
        {
            reader.Part = "costs";
            Grid = reader.Grid();
            Costs = reader.Singles(1, MaxCost);
            reader.Check(Costs.Length == 0 || Costs.Length == Grid.Cells);
            Skips = reader.Skips(Costs.Length);
        }

        public Grid Grid { get; }

        public float[] Costs { get; }

        /// <summary>For each cell, every cell within this many columns and rows has the same cost.</summary>
        public short[] Skips { get; }
    }

    /// <summary>A door, as each of a map's spaces has it.</summary>
    internal sealed class Door
    {
        public Door(TacticsReader reader)
        {
            Name = reader.File.Text();
            Sight = new DoorShape(reader);
            Floor = new DoorShape(reader);
            Body = new DoorShape(reader);
        }

        public string Name { get; }

        public DoorShape Sight { get; }

        public DoorShape Floor { get; }

        public DoorShape Body { get; }
    }

    /// <summary>One door in one space's lattice units, with its bounding box.</summary>
    internal sealed class DoorShape
    {
        private const int LeastRing = 3; // corners

        public DoorShape(TacticsReader reader)
        {
            Edges = reader.File.Each(() => ReadRing(reader)).SelectMany(ring => ring).ToArray();
            reader.Check(Edges.Length > 0);
            Least = new MapPoint(Edges.Min(edge => edge.Start.X), Edges.Min(edge => edge.Start.Y));
            Greatest = new MapPoint(Edges.Max(edge => edge.Start.X), Edges.Max(edge => edge.Start.Y));
        }

        /// <summary>Each side, with the door on its left, and the corner that comes before it.</summary>
        public (MapPoint Before, MapPoint Start, MapPoint End)[] Edges { get; }

        public MapPoint Least { get; }

        public MapPoint Greatest { get; }

        private static (MapPoint, MapPoint, MapPoint)[] ReadRing(TacticsReader reader)
        {
            double[] x = reader.Coordinates();
            reader.Check(x.Length >= LeastRing);
            double[] y = reader.Coordinates();
            reader.Check(y.Length == x.Length);
            MapPoint At(int corner) => new MapPoint(x[corner % x.Length], y[corner % x.Length]);
            return Enumerable.Range(x.Length, x.Length)
                .Select(corner => (At(corner - 1), At(corner), At(corner + 1)))
                .ToArray();
        }
    }
}
