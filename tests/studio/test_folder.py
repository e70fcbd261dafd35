import os

import pytest

import fieldcraft as fc

BOT = "ELSE Attack flagPoint\n"


@pytest.fixture
def outside(studio):
    """A bot beside the studio's folder, and links to it from within."""
    (secret := studio.folder.parent / "secret.bot").write_text("# secret\n")
    (studio.folder / "link.bot").symlink_to(secret)
    (studio.folder / "dangling.bot").symlink_to(secret.with_name("new.bot"))
    (studio.folder / "up").symlink_to(secret.parent)
    return secret


@pytest.mark.parametrize(
    "name", ["../secret.bot", "a/../../secret.bot", "..\\secret.bot", "{}", "link.bot", "up/secret.bot"]
)
def test_a_file_outside_can_be_neither_read_nor_used_nor_written(studio, outside, name):
    name = name.format(outside)
    studio.error_of("bot/open", name=name)
    studio.error_of("match", game="ctf", bots=[name, "rusher"])
    (problem,) = studio.ask("bot/check", game="ctf", name="a.bot", drafts={"a.bot": f'USE "{name}"\n{BOT}'})
    assert (problem["line"], "folder" in problem["message"]) == (1, True)

    stamp = studio.ask("bot/save", name="twin.bot", text=outside.read_text(), stamp=None)
    studio.error_of("bot/save", name=name, text=BOT, stamp=stamp)
    assert outside.read_text() == "# secret\n"


@pytest.mark.parametrize("name", ["../new.bot", "up/new.bot", "dangling.bot"])
def test_no_file_is_made_outside(studio, outside, name):
    studio.error_of("bot/save", name=name, text=BOT, stamp=None)
    assert not outside.with_name("new.bot").exists()


def test_the_listing_has_what_is_inside_and_no_more(studio, outside):
    for name in ("b.bot", "team/a.rules", ".hidden/c.bot", "clever.py", "arena.txt"):
        studio.write(name, BOT)
    (studio.folder / "alias.bot").symlink_to("b.bot")
    os.mkfifo(studio.folder / "pipe.bot")
    files = studio.ask("files")
    assert [bot["name"] for bot in files["bots"]] == ["alias.bot", "b.bot", "team/a.rules"]
    assert files["maps"] == ["arena.txt"]


@pytest.mark.parametrize(
    "name", ["", ".bot", "a\0.bot", "x" * 300 + ".bot", "absent/a.bot", "a.bot/", "c:a.bot"]
)
def test_a_name_that_no_file_can_have_is_refused(studio, name):
    studio.error_of("bot/save", name=name, text=BOT, stamp=None)
    studio.error_of("bot/open", name=name)
    assert not [*studio.folder.iterdir()]


def test_saving_replaces_the_version_that_was_opened_and_keeps_its_mode_and_line_endings(studio):
    (path := studio.folder / "mine.bot").write_bytes(b"# one\r\n")
    path.chmod(0o600)
    opened = studio.ask("bot/open", name="mine.bot")
    stamp = studio.ask("bot/save", name="mine.bot", text=opened["text"] + "# two\n", stamp=opened["stamp"])
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"# one\r\n# two\r\n", 0o600)
    assert stamp == studio.ask("bot/open", name="mine.bot")["stamp"]


def test_a_file_that_changed_on_disk_is_not_overwritten_though_its_size_and_time_are_the_same(studio):
    path = studio.write("mine.bot", "# one\n")
    before, stamp = path.stat(), studio.ask("bot/open", name="mine.bot")["stamp"]
    path.write_text("# two\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "changed on disk" in studio.error_of("bot/save", name="mine.bot", text=BOT, stamp=stamp)
    assert "exists" in studio.error_of("bot/save", name="mine.bot", text=BOT, stamp=None)
    assert path.read_text() == "# two\n"


def test_a_tiled_project_above_the_folder_is_not_read(studio):
    (studio.folder.parent / "game.tiled-project").write_text("damaged, which a reader would warn of")
    tiles = '<data encoding="csv">1,1,1,1,1,0,0,1,1,1,1,1</data>'
    layer = f'<layer name="walls" width="4" height="3">{tiles}</layer>'
    size = 'orientation="orthogonal" width="4" height="3" tilewidth="8" tileheight="8"'
    studio.write("cell.tmx", f'<map {size} class="Cell"><tileset firstgid="1" name="t"/>{layer}</map>')
    with pytest.warns(fc.InputWarning, match="game.tiled-project"):
        fc.load_map(studio.folder / "cell.tmx")
    assert "tiled-project" not in str(studio.ask("map/analysis", name="cell.tmx"))
