#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>
    /// A PLAN with WANTs. It keeps or makes a plan for the first WANT that needs one and has one.
    /// </summary>
    internal sealed class GoapNode : PlanNode
    {
        public GoapNode(NodeRow row, Node[] children, PlannerTables tables) : base(row, children, tables) { }

        protected override Status Reconsider(AgentMemory agent, PlanMemory plan)
        {
            Status verdict = Status.Success;
            for (int index = Planner.FirstProblem; index < Planner.EndProblem; index++)
            {
                Problem problem = Tables.Problems[index];
                ProblemRecord record = plan.RecordOf(problem);
                record.Standing = StandingOf(agent, problem);
                if (plan.Length > 0 && index == plan.Problem && Keeps(agent, plan, problem, record.Standing))
                {
                    if (agent.IsDue(plan[PlanMemory.Header.ReviewAt]))
                        Review(agent, plan, problem);
                    return Status.Running;
                }
                if (record.Standing != Standing.Wanted)
                    continue;
                verdict = Status.Failure;
                Watch(agent, problem, record);
                if (!record.HasNoPlan && Search(agent, plan, problem))
                {
                    if (plan.Length > 0)
                        plan.Drop(Cause.Outranked);
                    Adopt(agent, plan, index);
                    return Status.Running;
                }
            }
            plan.Problem = Planner.EndProblem - 1;
            return verdict;
        }

        protected override Outcome RunSearch(AgentMemory agent, Problem problem, bool resumes) =>
            Tables.Workspace.Goap.Run(agent, Planner, problem);

        private Standing StandingOf(AgentMemory agent, Problem problem)
        {
            if (!agent.Holds(problem.When))
                return Standing.Unwanted;
            agent.Evaluate(problem.Prelude);
            return Tables.FirstUnmet(agent, problem.Goal) == Slot.None ? Standing.Achieved : Standing.Wanted;
        }

        /// <summary>
        /// Searches again for the running plan's WANT, and takes the cheapest plan if that is another.
        /// </summary>
        private void Review(AgentMemory agent, PlanMemory plan, Problem problem)
        {
            Watch(agent, problem, plan.RecordOf(problem));
            if (Search(agent, plan, problem) && !FoundTheRestOf(plan))
            {
                plan.Drop(Cause.Reviewed);
                Adopt(agent, plan, plan.Problem);
            }
            ScheduleReview(agent, plan);
        }

        /// <summary>Whether the running plan goes on. If not, it is dropped.</summary>
        private bool Keeps(AgentMemory agent, PlanMemory plan, Problem problem, Standing standing)
        {
            if (standing != Standing.Wanted)
                plan.Drop(standing == Standing.Achieved ? Cause.Achieved : Cause.Unwanted);
            else if (plan.Position == plan.Length)
                plan.Drop(Cause.FellShort, Tables.FirstUnmet(agent, problem.Goal));
            else
                return StillWorks(agent, plan, problem);
            return false;
        }
    }
}
