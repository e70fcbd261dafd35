from itertools import count

import pytest


@pytest.fixture
def show(page, tmp_path):
    numbers = count()

    def show(replay, place="t=0"):
        replay.save(file := tmp_path / f"match-{next(numbers)}.html")
        page.goto(f"{file.as_uri()}#{place}")
        page.wait_for_selector(".replay")

    return show
