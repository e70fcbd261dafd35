#nullable enable
using System;
using System.IO;

namespace Fieldcraft
{
    /// <summary>
    /// The game's side of the protocol in docs/external-games.md. With it, <c>fieldcraft compare</c>,
    /// <c>tournament</c> and <c>tune</c> work on a game in C#.
    /// </summary>
    public static class ExternalGame
    {
        private const int Format = 1;

        /// <summary>
        /// Plays a match for each line of the input, and answers on the output, until the input ends.
        /// </summary>
        /// <param name="play">
        /// Plays one match. A <see cref="FieldcraftException"/> from it stops the run with its message.
        /// </param>
        /// <param name="input">By default, standard input.</param>
        /// <param name="output">
        /// By default, standard output. The game may write its own log there too.
        /// </param>
        public static void Serve(
            Func<MatchRequest, MatchResult> play, TextReader? input = null, TextWriter? output = null)
        {
            _ = play ?? throw new ArgumentNullException(nameof(play));
            input ??= Console.In;
            output ??= Console.Out;
            var brains = new BrainCache();
            while (input.ReadLine() is string line)
            {
                if (string.IsNullOrWhiteSpace(line))
                    continue;
                string answer = JsonWriter.Write(Answer(line, play, brains));
                output.Write($"\n{answer}\n"); // the log may have left a line unfinished
                output.Flush();
            }
        }

        private static JsonMembers Answer(
            string line, Func<MatchRequest, MatchResult> play, BrainCache brains)
        {
            var answer = new JsonMembers { ["match"] = null };
            try
            {
                JsonPart request = JsonPart.Parse(line, "request");
                answer["match"] = request["match"].Raw;
                if (request["format"].NumberOrNull != Format)
                    throw new FieldcraftException(
                        "This game speaks only format 1 of the protocol. Upgrade its runtime.");
                play(new MatchRequest(request, brains)).WriteTo(answer);
            }
            catch (FieldcraftException error)
            {
                answer["error"] = error.Message;
            }
            return answer;
        }
    }
}
