#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Why an agent does what it does. It is read from memory afterwards, so it costs nothing until asked.
    /// </summary>
    internal sealed class Explanation
    {
        private const string StateTime = "stateTime";

        private readonly AgentMemory agent;
        private readonly AgentMemory copy; // on which readouts are evaluated
        private readonly List<Reason> reasons = new();
        private readonly Dictionary<SourceLine, Dictionary<string, object>> valuesByLine = new();

        private Explanation(AgentMemory agent)
        {
            this.agent = agent;
            copy = new AgentMemory(agent.Team);
        }

        /// <summary>The nodes that are running, parents first. An interrupted plan is left out.</summary>
        public static IEnumerable<Node> RunningNodes(AgentMemory agent)
        {
            CompiledProgram program = agent.Program;
            int end = agent.IsInterrupted && program.Plan != null ? program.Plan.Index : program.Nodes.Length;
            return program.Nodes.Take(end).Where(node => node.IsRunning(agent));
        }

        /// <summary>
        /// The names of the states, goals, trees, actions and roles that an agent is in, outermost first.
        /// </summary>
        public static IEnumerable<string> ActiveNames(AgentMemory agent) => RunningNodes(agent)
            .Where(node => node.Kind is NodeKind.Goal or NodeKind.Sequence or NodeKind.State
                or NodeKind.AsRole)
            .Select(node => node.Row.Name)
            .Where(name => name.Length > 0);

        /// <summary>
        /// A reason for each line behind an agent's orders, and for each PLAN that has no plan.
        /// </summary>
        public static List<Reason> Of(AgentMemory agent)
        {
            agent.Team.SettleRanks();
            var explanation = new Explanation(agent);
            var running = new HashSet<Node>(RunningNodes(agent));
            foreach (Node node in agent.Program.Nodes)
            {
                if (node.Row.IsImplicit || node == agent.Program.Always)
                    continue;
                Plan? plan = PlanReader.Read(node, agent);
                if (running.Contains(node) || plan?.Failures.Count > 0)
                    explanation.Explain(node, plan);
            }
            return explanation.reasons;
        }

        private static object Finite(double number) =>
            double.IsFinite(number) ? number : number < 0 ? "minus infinite" : "infinite";

        private void Explain(Node node, Plan? plan)
        {
            if (plan != null)
                NotePlan(plan);
            Dictionary<string, object> shown = NoteReadouts(node);
            NodeState state = agent.Nodes[node.Index];
            switch (node.Kind)
            {
                case NodeKind.Goals:
                    foreach (Node goal in node.Children)
                    {
                        double score = agent.Nodes[goal.Index].Score;
                        shown[goal.Row.Name] = score > double.NegativeInfinity ? Finite(score) : "out";
                    }
                    break;
                case NodeKind.States when state.LastTransition != 0:
                    NoteTransition((GotoNode)agent.Program.Nodes[state.LastTransition]);
                    break;
                case NodeKind.Sequence or NodeKind.ReactiveSequence:
                    foreach (Node passed in node.Children.Where(child => child.Index < state.Child))
                    {
                        if (passed.Kind == NodeKind.Check && !passed.Row.IsImplicit)
                            NoteReadouts(passed);
                    }
                    break;
            }
        }

        private Dictionary<string, object> ValuesOf(SourceLine line)
        {
            if (!valuesByLine.TryGetValue(line, out Dictionary<string, object>? values))
                reasons.Add(new Reason(line, valuesByLine[line] = values = new Dictionary<string, object>()));
            return values;
        }

        private void NotePlan(Plan plan)
        {
            Dictionary<string, object> shown = ValuesOf(plan.Line);
            if (plan.Steps.Count > 0)
            {
                shown["plan"] = plan.ToString();
                shown["because"] = plan.Cause;
            }
            foreach ((SourceLine line, string reason) in plan.Failures)
            {
                if (line != plan.Want)
                    ValuesOf(line)["no plan"] = reason;
            }
            if (plan.Want != null)
                ValuesOf(plan.Want);
            foreach (SourceLine method in plan.Methods)
                ValuesOf(method);
        }

        /// <summary>The GOTO that led to a state has its values only just after it fired.</summary>
        private void NoteTransition(GotoNode transition)
        {
            Dictionary<string, object> shown = ValuesOf(transition.Row.Line);
            NodeState machine = agent.Nodes[transition.MachineIn(agent.Program).Index];
            if (machine.Phase == MachinePhase.Changed && NoteReadouts(transition).ContainsKey(StateTime))
                shown[StateTime] = machine.LastStateTime;
        }

        private Dictionary<string, object> NoteReadouts(Node node)
        {
            Dictionary<string, object> shown = ValuesOf(node.Row.Line);
            foreach (Readout readout in node.Row.Readouts)
            {
                object value = Read(readout);
                if (value is "" || shown.TryAdd(readout.Name, value))
                    continue;
                string earlier = NumberText.Of(shown[readout.Name]);
                string text = NumberText.Of(value);
                // A sense with labels has several values.
                if (text != earlier && !earlier.Split(' ').Contains(text))
                {
                    shown[readout.Name] = $"{earlier} {text}";
                }
            }
            return shown;
        }

        /// <summary>The value of a readout, or an empty text if the last step did not read it.</summary>
        private object Read(Readout readout)
        {
            agent.Values.CopyTo(copy.Values, 0);
            double value = copy.Evaluate(readout.Value);
            if (double.IsNaN(value))
                return "";
            if (readout.IsRecordedFact)
                return value is 0 or 1 ? value == 1 : (object)"";
            return readout.Type.Kind switch
            {
                ValueKind.Number => Finite(value),
                ValueKind.Fact => value != 0,
                ValueKind.Label => readout.Type.Label(value),
                _ => Place.Find(copy.Values, value) == Slot.None ? "missing" : "known",
            };
        }
    }
}
