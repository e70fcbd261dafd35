#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Finds the cheapest sequence of operators that meets a goal, by A* forwards from the real state. A
    /// problem that is all facts and labels is searched on bits, without evaluating any expression.
    /// </summary>
    /// <remarks>
    /// The estimate adds up a share for each unmet condition of the goal. An operator's fixed cost is divided
    /// equally among the goal's conditions that it may meet, and a condition's share is the least that any
    /// operator gives it. No operator lowers the estimate by more than it costs, so the first plan found is
    /// the cheapest.
    /// </remarks>
    internal sealed class GoapSearch
    {
        private const double Infinity = double.PositiveInfinity;
        private const int RealState = 0;

        private readonly Condition[] conditions;
        private readonly Operator[] operators;
        private readonly PlannerTables tables;
        private readonly SearchResult result;
        private readonly StateTable states;
        private readonly OpenStates open;
        private readonly Way[] ways; // for each state
        private readonly bool[] mayHold; // for each condition
        private readonly bool[] isBlamed; // likewise
        // For each condition of the goal: what it adds to an estimate while unmet.
        private readonly double[] shares;
        // For each operator: its fixed cost, or 0; infinite if it is left out.
        private readonly double[] costs;
        private readonly int[] usable; // the operators that are not left out
        private int usableCount;

        // The search that is under way.
        private AgentMemory agent = null!;
        private Problem problem = null!;

        public GoapSearch(PlannerTables tables, SearchResult result)
        {
            this.tables = tables;
            this.result = result;
            conditions = tables.Conditions;
            operators = tables.Operators;
            states = new StateTable(tables);
            open = new OpenStates(states.Capacity);
            ways = new Way[states.Capacity];
            mayHold = new bool[conditions.Length];
            isBlamed = new bool[conditions.Length];
            shares = new double[conditions.Length];
            costs = new double[operators.Length];
            usable = new int[operators.Length];
        }

        public Outcome Run(AgentMemory agent, Planner planner, Problem problem)
        {
            this.agent = agent;
            this.problem = problem;
            AddRealState();
            ListUsableOperators();
            if (FirstOutOfReach(problem.Goal) == Slot.None)
            {
                ShareCosts();
                int goal = FindCheapestGoal(planner.Budget);
                result.States = Math.Min(states.Count, planner.Budget);
                if (goal > RealState)
                    return WritePlan(goal, planner.Limit);
                if (states.Count > planner.Budget)
                    return Outcome.OverBudget;
                MarkWhatWasReached();
            }
            return FindBlocker();
        }

        private void AddRealState()
        {
            states.Clear(problem);
            Span<long> bits = states.BitsOf(RealState);
            bits.Clear();
            for (int index = problem.FirstCondition; index < problem.EndCondition; index++)
            {
                Condition condition = conditions[index];
                mayHold[index] = agent.Holds(condition.Test);
                if (condition.Bit != Slot.None && mayHold[index] != condition.IsNegated)
                    bits[condition.Bit / Masks.BitsPerWord] |= Masks.Of(condition.Bit);
            }
            states.FindOrAdd(agent);
        }

        /// <summary>
        /// An operator might apply if each of its needs holds now, or may be met by an operator that might.
        /// This ignores that operators also undo conditions, and so takes no search.
        /// </summary>
        private void ListUsableOperators()
        {
            int[] waiting = usable; // which is free until the end
            int left = 0;
            for (int index = problem.FirstOperator; index < problem.EndOperator; index++)
            {
                Operator each = operators[index];
                costs[index] = each.HasFixedCost ? each.CostFor(agent) : 0;
                if (costs[index] < Infinity && !each.IsAvoided(agent))
                    waiting[left++] = index;
                else
                    costs[index] = Infinity;
            }
            for (int before = int.MaxValue; left < before;)
            {
                before = left;
                left = 0;
                foreach (int index in waiting.AsSpan(0, before))
                {
                    if (!TryReach(operators[index]))
                        waiting[left++] = index;
                }
            }
            foreach (int index in waiting.AsSpan(0, left))
                costs[index] = Infinity;

            usableCount = 0;
            for (int index = problem.FirstOperator; index < problem.EndOperator; index++)
            {
                if (costs[index] < Infinity)
                    usable[usableCount++] = index;
            }
        }

        private bool TryReach(Operator each)
        {
            if (FirstOutOfReach(each.Needs) != Slot.None)
                return false;
            foreach (int met in each.Meets)
                mayHold[met] = true;
            return true;
        }

        private int FirstOutOfReach(int[] wanted)
        {
            foreach (int condition in wanted)
            {
                if (!mayHold[condition])
                    return condition;
            }
            return Slot.None;
        }

        /// <summary>
        /// A condition that no operator meets has no share, so that a conflict can be told from a lack.
        /// </summary>
        private void ShareCosts()
        {
            foreach (int condition in problem.Goal)
                shares[condition] = Infinity;
            foreach (int index in usable.AsSpan(0, usableCount))
            {
                int[] goals = operators[index].Goals;
                foreach (int condition in goals)
                    shares[condition] = Math.Min(shares[condition], costs[index] / goals.Length);
            }
            foreach (int condition in problem.Goal)
                shares[condition] = shares[condition] < Infinity ? shares[condition] : 0;
        }

        /// <summary>
        /// A*. Returns the goal state, or none. It stops on reaching one state more than its budget.
        /// </summary>
        private int FindCheapestGoal(int budget)
        {
            open.Clear();
            Open(RealState, new Way { Parent = Slot.None });
            while (open.Count > 0 && states.Count <= budget)
            {
                int current = open.Take();
                if (ways[current].IsGoal)
                    return current;
                states.Imagine(current, agent);
                Span<long> bits = states.BitsOf(current);
                for (int index = 0; index < usableCount && states.Count <= budget; index++)
                {
                    if (Allow(operators[usable[index]].Masks, bits))
                        Follow(current, usable[index]);
                }
            }
            return Slot.None;
        }

        private static bool Allow(Masks[] masks, Span<long> bits)
        {
            for (int word = 0; word < bits.Length; word++)
            {
                if (!masks[word].Allow(bits[word]))
                    return false;
            }
            return true;
        }

        /// <summary>Reaches the state to which an operator leads, if its other needs hold too.</summary>
        private void Follow(int current, int index)
        {
            Operator each = operators[index];
            double cost = costs[index];
            bool hasNumbers = problem.Numbers.Length > 0;
            if (hasNumbers)
            {
                if (tables.FirstUnmet(agent, each.Tests) != Slot.None)
                    return;
                cost = each.HasFixedCost ? cost : each.CostFor(agent);
                if (cost == Infinity)
                    return;
                if (each.WritesNumbers)
                    agent.Evaluate(each.Effect);
            }
            int next = states.Count;
            Span<long> before = states.BitsOf(current);
            Span<long> after = states.BitsOf(next);
            for (int word = 0; word < after.Length; word++)
                after[word] = each.Masks[word].Apply(before[word]);

            var way = new Way { Cost = cost + ways[current].Cost, Parent = current, Operator = index };
            int reached = states.FindOrAdd(agent);
            if (reached == next)
            {
                Open(reached, way);
            }
            else if (way.Cost < ways[reached].Cost && open.Contains(reached))
            {
                way.IsGoal = ways[reached].IsGoal;
                ways[reached] = way;
                open.Lower(reached, way.Cost);
            }
            if (hasNumbers && each.WritesNumbers)
                states.Imagine(current, agent);
        }

        /// <summary>
        /// Estimates a new state, whose numbers are in the agent's values, and lets it wait to be expanded.
        /// </summary>
        private void Open(int state, Way way)
        {
            double estimate = 0;
            way.IsGoal = true;
            foreach (int index in problem.Goal)
            {
                Condition condition = conditions[index];
                bool isMet = condition.Bit != Slot.None
                    ? states.Holds(state, condition)
                    : problem.Numbers.Length == 0 || condition.IsFixed || agent.Holds(condition.Test);
                estimate += isMet ? 0 : shares[index];
                way.IsGoal &= isMet;
            }
            ways[state] = way;
            open.Add(state, way.Cost, estimate);
        }

        private Outcome WritePlan(int goal, int limit)
        {
            for (int state = goal; state != RealState; state = ways[state].Parent)
                result.Length++;
            if (result.Length > limit)
                return Outcome.TooLong;
            result.Cost = ways[goal].Cost;
            for (int state = goal, step = result.Length - 1; step >= 0; state = ways[state].Parent, step--)
                result.Rows[step] = ways[state].Operator;
            return Outcome.Found;
        }

        /// <summary>
        /// After a search that reached every state, marks just the conditions that held in one of them.
        /// </summary>
        private void MarkWhatWasReached()
        {
            for (int index = problem.FirstCondition; index < problem.EndCondition; index++)
            {
                if (!conditions[index].IsFixed)
                    mayHold[index] = HoldsInAnyState(conditions[index]);
            }
            states.Imagine(RealState, agent);
        }

        private bool HoldsInAnyState(Condition condition)
        {
            for (int state = 0; state < states.Count; state++)
            {
                if (condition.Bit == Slot.None)
                    states.Imagine(state, agent);
                if (condition.Bit == Slot.None ? agent.Holds(condition.Test) : states.Holds(state, condition))
                    return true;
            }
            return false;
        }

        /// <summary>
        /// Follows the conditions that are out of reach back from the goal, through the operators that may
        /// meet them.
        /// </summary>
        private Outcome FindBlocker()
        {
            Array.Clear(isBlamed, problem.FirstCondition, problem.EndCondition - problem.FirstCondition);
            int condition = FirstOutOfReach(problem.Goal);
            int neededBy = Slot.None;
            while (condition != Slot.None)
            {
                result.Blocker = condition;
                result.NeededBy = neededBy;
                isBlamed[condition] = true;
                condition = Slot.None;
                for (int index = problem.FirstOperator; index < problem.EndOperator; index++)
                {
                    Operator each = operators[index];
                    if (Array.IndexOf(each.Meets, result.Blocker) < 0)
                        continue;
                    int need = FirstOutOfReach(each.Needs);
                    if (need == Slot.None && (each.IsAvoided(agent) || each.CostFor(agent) == Infinity))
                    {
                        result.NeededBy = index;
                        return each.IsAvoided(agent) ? Outcome.Avoided : Outcome.InfiniteCost;
                    }
                    if (condition == Slot.None && need != Slot.None && !isBlamed[need])
                    {
                        condition = need;
                        neededBy = index;
                    }
                }
            }
            return result.Blocker == Slot.None ? Outcome.Conflict : Outcome.Unmet;
        }

        /// <summary>The cheapest way to a state that is known.</summary>
        private struct Way
        {
            public double Cost;
            public int Parent; // the state before it, or none
            public int Operator; // that leads from there to here
            public bool IsGoal;
        }
    }
}
