#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>What a list of rules has found in this step. Saved agents hold these numbers.</summary>
    internal enum RuleScan : byte { NoneHeld, OneFailed, Keeping }

    /// <summary>
    /// A list of rules. In every step, the first that holds and does not fail wins. With no winner, RULES
    /// carries on with the running rule, whereas GUARDS halts it. With nothing to carry on, it fails if a
    /// rule did, and is otherwise idle.
    /// </summary>
    internal sealed class RulesNode : Node
    {
        public RulesNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent)
        {
            ref NodeState state = ref agent.Nodes[Index];
            state.Scan = RuleScan.NoneHeld;
            foreach (Node rule in Children)
            {
                Status status = rule.Run(agent);
                if (status == Status.Failure)
                    state.Scan = RuleScan.OneFailed;
                else if (status != Status.Skipped)
                    return Settle(agent, rule, status);
            }
            if (Kind == NodeKind.Rules && state.Child != 0 && agent.Nodes[state.Child].IsRunning)
            {
                Node kept = agent.Program.Nodes[state.Child];
                state.Scan = RuleScan.Keeping;
                return Settle(agent, kept, kept.RunChosen(agent));
            }
            return Settle(agent, null, state.Scan == RuleScan.NoneHeld ? Row.IdleStatus : Status.Failure);
        }

        private Status Settle(AgentMemory agent, Node? rule, Status status)
        {
            SwitchTo(agent, status == Status.Running ? rule : null);
            return status;
        }
    }

    /// <summary>
    /// One IF, ELSE or INTERRUPT. It runs its child if its condition holds, and is otherwise skipped.
    /// </summary>
    internal sealed class RuleNode : Node
    {
        public RuleNode(NodeRow row, Node[] children) : base(row, children) { }

        protected override Status Tick(AgentMemory agent) =>
            agent.Holds(Expression) ? Children[0].Run(agent) : Status.Skipped;
    }
}
