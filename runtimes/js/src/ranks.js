// `rank(...)` and `count(...)`. The slot of each holds an agent's own key, and the next slot holds the
// result.

/** @import { Memory } from "./memory.js" */
/** @import { Program } from "./program.js" */
import { ID, SELF } from "./slots.js";

/**
 * Write the result for a whole team. A rank is the number of allies that come earlier, and a count is the
 * number whose key is true. `members` is left sorted, so that the next insertion sort takes linear time.
 * @type {(rank: Program["ranks"][number], members: Memory[]) => void}
 */
export function rankAll({ slot, isCount }, members) {
  if (isCount) {
    let total = 0;
    for (const { values } of members) total += values[slot];
    for (const { values } of members) values[slot + 1] = total - values[slot];
    return;
  }
  for (let next = 1; next < members.length; next++) {
    const member = members[next];
    let place = next;
    for (; place > 0 && comesBefore(member, members[place - 1], slot); place--)
      members[place] = members[place - 1];
    members[place] = member;
  }
  for (let place = 0; place < members.length; place++) members[place].values[slot + 1] = place;
}

/** @type {(one: Memory, other: Memory, slot: number) => boolean} */
function comesBefore(one, other, slot) {
  const decider = one.values[slot] !== other.values[slot] ? slot : SELF + ID;
  if (one.values[decider] === other.values[decider]) return one.place < other.place;
  return one.values[decider] < other.values[decider];
}
