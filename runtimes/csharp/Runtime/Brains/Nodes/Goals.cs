#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// GOALS and CHOOSE score every child and run one, until that ends or it is time to score them again.
    /// GOALS takes the best, or the earlier in a tie, and CHOOSE draws by weight. A newly chosen child that
    /// fails at once gives way to one of the rest. The expression is the seconds between scorings.
    /// </summary>
    internal sealed class GoalsNode : Node
    {
        public GoalsNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            double period = agent.Evaluate(Expression);
            bool carriesOn = state.IsRunning && !agent.IsDue(state.Deadline);
            if (!carriesOn)
            {
                if (!state.IsRunning)
                    state.Child = 0;
                state.Deadline = agent.Clock + period;
                foreach (Node child in Children)
                    child.Run(agent);
            }
            Node? goal = carriesOn ? agent.Program.Nodes[state.Child] : Choose(agent);
            for (; goal != null; goal = Choose(agent))
            {
                Status status = goal.RunChosen(agent);
                if (status != Status.Failure || goal.Index == state.Child)
                {
                    SwitchTo(agent, status == Status.Running ? goal : null);
                    return status;
                }
                agent.Nodes[goal.Index].IsFinished = true;
            }
            SwitchTo(agent, null);
            return Status.Failure;
        }

        private Node? Choose(AgentMemory agent) => Kind == NodeKind.Choose ? Draw(agent) : Best(agent);

        private Node? Best(AgentMemory agent)
        {
            Node? best = null;
            foreach (Node goal in Children)
            {
                ref NodeState state = ref agent.Nodes[goal.Index];
                if (!state.IsFinished && (best == null || state.Score > agent.Nodes[best.Index].Score))
                    best = goal;
            }
            return best;
        }

        /// <summary>
        /// Each option in turn replaces the choice so far, with its share of the weight so far.
        /// </summary>
        private Node? Draw(AgentMemory agent)
        {
            Node? chosen = null;
            double total = 0;
            foreach (Node option in Children)
            {
                ref NodeState state = ref agent.Nodes[option.Index];
                if (state.IsFinished)
                    continue;
                total += state.Score;
                if (agent.Random.Next() * total < state.Score)
                    chosen = option;
            }
            return chosen;
        }
    }

    /// <summary>
    /// A GOAL, or a WEIGHT of a CHOOSE. Ticking it only scores it; its parent runs the one that it chooses. A
    /// score of minus infinity, or a weight of 0 or less, rules it out until the next scoring.
    /// </summary>
    internal sealed class GoalNode : Node
    {
        private const double MaxWeight = 1e300; // so that a sum of weights is finite

        public GoalNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            double score = agent.Evaluate(Expression);
            if (Kind == NodeKind.Weight)
                score = score > 0 ? Math.Min(score, MaxWeight) : double.NegativeInfinity;
            state.Score = score;
            state.IsFinished = double.IsNegativeInfinity(score);
            return Status.Skipped;
        }
    }
}
