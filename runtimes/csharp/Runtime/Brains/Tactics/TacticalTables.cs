#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// What a brain keeps of its enemies, and what it assumes about them and about its own sight.
    /// </summary>
    internal sealed class TacticalRules
    {
        public bool NeedsSightings;
        public bool NotesLosses;
        public bool RemembersGround; // it reads what its team remembers of each spot
        public bool NeedsHeading;
        public double EnemySpeed; // 0 if the team keeps no belief
        public double Sight;
        public double ViewCosine; // of half the field of view
        public double Memory; // seconds for which it remembers a sighting or a loss

        /// <summary>Whether its team has a memory to keep up and to save.</summary>
        public bool Remembers => NeedsSightings || NotesLosses;
    }

    /// <summary>What a query chooses among. The numbers are fixed.</summary>
    internal enum Candidates { Spots, Chokepoints, Allies, Enemies }

    /// <summary>One use of a QUERY, with the arguments of that use.</summary>
    internal sealed class Query
    {
        public int Slot; // the first of its slots, which is also that of its answer
        public Candidates Candidates;
        public bool IsRandom; // a line of it draws random numbers
        // It is over spots, and none scores more than one that is nearer to its centre.
        public bool PrefersNearest;
        public Expression[] Scores = Array.Empty<Expression>();
        public Expression[] Filters = Array.Empty<Expression>();

        public bool IsOverEntities => Candidates is Candidates.Allies or Candidates.Enemies;
    }
}
