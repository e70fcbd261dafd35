#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>Messages between allies. An agent has an inbox and an outbox for each type.</summary>
    internal static class Messages
    {
        /// <summary>Empties the outbox, and the inbox if its message has outlived its lifetime.</summary>
        public static void Expire(AgentMemory agent, Mailbox box)
        {
            agent.Values[box.Outbox + MailboxSlot.Arrived] = 0;
            double age = agent.Now - agent.Values[box.Inbox + MailboxSlot.Arrived];
            if (age > box.Lifetime + AgentMemory.TimeTolerance && age < double.PositiveInfinity)
                Array.Copy(agent.Program.Defaults, box.Inbox, agent.Values, box.Inbox, box.Size);
        }

        /// <summary>Delivers what an agent has just said, if anything, to its allies.</summary>
        public static void Broadcast(AgentMemory speaker, Mailbox box)
        {
            double[] said = speaker.Values;
            if (said[box.Outbox + MailboxSlot.Arrived] == 0)
                return;
            int recipient = box.Outbox + MailboxSlot.Recipient;
            for (AgentMemory ally = speaker.NextAlly; ally != speaker; ally = ally.NextAlly)
            {
                bool isAddressed = !Place.IsKnown(said, recipient) || said[recipient + Place.Id] == ally.Id;
                if (!isAddressed || (box.PrefersNearest && HoldsNearer(ally, box, said)))
                    continue;
                ReadOnlySpan<double> parts = said.AsSpan(box.Outbox, box.Size).Slice(MailboxSlot.Sender);
                parts.CopyTo(ally.Values.AsSpan(box.Inbox + MailboxSlot.Sender));
                ally.Values[box.Inbox + MailboxSlot.Arrived] = ally.Now;
            }
        }

        /// <summary>
        /// Whether a listener has a fresh message from another sender, who is nearer than this one.
        /// </summary>
        private static bool HoldsNearer(AgentMemory listener, Mailbox box, double[] said)
        {
            double[] values = listener.Values;
            int held = box.Inbox + MailboxSlot.Sender;
            int sender = box.Outbox + MailboxSlot.Sender;
            bool isFresh = Place.IsKnown(values, held)
                && listener.Now - values[box.Inbox + MailboxSlot.Arrived] <= box.Lifetime;
            if (!isFresh || said[sender + Place.Id] == values[held + Place.Id])
                return false;
            int spare = box.Inbox + MailboxSlot.Recipient; // which an inbox does not use
            Place.Move(values, spare, said, sender);
            return Place.Distance(values, Slot.Self, spare) > Place.Distance(values, Slot.Self, held);
        }
    }
}
