"""An overlay in Python whose nodes run in other processes, and send each other real UDP on 127.0.0.1."""

import pickle
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import columns
from fieldcraft.net.game_interface import Population
from fieldcraft.net.overlays.user_classes import PeerFactory, load_peer_class
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.sockets.peer_process import Assignment, Turn, TurnReport
from fieldcraft.net.sockets.real_time import TickScript
from fieldcraft.net.sockets.scripted_overlay import ScriptedOverlay
from fieldcraft.net.state import HEADER_BYTES, NetState

_PROGRAM = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from fieldcraft.net.sockets.peer_process import main
main()
"""
_SECONDS_TO_EXIT = 1  # after which a process is killed


class PeerProcesses:
    """The child processes, from their start until `close`."""

    def __init__(self, file: Path, class_name: str | None, count: int) -> None:
        self.file = file
        self.class_name = class_name
        self.count = count
        self._children: list[subprocess.Popen[bytes]] = []

    def start(self) -> None:
        for _ in range(self.count):
            command = [sys.executable, "-P", "-c", _PROGRAM]
            self._children.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            self._tell(self._children[-1], sys.path)

    def ask(self, questions: list[Any]) -> list[Any]:
        """Give each process its question, and wait for all the answers."""
        for child, question in zip(self._children, questions, strict=True):
            self._tell(child, question)
        return [self._hear(child) for child in self._children]

    def close(self) -> None:
        for child in self._children:
            for pipe in (child.stdin, child.stdout):
                assert pipe
                with suppress(OSError):
                    pipe.close()
        for child in self._children:
            try:
                child.wait(_SECONDS_TO_EXIT)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def _tell(self, child: subprocess.Popen[bytes], message: object) -> None:
        assert child.stdin
        with suppress(OSError):  # if the process has ended, `_hear` says so
            pickle.dump(message, child.stdin)
            child.stdin.flush()

    def _hear(self, child: subprocess.Popen[bytes]) -> Any:
        assert child.stdout
        try:
            answer = pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError):
            cause = f"A process that ran the overlay ended early, with the status {child.wait()}."
            raise InputError(cause, file=self.file) from None
        if isinstance(answer, InputError):
            raise answer
        return answer


class LoopbackOverlay(ScriptedOverlay):
    """Node i runs in process i modulo their number. At each tick's end, each says what its peers know."""

    def __init__(
        self, processes: PeerProcesses, net: NetState, settings: NetworkSettings, population: Population
    ) -> None:
        own_settings = settings.model_extra or {}
        factory = PeerFactory(load_peer_class(processes.file, processes.class_name), own_settings)
        super().__init__(net, settings, has_server=factory.server is not None)
        self._processes = processes
        self._packets = Counter(packets_sent=0, packets_delivered=0, dropped_offline=0, dropped_uplink=0)
        nodes = list(range(self.peers + self.has_server))
        whole = Assignment(
            file=processes.file,
            class_name=processes.class_name,
            settings=own_settings,
            nodes=nodes,
            peers=self.peers,
            radius=population.radius,
            dead_reckoning=settings.dead_reckoning,
            max_contacts=net.contact_ids.shape[1],
            uplinks=[self.uplink_of(node) for node in nodes],
        )
        processes.start()
        shares = [whole._replace(nodes=nodes[first :: processes.count]) for first in range(processes.count)]
        ports = {node: port for answer in processes.ask(shares) for node, port in answer.items()}
        processes.ask([ports] * processes.count)

    def metrics(self) -> dict[str, float]:
        """A real socket cannot tell a packet that was lost from one that is on its way at the end."""
        packets = self._packets
        missing = 2 * packets["packets_sent"] - packets.total()
        return super().metrics() | dict(packets) | {"dropped_loss": missing}

    def _play_script(self, script: TickScript) -> None:
        count, listed = self._processes.count, self.listed()
        shares = [[event for event in script.events if event.node % count == index] for index in range(count)]
        for report in self._processes.ask([Turn(script._replace(events=share), listed) for share in shares]):
            self._record(report)

    def _record(self, report: TurnReport) -> None:
        hosts = columns(self._net.hosts)
        for peer, (states, crowded_out) in report.known.items():
            self._publish_known(peer, states, crowded_out)
        for node, packets in report.sent.items():
            hosts["bytes_up"][node] += report.bytes_sent[node] + HEADER_BYTES * packets
        for node, packets in report.received.items():
            hosts["bytes_down"][node] += report.bytes_received[node] + HEADER_BYTES * packets
        self._packets.update(
            packets_sent=report.sent.total() + report.unsent,
            packets_delivered=report.received.total(),
            dropped_offline=report.sent_to_offline,
            dropped_uplink=report.unsent,
        )
        try:
            self.own_metrics.merge(report.own_metrics)
        except ValueError as error:
            raise InputError(str(error), file=self._processes.file) from None
