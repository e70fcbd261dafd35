#nullable enable
using System;

namespace Fieldcraft.Brains
{
    // Saved agents hold the numbers of these three enums.

    /// <summary>Why a PLAN last planned.</summary>
    internal enum Cause
    {
        Started, // the node was entered
        Failed, // an operator failed
        Broken, // a condition of the rest of the plan no longer holds
        Outranked, // an earlier WANT, or an earlier method, has a plan now
        Unwanted, // the WHEN of the last plan's WANT stopped holding
        Achieved, // the last plan's WANT became so
        FellShort, // the last plan ended, and its WANT is not so
        Continued, // the plan reached a LATER
        Stranded, // the plan reached a LATER, and there was no plan for the rest
        Unblocked, // the last time that the node was entered, there was no plan
        Reviewed, // it was time to look for a cheaper plan, and the cheapest is another
    }

    /// <summary>Whether a problem needs a plan.</summary>
    internal enum Standing { Unwanted, Achieved, Wanted }

    /// <summary>How a search ended.</summary>
    internal enum Outcome
    {
        Found,
        Unmet, // nothing could meet the blocker
        Conflict, // each part of the goal can be met, but not all at once
        Avoided, // an operator would do, but has failed lately
        InfiniteCost, // an operator would do, but its cost is infinite
        OverBudget,
        TooLong,
        TooDeep,
    }

    /// <summary>
    /// A view of the scratch memory in which an agent keeps the plan of one PLAN: a header, the rows, the
    /// choices of method, and a record for each problem. A step's row is its operator and arguments. After
    /// the steps comes a row for each method that is left for LATER, innermost first: its next subtask, and
    /// the arguments of its task.
    /// </summary>
    internal readonly struct PlanMemory
    {
        public const int FirstRow = (int)Header.ReviewAt + 1;

        private readonly double[] values;
        private readonly int start;
        private readonly Planner planner;

        public PlanMemory(double[] values, int start, Planner planner)
        {
            this.values = values;
            this.start = start;
            this.planner = planner;
        }

        /// <summary>The offsets of the values before the rows.</summary>
        public enum Header
        {
            Problem, Length, Position, Pending, Cost, Cause, CauseCondition, CauseOperator, Searches, States,
            Choices,
            ReviewAt, // GOAP: when to look for a cheaper plan, by the agent's clock
        }

        /// <summary>The problem that the plan is for, or that was looked at last.</summary>
        public int Problem { get => (int)this[Header.Problem]; set => this[Header.Problem] = value; }

        /// <summary>How many steps the plan has.</summary>
        public int Length { get => (int)this[Header.Length]; set => this[Header.Length] = value; }

        /// <summary>How many of them have succeeded.</summary>
        public int Position { get => (int)this[Header.Position]; set => this[Header.Position] = value; }

        /// <summary>How many methods have a rest that is left for LATER.</summary>
        public int Pending { get => (int)this[Header.Pending]; set => this[Header.Pending] = value; }

        /// <summary>Why the node last planned.</summary>
        public Cause Cause => (Cause)this[Header.Cause];

        /// <summary>HTN: how many choices of method are recorded.</summary>
        public int ChoiceCount { get => (int)this[Header.Choices]; set => this[Header.Choices] = value; }

        public Span<double> Choices => values.AsSpan(start + planner.FirstChoice, ChoiceCount);

        public ref double this[Header field] => ref values[start + (int)field];

        public Span<double> Rows(int first, int count) =>
            values.AsSpan(start + FirstRow + first * planner.RowSize, count * planner.RowSize);

        /// <summary>The operator of a step, or the subtask of a pending method.</summary>
        public int IndexAt(int row) => (int)Rows(row, 1)[0];

        public Span<double> ArgumentsAt(int row) => Rows(row, 1).Slice(1);

        public ProblemRecord RecordOf(Problem problem) => new(values, start + problem.Record);

        /// <summary>Forgets the plan, and notes why.</summary>
        public void Drop(Cause cause, int condition = Slot.None, int @operator = Slot.None)
        {
            Length = 0;
            Position = 0;
            Pending = 0;
            this[Header.Cause] = (int)cause;
            this[Header.CauseCondition] = condition;
            this[Header.CauseOperator] = @operator;
        }
    }

    /// <summary>A view of what an agent remembers of one problem.</summary>
    internal readonly struct ProblemRecord
    {
        public const int FirstWatched = (int)Entry.IsCurrent + 1;

        private readonly double[] values;
        private readonly int start;

        public ProblemRecord(double[] values, int start)
        {
            this.values = values;
            this.start = start;
        }

        /// <summary>The offsets of the values before those that are watched.</summary>
        public enum Entry
        {
            Standing,
            Outcome, // of its last search
            Blocker, // if that found no plan: the condition that could not be met, or none
            NeededBy, // what needed the blocker: in GOAP an operator, or none for the goal; in HTN a subtask
            IsCurrent,
        }

        /// <summary>As of the last step that looked at the problem.</summary>
        public Standing Standing
        {
            get => (Standing)this[Entry.Standing];
            set => this[Entry.Standing] = (int)value;
        }

        public Outcome Outcome
        {
            get => (Outcome)this[Entry.Outcome];
            set => this[Entry.Outcome] = (int)value;
        }

        /// <summary>
        /// Another search would end the same way, as long as the watched values stay the same.
        /// </summary>
        public bool IsCurrent
        {
            get => this[Entry.IsCurrent] != 0;
            set => this[Entry.IsCurrent] = Evaluator.Truth(value);
        }

        /// <summary>The last search found nothing, and another would not either.</summary>
        public bool HasNoPlan => IsCurrent && Outcome != Outcome.Found;

        public ref double this[Entry field] => ref values[start + (int)field];

        /// <summary>The value of one of the problem's watches at its last search.</summary>
        public ref double Watched(int watch) => ref values[start + FirstWatched + watch];
    }
}
