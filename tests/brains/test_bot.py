import pytest

import fieldcraft as fc
from fieldcraft.brains.bot import compile_source, origin_of
from fieldcraft.games.registry import GAMES


def test_a_bot_is_made_again_without_its_files_even_if_one_is_used_twice(tmp_path):
    files = {
        "main.bot": 'USE "lib/a.bot"\nUSE "b.bot"\nIF near > far THEN DO Go',
        "lib/a.bot": 'USE "../b.bot"\nPARAM near = 1',
        "b.bot": "PARAM far = 2\nTREE Go\n    Move myBase",
    }
    (tmp_path / "lib").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    bot = fc.load_bot(tmp_path / "main.bot")
    for name in files:
        (tmp_path / name).unlink()
    again = compile_source(origin_of(bot), GAMES["ctf"].vocabulary, "again")
    assert (again.lines, again.parameters) == (bot.lines, bot.parameters)


def test_an_overridden_param_plays_as_if_it_were_written_so():
    rusher = fc.load_bot("rusher")
    written = fc.compile_bot(rusher.source.replace("dash = 12 IN 0..40", "dash = 55"))
    overridden = rusher.with_parameters({"DASH": 55})
    digests = [fc.play(bot, "guard").digest for bot in (overridden, written, rusher)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("values", "cause"), [({"dahs": 1}, "Did you mean 'dash'"), ({"dash": float("nan")}, "number")]
)
def test_a_bad_override_is_refused(values, cause):
    with pytest.raises(fc.InputError, match=cause):
        fc.load_bot("rusher").with_parameters(values)
