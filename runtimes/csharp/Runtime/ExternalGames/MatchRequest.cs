#nullable enable
using System;
using System.Collections.Generic;

namespace Fieldcraft
{
    /// <summary>A match that Fieldcraft asks a game to play.</summary>
    public sealed class MatchRequest
    {
        private const long SeedLimit = 1L << 31;

        private readonly BrainCache brains;

        internal MatchRequest(JsonPart request, BrainCache brains)
        {
            this.brains = brains;
            Seed = (int)request["seed"].Whole(SeedLimit);
            Map = request["map"].IsNull ? null : request["map"].Text;
            Settings =
                request["settings"].Raw as Dictionary<string, object?> ?? new Dictionary<string, object?>();
            Files = Array.ConvertAll(request["teams"].Items, team => team["file"].Text);
            WantsFrames = request["frames"].Raw is true;
        }

        /// <summary>The source of all chance in the match.</summary>
        public int Seed { get; }

        /// <summary>The absolute path of the map, or null.</summary>
        public string? Map { get; }

        /// <summary>
        /// The settings by name. A value is a double, a bool, a string, or a list or dictionary of such.
        /// </summary>
        public IReadOnlyDictionary<string, object?> Settings { get; }

        /// <summary>The absolute path of each team's entrant.</summary>
        public IReadOnlyList<string> Files { get; }

        /// <summary>Whether the result should have frames, for a replay.</summary>
        public bool WantsFrames { get; }

        /// <summary>
        /// The brain of a team. The 64 that were used last are kept, and so are not read again.
        /// </summary>
        /// <exception cref="FieldcraftException">The entrant cannot be read, or is not a brain.</exception>
        public Brain LoadBrain(int team) => brains.Load(Files[team]);
    }
}
