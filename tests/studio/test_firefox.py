"""The main paths of replays and of the studio's four tabs, in Firefox.

Playwright drives only its own build of Firefox, so these tests use Selenium and geckodriver.
"""

import io
import os
import shutil

import numpy as np
import pytest
import shapely
from PIL import Image
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

import fieldcraft as fc

from studio_page import HALL, MINE, WAIT_SECONDS


class Firefox(webdriver.Firefox):
    def find(self, selector):
        return self.until(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def until(self, condition):
        wait = WebDriverWait(self, WAIT_SECONDS, 0.1, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def shows(self, selector, text):
        self.until(lambda: text in self.find(selector).text)

    def has(self, selector, attribute, value):
        self.until(lambda: self.find(selector).get_attribute(attribute) == value)

    def click(self, selector):
        self.until(lambda: self.find(selector).is_displayed())
        self.find(selector).click()

    def choose(self, selector, value):
        self.until(lambda: Select(self.find(selector)).select_by_value(value) or True)

    def press(self, *keys):
        ActionChains(self).send_keys(*keys).perform()

    def control(self, key):
        ActionChains(self).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def mouse_at(self, selector, x, y):
        """The mouse, at some pixels from the middle of an element."""
        return ActionChains(self, duration=20).move_to_element_with_offset(self.find(selector), x, y)

    def pixels(self, selector):
        return np.array(Image.open(io.BytesIO(self.find(selector).screenshot_as_png)).convert("RGB"))


@pytest.fixture(scope="module")
def driver():
    browser, geckodriver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (browser and geckodriver):
        reason = "there is no Firefox with geckodriver on the PATH"
        (pytest.fail if os.environ.get("FIELDCRAFT_NEEDS_BROWSER") else pytest.skip)(reason)
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    options.enable_bidi = True
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # so that it reaches nothing but 127.0.0.1
    options.set_preference("ui.prefersReducedMotion", 1)  # so that replays wait
    with Firefox(options, webdriver.FirefoxService(geckodriver)) as firefox:
        firefox.set_window_size(1280, 800)
        yield firefox


@pytest.fixture
def firefox(driver):
    """It fails its test on any uncaught error in a page."""
    errors = []
    handler = driver.script.add_javascript_error_handler(errors.append)
    yield driver
    driver.script.remove_javascript_error_handler(handler)
    driver.get("about:blank")
    assert [error.text for error in errors] == []


@pytest.fixture
def in_studio(firefox, studio):
    """The studio's page, in a browser that remembers nothing, with a bot and a map in its folder."""
    studio.write("mine.bot", MINE)
    studio.write("idle.rules", "GAME ctf\nMove currentPoint\n")
    studio.write("hall.txt", HALL)
    firefox.get(studio.address)
    firefox.has("#watch-view", "aria-busy", "false")
    firefox.choose("#team-0", "mine.bot")
    firefox.has("#source", "value", MINE)
    yield firefox
    firefox.execute_script("localStorage.clear()")


@pytest.mark.parametrize(
    ("bots", "options"),
    [
        (["tactician", "rusher"], {}),
        (["brawler", "rusher"], {"map": "town:10", "settings": {"mode": "two_flags", "duration": 59}}),
        (["dragon", "fsm"], {"settings": {"duration": 40, "overlay": "psense"}}),
    ],
    ids=["ctf", "two_flags", "space"],
)
def test_a_replay_is_drawn_played_and_explained(firefox, tmp_path, bots, options):
    replay = fc.record(*bots, seed=1, **options)
    replay.save(tmp_path / "match.html")
    firefox.get(f"{(tmp_path / 'match.html').as_uri()}#t=1")
    firefox.shows(".clock time", "0:01.0")
    first = firefox.pixels(".scene")
    assert len(np.unique(first.reshape(-1, 3), axis=0)) > 100

    firefox.press(Keys.SPACE)
    firefox.until(lambda: firefox.execute_script("return player.seconds") > 1.2)
    firefox.press(Keys.SPACE, "n")
    lit = firefox.find(".replay .source .line[title]:not([title=''])").text
    assert any(line.strip() in lit for line in fc.load_bot(bots[0]).source.splitlines() if line.strip())
    assert not np.array_equal(firefox.pixels(".scene"), first)

    firefox.mouse_at(".timeline", 0, 5).click().perform()
    assert firefox.execute_script("return player.seconds / player.duration") == pytest.approx(0.5, abs=0.03)
    firefox.press(Keys.END)
    firefox.shows(".banner", f"{bots[replay.result.winner]} wins")


def test_a_bot_is_completed_undone_watched_compared_and_saved(in_studio, studio):
    firefox = in_studio
    firefox.click("#source")
    firefox.control(Keys.END)
    firefox.press("ALWAYS Camp myBa")
    firefox.shows("#completions", "myBase")
    firefox.press(Keys.TAB)
    firefox.has("#source", "value", f"{MINE}ALWAYS Camp myBase")
    for _ in range(4):
        firefox.control("z")
    firefox.has("#source", "value", MINE)

    text = MINE.replace("ctf\n", "ctf\nIF health < 0.9 THEN Flee myBase\n")
    firefox.control(Keys.HOME)
    firefox.press(Keys.END, Keys.ENTER, "IF health < 0.9 THEN Flee myBase")
    firefox.control(Keys.ENTER)
    firefox.has("#watch-view", "data-digest", fc.play(fc.compile_bot(text), "rusher", seed=1).digest)

    firefox.click("#views [data-view=compare]")
    versions = fc.compile_bot(text, name="New mine"), fc.compile_bot(MINE, name="Old mine")
    firefox.shows("#verdict", str(fc.compare(*versions, pairs=100, seed=1)))
    firefox.control("s")
    firefox.until(lambda: (studio.folder / "mine.bot").read_text() == text)


def test_a_map_is_drawn_on_undone_and_saved(in_studio, studio):
    firefox = in_studio
    firefox.click("#views [data-view=map]")
    firefox.choose("#map", "hall.txt")
    firefox.shows("#counts", "1,800")
    firefox.has("#map-view", "aria-busy", "false")
    firefox.click("label:has([value=wall])")
    for x in (-150, 150):
        firefox.mouse_at("#map-canvas", x, -130).click_and_hold().move_by_offset(0, 40).release().perform()
    firefox.control("z")
    firefox.control("s")
    firefox.find("dialog input")
    firefox.press("pillar", Keys.ENTER)
    firefox.has("#map", "value", "pillar.geojson")
    (pillar,) = fc.load_map(studio.folder / "pillar.geojson").floor.interiors
    assert shapely.Polygon(pillar).within(shapely.box(1, 1, 31, 16))


def test_a_person_captures_the_flag(in_studio):
    firefox = in_studio
    for team in ("#team-0", "#team-1"):  # an ally that moved might reach the flag first
        firefox.choose(team, "idle.rules")
    firefox.choose("#map", "hall.txt")
    firefox.click("#settings")
    settings = {
        "team_size": "2",
        "speed": "5",
        "bases": "[[10.5, 16.5], [50.5, 8.5]]",
        "flag": "[14.5, 16.5]",
    }
    for name, value in settings.items():
        firefox.find(f"dialog [name={name}]").send_keys(value)
    firefox.press(Keys.ENTER)
    firefox.shows("#settings", "(4)")
    firefox.click("#views [data-view=play]")
    firefox.click("#go")
    ActionChains(firefox).key_down("d").perform()
    firefox.shows("#notice", "You have the flag")
    ActionChains(firefox).key_up("d").key_down("a").perform()
    firefox.shows("#card-title", "Your team wins")
    ActionChains(firefox).key_up("a").perform()
