#nullable enable
using System;
using System.Collections.Generic;
using System.IO;

namespace Fieldcraft
{
    /// <summary>
    /// The brains that were used last, by path. It is bounded, since <c>tune</c> sends thousands.
    /// </summary>
    internal sealed class BrainCache
    {
        private const int Capacity = 64; // the most teams in a match

        private readonly List<(string Path, Brain Brain)> entries = new(); // the most recently used last

        public Brain Load(string path)
        {
            int index = entries.FindLastIndex(entry => entry.Path == path);
            Brain brain = index >= 0 ? entries[index].Brain : Read(path);
            if (index >= 0 || entries.Count == Capacity)
                entries.RemoveAt(Math.Max(index, 0));
            entries.Add((path, brain));
            return brain;
        }

        private static Brain Read(string path)
        {
            try
            {
                return Brain.Load(File.ReadAllBytes(path));
            }
            catch (Exception error) when (
                error is IOException or UnauthorizedAccessException or FieldcraftException)
            {
                throw new FieldcraftException($"{path}: {error.Message}", error);
            }
        }
    }
}
