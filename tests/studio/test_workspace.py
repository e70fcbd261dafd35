"""Whatever a page sends or names, no Python runs."""

import json

import pytest

import fieldcraft as fc

MATCH = {"game": "space", "bots": ["fsm", "fsm"], "settings": {"duration": "1"}}


@pytest.fixture
def trap(studio, monkeypatch):
    """A Python file in the folder that leaves a mark if it is run."""
    mark = studio.folder / "ran"
    studio.write("trap.py", f"open({str(mark)!r}, 'w').close()\n")
    (studio.folder / "alias.bot").symlink_to("trap.py")
    monkeypatch.chdir(studio.folder)
    return mark


def test_the_trap_works_outside_the_studio(trap):
    for attempt in (
        lambda: fc.load_bot("trap.py"),
        lambda: fc.play("fsm", "fsm", settings={"overlay": "trap.py"}),
    ):
        with pytest.raises(fc.InputError):
            attempt()
        trap.unlink()


@pytest.mark.parametrize(
    "change",
    [
        {"bots": ["trap.py", "fsm"]},
        {"bots": ["trap.py:Trap", "fsm"]},
        {"bots": ["name=trap.py", "fsm"]},
        {"bots": ["alias.bot", "fsm"]},
        {"bots": ["space:python", "fsm"]},
        {"bots": ["a.py", "fsm"], "drafts": {"a.py": "import trap"}},
        {"bots": ["a.bot", "fsm"], "drafts": {"a.bot": 'USE "trap.py"\nWAIT'}},
        {"bots": ["a.bot", "fsm"], "drafts": {"a.bot": "GAME trap\nWAIT"}},
        {"game": "trap.py"},
        {"game": "trap:Trap"},
        {"settings": {"overlay": "trap.py"}},
        {"settings": {"overlay": '"trap\\u002epy"'}},
        {"settings": {" overlay": "trap.py:Trap"}},
        {"settings": {"overlay='trap.py' #": ""}},
        {"game": "ctf", "bots": ["rusher", "rusher"], "map": {"name": "trap.py"}},
    ],
    ids=str,
)
def test_no_name_or_text_in_a_match_runs_python(studio, trap, change):
    setup = MATCH | change
    request = {"setup": setup, "name": setup["bots"][0], "before": "WAIT", "opponent": "fsm", "pairs": 2}
    studio.error_of("match", **setup)
    for route, opening in (("play", setup), ("compare", request)):
        with studio.connect(route) as socket:
            socket.send(json.dumps(opening))
            assert "error" in json.loads([*socket][-1])
    assert not trap.exists()


@pytest.mark.parametrize("name", ["new.py", "conftest.PY", "alias.bot"])
def test_python_cannot_be_written_either(studio, trap, name):
    assert "only files that end in" in studio.error_of("bot/save", name=name, text="print()", stamp=None)


def test_a_bundled_overlay_can_be_chosen_and_a_bad_setting_is_explained(studio):
    assert studio.ask("settings/check", game="space", settings={"overlay": "psense"})["overlay"] == "psense"
    assert "Did you mean 'team_size'?" in studio.error_of(
        "settings/check", game="ctf", settings={"teamsize": "3"}
    )
