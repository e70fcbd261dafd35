using System.Text.Json.Nodes;
using Fieldcraft.Brains;

namespace Fieldcraft.Conformance;

/// <summary>What a runner prints, in the shape in which Python gives it.</summary>
internal static class Answers
{
    public static JsonObject Step(Agent agent, Orders orders)
    {
        int dimensions = agent.Brain.Program.Vocabulary.Dimensions;
        return new JsonObject
        {
            ["orders"] = List(orders, order => Describe(order, dimensions)),
            ["started"] = List(orders.Started, order => order.Channel),
            ["ended"] = List(orders.Ended, order => order.Channel),
            ["status"] = agent.Status.ToString().ToLowerInvariant(),
            ["active"] = List(agent.Active, name => name),
            ["roles"] = List(agent.Roles, name => name),
            ["variables"] = Table(agent.Variables, dimensions),
        };
    }

    public static JsonObject Report(Agent agent) => new()
    {
        ["explain"] = List(agent.Explain(), reason => new JsonObject
        {
            ["line"] = reason.Line.Number,
            ["code"] = reason.Line.Code,
            ["values"] = Table(reason.Values),
        }),
        ["plans"] = List(agent.Plans, Describe),
        ["fired"] = List(agent.Fired, count => count),
        ["state"] = JsonNode.Parse(agent.Save()),
    };

    private static JsonObject Describe(Order order, int dimensions)
    {
        var arguments = new Dictionary<string, object?>();
        foreach (Field argument in order.Arguments)
        {
            arguments[argument.Name] = argument.Type.Kind switch
            {
                ValueKind.Number => order.Number(argument.Name),
                ValueKind.Label => order.Label(argument.Name),
                _ => order.PositionOf(argument.Name),
            };
            if (argument.Type.Kind == ValueKind.Entity)
                arguments[$"{argument.Name}.id"] = (double?)order.EntityOf(argument.Name);
        }
        return new JsonObject
        {
            ["action"] = order.Action,
            ["target"] = order.Target,
            ["position"] = order.Target == null
                ? null
                : Value(new Position(order.X, order.Y, order.Z), dimensions),
            ["entity"] = order.Entity,
            ["arguments"] = Table(arguments, dimensions),
            ["channel"] = order.Channel,
            ["line"] = order.Line,
            ["serial"] = order.Serial,
        };
    }

    private static JsonObject Describe(Plan plan) => new()
    {
        ["line"] = plan.Line.Number,
        ["want"] = plan.Want?.Number,
        ["methods"] = List(plan.Methods, line => line.Number),
        ["steps"] = List(plan.Steps, step => step),
        ["position"] = plan.Position,
        ["cost"] = Value(plan.Cost),
        ["is_partial"] = plan.IsPartial,
        ["cause"] = plan.Cause,
        ["failures"] = List(plan.Failures, failure => new JsonArray(failure.Line.Number, failure.Reason)),
        ["searches"] = plan.Searches,
        ["states"] = plan.States,
    };

    private static JsonArray List<T>(IEnumerable<T> items, Func<T, JsonNode?> describe) =>
        [.. items.Select(describe)];

    private static JsonObject Table<T>(IEnumerable<KeyValuePair<string, T>> values, int dimensions = 0) =>
        new(values.Select(pair => KeyValuePair.Create(pair.Key, Value(pair.Value, dimensions))));

    private static JsonNode? Value(object? value, int dimensions = 0) => value switch
    {
        double.PositiveInfinity => "inf",
        double.NegativeInfinity => "-inf",
        double number => number,
        bool holds => holds,
        Position place => List(new[] { place.X, place.Y, place.Z }[..dimensions], number => Value(number)),
        _ => (string?)value,
    };
}
