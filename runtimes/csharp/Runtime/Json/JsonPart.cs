#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft
{
    /// <summary>
    /// A part of some parsed JSON. Reading it as what it is not throws an error that says where it is.
    /// </summary>
    internal readonly struct JsonPart
    {
        private readonly string subject;
        private readonly string path;

        private JsonPart(object? raw, string subject, string path)
        {
            Raw = raw;
            this.subject = subject;
            this.path = path;
        }

        /// <summary>The value, as <see cref="JsonReader"/> gives it.</summary>
        public object? Raw { get; }

        /// <summary>Whether it is null, or a member that was left out.</summary>
        public bool IsNull => Raw is null;

        public string Text => Raw as string ?? throw Damaged();

        public bool Flag => Raw as bool? ?? throw Damaged();

        /// <summary>
        /// Its number, for which "inf" and "-inf" may stand; or null if it is something else.
        /// </summary>
        public double? NumberOrNull => Raw switch
        {
            double number => number,
            "inf" => double.PositiveInfinity,
            "-inf" => double.NegativeInfinity,
            _ => null,
        };

        public double Number => NumberOrNull ?? throw Damaged();

        public double Finite => double.IsFinite(Number) ? Number : throw Damaged();

        public IEnumerable<string> Keys => Members.Keys;

        /// <summary>The items of a list. Null has none.</summary>
        public JsonPart[] Items
        {
            get
            {
                JsonPart list = this;
                return IsNull
                    ? Array.Empty<JsonPart>()
                    : (Raw as List<object?> ?? throw Damaged()).Select(list.With).ToArray();
            }
        }

        private Dictionary<string, object?> Members => Raw as Dictionary<string, object?> ?? throw Damaged();

        public JsonPart this[string key] =>
            new(
                Members.TryGetValue(key, out object? member) ? member : null,
                subject,
                path.Length == 0 ? key : $"{path}/{key}");

        /// <param name="text">The JSON.</param>
        /// <param name="subject">What errors call it, such as "state".</param>
        public static JsonPart Parse(string text, string subject) => new(JsonReader.Parse(text), subject, "");

        /// <summary>A whole number from 0 up to <paramref name="end"/>.</summary>
        public long Whole(long end) =>
            Number >= 0 && Number < end && Number == Math.Floor(Number) ? (long)Number : throw Damaged();

        /// <summary>The items of a list that must have so many.</summary>
        public JsonPart[] Tuple(int count) =>
            Items is var items && items.Length == count ? items : throw Damaged();

        public void Require(bool holds)
        {
            if (!holds)
                throw Damaged();
        }

        public FieldcraftException Damaged() =>
            new($"This {subject} is damaged{(path.Length == 0 ? "" : $" at '{path}'")}.");

        private JsonPart With(object? item) => new(item, subject, path);
    }
}
