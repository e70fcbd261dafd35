#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Makes the three trees from their rows, and checks each node against the contract of its kind.
    /// </summary>
    internal sealed class TreeBuilder
    {
        private const int MaxDepth = 1_000; // which bounds the interpreter's recursion

        private readonly FieldReader reader;
        private readonly CompiledProgram program;
        private readonly NodeRow[] rows;
        private readonly int[] heights; // of the tree under each node
        private readonly bool[] takesTime; // whether anything in that tree does

        public TreeBuilder(FieldReader reader, CompiledProgram program, NodeRow[] rows)
        {
            this.reader = reader;
            this.program = program;
            this.rows = rows;
            heights = new int[rows.Length];
            takesTime = new bool[rows.Length];
        }

        /// <param name="roots">
        /// The rows of ALWAYS, the interrupts and the plan, each of which may be none.
        /// </param>
        public void Build(int[] roots)
        {
            program.Nodes = new Node[rows.Length];
            for (int index = rows.Length - 1; index >= 0; index--)
                BuildNode(index);

            int next = 0;
            Node? TakeTree(int root)
            {
                if (root == Slot.None)
                    return null;
                reader.Require(
                    root == next && root < rows.Length && IsStep(rows[root].Kind),
                    "a tree has the wrong root");
                next = rows[root].End;
                return program.Nodes[root];
            }

            program.Always = TakeTree(roots[0]);
            program.Interrupts = TakeTree(roots[1]);
            program.Plan = TakeTree(roots[2]);
            reader.Require(next == rows.Length, "a node is in no tree");
            reader.Require(program.Plan is null or LoopNode, "its plan is not a loop");
            program.Exits = program.Nodes.OfType<ExitNode>().ToArray();
            program.RoleNodes = program.Nodes.OfType<RoleNode>().ToArray();
            CheckScratch();
            foreach (GotoNode transition in program.Nodes.OfType<GotoNode>())
                CheckDestination(transition);
            foreach (PlanNode plan in program.Nodes.OfType<PlanNode>())
                CheckPlan(plan);
        }

        /// <summary>Whether a kind may stand anywhere, rather than only under one kind of parent.</summary>
        private static bool IsStep(NodeKind kind) =>
            kind is not (NodeKind.Rule or NodeKind.Goal or NodeKind.Weight or NodeKind.State
                or NodeKind.OnEnter or NodeKind.OnExit);

        private static bool TakesTime(NodeKind kind) =>
            kind is NodeKind.Action or NodeKind.Wait or NodeKind.WaitUntil or NodeKind.Goto or NodeKind.States
                or NodeKind.Loop or NodeKind.Repeat or NodeKind.Retry or NodeKind.Plan;

        private static bool MayHave(NodeKind kind, NodeKind[] children) => kind switch
        {
            NodeKind.Action or NodeKind.Check or NodeKind.Wait or NodeKind.WaitUntil or NodeKind.Goto =>
                children.Length == 0,
            NodeKind.Sequence or NodeKind.Fallback or NodeKind.ReactiveSequence or NodeKind.ReactiveFallback
                or NodeKind.MemorySequence or NodeKind.Parallel =>
                    children.Length > 0 && children.All(IsStep),
            NodeKind.Rules or NodeKind.Guards => AreAll(children, NodeKind.Rule),
            NodeKind.Goals => AreAll(children, NodeKind.Goal),
            NodeKind.Choose => AreAll(children, NodeKind.Weight),
            NodeKind.Plan => children.All(child => child == NodeKind.Sequence),
            NodeKind.States => AreAll(children.SkipWhile(child => child == NodeKind.Goto), NodeKind.State),
            NodeKind.State => children.Length > 0 && IsStep(children[0])
                && AreHandlers(children.Skip(1).SkipWhile(child => child == NodeKind.Goto).ToArray()),
            _ => children.Length == 1 && IsStep(children[0]),
        };

        private static bool AreAll(IEnumerable<NodeKind> children, NodeKind kind) =>
            children.Any() && children.All(child => child == kind);

        private static bool AreHandlers(NodeKind[] children) =>
            children.SequenceEqual(new[] { NodeKind.OnEnter, NodeKind.OnExit }.Where(children.Contains));

        /// <summary>Makes a node from its children, which come after it and have been made already.</summary>
        private void BuildNode(int index)
        {
            const string Tangled = "its nodes do not form trees";
            NodeRow row = rows[index];
            row.Index = index;
            reader.Require(row.End > index && row.End <= rows.Length, Tangled);
            int destinations = row.Kind == NodeKind.Plan ? program.Planning.Planners.Length : rows.Length;
            int least = row.Kind is NodeKind.Plan or NodeKind.Goto ? 0 : Slot.None;
            reader.Require(
                row.Destination >= least && row.Destination < destinations, "a node leads nowhere");

            var children = new List<Node>();
            heights[index] = 1;
            takesTime[index] = TakesTime(row.Kind);
            for (int child = index + 1; child < row.End; child = rows[child].End)
            {
                reader.Require(rows[child].End <= row.End, Tangled);
                children.Add(program.Nodes[child]);
                heights[index] = Math.Max(heights[index], heights[child] + 1);
                takesTime[index] |= takesTime[child];
            }
            reader.Require(heights[index] <= MaxDepth, "its nodes nest too deep");
            reader.Require(!(row.Kind == NodeKind.OnExit && takesTime[index]), "an ON EXIT takes time");
            reader.Require(
                MayHave(row.Kind, children.Select(child => child.Kind).ToArray()),
                "a node has the wrong children");
            program.Nodes[index] = NewNode(row, children.ToArray());
        }

        private Node NewNode(NodeRow row, Node[] children) => row.Kind switch
        {
            NodeKind.Action => new ActionNode(row, children, program.Vocabulary.Actions[row.Action]),
            NodeKind.Check or NodeKind.WaitUntil => new CheckNode(row, children),
            NodeKind.Wait => new WaitNode(row, children),
            NodeKind.Sequence or NodeKind.Fallback or NodeKind.ReactiveSequence or NodeKind.ReactiveFallback
                or NodeKind.MemorySequence => new SequenceNode(row, children),
            NodeKind.Parallel => new ParallelNode(row, children),
            NodeKind.Rules or NodeKind.Guards => new RulesNode(row, children),
            NodeKind.Rule => new RuleNode(row, children),
            NodeKind.Goals or NodeKind.Choose => new GoalsNode(row, children),
            NodeKind.Goal or NodeKind.Weight => new GoalNode(row, children),
            NodeKind.States => new MachineNode(row, children),
            NodeKind.State => new StateNode(row, children),
            NodeKind.Goto => new GotoNode(row, children),
            NodeKind.OnEnter => new EnterNode(row, children),
            NodeKind.OnExit => new ExitNode(row, children),
            NodeKind.Loop => new LoopNode(row, children),
            NodeKind.Invert or NodeKind.Force => new StatusNode(row, children),
            NodeKind.Timeout => new TimeoutNode(row, children),
            NodeKind.Repeat or NodeKind.Retry => new RepeatNode(row, children),
            NodeKind.Cooldown or NodeKind.Every => new CooldownNode(row, children),
            NodeKind.AsRole => new RoleNode(row, children),
            NodeKind.Plan => program.Planning.Planners[row.Destination].IsHtn
                ? new HtnNode(row, children, program.Planning)
                : new GoapNode(row, children, program.Planning),
            _ => throw new ArgumentOutOfRangeException(nameof(row)),
        };

        /// <summary>
        /// A PLAN trusts its scratch memory, so that must start at 0, and nothing else may write it.
        /// </summary>
        private void CheckScratch()
        {
            int free = program.Scratch = reader.EndOfSlots;
            foreach (NodeRow row in rows.Where(row => row.ScratchEnd > row.ScratchStart))
            {
                reader.Require(
                    row.ScratchStart >= free
                        && program.Defaults[row.ScratchStart..row.ScratchEnd].All(value => value == 0),
                    "a node's scratch memory is not its own");
                free = row.ScratchEnd;
            }
        }

        private void CheckDestination(GotoNode transition) => reader.Require(
            program.Nodes[transition.Row.Destination] is StateNode { Parent: Node machine }
                && machine.Index < transition.Index && transition.Index < machine.Row.End,
            "a GOTO does not lead to a state of its machine");

        private void CheckPlan(PlanNode node)
        {
            const string Overflows = "a plan does not fit in its scratch memory";
            Planner planner = node.Planner;
            reader.Require(
                planner.FirstChoice >= PlanMemory.FirstRow + (long)planner.Limit * planner.RowSize,
                Overflows);
            long free = (long)planner.FirstChoice + (planner.IsHtn ? planner.Limit : 0);
            foreach (Problem problem in node.Tables.Problems[planner.FirstProblem..planner.EndProblem])
            {
                reader.Require(problem.Record >= free, Overflows);
                free = (long)problem.Record + ProblemRecord.FirstWatched + problem.Watches.Length;
                foreach (Operator each in node.Tables.Operators[problem.FirstOperator..problem.EndOperator])
                {
                    reader.Require(
                        each.Node >= 0 && each.Node < rows.Length && program.Nodes[each.Node].Parent == node,
                        "an action of a plan is not a child of its PLAN");
                }
            }
            reader.Require(free <= node.Row.ScratchEnd - node.Row.ScratchStart, Overflows);
        }
    }
}
