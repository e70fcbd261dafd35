// The C# side of the tests in tests/runtimes, and of benchmarks/csharp.py. The first argument chooses the
// runner.

using System.Globalization;
using Fieldcraft.Conformance;

// Whatever the runtime reads or writes in the player's culture then comes out wrong.
var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
culture.NumberFormat.NumberDecimalSeparator = ",";
culture.NumberFormat.NumberGroupSeparator = ".";
culture.NumberFormat.NegativeSign = "\u2212";
if (args is not ["tactics", ..])
    CultureInfo.CurrentCulture = culture;

switch (args)
{
    case ["brains", var transcript]:
        return BrainRunner.Answer(transcript);
    case ["record", var transcript]:
        return BrainRunner.Record(transcript);
    case ["allocations", var transcript]:
        return BrainRunner.CountAllocations(transcript);
    case ["damage", var transcript, var trials]:
        return DamageRunner.Run(transcript, int.Parse(trials, CultureInfo.InvariantCulture));
    case ["check", var folder, var name]:
        return new ApiChecks(folder).Run(name);
    case ["benchmark", var brain]:
        return Benchmark.Run(brain);
    case ["tactics", .. var rest]:
        return TacticalMapRunner.Run(rest);
    default:
        Console.Error.WriteLine("The first argument must name a runner. Program.cs lists them.");
        return 2;
}
