"""Moved."""

from fieldcraft.games.kit.decision_trace import DecisionRecorder as Diary
