#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Fieldcraft.Brains;

namespace Fieldcraft
{
    /// <summary>
    /// A compiled bot, from a .brain file. It has no state of its own: <see cref="Spawn"/> makes agents that
    /// do.
    /// </summary>
    /// <remarks>
    /// Different threads may use different teams of one brain, unless it has a PLAN: all its agents search in
    /// one workspace, so then load it once for each thread.
    /// </remarks>
    public sealed class Brain
    {
        private Brain(CompiledProgram program)
        {
            Program = program;
            Actions = Array.AsReadOnly(Array.ConvertAll(program.Vocabulary.Actions, action => action.Name));
            Channels = Array.AsReadOnly(program.Vocabulary.Channels);
            Lines = Array.AsReadOnly(program.CountedLines);
        }

        /// <summary>The bot's name.</summary>
        public string Name => Program.Name;

        /// <summary>The name of the game whose vocabulary it uses.</summary>
        public string Game => Program.Vocabulary.Game;

        /// <summary>The names of the vocabulary's actions.</summary>
        public IReadOnlyList<string> Actions { get; }

        /// <summary>The names of the vocabulary's channels.</summary>
        public IReadOnlyList<string> Channels { get; }

        /// <summary>The lines that can fire, in the order of <see cref="Agent.Fired"/>.</summary>
        public IReadOnlyList<SourceLine> Lines { get; }

        /// <summary>Whether its agents need a tactical map.</summary>
        public bool NeedsTacticalMap => Program.Tactics != null;

        internal CompiledProgram Program { get; }

        /// <summary>Reads the bytes of a file that <c>fieldcraft export</c> wrote.</summary>
        /// <exception cref="FieldcraftException">
        /// The file is damaged, too new, or not a .brain file.
        /// </exception>
        public static Brain Load(byte[] bytes) => new(BrainReader.Read(bytes));

        /// <summary>Makes an agent.</summary>
        /// <param name="seed">
        /// The source of its random numbers. Allies with the same seed still draw different ones.
        /// </param>
        /// <param name="ally">
        /// An agent whose team it joins, and whose map and recorder it shares. Otherwise it starts a team.
        /// </param>
        /// <param name="state">
        /// What <see cref="Agent.Save"/> returned, in any runtime, to carry on from.
        /// </param>
        /// <param name="tacticalMap">
        /// The level, if the bot uses a query or a function such as <c>sees</c>.
        /// </param>
        /// <param name="recorder">
        /// Writes down all that the team is told, for <c>fieldcraft replay</c>.
        /// </param>
        /// <exception cref="FieldcraftException">
        /// The map is missing, the state is damaged, or the ally does not suit.
        /// </exception>
        public Agent Spawn(
            long seed = 0,
            Agent? ally = null,
            string? state = null,
            TacticalMap? tacticalMap = null,
            Recorder? recorder = null)
        {
            if (ally != null && (ally.IsRemoved || ally.Brain != this))
                throw new FieldcraftException("An ally must be a living agent of the same brain.");
            Team team = ally?.Team ?? new Team(this, tacticalMap, recorder);
            if ((tacticalMap ?? team.Map) != team.Map || (recorder ?? team.Recorder) != team.Recorder)
                throw new FieldcraftException(
                    "Allies share one tactical map and one recorder. Give the ally's own, or none.");
            SavedAgent? saved = state == null ? null : new SavedAgent(team, state);
            return new Agent(team.Spawn(seed, saved));
        }

        /// <summary>The handle of a sense that is a number, such as "health" or "thief.loot".</summary>
        /// <exception cref="FieldcraftException">The vocabulary has no such sense of this type.</exception>
        public NumberSense NumberSense(string name) => new(IndexOf(name, ValueKind.Number, out name), name);

        /// <summary>The handle of a sense that is true or false.</summary>
        /// <inheritdoc cref="NumberSense" path="/exception"/>
        public FactSense FactSense(string name) => new(IndexOf(name, ValueKind.Fact, out name), name);

        /// <summary>
        /// The handle of a sense's labels. If it has several groups, <paramref name="group"/> counts from 0.
        /// </summary>
        /// <inheritdoc cref="NumberSense" path="/exception"/>
        public LabelSense LabelSense(string name, int group = 0) =>
            new(IndexOf(name, ValueKind.Label, out name, group), name);

        /// <summary>The handle of a sense that is a point.</summary>
        /// <inheritdoc cref="NumberSense" path="/exception"/>
        public PointSense PointSense(string name) => new(IndexOf(name, ValueKind.Point, out name), name);

        /// <summary>The handle of a sense that is an entity.</summary>
        /// <inheritdoc cref="NumberSense" path="/exception"/>
        public EntitySense EntitySense(string name) => new(IndexOf(name, ValueKind.Entity, out name), name);

        /// <summary>
        /// The labels of a sense that is also a number have a key of their own, but are found by either.
        /// </summary>
        private int IndexOf(string name, ValueKind kind, out string key, int group = 0)
        {
            Input[] inputs = Program.Vocabulary.Inputs;
            Input[] ofKind = Array.FindAll(inputs, input => input.Type.Kind == kind);
            var groups = ofKind.Where(input => input.Key == name || input.Key == $"{name}.label");
            if (groups.ElementAtOrDefault(group) is Input found)
            {
                key = found.Key;
                return Array.IndexOf(inputs, found);
            }
            string wanted = group == 0
                ? $"'{name}'"
                : FormattableString.Invariant($"'{name}' with a group {group}");
            string others = ofKind.Length == 0
                ? "none"
                : string.Join(", ", ofKind.Select(input => input.Key).Distinct());
            throw new FieldcraftException($"The game '{Game}' has no {kind}Sense {wanted}. It has {others}.");
        }
    }
}
