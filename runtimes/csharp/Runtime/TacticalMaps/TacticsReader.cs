#nullable enable
using System;
using System.Linq;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>Reads the values of a .tactics file, and throws if one is out of its range.</summary>
    internal sealed class TacticsReader
    {
        /// <summary>The limit of any coordinate or length, so that no product overflows.</summary>
        public const double Largest = 1e30;

        /// <summary>The limit of a length that is divided by, or that ends a loop.</summary>
        public const double Smallest = 1e-30;

        private const int MaxGridSide = 1 << 21; // cells

        public TacticsReader(byte[] bytes) => File = new BinaryFile(bytes, "FCTACTIC", 1, ".tactics");

        public BinaryFile File { get; }

        /// <summary>What an error calls the part in hand.</summary>
        public string Part { get; set; } = "sizes";

        public void Check(bool holds)
        {
            if (!holds)
                throw File.Damaged($"its {Part} are not valid");
        }

        public double Number(double least, double most)
        {
            double number = File.Real();
            Check(number >= least && number <= most);
            return number;
        }

        public int Index(int count)
        {
            int index = File.Whole();
            Check(index >= 0 && index < count);
            return index;
        }

        public Grid Grid(double leastSide = Smallest, double reach = Largest)
        {
            double left = Number(-reach, reach);
            double top = Number(-reach, reach);
            var grid = new Grid(left, top, Number(leastSide, reach), File.Whole(), File.Whole());
            Check(grid.Columns >= 1 && grid.Columns <= MaxGridSide && grid.Right <= reach);
            Check(grid.Rows >= 1 && grid.Rows <= MaxGridSide && grid.Bottom <= reach);
            return grid;
        }

        /// <summary>An array of x and an array of y, all on a grid.</summary>
        public MapPoint[] Points(Grid grid, Func<double[]> readAxis)
        {
            double[] xs = readAxis();
            double[] ys = readAxis();
            Check(xs.Length == ys.Length);
            MapPoint[] points = xs.Zip(ys, (x, y) => new MapPoint(x, y)).ToArray();
            Check(Array.TrueForAll(points, grid.Holds));
            return points;
        }

        /// <summary>Where each group starts in a list of items, and then where the last group ends.</summary>
        public int[] Firsts(long groups, int items)
        {
            int[] firsts = Wholes(0, items);
            Check(firsts.Length == groups + 1 && firsts[0] == 0 && firsts[^1] == items);
            for (int group = 0; group < groups; group++)
                Check(firsts[group] <= firsts[group + 1]);
            return firsts;
        }

        public double[] Coordinates() => Numbers<double>(number => Math.Abs(number) <= Largest);

        public int[] Wholes(int least, int most) => Numbers<int>(number => number >= least && number <= most);

        public float[] Singles(double least, double most, long? count = null) =>
            Numbers<float>(number => number >= least && number <= most, count);

        public short[] Skips(long count) => Numbers<short>(skip => skip >= 0, count);

        public bool[] Flags(long count) =>
            Array.ConvertAll(Numbers<byte>(flag => flag <= 1, count), flag => flag == 1);

        private T[] Numbers<T>(Predicate<T> isValid, long? count = null) where T : unmanaged
        {
            T[] numbers = File.Array<T>();
            Check((count == null || count == numbers.Length) && Array.TrueForAll(numbers, isValid));
            return numbers;
        }
    }
}
