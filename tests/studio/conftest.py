import asyncio
import http.client
import json
import os
import random
import re
import shutil
import threading
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from fieldcraft.studio.server import AccessControl, Studio

from studio_page import WAIT_SECONDS
from support import ROOT


class Client:
    """Talks to a studio as its page does, unless told otherwise."""

    def __init__(self, studio):
        address = urlsplit(studio.address)
        self.folder, self.address, self.prefix = studio.folder, studio.address, address.path
        self.host, self.origin = address.netloc, f"http://{address.netloc}"

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.host, timeout=300)
        given = {name: value for name, value in ({"Origin": self.origin} | headers).items() if value}
        try:
            connection.request(method, path, body, given)
            response = connection.getresponse()
            return response.status, response.read().decode(), response.headers
        finally:
            connection.close()

    def post(self, route, **message):
        status, text, _ = self.request("POST", f"{self.prefix}api/{route}", json.dumps(message))
        return status, json.loads(text)

    def ask(self, route, **message):
        status, answer = self.post(route, **message)
        assert status == 200, answer
        return answer

    def error_of(self, route, **message):
        status, answer = self.post(route, **message)
        assert status in (400, 409), answer
        return answer["error"]

    def connect(self, route, **options):
        options = {"origin": self.origin, "proxy": None, "max_size": None} | options
        return connect(f"ws://{self.host}{self.prefix}api/{route}", **options)

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path


@contextmanager
def serving(folder, game=None):
    studio = Studio(folder, port=0, game=game)
    thread = threading.Thread(target=studio.serve)
    thread.start()
    try:
        yield studio
    finally:
        studio.stop()
        thread.join()


@pytest.fixture(autouse=True)
def lag(monkeypatch):
    """Hold up the studio's requests and answers at random, by up to FIELDCRAFT_TEST_LAG seconds each."""
    if not (longest := float(os.environ.get("FIELDCRAFT_TEST_LAG", "0"))):
        return
    answer = AccessControl.__call__

    async def answer_late(self, scope, receive, send):
        async def wait():
            if "/api/" in scope["path"] and random.random() < 0.5:
                await asyncio.sleep(random.uniform(0, longest))

        async def send_late(message):
            if message["type"] == "http.response.start":
                await wait()
            await send(message)

        await wait()
        await answer(self, scope, receive, send_late)

    monkeypatch.setattr(AccessControl, "__call__", answer_late)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("studio") / "work").mkdir()
    with serving(folder) as studio:
        yield studio


@pytest.fixture
def hill(tmp_path):
    """The file of a copy of the example game, with its bots beside it."""
    return shutil.copytree(ROOT / "examples" / "12_hill", tmp_path / "game") / "hill.py"


@pytest.fixture
def studio_for():
    """Starts a studio for one game, and gives a client of it."""

    def studio_for(game, folder):
        folder.mkdir(exist_ok=True)
        return Client(stack.enter_context(serving(folder, game)))

    with ExitStack() as stack:
        yield studio_for


@pytest.fixture
def studio(server):
    """A client of a studio whose folder is empty, as is the one round it."""
    shutil.rmtree(server.folder.parent)
    server.folder.mkdir(parents=True)
    return Client(server)


@pytest.fixture
def visit(studio, page):
    """Opens the studio's page, with a folder as it then is, and waits for its first match and bot."""
    expect.set_options(timeout=WAIT_SECONDS * 1000)
    page.set_viewport_size({"width": 1000, "height": 600})  # every pixel is drawn in software
    page.emulate_media(reduced_motion="reduce")  # so that replays wait

    def visit(client=studio):
        page.goto(client.address)
        expect(page.locator("#watch-view")).to_have_attribute("aria-busy", "false", timeout=300_000)
        expect(page.locator("#source")).to_have_attribute("aria-label", re.compile("The text of"))
        return page

    return visit
