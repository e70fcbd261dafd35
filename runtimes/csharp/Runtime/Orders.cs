#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Fieldcraft.Brains;
using Selection = Fieldcraft.Brains.OrderBook.Selection;

namespace Fieldcraft
{
    /// <summary>
    /// Some of an agent's orders, at most one on each channel. A step returns those that are running. This is
    /// a view, which the agent's next step changes. <c>foreach</c> over it allocates nothing.
    /// </summary>
    public readonly struct Orders : IReadOnlyList<Order>
    {
        private readonly OrderBook? book;
        private readonly Selection selection;

        internal Orders(OrderBook? book, Selection selection)
        {
            this.book = book;
            this.selection = selection;
        }

        /// <summary>The orders that began in the agent's last step. Each order is among them once.</summary>
        public Orders Started => new(book, Selection.Started);

        /// <summary>The orders that ended or were replaced in that step. Handle these first.</summary>
        public Orders Ended => new(book, Selection.Ended);

        /// <summary>How many orders there are.</summary>
        public int Count
        {
            get
            {
                int count = 0;
                for (Enumerator orders = GetEnumerator(); orders.MoveNext();)
                    count++;
                return count;
            }
        }

        /// <summary>One of the orders, which come in the order of their channels.</summary>
        public Order this[int index]
        {
            get
            {
                foreach (Order order in this)
                {
                    if (index-- == 0)
                        return order;
                }
                throw new ArgumentOutOfRangeException(nameof(index));
            }
        }

        /// <summary>The order on the channel with this name, or null.</summary>
        public Order? On(string channel)
        {
            foreach (Order order in this)
            {
                if (order.Channel == channel)
                    return order;
            }
            return null;
        }

        /// <summary>Goes through the orders.</summary>
        public Enumerator GetEnumerator() => new(book, selection);

        IEnumerator<Order> IEnumerable<Order>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>What <c>foreach</c> uses to go through <see cref="Orders"/>.</summary>
        public struct Enumerator : IEnumerator<Order>
        {
            private readonly OrderBook? book;
            private readonly Selection selection;
            private int channel;

            internal Enumerator(OrderBook? book, Selection selection)
            {
                this.book = book;
                this.selection = selection;
                channel = -1;
            }

            /// <inheritdoc/>
            public readonly Order Current
            {
                [MethodImpl(MethodImplOptions.AggressiveInlining)]
                get => book!.OrderOn(channel, selection);
            }

            readonly object IEnumerator.Current => Current;

            /// <inheritdoc/>
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool MoveNext()
            {
                while (book != null && ++channel < book.ChannelCount)
                {
                    if (book.Has(channel, selection))
                        return true;
                }
                return false;
            }

            /// <inheritdoc/>
            public void Reset() => channel = -1;

            /// <inheritdoc/>
            public readonly void Dispose() { }
        }
    }
}
