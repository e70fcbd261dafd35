"""From saving a rule in the studio to seeing the new match: `python benchmarks/studio.py`.

It drives a real studio in headless Chromium. The clock runs in the page, from the key press to the first
frame that is painted after the new match is shown.
"""

import shutil
import statistics
import sys
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from fieldcraft.games.registry import GAMES
from fieldcraft.studio.server import Studio

from measuring import ROUNDS, figure

# The game, its bot, and a phrase of that bot that ends in a number to change.
CASES = (("ctf", "tactician", "health < 0.3"), ("space", "fsm", "= 0.3"))

QUIET = ("--disable-gpu", "--disable-background-networking", "--disable-component-update")
START_CLOCK = """() => {
  const view = document.querySelector("#watch-view");
  let began;
  addEventListener("keydown", (event) => (began = event.timeStamp), { capture: true });
  window.elapsed = new Promise((resolve) => {
    const painted = () => resolve((performance.now() - began) / 1000);
    const observer = new MutationObserver(() => requestAnimationFrame(() => setTimeout(painted)));
    observer.observe(view, { attributeFilter: ["data-digest"] });
  });
}"""


def seconds_to_see(page: Page, text: str) -> float:
    page.wait_for_selector("#watch-view[aria-busy=false]", timeout=300_000)
    page.fill("#source", text)
    page.evaluate(START_CLOCK)
    page.keyboard.press("Control+s")
    return float(page.evaluate("window.elapsed"))


def measure(page: Page, source: str, phrase: str) -> list[float]:
    assert phrase in source
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mine.bot").write_text(source)
        studio = Studio(Path(folder), port=0)
        thread = threading.Thread(target=studio.serve)
        thread.start()
        try:
            page.goto(studio.address)
            edits = (source.replace(phrase, f"{phrase}{digit + 1}") for digit in range(ROUNDS))
            return [seconds_to_see(page, text) for text in edits]
        finally:
            page.close()
            studio.stop()
            thread.join()


def main() -> None:
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        sys.exit("This needs chromium or google-chrome on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for game, bot, phrase in CASES:
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            times = measure(page, GAMES[game].bundled_bots[bot].read_text(), phrase)
            figure(f"From saving a rule to seeing the match: {game}", statistics.median(times), "s")


if __name__ == "__main__":
    main()
