#nullable enable
using System;
using Fieldcraft.TacticalMaps;

namespace Fieldcraft.Brains
{
    /// <summary>The places that an agent's allies have taken, which its queries pass over.</summary>
    internal sealed class Claims
    {
        private (MapPoint Centre, double Radius)[] taken = Array.Empty<(MapPoint, double)>();
        private int count;

        /// <summary>Claims the place at a slot for an agent, with a radius in the map's units.</summary>
        public static void Take(AgentMemory agent, int place, double radius)
        {
            int claim = agent.Program.Claim;
            if (claim == Slot.None)
                return;
            agent.Values[claim] = agent.Values[place];
            agent.Values[claim + Place.Y] = agent.Values[place + Place.Y];
            agent.Values[claim + ClaimSlot.Radius] = radius;
            agent.Values[claim + ClaimSlot.ClaimedAt] = agent.Now;
        }

        public void Reserve(int teamSize)
        {
            if (taken.Length < teamSize)
                taken = new (MapPoint, double)[2 * teamSize];
        }

        /// <summary>Lists the claims that bind an agent in a query.</summary>
        public void Gather(AgentMemory agent, Query query)
        {
            count = 0;
            int claim = agent.Program.Claim;
            if (claim == Slot.None || query.IsOverEntities)
                return;
            for (AgentMemory ally = agent.NextAlly; ally != agent; ally = ally.NextAlly)
            {
                if (Place.IsKnown(ally.Values, claim) && IsHeldBy(ally, claim))
                    taken[count++] =
                        (Place.OnFloor(ally.Values, claim), ally.Values[claim + ClaimSlot.Radius]);
            }
        }

        /// <summary>
        /// The larger of the two radii counts, so that two agents never take turns to displace each other.
        /// </summary>
        public bool Cover(MapPoint point, double ownRadius)
        {
            foreach ((MapPoint centre, double radius) in taken.AsSpan(0, count))
            {
                if (Geometry.Distance(centre, point) < Math.Max(radius, ownRadius))
                    return true;
            }
            return false;
        }

        /// <summary>
        /// A claim holds while the agent goes on asking for it, stands within it, or has an order aimed at
        /// it.
        /// </summary>
        private static bool IsHeldBy(AgentMemory agent, int claim)
        {
            double[] values = agent.Values;
            MapPoint centre = Place.OnFloor(values, claim);
            double distance = Geometry.Distance(Place.OnFloor(values, Slot.Self), centre);
            if (values[claim + ClaimSlot.ClaimedAt] == agent.Now)
                return true;
            if (distance < values[claim + ClaimSlot.Radius])
                return true;
            for (int channel = 0; channel < agent.Channels.Length; channel++)
            {
                int target = agent.Program.Vocabulary.OrderOn(channel) + OrderSlot.Target;
                if (agent.RunningOn(channel) is { Action: { HasTarget: true } }
                    && Place.OnFloor(values, target) == centre)
                {
                    return true;
                }
            }
            return false;
        }
    }
}
