#nullable enable
using System;
using System.Runtime.CompilerServices;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The orders that one agent has given to its game: on each channel, the one that is running and the one
    /// that ended last. It keeps a copy of their values, since the next action overwrites those in the agent.
    /// </summary>
    internal sealed class OrderBook
    {
        private readonly Channel[] channels;
        private readonly double[] values; // [channel, running or ended, offset]
        private readonly int orderSize;

        public OrderBook(Vocabulary vocabulary)
        {
            orderSize = vocabulary.OrderSize;
            channels = new Channel[vocabulary.Channels.Length];
            values = new double[2 * channels.Length * orderSize];
        }

        /// <summary>Which of the orders a list has.</summary>
        [Flags]
        public enum Selection { None = 0, Running = 1, Started = 2, Ended = 4 }

        public int ChannelCount => channels.Length;

        /// <summary>The values of the orders. <see cref="Locate"/> says where those of one are.</summary>
        public double[] Values => values;

        public bool Has(int channel, Selection selection) => (channels[channel].Has & selection) != 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Order OrderOn(int channel, Selection selection)
        {
            bool isEnded = selection == Selection.Ended;
            ref Entry entry = ref isEnded ? ref channels[channel].Ended : ref channels[channel].Running;
            return new Order(
                this, entry.Node!, entry.Serial, entry.Target, StartOf(channel, isEnded) + OrderSlot.Target);
        }

        /// <summary>Where the values of an order start, or none if they have been overwritten.</summary>
        public int Locate(int channel, int serial)
        {
            if (Has(channel, Selection.Running) && channels[channel].Running.Serial == serial)
                return StartOf(channel, isEnded: false);
            return channels[channel].Ended.Serial == serial ? StartOf(channel, isEnded: true) : Slot.None;
        }

        /// <summary>Notes what has started and ended in the step that an agent has just taken.</summary>
        public void Update(AgentMemory agent)
        {
            if (agent.Program.Vocabulary.OrderSize > OrderSlot.FirstArgument)
                RequireFiniteArguments(agent);
            for (int index = 0; index < channels.Length; index++)
            {
                ref Channel channel = ref channels[index];
                ref ChannelState state = ref agent.Channels[index];
                channel.Has &= Selection.Running;
                if (state.Node == Slot.None || state.Serial != channel.Running.Serial)
                    End(index);
                if (state.Node == Slot.None)
                    continue;
                if ((channel.Has & Selection.Running) == 0)
                {
                    channel.Has |= Selection.Running | Selection.Started;
                    channel.Running = new Entry { Node = agent.RunningOn(index), Serial = state.Serial };
                }
                if (channel.Running.Node!.Action.HasValues)
                    CopyValues(agent, index, ref channel.Running);
            }
        }

        /// <summary>Ends every order.</summary>
        public void Close()
        {
            for (int index = 0; index < channels.Length; index++)
            {
                channels[index].Has &= Selection.Running;
                End(index);
            }
        }

        private static void RequireFiniteArguments(AgentMemory agent)
        {
            for (int channel = 0; channel < agent.Channels.Length; channel++)
            {
                if (agent.RunningOn(channel) is not ActionNode node)
                    continue;
                int order = agent.Program.Vocabulary.OrderOn(channel);
                foreach (Field argument in node.Action.Arguments)
                {
                    if (argument.Type.Kind == ValueKind.Number
                        && double.IsInfinity(agent.Values[order + argument.Slot]))
                    {
                        throw InfiniteArgument(node, argument);
                    }
                }
            }
        }

        private static FieldcraftException InfiniteArgument(ActionNode node, Field argument) => new(
            $"{node.Row.Line.Location}: The argument '{argument.Name}' of {node.Action.Name} is infinite. "
            + "That comes from an infinite sense, the distance to a missing place or a division by zero. "
            + "Limit it in the bot, with clamp(x, low, high).");

        private int StartOf(int channel, bool isEnded) => (2 * channel + (isEnded ? 1 : 0)) * orderSize;

        private void End(int index)
        {
            ref Channel channel = ref channels[index];
            if ((channel.Has & Selection.Running) == 0)
                return;
            channel.Has = Selection.Ended;
            channel.Ended = channel.Running;
            if (channel.Ended.Node!.Action.HasValues)
                Array.Copy(
                    values, StartOf(index, isEnded: false), values, StartOf(index, isEnded: true), orderSize);
        }

        private void CopyValues(AgentMemory agent, int channel, ref Entry entry)
        {
            int order = agent.Program.Vocabulary.OrderOn(channel);
            Array.Copy(agent.Values, order, values, StartOf(channel, isEnded: false), orderSize);
            if (!entry.Node!.Action.HasTarget)
                return;
            string?[] names = agent.Program.PlaceNames;
            double source = agent.Values[order + OrderSlot.Source];
            entry.Target = (source >= 0 && source < names.Length ? names[(int)source] : null) ?? "";
        }

        private struct Entry
        {
            public ActionNode? Node;
            public string? Target; // null if its action has none
            public int Serial;
        }

        private struct Channel
        {
            public Selection Has;
            public Entry Running;
            public Entry Ended;
        }
    }
}
