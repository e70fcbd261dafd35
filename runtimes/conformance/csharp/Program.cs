// The C# side of the tests in tests/runtimes. The first argument chooses the runner.

using Fieldcraft.Conformance;

switch (args.FirstOrDefault())
{
    case "tactics":
        return TacticalMapRunner.Run(args[1..]);
    default:
        Console.Error.WriteLine("The first argument must name a runner. Program.cs lists them.");
        return 2;
}
