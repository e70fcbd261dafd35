// The C# side of the tests in tests/runtimes. The first argument chooses the runner.

using Fieldcraft.Conformance;

switch (args)
{
    case ["brains", var transcript]:
        return BrainRunner.Answer(transcript);
    case ["record", var transcript]:
        return BrainRunner.Record(transcript);
    case ["allocations", var transcript]:
        return BrainRunner.CountAllocations(transcript);
    case ["tactics", .. var rest]:
        return TacticalMapRunner.Run(rest);
    default:
        Console.Error.WriteLine("The first argument must name a runner. Program.cs lists them.");
        return 2;
}
