#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Fieldcraft.Brains
{
    /// <summary>
    /// Reads a .brain file, in the order of docs/brain-format.md. The interpreter trusts its tables, so all
    /// that could make it hang or go out of bounds is refused here.
    /// </summary>
    internal sealed class BrainReader
    {
        private readonly FieldReader reader;
        private readonly CompiledProgram program = new();
        private ExpressionReader expressions = null!;
        private SourceLine[] lines = Array.Empty<SourceLine>();

        private BrainReader(byte[] bytes) => reader = new FieldReader(bytes);

        private Vocabulary Vocabulary => program.Vocabulary;

        public static CompiledProgram Read(byte[] bytes) => new BrainReader(bytes).ReadAll();

        private CompiledProgram ReadAll()
        {
            int[] roots = ReadProgram(ReadSource());
            ReadVocabulary();
            NodeRow[] rows = reader.Each(ReadNode);
            ReadMemory();
            ReadTactics();
            program.Planning = new PlannerReader(reader, expressions, lines).Read();
            reader.Require(reader.IsAtEnd, "it has bytes left over");
            reader.Require(
                program.Tactics != null || !expressions.CallsMap,
                "it asks a map, but says that it needs none");
            expressions.CheckQueryCalls(program.Queries);
            new TreeBuilder(reader, program, rows).Build(roots);
            program.TakesPosition = program.NeedsPosition || program.UsedPlaces.Length > 0
                || program.EntityVariables.Length > 0 || program.Mailboxes.Length > 0
                || program.Ranks.Length > 0;
            return program;
        }

        /// <summary>Returns the names of the files. The rest of the section is for Python.</summary>
        private string[] ReadSource()
        {
            program.Name = reader.Text();
            _ = reader.Text(); // the vocabulary
            var files = reader.Each(() => (Name: reader.Text(), Source: reader.Text()));
            _ = reader.Each(() => (Parameter: reader.Text(), Value: reader.Real()));
            return Array.ConvertAll(files, file => file.Name);
        }

        /// <summary>Returns the roots of the three trees.</summary>
        private int[] ReadProgram(string[] files)
        {
            Vocabulary.Game = reader.Text();
            program.Fingerprint = reader.Text();
            Vocabulary.Dimensions = reader.Between(2, 3);
            int countedLines = reader.Whole();
            int[] roots = { reader.Whole(), reader.Whole(), reader.Whole() };
            reader.SlotCount = program.Stack = reader.Between(Slot.FirstSense, int.MaxValue);
            if (reader.Whole() is int frame and not Slot.None)
                reader.CheckSlots(frame, 1);
            program.Claim = reader.Whole();
            if (program.Claim != Slot.None)
                reader.CheckSlots(program.Claim, ClaimSlot.Size);
            Vocabulary.FirstOrder = reader.Between(Slot.FirstSense, program.Stack);
            Vocabulary.OrderSize = reader.Between(OrderSlot.FirstArgument, int.MaxValue);

            program.Defaults = reader.Each(reader.Real);
            reader.Require(
                program.Stack <= program.Defaults.Length, "its stack is outside an agent's values");
            expressions = new ExpressionReader(reader, program.Defaults.Length - program.Stack);
            program.Code = expressions.Code;
            lines = reader.Each(() => new SourceLine(reader.OneOf(files), reader.Whole(), reader.Text()));
            reader.Require(
                countedLines >= 0 && countedLines <= lines.Length, "it counts lines that it does not have");
            program.CountedLines = lines[..countedLines];
            return roots;
        }

        private void ReadVocabulary()
        {
            program.NeedsPosition = reader.Flag();
            int places = reader.Between(0, (Vocabulary.FirstOrder - Slot.FirstSense) / Place.Size);
            Vocabulary.EndOfPlaces = Slot.FirstSense + places * Place.Size;
            var inputs = new List<Input>();
            Vocabulary.Inputs = reader.Each(() => ReadInput(inputs));
            program.UsedPlaces = inputs.Where(input => input.IsUsed && input.Type.IsPlace).ToArray();
            program.UsedValues = inputs.Where(input => input.IsUsed && !input.Type.IsPlace).ToArray();

            Vocabulary.Channels = reader.Each(reader.Text);
            reader.CheckSlots(Vocabulary.FirstOrder, (long)Vocabulary.Channels.Length * Vocabulary.OrderSize);
            int actions = 0;
            Vocabulary.Actions = reader.Each(() => ReadAction(actions++));
            program.PlaceNames = new string?[program.Stack];
            var names = reader.Each(() => (reader.Slots(1), reader.Text()));
            foreach ((int slot, string name) in names)
                program.PlaceNames[slot] = name;
        }

        private Input ReadInput(List<Input> earlier)
        {
            // Generated handles have their names as literals, which are then quick to compare with the key.
            var input = new Input { Key = string.Intern(reader.Text()), Type = reader.Type() };
            input.Slot = input.Type.IsPlace
                ? reader.Between(Slot.FirstSense, Vocabulary.EndOfPlaces - Place.Size)
                : reader.Between(Vocabulary.EndOfPlaces, Vocabulary.FirstOrder - 1);
            input.IsUsed = reader.Flag();
            int entity = reader.IndexOrNone(earlier.Count);
            input.Entity = entity == Slot.None ? null : earlier[entity];
            earlier.Add(input);
            return input;
        }

        private GameAction ReadAction(int index)
        {
            var action = new GameAction { Index = index, Name = reader.Text() };
            action.Channel = reader.Index(Vocabulary.Channels.Length);
            action.ChannelName = Vocabulary.Channels[action.Channel];
            action.HasTarget = reader.Flag();
            action.Arguments = reader.Each(() =>
            {
                var argument = new Field { Name = reader.Text(), Type = reader.Type() };
                argument.Slot =
                    reader.Between(OrderSlot.FirstArgument, Vocabulary.OrderSize - argument.Type.Size);
                return argument;
            });
            return action;
        }

        private NodeRow ReadNode()
        {
            var row = new NodeRow
            {
                Kind = (NodeKind)reader.Between(0, (int)NodeKind.Plan),
                End = reader.Whole(),
                Expression = expressions.Read(),
            };
            int line = reader.Index(lines.Length);
            row.Line = lines[line];
            row.Counter = reader.Flag() ? line : Slot.None;
            reader.Require(
                row.Counter < program.CountedLines.Length, "a node counts a line that cannot fire");
            row.IsImplicit = reader.Flag();
            row.ScratchStart = reader.Between(0, program.Stack);
            row.ScratchEnd = reader.Between(row.ScratchStart, program.Stack);
            row.Action = reader.Index(Vocabulary.Actions.Length);
            row.Destination = reader.Whole();
            row.StateTimeSlot = reader.Slots(1);
            row.Trigger = ReadStatus(isNeeded: false);
            row.ForcedStatus = ReadStatus(row.Kind is NodeKind.Force);
            row.IdleStatus = ReadStatus(row.Kind is NodeKind.Rules or NodeKind.Guards or NodeKind.Every);
            row.Role = row.Kind == NodeKind.AsRole ? reader.Slots(RoleSlot.Size) : reader.IndexOrNone(0);
            row.Name = reader.Text();
            row.SavedName = reader.Text();
            row.Readouts = reader.Each(() => new Readout
            {
                Name = reader.Text(),
                Type = reader.Type(),
                IsRecordedFact = reader.Flag(),
                Value = expressions.ReadWithout(
                    each => each.Operation == Operation.Call, "an explanation asks the map"),
            });
            return row;
        }

        private Status ReadStatus(bool isNeeded) =>
            (Status)reader.Between((int)(isNeeded ? Status.Running : Status.None), (int)Status.Failure);

        private void ReadMemory()
        {
            program.Variables = reader.Each(ReadVariable);
            program.TeamVariables = Array.FindAll(program.Variables, variable => variable.IsShared);
            program.EntityVariables =
                Array.FindAll(program.Variables, variable => variable.Type.Kind == ValueKind.Entity);
            program.Mailboxes = reader.Each(ReadMailbox);
            program.Ranks = reader.Each(() => new Rank
            {
                Key = expressions.Read(),
                Slot = reader.Slots(RankSlot.Size),
                IsCount = reader.Flag(),
            });
            var results = new HashSet<int>(program.Ranks.Select(rank => rank.Slot + RankSlot.Result));
            program.HasNestedRanks = program.Ranks
                .SelectMany(rank => program.Code[rank.Key.Start..rank.Key.End])
                .Any(each => each.Operation == Operation.Read && results.Contains(each.Slot));
        }

        private Field ReadVariable()
        {
            var variable = new Field
            {
                Name = reader.Text(),
                Type = reader.Type(),
                Slot = reader.Whole(),
                IsShared = reader.Flag(),
            };
            reader.CheckSlots(variable.Slot, variable.Type.Size + (variable.IsShared ? 1 : 0));
            return variable;
        }

        private Mailbox ReadMailbox()
        {
            var mailbox = new Mailbox
            {
                Name = reader.Text(),
                Inbox = reader.Slots(MailboxSlot.FirstField),
                Outbox = reader.Slots(MailboxSlot.FirstField),
                PrefersNearest = reader.Flag(),
                Lifetime = reader.Extent(),
                Parts = reader.Each(ReadVariable),
            };
            reader.Require(mailbox.Size >= MailboxSlot.FirstField, "a message has no room for its sender");
            reader.CheckSlots(mailbox.Outbox, mailbox.Size);
            return mailbox;
        }

        private void ReadTactics()
        {
            if (!reader.Flag())
                return;
            program.Tactics = new TacticalRules
            {
                NeedsSightings = reader.Flag(),
                NotesLosses = reader.Flag(),
                RemembersGround = reader.Flag(),
                NeedsHeading = reader.Flag(),
                EnemySpeed = reader.Extent(),
                Sight = reader.Extent(),
                ViewCosine = reader.Real(),
                Memory = reader.Extent(),
            };
            program.Queries = reader.Each(() => new Query
            {
                Slot = reader.Slots(QuerySlot.Size),
                Candidates = (Candidates)reader.Between(0, (int)Candidates.Enemies),
                IsRandom = reader.Flag(),
                PrefersNearest = reader.Flag(),
                Scores = reader.Each(ReadQueryLine),
                Filters = reader.Each(ReadQueryLine),
            });
        }

        private Expression ReadQueryLine() =>
            expressions.ReadWithout(each => each.AsksQuery, "a query asks a query");
    }
}
