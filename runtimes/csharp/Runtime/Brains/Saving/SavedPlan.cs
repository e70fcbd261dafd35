#nullable enable
using System;
using Entry = Fieldcraft.Brains.ProblemRecord.Entry;
using Header = Fieldcraft.Brains.PlanMemory.Header;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Checks the scratch memory of a restored PLAN, which planners and explanations trust.
    /// </summary>
    internal static class SavedPlan
    {
        public static bool IsSound(PlanNode node, AgentMemory agent)
        {
            PlanMemory plan = node.PlanOf(agent);
            return AreCountsSound(node.Planner, plan, node.IsRunning(agent))
                && AreRowsSound(node, plan, agent.Nodes[node.Index])
                && AreNotesSound(node, plan);
        }

        /// <summary>
        /// Whether a value is a whole number from <paramref name="first"/> up to <paramref name="end"/>.
        /// </summary>
        private static bool IsIn(double value, int first, double end) =>
            value >= first && value < end && value == Math.Floor(value);

        private static bool AreCountsSound(Planner planner, PlanMemory plan, bool isRunning)
        {
            int mostChoices = planner.IsHtn ? planner.Limit : 0;
            return IsIn(plan[Header.Problem], planner.FirstProblem, planner.EndProblem)
                && IsIn(plan[Header.Length], 0, planner.Limit + 1)
                && IsIn(plan[Header.Position], 0, plan.Length + (isRunning ? 0 : 1))
                && IsIn(plan[Header.Pending], 0, planner.Limit - plan.Length + 1)
                && IsIn(plan[Header.Choices], 0, mostChoices + 1);
        }

        /// <summary>Whether the plan's steps, pending methods and arguments are the planner's own.</summary>
        private static bool AreRowsSound(PlanNode node, PlanMemory plan, in NodeState state)
        {
            Problem problem = node.Tables.Problems[plan.Problem];
            for (int row = 0; row < plan.Length + plan.Pending; row++)
            {
                double index = plan.Rows(row, 1)[0];
                bool isOwn = row < plan.Length
                    ? IsIn(index, problem.FirstOperator, problem.EndOperator)
                    : node.Planner.IsHtn && IsIn(index, problem.FirstSubtask, problem.Root);
                if (!isOwn || !AreArgumentsSound(node.Planner, plan.ArgumentsAt(row)))
                    return false;
            }
            return !state.IsRunning || state.Child == 0
                || state.Child == node.Tables.Operators[plan.IndexAt(plan.Position)].Node;
        }

        private static bool AreArgumentsSound(Planner planner, ReadOnlySpan<double> arguments)
        {
            foreach (Field passed in planner.Passed)
            {
                ReadOnlySpan<double> value = arguments.Slice(passed.Slot);
                bool isSound = passed.Type.Kind switch
                {
                    ValueKind.Number => true,
                    ValueKind.Fact => value[0] is 0 or 1,
                    ValueKind.Label => IsIn(value[0], 0, passed.Type.Labels.Length),
                    _ =>
                        double.IsFinite(value[Place.Y]) && double.IsFinite(value[Place.Z])
                        && double.IsFinite(value[Place.Id]),
                };
                if (!isSound)
                    return false;
            }
            return true;
        }

        /// <summary>Whether all that explanations read of the plan is in range.</summary>
        private static bool AreNotesSound(PlanNode node, PlanMemory plan)
        {
            PlannerTables tables = node.Tables;
            bool isSound = IsIn(plan[Header.Cause], 0, (int)Cause.Reviewed + 1)
                && IsIn(plan[Header.CauseCondition], Slot.None, tables.Conditions.Length)
                && IsIn(plan[Header.CauseOperator], Slot.None, tables.Operators.Length)
                && IsIn(plan[Header.Searches], 0, double.PositiveInfinity)
                && IsIn(plan[Header.States], 0, double.PositiveInfinity);
            foreach (double method in plan.Choices)
                isSound &= IsIn(method, 0, tables.Methods.Length);
            foreach (Problem problem in tables.Problems[node.Planner.FirstProblem..node.Planner.EndProblem])
            {
                ProblemRecord record = plan.RecordOf(problem);
                (int first, int end) = node.Planner.IsHtn
                    ? (problem.FirstSubtask, problem.Root + 1)
                    : (0, tables.Operators.Length);
                isSound &= IsIn(record[Entry.Outcome], 0, (int)Outcome.TooDeep + 1)
                    && IsIn(record[Entry.Blocker], Slot.None, Math.Max(tables.Conditions.Length, 1))
                    && (record[Entry.NeededBy] is Slot.None or 0 || IsIn(record[Entry.NeededBy], first, end));
            }
            return isSound;
        }
    }
}
