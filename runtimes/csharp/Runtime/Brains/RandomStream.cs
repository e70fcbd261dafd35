#nullable enable
using System;
using System.Text;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Random numbers from a counter hash: a draw depends on nothing but the key and how many came before.
    /// </summary>
    internal struct RandomStream
    {
        private const double HashRange = 1L << 32;

        public long Key; // 63 bits
        public long Draws;

        /// <summary>
        /// The stream of an agent whose team has had <paramref name="earlier"/> agents before it.
        /// </summary>
        public static RandomStream ForAgent(long seed, int earlier)
        {
            byte[] text = Encoding.ASCII.GetBytes(FormattableString.Invariant($"agent\0{seed}\0{earlier}"));
            return new RandomStream { Key = (long)(Blake2b.Digest64(text) >> 1) };
        }

        /// <summary>The key of one of the streams under a key.</summary>
        public static long Split(long key, long index)
        {
            long high = Hash(key, unchecked(2 * index)) & int.MaxValue;
            return high << 32 | Hash(key, unchecked(2 * index + 1));
        }

        /// <summary>The next number, at least 0 and less than 1.</summary>
        public double Next() => Hash(Key, ++Draws) / HashRange;

        private static uint Hash(long key, long counter) =>
            unchecked(Scramble(Scramble((uint)key ^ Scramble((uint)counter)) ^ (uint)(key >> 32)));

        private static uint Scramble(uint bits)
        {
            bits = unchecked((bits ^ bits >> 16) * 0x21F0AAAD);
            bits = unchecked((bits ^ bits >> 15) * 0x735A2D97);
            return bits ^ bits >> 15;
        }
    }
}
