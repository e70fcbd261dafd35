import pytest

CLUMSY = """
class Clumsy:
    aware = False

    def decide(self, senses):
        raise RuntimeError("dropped it")
"""
CAREFUL = """
class Careful:
    aware = False

    def decide(self, senses):
        return "Attack", "flagPoint"
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def python_bots(here):
    (here / "clumsy.py").write_text(CLUMSY)
    (here / "careful.py").write_text(CAREFUL)


@pytest.fixture
def bot_with_library(here):
    """A bot in two files, whose PARAM decides whether it plays at all."""
    (here / "bots" / "shared").mkdir(parents=True)
    (here / "bots" / "shared" / "mood.bot").write_text(
        "PARAM keen = 1 IN 0.5..1\nTREE Fetch\n    IF keen > 0 THEN Attack flagPoint\n    ELSE Camp myBase\n"
    )
    (file := here / "bots" / "moody.bot").write_text(
        'USE "shared/mood.bot"\nIF thisBot is carryingFlag THEN Move myBase  # secret plan\nELSE DO Fetch\n'
    )
    return file


@pytest.fixture
def interrupt_at():
    """Makes a progress callback that acts as Ctrl-C after so many matches."""

    def callback(count):
        def progress(done, _):
            if done == count:
                raise KeyboardInterrupt

        return progress

    return callback
