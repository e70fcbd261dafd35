// The layout of a plan, which is the scratch memory of a PLAN node. Saved agents hold all these numbers.

export const PROBLEM = 0; // the problem that the plan is for, or that was looked at last
export const LENGTH = 1; // the plan's steps
export const POSITION = 2; // those of them that have succeeded
export const PENDING = 3; // the methods whose rest is left for LATER
export const COST = 4; // of the whole plan, as it was imagined
export const CAUSE = 5; // why the node last planned
export const CAUSE_CONDITION = 6; // the condition that the cause is about, or NONE
export const CAUSE_OPERATOR = 7; // the operator that it is about, or NONE
export const SEARCHES = 8;
export const STATES = 9; // how much of its budget the last search used
export const CHOICES = 10; // how many choices of method are recorded, from the planner's `firstChoice`
export const REVIEW_AT = 11; // when GOAP next looks for a cheaper plan, by the agent's clock
// Rows of 1 + `width` values follow. A step's row is its operator and arguments. After the steps comes a row
// for each pending method, innermost first: its next subtask, and the arguments of its task.
export const FIRST_ROW = 12;

// Offsets in a problem's record.
export const STANDING = 0; // as of the last step that looked at the problem
export const OUTCOME = 1; // of its last search
export const BLOCKER = 2; // if that found no plan: the condition that could not be met, or NONE
export const NEEDED_BY = 3; // what needed the blocker: in GOAP an operator or NONE, and in HTN a subtask
export const IS_CURRENT = 4; // another search would end the same way, while the watched values stay the same
export const FIRST_WATCHED = 5;

// Causes.
export const STARTED = 0; // the node was entered
export const FAILED = 1; // an operator failed
export const BROKEN = 2; // a condition of the rest of the plan no longer holds
export const OUTRANKED = 3; // an earlier WANT, or an earlier method, has a plan now
export const ABANDONED = 4; // the WHEN of the last plan's WANT stopped holding
export const FULFILLED = 5; // the last plan's WANT became so
export const FELL_SHORT = 6; // the last plan ended, and its WANT is not so
export const CONTINUED = 7; // the plan reached a LATER
export const STRANDED = 8; // the plan reached a LATER, and there was no plan for the rest
export const UNBLOCKED = 9; // the last time that the node was entered, there was no plan
export const REVIEWED = 10; // it was time to look for a cheaper plan, and the cheapest is another

// Standings.
export const UNWANTED = 0; // its WHEN does not hold
export const ACHIEVED = 1; // its goal holds, or its task is done
export const WANTED = 2;

// Outcomes.
export const FOUND = 0;
export const UNMET = 1; // nothing could meet the blocker
export const CONFLICT = 2; // each part of the goal can be met, but not all at once
export const AVOIDED = 3; // the operator that is NEEDED_BY would do, but has failed lately
export const INFINITE_COST = 4; // the operator that is NEEDED_BY would do, but its cost is infinite
export const OVER_BUDGET = 5;
export const TOO_LONG = 6; // the plan has more rows than `limit`
export const TOO_DEEP = 7; // tasks nest more than `depth` deep

// Kinds of subtask.
export const END = 0; // it follows a method's last subtask
export const OPERATOR = 1;
export const TASK = 2;
export const LATER = 3;

/**
 * The offset in a plan of one of its rows.
 * @type {(planner: import("../program.js").Planner, row: number) => number}
 */
export const rowAt = (planner, row) => FIRST_ROW + row * (1 + planner.width);
