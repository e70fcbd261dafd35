#nullable enable
using System;

namespace Fieldcraft
{
    /// <summary>
    /// A point of a level, in the level file's own coordinates. A tuple (x, y) converts to one.
    /// </summary>
    public readonly struct MapPoint : IEquatable<MapPoint>
    {
        /// <summary>The point (x, y).</summary>
        public MapPoint(double x, double y)
        {
            X = x;
            Y = y;
        }

        /// <summary>The first coordinate.</summary>
        public double X { get; }

        /// <summary>The second coordinate.</summary>
        public double Y { get; }

        /// <summary>A point that is not == to any, itself included.</summary>
        internal static MapPoint None => new MapPoint(double.NaN, double.NaN);

        internal bool IsFinite => double.IsFinite(X) && double.IsFinite(Y);

        /// <summary>The point that a tuple gives.</summary>
        public static implicit operator MapPoint((double X, double Y) point) =>
            new MapPoint(point.X, point.Y);

        /// <summary>Whether both coordinates are equal.</summary>
        public static bool operator ==(MapPoint left, MapPoint right) =>
            left.X == right.X && left.Y == right.Y;

        /// <summary>Whether either coordinate differs.</summary>
        public static bool operator !=(MapPoint left, MapPoint right) => !(left == right);

        /// <summary>Allows <c>var (x, y) = point</c>.</summary>
        public void Deconstruct(out double x, out double y)
        {
            x = X;
            y = Y;
        }

        /// <inheritdoc/>
        public bool Equals(MapPoint other) => X.Equals(other.X) && Y.Equals(other.Y);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is MapPoint other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(X, Y);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y})");
    }
}
