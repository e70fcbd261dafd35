#nullable enable

namespace Fieldcraft.Brains
{
    /// <summary>
    /// The states that A* has yet to expand, as a binary heap. The first has the least cost plus estimate;
    /// among equals, the least estimate; and then the lowest number. That order is total, so every runtime
    /// expands the same states.
    /// </summary>
    internal sealed class OpenStates
    {
        private readonly Entry[] heap;
        private readonly int[] places; // of each state in the heap; none once it has been taken

        public OpenStates(int capacity)
        {
            heap = new Entry[capacity];
            places = new int[capacity];
        }

        public int Count { get; private set; }

        public void Clear() => Count = 0;

        /// <summary>Whether a state that has been added is still waiting.</summary>
        public bool Contains(int state) => places[state] != Slot.None;

        public void Add(int state, double cost, double estimate) =>
            SiftUp(Count++, new Entry(state, cost, estimate));

        /// <summary>Moves up a waiting state to which a cheaper way has been found.</summary>
        public void Lower(int state, double cost) =>
            SiftUp(places[state], new Entry(state, cost, heap[places[state]].Estimate));

        /// <summary>
        /// Removes the first state. Its hole sinks to a leaf, where the last entry fills it.
        /// </summary>
        public int Take()
        {
            int first = heap[0].State;
            int hole = 0;
            Count--;
            for (int child = 1; child < Count; child = 2 * hole + 1)
            {
                if (child + 1 < Count && heap[child + 1].ComesBefore(heap[child]))
                    child++;
                Put(hole, heap[child]);
                hole = child;
            }
            SiftUp(hole, heap[Count]);
            places[first] = Slot.None;
            return first;
        }

        private void SiftUp(int place, Entry entry)
        {
            for (int parent; place > 0 && entry.ComesBefore(heap[parent = (place - 1) / 2]); place = parent)
                Put(place, heap[parent]);
            Put(place, entry);
        }

        private void Put(int place, in Entry entry)
        {
            heap[place] = entry;
            places[entry.State] = place;
        }

        private readonly struct Entry
        {
            public readonly double Total;
            public readonly double Estimate;
            public readonly int State;

            public Entry(int state, double cost, double estimate)
            {
                Total = cost + estimate;
                Estimate = estimate;
                State = state;
            }

            public bool ComesBefore(in Entry other) =>
                Total != other.Total ? Total < other.Total
                : Estimate != other.Estimate ? Estimate < other.Estimate
                : State < other.State;
        }
    }
}
