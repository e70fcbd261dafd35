using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;

namespace Fieldcraft.Conformance;

/// <summary>
/// Checks of the public API that a transcript cannot make. Each is a public method, which test_csharp.py runs
/// by name, after it has exported the bots that are named here into a folder.
/// </summary>
internal sealed class ApiChecks(string folder)
{
    private enum Light { Dark, Dim, Bright }

    private enum SmallLight : byte { Dark }

    public int Run(string name)
    {
        GetType().GetMethod(name)!.Invoke(this, null);
        return 0;
    }

    public void ASenseThatWasNeverSetIsNamed()
    {
        Brain brain = Load("guard");
        Agent agent = brain.Spawn();
        Refused(() => agent.Step(1), "'position'", "SetPosition");
        agent.SetPosition(0, 0);
        Refused(() => agent.Step(1), "'home'", "never been set");
        agent.Set(brain.PointSense("home"), 9, 9);
        Refused(() => agent.Step(1), "'foe'");
        agent.Set(brain.EntitySense("foe"), null);
        Refused(() => agent.Step(1), "'x'");
        agent.Set(brain.NumberSense("x"), 1);
        Require(agent.Step(1)[0].Target == "home"); // a missing entity's field is not needed
        agent.Set(brain.EntitySense("foe"), 3, 4);
        Refused(() => agent.Step(1), "'foe.armour'");

        Refused(() => Load("scout").Spawn(), "tactical map");
        Agent scout = Load("scout").Spawn(
            tacticalMap: TacticalMap.Load(File.ReadAllBytes(Path.Combine(folder, "level.tactics"))));
        scout.SetPosition(2, 2);
        Refused(() => scout.Step(1), "SetSightings");
        scout.SetSightings([]);
        Refused(() => scout.Step(1), "SetHeading");
    }

    public void AWrongHandleOrValueIsRefused()
    {
        Brain brain = Load("guard");
        Agent agent = Ready(brain);
        int x = brain.NumberSense("x").Handle.Index;
        int light = brain.LabelSense("light").Handle.Index;
        Refused(() => agent.Set(new FactSense(x), true), "FactSense", "is the NumberSense 'x'");
        Refused(() => agent.Set(new NumberSense(x, "y"), 1), "'y'", "export the names again");
        Refused(() => agent.Set(new NumberSense(999), 1), "not in this brain");
        Refused(() => agent.Set(default(FactSense), true), "not in this brain");
        Refused(() => brain.FactSense("x"), "no FactSense 'x'", "a, b, c");
        Refused(() => brain.LabelSense("body", group: 2), "group 2");
        Refused(() => agent.Set(brain.NumberSense("x"), double.NaN), "NaN");
        Refused(() => agent.Set(brain.LabelSense("health"), "dark"), "hurt, well");
        Refused(() => agent.Set(new LabelSense<Light>(light), (Light)3), "dark, dim, bright");
        Refused(() => agent.Set(new LabelSense<SmallLight>(light), SmallLight.Dark), "enum of int");
        Refused(() => agent.SetId(-1), "not -1");
        Refused(() => agent.Step(-0.5), "not -0.5");
        Refused(() => agent.Step(double.NaN), "zero or more");
        Refused(() => agent.Done(Ready(brain).Step(1)[0]), "this agent");
        Refused(() => Load("guard").Spawn(ally: agent), "same brain");

        long before = GC.GetAllocatedBytesForCurrentThread();
        agent.Set(new LabelSense<Light>(light), Light.Dim);
        Require(GC.GetAllocatedBytesForCurrentThread() == before);
    }

    public void AnInfiniteArgumentNamesItsLine()
    {
        Agent agent = Ready(Load("guard"));
        agent.Set(agent.Brain.NumberSense("x"), double.PositiveInfinity);
        Refused(() => agent.Step(1), "guard.bot:4", "'speed' of Move");
        agent.Set(agent.Brain.NumberSense("x"), 2);
        Require(agent.Step(1).Started.Single().Number("speed") == 2);
    }

    public void AnOrderStartsAndEndsOnce()
    {
        Agent agent = Ready(Load("guard"));
        EntitySense foe = agent.Brain.EntitySense("foe");
        Order home = agent.Step(1).Started.Single();
        Require(agent.Step(1) is { Started.Count: 0, Ended.Count: 0 } same && same.On("movement") == home);
        Refused(() => home.Number("sped"), "no Number argument 'sped'", "'speed'");

        agent.Set(foe, (3, 4), id: 7);
        Orders orders = agent.Step(1);
        Require(orders.Ended.Single() == home && orders.Ended[0].X == 9 && home.Number("speed") == 1);
        Order chase = orders.Started.Single();
        Require(chase is { Target: "foe", Entity: 7, X: 3, Y: 4 } && chase.Number("speed") == 2);
        agent.Done(home, ok: false); // which has ended, and so must not end the chase
        Require(agent.Step(1).Single() == chase);
        Require(agent.Explain()[0].ToString() == "guard.bot:3: IF distance(foe) < 10 AND foe.armour < 1 "
            + "THEN Move foe speed=2  [distance(foe) = 5, foe.armour = 0.125]");

        Require(agent.Remove().Single() == chase && agent.Remove().Count == 0);
        Refused(() => home.Number("speed"), "too long ago");
        Refused(() => agent.Step(1), "removed");
    }

    public void ADamagedStateChangesNothing()
    {
        Agent agent = Ready(Load("guard"));
        agent.Step(0.25);
        string saved = agent.Save();
        JsonNode damaged = JsonNode.Parse(saved)!;
        damaged["time"] = 99;
        damaged["nodes"]!.AsObject().First().Value!["count"] = -1;
        Refused(() => agent.Restore(damaged.ToJsonString()), "damaged at 'nodes/");
        Refused(() => agent.Restore(new string('[', 100_000)), "not JSON");
        Refused(() => agent.Restore("{\"format\": 2}"), "Upgrade");
        Require(agent.Save() == saved && agent.Restore(saved) && !Load("edited").Spawn().Restore(saved));
    }

    public void ATeamTakesAnotherBrain()
    {
        using var first = new StringWriter();
        using var second = new StringWriter();
        Agent agent = Ready(Load("timer"), recorder: new Recorder(first));
        Agent ally = Ready(agent.Brain, agent);
        Order resting = agent.Step(1)[0];
        ally.Step(1);

        // Only a number differs, so the wait goes on from where it was.
        Brain faster = Load("faster");
        Require(agent.ReplaceBrain(faster, recorder: new Recorder(second)) && ally.Brain == faster);
        Orders orders = agent.Step(1);
        Require(orders.Ended.Single() == resting && orders.Started.Single().Action == "Rest");
        agent.Done(resting, ok: false);
        Require(agent.Step(1)[0].Action == "Rest" && agent.Step(1)[0].Number("speed") == 5);
        Require(first.ToString().EndsWith("{\"remove\":0}\n{\"remove\":1}\n", StringComparison.Ordinal));
        Require(second.ToString().Contains("""{"spawn":1,"seed":0,"ally":0,"state":"""));

        Refused(() => agent.ReplaceBrain(Load("foreign")), "other senses or actions");
        Refused(() => agent.ReplaceBrain(Load("scout")), "tactical map");
        Require(agent.Brain == faster && agent.Step(1).Started.Count == 0);

        // The nodes differ, so the plan starts anew. The team variable is kept, and is still shared.
        Require(!ally.ReplaceBrain(Load("edited")) && agent.Variables["starts"] is 2.0);
        agent.Step(1);
        Require(ally.Variables["starts"] is 12.0);
    }

    /// <summary>Plays one step for each team of each request on standard input.</summary>
    public static void Serve()
    {
        Brain? first = null;
        ExternalGame.Serve(request =>
        {
            var result = new MatchResult(request.Files.Count) { Ticks = 1, Seconds = 0.5, Ending = "time" };
            first ??= request.LoadBrain(0);
            result.Columns["cached"] = [request.LoadBrain(0) == first ? 1 : 0, 0];
            Agent leader = Ready(request.LoadBrain(0));
            foreach (Agent agent in new[] { leader, Ready(leader.Brain, leader), Ready(leader.Brain) })
            {
                result.CountFired(0, agent);
                agent.Step(1);
            }
            result.Scores[0] = request.Seed + (double)request.Settings["bonus"]!;
            if (request.WantsFrames)
                result.AddFrame([new FrameBot(id: 4, team: 0, x: 1.5, y: -2, line: 3)]);
            Console.Write("a log without its line feed");
            return result;
        });
    }

    private static Agent Ready(Brain brain, Agent? ally = null, Recorder? recorder = null)
    {
        Agent agent = brain.Spawn(ally: ally, recorder: recorder);
        agent.SetPosition(0, 0);
        agent.Set(brain.NumberSense("x"), 1);
        agent.Set(brain.PointSense("home"), 9, 9);
        agent.Set(brain.EntitySense("foe"), null);
        agent.Set(brain.NumberSense("foe.armour"), 0.125);
        return agent;
    }

    private static void Require(bool holds, [CallerArgumentExpression(nameof(holds))] string code = "")
    {
        if (!holds)
            throw new InvalidOperationException($"This does not hold: {code}");
    }

    private static void Refused(Action attempt, params string[] words)
    {
        try
        {
            attempt();
        }
        catch (FieldcraftException error)
        {
            Require(words.All(error.Message.Contains), $"{string.Join(" and ", words)} in: {error.Message}");
            return;
        }
        Require(false, $"an error with {words[0]}");
    }

    private Brain Load(string name) => Brain.Load(File.ReadAllBytes(Path.Combine(folder, $"{name}.brain")));
}
