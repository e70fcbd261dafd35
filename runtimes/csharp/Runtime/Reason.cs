#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Fieldcraft.Brains;

namespace Fieldcraft
{
    /// <summary>A line of a bot's source.</summary>
    public sealed class SourceLine
    {
        internal SourceLine(string file, int number, string code)
        {
            File = file;
            Number = number;
            Code = code;
        }

        /// <summary>The name of its file.</summary>
        public string File { get; }

        /// <summary>Its number in that file, from 1.</summary>
        public int Number { get; }

        /// <summary>Its text, without any comment.</summary>
        public string Code { get; }

        internal string Location => FormattableString.Invariant($"{File}:{Number}");

        /// <summary>Its file, number and code.</summary>
        public override string ToString() => $"{Location}: {Code}";
    }

    /// <summary>
    /// One line behind an agent's orders, and the values that the line read in the last step.
    /// </summary>
    public sealed class Reason
    {
        internal Reason(SourceLine line, IReadOnlyDictionary<string, object> values)
        {
            Line = line;
            Values = values;
        }

        /// <summary>The line.</summary>
        public SourceLine Line { get; }

        /// <summary>
        /// By name: a double, a bool, or a string for a label, a place, infinity or a plan.
        /// </summary>
        public IReadOnlyDictionary<string, object> Values { get; }

        /// <summary>The line and its values, as <c>fieldcraft match --explain</c> prints them.</summary>
        public override string ToString()
        {
            IEnumerable<string> values = Values.Select(pair => $"{pair.Key} = {NumberText.Of(pair.Value)}");
            return Values.Count == 0 ? Line.ToString() : $"{Line}  [{string.Join(", ", values)}]";
        }
    }
}
