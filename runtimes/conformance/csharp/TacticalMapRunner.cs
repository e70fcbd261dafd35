using System.Globalization;

namespace Fieldcraft.Conformance;

/// <summary>
/// Answers questions about tactical maps, one a line, from standard input. Numbers are printed as the
/// hexadecimal of their bits. A question that allocates memory gets a complaint instead of its answer.
/// tests/runtimes/test_tactical_maps.py asks them, and has the same in Python.
/// </summary>
internal sealed class TacticalMapRunner
{
    private const int Room = 100_000; // numbers in an answer

    private readonly List<double> answer = new(Room);
    private readonly List<MapPoint> corners = new(Room);
    private readonly int[] found = new int[Room];
    private TacticalMap map = null!; // the first line loads one

    public static int Run(string[] arguments)
    {
        if (arguments.Length > 0)
            throw new ArgumentException("The questions come on standard input.", nameof(arguments));
        var runner = new TacticalMapRunner();
        using var output = new StreamWriter(Console.OpenStandardOutput());
        while (Console.ReadLine() is string line)
            output.WriteLine(runner.Answer(line.Split(' ')));
        return 0;
    }

    private string Answer(string[] words)
    {
        try
        {
            if (words[0] == "load")
            {
                map = TacticalMap.Load(File.ReadAllBytes(string.Join(' ', words[1..])));
                Ask("sizes", [], []); // the first call of Ask allocates, while it is compiled
                return "loaded";
            }
            double[] numbers =
                [.. words[1..].Select(word => double.Parse(word, CultureInfo.InvariantCulture))];
            MapPoint[] points =
                [.. numbers.Chunk(2).Where(xy => xy.Length == 2).Select(xy => (xy[0], xy[1]))];
            answer.Clear();
            long before = GC.GetAllocatedBytesForCurrentThread();
            Ask(words[0], numbers, points);
            long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            if (allocated > 0 && words[0] != "copy")
                return $"allocated {allocated} bytes";
            return string.Join(' ', answer.Select(value => $"{BitConverter.DoubleToInt64Bits(value):x16}"));
        }
        catch (FieldcraftException error)
        {
            return $"error: {error.Message}";
        }
    }

    private void Ask(string word, double[] numbers, MapPoint[] at)
    {
        switch (word)
        {
            case "sizes":
                Add(map.Radius, map.Spacing, map.Doors.Count);
                foreach (MapPoint spot in map.Spots)
                    Add(spot.X, spot.Y);
                break;
            case "sees":
                Add(map.Sees(at[0], at[1]) ? 1 : 0);
                break;
            case "walk":
                Add(map.Walk(at[0], at[1]));
                break;
            case "overlooks":
                Add(map.Overlooks(at[0], at[1], at[2]));
                break;
            case "detour":
                Add(map.Detour(at[0], at[1], at[2]));
                break;
            case "angle":
                Add(TacticalMap.Angle(at[0], at[1], at[2]));
                break;
            case "vantage":
                if (map.Vantage(at[0], at[1]) is MapPoint vantage)
                    Add(vantage.X, vantage.Y);
                break;
            case "measures":
                Add(map.Width(at[0]), map.Curvature(at[0]), map.Clearance(at[0]));
                Add(map.Exposure(at[0]), map.Traffic(at[0]));
                break;
            case "path":
                if (map.Path(at[0], at[1], corners, at.AsSpan(2), numbers[^1]) is double cost)
                    Add(cost);
                foreach (MapPoint corner in corners)
                    Add(corner.X, corner.Y);
                break;
            case "block":
                map.Block(map.Doors[(int)numbers[0]]);
                break;
            case "unblock":
                map.Unblock(map.Doors[(int)numbers[0]]);
                break;
            case "copy":
                TacticalMap original = map;
                map = map.Copy();
                foreach (string name in original.Doors)
                    original.Block(name); // which must not affect the copy
                break;
            case "spots_see":
                Add(map.Tables.SpotsSee((int)numbers[0], (int)numbers[1]) ? 1 : 0);
                break;
            case "spots_within":
                int count = map.SearchFrom(at[0]).SpotsWithin(numbers[2], found.AsSpan(0, (int)numbers[3]));
                foreach (int spot in found.AsSpan(0, count))
                    Add(spot);
                break;
            default:
                throw new ArgumentException($"There is no question '{word}'.", nameof(word));
        }
    }

    private void Add(params ReadOnlySpan<double> values)
    {
        foreach (double value in values)
            answer.Add(value);
    }
}
