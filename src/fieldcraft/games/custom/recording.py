"""Recording the decisions, places and queries of a custom game's bots, from the memory of its crowds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.host.agent_group import EMPTY, AgentGroup
from fieldcraft.games.kit.decision_trace import DecisionRecorder
from fieldcraft.games.kit.place_trace import PlaceRecorder
from fieldcraft.games.kit.recording import Recorder, RecordOptions, Sheet, StaticData


def decision_recorders(
    bots: Sequence[Bot], groups: Sequence[AgentGroup], interval: float, options: RecordOptions
) -> list[Recorder]:
    """The recorders for a match that has not begun, with a bot and a group of agents for each team."""
    recorders: list[Recorder] = [_TeamsRecorder(bots, groups)]
    if any(group.program.queries for group in groups):
        recorders.append(_query_recorder(bots, groups, interval, options))
    return recorders


def _query_recorder(
    bots: Sequence[Bot], groups: Sequence[AgentGroup], interval: float, options: RecordOptions
) -> Recorder:
    from fieldcraft.games.kit.query_trace import Asker, QueryLog, QueryRecorder

    agents = [(team, row) for team, group in enumerate(groups) for row in range(len(group.teams))]

    def find(bot: int) -> Asker | None:
        team, row = agents[bot]
        return None if groups[team].teams[row] == EMPTY else (groups[team]._pinned, row)

    return QueryRecorder(QueryLog(bots, [team for team, _ in agents], options), find, None, interval)


class _TeamsRecorder:
    """Records each team's decisions and places from its own pool, and numbers the bots as the match does."""

    def __init__(self, bots: Sequence[Bot], groups: Sequence[AgentGroup]) -> None:
        self._groups = groups
        self._team_size = len(groups[0].teams)
        size = self._team_size * len(groups)
        teams = list(zip(bots, groups, strict=True))
        self._pools = [group.pool for group in groups]
        self._decisions = [DecisionRecorder([bot], [0], each.linked, each.pool, size) for bot, each in teams]
        self._places = [PlaceRecorder([bot], group.pool, None, size) for bot, group in teams]

    def capture(self) -> None:
        for team, group in enumerate(self._groups):
            for recorder in (self._decisions[team], self._places[team]):
                if group.pool is not self._pools[team]:  # the game has added agents
                    recorder.read_from(group.pool)
                recorder.capture()
            self._pools[team] = group.pool

    def collect(self) -> Mapping[str, Sheet]:
        thoughts = self._renumbered([each.collect()["thoughts/0"] for each in self._decisions])
        places = self._renumbered([each.collect()["places"] for each in self._places])
        return {f"thoughts/{team}": sheet for team, sheet in enumerate(thoughts)} | {
            "places": _merged(places)
        }

    def static_data(self) -> StaticData:
        brains = [each.static_data().facts["brains"][0] for each in self._decisions]
        places = [each.static_data().facts["places"][0] for each in self._places]
        return StaticData({"brains": brains, "brain_of_team": [*range(len(brains))], "places": places})

    def _renumbered(self, sheets: Sequence[Sheet]) -> list[Sheet]:
        return [
            replace(sheet, columns={**sheet.columns, "bot": sheet.columns["bot"] + team * self._team_size})
            for team, sheet in enumerate(sheets)
        ]


def _merged(sheets: Sequence[Sheet]) -> Sheet:
    """One sheet with the rows of several, which have the same columns and frames."""
    counts = np.array([sheet.counts for sheet in sheets])
    frame = np.concatenate([np.repeat(np.arange(len(each)), each) for each in counts])
    rows = {name: np.concatenate([sheet.columns[name] for sheet in sheets]) for name in sheets[0].columns}
    return Sheet.sparse(counts.shape[1], frame, rows, labels=sheets[0].labels)
