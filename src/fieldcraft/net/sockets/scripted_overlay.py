"""The base of the overlays whose packets are real: it paces the game, and writes each tick's script."""

import numpy as np

from fieldcraft.core.tables import columns, table
from fieldcraft.net import events
from fieldcraft.net.game_interface import StateUpdate
from fieldcraft.net.overlays.peer import PlayerState
from fieldcraft.net.overlays.python_overlay import END_OF_TICK, NodeOverlay
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.sockets.real_time import EventKind, Pacer, ScriptedEvent, TickScript
from fieldcraft.net.state import NetState

_KINDS: dict[int, EventKind] = {
    events.JOIN: "join",
    events.ROUND: "round",
    events.RESPAWN: "respawn",
    events.LEAVE: "leave",
}


class ScriptedOverlay(NodeOverlay):
    """A tick of this overlay lasts as long by the wall clock as in the game. Chat is still simulated."""

    def __init__(self, net: NetState, settings: NetworkSettings, *, has_server: bool) -> None:
        super().__init__(net, settings, has_server=has_server)
        self.pacer = Pacer()
        self._final_states = columns(table(StateUpdate, self.peers, player=np.arange(self.peers)))

    def _play_script(self, script: TickScript) -> None:
        raise NotImplementedError

    def _play_tick(self) -> None:
        scripted = []
        while (event := self._next_event(self._net))[0] != END_OF_TICK:
            kind, node, _, _, is_graceful = event
            is_player = node < self.peers
            scripted.append(
                ScriptedEvent(
                    self.now(),
                    "crash" if kind == events.LEAVE and not is_graceful else _KINDS[kind],
                    node,
                    self.state_of(node) if is_player else None,
                    is_player and bool(self._updates_due[node]),
                    self._seed_of(node) if kind == events.JOIN else 0,
                )
            )
        for name in set(PlayerState._fields) - {"player", "sent_at"}:
            self._final_states[name] = columns(self._net.players)[name]
        self._play_script(TickScript(self.pacer.origin, self.now(), scripted, self._final_states.tobytes()))
        self.pacer.end_tick(self.now())
