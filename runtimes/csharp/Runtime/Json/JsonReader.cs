#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Fieldcraft
{
    /// <summary>
    /// Parses JSON, for which Unity's profile has no library. A value is null, a bool, a double, a string, a
    /// <c>List&lt;object?&gt;</c> or a <c>Dictionary&lt;string, object?&gt;</c>.
    /// </summary>
    internal sealed class JsonReader
    {
        private const int MaxDepth = 200; // which bounds the recursion

        private readonly string text;
        private int offset;

        private JsonReader(string text) => this.text = text;

        private char Next => offset < text.Length ? text[offset] : '\0';

        public static object? Parse(string text)
        {
            var reader = new JsonReader(text.TrimStart('\uFEFF'));
            object? value = reader.ReadValue(0);
            reader.SkipSpace();
            return reader.offset == reader.text.Length ? value : throw reader.Error();
        }

        private FieldcraftException Error() =>
            new(FormattableString.Invariant($"This is not JSON, at character {offset + 1}."));

        private void SkipSpace()
        {
            while (Next is ' ' or '\t' or '\r' or '\n')
                offset++;
        }

        private bool Take(string token)
        {
            SkipSpace();
            bool isThere = string.CompareOrdinal(text, offset, token, 0, token.Length) == 0;
            offset += isThere ? token.Length : 0;
            return isThere;
        }

        private void Expect(string token)
        {
            if (!Take(token))
                throw Error();
        }

        private object? ReadValue(int depth)
        {
            if (depth > MaxDepth)
                throw Error();
            if (Take("{"))
                return ReadObject(depth + 1);
            if (Take("["))
                return ReadArray(depth + 1);
            if (Next == '"')
                return ReadString();
            return Take("null") ? null : Take("true") ? true : Take("false") ? false : (object)ReadNumber();
        }

        private Dictionary<string, object?> ReadObject(int depth)
        {
            var members = new Dictionary<string, object?>();
            while (!Take("}"))
            {
                if (members.Count > 0)
                    Expect(",");
                string key = ReadString();
                Expect(":");
                members[key] = ReadValue(depth);
            }
            return members;
        }

        private List<object?> ReadArray(int depth)
        {
            var items = new List<object?>();
            while (!Take("]"))
            {
                if (items.Count > 0)
                    Expect(",");
                items.Add(ReadValue(depth));
            }
            return items;
        }

        private string ReadString()
        {
            Expect("\"");
            var result = new StringBuilder();
            for (char each; (each = ReadCharacter()) != '"';)
                result.Append(each == '\\' ? ReadEscape() : each);
            return result.ToString();
        }

        private char ReadCharacter() => Next >= ' ' ? text[offset++] : throw Error();

        private char ReadEscape()
        {
            const int HexDigits = 4;
            char letter = ReadCharacter();
            if ("\"\\/bfnrt".IndexOf(letter, StringComparison.Ordinal) is int index and >= 0)
                return "\"\\/\b\f\n\r\t"[index];
            if (letter != 'u' || offset + HexDigits > text.Length
                || !ushort.TryParse(
                    text.AsSpan(offset, HexDigits), NumberStyles.AllowHexSpecifier, null, out ushort code))
            {
                throw Error();
            }
            offset += HexDigits;
            return (char)code;
        }

        private double ReadNumber()
        {
            int start = offset;
            bool isNegative = Skip("-");
            SkipDigits();
            if (Skip("."))
                SkipDigits();
            if (Skip("eE"))
            {
                Skip("+-");
                SkipDigits();
            }
            // Unlike .NET, Mono refuses a number that is too large.
            return double.TryParse(
                text.AsSpan(start, offset - start),
                NumberStyles.Float,
                CultureInfo.InvariantCulture,
                out double number)
                ? number
                : isNegative ? double.NegativeInfinity : double.PositiveInfinity;
        }

        private bool Skip(string characters)
        {
            bool isThere = characters.Contains(Next, StringComparison.Ordinal);
            offset += isThere ? 1 : 0;
            return isThere;
        }

        private void SkipDigits()
        {
            if (Next is < '0' or > '9')
                throw Error();
            while (Next is >= '0' and <= '9')
                offset++;
        }
    }
}
