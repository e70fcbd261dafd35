#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// PLAN makes a plan and runs its steps, each of which is a child. Whenever a step returns, it
    /// reconsiders the plan. It runs while it has a plan, succeeds when nothing is left to do, and fails when
    /// there is no plan. A child starts at most once in a tick, so no plan can hang. docs/planners.md says
    /// when it plans again.
    /// </summary>
    internal abstract class PlanNode : Node
    {
        // Seconds after which a search that asked the map may end differently.
        private const double MapPeriod = 1;

        public readonly PlannerTables Tables;
        public readonly Planner Planner;

        protected PlanNode(NodeRow row, Node[] children, PlannerTables tables) : base(row, children)
        {
            Tables = tables;
            Planner = tables.Planners[row.Destination];
        }

        protected SearchResult Result => Tables.Workspace.Result;

        public PlanMemory PlanOf(AgentMemory agent) => new(agent.Values, Row.ScratchStart, Planner);

        protected sealed override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            PlanMemory plan = PlanOf(agent);
            state.RanAt = agent.Now;
            state.HasStartedStep = false;
            if (!state.IsRunning)
            {
                state.Child = 0;
                plan.Drop(
                    plan.Cause == Cause.Unblocked && plan.Length == 0 ? Cause.Unblocked : Cause.Started);
            }
            else if (state.Child != 0)
            {
                RunStep(agent, plan, NodeOf(agent, LoadStep(agent, plan, plan.Position)));
            }

            while (true)
            {
                ExpireSearches(agent, plan);
                Status verdict = Reconsider(agent, plan);
                if (verdict != Status.Running)
                {
                    SwitchTo(agent, null);
                    plan.Drop(verdict == Status.Failure ? Cause.Unblocked : Cause.Started);
                    return verdict;
                }
                Node step = NodeOf(agent, LoadStep(agent, plan, plan.Position));
                if (step.Index == state.Child || !TryStart(agent, step)
                    || RunStep(agent, plan, step) == Status.Running)
                {
                    return Status.Running;
                }
            }
        }

        /// <summary>Keeps, replaces or makes the plan. Returns Running if there is a step to run.</summary>
        protected abstract Status Reconsider(AgentMemory agent, PlanMemory plan);

        /// <summary>
        /// Searches from the real state. It may leave imagined values in the problem's written slots.
        /// </summary>
        protected abstract Outcome RunSearch(AgentMemory agent, Problem problem, bool resumes);

        /// <summary>
        /// Searches for a plan, or with <paramref name="resumes"/> for the rest after a LATER.
        /// </summary>
        protected bool Search(AgentMemory agent, PlanMemory plan, Problem problem, bool resumes = false)
        {
            Result.Clear();
            PlanningWorkspace.Save(agent, problem.Written, Tables.Workspace.RealValues, 0);
            Outcome outcome = RunSearch(agent, problem, resumes);
            PlanningWorkspace.Load(agent, problem.Written, Tables.Workspace.RealValues, 0);
            plan[PlanMemory.Header.Searches]++;
            plan[PlanMemory.Header.States] = Result.States;
            if (!resumes)
                NoteOutcome(agent, plan.RecordOf(problem), problem, outcome);
            return outcome == Outcome.Found;
        }

        /// <summary>
        /// Takes the plan that has just been found. A running step goes on only if that plan starts with it.
        /// </summary>
        protected void Adopt(AgentMemory agent, PlanMemory plan, int problem)
        {
            if (Result.Length > 0 && !AreEqual(Result.Rows.AsSpan(1, Planner.Width), ParametersOf(agent)))
                SwitchTo(agent, null);
            plan.Problem = problem;
            plan[PlanMemory.Header.Cost] = Result.Cost;
            ScheduleReview(agent, plan);
            plan.Length = Result.Length;
            plan.Position = 0;
            plan.Pending = Result.Pending;
            Result.RowsOf(Planner).CopyTo(plan.Rows(0, Result.Length + Result.Pending));
        }

        /// <summary>
        /// Notes the values that a problem depends on. If one has changed, its last search is not current.
        /// </summary>
        protected static void Watch(AgentMemory agent, Problem problem, ProblemRecord record)
        {
            for (int watch = 0; watch < problem.Watches.Length; watch++)
            {
                double value = agent.Evaluate(problem.Watches[watch]);
                if (value != record.Watched(watch))
                {
                    record.Watched(watch) = value;
                    record.IsCurrent = false;
                }
            }
        }

        /// <summary>
        /// Checks the rest of the plan and its goal, and drops the plan if a condition fails. Between two
        /// steps, the rest is imagined from the real state. While a step runs, its effect may be half done,
        /// so then only the conditions that neither it nor a step before theirs touches are checked.
        /// </summary>
        protected bool StillWorks(AgentMemory agent, PlanMemory plan, Problem problem)
        {
            PlanningWorkspace workspace = Tables.Workspace;
            bool isBetween = agent.Nodes[Index].Child == 0;
            bool isImagining = isBetween || Planner.Width > 0;
            if (isImagining)
                PlanningWorkspace.Save(agent, problem.Written, workspace.RealValues, 0);
            Array.Clear(
                workspace.Touched, problem.FirstCondition, problem.EndCondition - problem.FirstCondition);

            int broken = Slot.None;
            int neededBy = Slot.None;
            for (int row = plan.Position; row < plan.Length && neededBy == Slot.None; row++)
            {
                Operator step = LoadStep(agent, plan, row);
                if (!isBetween && row == plan.Position)
                    Touch(step);
                broken = FirstBroken(agent, step.Needs);
                if (broken != Slot.None || (isBetween && double.IsPositiveInfinity(step.CostFor(agent))))
                    neededBy = plan.IndexAt(row);
                else if (isBetween)
                    agent.Evaluate(step.Effect);
                else
                    Touch(step);
            }
            if (neededBy == Slot.None)
                broken = FirstBroken(agent, problem.Goal);

            if (isImagining)
                PlanningWorkspace.Load(agent, problem.Written, workspace.RealValues, 0);
            if (broken == Slot.None && neededBy == Slot.None)
                return true;
            plan.Drop(Cause.Broken, broken, neededBy);
            return false;
        }

        /// <summary>Whether the plan that has just been found is what is left of the running one.</summary>
        protected bool FoundTheRestOf(PlanMemory plan) =>
            Result.Length == plan.Length - plan.Position && Result.Pending == plan.Pending
            && AreEqual(Result.RowsOf(Planner), plan.Rows(plan.Position, Result.Length + Result.Pending));

        protected void ScheduleReview(AgentMemory agent, PlanMemory plan) =>
            plan[PlanMemory.Header.ReviewAt] = agent.Clock + Planner.Every;

        private static bool AreEqual(ReadOnlySpan<double> one, ReadOnlySpan<double> other)
        {
            for (int index = 0; index < one.Length; index++)
            {
                if (one[index] != other[index])
                    return false;
            }
            return true;
        }

        private static Node NodeOf(AgentMemory agent, Operator step) => agent.Program.Nodes[step.Node];

        private Span<double> ParametersOf(AgentMemory agent) =>
            agent.Values.AsSpan(Planner.Parameters, Planner.Width);

        /// <summary>Gives a step's arguments to its operator.</summary>
        private Operator LoadStep(AgentMemory agent, PlanMemory plan, int row)
        {
            plan.ArgumentsAt(row).CopyTo(ParametersOf(agent));
            return Tables.Operators[plan.IndexAt(row)];
        }

        /// <summary>
        /// Makes a child the running step, unless it has started in this tick already and must wait.
        /// </summary>
        private bool TryStart(AgentMemory agent, Node step)
        {
            if (!agent.Nodes[Index].HasStartedStep)
            {
                foreach (Node child in Children)
                    agent.Nodes[child.Index].IsFinished = false;
            }
            agent.Nodes[Index].HasStartedStep = true;
            bool mayStart = !agent.Nodes[step.Index].IsFinished;
            agent.Nodes[step.Index].IsFinished = true;
            SwitchTo(agent, mayStart ? step : null);
            return mayStart;
        }

        /// <summary>
        /// An operator that fails is avoided, unless one of its needs has stopped holding, which explains it.
        /// </summary>
        private Status RunStep(AgentMemory agent, PlanMemory plan, Node step)
        {
            Status status = step.Run(agent);
            if (status == Status.Running)
                return status;
            agent.Nodes[Index].Child = 0;
            if (status == Status.Success)
            {
                plan.Position++;
                return status;
            }
            int failed = plan.IndexAt(plan.Position);
            int broken = Tables.FirstUnmet(agent, Tables.Operators[failed].Needs);
            if (broken == Slot.None)
                agent.Nodes[step.Index].Deadline = agent.Clock + Planner.Avoid;
            plan.Drop(broken == Slot.None ? Cause.Failed : Cause.Broken, broken, failed);
            return status;
        }

        /// <summary>The node's deadline is the time until which its searches stay current.</summary>
        private void ExpireSearches(AgentMemory agent, PlanMemory plan)
        {
            if (!agent.IsDue(agent.Nodes[Index].Deadline))
                return;
            agent.Nodes[Index].Deadline = double.PositiveInfinity;
            for (int problem = Planner.FirstProblem; problem < Planner.EndProblem; problem++)
            {
                ProblemRecord record = plan.RecordOf(Tables.Problems[problem]);
                record.IsCurrent = false;
            }
        }

        private void NoteOutcome(AgentMemory agent, ProblemRecord record, Problem problem, Outcome outcome)
        {
            record.Outcome = outcome;
            record[ProblemRecord.Entry.Blocker] = Result.Blocker;
            record[ProblemRecord.Entry.NeededBy] = Result.NeededBy;
            record.IsCurrent = true;
            ref NodeState state = ref agent.Nodes[Index];
            if (problem.AsksMap)
                state.Deadline = Math.Min(state.Deadline, agent.Clock + MapPeriod);
            for (int index = problem.FirstOperator; index < problem.EndOperator; index++)
                state.Deadline = Math.Min(state.Deadline, Tables.Operators[index].AvoidedUntil(agent));
        }

        private void Touch(Operator step)
        {
            foreach (int condition in step.Touches)
                Tables.Workspace.Touched[condition] = true;
        }

        /// <summary>The first of some conditions that is not touched and does not hold, or none.</summary>
        private int FirstBroken(AgentMemory agent, int[] conditions)
        {
            foreach (int condition in conditions)
            {
                if (!Tables.Workspace.Touched[condition] && !agent.Holds(Tables.Conditions[condition].Test))
                    return condition;
            }
            return Slot.None;
        }
    }
}
