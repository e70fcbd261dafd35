#nullable enable
using System;

namespace Fieldcraft.Brains
{
    /// <summary>The stack machine that evaluates expressions.</summary>
    internal static class Evaluator
    {
        /// <summary>
        /// Evaluates an expression on an agent's values, with the stack from the slot
        /// <paramref name="stack"/>.
        /// </summary>
        public static double Evaluate(
            AgentMemory agent, in Expression expression, int stack, ref RandomStream random)
        {
            Instruction[] code = agent.Program.Code;
            double[] values = agent.Values;
            double top = 1; // the top of the stack stays in a register
            for (int index = expression.Start, end = expression.End; index < end; index++)
            {
                ref readonly Instruction instruction = ref code[index];
                switch (instruction.Operation)
                {
                    case Operation.Constant:
                        values[stack++] = top;
                        top = instruction.Number;
                        break;
                    case Operation.Read:
                        values[stack++] = top;
                        top = values[instruction.Slot];
                        break;
                    case Operation.HasLabel:
                        values[stack++] = top;
                        top = Truth(values[instruction.Slot] == instruction.Number);
                        break;
                    case Operation.And:
                    case Operation.Or:
                        if ((top == 0) == (instruction.Operation == Operation.And))
                            index += instruction.Slot;
                        else
                            top = values[--stack];
                        break;
                    case Operation.Unless:
                        index += top == 0 ? instruction.Slot : 0;
                        top = values[--stack];
                        break;
                    case Operation.Jump:
                        index += instruction.Slot;
                        break;
                    case Operation.Not:
                        top = 1 - top;
                        break;
                    case Operation.Negate:
                        top = -top;
                        break;
                    case Operation.Abs:
                        top = Math.Abs(top);
                        break;
                    case Operation.Sqrt:
                        top = top < 0 ? 0 : Math.Sqrt(top);
                        break;
                    case Operation.Chance:
                        top = Truth(random.Next() < top);
                        break;
                    case Operation.Random:
                        double low = values[--stack];
                        top = ZeroIfNaN(low + (top - low) * random.Next());
                        break;
                    case Operation.IsKnown:
                        top = Truth(Place.Find(values, top) != Slot.None);
                        break;
                    case Operation.Aim:
                        values[instruction.Slot] = top;
                        break;
                    case Operation.Store:
                        values[instruction.Slot] = top;
                        top = 1;
                        break;
                    case Operation.StorePoint:
                    case Operation.StoreEntity:
                        top = Truth(StorePlace(values, Place.Find(values, top), instruction));
                        break;
                    case Operation.Call:
                        values[stack] = top;
                        stack -= (int)instruction.Number - 1;
                        top = agent.Team.Tactics!.Call(agent, (TacticalFunction)instruction.Slot, stack);
                        break;
                    default:
                        top = Combine(instruction.Operation, values[--stack], top, values);
                        break;
                }
            }
            return top;
        }

        public static double Truth(bool holds) => holds ? 1 : 0;

        private static double Combine(Operation binary, double a, double b, double[] values) => binary switch
        {
            Operation.Less => Truth(a < b),
            Operation.AtMost => Truth(a <= b),
            Operation.Equal => Truth(a == b),
            Operation.Min => b < a ? b : a,
            Operation.Max => b > a ? b : a,
            Operation.Add => ZeroIfNaN(a + b),
            Operation.Subtract => ZeroIfNaN(a - b),
            Operation.Multiply => ZeroIfNaN(a * b),
            Operation.Divide => ZeroIfNaN(b != 0 ? a / b : a * double.PositiveInfinity),
            Operation.Distance => Place.Distance(values, a, b),
            Operation.IsSame => Truth(IsSame(values, Place.Find(values, a), Place.Find(values, b))),
            _ => throw new ArgumentOutOfRangeException(nameof(binary)),
        };

        private static double ZeroIfNaN(double result) => double.IsNaN(result) ? 0 : result;

        private static bool IsSame(double[] values, int one, int other) =>
            one != Slot.None && other != Slot.None && values[one + Place.Id] == values[other + Place.Id];

        private static bool StorePlace(double[] values, int place, in Instruction store)
        {
            if (place == Slot.None)
                return false;
            Place.Move(values, store.Slot, values, place);
            values[store.Slot + Place.Id] = store.Operation == Operation.StoreEntity
                ? values[place + Place.Id]
                : Slot.None;
            return true;
        }
    }
}
