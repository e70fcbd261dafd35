"""Every kind of report in a browser, on a phone and on a desktop."""

import csv
import json
import shutil
from dataclasses import replace
from statistics import fmean

import pytest

import fieldcraft as fc
from fieldcraft.cli.app import main
from fieldcraft.lab.tuning.awareness.experiment import study_awareness

from support import SAMPLES

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}
LEAST_FONT = 9  # pixels
STUDY = 'bots = ["rusher", "guard"]\npairs = 2\n[settings]\nduration = 2\n[sweep]\nteam_size = [1, 2]\n'
SMALLEST_CHART_TEXT = """() => Math.min(...[...document.querySelectorAll(".chart text")].map((text) => {
    const { a, b } = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
}))"""
CLIPPED = "(nodes) => nodes.map((node) => node.parentNode.scrollWidth - node.parentNode.clientWidth)"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """A folder that has KIND/report.html for each kind of report."""
    folder = tmp_path_factory.mktemp("reports")
    bots = [
        replace(fc.load_bot(name), name=f"the_{name}_of_alexandra_konstantinopoulou")
        for name in ("rusher", "guard", "tactician", "sergeant", "wanderer")
    ]
    fc.tournament(
        *bots, pairs=1, groups={"a": "*er_of*"}, settings={"duration": 20}, out=folder / "tournament"
    )
    networked = {"overlay": "psense", "duration": 3, "team_size": 2}
    fc.compare("dragon", "fsm", pairs=2, settings=networked, out=folder / "compare")
    with pytest.raises(SystemExit):
        main(
            ["match", "fsm", "fsm", "--overlay", "psense", "--duration", "3", "--out", str(folder / "match")]
        )
    (folder / "study.toml").write_text(STUDY)
    fc.run_study(folder / "study.toml", out=folder / "study")
    fc.compare_overlays("psense", peers=5, settings={"duration": 2}, out=folder / "net")
    experiment = shutil.copytree(SAMPLES / "lab" / "awareness-1", folder / "awareness")
    design = json.loads((experiment / "result.json").read_text())["design"]
    study_awareness(design=design, out=experiment, resume=True)
    (folder / "level").mkdir()
    fc.analyze("lanes").save(folder / "level" / "report.html")
    return folder


def show(page, reports, kind, size):
    page.set_viewport_size(size)
    page.goto((reports / kind / "report.html").as_uri())
    page.eval_on_selector_all("details", "(all) => all.forEach((details) => (details.open = true))")


@pytest.mark.parametrize("kind", ["compare", "tournament", "match", "study", "net", "awareness", "level"])
def test_on_a_phone_a_report_fits_and_its_charts_can_be_read(page, reports, kind):
    show(page, reports, kind, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert page.evaluate(SMALLEST_CHART_TEXT) >= LEAST_FONT


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_long_names_hide_no_part_of_a_matrix(page, reports, size):
    show(page, reports, "tournament", size)
    assert page.eval_on_selector_all(".matrix", CLIPPED) == [0] * 4


@pytest.mark.parametrize("kind", ["match", "compare"])
def test_network_figures_have_units_and_name_the_overlay(page, reports, kind):
    show(page, reports, kind, DESKTOP)
    assert "Network: psense" in page.locator("h3").all_inner_texts()
    shown = page.locator("tr", has_text="Up, mean (kB/s)").locator("td").first.inner_text().split()[0]
    rows = list(csv.DictReader((reports / kind / "results.csv").read_text().splitlines()))
    assert float(shown) == pytest.approx(
        fmean(float(row["network_bytes_up"]) for row in rows) / 1000, rel=0.01
    )
