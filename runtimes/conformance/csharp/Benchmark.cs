using System.Text.Json;

namespace Fieldcraft.Conformance;

/// <summary>
/// The C# side of benchmarks/csharp.py. The first line of input has the names of some facts, and the second
/// their values, as [frame, fact, agent]. For each later line it plays all the frames once, and prints what
/// that took and decided.
/// </summary>
internal static class Benchmark
{
    private const double FrameSeconds = 0.1;

    public static int Run(string file)
    {
        Brain brain = Brain.Load(File.ReadAllBytes(file));
        FactSense[] facts =
            Array.ConvertAll(JsonSerializer.Deserialize<string[]>(Console.ReadLine()!)!, brain.FactSense);
        bool[][][] frames = JsonSerializer.Deserialize<bool[][][]>(Console.ReadLine()!)!;
        Agent[] agents = [.. frames[0][0].Select((_, seed) => brain.Spawn(seed))];
        byte[] actions = new byte[frames.Length * agents.Length];
        while (Console.ReadLine() != null)
        {
            TimeSpan began = Environment.CpuUsage.TotalTime;
            long allocated = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 0; frame < frames.Length; frame++)
                Decide(agents, facts, frames[frame], actions.AsSpan(frame * agents.Length));
            allocated = GC.GetAllocatedBytesForCurrentThread() - allocated;
            double seconds = (Environment.CpuUsage.TotalTime - began).TotalSeconds;
            Console.WriteLine(JsonSerializer.Serialize(new { seconds, allocated, actions }));
        }
        return 0;
    }

    private static void Decide(Agent[] agents, FactSense[] facts, bool[][] values, Span<byte> actions)
    {
        for (int index = 0; index < agents.Length; index++)
        {
            Agent agent = agents[index];
            for (int fact = 0; fact < facts.Length; fact++)
                agent.Set(facts[fact], values[fact][index]);
            foreach (Order order in agent.Step(FrameSeconds))
                actions[index] = (byte)order.ActionIndex;
        }
    }
}
