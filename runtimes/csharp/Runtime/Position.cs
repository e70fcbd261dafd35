#nullable enable
using System;

namespace Fieldcraft
{
    /// <summary>
    /// A position in the game's own coordinates. A tuple of two or three numbers converts to one.
    /// </summary>
    public readonly struct Position : IEquatable<Position>
    {
        /// <summary>A position. A vocabulary of two dimensions ignores <paramref name="z"/>.</summary>
        public Position(double x, double y, double z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>The first coordinate on the floor.</summary>
        public double X { get; }

        /// <summary>The second coordinate on the floor.</summary>
        public double Y { get; }

        /// <summary>The height.</summary>
        public double Z { get; }

        /// <summary>A position on the floor.</summary>
        public static implicit operator Position((double X, double Y) point) => new(point.X, point.Y);

        /// <summary>A position with a height.</summary>
        public static implicit operator Position((double X, double Y, double Z) point) =>
            new(point.X, point.Y, point.Z);

        /// <summary>Whether two positions are the same.</summary>
        public static bool operator ==(Position left, Position right) => left.Equals(right);

        /// <summary>Whether two positions differ.</summary>
        public static bool operator !=(Position left, Position right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Position other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Position other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y, Z);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>An enemy that an agent has in view.</summary>
    public readonly struct Sighting
    {
        /// <summary>The enemy with this id is at this position.</summary>
        public Sighting(long id, Position position)
        {
            Id = id;
            Position = position;
        }

        /// <summary>The enemy's id, from 0 up to 2^53.</summary>
        public long Id { get; }

        /// <summary>Where it is.</summary>
        public Position Position { get; }
    }
}
