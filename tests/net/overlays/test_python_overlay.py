"""Overlays that users write in Python."""

import re
from functools import partial

import pytest

import fieldcraft as fc
from fieldcraft.net.overlays.python_overlay import PythonOverlay

from support import ROOT

SHORT_RUN = {"duration": 6, "network_warm_up": 4, "neighbours": 6}


def test_the_example_finds_its_neighbours_by_packets_alone():
    example = str(ROOT / "examples" / "09_overlay.py")
    [good] = fc.compare_overlays(example, peers=30, settings=SHORT_RUN).runs
    [lost] = fc.compare_overlays(f"{example}:Rumour", peers=30, settings=SHORT_RUN | {"packet_loss": 1}).runs
    assert good.metrics["recall"] > 0.95
    assert lost.metrics["recall"] == 0


@pytest.mark.parametrize(("page", "count"), [("networks", 8), ("new-overlay", 4)])
def test_the_snippets_of_the_manual_print_the_figures_that_it_gives(
    page, count, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, names)
    promised = re.findall(r"(?m)^# prints: (.*)", text)
    assert len(promised) == count
    assert capsys.readouterr().out.splitlines() == promised


def test_a_peer_is_called_on_join_respawn_and_leave_but_not_on_a_crash(testbed):
    events = []

    class EventLogger(fc.Peer):
        def on_join(self):
            events.append((self.id, "join", self.bootstrap(5)))

        def on_respawn(self):
            events.append((self.id, "respawn", self.state.life))

        def on_leave(self):
            events.append((self.id, "leave", self.now))

    bed = testbed("ideal", 2, factory=partial(PythonOverlay, EventLogger), crash_at=3, crash_share=1).place(
        [(0, 0), (1, 1)]
    )
    bed.run(1)
    bed.players["life"][0], bed.players["present"][1] = 4, False
    bed.run(3)
    assert events == [(0, "join", [1]), (1, "join", [0]), (0, "respawn", 4), (1, "leave", 1000)]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("    def on_round(self): 1 / 0", r"mine.py:3: The overlay raised ZeroDivisionError"),
        ("    def on_round(self): self.send(99, 'hi', 2)", r"mine.py:3: .*no peer 99"),
        ("    def on_round(self): self.send(0, 'hi', -2)", r"mine.py:3: .*not -2"),
        ("    def on_round(self): self.known[1] = 'here'", r"mine.py: .*only the states"),
        ("    def on_round(self) 1", r"mine.py:3: .*SyntaxError"),
        ("    pass\nclass Other(Mine): pass", r"as in mine.py:Mine"),
        ("    pass\ndel Mine", r"no class derived from fieldcraft.Peer"),
    ],
)
def test_an_error_in_an_overlay_is_reported_with_its_line(tmp_path, body, message):
    (tmp_path / "mine.py").write_text(f"from fieldcraft import Peer\nclass Mine(Peer):\n{body}\n")
    with pytest.raises(fc.InputError, match=message):
        fc.compare_overlays(str(tmp_path / "mine.py"), peers=3, settings={"duration": 1})
