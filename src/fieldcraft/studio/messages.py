"""The requests that the page can send about bots and matches."""

from pydantic import Field

from fieldcraft.studio.base_message import Message, Name, Point
from fieldcraft.studio.maps.messages import MapDraft

Drafts = dict[Name, str]  # the unsaved text of bots by name, which is used in place of their files


class CheckBotRequest(Message):
    game: Name
    name: Name
    drafts: Drafts = Field(default_factory=dict)


class CaretRequest(CheckBotRequest):
    line: int = Field(ge=1)
    column: int = Field(ge=1)  # in code points
    files: tuple[Name, ...] = ()  # the names to offer after USE


class UsesRequest(Message):
    """Ask which files each of these bots uses."""

    game: Name
    names: list[Name] = Field(max_length=257)
    drafts: Drafts = Field(default_factory=dict)


class SaveBotRequest(Message):
    name: Name
    text: str
    stamp: str | None  # of the version that it replaces; None for a new file


class GameOptions(Message):
    game: Name
    map: MapDraft | None = None
    settings: dict[Name, Name] = Field(default_factory=dict)  # values as they are written after --set


class MatchSetup(GameOptions):
    bots: list[Name] = Field(max_length=256)
    drafts: Drafts = Field(default_factory=dict)
    seed: int = Field(0, ge=0, lt=2**53)


class CompareRequest(Message):
    """Compare the bot `name`, as `setup` has it, with `before`, which is an earlier text of that bot."""

    setup: MatchSetup
    name: Name
    before: str
    used_before: Drafts = Field(default_factory=dict)  # the texts that the files it used had at that time
    opponent: Name
    pairs: int = Field(ge=2, le=100_000)


class PlayerInput(Message):
    """The state of the player's keys and mouse."""

    held: frozenset[Name] = frozenset()
    aim: Point | None = None
    paused: bool = False
