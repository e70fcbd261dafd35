"""What the tests of the replay player do to its page, and read from it."""

DRAWN = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

_CAPTIONS = """async () => {
    const context = document.querySelector(".scene").getContext("2d");
    const captions = {};
    context.fillText = (text, x, y) => (captions[text] = { x, y });
    player.seek(player.seconds);
    await new Promise(requestAnimationFrame);
    delete context.fillText;
    return captions;
}"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    page.evaluate(DRAWN)


def seek(page, seconds, bot=None):
    page.evaluate("([at, bot]) => (player.seek(at), bot === null || player.select(bot))", [seconds, bot])
    page.evaluate(DRAWN)


def screen_position(page, bot):
    """Where a bot is drawn, in the window."""
    page.evaluate(DRAWN)
    box, point = page.locator(".scene").bounding_box(), page.evaluate("(bot) => player.toScreen(bot)", bot)
    return box["x"] + point["x"], box["y"] + point["y"]


def captions(page):
    """Each text that is drawn in the scene, and where."""
    return page.evaluate(_CAPTIONS)


def texts(page, selector):
    return page.locator(selector).all_text_contents()
