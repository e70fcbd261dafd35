using Fieldcraft;

namespace CoinRaid;

/// <summary>The game without its screen, as `fieldcraft compare` and `tune` play it.</summary>
internal static class Headless
{
    public static MatchResult Play(MatchRequest request)
    {
        if (request.Files.Count != Arena.Teams || request.Map != null || request.Settings.Count > 0)
            throw new FieldcraftException("Coin Raid takes two teams, and has no maps or settings.");
        var arena = new Arena(request.Seed);
        var result = new MatchResult(Arena.Teams) { Ticks = Arena.MatchTicks, Seconds = arena.SecondsLeft };
        Pilot[] pilots = Pilot.ForAll(arena, [request.LoadBrain(0), request.LoadBrain(1)], request.Seed);
        foreach (Pilot pilot in pilots)
            result.CountFired(pilot.Raider.Team, pilot.Agent);

        while (!arena.IsOver)
        {
            foreach (Pilot pilot in pilots)
                pilot.Think();
            arena.Tick();
            for (int team = 0; team < Arena.Teams; team++)
                result.Scores[team] = arena.Scores[team];
            if (request.WantsFrames)
                result.AddFrame(pilots.Select(pilot => InFrame(pilot.Raider, pilot.Line)));
        }
        result.Columns["stolen"] = [.. arena.Stolen];
        return result;
    }

    /// <summary>In a replay y points up, and in the terminal down.</summary>
    private static FrameBot InFrame(Raider raider, int? line) =>
        new(raider.Id, raider.Team, raider.Position.X, Arena.Height - raider.Position.Y, line: line);
}
