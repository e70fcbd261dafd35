#nullable enable
using System;
using System.Globalization;

namespace Fieldcraft.Brains
{
    /// <summary>Numbers as explanations print them, which is the same in every runtime.</summary>
    internal static class NumberText
    {
        private const int ValueDigits = 3;
        private const int ExactDigits = 30; // enough to tell a tie from a number that is only near one
        private const int LeastPlainExponent = -4;

        /// <summary>A number, a fact or some text.</summary>
        public static string Of(object value) => value switch
        {
            bool holds => holds ? "true" : "false",
            double number => Rounded(number, ValueDigits),
            _ => (string)value,
        };

        /// <summary>A number to at most so many digits, like <c>%g</c> in C, with ties to even.</summary>
        public static string Rounded(double number, int digits)
        {
            if (!double.IsFinite(number))
                return double.IsNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";
            CultureInfo culture = CultureInfo.InvariantCulture;
            string[] parts =
                Math.Abs(number).ToString("E" + ExactDigits.ToString(culture), culture).Split('E');
            string exact = parts[0].Remove(1, 1); // without its point
            int exponent = int.Parse(parts[1], culture);
            long kept = long.Parse(exact[..digits], culture);
            int pastHalf = string.CompareOrdinal(exact[digits..].TrimEnd('0'), "5");
            string figures =
                (pastHalf > 0 || (pastHalf == 0 && kept % 2 == 1) ? kept + 1 : kept).ToString(culture);
            exponent += figures.Length > digits ? 1 : 0;

            string sign = double.IsNegative(number) ? "-" : "";
            if (exponent < LeastPlainExponent || exponent >= digits)
                return $"{sign}{WithPoint(figures, 1)}e{exponent.ToString("+00;-00", culture)}";
            string zeros = new('0', Math.Max(-exponent, 0));
            return sign + WithPoint(zeros + figures, Math.Max(exponent, 0) + 1);
        }

        private static string WithPoint(string figures, int whole) =>
            figures.Insert(whole, ".").TrimEnd('0').TrimEnd('.');
    }
}
