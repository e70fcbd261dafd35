#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft
{
    /// <summary>What one PLAN of a bot did in the last step.</summary>
    public sealed class Plan
    {
        internal Plan(
            SourceLine line, IReadOnlyList<(SourceLine, string)> failures, long searches, long states)
        {
            Line = line;
            Failures = failures;
            Searches = searches;
            States = states;
        }

        /// <summary>The line of the PLAN.</summary>
        public SourceLine Line { get; }

        /// <summary>
        /// The line of the WANT that the plan is for. It is null for a task, or if there is no plan.
        /// </summary>
        public SourceLine? Want { get; internal set; }

        /// <summary>The line of each METHOD that was chosen among several, up to any LATER.</summary>
        public IReadOnlyList<SourceLine> Methods { get; internal set; } = Array.Empty<SourceLine>();

        /// <summary>Each action with its arguments. There are none if there is no plan.</summary>
        public IReadOnlyList<string> Steps { get; internal set; } = Array.Empty<string>();

        /// <summary>How many of the steps are done.</summary>
        public int Position { get; internal set; }

        /// <summary>The cost of all the steps, as the planner imagined them.</summary>
        public double Cost { get; internal set; }

        /// <summary>Whether a task has left a part for LATER.</summary>
        public bool IsPartial { get; internal set; }

        /// <summary>Why this plan was made. It is empty if there is none.</summary>
        public string Cause { get; internal set; } = "";

        /// <summary>The line of each WANT or PLAN that has no plan, and the reason.</summary>
        public IReadOnlyList<(SourceLine Line, string Reason)> Failures { get; }

        /// <summary>How many searches this PLAN has made for the agent.</summary>
        public long Searches { get; }

        /// <summary>How much of its BUDGET the last search used.</summary>
        public long States { get; }

        /// <summary>The steps, with the current one in brackets.</summary>
        public override string ToString()
        {
            IEnumerable<string> steps = Steps.Select((step, index) => index == Position ? $"[{step}]" : step);
            return string.Join(" > ", IsPartial ? steps.Append("...") : steps);
        }
    }
}
