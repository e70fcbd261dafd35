#nullable enable
using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Fieldcraft
{
    /// <summary>
    /// A file, or an argument, that Fieldcraft cannot use. The message gives the cause and the cure.
    /// </summary>
    public sealed class FieldcraftException : Exception
    {
        /// <summary>An error with no message.</summary>
        public FieldcraftException() { }

        /// <summary>An error with a message.</summary>
        public FieldcraftException(string message) : base(message) { }

        /// <summary>An error that another one caused.</summary>
        public FieldcraftException(string message, Exception innerException)
            : base(message, innerException) { }
    }

    /// <summary>
    /// Checks the header of a .brain or .tactics file, and reads the values of its body in order.
    /// A file is an 8-byte signature, and then its version, the size of its body and the body's CRC-32.
    /// All numbers are little-endian. The body is a run of values with no padding.
    /// </summary>
    internal sealed class BinaryFile
    {
        private const int HeaderSize = 20; // bytes
        private const uint CrcPolynomial = 0xEDB88320;

        private static readonly uint[] CrcTable = NewCrcTable();

        private readonly byte[] bytes;
        private readonly string kind;
        private int offset = HeaderSize;

        /// <param name="bytes">The whole file.</param>
        /// <param name="signature">Its first eight bytes, as ASCII.</param>
        /// <param name="newest">The latest version that the caller can read.</param>
        /// <param name="kind">What errors call such a file.</param>
        public BinaryFile(byte[] bytes, string signature, int newest, string kind)
        {
            this.bytes = bytes ?? throw new ArgumentNullException(nameof(bytes));
            this.kind = kind;
            ReadOnlySpan<byte> start = bytes.AsSpan(0, Math.Min(bytes.Length, signature.Length));
            if (start.IsEmpty || !Encoding.ASCII.GetBytes(signature).AsSpan().StartsWith(start))
                throw new FieldcraftException($"This is not a {kind} file.");
            if (bytes.Length < HeaderSize)
                throw Damaged("it is cut short");
            uint version = BinaryPrimitives.ReadUInt32LittleEndian(bytes.AsSpan(8));
            if (version < 1 || version > newest)
            {
                throw new FieldcraftException(
                    $"This {kind} file has format {version}, not {newest}. Upgrade Fieldcraft.");
            }
            Version = (int)version;
            long size = BinaryPrimitives.ReadUInt32LittleEndian(bytes.AsSpan(12));
            long missing = HeaderSize + size - bytes.Length;
            if (missing != 0)
                throw Damaged(missing > 0 ? "it is cut short" : "it is longer than it says");
            Checksum = BinaryPrimitives.ReadUInt32LittleEndian(bytes.AsSpan(16));
            if (Crc32(bytes.AsSpan(HeaderSize)) != Checksum)
                throw Damaged("its checksum is wrong");
        }

        /// <summary>The version of the file's format.</summary>
        public int Version { get; }

        /// <summary>The CRC-32 of the body.</summary>
        public uint Checksum { get; }

        /// <summary>Whether the whole body has been read.</summary>
        public bool IsAtEnd => offset == bytes.Length;

        /// <summary>The CRC-32 of zlib and PNG.</summary>
        public static uint Crc32(ReadOnlySpan<byte> data)
        {
            uint crc = uint.MaxValue;
            foreach (byte value in data)
                crc = CrcTable[(crc ^ value) & 255] ^ (crc >> 8);
            return ~crc;
        }

        /// <summary>The error for a file that breaks its format.</summary>
        public FieldcraftException Damaged(string cause) => new FieldcraftException(
            $"This {kind} file is damaged: {cause}. Export it again, and copy it as binary.");

        /// <summary>A signed 32-bit number.</summary>
        public int Whole() => BinaryPrimitives.ReadInt32LittleEndian(Take(sizeof(int)));

        /// <summary>An IEEE 754 double.</summary>
        public double Real() =>
            BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(Take(sizeof(double))));

        /// <summary>A size in bytes, and then UTF-8.</summary>
        public string Text() => Encoding.UTF8.GetString(Take(Whole()));

        /// <summary>A count, and then that many numbers. The host must be little-endian.</summary>
        public T[] Array<T>() where T : unmanaged
        {
            int size = MemoryMarshal.AsBytes(stackalloc T[1]).Length;
            return MemoryMarshal.Cast<byte, T>(Take((long)Whole() * size)).ToArray();
        }

        /// <summary>A count, and then that many items, each as <paramref name="read"/> reads it.</summary>
        public T[] Each<T>(Func<T> read)
        {
            var items = new List<T>(); // not sized by the count, which may be damaged
            for (int left = Whole(); left > 0; left--)
                items.Add(read());
            return items.ToArray();
        }

        private ReadOnlySpan<byte> Take(long size)
        {
            if (size < 0 || size > bytes.Length - offset)
                throw Damaged("a table runs past its end");
            ReadOnlySpan<byte> taken = bytes.AsSpan(offset, (int)size);
            offset += taken.Length;
            return taken;
        }

        private static uint[] NewCrcTable()
        {
            var table = new uint[256];
            for (uint index = 0; index < table.Length; index++)
            {
                uint crc = index;
                for (int bit = 0; bit < 8; bit++)
                    crc = (crc & 1) != 0 ? (crc >> 1) ^ CrcPolynomial : crc >> 1;
                table[index] = crc;
            }
            return table;
        }
    }
}
