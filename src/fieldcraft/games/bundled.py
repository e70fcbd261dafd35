"""What the bundled games share: each keeps its bots and starters in folders beside its code."""

from collections.abc import Mapping
from pathlib import Path


class BundledGame:
    folder: Path

    @property
    def bundled_bots(self) -> Mapping[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("bots/*.bot"))}

    @property
    def starters(self) -> Mapping[str, Path]:
        return {path.stem: path for path in sorted(self.folder.glob("starters/*.*"))}
