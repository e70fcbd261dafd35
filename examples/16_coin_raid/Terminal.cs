using System.Numerics;
using Fieldcraft;

namespace CoinRaid;

/// <summary>
/// The game in a terminal. Into a pipe it plays at full speed, and prints only the last frame.
/// </summary>
internal static class Terminal
{
    private const string ClearScreen = "\e[2J";
    private const string GoToTop = "\e[H";
    private const string ClearRestOfLine = "\e[K";
    private const string Plain = "\e[0m";
    private const int MostShown = 9; // coins, since a load is one digit

    private static readonly string[] TeamNames = ["Blue", "Red"];
    private static readonly string[] TeamColours = ["\e[1;36m", "\e[1;31m"];

    /// <summary>Plays a match. If there is a player, the arrow keys steer the first blue raider.</summary>
    public static void Play(Brain[] brains, int seed, bool hasPlayer)
    {
        var arena = new Arena(seed);
        Raider? player = hasPlayer ? arena.Raiders[0] : null;
        Pilot[] pilots = [.. Pilot.ForAll(arena, brains, seed).Where(pilot => pilot.Raider != player)];
        bool isLive = !Console.IsOutputRedirected;
        Console.Write(isLive ? ClearScreen : "");
        while (!arena.IsOver && ReadKeys(player))
        {
            foreach (Pilot pilot in pilots)
                pilot.Think();
            arena.Tick();
            if (isLive)
            {
                Console.Write(GoToTop + Draw(arena, pilots, player, isLive));
                Thread.Sleep(TimeSpan.FromSeconds(Arena.TickSeconds));
            }
        }
        Console.Write(isLive ? "" : Draw(arena, pilots, player, isLive));
    }

    /// <summary>Returns false if the person has quit.</summary>
    private static bool ReadKeys(Raider? player)
    {
        while (!Console.IsInputRedirected && Console.KeyAvailable)
        {
            ConsoleKey key = Console.ReadKey(intercept: true).Key;
            if (key is ConsoleKey.Q or ConsoleKey.Escape)
                return false;
            if (player != null)
                player.Heading = HeadingFor(key);
        }
        return true;
    }

    private static Vector2 HeadingFor(ConsoleKey key) => key switch
    {
        ConsoleKey.LeftArrow => -Vector2.UnitX,
        ConsoleKey.RightArrow => Vector2.UnitX,
        ConsoleKey.UpArrow => -Vector2.UnitY,
        ConsoleKey.DownArrow => Vector2.UnitY,
        _ => Vector2.Zero,
    };

    private static string Draw(Arena arena, Pilot[] pilots, Raider? player, bool isLive)
    {
        string Paint(int team, string text) => isLive ? TeamColours[team] + text + Plain : text;
        string NameOf(Raider raider) => raider == player ? "@" : $"{(char)('A' + raider.Id)}";

        // A cell is two characters, which is about square.
        string?[][] cells =
            [.. Enumerable.Range(0, Arena.Height + 1).Select(_ => new string?[Arena.Width + 1])];
        void Put(Vector2 place, string cell) =>
            cells[(int)MathF.Round(place.Y)][(int)MathF.Round(place.X)] = cell;
        foreach (Vector2 coin in arena.Coins)
            Put(coin, "$ ");
        for (int team = 0; team < Arena.Teams; team++)
            Put(Arena.HomeOf(team), Paint(team, "[]"));
        foreach (Raider raider in arena.Raiders)
        {
            string state = raider.Daze > 0 ? "*" : $"{Math.Min(raider.Load, MostShown)}";
            Put(raider.Position, Paint(raider.Team, NameOf(raider) + state));
        }

        string scores = string.Join(
            "   ", arena.Scores.Select((score, team) => Paint(team, $"{TeamNames[team]} {score}")));
        string keys = player == null ? "Q quits." : "Arrows steer @, space stops, Q quits.";
        string edge = $"+{new string('-', 2 * cells[0].Length)}+";
        string[] lines =
        [
            $"{scores}   {arena.SecondsLeft:0} s left   {keys}",
            edge,
            .. cells.Select(row => $"|{string.Concat(row.Select(cell => cell ?? "  "))}|"),
            edge,
            .. pilots
                .Where(pilot => pilot.Raider.Team == 1)
                .Select(pilot => Why(NameOf(pilot.Raider), pilot.Agent, edge.Length)),
        ];
        return string.Join(isLive ? ClearRestOfLine + "\n" : "\n", lines) + (isLive ? ClearRestOfLine : "\n");
    }

    /// <summary>The line behind an agent's order, cut to fit.</summary>
    private static string Why(string name, Agent agent, int width)
    {
        string text = $"{name}: {agent.Explain().Select(reason => reason.Line.Code).LastOrDefault()}";
        return text[..Math.Min(text.Length, width)];
    }
}
