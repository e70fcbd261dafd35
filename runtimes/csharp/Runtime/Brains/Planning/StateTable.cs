#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The states that a GOAP search has reached, in that order. Each is some words of bits and some numbers.
    /// A successor is made in the row after the last, and a hash table then tells whether it is new.
    /// </summary>
    internal sealed class StateTable
    {
        private const ulong GoldenRatio = 0x9E3779B97F4A7C15; // of 2^64; an odd multiplier that mixes well

        private readonly long[] bits; // [state, word]
        private readonly double[] numbers; // [state, number]
        private readonly int[] buckets; // each holds a state plus one, or 0
        private readonly int[] bucketOf; // for each state, so that a small search clears only its own buckets
        private int words;
        private int[] slots = Array.Empty<int>(); // from which the numbers come

        public StateTable(PlannerTables tables)
        {
            int SizeFor(Func<Problem, int> each) =>
                PlanningWorkspace.SizeFor(
                    tables, isHtn: false, (planner, problem) => (planner.Budget + 1L) * each(problem));

            bits = new long[SizeFor(problem => problem.Words)];
            numbers = new double[SizeFor(problem => problem.Numbers.Length)];
            bucketOf = new int[SizeFor(_ => 1)];
            int size = 1;
            while (size < 2 * Capacity)
                size *= 2;
            buckets = new int[size];
        }

        public int Capacity => bucketOf.Length;

        /// <summary>How many states there are, and so the row in which the next is made.</summary>
        public int Count { get; private set; }

        public void Clear(Problem problem)
        {
            for (int state = 0; state < Count; state++)
                buckets[bucketOf[state]] = 0;
            Count = 0;
            words = problem.Words;
            slots = problem.Numbers;
        }

        public Span<long> BitsOf(int state) => bits.AsSpan(state * words, words);

        /// <summary>Whether a tracked condition holds in a state.</summary>
        public bool Holds(int state, Condition condition)
        {
            bool isSet = (BitsOf(state)[condition.Bit / Masks.BitsPerWord] & Masks.Of(condition.Bit)) != 0;
            return isSet != condition.IsNegated;
        }

        /// <summary>Puts a state's numbers into an agent's values, for expressions to read.</summary>
        public void Imagine(int state, AgentMemory agent) =>
            PlanningWorkspace.Load(agent, slots, numbers, state * slots.Length);

        /// <summary>
        /// Completes the next row with the agent's numbers. Returns the earlier state that equals it, or else
        /// adds it.
        /// </summary>
        public int FindOrAdd(AgentMemory agent)
        {
            ulong hash = 0;
            foreach (long word in BitsOf(Count))
                hash = Mix(hash, word);
            for (int index = 0; index < slots.Length; index++)
            {
                double value = agent.Values[slots[index]];
                // So that -0 hashes as 0 does.
                numbers[Count * slots.Length + index] = value = value == 0 ? 0 : value;
                hash = Mix(hash, BitConverter.DoubleToInt64Bits(value));
            }
            int mask = buckets.Length - 1;
            int bucket = (int)(hash >> 33) & mask;
            for (; buckets[bucket] != 0; bucket = (bucket + 1) & mask)
            {
                if (AreEqual(buckets[bucket] - 1, Count))
                    return buckets[bucket] - 1;
            }
            bucketOf[Count] = bucket;
            buckets[bucket] = Count + 1;
            return Count++;
        }

        private static ulong Mix(ulong hash, long word)
        {
            hash ^= unchecked((ulong)word);
            return unchecked((hash ^ hash >> 32) * GoldenRatio);
        }

        private bool AreEqual(int one, int other)
        {
            for (int word = 0; word < words; word++)
            {
                if (bits[one * words + word] != bits[other * words + word])
                    return false;
            }
            for (int index = 0; index < slots.Length; index++)
            {
                if (numbers[one * slots.Length + index] != numbers[other * slots.Length + index])
                    return false;
            }
            return true;
        }
    }
}
