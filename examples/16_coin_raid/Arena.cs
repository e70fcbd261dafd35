using System.Numerics;

namespace CoinRaid;

/// <summary>One of the four who play. A brain or a person sets its <see cref="Heading"/>.</summary>
internal sealed class Raider(int id, int team, Vector2 position)
{
    public int Id => id;

    public int Team => team;

    public Vector2 Position { get; set; } = position;

    /// <summary>How far it wants to go. It goes as much of that as it can in a tick.</summary>
    public Vector2 Heading { get; set; }

    /// <summary>The coins that it carries.</summary>
    public int Load { get; set; }

    /// <summary>The ticks for which it cannot move, after it has been robbed.</summary>
    public int Daze { get; set; }
}

/// <summary>The rules of the game. They know nothing of brains, screens or Fieldcraft.</summary>
internal sealed class Arena
{
    public const int Teams = 2;
    public const int Width = 36;
    public const int Height = 18;
    public const float TickSeconds = 0.1f;
    public const int MatchTicks = 600;
    public const float Reach = 1; // within which a raider takes a coin, banks or robs

    private const int TeamSize = 2;
    private const int CoinCount = 8; // on the ground at all times
    private const int Margin = 6; // at each end, where no coin lies
    private const float Speed = 6; // a second, with no load
    private const float Burden = 0.08f; // the share by which each coin lengthens a journey
    private const int DazeTicks = 15;

    private readonly Random random;

    public Arena(int seed)
    {
        random = new Random(seed);
        Coins = [.. Enumerable.Range(0, CoinCount).Select(_ => NewCoin())];
        Raiders = [.. Enumerable.Range(0, Teams * TeamSize).Select(NewRaider)];
    }

    public Raider[] Raiders { get; }

    public Vector2[] Coins { get; }

    /// <summary>The coins that each team has brought home.</summary>
    public int[] Scores { get; } = new int[Teams];

    /// <summary>The coins that each team has taken from the other.</summary>
    public int[] Stolen { get; } = new int[Teams];

    public int Ticks { get; private set; }

    public bool IsOver => Ticks >= MatchTicks;

    public float SecondsLeft => (MatchTicks - Ticks) * TickSeconds;

    public static Vector2 HomeOf(int team) => new(team == 0 ? 1 : Width - 1, Height / 2f);

    /// <summary>A raider robs an enemy who carries more than it does.</summary>
    public static bool CanRob(Raider robber, Raider victim) =>
        robber.Team != victim.Team && robber.Daze == 0 && robber.Load < victim.Load;

    public void Tick()
    {
        foreach (Raider raider in Raiders)
            Move(raider);
        for (int turn = 0; turn < Raiders.Length; turn++)
            Touch(Raiders[(Ticks + turn) % Raiders.Length]); // each goes first in turn
        Ticks++;
    }

    private static bool Reaches(Raider raider, Vector2 place) =>
        Vector2.Distance(raider.Position, place) < Reach;

    private static void Move(Raider raider)
    {
        if (raider.Daze > 0)
        {
            raider.Daze--;
            return;
        }
        float stride = Speed * TickSeconds / (1 + Burden * raider.Load);
        Vector2 step = raider.Heading * (stride / Math.Max(raider.Heading.Length(), stride));
        raider.Position = Vector2.Clamp(raider.Position + step, Vector2.Zero, new Vector2(Width, Height));
    }

    private void Touch(Raider raider)
    {
        if (Reaches(raider, HomeOf(raider.Team)))
        {
            Scores[raider.Team] += raider.Load;
            raider.Load = 0;
        }
        for (int coin = 0; coin < Coins.Length; coin++)
        {
            if (raider.Daze == 0 && Reaches(raider, Coins[coin]))
            {
                raider.Load++;
                Coins[coin] = NewCoin();
            }
        }
        foreach (Raider victim in Raiders)
        {
            if (CanRob(raider, victim) && Reaches(raider, victim.Position))
            {
                Stolen[raider.Team] += victim.Load;
                raider.Load += victim.Load;
                victim.Load = 0;
                victim.Daze = DazeTicks;
            }
        }
    }

    private Vector2 NewCoin() =>
        new(Margin + random.NextSingle() * (Width - 2 * Margin), random.NextSingle() * Height);

    private Raider NewRaider(int id) =>
        new(id, id % Teams, HomeOf(id % Teams) + new Vector2(0, id < Teams ? -Margin : Margin));
}
