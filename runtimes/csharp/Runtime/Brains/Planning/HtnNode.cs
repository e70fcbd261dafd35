#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>A PLAN that names a task. It keeps, replaces, continues or makes the plan for that.</summary>
    internal sealed class HtnNode : PlanNode
    {
        public HtnNode(NodeRow row, Node[] children, PlannerTables tables) : base(row, children, tables) { }

        protected override Status Reconsider(AgentMemory agent, PlanMemory plan)
        {
            Problem problem = Tables.Problems[Planner.FirstProblem];
            ProblemRecord record = plan.RecordOf(problem);
            plan.Problem = Planner.FirstProblem;
            bool isDone = plan.Length > 0 && plan.Position == plan.Length && plan.Pending == 0;
            Status verdict = isDone ? Status.Success : FollowTask(agent, plan, problem, record);
            record.Standing = verdict == Status.Success ? Standing.Achieved : Standing.Wanted;
            return verdict;
        }

        protected override Outcome RunSearch(AgentMemory agent, Problem problem, bool resumes) =>
            Tables.Workspace.Htn.Run(agent, Planner, problem, resumes ? PlanOf(agent) : (PlanMemory?)null);

        private Status FollowTask(AgentMemory agent, PlanMemory plan, Problem problem, ProblemRecord record)
        {
            agent.Evaluate(problem.Prelude);
            Watch(agent, problem, record);
            bool hasPlan = plan.Length > 0 && StillWorks(agent, plan, problem);
            if (hasPlan && !record.IsCurrent && Search(agent, plan, problem) && ChoseEarlier(plan))
            {
                if (!FoundTheRestOf(plan))
                {
                    plan.Drop(Cause.Outranked);
                    Adopt(agent, plan, Planner.FirstProblem);
                }
                RecordChoices(plan);
            }
            else if (hasPlan && plan.Position == plan.Length)
            {
                hasPlan = Continue(agent, plan, problem);
            }

            if (!hasPlan)
            {
                if (record.HasNoPlan || !Search(agent, plan, problem))
                    return Status.Failure;
                Adopt(agent, plan, Planner.FirstProblem);
                RecordChoices(plan);
            }
            return plan.Length > 0 ? Status.Running : Status.Success;
        }

        /// <summary>Plans what was left for LATER.</summary>
        private bool Continue(AgentMemory agent, PlanMemory plan, Problem problem)
        {
            if (!Search(agent, plan, problem, resumes: true))
            {
                plan.Drop(Cause.Stranded, Result.Blocker);
                return false;
            }
            plan.Drop(Cause.Continued);
            Adopt(agent, plan, Planner.FirstProblem);
            return true;
        }

        /// <summary>
        /// Whether the plan just found chose an earlier method than the running one, where they first differ.
        /// </summary>
        private bool ChoseEarlier(PlanMemory plan)
        {
            for (int index = 0; index < Math.Min(Result.ChoiceCount, plan.ChoiceCount); index++)
            {
                if (Result.Choices[index] != plan.Choices[index])
                    return Result.Choices[index] < plan.Choices[index];
            }
            return false;
        }

        private void RecordChoices(PlanMemory plan)
        {
            plan.ChoiceCount = Result.ChoiceCount;
            Result.Choices.AsSpan(0, Result.ChoiceCount).CopyTo(plan.Choices);
        }
    }
}
