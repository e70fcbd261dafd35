#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A place is four slots: x, y, z and an id, which is none for a point. If it is missing, x is infinite.
    /// </summary>
    internal static class Place
    {
        public const int Y = 1;
        public const int Z = 2;
        public const int Id = 3;
        public const int Size = 4;
        public const double Missing = double.PositiveInfinity;
        public const long IdLimit = 1L << 53; // a double holds every whole number below this

        public static bool IsKnown(double[] values, int place) => values[place] < Missing;

        /// <summary>
        /// The slot of a place that an expression gave, or none if that is missing or does not exist.
        /// </summary>
        public static int Find(double[] values, double operand) =>
            operand >= 0 && operand <= values.Length - Size && IsKnown(values, (int)operand)
                ? (int)operand
                : Slot.None;

        /// <summary>The position of a place, or null if it is missing.</summary>
        public static Position? Read(double[] values, int place) =>
            IsKnown(values, place)
                ? new Position(values[place], values[place + Y], values[place + Z])
                : (Position?)null;

        /// <summary>The id that the game gave to an entity, or null if it is missing or has none.</summary>
        public static long? IdOf(double[] values, int place) =>
            IsKnown(values, place) && values[place + Id] >= 0 ? (long)values[place + Id] : (long?)null;

        /// <summary>Changes the position of a place, and leaves its id.</summary>
        public static void Move(double[] values, int place, double x, double y, double z)
        {
            values[place] = x;
            values[place + Y] = y;
            values[place + Z] = z;
        }

        /// <summary>Gives a place the position of another, and leaves its id.</summary>
        public static void Move(double[] values, int place, double[] source, int from) =>
            Move(values, place, source[from], source[from + Y], source[from + Z]);

        public static void Write(double[] values, int place, double x, double y, double z, double id)
        {
            Move(values, place, x, y, z);
            values[place + Id] = id;
        }

        /// <summary>The scaled distance between two places. It is infinite if either is missing.</summary>
        public static double Distance(double[] values, double oneOperand, double otherOperand)
        {
            int one = Find(values, oneOperand);
            int other = Find(values, otherOperand);
            if (one == Slot.None || other == Slot.None)
                return double.PositiveInfinity;
            double dx = values[one] - values[other];
            double dy = values[one + Y] - values[other + Y];
            double dz = values[one + Z] - values[other + Z];
            return Math.Sqrt(dx * dx + dy * dy + dz * dz) * values[Slot.Scale];
        }

        /// <summary>Where a place is on the floor.</summary>
        public static MapPoint OnFloor(double[] values, int place) => new(values[place], values[place + Y]);
    }
}
