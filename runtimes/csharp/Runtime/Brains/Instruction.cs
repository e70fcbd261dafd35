#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>
    /// An operation of the stack machine. docs/interpreter.md specifies each, and fixes its number.
    /// </summary>
    internal enum Operation
    {
        Constant, Read, HasLabel, And, Or, Unless, Jump, Not, Negate, Abs,
        Chance, IsKnown, Aim, Store, StorePoint, StoreEntity, Less, AtMost, Equal, Min,
        Max, Add, Subtract, Multiply, Divide, Distance, IsSame, Random, Sqrt, Call,
    }

    /// <summary>
    /// What <see cref="Operation.Call"/> can ask of the tactical map. The numbers are fixed.
    /// </summary>
    internal enum TacticalFunction
    {
        Query, Sees, Walk, Overlooks, Detour, Vantage, Width, Curvature, Clearance, Exposure,
        Traffic, Belief, Sightings, Losses,
    }

    /// <summary>One instruction of an expression, in postfix order.</summary>
    internal readonly struct Instruction
    {
        public readonly Operation Operation;
        public readonly int Slot; // to read or write; or how many instructions to skip; or a TacticalFunction
        public readonly double Number;

        public Instruction(Operation operation, int slot, double number)
        {
            Operation = operation;
            Slot = slot;
            Number = number;
        }

        public bool AsksQuery => Operation == Operation.Call && Slot == (int)TacticalFunction.Query;
    }

    /// <summary>A range of a brain's instructions, which has been checked. An empty one gives 1.</summary>
    internal readonly struct Expression
    {
        public readonly int Start;
        public readonly int End;
        public readonly int OnlySlot; // if all that it does is to read one slot, that slot; otherwise none

        public Expression(Instruction[] code, int start, int end)
        {
            Start = start;
            End = end;
            OnlySlot = end - start == 1 && code[start].Operation == Operation.Read
                ? code[start].Slot
                : Slot.None;
        }
    }
}
