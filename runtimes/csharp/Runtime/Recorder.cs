#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Fieldcraft.Brains;

namespace Fieldcraft
{
    /// <summary>
    /// Writes down all that some agents of one brain are told. That is enough for <c>fieldcraft replay</c> to
    /// play them again, with their reasons. Give it to <see cref="Brain.Spawn"/>.
    /// </summary>
    /// <remarks>
    /// A step that is recorded allocates. Only one thread at a time may use the agents of one recorder.
    /// </remarks>
    public sealed class Recorder
    {
        private const int Format = 1;

        private readonly TextWriter output;
        private readonly Dictionary<AgentMemory, Track> tracks = new();
        private Brain? brain;
        private TacticalMap? map;
        private bool[] closedDoors = Array.Empty<bool>(); // as the recording has them
        private int spawned;
        private JsonMembers step = new(); // the line of the step that is under way

        /// <summary>
        /// A recorder that writes a line of JSON for each event. It neither flushes nor closes the writer.
        /// </summary>
        public Recorder(TextWriter output) =>
            this.output = output ?? throw new ArgumentNullException(nameof(output));

        /// <summary>Refuses a team that this recording could not hold.</summary>
        internal void RequireRoomFor(Brain teamBrain, TacticalMap? teamMap)
        {
            if (brain != null && (brain != teamBrain || (brain.NeedsTacticalMap && map != teamMap)))
                throw new FieldcraftException(
                    "A recording has one brain and one tactical map. Make a Recorder for each.");
        }

        internal void Spawn(AgentMemory agent, long seed, SavedAgent? saved)
        {
            if (brain == null)
                Start(agent.Team);
            tracks[agent] = new Track(spawned);
            var line = new JsonMembers { ["spawn"] = spawned++, ["seed"] = seed };
            if (agent.NextAlly != agent)
                line["ally"] = tracks[agent.NextAlly].Number;
            if (saved != null)
                line["state"] = saved.Json;
            Write(line);
        }

        internal void BeginStep(
            AgentMemory agent, double dt, SenseBuffer senses, IReadOnlyDictionary<long, Position>? entities)
        {
            Track track = tracks[agent];
            var changed = new JsonMembers();
            foreach ((string key, object? value) in RecordedSenses.Of(agent.Program, senses))
            {
                if (track.HasChanged(key, value))
                    changed[key] = value;
            }
            step = new JsonMembers { ["step"] = track.Number, ["dt"] = dt, ["senses"] = changed };
            if (entities != null
                && RecordedSenses.Followed(agent, senses, entities) is { Length: > 0 } followed)
            {
                step["entities"] = followed;
            }
        }

        internal void EndStep(AgentMemory agent)
        {
            Track track = tracks[agent];
            int[] lines = Enumerable.Range(0, agent.Channels.Length)
                .Select(agent.RunningOn)
                .OfType<ActionNode>()
                .Select(node => node.Row.Line.Number)
                .ToArray();
            if (!lines.SequenceEqual(track.Lines))
                step["lines"] = track.Lines = lines;
            Write(step);
        }

        internal void Done(AgentMemory agent, string channel, bool ok) =>
            Write(new JsonMembers { ["done"] = tracks[agent].Number, ["channel"] = channel, ["ok"] = ok });

        internal void Restore(AgentMemory agent, SavedAgent saved) =>
            Write(new JsonMembers { ["restore"] = tracks[agent].Number, ["state"] = saved.Json });

        internal void Remove(AgentMemory agent)
        {
            Write(new JsonMembers { ["remove"] = tracks[agent].Number });
            tracks.Remove(agent);
        }

        private void Start(Team team)
        {
            brain = team.Brain;
            map = team.Tactics?.Map;
            closedDoors = new bool[map?.Doors.Count ?? 0];
            WriteLine(new JsonMembers { ["recording"] = Format, ["brain"] = brain.Name });
        }

        /// <summary>Writes an event, after any door that has changed since the last.</summary>
        private void Write(JsonMembers line)
        {
            for (int door = 0; door < closedDoors.Length; door++)
            {
                if (closedDoors[door] == map!.IsDoorClosed(door))
                    continue;
                closedDoors[door] = !closedDoors[door];
                WriteLine(new JsonMembers { [closedDoors[door] ? "block" : "unblock"] = map.Doors[door] });
            }
            WriteLine(line);
        }

        private void WriteLine(JsonMembers line) => output.Write(JsonWriter.Write(line) + "\n");

        /// <summary>What the recording has said of one agent so far.</summary>
        private sealed class Track
        {
            private readonly Dictionary<string, string> senses = new(); // as JSON

            public Track(int number) => Number = number;

            public int Number { get; }

            public int[] Lines { get; set; } = Array.Empty<int>();

            /// <summary>Notes the value of a sense, and returns whether that is news.</summary>
            public bool HasChanged(string key, object? value)
            {
                string? earlier = senses.GetValueOrDefault(key);
                return (senses[key] = JsonWriter.Write(value)) != earlier;
            }
        }
    }
}
