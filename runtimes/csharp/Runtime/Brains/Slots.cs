#nullable enable

namespace Fieldcraft.Brains
{
    // An agent's values are a row of doubles, each index of which is a slot. docs/interpreter.md describes
    // them. A fact is 1 or 0, a label is its index in its group, and a time is in game seconds.

    /// <summary>The slots that are the same in every brain.</summary>
    internal static class Slot
    {
        public const int None = -1; // no slot, row or id
        public const int Self = 0; // the agent's own place
        public const int SelfId = Self + Place.Id;
        public const int Scale = 4; // multiplies every distance
        public const int Now = 5; // the time of the agent's latest step
        public const int FirstSense = 6;
    }

    /// <summary>Offsets in an order.</summary>
    internal static class OrderSlot
    {
        public const int Source = 0; // the slot that the target was read from
        public const int Target = 1; // a place
        public const int FirstArgument = 5;
    }

    /// <summary>Offsets in an inbox or an outbox.</summary>
    internal static class MailboxSlot
    {
        public const int Arrived = 0; // inbox: when the message came. Outbox: 1 if it was said in this step
        public const int Recipient = 1; // a place, which is missing if the message is for all allies
        public const int Sender = 5; // a place; the message's fields follow it
        public const int FirstField = Sender + Place.Size;
    }

    /// <summary>Offsets in a role.</summary>
    internal static class RoleSlot
    {
        public const int Holds = 0; // whether the agent holds the role
        public const int Holders = 1; // how many of its allies do
        public const int Announced = 2; // Holds, as the allies have counted it
        public const int Size = 3;
    }

    /// <summary>Offsets in a rank or a count.</summary>
    internal static class RankSlot
    {
        public const int Key = 0;
        public const int Result = 1;
        public const int Size = 2;
    }

    /// <summary>Offsets in a query.</summary>
    internal static class QuerySlot
    {
        public const int Answer = 0; // a place
        public const int SearchAt = 4; // until this time the answer is only checked
        public const int Searches = 5; // how many there have been, which keys the random numbers of each
        public const int SavedSize = 6; // the rest are written by each call
        public const int AskedAt = 6;
        public const int Centre = 7; // a place: its AROUND
        public const int Within = 11;
        public const int ClaimRadius = 12; // 0 if it claims nothing
        public const int Keep = 13;
        public const int Candidate = 14; // a place: the `spot` of its lines
        public const int Size = 18;
    }

    /// <summary>Offsets in an agent's claim, after the place that it has claimed.</summary>
    internal static class ClaimSlot
    {
        public const int Radius = 4;
        public const int ClaimedAt = 5;
        public const int Size = 6;
    }
}
