#nullable enable
using System;
using Fieldcraft.TacticalMaps;

namespace Fieldcraft.Brains
{
    /// <summary>An enemy that a team has seen lately.</summary>
    internal struct KnownEnemy
    {
        public long Id;
        public MapPoint Point; // where it was last seen
        public double SeenAt;
        public double MarkedAt; // when it last left a mark in SpotMemory.SightedAt
        public bool IsLost; // it is out of view, and the belief stands for it
    }

    /// <summary>What a team remembers of one spot.</summary>
    internal struct SpotMemory
    {
        public static readonly SpotMemory Blank = new()
        {
            ReachedAt = double.PositiveInfinity,
            ClearedAt = double.NegativeInfinity,
            SightedAt = double.NegativeInfinity,
            LostAt = double.NegativeInfinity,
        };

        public double Belief; // how likely a lost enemy is to be here; 1 at the likeliest spot
        public double Inflow; // the belief after the spread that is under way
        public double ReachedAt; // the earliest time at which a lost enemy could have walked here
        public double ClearedAt; // when the team last looked here and saw nobody
        // When an enemy was seen here; earlier in proportion, if it was only seen nearby.
        public double SightedAt;
        public double LostAt; // likewise, for the loss of an ally

        public readonly bool IsBlank =>
            Belief == 0 && ReachedAt == Blank.ReachedAt && ClearedAt == Blank.ClearedAt
            && SightedAt == Blank.SightedAt && LostAt == Blank.LostAt;

        public void RuleOut()
        {
            Belief = 0;
            ReachedAt = double.PositiveInfinity;
        }
    }

    /// <summary>
    /// What a team remembers: known enemies, sightings, losses, and where an enemy out of view may be.
    /// </summary>
    /// <remarks>
    /// The belief is an occupancy map, after Isla (2006). It diffuses along the links, and is cleared
    /// wherever the team looks. Plain diffusion would reach any spot at once, if faintly. Here it crosses a
    /// link only once an enemy could have walked that link.
    /// </remarks>
    internal sealed class TeamMemory
    {
        public const int MaxEnemies = 32; // a new one then replaces the one that was seen longest ago

        private const double Never = double.PositiveInfinity;
        // Seconds out of view; longer than between two looks in most games.
        private const double LostAfter = 0.35;
        private const double MarkEvery = 0.25; // seconds between the marks of an enemy that stays in view
        private const double MarkReach = 4; // spacings of walking over which a mark fades to nothing
        // Spacings of walking within which an enemy has slipped out of view.
        private const double LostReach = 2.5;
        private const int MaxSpreads = 8; // in one step; after a longer pause the belief lags
        private const double LeastBelief = 1e-200; // keeps a faint belief from rounding to 0

        public readonly TacticalMap Map;
        public readonly SpotMemory[] Ground; // for each spot; empty if the brain reads none
        public double Clock; // the latest time of any of the team's agents
        public double SpreadAt = Never; // when the belief last spread; infinite while no enemy is lost

        private readonly TacticalRules rules;
        private readonly KnownEnemy[] enemies = new KnownEnemy[MaxEnemies];
        private int enemyCount;

        public TeamMemory(TacticalMap map, TacticalRules rules)
        {
            Map = map;
            this.rules = rules;
            Ground = new SpotMemory[rules.RemembersGround ? map.Spots.Length : 0];
            Array.Fill(Ground, SpotMemory.Blank);
        }

        private enum Mark { Sighting, Loss, LostEnemy }

        public Span<KnownEnemy> Enemies => enemies.AsSpan(0, enemyCount);

        /// <summary>
        /// Takes in what one agent sees, at the start of a step of <paramref name="dt"/> seconds.
        /// </summary>
        public void Observe(AgentMemory agent, double dt, ReadOnlySpan<Sighting> sightings, MapPoint heading)
        {
            Clock = Math.Max(Clock, agent.JoinedAt + agent.Now + dt);
            foreach (Sighting sighting in sightings)
                NoteSighting(sighting.Id, new MapPoint(sighting.Position.X, sighting.Position.Y));
            Advance();
            if (SpreadAt != Never && Place.OnFloor(agent.Values, Slot.Self) is { IsFinite: true } eye)
                NoteView(eye, Geometry.Unit(heading.X, heading.Y));
        }

        /// <summary>Records that an agent is lost, where it last stood.</summary>
        public void NoteLoss(AgentMemory agent)
        {
            if (rules.NotesLosses && agent.Now > 0
                && Place.OnFloor(agent.Values, Slot.Self) is { IsFinite: true } point)
            {
                MarkAround(point, Mark.Loss, Clock);
            }
        }

        /// <summary>The value, from 0 to 1, of `belief`, `sightings` or `losses` at a spot.</summary>
        public double Recall(TacticalFunction function, int spot)
        {
            if (Ground.Length == 0)
                return 0;
            if (function == TacticalFunction.Belief)
                return Ground[spot].Belief;
            SpotMemory known = Ground[spot];
            double age = Clock - (function == TacticalFunction.Sightings ? known.SightedAt : known.LostAt);
            return Math.Max(1 - age / rules.Memory, 0);
        }

        public void AddEnemy(KnownEnemy enemy) => enemies[enemyCount++] = enemy;

        private void NoteSighting(long id, MapPoint point)
        {
            int row = 0;
            int oldest = 0;
            for (; row < enemyCount && enemies[row].Id != id; row++)
                oldest = enemies[row].SeenAt < enemies[oldest].SeenAt ? row : oldest;
            bool isNew = row == enemyCount;
            if (isNew && enemyCount < MaxEnemies)
                enemyCount++;
            ref KnownEnemy enemy = ref enemies[row == MaxEnemies ? oldest : row];
            enemy = new KnownEnemy { Id = id, Point = point, SeenAt = Clock, MarkedAt = enemy.MarkedAt };
            if (isNew || Clock >= enemy.MarkedAt + MarkEvery)
            {
                enemy.MarkedAt = Clock;
                MarkAround(point, Mark.Sighting, Clock);
            }
        }

        /// <summary>
        /// Forgets old enemies, starts a belief for each that has gone out of view, and lets that spread.
        /// </summary>
        private void Advance()
        {
            Span<KnownEnemy> known = Enemies;
            bool isAnyLost = false;
            enemyCount = 0;
            foreach (ref KnownEnemy enemy in known)
            {
                double age = Clock - enemy.SeenAt;
                if (age > rules.Memory)
                    continue;
                if (age > LostAfter && !enemy.IsLost && rules.EnemySpeed > 0)
                {
                    enemy.IsLost = true;
                    SpreadAt = Math.Min(SpreadAt, enemy.SeenAt);
                    MarkAround(enemy.Point, Mark.LostEnemy, enemy.SeenAt);
                }
                isAnyLost |= enemy.IsLost;
                AddEnemy(enemy);
            }

            if (isAnyLost)
            {
                double period = Map.Spacing / rules.EnemySpeed;
                SpreadAt = Math.Max(SpreadAt, Clock - MaxSpreads * period);
                for (int spreads = 0; spreads < MaxSpreads && SpreadAt + period <= Clock; spreads++)
                {
                    SpreadAt += period;
                    Spread();
                }
            }
            else if (SpreadAt != Never)
            {
                SpreadAt = Never;
                foreach (ref SpotMemory spot in Ground.AsSpan())
                    spot.RuleOut();
            }
        }

        /// <summary>
        /// Clears the belief at the spots that one agent sees. Its heading is a unit vector.
        /// </summary>
        private void NoteView(MapPoint eye, MapPoint heading)
        {
            Tables tables = Map.Tables;
            int here = tables.NearestSpot(eye);
            for (int spot = 0; spot < Ground.Length; spot++)
            {
                if (!(Ground[spot].Belief > 0 && tables.SpotsSee(here, spot)))
                    continue;
                MapPoint point = Map.Spots[spot];
                double distance = Geometry.Distance(eye, point);
                double ahead = (point.X - eye.X) * heading.X + (point.Y - eye.Y) * heading.Y;
                bool isAhead = ahead >= rules.ViewCosine * distance;
                if (distance <= rules.Sight && (isAhead || distance <= Map.Spacing)
                    && tables.Sight.IsClear(eye, point))
                {
                    Ground[spot].RuleOut();
                    Ground[spot].ClearedAt = Clock;
                }
            }
        }

        /// <summary>
        /// Records something at the spots near a point, the more faintly the longer the walk.
        /// </summary>
        private void MarkAround(MapPoint point, Mark mark, double time)
        {
            if (Ground.Length == 0)
                return;
            Search search = Map.SearchFrom(point);
            double reach = (mark == Mark.LostEnemy ? LostReach : MarkReach) * Map.Spacing;
            for (int rank = 0; search.SpotByRank(rank, reach) is int near and not Tables.NoSpot; rank++)
            {
                ref SpotMemory spot = ref Ground[near];
                double walk = search.WalkToSpot(near);
                switch (mark)
                {
                    case Mark.Sighting:
                        spot.SightedAt = Math.Max(spot.SightedAt, time - rules.Memory * walk / reach);
                        break;
                    case Mark.Loss:
                        spot.LostAt = Math.Max(spot.LostAt, time - rules.Memory * walk / reach);
                        break;
                    default:
                        spot.Belief = Math.Max(Math.Max(spot.Belief, 1 - walk / reach), LeastBelief);
                        spot.ReachedAt = Math.Min(spot.ReachedAt, time + walk / rules.EnemySpeed);
                        break;
                }
            }
        }

        /// <summary>
        /// A spot gives an equal share of its belief to each link, and keeps the shares that cannot cross.
        /// </summary>
        private void Spread()
        {
            LinkTable links = Map.Tables.Links;
            for (int spot = 0; spot < Ground.Length; spot++)
            {
                ref SpotMemory source = ref Ground[spot];
                if (!(source.Belief > 0))
                    continue;
                int shares = links.Firsts[spot + 1] - links.Firsts[spot] + 1;
                double share = source.Belief / shares;
                for (int link = links.Firsts[spot]; link < links.Firsts[spot + 1]; link++)
                {
                    ref SpotMemory target = ref Ground[links.Spots[link]];
                    double seconds = Map.Tables.LinkCosts[link] / rules.EnemySpeed;
                    double arrival = Math.Max(source.ReachedAt, target.ClearedAt) + seconds;
                    if (arrival > SpreadAt)
                        continue;
                    target.Inflow += share;
                    target.ReachedAt = Math.Min(target.ReachedAt, arrival);
                    shares--;
                }
                source.Inflow += shares * share;
            }

            double peak = LeastBelief;
            foreach (ref SpotMemory spot in Ground.AsSpan())
                peak = Math.Max(peak, spot.Inflow);
            foreach (ref SpotMemory spot in Ground.AsSpan())
            {
                spot.Belief = spot.Inflow > 0 ? Math.Max(spot.Inflow / peak, LeastBelief) : 0;
                spot.Inflow = 0;
            }
        }
    }
}
