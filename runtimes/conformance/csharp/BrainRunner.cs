using System.Text.Json.Nodes;

namespace Fieldcraft.Conformance;

/// <summary>The ways to play a transcript.</summary>
internal static class BrainRunner
{
    /// <summary>Prints the answers, as the conformance suite asks.</summary>
    public static int Answer(string path)
    {
        using var output = new StreamWriter(Console.OpenStandardOutput());
        Transcript transcript = Transcript.Beside(path);
        foreach (JsonNode line in Transcript.Read(path))
        {
            if (transcript.Apply(line) is { } answer)
                output.WriteLine(answer.ToJsonString());
        }
        return 0;
    }

    /// <summary>Prints the recording of a transcript that has one brain.</summary>
    public static int Record(string path)
    {
        Play(path, new Recorder(Console.Out));
        return 0;
    }

    /// <summary>
    /// Prints the bytes that steps allocate, from each agent's first. A first pass lets .NET load its types.
    /// </summary>
    public static int CountAllocations(string path)
    {
        Play(path);
        Console.WriteLine(Play(path).Allocated);
        return 0;
    }

    private static Transcript Play(string path, Recorder? recorder = null)
    {
        Transcript transcript = Transcript.Beside(path, recorder);
        foreach (JsonNode line in Transcript.Read(path))
            transcript.Apply(line);
        return transcript;
    }
}
