// The C# side of tests/runtimes and benchmarks/csharp.py. The first argument chooses the runner.

using System.Globalization;
using Fieldcraft;
using Fieldcraft.Conformance;

// Whatever the runtime reads or writes in the player's culture then comes out wrong.
var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
culture.NumberFormat.NumberDecimalSeparator = ",";
culture.NumberFormat.NumberGroupSeparator = ".";
culture.NumberFormat.NegativeSign = "\u2212";
if (args is not ["tactics", ..])
    CultureInfo.CurrentCulture = culture;

try
{
    return args switch
    {
        ["brains", var transcript] => BrainRunner.Answer(transcript),
        ["record", var transcript] => BrainRunner.Record(transcript),
        ["allocations", var transcript] => BrainRunner.CountAllocations(transcript),
        ["damage", var transcript, var trials] => DamageRunner.Run(transcript, int.Parse(trials, culture)),
        ["check", var folder, var name] => new ApiChecks(folder).Run(name),
        ["benchmark", var brain] => Benchmark.Run(brain),
        ["tactics", .. var rest] => TacticalMapRunner.Run(rest),
        _ => throw new FieldcraftException("The first argument must name a runner. Program.cs lists them."),
    };
}
catch (FieldcraftException error)
{
    Console.Error.WriteLine(error.Message);
    return 2;
}
