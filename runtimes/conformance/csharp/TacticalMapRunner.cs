namespace Fieldcraft.Conformance;

/// <summary>Checks the header of each .tactics file.</summary>
internal static class TacticalMapRunner
{
    public static int Run(string[] paths)
    {
        foreach (string path in paths)
            Console.WriteLine(new BinaryFile(File.ReadAllBytes(path), "FCTACTIC", 1, ".tactics").Checksum);
        return 0;
    }
}
