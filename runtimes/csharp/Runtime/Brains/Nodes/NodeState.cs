#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>What a node returns. Saved agents hold these numbers.</summary>
    internal enum Status : byte
    {
        None,
        Running,
        Success,
        Failure,
        Skipped, // the node did not run, and stays as it was: a rule that does not hold, say
    }

    /// <summary>
    /// The 32 bytes that an agent keeps for each node. All kinds share five general-purpose fields, which is
    /// what saved agents hold. Nodes use the properties, each of which gives a field the meaning that it has
    /// for one kind.
    /// </summary>
    internal struct NodeState
    {
        public double Time;
        public double Amount;
        public int Count;
        public int Other;
        public byte Mark;
        public bool IsRunning; // it returned Running last time, and has not been halted since
        public bool IsFinished; // its parent, a PARALLEL, GOALS or PLAN, will not enter it again in this run
        public int Child; // the child that is running, or 0

        /// <summary>When a timer is due, by the agent's clock.</summary>
        public double Deadline { readonly get => Time; set => Time = value; }

        /// <summary>When a machine entered its state.</summary>
        public double EnteredAt { readonly get => Time; set => Time = value; }

        /// <summary>When the state of an ON EXIT last ran; minus infinity once the ON EXIT has run.</summary>
        public double ArmedAt { readonly get => Time; set => Time = value; }

        /// <summary>The seconds for which a COOLDOWN or EVERY blocks its child.</summary>
        public double Period { readonly get => Amount; set => Amount = value; }

        /// <summary>The most times that a REPEAT or RETRY runs its child.</summary>
        public double Limit { readonly get => Amount; set => Amount = value; }

        /// <summary>How many children of a PARALLEL must succeed.</summary>
        public double Needed { readonly get => Amount; set => Amount = value; }

        /// <summary>A goal's score or an option's weight, when it was last scored.</summary>
        public double Score { readonly get => Amount; set => Amount = value; }

        /// <summary>The seconds that a machine spent in the state before this one.</summary>
        public double LastStateTime { readonly get => Amount; set => Amount = value; }

        /// <summary>The time of the last step that entered a PLAN.</summary>
        public double RanAt { readonly get => Amount; set => Amount = value; }

        /// <summary>The status of an action, or of a state's behaviour.</summary>
        public Status Outcome { readonly get => (Status)Count; set => Count = (int)value; }

        /// <summary>How often a REPEAT or RETRY has run its child.</summary>
        public int Repeats { readonly get => Count; set => Count = value; }

        /// <summary>How many children of a PARALLEL have succeeded.</summary>
        public int Successes { readonly get => Count; set => Count = value; }

        /// <summary>How many children of a PARALLEL have failed.</summary>
        public int Failures { readonly get => Other; set => Other = value; }

        /// <summary>The GOTO that a machine took last, or 0.</summary>
        public int LastTransition { readonly get => Other; set => Other = value; }

        /// <summary>How the child of a LOOP last ended.</summary>
        public Status LastStatus { readonly get => (Status)Mark; set => Mark = (byte)value; }

        /// <summary>What a list of rules has found in this step.</summary>
        public RuleScan Scan { readonly get => (RuleScan)Mark; set => Mark = (byte)value; }

        /// <summary>Whether a machine has changed state in this step.</summary>
        public MachinePhase Phase { readonly get => (MachinePhase)Mark; set => Mark = (byte)value; }

        /// <summary>An action has started, and its channel has not announced it yet.</summary>
        public bool IsNew { readonly get => Mark != 0; set => Flag(value); }

        /// <summary>A state's transition holds, but must wait for the next step.</summary>
        public bool IsDeferred { readonly get => Mark != 0; set => Flag(value); }

        /// <summary>A PLAN has started a child since it was entered.</summary>
        public bool HasStartedStep { readonly get => Mark != 0; set => Flag(value); }

        private void Flag(bool value) => Mark = value ? (byte)1 : (byte)0;
    }
}
