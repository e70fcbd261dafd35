#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Fieldcraft.Brains;

namespace Fieldcraft
{
    /// <summary>How a match went. docs/external-games.md says what each part is used for.</summary>
    public sealed class MatchResult
    {
        // The side of each group of allies whose lines count.
        private readonly Dictionary<Team, int> counted = new();
        private readonly List<JsonMembers> frames = new();

        /// <summary>The result of a match between so many teams, each of which has scored 0.</summary>
        public MatchResult(int teams) => Scores = new double[teams];

        /// <summary>The score of each team. The highest wins.</summary>
        public IList<double> Scores { get; }

        /// <summary>How many ticks were played.</summary>
        public int Ticks { get; set; }

        /// <summary>How long the match lasted, in the game's time.</summary>
        public double? Seconds { get; set; }

        /// <summary>Why it ended, such as "capture".</summary>
        public string? Ending { get; set; }

        /// <summary>Any hash of what happened.</summary>
        public string? Digest { get; set; }

        /// <summary>More figures for reports, by name, each with a number for each team.</summary>
        public IDictionary<string, double[]> Columns { get; } = new Dictionary<string, double[]>();

        /// <summary>
        /// Counts the lines that an agent and its allies fire, up to the end of the match, for <c>--lines</c>
        /// and <c>tune --rules</c>. Call it for each agent that you spawn; allies are counted once.
        /// </summary>
        public void CountFired(int team, Agent agent) =>
            counted[(agent ?? throw new ArgumentNullException(nameof(agent))).Team] = team;

        /// <summary>Adds a frame to the replay, with <see cref="Scores"/> as they stand.</summary>
        public void AddFrame(IEnumerable<FrameBot> bots) => frames.Add(new JsonMembers
        {
            ["bots"] = bots.Select(bot => bot.Describe()).ToArray(),
            ["scores"] = Scores.ToArray(),
        });

        internal void WriteTo(JsonMembers answer)
        {
            answer["fired"] = counted.Count > 0
                ? Enumerable.Range(0, Scores.Count).Select(FiredBy).ToArray()
                : null;
            answer["scores"] = Scores;
            answer["ticks"] = Ticks;
            answer["seconds"] = Seconds;
            answer["ending"] = Ending;
            answer["digest"] = Digest;
            answer["columns"] = Columns;
            answer["frames"] = frames.Count > 0 ? frames : null;
        }

        private long[]? FiredBy(int side)
        {
            Team[] teams = counted.Keys.Where(team => counted[team] == side).ToArray();
            if (teams.Any(team => team.Fired.Length != teams[0].Fired.Length))
                throw new FieldcraftException(
                    "CountFired was given agents of different brains for one team.");
            return teams.FirstOrDefault()?.Fired
                .Select((_, line) => teams.Sum(team => team.Fired[line]))
                .ToArray();
        }
    }

    /// <summary>One bot in one frame of a replay. A bot that is missing from a frame is not alive.</summary>
    public readonly struct FrameBot
    {
        private readonly (long Id, int Team, double X, double Y, double Health, int? Line) bot;

        /// <summary>A bot at a position.</summary>
        /// <param name="id">Its own in the whole match.</param>
        /// <param name="team">The index of its team.</param>
        /// <param name="x">Its first coordinate.</param>
        /// <param name="y">Its second coordinate.</param>
        /// <param name="health">From 0 to any maximum.</param>
        /// <param name="line">
        /// The <see cref="Order.Line"/> of its current order, which the replay lights.
        /// </param>
        public FrameBot(long id, int team, double x, double y, double health = 1, int? line = null) =>
            bot = (id, team, x, y, health, line);

        internal JsonMembers Describe() => new()
        {
            ["id"] = bot.Id,
            ["team"] = bot.Team,
            ["x"] = bot.X,
            ["y"] = bot.Y,
            ["health"] = bot.Health,
            ["line"] = bot.Line,
        };
    }
}
