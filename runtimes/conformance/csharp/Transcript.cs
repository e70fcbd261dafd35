using System.Text.Json.Nodes;
using Fieldcraft.Brains;

namespace Fieldcraft.Conformance;

/// <summary>
/// Carries out the lines of a transcript, as the README of the conformance suite describes them.
/// </summary>
internal sealed class Transcript(string folder)
{
    private readonly Dictionary<int, Orders> orders = [];
    private readonly Dictionary<(Agent, int Input), (Position? Position, long? Id)> places = [];
    private Brain brain = null!;
    private TacticalMap? map;

    public Dictionary<int, Agent> Agents { get; } = [];

    public Recorder? Recorder { get; init; }

    /// <summary>
    /// The bytes that steps have allocated, with the setting of senses and the reading of orders.
    /// </summary>
    public long Allocated { get; private set; }

    public static IEnumerable<JsonObject> Read(string path) =>
        File.ReadLines(path).Select(line => JsonNode.Parse(line)!.AsObject());

    public static Transcript Beside(string path, Recorder? recorder = null) =>
        new(Path.GetDirectoryName(Path.GetFullPath(path))!) { Recorder = recorder };

    /// <summary>Forgets all agents, and goes on with this brain.</summary>
    public void Start(Brain next, TacticalMap? level)
    {
        brain = next;
        map = level;
        Agents.Clear();
        orders.Clear();
        places.Clear();
    }

    public byte[] BytesOf(JsonNode? file) => File.ReadAllBytes(Path.Combine(folder, (string)file!));

    public TacticalMap? MapOf(JsonObject load) =>
        load["tactical_map"] is { } file ? TacticalMap.Load(BytesOf(file)) : null;

    /// <summary>Carries out one line. Returns what a runner prints for it, if anything.</summary>
    public JsonObject? Apply(JsonNode line)
    {
        (string verb, JsonNode? subject) = line.AsObject().First();
        switch (verb)
        {
            case "load":
                Start(Brain.Load(BytesOf(subject)), MapOf(line.AsObject()));
                break;
            case "spawn":
                Agent? ally = line["ally"] is { } number ? Agents[(int)number] : null;
                Agents[(int)subject!] =
                    brain.Spawn((long)line["seed"]!, ally, line["state"]?.ToJsonString(), map, Recorder);
                break;
            case "step":
                return Step((int)subject!, line);
            case "ask":
                return Answers.Report(Agents[(int)subject!]);
            case "done":
                if (orders.GetValueOrDefault((int)subject!).On((string)line["channel"]!) is Order order)
                    Agents[(int)subject!].Done(order, (bool)line["ok"]!);
                break;
            case "restore":
                Agents[(int)subject!].Restore(line["state"]!.ToJsonString());
                break;
            case "remove":
                Agents[(int)subject!].Remove();
                Agents.Remove((int)subject!);
                break;
            case "block":
                map!.Block((string)subject!);
                break;
            case "unblock":
                map!.Unblock((string)subject!);
                break;
        }
        return null;
    }

    /// <summary>The type is wrong only if the brain has been damaged.</summary>
    private static T Scalar<T>(JsonNode? value) =>
        value is JsonValue scalar && scalar.TryGetValue(out T? result)
            ? result
            : throw new FieldcraftException("A sense has changed.");

    private static Position? PositionOf(JsonNode? list, int skip = 0) =>
        (list as JsonArray)?.Skip(skip).Select(Scalar<double>).ToArray() is [var x, var y, .. var z]
            ? new Position(x, y, z.FirstOrDefault())
            : null;

    private static IEnumerable<Sighting> SightingsOf(JsonNode? rows) =>
        (rows?.AsArray() ?? []).Select(row => new Sighting((long)row![0]!, PositionOf(row, skip: 1)!.Value));

    private static void ReadAll(Orders some)
    {
        foreach (Order order in some)
        {
            foreach (Field argument in order.Arguments)
            {
                if (argument.Type.IsPlace)
                    _ = order.PositionOf(argument.Name);
                else if (argument.Type.Kind == ValueKind.Label)
                    _ = order.Label(argument.Name);
                else if (argument.Type.Kind == ValueKind.Number)
                    _ = order.Number(argument.Name);
            }
        }
    }

    private JsonObject Step(int number, JsonNode line)
    {
        Agent agent = Agents[number];
        Action[] setters =
            [.. line["senses"]!.AsObject().SelectMany(sense => Setters(agent, sense.Key, sense.Value))];
        var entities =
            SightingsOf(line["entities"]).ToDictionary(entity => entity.Id, entity => entity.Position);
        double dt = (double)line["dt"]!;

        long before = GC.GetAllocatedBytesForCurrentThread();
        foreach (Action set in setters)
            set();
        Orders running = agent.Step(dt, entities);
        ReadAll(running);
        ReadAll(running.Started);
        ReadAll(running.Ended);
        Allocated += GC.GetAllocatedBytesForCurrentThread() - before;

        orders[number] = running;
        return Answers.Step(agent, running);
    }

    /// <summary>
    /// What sets a sense that is given as Python takes it. It is made first, so as not to be measured.
    /// </summary>
    private List<Action> Setters(Agent agent, string key, JsonNode? value)
    {
        switch (key)
        {
            case "position":
                Position own = PositionOf(value)!.Value;
                return [() => agent.SetPosition(own.X, own.Y, own.Z)];
            case "id":
                long id = (long)value!;
                return [() => agent.SetId(id)];
            case "self.heading":
                Position heading = PositionOf(value)!.Value;
                return [() => agent.SetHeading(heading.X, heading.Y)];
            case "self.sightings":
                Sighting[] seen = [.. SightingsOf(value)];
                return [() => agent.SetSightings(seen)];
            case string when key.EndsWith(".id", StringComparison.Ordinal):
                int input = agent.Brain.EntitySense(key[..^3]).Handle.Index;
                Position? known = places.GetValueOrDefault((agent, input)).Position;
                return [EntitySetter(agent, input, known, (long?)value)];
        }
        var inputs = agent.Brain.Program.Vocabulary.Inputs.Index().Where(each => each.Item.Key == key);
        return [.. inputs.Select(each => Setter(agent, each.Index, each.Item, value))];
    }

    private Action Setter(Agent agent, int index, Input input, JsonNode? value)
    {
        switch (input.Type.Kind)
        {
            case ValueKind.Number when Scalar<double>(value) is var number:
                return () => agent.Set(new NumberSense(index), number);
            case ValueKind.Fact when Scalar<bool>(value) is var holds:
                return () => agent.Set(new FactSense(index), holds);
            case ValueKind.Label:
                string[] given = value is JsonArray several
                    ? [.. several.GetValues<string>()]
                    : [Scalar<string>(value)];
                string label = given.FirstOrDefault(input.Type.Labels.Contains) ?? "";
                return () => agent.Set(new LabelSense(index), label);
            case ValueKind.Point when PositionOf(value) is var point:
                return () => agent.Set(new PointSense(index), point);
            default:
                long? id = places.GetValueOrDefault((agent, index)).Id;
                return EntitySetter(agent, index, PositionOf(value), id);
        }
    }

    /// <summary>A transcript may give an entity's position and its id in different steps.</summary>
    private Action EntitySetter(Agent agent, int index, Position? position, long? id)
    {
        places[(agent, index)] = (position, id);
        return () => agent.Set(new EntitySense(index), position, id);
    }
}
