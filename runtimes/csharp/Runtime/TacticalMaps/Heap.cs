#nullable enable
using System;

namespace Fieldcraft.TacticalMaps
{
    /// <summary>
    /// A binary min-heap of spots, whose keys can be lowered. It breaks ties as Python's does.
    /// </summary>
    internal sealed class Heap
    {
        private const int Absent = -1;

        private readonly int[] items;
        private readonly double[] keys; // beside items
        private readonly int[] places; // where in items each spot is, or Absent

        public Heap(int spots)
        {
            items = new int[spots];
            keys = new double[spots];
            places = new int[spots];
            Array.Fill(places, Absent);
        }

        public int Count { get; private set; }

        public ReadOnlySpan<int> Items => items.AsSpan(0, Count);

        /// <summary>The least key, if the heap is not empty.</summary>
        public double LeastKey => keys[0];

        public bool Contains(int item) => places[item] != Absent;

        public void Clear()
        {
            foreach (int item in Items)
                places[item] = Absent;
            Count = 0;
        }

        /// <summary>Add an item, or lower its key.</summary>
        public void Push(int item, double key)
        {
            int place = Contains(item) ? places[item] : Count++;
            while (place > 0)
            {
                int parent = (place - 1) >> 1;
                if (keys[parent] <= key)
                    break;
                Put(place, items[parent], keys[parent]);
                place = parent;
            }
            Put(place, item, key);
        }

        /// <summary>Remove the item with the least key, and return it.</summary>
        public int Pop()
        {
            int least = items[0];
            int last = --Count;
            int place = 0;
            for (int child = 1; child < last; child = 2 * place + 1)
            {
                if (child + 1 < last && keys[child + 1] < keys[child])
                    child++;
                if (keys[last] <= keys[child])
                    break;
                Put(place, items[child], keys[child]);
                place = child;
            }
            Put(place, items[last], keys[last]);
            places[least] = Absent;
            return least;
        }

        private void Put(int place, int item, double key)
        {
            items[place] = item;
            keys[place] = key;
            places[item] = place;
        }
    }
}
