#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Reads the fields of a .brain file in order, and refuses any that is out of its range.
    /// </summary>
    internal sealed class FieldReader
    {
        private const int Format = 1;

        private readonly BinaryFile file;

        public FieldReader(byte[] bytes) => file = new BinaryFile(bytes, "FCBRAIN\0", Format, ".brain");

        /// <summary>The first slot of the stack, below which all other slots lie.</summary>
        public int SlotCount { get; set; }

        /// <summary>The end of the highest run of slots so far. Scratch memory must come after it.</summary>
        public int EndOfSlots { get; private set; }

        public bool IsAtEnd => file.IsAtEnd;

        public void Require(bool holds, string fault)
        {
            if (!holds)
                throw file.Damaged(fault);
        }

        public int Whole() => file.Whole();

        public double Real() => file.Real();

        public string Text() => file.Text();

        public T[] Each<T>(Func<T> read) => file.Each(read);

        public int Between(int least, int most)
        {
            int number = Whole();
            Require(number >= least && number <= most, "a number is out of its range");
            return number;
        }

        public bool Flag() => Between(0, 1) == 1;

        public int Index(int count) => Between(0, count - 1);

        public int IndexOrNone(int count) => Between(Slot.None, count - 1);

        public T OneOf<T>(T[] table) => table[Index(table.Length)];

        /// <summary>A time or a length, which may be infinite.</summary>
        public double Extent()
        {
            double number = Real();
            Require(number >= 0, "a time or a length is negative");
            return number;
        }

        /// <summary>Reads the first of a run of so many slots.</summary>
        public int Slots(int size) => CheckSlots(Whole(), size);

        /// <summary>Checks the first of a run of so many slots.</summary>
        public int CheckSlots(int slot, long size)
        {
            Require(
                slot >= 0 && size >= 0 && slot + size <= SlotCount, "a slot is outside an agent's values");
            EndOfSlots = Math.Max(EndOfSlots, slot + (int)size);
            return slot;
        }

        public DataType Type()
        {
            var type = new DataType((ValueKind)Between(0, (int)ValueKind.Entity), Each(Text));
            Require(type.Kind == ValueKind.Label == type.Labels.Length > 0, "a type has the wrong labels");
            return type;
        }
    }
}
