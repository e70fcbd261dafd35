using System.Buffers.Binary;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Fieldcraft.Conformance;

/// <summary>
/// Damages each brain of a transcript and its saved states, and plays the transcript with whatever is
/// accepted. Any exception but a <see cref="FieldcraftException"/> ends the program. It prints how often each
/// outcome came.
/// </summary>
internal sealed class DamageRunner(Transcript transcript)
{
    private const int HeaderSize = 20;
    private const int SizeOffset = 12;
    private const int ChecksumOffset = 16;
    private const int LinesPlayed = 25; // with each damaged brain or state

    private static readonly int[] OddWholes =
        [-2, -1, 0, 1, 2, 3, 4, 15, 16, 29, 31, 1_000, 1 << 20, int.MaxValue, int.MinValue];
    private static readonly double[] OddReals =
        [-1, 0, 0.5, 1e-300, 1e18, -1e300, double.PositiveInfinity, double.NaN];
    private static readonly string[] OddJson =
        """null true false 0 1 2 3 7 -1 0.5 1e300 2147483647 "inf" "-inf" "x" [] {}""".Split(' ');

    private readonly Random random = new(1);
    private readonly SortedDictionary<string, int> outcomes = [];

    public static int Run(string path, int trials)
    {
        var runner = new DamageRunner(Transcript.Beside(path));
        JsonObject[] lines = [.. Transcript.Read(path)];
        int[] starts = [.. Enumerable.Range(0, lines.Length).Where(row => lines[row].ContainsKey("load"))];
        starts = [.. starts, lines.Length];
        for (int brain = 0; brain + 1 < starts.Length; brain++)
            runner.Damage(lines[starts[brain]], lines[(starts[brain] + 1)..starts[brain + 1]], trials);
        Console.WriteLine(JsonSerializer.Serialize(runner.outcomes));
        return 0;
    }

    /// <summary>Makes the header suit the body again, as someone who edits a file by hand would.</summary>
    private static byte[] Repair(byte[] bytes)
    {
        BinaryPrimitives.WriteInt32LittleEndian(bytes.AsSpan(SizeOffset), bytes.Length - HeaderSize);
        BinaryPrimitives.WriteUInt32LittleEndian(
            bytes.AsSpan(ChecksumOffset), BinaryFile.Crc32(bytes.AsSpan(HeaderSize)));
        return bytes;
    }

    /// <summary>
    /// The offsets at which a small whole number may start, which is where damage does the most.
    /// </summary>
    private static int[] FieldsOf(byte[] bytes) =>
    [
        .. Enumerable.Range(HeaderSize, bytes.Length - HeaderSize - sizeof(double))
            .Where(offset => BitConverter.ToInt32(bytes, offset) is -1 or (> 0 and < 256) || offset % 16 == 0)
    ];

    private static IEnumerable<JsonNode> PartsOf(JsonNode whole) => whole switch
    {
        JsonObject members =>
            members
                .Select(member => member.Value)
                .OfType<JsonNode>()
                .SelectMany(part => PartsOf(part).Append(part)),
        JsonArray items => items.OfType<JsonNode>().SelectMany(part => PartsOf(part).Append(part)),
        _ => [],
    };

    private void Damage(JsonObject load, JsonObject[] lines, int trials)
    {
        byte[] bytes = transcript.BytesOf(load["load"]);
        int[] fields = FieldsOf(bytes);
        Brain intact = Brain.Load(bytes);
        TacticalMap? map = transcript.MapOf(load);
        JsonNode[] states = [.. lines.Select(line => line["expect"]?["state"]).OfType<JsonNode>()];
        JsonObject[] opening = lines[..Math.Min(LinesPlayed, lines.Length)];
        for (int trial = 0; trial < trials; trial++)
        {
            Try("cut file", () => Brain.Load(bytes[..random.Next(bytes.Length)]));
            Try("changed file", () => Brain.Load(Flip(bytes)));
            Try(
                "cut file, repaired",
                () => Brain.Load(Repair(bytes[..random.Next(HeaderSize, bytes.Length)])));
            Try(
                "changed file, repaired",
                () => Play(Brain.Load(Repair(Mutate(bytes, fields))), map, opening, state: null));
            string text = Pick(states).ToJsonString();
            Try("cut state", () => intact.Spawn(state: text[..random.Next(text.Length)], tacticalMap: map));
            Try("changed state", () => Play(intact, map, opening, Mutate(JsonNode.Parse(text)!)));
        }
    }

    private void Try(string damage, Action attempt)
    {
        string outcome = $"{damage}: worked";
        try
        {
            attempt();
        }
        catch (FieldcraftException)
        {
            outcome = $"{damage}: refused";
        }
        outcomes[outcome] = outcomes.GetValueOrDefault(outcome) + 1;
    }

    private void Play(Brain brain, TacticalMap? map, JsonObject[] lines, string? state)
    {
        transcript.Start(brain, map);
        foreach (JsonObject line in lines)
        {
            transcript.Apply(line);
            if (line["spawn"] is { } spawned && state != null)
                transcript.Agents[(int)spawned].Restore(state);
            if (line["spawn"] != null || random.Next(LinesPlayed) == 0)
                Answers.Report(transcript.Agents.Values.Last());
        }
        Answers.Report(transcript.Agents.Values.First());
    }

    private T Pick<T>(T[] choices) => choices[random.Next(choices.Length)];

    private byte[] Flip(byte[] original)
    {
        byte[] bytes = [.. original];
        bytes[random.Next(bytes.Length)] ^= (byte)(1 << random.Next(8));
        return bytes;
    }

    private byte[] Mutate(byte[] original, int[] fields)
    {
        byte[] bytes = random.Next(8) == 0 ? Flip(original) : [.. original];
        for (int changes = random.Next(1, 3); changes > 0; changes--)
        {
            Span<byte> field = bytes.AsSpan(Pick(fields));
            int choice = random.Next(8);
            if (choice == 0)
                BinaryPrimitives.WriteDoubleLittleEndian(field[..sizeof(double)], Pick(OddReals));
            else if (choice < 4)
                BinaryPrimitives.WriteInt32LittleEndian(field, Pick(OddWholes));
            else
                BinaryPrimitives.WriteInt32LittleEndian(
                    field, BinaryPrimitives.ReadInt32LittleEndian(field) + random.Next(-4, 5));
        }
        return bytes;
    }

    /// <summary>Replaces some parts with odd values, or with the names of other nodes.</summary>
    private string Mutate(JsonNode state)
    {
        string[] names = [.. state["nodes"]!.AsObject().Select(node => node.Key), ""];
        for (int changes = random.Next(1, 3); changes > 0; changes--)
        {
            JsonNode part = Pick([.. PartsOf(state)]);
            if (part.GetValueKind() is JsonValueKind.True or JsonValueKind.False)
                part.ReplaceWith(!(bool)part);
            else if (part.Parent is JsonObject storage && storage.ContainsKey("child") && random.Next(4) == 0)
                storage[Pick(["child", "cause"])] = random.Next(4) == 0 ? null : Pick(names);
            else
                part.ReplaceWith(JsonNode.Parse(Pick(OddJson)));
        }
        return state.ToJsonString();
    }
}
