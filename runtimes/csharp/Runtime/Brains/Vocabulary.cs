#nullable enable
using System;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>The kinds of value. The numbers are fixed.</summary>
    internal enum ValueKind { Number, Fact, Label, Point, Entity }

    /// <summary>The type of a sense, an argument or a variable.</summary>
    internal readonly struct DataType
    {
        public readonly ValueKind Kind;
        public readonly string[] Labels; // at least one for a label, and otherwise none

        public DataType(ValueKind kind, string[] labels)
        {
            Kind = kind;
            Labels = labels;
        }

        public bool IsPlace => Kind >= ValueKind.Point;

        /// <summary>How many slots a value takes.</summary>
        public int Size => IsPlace ? Place.Size : 1;

        /// <summary>
        /// The index of the label that a slot holds. Only a damaged brain stores one that is out of range.
        /// </summary>
        public int LabelIndex(double value) => value >= 0 && value < Labels.Length ? (int)value : 0;

        public string Label(double value) => Labels[LabelIndex(value)];

        /// <summary>
        /// The value at a slot: a double, a bool, a label, a <see cref="Position"/>, or null if missing.
        /// </summary>
        public object? Read(double[] values, int slot) => Kind switch
        {
            ValueKind.Number => values[slot],
            ValueKind.Fact => values[slot] != 0,
            ValueKind.Label => Label(values[slot]),
            _ => (object?)Place.Read(values, slot),
        };
    }

    /// <summary>
    /// A sense's number, fact or place, or one group of its labels. A handle is an index of these.
    /// </summary>
    internal sealed class Input
    {
        public string Key = ""; // the groups of one sense share a key
        public DataType Type;
        public int Slot;
        public bool IsUsed;
        public Input? Entity; // of which it is a field

        /// <summary>
        /// The id of an entity that is given none. It is negative, so that a variable can still follow it.
        /// </summary>
        public int AnonymousId => Brains.Slot.None - 1 - (Slot - Brains.Slot.FirstSense) / Place.Size;

        public bool IsLike(Input other) =>
            Key == other.Key && Slot == other.Slot && Type.Kind == other.Type.Kind
            && Type.Labels.SequenceEqual(other.Type.Labels);
    }

    /// <summary>Something that a brain can order its game to do.</summary>
    internal sealed class GameAction
    {
        public int Index;
        public string Name = "";
        public int Channel;
        public string ChannelName = "";
        public bool HasTarget;
        public Field[] Arguments = Array.Empty<Field>(); // each one's slot is an offset in the order

        /// <summary>Whether its orders have any values to read.</summary>
        public bool HasValues => HasTarget || Arguments.Length > 0;
    }

    /// <summary>A named value: a variable, a part of a message, or an argument of an action.</summary>
    internal sealed class Field
    {
        public string Name = "";
        public DataType Type;
        public int Slot;
        public bool IsShared; // it is a TEAM VAR, and the slot after it is 1 if the agent has just written it

        public int End => Slot + Type.Size;
    }

    /// <summary>The senses and actions of a game.</summary>
    internal sealed class Vocabulary
    {
        public string Game = "";
        public int Dimensions;
        public int EndOfPlaces; // the slot after the last sense that is a place
        public Input[] Inputs = Array.Empty<Input>();
        public string[] Channels = Array.Empty<string>();
        public GameAction[] Actions = Array.Empty<GameAction>();
        public int FirstOrder; // the slot after the last sense
        public int OrderSize;

        /// <summary>The first slot of the order on a channel.</summary>
        public int OrderOn(int channel) => FirstOrder + channel * OrderSize;

        /// <summary>
        /// Whether the handles, and the indices of actions and channels, mean the same in another.
        /// </summary>
        public bool IsLike(Vocabulary other) =>
            Dimensions == other.Dimensions && FirstOrder == other.FirstOrder && OrderSize == other.OrderSize
            && Inputs.Length == other.Inputs.Length
            && Inputs.Zip(other.Inputs, (own, theirs) => own.IsLike(theirs)).All(isLike => isLike)
            && Channels.SequenceEqual(other.Channels)
            && Actions
                .Select(action => action.Name)
                .SequenceEqual(other.Actions.Select(action => action.Name));
    }
}
