"""How long replays take to record, how big they are, and how quickly a browser opens and scrubs them.

The browser's figures need Playwright and a Chromium on the PATH. It draws without a GPU.
"""

import shutil
import statistics
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import fieldcraft as fc

from measuring import figure, seconds_each

CASES = {
    "Capture the flag": (("tactician", "rusher"), {}),
    "Space, 5 minutes": (("dragon", "fsm"), {}),
    "1,000 ships, 1 minute": (("dragon", "fsm"), {"team_size": 500, "duration": 60}),
}
# Reading a pixel makes the browser finish the painting that it has put off.
SCRUB = """async (share) => {
    const began = performance.now();
    player.seek(share * player.duration);
    await new Promise(requestAnimationFrame);
    document.querySelector(".scene").getContext("2d").getImageData(0, 0, 1, 1);
    return performance.now() - began;
}"""
SCRUBS = 15


def in_browser(file: Path) -> tuple[float, float]:
    """The seconds to open it, and the median milliseconds to show another moment."""
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        page.set_viewport_size({"width": 1440, "height": 900})
        began = time.perf_counter()
        page.goto(f"{file.as_uri()}#t=0")
        page.wait_for_selector(".replay")
        opened = time.perf_counter() - began
        return opened, statistics.median(
            page.evaluate(SCRUB, (7 * n % SCRUBS) / SCRUBS) for n in range(SCRUBS)
        )


def main() -> None:
    has_browser = shutil.which("chromium") and find_spec("playwright")
    for title, (names, settings) in CASES.items():
        bots = [fc.load_bot(name) for name in names]
        level = fc.load_map("lanes") if bots[0].game == "ctf" else None
        play, record = (
            partial(job, *bots, map=level, seed=1, settings=settings) for job in (fc.play, fc.record)
        )
        playing, recording = seconds_each(play, record)
        with tempfile.TemporaryDirectory() as folder:
            record().save(file := Path(folder) / "match.html")
            figure(
                f"{title}: recording", recording * 1000, "ms", "The same match, not recorded", playing * 1000
            )
            figure("The size of that replay", file.stat().st_size / 1e6, "MB")
            if has_browser:
                opening, scrubbing = in_browser(file)
                figure(f"One seek in it, after {opening:.1f} s to open it", scrubbing, "ms")


if __name__ == "__main__":
    main()
