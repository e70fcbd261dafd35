#nullable enable
using System;
using Fieldcraft.TacticalMaps;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The functions of places that need the tactical map. With a missing place, a distance is infinite, a
    /// place is missing, and any other result is 0. All the agents on one map share one of these, and its
    /// memory for queries.
    /// </summary>
    internal sealed class TacticalFunctions
    {
        private const double Infinity = double.PositiveInfinity;

        // The latest route that `detour` has measured, which a query asks about for every candidate.
        private (MapPoint Start, MapPoint End, int DoorChanges, double Cost) route =
            (MapPoint.None, MapPoint.None, 0, 0);

        private TacticalFunctions(TacticalMap map)
        {
            Map = map;
            Queries = new QuerySearch(map);
        }

        public TacticalMap Map { get; }

        public QuerySearch Queries { get; }

        public static TacticalFunctions Of(TacticalMap map) =>
            (TacticalFunctions)(map.BrainWorkspace ??= new TacticalFunctions(map));

        public static int OperandsOf(TacticalFunction function) => function switch
        {
            TacticalFunction.Sees or TacticalFunction.Walk => 2,
            TacticalFunction.Overlooks or TacticalFunction.Detour or TacticalFunction.Vantage => 3,
            _ => 1,
        };

        /// <summary>
        /// The result of a function, whose operands are on the agent's stack from the slot
        /// <paramref name="stack"/>.
        /// </summary>
        public double Call(AgentMemory agent, TacticalFunction function, int stack)
        {
            double[] values = agent.Values;
            if (function == TacticalFunction.Query)
                return Queries.Ask(agent, (int)values[stack], stack + 1);
            MapPoint Operand(int index) => PointAt(values, values[stack + index]);

            MapPoint first = Operand(0);
            return function switch
            {
                TacticalFunction.Sees => Evaluator.Truth(Sees(first, Operand(1))),
                TacticalFunction.Walk => Walk(first, Operand(1)) * values[Slot.Scale],
                TacticalFunction.Detour => Detour(first, Operand(1), Operand(2)) * values[Slot.Scale],
                TacticalFunction.Vantage => Vantage(agent, values[stack], Operand(1), values[stack + 2]),
                TacticalFunction.Overlooks => Overlooks(first, Operand(1), Operand(2)),
                _ => first.IsFinite ? Measure(agent, function, SpotNear(first)) : 0,
            };
        }

        /// <summary>Where a place is on the floor. That is not finite if the place is missing.</summary>
        private static MapPoint PointAt(double[] values, double operand) =>
            Place.Find(values, operand) is int place and not Slot.None
                ? Place.OnFloor(values, place)
                : MapPoint.None;

        private int SpotNear(MapPoint point) =>
            Queries.CandidateAt(point) is int spot and not Tables.NoSpot
                ? spot
                : Map.Tables.NearestSpot(point);

        private bool Sees(MapPoint eye, MapPoint target) =>
            eye.IsFinite && target.IsFinite && Map.Tables.Sight.IsClear(eye, target);

        private double Walk(MapPoint start, MapPoint end)
        {
            if (!(start.IsFinite && end.IsFinite))
                return Infinity;
            Search search = Map.SearchFrom(start);
            return Queries.CandidateAt(end) is int spot and not Tables.NoSpot
                ? search.WalkToSpot(spot)
                : search.WalkTo(end);
        }

        private double Detour(MapPoint place, MapPoint start, MapPoint end)
        {
            double byPlace = Walk(start, place) + Walk(end, place);
            if (route.Start != start || route.End != end || route.DoorChanges != Map.DoorChanges)
                route = (start, end, Map.DoorChanges, Walk(start, end));
            return Math.Max(byPlace, route.Cost) < Infinity ? Math.Max(byPlace - route.Cost, 0) : Infinity;
        }

        private double Overlooks(MapPoint place, MapPoint start, MapPoint end) =>
            place.IsFinite && start.IsFinite && end.IsFinite
                ? Map.SpotOverlooks(SpotNear(place), start, end)
                : 0;

        /// <summary>Writes the answer to the place <paramref name="result"/>, and returns that.</summary>
        private double Vantage(AgentMemory agent, double cover, MapPoint threat, double result)
        {
            if (!(result >= 0 && result <= agent.Program.Scratch - Place.Size))
                return Slot.None;
            double[] values = agent.Values;
            values[(int)result] = Place.Missing;
            MapPoint hidden = PointAt(values, cover);
            if (hidden.IsFinite && threat.IsFinite
                && Map.VantageSpot(hidden, threat) is int spot and not Tables.NoSpot)
            {
                Place.Write(
                    values,
                    (int)result,
                    Map.Spots[spot].X,
                    Map.Spots[spot].Y,
                    values[(int)cover + Place.Z],
                    Slot.None);
            }
            return result;
        }

        private double Measure(AgentMemory agent, TacticalFunction function, int spot) => function switch
        {
            TacticalFunction.Width => Map.Tables.Spots.Width[spot],
            TacticalFunction.Curvature => Map.Tables.Spots.Curvature[spot],
            TacticalFunction.Clearance => Map.Tables.Spots.Clearance[spot],
            TacticalFunction.Exposure => Map.Tables.Spots.Exposure[spot],
            TacticalFunction.Traffic => Map.Tables.Spots.Traffic[spot],
            _ => agent.Team.Memory?.Recall(function, spot) ?? 0,
        };
    }
}
