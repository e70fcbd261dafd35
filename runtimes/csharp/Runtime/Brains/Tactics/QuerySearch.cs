#nullable enable
using System;
using Fieldcraft.TacticalMaps;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Answers a query: lists the candidates, scores each, and takes the best one that passes every filter.
    /// </summary>
    /// <remarks>
    /// A filter is evaluated only for a candidate that would beat the best so far. That saves most lines of
    /// sight, and cannot change the answer, since a query's lines have no effects.
    /// </remarks>
    internal sealed class QuerySearch
    {
        private const double Infinity = double.PositiveInfinity;
        // Seconds for which a spot that still passes is kept without a search.
        private const double SearchPeriod = 0.5;
        private const long DrawsPerLine = 1 << 16;
        // To a spacing, when a place is rounded to key its random numbers.
        private const double PlaceSteps = 64;
        private const int PlaceBits = 15; // that are kept of each coordinate

        private readonly TacticalMap map;
        private readonly Claims claims = new();
        private Candidate[] candidates;
        private int count;

        // The query that is being answered.
        private AgentMemory agent = null!;
        private Query query = null!;
        private int stack;
        private long key; // of this search's random numbers
        private RandomStream random; // of the candidate whose lines are being evaluated
        private int spot = Tables.NoSpot; // likewise

        public QuerySearch(TacticalMap map)
        {
            this.map = map;
            candidates = new Candidate[Math.Max(map.Spots.Length, TeamMemory.MaxEnemies)];
        }

        private bool HasAnswer => Place.IsKnown(agent.Values, query.Slot + QuerySlot.Answer);

        private MapPoint Answer => Place.OnFloor(agent.Values, query.Slot + QuerySlot.Answer);

        private MapPoint Centre => Place.OnFloor(agent.Values, query.Slot + QuerySlot.Centre);

        private double Reach => this[QuerySlot.Within] / agent.Values[Slot.Scale];

        private double ClaimRadius => this[QuerySlot.ClaimRadius] / agent.Values[Slot.Scale];

        private ref double this[int offset] => ref agent.Values[query.Slot + offset];

        /// <summary>
        /// Makes room for the queries of a team of this size, so that they need not allocate.
        /// </summary>
        public void Reserve(int teamSize)
        {
            claims.Reserve(teamSize);
            if (candidates.Length < teamSize)
                candidates = new Candidate[2 * teamSize];
        }

        /// <summary>
        /// The spot of the current candidate if a point is there, which saves looking for it. Else none.
        /// </summary>
        public int CandidateAt(MapPoint point) =>
            spot != Tables.NoSpot && map.Spots[spot] == point ? spot : Tables.NoSpot;

        /// <summary>
        /// Brings the answer of one of an agent's queries up to date, and returns the slot of that answer.
        /// </summary>
        public int Ask(AgentMemory agent, int number, int stack)
        {
            this.agent = agent;
            this.stack = stack;
            query = agent.Program.Queries[number];
            this[QuerySlot.AskedAt] = agent.Now;
            claims.Gather(agent, query);
            if (!KeepsAnswer())
            {
                this[QuerySlot.Searches]++;
                this[QuerySlot.SearchAt] = query.IsOverEntities ? agent.Now : agent.Now + SearchPeriod;
                KeyRandomNumbers();
                if (!Centre.IsFinite)
                    this[QuerySlot.Answer] = Place.Missing;
                else if (!(query.PrefersNearest && TakeNearest()))
                    TakeBest();
            }
            if (this[QuerySlot.ClaimRadius] > 0 && HasAnswer)
                Claims.Take(agent, query.Slot + QuerySlot.Answer, ClaimRadius);
            spot = Tables.NoSpot;
            return query.Slot + QuerySlot.Answer;
        }

        private bool KeepsAnswer()
        {
            if (!(HasAnswer && agent.Now < this[QuerySlot.SearchAt] - AgentMemory.TimeTolerance))
                return false;
            KeyRandomNumbers();
            Consider(new Candidate(Answer, agent.Values[Slot.Self + Place.Z]));
            return Passes();
        }

        private void KeyRandomNumbers()
        {
            if (query.IsRandom)
                key = RandomStream.Split(
                    RandomStream.Split(agent.Random.Key, query.Slot), (long)this[QuerySlot.Searches]);
        }

        /// <summary>
        /// Answers with the nearest spot that passes. False if that must be weighed against an old answer.
        /// </summary>
        private bool TakeNearest()
        {
            // The search is asked for each time, since a filter's own walks may have displaced it.
            int SpotAt(int rank) => map.SearchFrom(Centre).SpotByRank(rank, Reach);

            for (int rank = 0; SpotAt(rank) is int nearest and not Tables.NoSpot; rank++)
            {
                Candidate candidate = CandidateFor(nearest);
                Consider(candidate);
                if (!Passes())
                    continue;
                if (HasAnswer && !IsAnswer(candidate))
                    return false;
                Write(QuerySlot.Answer, candidate);
                return true;
            }
            this[QuerySlot.Answer] = Place.Missing;
            return true;
        }

        /// <summary>
        /// The old answer stays if it passes, and trails the best by at most KEEP times the scores' range.
        /// </summary>
        private void TakeBest()
        {
            (int Index, double Score) best = (Slot.None, -Infinity), kept = best;
            double lowest = Infinity, highest = -Infinity;
            ListCandidates();
            for (int index = 0; index < count; index++)
            {
                Consider(candidates[index]);
                double score = Score();
                if (double.IsFinite(score))
                {
                    lowest = Math.Min(lowest, score);
                    highest = Math.Max(highest, score);
                }
                bool isAnswer = score > -Infinity && IsAnswer(candidates[index]);
                if ((score > best.Score || isAnswer) && Passes())
                {
                    best = score > best.Score ? (index, score) : best;
                    kept = isAnswer ? (index, score) : kept;
                }
            }
            if (kept.Index != Slot.None
                && kept.Score >= best.Score - this[QuerySlot.Keep] * Math.Max(highest - lowest, 0))
            {
                best = kept;
            }
            if (best.Index == Slot.None)
                this[QuerySlot.Answer] = Place.Missing;
            else
                Write(QuerySlot.Answer, candidates[best.Index]);
        }

        /// <summary>Spots come nearest first, so the nearest wins a tie.</summary>
        private void ListCandidates()
        {
            Search search = map.SearchFrom(Centre);
            double reach = Reach;
            count = 0;
            if (query.Candidates == Candidates.Allies)
            {
                for (AgentMemory ally = agent.NextAlly; ally != agent; ally = ally.NextAlly)
                    Offer(Place.OnFloor(ally.Values, Slot.Self), ally.Values[Slot.Self + Place.Z], ally.Id);
            }
            else if (query.Candidates == Candidates.Enemies)
            {
                Span<KnownEnemy> enemies = agent.Team.Memory is TeamMemory memory ? memory.Enemies : default;
                foreach (KnownEnemy enemy in enemies)
                    Offer(enemy.Point, agent.Values[Slot.Self + Place.Z], enemy.Id);
            }
            else
            {
                for (int rank = 0; search.SpotByRank(rank, reach) is int next and not Tables.NoSpot; rank++)
                {
                    if (query.Candidates == Candidates.Spots || map.Tables.Spots.IsChokepoint[next])
                        candidates[count++] = CandidateFor(next);
                }
            }

            void Offer(MapPoint point, double z, double id)
            {
                if (point.IsFinite && (reach == Infinity || search.WalkTo(point) <= reach))
                    candidates[count++] = new Candidate(point, z, id);
            }
        }

        private Candidate CandidateFor(int index) =>
            new(map.Spots[index], agent.Values[Slot.Self + Place.Z], spot: index);

        private bool IsAnswer(in Candidate candidate) =>
            candidate.Id != Slot.None
                ? HasAnswer && this[QuerySlot.Answer + Place.Id] == candidate.Id
                : Answer == candidate.Point;

        private void Write(int offset, in Candidate candidate) =>
            Place.Write(
                agent.Values,
                query.Slot + offset,
                candidate.Point.X,
                candidate.Point.Y,
                candidate.Z,
                candidate.Id);

        /// <summary>
        /// Makes a candidate the query's `spot`. It has random numbers of its own, whichever others are
        /// tried.
        /// </summary>
        private void Consider(in Candidate candidate)
        {
            Write(QuerySlot.Candidate, candidate);
            spot = candidate.Spot;
            if (!query.IsRandom)
                return;
            long identity = candidate.Id != Slot.None
                ? (long)candidate.Id
                : Round(candidate.Point.X) << PlaceBits | Round(candidate.Point.Y);
            random.Key = RandomStream.Split(key, identity);
        }

        private long Round(double coordinate) =>
            (long)(coordinate * (PlaceSteps / map.Spacing)) & ((1 << PlaceBits) - 1);

        private double Score()
        {
            double score = 0;
            for (int line = 0; line < query.Scores.Length; line++)
                score += Evaluate(query.Scores[line], line);
            return score;
        }

        private bool Passes()
        {
            if (claims.Cover(Place.OnFloor(agent.Values, query.Slot + QuerySlot.Candidate), ClaimRadius))
                return false;
            for (int line = 0; line < query.Filters.Length; line++)
            {
                if (Evaluate(query.Filters[line], query.Scores.Length + line) == 0)
                    return false;
            }
            return true;
        }

        private double Evaluate(in Expression expression, int line)
        {
            random.Draws = line * DrawsPerLine;
            return Evaluator.Evaluate(agent, expression, stack, ref random);
        }

        /// <summary>A place that a query may answer with.</summary>
        private readonly struct Candidate
        {
            public readonly MapPoint Point;
            public readonly double Z;
            public readonly double Id;
            public readonly int Spot;

            public Candidate(MapPoint point, double z, double id = Slot.None, int spot = Tables.NoSpot)
            {
                Point = point;
                Z = z;
                Id = id;
                Spot = spot;
            }
        }
    }
}
