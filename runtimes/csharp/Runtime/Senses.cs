#nullable enable
using System;

namespace Fieldcraft
{
    // A handle is the index of one of a vocabulary's inputs, and so suits every brain of that vocabulary.
    // Take one from a Brain by name, or from the file that `fieldcraft export --names` writes. If a handle
    // also has a name, that is checked whenever it is used, which catches a file of names that is out of
    // date.

    /// <summary>A handle for a sense that is a number.</summary>
    public readonly struct NumberSense
    {
        internal readonly SenseHandle Handle;

        /// <summary>The handle of the input with this index, and with this name if one is given.</summary>
        public NumberSense(int index, string? name = null) => Handle = new SenseHandle(index, name);
    }

    /// <summary>A handle for a sense that is true or false.</summary>
    public readonly struct FactSense
    {
        internal readonly SenseHandle Handle;

        /// <inheritdoc cref="NumberSense(int, string)"/>
        public FactSense(int index, string? name = null) => Handle = new SenseHandle(index, name);
    }

    /// <summary>A handle for one group of a sense's labels.</summary>
    public readonly struct LabelSense
    {
        internal readonly SenseHandle Handle;

        /// <inheritdoc cref="NumberSense(int, string)"/>
        public LabelSense(int index, string? name = null) => Handle = new SenseHandle(index, name);
    }

    /// <summary>A handle for one group of a sense's labels, which takes them as an enum.</summary>
    /// <typeparam name="TLabel">An enum of int, with a member for each label in order.</typeparam>
    public readonly struct LabelSense<TLabel> where TLabel : unmanaged, Enum
    {
        internal readonly SenseHandle Handle;

        /// <inheritdoc cref="NumberSense(int, string)"/>
        public LabelSense(int index, string? name = null) => Handle = new SenseHandle(index, name);
    }

    /// <summary>A handle for a sense that is a point.</summary>
    public readonly struct PointSense
    {
        internal readonly SenseHandle Handle;

        /// <inheritdoc cref="NumberSense(int, string)"/>
        public PointSense(int index, string? name = null) => Handle = new SenseHandle(index, name);
    }

    /// <summary>A handle for a sense that is an entity.</summary>
    public readonly struct EntitySense
    {
        internal readonly SenseHandle Handle;

        /// <inheritdoc cref="NumberSense(int, string)"/>
        public EntitySense(int index, string? name = null) => Handle = new SenseHandle(index, name);
    }

    /// <summary>What every type of handle holds.</summary>
    internal readonly struct SenseHandle
    {
        public readonly string? Name;
        private readonly int number; // from 1, so that a handle which was never made stands for no input

        public SenseHandle(int index, string? name)
        {
            number = index + 1;
            Name = name;
        }

        public int Index => number - 1;

        public override string ToString() =>
            FormattableString.Invariant($"{(Name == null ? "" : $"'{Name}' ")}with the index {Index}");
    }
}
