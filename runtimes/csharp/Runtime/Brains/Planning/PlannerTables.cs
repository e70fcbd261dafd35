#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The planners of a brain. A problem is one thing to plan for: a WANT, or the task that a PLAN names. It
    /// has rows of its own for the conditions and operators that matter to it. An operator is an ACTION with
    /// its arguments. Saved plans refer to rows by their indices in these tables.
    /// </summary>
    internal sealed class PlannerTables
    {
        private PlanningWorkspace? workspace;

        public Planner[] Planners = Array.Empty<Planner>();
        public Problem[] Problems = Array.Empty<Problem>();
        public Condition[] Conditions = Array.Empty<Condition>();
        public Operator[] Operators = Array.Empty<Operator>();
        public Method[] Methods = Array.Empty<Method>();
        public Subtask[] Subtasks = Array.Empty<Subtask>();

        /// <summary>
        /// The memory in which all the brain's agents search. It is made when it is first asked for.
        /// </summary>
        public PlanningWorkspace Workspace => workspace ??= new PlanningWorkspace(this);

        /// <summary>
        /// The first of some conditions that does not hold on an agent's values as they stand, or none.
        /// </summary>
        public int FirstUnmet(AgentMemory agent, int[] conditions)
        {
            foreach (int condition in conditions)
            {
                if (!agent.Holds(Conditions[condition].Test))
                    return condition;
            }
            return Slot.None;
        }
    }

    /// <summary>The settings of one PLAN.</summary>
    internal sealed class Planner
    {
        public int FirstProblem; // its range of problems, in order of priority. HTN has just one
        public int EndProblem;
        // The most states that GOAP stores, or methods and operators that HTN tries, in one search.
        public int Budget;
        public int Limit; // the most rows in a plan
        public int Depth; // the most tasks within one another; 0 in GOAP
        public int Width; // how many slots the arguments of a task or an operator take; 0 in GOAP
        public int Parameters; // the first slot from which a task or an operator reads its arguments
        public int Arguments; // the first slot to which a subtask's binding writes them
        public int FirstChoice; // HTN: the offset in scratch memory of the methods that the plan chose
        public double Avoid; // seconds for which an operator that has failed is left out
        public double Every; // GOAP: seconds between searches for a cheaper plan; infinite without EVERY
        public Field[] Passed = Array.Empty<Field>(); // what the arguments hold; each one's slot is an offset

        public bool IsHtn => Depth > 0;

        /// <summary>A row of a plan is an operator or a subtask, and then its arguments.</summary>
        public int RowSize => 1 + Width;
    }

    /// <summary>A WANT, or the task that a PLAN names.</summary>
    internal sealed class Problem
    {
        public SourceLine Line = null!;
        public int Record; // the offset of its record in scratch memory
        public int FirstSubtask; // HTN: its subtasks run from here to its root, after which comes an End
        public int Root; // HTN: the subtask to decompose. None in GOAP
        public int FirstCondition;
        public int EndCondition;
        public int FirstOperator;
        public int EndOperator;
        public bool AsksMap; // whether it has a plan also depends on what the map says of imagined places
        public Expression When;
        public Expression Prelude; // asks its queries on the real state, and stores the answers
        public int[] Goal = Array.Empty<int>(); // GOAP: the conditions that must hold in the end
        public int[] Written = Array.Empty<int>(); // the slots that its operators write
        // GOAP: those among them that are part of a state, beside its bits.
        public int[] Numbers = Array.Empty<int>();
        // Whether it has a plan depends only on their values.
        public Expression[] Watches = Array.Empty<Expression>();
        public int Words; // GOAP: how many words the bits of a state take
    }

    /// <summary>One part of a NEEDS, a WANT or a method's WHEN, between its ANDs.</summary>
    internal sealed class Condition
    {
        public string Text = "";
        public Expression Test;
        public int Bit; // GOAP tracks it as this bit of a state, unless that is none
        public bool IsNegated; // it holds when the bit is 0
        public bool IsFixed; // no operator changes it
    }

    /// <summary>An ACTION with its arguments, as one problem uses it.</summary>
    internal sealed class Operator
    {
        public string Name = "";
        // The text, if the offset is none.
        public (int Offset, string Text)[] Arguments = Array.Empty<(int, string)>();
        public int Node; // the child of the PLAN that carries it out
        public bool HasFixedCost; // no operator changes its cost
        public bool WritesNumbers; // GOAP: it writes one of the problem's numbers
        public Expression Effect; // imagines all that it gives
        public Expression Cost;
        public int[] Needs = Array.Empty<int>();
        public int[] Touches = Array.Empty<int>(); // the conditions that read a slot that it writes
        public int[] Meets = Array.Empty<int>(); // GOAP: the conditions that it may make true
        public int[] Sets = Array.Empty<int>(); // GOAP: bits
        public int[] Clears = Array.Empty<int>();

        // The loader works these out, for GOAP.
        public int[] Goals = Array.Empty<int>(); // those of its meets that are in the goal
        public int[] Tests = Array.Empty<int>(); // those of its needs that are neither tracked nor fixed
        public Masks[] Masks = Array.Empty<Masks>(); // for each word of a state

        /// <summary>Its cost on an agent's values as they stand. A negative cost counts as 0.</summary>
        public double CostFor(AgentMemory agent) => Math.Max(agent.Evaluate(Cost), 0);

        /// <summary>
        /// When it may be used again after a failure, by the agent's clock; infinite if it may be now.
        /// </summary>
        public double AvoidedUntil(AgentMemory agent) =>
            agent.IsDue(agent.Nodes[Node].Deadline) ? double.PositiveInfinity : agent.Nodes[Node].Deadline;

        public bool IsAvoided(AgentMemory agent) => AvoidedUntil(agent) < double.PositiveInfinity;
    }

    /// <summary>What an operator needs of one word of a state's bits, and does to it.</summary>
    internal struct Masks
    {
        public const int BitsPerWord = 64;

        public long NeedsSet;
        public long NeedsClear;
        public long Sets;
        public long Clears;

        /// <summary>The mask of a bit within its word.</summary>
        public static long Of(int bit) => 1L << bit % BitsPerWord;

        public readonly bool Allow(long word) => (NeedsSet & ~word | NeedsClear & word) == 0;

        public readonly long Apply(long word) => word & ~Clears | Sets;
    }

    /// <summary>One METHOD of a task.</summary>
    internal sealed class Method
    {
        public SourceLine Line = null!;
        public int FirstSubtask;
        public int[] Needs = Array.Empty<int>();
    }

    /// <summary>What one line of a method is. An End follows the last. The numbers are fixed.</summary>
    internal enum SubtaskKind { End, Operator, Task, Later }

    /// <summary>One line of a method.</summary>
    internal sealed class Subtask
    {
        public SubtaskKind Kind;
        public int Index; // an operator; or the first of a task's range of methods
        public int End; // the end of that range
        public Expression Binding; // writes the arguments
        public string TaskName = "";
    }
}
