#nullable enable
using System;
using System.Buffers.Binary;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// As much of BLAKE2b (RFC 7693) as turns a seed into a key: one block in, and eight bytes out.
    /// </summary>
    internal static class Blake2b
    {
        private const int BlockSize = 128; // bytes
        private const int Words = 16; // in a block, and in the state
        private const int Rounds = 12;
        // Sequential, with no key; and the digest's size.
        private const ulong Parameters = 0x01010000 | sizeof(ulong);

        private static readonly ulong[] InitialState =
        {
            0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1,
            0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179,
        };

        // The order in which each round reads the block's words, as one hexadecimal digit for each.
        private static readonly ulong[] Schedule =
        {
            0x0123456789ABCDEF, 0xEA489FD61C02B753, 0xB8C052FDAE367194, 0x7931DCBE265A40F8,
            0x905724AFE1BC683D, 0x2C6A0B834D75FE19, 0xC51FED4A0763928B, 0xDB7EC13950F4862A,
            0x6FE9B308C2D714A5, 0xA2847615FB9E3CD0,
        };

        // The four words of the state that each of a round's eight mixes works on, likewise.
        private static readonly int[] Mixes =
            { 0x048C, 0x159D, 0x26AE, 0x37BF, 0x05AF, 0x16BC, 0x278D, 0x349E };

        /// <summary>The 8-byte digest of up to 128 bytes, read as a big-endian number.</summary>
        public static ulong Digest64(ReadOnlySpan<byte> message)
        {
            Span<byte> block = stackalloc byte[BlockSize];
            block.Clear();
            message.CopyTo(block);
            Span<ulong> state = stackalloc ulong[Words];
            for (int word = 0; word < Words; word++)
                state[word] = InitialState[word % InitialState.Length];
            state[0] ^= Parameters;
            state[12] ^= (ulong)message.Length;
            state[14] = ~state[14]; // marks the last block

            for (int round = 0; round < Rounds; round++)
            {
                ulong order = Schedule[round % Schedule.Length];
                foreach (int words in Mixes)
                {
                    HalfMix(state, words, TakeWord(block, ref order), 32, 24);
                    HalfMix(state, words, TakeWord(block, ref order), 16, 63);
                }
            }
            return BinaryPrimitives.ReverseEndianness(InitialState[0] ^ Parameters ^ state[0] ^ state[8]);
        }

        private static ulong TakeWord(ReadOnlySpan<byte> block, ref ulong order)
        {
            int word = (int)(order >> 60);
            order <<= 4;
            return BinaryPrimitives.ReadUInt64LittleEndian(block.Slice(word * sizeof(ulong)));
        }

        private static void HalfMix(Span<ulong> state, int words, ulong input, int firstTurn, int secondTurn)
        {
            ref ulong a = ref state[words >> 12];
            ref ulong b = ref state[words >> 8 & 15];
            ref ulong c = ref state[words >> 4 & 15];
            ref ulong d = ref state[words & 15];
            a = unchecked(a + b + input);
            d = RotateRight(d ^ a, firstTurn);
            c = unchecked(c + d);
            b = RotateRight(b ^ c, secondTurn);
        }

        private static ulong RotateRight(ulong bits, int count) => bits >> count | bits << (64 - count);
    }
}
