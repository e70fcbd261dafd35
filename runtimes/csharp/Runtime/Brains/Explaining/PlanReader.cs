#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Entry = Fieldcraft.Brains.ProblemRecord.Entry;
using Header = Fieldcraft.Brains.PlanMemory.Header;

namespace Fieldcraft.Brains
{
    /// <summary>What a PLAN is doing and why, read from its scratch memory and put into words.</summary>
    internal sealed class PlanReader
    {
        private const int PositionDigits = 4;
        private const int NumberDigits = 6;

        private readonly PlanNode node;
        private readonly PlannerTables tables;
        private readonly Planner planner;
        private readonly PlanMemory plan;
        private readonly int dimensions;
        private readonly bool isRunning;

        private PlanReader(PlanNode node, AgentMemory agent)
        {
            this.node = node;
            tables = node.Tables;
            planner = node.Planner;
            plan = node.PlanOf(agent);
            dimensions = agent.Program.Vocabulary.Dimensions;
            isRunning = node.IsRunning(agent);
        }

        /// <summary>
        /// The plan of a node, or null unless it is a PLAN that the agent's last step entered.
        /// </summary>
        public static Plan? Read(Node node, AgentMemory agent)
        {
            NodeState state = agent.Nodes[node.Index];
            bool wasEntered = state.Deadline > double.NegativeInfinity && state.RanAt == agent.Now;
            return node is PlanNode planNode && wasEntered ? new PlanReader(planNode, agent).Read() : null;
        }

        private static string Count(int number) => number.ToString("N0", CultureInfo.InvariantCulture);

        private static string Coordinates(IEnumerable<double> position) =>
            $"({string.Join(", ", position.Select(x => NumberText.Rounded(x, PositionDigits)))})";

        private Plan Read()
        {
            var report = new Plan(
                node.Row.Line, Failures().ToArray(), (long)plan[Header.Searches], (long)plan[Header.States]);
            if (!isRunning)
                return report;
            report.Want = planner.IsHtn ? null : tables.Problems[plan.Problem].Line;
            report.Methods = plan.Choices
                .ToArray()
                .Select(method => tables.Methods[(int)method].Line)
                .Distinct()
                .ToArray();
            report.Steps = Enumerable.Range(0, plan.Length)
                .Select(row => Title(plan.IndexAt(row), plan.ArgumentsAt(row).ToArray()))
                .ToArray();
            report.Position = plan.Position;
            report.Cost = plan[Header.Cost];
            report.IsPartial = plan.Pending > 0;
            report.Cause = DescribeCause((int)plan[Header.CauseCondition], (int)plan[Header.CauseOperator]);
            return report;
        }

        /// <summary>
        /// An operator with its arguments. Without <paramref name="values"/>, those that a plan holds are
        /// dots.
        /// </summary>
        private string Title(int index, double[]? values = null)
        {
            if (tables.Operators.ElementAtOrDefault(index) is not Operator action)
                return "an action";
            IEnumerable<string> arguments = action.Arguments.Select(
                argument =>
                    argument.Offset == Slot.None ? argument.Text
                    : values == null ? "..."
                    : Argument(argument.Offset, values));
            return action.Arguments.Length > 0
                ? $"{action.Name}({string.Join(", ", arguments)})"
                : action.Name;
        }

        private string Argument(int offset, double[] values) =>
            planner.Passed.First(passed => passed.Slot == offset).Type.Read(values, offset) switch
            {
                null => "missing",
                Position => Coordinates(values.Skip(offset).Take(dimensions)),
                double number => NumberText.Rounded(number, NumberDigits),
                object other => NumberText.Of(other),
            };

        private string Quote(int condition) =>
            tables.Conditions.ElementAtOrDefault(condition) is Condition known
                ? $"'{known.Text}'"
                : "a condition";

        private string DescribeCause(int condition, int action) => plan.Cause switch
        {
            Cause.Started => "the PLAN started",
            Cause.Failed => $"{Title(action)} failed",
            Cause.Broken when action == Slot.None =>
                $"the last plan would no longer end with {Quote(condition)}",
            Cause.Broken when condition == Slot.None => $"the cost of {Title(action)} became infinite",
            Cause.Broken => $"{Title(action)} would no longer have {Quote(condition)}",
            Cause.Outranked => $"an earlier {(planner.IsHtn ? "METHOD" : "WANT")} became possible",
            Cause.Unwanted => "the last plan's WHEN stopped holding",
            Cause.Achieved => "the last plan's WANT became so",
            Cause.FellShort => $"the last plan ended without {Quote(condition)}",
            Cause.Continued => "the last plan reached its LATER",
            Cause.Stranded when condition == Slot.None => "what was left for LATER had no plan",
            Cause.Stranded => $"what was left for LATER had no plan, for lack of {Quote(condition)}",
            Cause.Unblocked => "a plan became possible",
            _ => "another plan became the cheapest",
        };

        /// <summary>The problems before the one that has a plan. Those after it were not looked at.</summary>
        private IEnumerable<(SourceLine, string)> Failures()
        {
            for (int index = planner.FirstProblem; index < plan.Problem + (isRunning ? 0 : 1); index++)
            {
                Problem problem = tables.Problems[index];
                ProblemRecord record = plan.RecordOf(problem);
                if (record.Standing == Standing.Wanted && record.Outcome != Outcome.Found)
                    yield return (problem.Line, DescribeFailure(problem, record));
            }
        }

        private string DescribeFailure(Problem problem, ProblemRecord record)
        {
            int blocker = (int)record[Entry.Blocker];
            int neededBy = (int)record[Entry.NeededBy];
            Subtask? subtask = planner.IsHtn ? tables.Subtasks.ElementAtOrDefault(neededBy) : null;
            string name = subtask?.Kind switch
            {
                null => neededBy == Slot.None ? "" : Title(neededBy),
                SubtaskKind.Task => subtask.TaskName,
                SubtaskKind.Operator => Title(subtask.Index),
                _ => Title(Slot.None),
            };
            return record.Outcome switch
            {
                Outcome.OverBudget => $"the search used up its BUDGET of {Count(planner.Budget)}",
                Outcome.TooLong => $"the plan would be over its LIMIT of {Count(planner.Limit)} steps",
                Outcome.TooDeep =>
                    $"{name} would be over the DEPTH of {Count(planner.Depth)} tasks within one another",
                Outcome.Conflict => "each part can be brought about, but not all at once",
                Outcome.Avoided => $"it takes {name}, which has just failed",
                Outcome.InfiniteCost => $"it takes {name}, whose cost is infinite",
                _ when subtask?.Kind == SubtaskKind.Task =>
                    $"the last METHOD of {name} needs {Quote(blocker)}",
                _ when planner.IsHtn => $"{name} needs {Quote(blocker)}",
                _ => DescribeLack(problem, blocker, name),
            };
        }

        /// <summary>Why GOAP could not meet a condition.</summary>
        private string DescribeLack(Problem problem, int blocker, string neededBy)
        {
            string wanted = Quote(blocker) + (neededBy.Length > 0 ? $", which {neededBy} needs" : "");
            int count = problem.EndOperator - problem.FirstOperator;
            int giver = Array.FindIndex(
                tables.Operators, problem.FirstOperator, count, each => each.Meets.Contains(blocker));
            return giver < 0 ? $"no action can bring about {wanted}"
                : tables.Conditions[blocker].Bit == Slot.None ? $"no order of actions brings about {wanted}"
                : $"{Title(giver)} never has all its NEEDS at once, and so cannot give {wanted}";
        }
    }
}
