"""Writes a .meta file beside each file and folder of the C# runtime. Run it after adding or moving one.

    python runtimes/unity_meta.py

Unity cannot write into a package that it has installed from Git or a tarball, and ignores what has no .meta.
"""

import uuid
from pathlib import Path

PACKAGE = Path(__file__).parent / "csharp"


def meta_files() -> dict[Path, str]:
    """The text of each. A GUID is made from its asset's path, so it is the same each time."""
    texts = {}
    for asset in sorted(PACKAGE.rglob("*")):
        name = asset.relative_to(PACKAGE).as_posix()
        if asset.suffix != ".meta" and "/." not in f"/{name}":
            guid = uuid.uuid5(uuid.NAMESPACE_URL, f"org.fieldcraft.runtime/{name}").hex
            folder = "folderAsset: yes\n" if asset.is_dir() else ""
            texts[asset.with_name(f"{asset.name}.meta")] = f"fileFormatVersion: 2\nguid: {guid}\n{folder}"
    return texts


if __name__ == "__main__":
    for stale in list(PACKAGE.rglob("*.meta")):
        stale.unlink()
    for path, text in meta_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
