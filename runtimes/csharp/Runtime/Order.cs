#nullable enable
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using Fieldcraft.Brains;

namespace Fieldcraft
{
    /// <summary>
    /// An action for the game to carry out. Each step returns it, with current values, while it runs.
    /// </summary>
    /// <remarks>
    /// An order may be kept, and is equal to itself as later steps return it. Its target stays as it was in
    /// its own step. Its arguments are read from the agent, and so only until a later order on its channel
    /// has ended.
    /// </remarks>
    public readonly struct Order : IEquatable<Order>
    {
        private readonly ActionNode node;
        private readonly double targetId;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Order(OrderBook book, ActionNode node, int serial, string? target, int place)
        {
            Book = book;
            this.node = node;
            Serial = serial;
            Target = target;
            X = target == null ? 0 : book.Values[place];
            Y = target == null ? 0 : book.Values[place + Place.Y];
            Z = target == null ? 0 : book.Values[place + Place.Z];
            targetId = target == null ? Slot.None : book.Values[place + Place.Id];
        }

        /// <summary>The name of its action.</summary>
        public string Action => node.Action.Name;

        /// <summary>The index of its action in <see cref="Brain.Actions"/>.</summary>
        public int ActionIndex => node.Action.Index;

        /// <summary>The name of the channel that it runs on.</summary>
        public string Channel => node.Action.ChannelName;

        /// <summary>The index of that channel in <see cref="Brain.Channels"/>.</summary>
        public int ChannelIndex => node.Action.Channel;

        /// <summary>The number of the line that gave it.</summary>
        public int Line => node.Row.Line.Number;

        /// <summary>
        /// The count of the agent's orders on this channel, which stays the same while this order runs.
        /// </summary>
        public int Serial { get; }

        /// <summary>
        /// The name of the sense, variable or query that it is aimed at, or null if its action takes no
        /// target.
        /// </summary>
        public string? Target { get; }

        /// <summary>The target's first coordinate, or 0 if there is no target.</summary>
        public double X { get; }

        /// <summary>The target's second coordinate, or 0.</summary>
        public double Y { get; }

        /// <summary>The target's height, or 0.</summary>
        public double Z { get; }

        /// <summary>The target's id, if it has one.</summary>
        public long? Entity => targetId >= 0 ? (long)targetId : (long?)null;

        internal OrderBook? Book { get; }

        internal Field[] Arguments => node.Action.Arguments;

        /// <summary>Whether two orders are the same order of the same agent.</summary>
        public static bool operator ==(Order left, Order right) => left.Equals(right);

        /// <summary>Whether two orders are not the same order of the same agent.</summary>
        public static bool operator !=(Order left, Order right) => !left.Equals(right);

        /// <summary>An argument that is a number. It is finite.</summary>
        public double Number(string argument) => Book!.Values[SlotOf(Find(argument, ValueKind.Number))];

        /// <summary>An argument that is a label.</summary>
        public string Label(string argument) =>
            Find(argument, ValueKind.Label).Type.Labels[LabelIndex(argument)];

        /// <summary>An argument that is a label, as its index among that argument's labels.</summary>
        public int LabelIndex(string argument)
        {
            Field field = Find(argument, ValueKind.Label);
            return field.Type.LabelIndex(Book!.Values[SlotOf(field)]);
        }

        /// <summary>
        /// The position of an argument that is a point or an entity, or null while that is missing.
        /// </summary>
        public Position? PositionOf(string argument) =>
            Place.Read(Book!.Values, SlotOf(Find(argument, ValueKind.Point)));

        /// <summary>
        /// The id of an argument that is an entity, or null if that is missing or has none.
        /// </summary>
        public long? EntityOf(string argument) =>
            Place.IdOf(Book!.Values, SlotOf(Find(argument, ValueKind.Entity)));

        /// <inheritdoc/>
        public bool Equals(Order other) => Book == other.Book && node == other.node && Serial == other.Serial;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Order other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Book, node, Serial);

        /// <summary>Its action and the name of its target.</summary>
        public override string ToString() => $"{node?.Action.Name} {Target}".TrimEnd();

        private Field Find(string name, ValueKind kind)
        {
            foreach (Field argument in Arguments)
            {
                if (argument.Name == name
                    && (argument.Type.Kind == kind || (kind == ValueKind.Point && argument.Type.IsPlace)))
                {
                    return argument;
                }
            }
            string others = string.Join(
                ", ", Arguments.Select(argument => $"the {argument.Type.Kind} '{argument.Name}'"));
            throw new FieldcraftException(
                $"{Action} has no {kind} argument '{name}'. It has {(others.Length > 0 ? others : "none")}.");
        }

        private int SlotOf(Field argument) =>
            Book!.Locate(ChannelIndex, Serial) is int start and not Slot.None
            ? start + argument.Slot
            : throw new FieldcraftException(
                $"This {Action} ended too long ago to read its arguments. Read them in its step.");
    }
}
