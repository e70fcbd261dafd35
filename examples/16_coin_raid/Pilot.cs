using System.Numerics;
using Fieldcraft;
using RaidVocabulary;

namespace CoinRaid;

/// <summary>
/// Joins a brain to a raider: it tells the agent what the raider senses, and carries out its orders.
/// </summary>
internal sealed class Pilot(Arena arena, Raider raider, Agent agent)
{
    public Raider Raider => raider;

    public Agent Agent => agent;

    /// <summary>The line of the bot that gave the current order.</summary>
    public int? Line { get; private set; }

    /// <summary>A pilot for each raider, with its team's brain. The agents of a team are allies.</summary>
    public static Pilot[] ForAll(Arena arena, Brain[] brains, int seed)
    {
        var allies = new Agent?[Arena.Teams];
        return Array.ConvertAll(arena.Raiders, raider =>
        {
            int team = raider.Team;
            Agent agent = allies[team] = brains[team].Spawn(seed + (long)team, ally: allies[team]);
            return new Pilot(arena, raider, agent);
        });
    }

    public void Think()
    {
        Perceive();
        raider.Heading = Vector2.Zero;
        Line = null;
        foreach (Order order in agent.Step(Arena.TickSeconds))
        {
            Vector2 toTarget = new Vector2((float)order.X, (float)order.Y) - raider.Position;
            raider.Heading = order.BotAction() == BotAction.Flee ? -toTarget : toTarget;
            Line = order.Line;
            if (order.BotAction() == BotAction.Move && toTarget.Length() < Arena.Reach)
                agent.Done(order);
        }
    }

    private static Position At(Vector2 place) => new(place.X, place.Y);

    private void Perceive()
    {
        Raider? threat = Nearest(other => Arena.CanRob(other, raider));
        Raider? prey = Nearest(other => Arena.CanRob(raider, other));
        agent.SetPosition(raider.Position.X, raider.Position.Y);
        agent.Set(Sense.Load, raider.Load);
        agent.Set(Sense.TimeLeft, arena.SecondsLeft);
        agent.Set(Sense.Home, At(Arena.HomeOf(raider.Team)));
        agent.Set(Sense.Coin, At(arena.Coins.MinBy(DistanceTo)));
        agent.Set(Sense.Threat, threat == null ? null : At(threat.Position), threat?.Id);
        agent.Set(Sense.Prey, prey == null ? null : At(prey.Position), prey?.Id);
        agent.Set(Sense.PreyLoad, prey?.Load ?? 0);
    }

    private float DistanceTo(Vector2 place) => Vector2.Distance(raider.Position, place);

    private Raider? Nearest(Func<Raider, bool> counts) =>
        arena.Raiders.Where(counts).MinBy(other => DistanceTo(other.Position));
}
