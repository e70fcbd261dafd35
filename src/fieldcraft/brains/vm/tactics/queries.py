"""Answering a query: list the candidates, score each, and take the best one that passes every filter.

A filter is evaluated only for a candidate that would beat the best so far. That saves most lines of sight,
and cannot change the answer, since a query's lines have no effects. A query that prefers the nearest spot
stops at the first that passes, so that the farther ones are not even listed.
"""

import math

from fieldcraft.brains.vm.evaluator import evaluate, is_known
from fieldcraft.brains.vm.format import (
    ANSWER,
    ASKED_AT,
    CANDIDATE,
    CENTRE,
    CLAIM_RADIUS,
    CLAIMED_AT,
    CLAIMED_RADIUS,
    ID,
    KEEP,
    NONE,
    NOW,
    SCALE,
    SEARCH_AT,
    SEARCHES,
    SELF,
    TARGET,
    WITHIN,
    Candidates,
    ProgramHeader,
    Query,
)
from fieldcraft.brains.vm.nodes.control import TIME_TOLERANCE
from fieldcraft.brains.vm.tactics.state import Candidate, Tactics
from fieldcraft.brains.vm.teams import write_place
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.random_numbers import split_key
from fieldcraft.core.tables import Floats
from fieldcraft.core.tactics.tables import NO_SPOT
from fieldcraft.core.tactics.walking import search_from, spot_by_rank, spots_within, walk_to

SEARCH_PERIOD = 0.5  # seconds for which a spot that still passes is kept without a search for a better one

_DRAWS_PER_LINE = 1 << 16
_PLACE_STEPS = 64  # to a spacing, when a place is rounded to key its random numbers
_PLACE_MASK = (1 << 15) - 1


@kernel
def ask(tactics: Tactics, row: int, number: int, stack: int) -> int:
    """Bring the answer of an agent's query up to date, and return the slot of that answer."""
    values, header = tactics.pool.values[row], tactics.bytecode.headers[tactics.pool.agents[row][0].program]
    query = tactics.bytecode.queries[header.first_query + number]
    slot, now = query.slot, values[NOW]
    values[slot + ASKED_AT] = now
    _begin(tactics, row, query, header)
    is_kept = is_known(values, slot + ANSWER) and now < values[slot + SEARCH_AT] - TIME_TOLERANCE
    if is_kept:
        kept = tactics.candidates[0]
        kept.x, kept.y, kept.z = values[slot + ANSWER], values[slot + ANSWER + 1], values[SELF + 2]
        kept.entity, kept.spot = NONE, NO_SPOT
        _consider(tactics, values, query, kept)
        is_kept = _passes(tactics, values, query, stack)
    if not is_kept:
        values[slot + SEARCHES] += 1
        values[slot + SEARCH_AT] = now if _is_over_entities(query) else now + SEARCH_PERIOD
        _begin(tactics, row, query, header)
        if not (query.prefers_nearest and _take_nearest(tactics, row, query, stack)):
            _search(tactics, row, query, stack)
    if values[slot + CLAIM_RADIUS] > 0 and is_known(values, slot + ANSWER):
        values[header.claim], values[header.claim + 1] = values[slot + ANSWER], values[slot + ANSWER + 1]
        values[header.claim + CLAIMED_RADIUS] = values[slot + CLAIM_RADIUS] / values[SCALE]
        values[header.claim + CLAIMED_AT] = now
    tactics.search[0].spot = NO_SPOT
    return slot + ANSWER


@entry_point
def trace(tactics: Tactics, row: int, number: int, results: Floats) -> int:
    """For explanations: list a query's candidates, with the arguments of its last call, and count them.

    Each gets a row of `results`: the value of each of the query's lines, and then whether it is claimed.
    """
    values, header = tactics.pool.values[row], tactics.bytecode.headers[tactics.pool.agents[row][0].program]
    query = tactics.bytecode.queries[header.first_query + number]
    _begin(tactics, row, query, header)
    count = _list_candidates(tactics, row, query)
    for index in range(count):
        _consider(tactics, values, query, tactics.candidates[index])
        for line in range(query.first_line, query.end_line):
            results[index, line - query.first_line] = _value_of(tactics, values, query, line, header.stack)
        results[index, query.end_line - query.first_line] = _is_claimed(tactics, values, query)
    tactics.search[0].spot = NO_SPOT
    return count


@kernel
def _take_nearest(tactics: Tactics, row: int, query: Query, stack: int) -> bool:
    """Answer with the nearest spot that passes. Returns false if it must be weighed against an old answer."""
    values, answer, tables = tactics.pool.values[row], query.slot + ANSWER, tactics.tables
    x, y = values[query.slot + CENTRE], values[query.slot + CENTRE + 1]
    limit, candidate = values[query.slot + WITHIN] / values[SCALE], tactics.candidates[0]
    candidate.z, candidate.entity = values[SELF + 2], NONE
    for rank in range(len(tables.spots)):
        search = search_from(tables, tactics.searches, x, y)  # a filter's own walks may have displaced it
        candidate.spot = spot_by_rank(tables, tactics.searches, search, rank, limit)
        if candidate.spot == NO_SPOT:
            break
        candidate.x, candidate.y = tables.spots[candidate.spot].x, tables.spots[candidate.spot].y
        _consider(tactics, values, query, candidate)
        if _passes(tactics, values, query, stack):
            if is_known(values, answer) and not _is_answer(values, answer, candidate):
                return False
            write_place(values, answer, (candidate.x, candidate.y, candidate.z), NONE)
            return True
    values[answer] = math.inf
    return True


@kernel
def _search(tactics: Tactics, row: int, query: Query, stack: int) -> None:
    """The old answer stays if it passes, and trails the best by at most KEEP times the scores' range."""
    values, answer = tactics.pool.values[row], query.slot + ANSWER
    best = kept = NONE
    best_score = kept_score = highest = -math.inf
    lowest = math.inf
    for index in range(_list_candidates(tactics, row, query)):
        candidate = tactics.candidates[index]
        _consider(tactics, values, query, candidate)
        score = 0.0
        for line in range(query.first_line, query.first_filter):
            score += _value_of(tactics, values, query, line, stack)
        if abs(score) < math.inf:
            lowest, highest = min(lowest, score), max(highest, score)
        is_answer = _is_answer(values, answer, candidate) and score > -math.inf
        if (score > best_score or is_answer) and _passes(tactics, values, query, stack):
            if score > best_score:
                best, best_score = index, score
            if is_answer:
                kept, kept_score = index, score
    if kept != NONE and kept_score >= best_score - values[query.slot + KEEP] * max(highest - lowest, 0.0):
        best = kept
    if best == NONE:
        values[answer] = math.inf
    else:
        chosen = tactics.candidates[best]
        write_place(values, answer, (chosen.x, chosen.y, chosen.z), chosen.entity)


@kernel
def _is_over_entities(query: Query) -> bool:
    return query.candidates == Candidates.ALLIES or query.candidates == Candidates.ENEMIES


@kernel
def _is_answer(values: Floats, answer: int, candidate: Candidate) -> bool:
    if candidate.entity != NONE:
        return bool(values[answer + ID] == candidate.entity) and is_known(values, answer)
    return bool(values[answer] == candidate.x and values[answer + 1] == candidate.y)


@kernel
def _begin(tactics: Tactics, row: int, query: Query, header: ProgramHeader) -> None:
    """Key the search's random numbers, and list the places that allies have claimed."""
    search, agent = tactics.search[0], tactics.pool.agents[row][0]
    tactics.stream[0].pool_row = row
    if query.is_random:
        search.key = split_key(
            split_key(agent.key, query.slot), int(tactics.pool.values[row, query.slot + SEARCHES])
        )
    search.claims = 0
    ally = row if header.claim == NONE or _is_over_entities(query) else int(agent.next_ally)
    while ally != row:
        values = tactics.pool.values[ally]
        if is_known(values, header.claim) and _holds_claim(tactics, ally, header):
            claim = tactics.claims[search.claims]
            claim.x, claim.y = values[header.claim], values[header.claim + 1]
            claim.radius = values[header.claim + CLAIMED_RADIUS]
            search.claims += 1
        ally = int(tactics.pool.agents[ally][0].next_ally)


@kernel
def _holds_claim(tactics: Tactics, row: int, header: ProgramHeader) -> bool:
    """A claim holds while the agent goes on asking for it, stands within it, or has an order aimed at it."""
    values, channels = tactics.pool.values[row], tactics.pool.channels[row]
    x, y = values[header.claim], values[header.claim + 1]
    holds = values[header.claim + CLAIMED_AT] == values[NOW]
    holds |= length(values[SELF] - x, values[SELF + 1] - y) < values[header.claim + CLAIMED_RADIUS]
    for channel in range(len(channels)):
        target = header.first_order + channel * header.order_size + TARGET
        node = channels[channel].node
        is_aimed = node != NONE and tactics.bytecode.nodes[node].has_target
        holds |= is_aimed and values[target] == x and values[target + 1] == y
    return bool(holds)


@kernel
def _list_candidates(tactics: Tactics, row: int, query: Query) -> int:
    """Fill in `candidates`, and count them. Spots come nearest first, so the nearest wins a tie."""
    values, tables = tactics.pool.values[row], tactics.tables
    limit, z = values[query.slot + WITHIN] / values[SCALE], values[SELF + 2]
    search = search_from(
        tables, tactics.searches, values[query.slot + CENTRE], values[query.slot + CENTRE + 1]
    )
    count = 0
    if not _is_over_entities(query):
        for index in range(spots_within(tables, tactics.searches, search, limit, tactics.found)):
            spot, candidate = tables.spots[tactics.found[index]], tactics.candidates[count]
            candidate.x, candidate.y, candidate.z = spot.x, spot.y, z
            candidate.entity, candidate.spot = NONE, tactics.found[index]
            count += int(query.candidates == Candidates.SPOTS or spot.is_chokepoint)
        return count
    listed = (
        _list_allies(tactics, row) if query.candidates == Candidates.ALLIES else _list_enemies(tactics, row)
    )
    for index in range(listed):
        candidate = tactics.candidates[index]
        candidate.spot = NO_SPOT
        if limit == math.inf or walk_to(tables, tactics.searches, search, candidate.x, candidate.y) <= limit:
            tactics.candidates[count] = candidate
            count += 1
    return count


@kernel
def _list_allies(tactics: Tactics, row: int) -> int:
    count, ally = 0, int(tactics.pool.agents[row][0].next_ally)
    while ally != row:
        values, candidate = tactics.pool.values[ally], tactics.candidates[count]
        candidate.x, candidate.y, candidate.z = values[SELF], values[SELF + 1], values[SELF + 2]
        candidate.entity = int(values[SELF + ID])
        count += int(is_known(values, SELF))
        ally = int(tactics.pool.agents[ally][0].next_ally)
    return count


@kernel
def _list_enemies(tactics: Tactics, row: int) -> int:
    team = tactics.members[row].team
    for index in range(tactics.teams[team].enemies):
        enemy, candidate = tactics.enemies[team, index], tactics.candidates[index]
        candidate.x, candidate.y, candidate.z = enemy.x, enemy.y, tactics.pool.values[row, SELF + 2]
        candidate.entity = enemy.entity
    return tactics.teams[team].enemies


@kernel
def _consider(tactics: Tactics, values: Floats, query: Query, candidate: Candidate) -> None:
    """Make a candidate the query's `spot`. It has random numbers of its own, whichever others are tried."""
    write_place(values, query.slot + CANDIDATE, (candidate.x, candidate.y, candidate.z), candidate.entity)
    tactics.search[0].spot = candidate.spot
    if query.is_random:
        steps = _PLACE_STEPS / tactics.tables.spacing
        identity = candidate.entity
        if identity == NONE:
            identity = (int(candidate.x * steps) & _PLACE_MASK) * (_PLACE_MASK + 1)
            identity += int(candidate.y * steps) & _PLACE_MASK
        tactics.stream[0].key = split_key(tactics.search[0].key, identity)


@kernel
def _passes(tactics: Tactics, values: Floats, query: Query, stack: int) -> bool:
    if _is_claimed(tactics, values, query):
        return False
    line = query.first_filter
    while line < query.end_line and _value_of(tactics, values, query, line, stack) != 0:
        line += 1
    return line == query.end_line


@kernel
def _is_claimed(tactics: Tactics, values: Floats, query: Query) -> bool:
    """The larger of the two radii counts, so that two agents never take turns to displace each other."""
    x, y = values[query.slot + CANDIDATE], values[query.slot + CANDIDATE + 1]
    is_claimed = False
    for index in range(tactics.search[0].claims):
        claim = tactics.claims[index]
        radius = max(claim.radius, values[query.slot + CLAIM_RADIUS] / values[SCALE])
        is_claimed |= length(claim.x - x, claim.y - y) < radius
    return is_claimed


@kernel
def _value_of(tactics: Tactics, values: Floats, query: Query, line: int, stack: int) -> float:
    bytecode, stream = tactics.bytecode, tactics.stream[0]
    stream.draws = (line - query.first_line) * _DRAWS_PER_LINE
    code = bytecode.query_lines[line]
    return evaluate(bytecode.code, code.code_start, code.code_end, values, stack, stream, bytecode.tactics)
