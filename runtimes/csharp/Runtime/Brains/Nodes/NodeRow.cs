#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>The kinds of node. docs/interpreter.md specifies each, and fixes its number.</summary>
    internal enum NodeKind
    {
        Action, Check, Wait, WaitUntil, Goto, Rule, Goal, Sequence, Fallback, ReactiveSequence,
        ReactiveFallback, MemorySequence, Rules, Guards, Parallel, States, State, Goals, Loop, Invert,
        Force, Repeat, Retry, Timeout, Cooldown, Every, Choose, Weight, AsRole, OnEnter,
        OnExit, Plan,
    }

    /// <summary>A value that explains a node.</summary>
    internal sealed class Readout
    {
        public string Name = "";
        public DataType Type;
        public bool IsRecordedFact; // a label that stands for false, true, or not read in the last step
        public Expression Value;
    }

    /// <summary>A node as a .brain file has it. A field that its kind does not use means nothing.</summary>
    internal sealed class NodeRow
    {
        public int Index;
        public NodeKind Kind;
        public int End; // the row after its last descendant
        public Expression Expression;
        public SourceLine Line = null!;
        // The index of its line among those that fire, or none if another node counts that.
        public int Counter;
        public bool IsImplicit; // the compiler added it
        public int ScratchStart;
        public int ScratchEnd;
        public int Action;
        public int Destination; // a GOTO's state, or a PLAN's planner
        public int StateTimeSlot;
        public Status Trigger; // the outcome that an ON line waits for; Running for ON DONE
        public Status ForcedStatus;
        public Status IdleStatus; // what it returns when it has nothing to do, so that its parent goes on
        public int Role;
        public string Name = "";
        public string SavedName = "";
        public Readout[] Readouts = Array.Empty<Readout>();
    }
}
