#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Fieldcraft
{
    /// <summary>A JSON object to be written.</summary>
    internal sealed class JsonMembers : Dictionary<string, object?> { }

    /// <summary>
    /// Writes null, bools, numbers, strings, dictionaries and sequences as one line of ASCII.
    /// </summary>
    internal sealed class JsonWriter
    {
        private readonly StringBuilder text = new();
        private readonly bool quotesInfinity;

        private JsonWriter(bool quotesInfinity) => this.quotesInfinity = quotesInfinity;

        /// <param name="value">What to write.</param>
        /// <param name="quotesInfinity">
        /// Whether infinity is "inf", as in a saved agent, or else 1e999.
        /// </param>
        public static string Write(object? value, bool quotesInfinity = false)
        {
            var writer = new JsonWriter(quotesInfinity);
            writer.WriteValue(value);
            return writer.text.ToString();
        }

        private void WriteValue(object? value)
        {
            switch (value)
            {
                case null:
                    text.Append("null");
                    break;
                case bool holds:
                    text.Append(holds ? "true" : "false");
                    break;
                case string words:
                    WriteString(words);
                    break;
                case double number:
                    text.Append(Format(number));
                    break;
                case int or long or byte:
                    text.Append(Convert.ToString(value, CultureInfo.InvariantCulture));
                    break;
                case IDictionary members:
                    WriteEach('{', members.Keys, key => WriteMember((string)key!, members[key!]), '}');
                    break;
                default:
                    WriteEach('[', (IEnumerable)value, WriteValue, ']');
                    break;
            }
        }

        private void WriteMember(string key, object? value)
        {
            WriteString(key);
            text.Append(':');
            WriteValue(value);
        }

        private void WriteEach(char open, IEnumerable items, Action<object?> write, char close)
        {
            text.Append(open);
            string separator = "";
            foreach (object? item in items)
            {
                text.Append(separator);
                write(item);
                separator = ",";
            }
            text.Append(close);
        }

        private void WriteString(string words)
        {
            text.Append('"');
            foreach (char each in words)
            {
                if (each is '"' or '\\')
                    text.Append('\\').Append(each);
                else if (each is < ' ' or > '~')
                    text.Append("\\u").Append(((int)each).ToString("x4", CultureInfo.InvariantCulture));
                else
                    text.Append(each);
            }
            text.Append('"');
        }

        private string Format(double number)
        {
            if (double.IsNaN(number))
                return "null";
            if (double.IsInfinity(number))
                return quotesInfinity ? number > 0 ? "\"inf\"" : "\"-inf\"" : number > 0 ? "1e999" : "-1e999";
            // On Mono, "R" now and then loses the last bit.
            string shortest = number.ToString("R", CultureInfo.InvariantCulture);
            bool isExact =
                double.TryParse(shortest, NumberStyles.Float, CultureInfo.InvariantCulture, out double read)
                && read == number;
            return isExact ? shortest : number.ToString("G17", CultureInfo.InvariantCulture);
        }
    }
}
