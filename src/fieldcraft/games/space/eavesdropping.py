"""Filming what ships say."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fieldcraft.brains.bot import program_of
from fieldcraft.brains.ir import PLACE_TYPES, MessageType
from fieldcraft.core.tables import columns
from fieldcraft.games.kit.recording import Sheet, StaticData
from fieldcraft.games.space.lineup import Lineup
from fieldcraft.games.space.results import AUDIENCES
from fieldcraft.games.space.state import World

_ADDRESS = ("kind", "sender", "audience", "addressee")


class ChatCamera:
    """With `hide_source`, it tells who spoke to whom, and not what was said."""

    def __init__(self, world: World, lineup: Lineup, *, hide_source: bool) -> None:
        self._letters, self._texts = columns(world.post.letters), world.post.texts
        self._written, self._seen = columns(world.ledger.progress)["letters"], 0
        programs = dict.fromkeys(program_of(bot) for bot in lineup.bots)
        messages = [message for program in programs for message in program.messages]
        forms = dict(zip(lineup.kinds.tolist(), map(_form, messages), strict=True))
        self._forms = [] if hide_source else [forms[kind] for kind in range(len(forms))]
        self._slots = sorted({s for form in self._forms for part in form["fields"] for s in part["columns"]})
        self._counts: list[int] = []
        self._copies = [(self._letters[:0].tobytes(), self._texts[:0])]

    def capture(self) -> None:
        first, self._seen = self._seen, self._written.item()
        self._counts.append(self._seen - first)
        if self._seen > first:
            rows = np.arange(first, self._seen) % len(self._letters)
            self._copies.append((self._letters.take(rows).tobytes(), self._texts.take(rows, 0)))

    def collect(self) -> Mapping[str, Sheet]:
        letters = np.frombuffer(b"".join(letter for letter, _ in self._copies), self._letters.dtype)
        texts, counts = np.concatenate([text for _, text in self._copies]), np.array(self._counts)
        del self._copies[1:], self._counts[:]
        rows = {name: letters[name] for name in _ADDRESS}
        rows |= {str(slot): texts[:, slot] for slot in self._slots}
        return {"chat": Sheet(rows, counts, labels={"audience": AUDIENCES})}

    def static_data(self) -> StaticData:
        return StaticData({"messages": self._forms})


def _form(message: MessageType) -> dict[str, Any]:
    """Each field is in one column of the sheet, or in three if it is a place."""
    fields = []
    for part in message.parts[1:]:
        first = part.slot - message.inbox
        slots = list(range(first, first + (3 if part.type in PLACE_TYPES else 1)))
        fields.append({"name": part.name, "type": part.type, "columns": slots})
    return {"name": message.name, "fields": fields}
