#nullable enable
using System;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// Where some square cells lie. Their rows are stored one after another, from the least y.
    /// </summary>
    internal sealed class Grid
    {
        public Grid(double left, double top, double side, int columns, int rows)
        {
            Left = left;
            Top = top;
            Side = side;
            Columns = columns;
            Rows = rows;
        }

        /// <summary>The least x of the first column.</summary>
        public double Left { get; }

        /// <summary>The least y of the first row.</summary>
        public double Top { get; }

        /// <summary>The side of a cell.</summary>
        public double Side { get; }

        public int Columns { get; }

        public int Rows { get; }

        public long Cells => (long)Columns * Rows;

        public double Right => Left + Columns * Side;

        public double Bottom => Top + Rows * Side;

        /// <summary>No two points on the grid are farther apart than this.</summary>
        public double Span => (Columns + Rows) * Side;

        /// <summary>The whole part of a place, kept from 0 to count - 1 whatever the number is.</summary>
        public static int ClampedIndex(double place, int count) => (int)Geometry.Clamp(place, 0, count - 1);

        /// <summary>The column that holds x, or else the nearest column.</summary>
        public int ColumnAt(double x) => ClampedIndex((x - Left) / Side, Columns);

        /// <summary>The row that holds y, or else the nearest row.</summary>
        public int RowAt(double y) => ClampedIndex((y - Top) / Side, Rows);

        /// <summary>Whether a point is in one of the cells.</summary>
        public bool Holds(MapPoint point)
        {
            double x = point.X - Left;
            double y = point.Y - Top;
            return x >= 0 && x < Columns * Side && y >= 0 && y < Rows * Side;
        }

        /// <summary>
        /// The items in the cells of a row that are within reach of x, given each cell's first item.
        /// </summary>
        public (int First, int End) ItemsInRow(int[] firsts, int row, double x, double reach) =>
            (firsts[row * Columns + ColumnAt(x - reach)], firsts[row * Columns + ColumnAt(x + reach) + 1]);
    }

    /// <summary>
    /// Follows a line across a grid, in units of a cell's side. Shares run from 0 to 1 along it.
    /// </summary>
    internal struct GridLine
    {
        private const double OvershootInCells = 1e-6;

        private readonly Grid grid;
        private readonly double x, y, run, rise, sharePerColumn, sharePerRow;
        private int column, row;

        public GridLine(Grid grid, MapPoint start, MapPoint end)
        {
            double scale = 1 / grid.Side;
            this.grid = grid;
            x = (start.X - grid.Left) * scale;
            y = (start.Y - grid.Top) * scale;
            run = (end.X - start.X) * scale;
            rise = (end.Y - start.Y) * scale;
            // A line that hardly moves sideways could take millions of overshoots to get across a border.
            run = Math.Abs(run) < OvershootInCells ? 0 : run;
            rise = Math.Abs(rise) < OvershootInCells ? 0 : rise;
            sharePerColumn = 1 / Math.Abs(run);
            sharePerRow = 1 / Math.Abs(rise);
            Overshoot = OvershootInCells * Math.Min(sharePerColumn, sharePerRow);
            column = row = 0;
        }

        /// <summary>The share by which to pass a cell's border, to be surely in the next cell.</summary>
        public double Overshoot { get; }

        /// <summary>Go to the cell at a share of the line, and return its index.</summary>
        public int Enter(double share)
        {
            column = Grid.ClampedIndex(x + share * run, grid.Columns);
            row = Grid.ClampedIndex(y + share * rise, grid.Rows);
            return row * grid.Columns + column;
        }

        /// <summary>
        /// The share at which the line leaves the cells within skip of the one last entered.
        /// </summary>
        public readonly double ShareOnLeaving(int skip)
        {
            double across = run >= 0 ? column + skip + 1 - x : x - (column - skip);
            double down = rise >= 0 ? row + skip + 1 - y : y - (row - skip);
            return Math.Min(across * sharePerColumn, down * sharePerRow);
        }
    }
}
