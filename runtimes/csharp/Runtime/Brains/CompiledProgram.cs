#nullable enable
using System;
using System.Collections.Generic;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The tables of a .brain file, which all its agents share. Only the loader writes them.
    /// </summary>
    internal sealed class CompiledProgram
    {
        public readonly Vocabulary Vocabulary = new();
        public string Name = "";
        public string Fingerprint = ""; // saved nodes are restored only into a brain with the same one
        public SourceLine[] CountedLines = Array.Empty<SourceLine>();
        public Instruction[] Code = Array.Empty<Instruction>();

        public double[] Defaults = Array.Empty<double>(); // the values of a new agent
        public int Scratch; // the first slot of the nodes' scratch memory, which no expression may write
        public int Stack; // the first slot of the stack
        public int Claim; // the first slot of the claim, or none
        public string?[] PlaceNames = Array.Empty<string?>(); // by slot

        public bool NeedsPosition;
        public bool TakesPosition; // a brain that has nothing to do with places ignores its position and id
        public Input[] UsedPlaces = Array.Empty<Input>();
        public Input[] UsedValues = Array.Empty<Input>(); // the other inputs that it uses

        public Node[] Nodes = Array.Empty<Node>(); // in pre-order
        public Node? Always;
        public Node? Interrupts;
        public Node? Plan;
        public ExitNode[] Exits = Array.Empty<ExitNode>();
        public RoleNode[] RoleNodes = Array.Empty<RoleNode>();

        public Field[] Variables = Array.Empty<Field>();
        public Field[] TeamVariables = Array.Empty<Field>();
        public Field[] EntityVariables = Array.Empty<Field>();
        public Mailbox[] Mailboxes = Array.Empty<Mailbox>();
        public Rank[] Ranks = Array.Empty<Rank>();
        public bool HasNestedRanks; // the key of one rank reads another

        public TacticalRules? Tactics; // null if it needs no tactical map
        public Query[] Queries = Array.Empty<Query>();
        public PlannerTables Planning = new();

        /// <summary>The trees that it has, in the order in which they run.</summary>
        public IEnumerable<Node> Roots()
        {
            foreach (Node? root in new[] { Always, Interrupts, Plan })
            {
                if (root != null)
                    yield return root;
            }
        }
    }

    /// <summary>Where an agent keeps one type of message.</summary>
    internal sealed class Mailbox
    {
        public string Name = "";
        public int Inbox;
        public int Outbox;
        public bool PrefersNearest; // it keeps the message of the nearest sender, rather than the latest
        public double Lifetime; // seconds; may be infinite
        public Field[] Parts = Array.Empty<Field>(); // in the inbox: the sender, and then the fields

        /// <summary>The number of slots in each of the two boxes.</summary>
        public int Size => Outbox - Inbox;
    }

    /// <summary>A <c>rank(...)</c> or a <c>count(...)</c>.</summary>
    internal sealed class Rank
    {
        public Expression Key;
        public int Slot;
        public bool IsCount;
    }
}
