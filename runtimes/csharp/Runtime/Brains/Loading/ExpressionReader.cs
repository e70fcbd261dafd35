#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Reads a brain's instructions, and proves that each range of them is safe to evaluate.
    /// </summary>
    internal sealed class ExpressionReader
    {
        private const int Unreached = -1;

        private readonly FieldReader reader;
        private readonly int stackSize;
        private readonly List<(double Number, int Used)> queryCalls = new(); // and the stack under each
        // Of the ranges that have been checked.
        private readonly Dictionary<(int Start, int End), int> peaks = new();

        public ExpressionReader(FieldReader reader, int stackSize)
        {
            this.reader = reader;
            this.stackSize = stackSize;
            Code = reader.Each(ReadInstruction);
        }

        public Instruction[] Code { get; }

        /// <summary>Whether any expression so far asks the tactical map.</summary>
        public bool CallsMap { get; private set; }

        public Expression Read()
        {
            int start = reader.Between(0, Code.Length);
            int end = reader.Between(start, Code.Length);
            if (!peaks.ContainsKey((start, end)))
                peaks[(start, end)] = MeasureStack(Code.AsSpan(start, end - start));
            return new Expression(Code, start, end);
        }

        /// <summary>Reads an expression in which some instructions are not allowed.</summary>
        public Expression ReadWithout(Predicate<Instruction> isForbidden, string fault)
        {
            Expression expression = Read();
            reader.Require(
                Array.FindIndex(Code, expression.Start, expression.End - expression.Start, isForbidden) < 0,
                fault);
            return expression;
        }

        /// <summary>
        /// Checks that each query that is asked exists, and that its lines fit on the stack.
        /// </summary>
        public void CheckQueryCalls(Query[] queries)
        {
            int[] needs = Array.ConvertAll(queries, StackSizeOf);
            foreach ((double number, int used) in queryCalls)
            {
                reader.Require(number >= 0 && number < queries.Length, "it asks a query that it lacks");
                reader.Require(used + needs[(int)number] <= stackSize, "a query runs past the last slot");
            }
        }

        private static int OperandsOf(Instruction instruction) => instruction.Operation switch
        {
            Operation.Constant or Operation.Read or Operation.HasLabel or Operation.Jump => 0,
            >= Operation.Less and <= Operation.Random => 2,
            Operation.Call => TacticalFunctions.OperandsOf((TacticalFunction)instruction.Slot),
            _ => 1,
        };

        private int StackSizeOf(Query query) =>
            query.Scores.Concat(query.Filters).Select(line => peaks[(line.Start, line.End)]).Append(0).Max();

        private Instruction ReadInstruction()
        {
            var operation = (Operation)reader.Whole();
            reader.Require(operation is >= 0 and <= Operation.Call, "an operation is unknown");
            int slot = operation switch
            {
                Operation.Read or Operation.HasLabel or Operation.Aim or Operation.Store => reader.Slots(1),
                Operation.StorePoint or Operation.StoreEntity => reader.Slots(Place.Size),
                Operation.Call => reader.Between(0, (int)TacticalFunction.Losses),
                _ => reader.Whole(),
            };
            var instruction = new Instruction(operation, slot, reader.Real());
            reader.Require(
                operation != Operation.Call || instruction.Number == OperandsOf(instruction),
                "a call has the wrong operands");
            return instruction;
        }

        /// <summary>
        /// Follows every path through an expression. Jumps go only forwards, so one pass will do.
        /// </summary>
        private int MeasureStack(ReadOnlySpan<Instruction> code)
        {
            // Of the stack, before each instruction and after the last.
            int[] depths = new int[code.Length + 1];
            Array.Fill(depths, Unreached);
            depths[0] = 0;
            int peak = 0;
            int afterConstant = 0;
            for (int index = 0; index < code.Length; index++)
            {
                Instruction instruction = code[index];
                int depth = depths[index];
                if (depth == Unreached)
                    continue;
                CallsMap |= instruction.Operation == Operation.Call;
                if (instruction.AsksQuery)
                {
                    // Only the constant before it may lead here, so that it is known which query is asked.
                    reader.Require(index > 0 && index == afterConstant, "a query has no fixed number");
                    queryCalls.Add((code[index - 1].Number, depth + 1));
                }
                if (instruction.Operation == Operation.Constant && depths[index + 1] == Unreached)
                    afterConstant = index + 1;
                int below = depth - OperandsOf(instruction);
                reader.Require(below >= 0, "an expression's stack runs empty");
                if (instruction.Operation is >= Operation.And and <= Operation.Jump)
                {
                    reader.Require(
                        instruction.Slot >= 0 && instruction.Slot < code.Length - index,
                        "a jump leaves its expression");
                    Reach(
                        ref depths[index + 1 + instruction.Slot],
                        instruction.Operation == Operation.Unless ? below : depth);
                    if (instruction.Operation != Operation.Jump)
                        Reach(ref depths[index + 1], below);
                }
                else
                {
                    Reach(ref depths[index + 1], below + 1);
                    peak = Math.Max(peak, instruction.Operation == Operation.Call ? depth + 1 : below + 1);
                }
            }
            reader.Require(code.IsEmpty || depths[code.Length] == 1, "an expression does not give one value");
            reader.Require(peak <= stackSize, "an expression's stack runs past the last slot");
            return peak;
        }

        private void Reach(ref int known, int depth)
        {
            reader.Require(
                known == Unreached || known == depth, "two paths of an expression have different stacks");
            known = depth;
        }
    }
}
