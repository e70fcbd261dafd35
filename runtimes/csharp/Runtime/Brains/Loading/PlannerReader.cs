#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Reads the planners of a .brain file, and checks that each problem refers only to rows of its own.
    /// </summary>
    internal sealed class PlannerReader
    {
        private const int MaxBudget = 1_000_000;
        private const int MaxLimit = 1_000;
        private const int MaxDepth = 1_000;

        private readonly FieldReader reader;
        private readonly ExpressionReader expressions;
        private readonly SourceLine[] lines;
        private readonly PlannerTables tables = new();

        public PlannerReader(FieldReader reader, ExpressionReader expressions, SourceLine[] lines)
        {
            this.reader = reader;
            this.expressions = expressions;
            this.lines = lines;
        }

        public PlannerTables Read()
        {
            tables.Planners = reader.Each(ReadPlanner);
            if (tables.Planners.Length == 0)
                return tables;
            tables.Problems = reader.Each(ReadProblem);
            tables.Conditions = reader.Each(ReadCondition);
            tables.Operators = reader.Each(ReadOperator);
            tables.Methods = reader.Each(ReadMethod);
            tables.Subtasks = reader.Each(ReadSubtask);

            RequirePartition(
                tables.Planners.Select(each => (each.FirstProblem, each.EndProblem)), tables.Problems.Length);
            RequirePartition(
                tables.Problems.Select(each => (each.FirstCondition, each.EndCondition)),
                tables.Conditions.Length);
            RequirePartition(
                tables.Problems.Select(each => (each.FirstOperator, each.EndOperator)),
                tables.Operators.Length);
            foreach (Planner planner in tables.Planners)
            {
                int problems = planner.EndProblem - planner.FirstProblem;
                reader.Require(
                    planner.IsHtn ? problems == 1 : problems > 0 && planner.Width == 0,
                    "a planner has the wrong shape");
                foreach (Problem problem in tables.Problems[planner.FirstProblem..planner.EndProblem])
                    Complete(planner, problem);
            }
            return tables;
        }

        private Planner ReadPlanner()
        {
            var planner = new Planner
            {
                FirstProblem = reader.Whole(),
                EndProblem = reader.Whole(),
                Budget = reader.Between(1, MaxBudget),
                Limit = reader.Between(1, MaxLimit),
                Depth = reader.Between(0, MaxDepth),
                Width = reader.Between(0, reader.SlotCount),
            };
            planner.Parameters = reader.Slots(planner.Width);
            planner.Arguments = reader.Slots(planner.Width);
            planner.FirstChoice = reader.Whole();
            planner.Avoid = reader.Extent();
            planner.Every = reader.Extent();
            planner.Passed =
                reader.Each(() => new Field { Slot = reader.Index(planner.Width), Type = reader.Type() });
            reader.Require(
                planner.Passed.All(passed => passed.End <= planner.Width),
                "an argument does not fit in a plan");
            return planner;
        }

        private Problem ReadProblem() => new()
        {
            Line = reader.OneOf(lines),
            Record = reader.Whole(),
            FirstSubtask = reader.Whole(),
            Root = reader.Whole(),
            FirstCondition = reader.Whole(),
            EndCondition = reader.Whole(),
            FirstOperator = reader.Whole(),
            EndOperator = reader.Whole(),
            AsksMap = reader.Flag(),
            When = expressions.Read(),
            Prelude = expressions.Read(),
            Goal = ReadIndices(),
            Written = reader.Each(() => reader.Slots(1)),
            Numbers = reader.Each(() => reader.Slots(1)),
            Watches = reader.Each(expressions.Read),
        };

        private Condition ReadCondition() => new()
        {
            Text = reader.Text(),
            Test = expressions.Read(),
            Bit = reader.Whole(),
            IsNegated = reader.Flag(),
            IsFixed = reader.Flag(),
        };

        private Operator ReadOperator() => new()
        {
            Name = reader.Text(),
            Arguments = reader.Each(() => (reader.Whole(), reader.Text())),
            Node = reader.Whole(),
            HasFixedCost = reader.Flag(),
            WritesNumbers = reader.Flag(),
            Effect = expressions.Read(),
            Cost = expressions.Read(),
            Needs = ReadIndices(),
            Touches = ReadIndices(),
            Meets = ReadIndices(),
            Sets = ReadIndices(),
            Clears = ReadIndices(),
        };

        private Method ReadMethod() =>
            new() { Line = reader.OneOf(lines), FirstSubtask = reader.Whole(), Needs = ReadIndices() };

        private Subtask ReadSubtask() => new()
        {
            Kind = (SubtaskKind)reader.Between(0, (int)SubtaskKind.Later),
            Index = reader.Whole(),
            End = reader.Whole(),
            Binding = expressions.Read(),
            TaskName = reader.Text(),
        };

        private int[] ReadIndices() => reader.Each(reader.Whole);

        private void RequirePartition(IEnumerable<(int First, int End)> ranges, int count)
        {
            int next = 0;
            foreach ((int first, int end) in ranges.Append((count, count)))
            {
                reader.Require(first == next && end >= first, "the planners' rows are out of order");
                next = end;
            }
        }

        private void RequireWithin(int first, int end, params int[] indices) =>
            reader.Require(
                indices.All(index => index >= first && index < end),
                "a planner refers to a row that is not its own");

        /// <summary>Checks a problem's rows, and works out what the file leaves out.</summary>
        private void Complete(Planner planner, Problem problem)
        {
            Operator[] operators = tables.Operators[problem.FirstOperator..problem.EndOperator];
            int[] bits = tables.Conditions[problem.FirstCondition..problem.EndCondition]
                .Select(condition => condition.Bit)
                .Where(bit => bit != Slot.None)
                .ToArray();
            RequireWithin(0, bits.Length, bits);
            RequireWithin(problem.FirstCondition, problem.EndCondition, problem.Goal);
            problem.Words = bits.DefaultIfEmpty().Max() / Masks.BitsPerWord + 1;
            foreach (Operator each in operators)
            {
                RequireWithin(
                    problem.FirstCondition,
                    problem.EndCondition,
                    each.Needs.Concat(each.Touches).Concat(each.Meets).ToArray());
                RequireWithin(0, problem.Words * Masks.BitsPerWord, each.Sets.Concat(each.Clears).ToArray());
                IEnumerable<int> offsets = planner.Passed.Select(passed => passed.Slot).Append(Slot.None);
                reader.Require(
                    each.Arguments.All(argument => offsets.Contains(argument.Offset)),
                    "an argument is not in its plan");
                PrepareForGoap(problem, each);
            }
            if (planner.IsHtn)
                CheckTasks(problem);
            else
                reader.Require(problem.Root == Slot.None, "a WANT has a task");
        }

        private void PrepareForGoap(Problem problem, Operator each)
        {
            each.Goals = each.Meets.Where(problem.Goal.Contains).ToArray();
            each.Tests = each.Needs
                .Where(need => tables.Conditions[need] is { Bit: Slot.None, IsFixed: false })
                .ToArray();
            each.Masks = new Masks[problem.Words];
            foreach (Condition need in each.Needs.Select(need => tables.Conditions[need]))
            {
                if (need.Bit == Slot.None)
                    continue;
                ref Masks masks = ref each.Masks[need.Bit / Masks.BitsPerWord];
                (need.IsNegated ? ref masks.NeedsClear : ref masks.NeedsSet) |= Masks.Of(need.Bit);
            }
            foreach (int bit in each.Sets)
                each.Masks[bit / Masks.BitsPerWord].Sets |= Masks.Of(bit);
            foreach (int bit in each.Clears)
                each.Masks[bit / Masks.BitsPerWord].Clears |= Masks.Of(bit);
        }

        private void CheckTasks(Problem problem)
        {
            RequireWithin(0, tables.Subtasks.Length - 1, problem.FirstSubtask, problem.Root);
            reader.Require(
                problem.FirstSubtask <= problem.Root
                    && tables.Subtasks[problem.Root + 1].Kind == SubtaskKind.End,
                "a planner's subtasks have no end");
            var checkedMethods = new HashSet<(int, int)>();
            foreach (Subtask subtask in tables.Subtasks[problem.FirstSubtask..(problem.Root + 1)])
            {
                if (subtask.Kind == SubtaskKind.Operator)
                    RequireWithin(problem.FirstOperator, problem.EndOperator, subtask.Index);
                if (subtask.Kind != SubtaskKind.Task || !checkedMethods.Add((subtask.Index, subtask.End)))
                    continue;
                RequireWithin(0, tables.Methods.Length + 1, subtask.Index);
                RequireWithin(subtask.Index, tables.Methods.Length + 1, subtask.End);
                foreach (Method method in tables.Methods[subtask.Index..subtask.End])
                {
                    RequireWithin(problem.FirstSubtask, problem.Root, method.FirstSubtask);
                    RequireWithin(problem.FirstCondition, problem.EndCondition, method.Needs);
                }
            }
        }
    }
}
