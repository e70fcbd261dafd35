#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Decomposes a task into operators, in total order, depth first and with backtracking. Methods are tried
    /// in the order in which they are written. Each call of a task makes a frame, which is also the point to
    /// come back to: when something fails, the latest frame tries its next method, or else is dropped.
    /// </summary>
    internal sealed class HtnSearch
    {
        private readonly PlannerTables tables;
        private readonly SearchResult result;
        private readonly Frame[] frames;
        private readonly double[] frameArguments; // [frame, argument]
        private readonly double[] undo; // [step, slot]: the problem's written slots before that step
        private readonly double[] stepCosts;

        // The search that is under way.
        private AgentMemory agent = null!;
        private Planner planner = null!;
        private Problem problem = null!;
        private int bottom; // the latest frame that has no choice of method
        private int top; // the latest frame of all
        private int frame; // that of the method that is being followed
        private int position; // the next subtask of that method

        public HtnSearch(PlannerTables tables, SearchResult result)
        {
            int SizeFor(Func<Planner, Problem, long> need) =>
                PlanningWorkspace.SizeFor(tables, isHtn: true, need);
            static long Frames(Planner planner) => planner.Budget + planner.Limit + 2;

            this.tables = tables;
            this.result = result;
            frames = new Frame[SizeFor((planner, _) => Frames(planner))];
            frameArguments = new double[SizeFor((planner, _) => Frames(planner) * planner.Width)];
            undo = new double[SizeFor((planner, problem) => (long)planner.Limit * problem.Written.Length)];
            stepCosts = new double[SizeFor((planner, _) => planner.Limit)];
        }

        private Span<double> Parameters => agent.Values.AsSpan(planner.Parameters, planner.Width);

        private Span<double> Arguments => agent.Values.AsSpan(planner.Arguments, planner.Width);

        /// <summary>
        /// Decomposes the problem's task, or else what <paramref name="resumed"/> has left for later. If
        /// there is no plan, the blocker is from the attempt that had come farthest, and from the last of
        /// several such.
        /// </summary>
        public Outcome Run(AgentMemory agent, Planner planner, Problem problem, PlanMemory? resumed)
        {
            this.agent = agent;
            this.planner = planner;
            this.problem = problem;
            MakeFirstFrames(resumed);
            int farthest = Slot.None;
            Outcome reason = Outcome.Unmet;
            bool needsMethod = false; // the top frame is new, or its method has failed
            while (true)
            {
                Outcome attempt;
                int blocker;
                if (needsMethod)
                {
                    if (!Backtrack())
                        return reason;
                    attempt = TryMethod(out blocker);
                }
                else if (NextSubtask() is not Subtask subtask)
                {
                    return Finish();
                }
                else if (subtask.Kind == SubtaskKind.Task)
                {
                    if (!TryCall(subtask))
                        return Outcome.TooDeep;
                    needsMethod = true;
                    continue;
                }
                else
                {
                    attempt = TryOperator(subtask.Index, out blocker);
                    if (attempt == Outcome.TooLong)
                        return attempt;
                }

                if (result.States == planner.Budget)
                    return Outcome.OverBudget;
                result.States++;
                needsMethod = attempt != Outcome.Found;
                if (needsMethod && top + result.Length >= farthest)
                {
                    farthest = top + result.Length;
                    reason = attempt;
                    result.Blocker = blocker;
                    result.NeededBy = position;
                }
            }
        }

        private Span<double> ArgumentsOf(int index) =>
            frameArguments.AsSpan(index * planner.Width, planner.Width);

        private void MakeFirstFrames(PlanMemory? resumed)
        {
            int count = resumed?.Pending ?? 1;
            position = problem.Root;
            for (int index = 0; index < count; index++)
            {
                frames[index] = new Frame { Caller = index - 1, Call = position - 1 };
                if (resumed is PlanMemory plan)
                {
                    int row = plan.Length + count - 1 - index;
                    position = plan.IndexAt(row);
                    frames[index].Depth = Math.Min(index + 1, planner.Depth);
                    plan.ArgumentsAt(row).CopyTo(ArgumentsOf(index));
                }
            }
            bottom = top = frame = count - 1;
        }

        /// <summary>
        /// Moves on to the next task or operator, and binds its arguments. Null if the plan is complete.
        /// </summary>
        private Subtask? NextSubtask()
        {
            while (true)
            {
                Subtask subtask = tables.Subtasks[position];
                if (subtask.Kind == SubtaskKind.End)
                {
                    if (!ReturnToCaller())
                        return null;
                }
                else if (subtask.Kind == SubtaskKind.Later)
                {
                    position++;
                    if (result.Length > 0) // otherwise the agent has reached it already
                    {
                        LeaveForLater();
                        return null;
                    }
                }
                else
                {
                    ArgumentsOf(frame).CopyTo(Parameters);
                    Arguments.Clear();
                    agent.Evaluate(subtask.Binding);
                    return subtask;
                }
            }
        }

        private bool ReturnToCaller()
        {
            position = frames[frame].Call + 1;
            frame = frames[frame].Caller;
            return frame != Slot.None;
        }

        private bool TryCall(Subtask task)
        {
            int depth = frames[frame].Depth;
            if (depth == planner.Depth)
            {
                result.NeededBy = position;
                return false;
            }
            frames[++top] = new Frame
            {
                Caller = frame,
                Call = position,
                NextMethod = task.Index,
                Depth = depth + 1,
                Length = result.Length,
            };
            Arguments.CopyTo(ArgumentsOf(top));
            return true;
        }

        /// <summary>
        /// Undoes the plan back to the latest frame that has a method left. False if none has.
        /// </summary>
        private bool Backtrack()
        {
            for (; top > bottom; top--)
            {
                ref Frame latest = ref frames[top];
                if (result.Length > latest.Length)
                {
                    result.Length = latest.Length;
                    PlanningWorkspace.Load(
                        agent, problem.Written, undo, result.Length * problem.Written.Length);
                }
                if (latest.NextMethod < tables.Subtasks[latest.Call].End)
                    return true;
            }
            return false;
        }

        private Outcome TryMethod(out int blocker)
        {
            frame = top;
            Method method = tables.Methods[frames[frame].NextMethod++];
            ArgumentsOf(frame).CopyTo(Parameters);
            blocker = tables.FirstUnmet(agent, method.Needs);
            position = blocker == Slot.None ? method.FirstSubtask : frames[frame].Call;
            return blocker == Slot.None ? Outcome.Found : Outcome.Unmet;
        }

        /// <summary>Adds an operator to the plan, and imagines its effect.</summary>
        private Outcome TryOperator(int index, out int blocker)
        {
            Operator step = tables.Operators[index];
            Arguments.CopyTo(Parameters);
            blocker = tables.FirstUnmet(agent, step.Needs);
            if (blocker != Slot.None)
                return Outcome.Unmet;
            if (step.IsAvoided(agent))
                return Outcome.Avoided;
            double cost = step.CostFor(agent);
            if (double.IsPositiveInfinity(cost))
                return Outcome.InfiniteCost;
            if (result.Length == planner.Limit)
                return Outcome.TooLong;
            WriteRow(result.Length, index, Parameters);
            PlanningWorkspace.Save(agent, problem.Written, undo, result.Length * problem.Written.Length);
            agent.Evaluate(step.Effect);
            stepCosts[result.Length++] = cost;
            position++;
            return Outcome.Found;
        }

        /// <summary>
        /// Adds a row for the rest of this method, and of each caller's. Those with no rest take no row.
        /// </summary>
        private void LeaveForLater()
        {
            do
            {
                if (tables.Subtasks[position].Kind == SubtaskKind.End)
                    continue;
                if (result.Length + result.Pending < planner.Limit)
                    WriteRow(result.Length + result.Pending, position, ArgumentsOf(frame));
                result.Pending++;
            }
            while (ReturnToCaller());
        }

        private void WriteRow(int row, int index, Span<double> arguments)
        {
            result.Rows[row * planner.RowSize] = index;
            arguments.CopyTo(result.Rows.AsSpan(row * planner.RowSize + 1));
        }

        /// <summary>Adds up the plan's cost, and records the method of each task that had several.</summary>
        private Outcome Finish()
        {
            for (int step = 0; step < result.Length; step++)
                result.Cost += stepCosts[step];
            for (int index = bottom + 1; index <= top && result.ChoiceCount < planner.Limit; index++)
            {
                Subtask task = tables.Subtasks[frames[index].Call];
                if (task.End - task.Index > 1)
                    result.Choices[result.ChoiceCount++] = frames[index].NextMethod - 1;
            }
            return result.Length + result.Pending <= planner.Limit ? Outcome.Found : Outcome.TooLong;
        }

        /// <summary>A task that has been called.</summary>
        private struct Frame
        {
            public int Caller; // the frame of the task that called it, or none
            public int Call; // the subtask that did so. The caller carries on from the next
            public int NextMethod;
            public int Depth;
            public int Length; // of the plan when it was called
        }
    }
}
