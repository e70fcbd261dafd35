#nullable enable
using System;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>What the latest search found.</summary>
    internal sealed class SearchResult
    {
        public readonly double[] Rows; // the plan, laid out as in a PlanMemory
        public readonly double[] Choices;
        public int Length;
        public int Pending;
        public int ChoiceCount;
        public double Cost;
        public int States; // how much of the budget it used
        public int Blocker;
        public int NeededBy;

        public SearchResult(Planner[] planners)
        {
            Rows = new double[planners.Max(planner => planner.Limit * planner.RowSize)];
            Choices = new double[planners.Max(planner => planner.Limit)];
        }

        public Span<double> RowsOf(Planner planner) => Rows.AsSpan(0, (Length + Pending) * planner.RowSize);

        public void Clear()
        {
            Length = Pending = ChoiceCount = States = 0;
            Blocker = NeededBy = Slot.None;
            Cost = 0;
        }
    }

    /// <summary>
    /// The memory for the largest search of any of a brain's planners, so that no search allocates.
    /// </summary>
    internal sealed class PlanningWorkspace
    {
        private const long MaxTableSize = 1L << 27; // values; a gigabyte

        public readonly SearchResult Result;
        public readonly GoapSearch Goap;
        public readonly HtnSearch Htn;
        public readonly double[] RealValues; // of a problem's written slots, while others are imagined there
        public readonly bool[] Touched; // for each condition

        public PlanningWorkspace(PlannerTables tables)
        {
            Result = new SearchResult(tables.Planners);
            Goap = new GoapSearch(tables, Result);
            Htn = new HtnSearch(tables, Result);
            RealValues = new double[tables.Problems.Max(problem => problem.Written.Length)];
            Touched = new bool[tables.Conditions.Length];
        }

        /// <summary>The most that any problem of one kind of planner needs of a table.</summary>
        public static int SizeFor(PlannerTables tables, bool isHtn, Func<Planner, Problem, long> need)
        {
            long size = 0;
            foreach (Planner planner in tables.Planners.Where(planner => planner.IsHtn == isHtn))
            {
                for (int problem = planner.FirstProblem; problem < planner.EndProblem; problem++)
                    size = Math.Max(size, need(planner, tables.Problems[problem]));
            }
            return size <= MaxTableSize
                ? (int)size
                : throw new FieldcraftException(
                    "A PLAN of this brain would need over a gigabyte. Lower its BUDGET.");
        }

        /// <summary>Copies some of an agent's values to <paramref name="copy"/>.</summary>
        public static void Save(AgentMemory agent, int[] slots, double[] copy, int start)
        {
            for (int index = 0; index < slots.Length; index++)
                copy[start + index] = agent.Values[slots[index]];
        }

        /// <summary>Undoes <see cref="Save"/>.</summary>
        public static void Load(AgentMemory agent, int[] slots, double[] copy, int start)
        {
            for (int index = 0; index < slots.Length; index++)
                agent.Values[slots[index]] = copy[start + index];
        }
    }
}
