using CoinRaid;
using Fieldcraft;

switch (args)
{
    case ["serve"]:
        ExternalGame.Serve(Headless.Play);
        return 0;
    case ["play" or "watch", _, ..] and { Length: <= 3 }:
        try
        {
            Brain[] brains =
                [Brain.Load(File.ReadAllBytes(args[1])), Brain.Load(File.ReadAllBytes(args[^1]))];
            Terminal.Play(brains, Random.Shared.Next(), hasPlayer: args[0] == "play");
            Console.WriteLine();
            return 0;
        }
        catch (Exception error) when (
            error is FieldcraftException or IOException or UnauthorizedAccessException)
        {
            Console.Error.WriteLine(error.Message);
            return 2;
        }
    default:
        Console.Error.WriteLine("Usage: CoinRaid play|watch BLUE.brain [RED.brain], or CoinRaid serve");
        return 2;
}
